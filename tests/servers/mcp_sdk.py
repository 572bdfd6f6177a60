"""The official MCP SDK in both generations. One environment cannot hold both, so each runs in a process of its own."""

import contextlib
import fcntl
import functools
import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
STATELESS_SDK = "mcp==2.4.1"  # environment.yml has the one that shakes hands
VERSIONS = {"handshake": "2025-11-25", "stateless": "2026-07-28"}


@functools.cache
def python_for(generation):
    if generation == "handshake":
        return sys.executable
    folder = Path(sys.prefix) / STATELESS_SDK.replace("==", "-")
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", STATELESS_SDK], check=True)
            (folder / "ready").touch()
    return folder / "bin/python"


@contextlib.contextmanager
def run_script(generation, name, *arguments):
    """A script of this folder, which ends when its input does."""
    command = [python_for(generation), "-B", HERE / name, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
            process.stdin.close()
            process.wait(timeout=30)
        finally:
            process.kill()


class Assistant:
    """A connected client. `target` is {"command": [...]}, or {"url": ..., "token": ...}."""

    def __init__(self, process):
        self.process = process
        self.greeting = json.loads(process.stdout.readline())
        self.tools = {tool["name"]: tool for tool in self.greeting["tools"]}

    @classmethod
    @contextlib.contextmanager
    def connect(cls, generation, **target):
        with run_script(generation, "mcp_sdk_client.py", json.dumps(target)) as process:
            yield cls(process)

    def send(self, tool, arguments, give_up_after=None):
        print(json.dumps([tool, arguments, give_up_after]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def call(self, tool, **arguments):
        """What a call that must succeed gives: an object, or a text."""
        result = self.send(tool, arguments)
        assert result.get("isError") is False, result
        text = result["content"][0]["text"]
        if "structuredContent" in result:
            assert json.loads(text) == result["structuredContent"]
        return result.get("structuredContent", text)

    def refusal(self, tool, **arguments):
        result = self.send(tool, arguments)
        assert result.get("isError"), result
        return result["content"][0]["text"]
