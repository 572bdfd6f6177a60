"""Completion, by pressing Tab in the real shells."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import PROGRAM

# Each loads the script, and makes Ctrl-T show the line as it stands.
SETUP = {
    "bash": """source <(glossa completion bash); bind -x '"\\C-t": echo "<$READLINE_LINE>"$((6*7))'""",
    "zsh": "autoload -U compinit; compinit -u -D; source <(glossa completion zsh); bindkey -e; "
    """show() { echo "<$BUFFER>"$((6*7)) }; zle -N show; bindkey '^t' show""",
}
START = {"bash": ["bash", "--norc", "--noprofile"], "zsh": ["zsh", "-f"]}
LINES = {
    "glossa bac": "glossa backup",
    "glossa --home turns ontology im": "glossa --home turns ontology import",
    "glossa eval save x --int": "glossa eval save x --into",
    "glossa sql --rol": "glossa sql --role",
    "glossa sql --format j": "glossa sql --format json",
    "glossa sql --format=c": "glossa sql --format=csv",
    "glossa completion z": "glossa completion zsh",
    "glossa load a.csv ord": "glossa load a.csv orders.csv",
    "glossa sql -f ord": "glossa sql -f orders.csv",
    "glossa restore ": "glossa restore orders.csv",
    "glossa ask ord": "glossa ask ord",
}


@pytest.fixture
def place(tmp_path):
    """Where a shell runs: a folder with one file."""
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "orders.csv").touch()
    path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
    return {"cwd": tmp_path / "work", "env": {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb"}}


def needs(shell):
    return pytest.mark.skipif(not shutil.which(shell), reason=f"{shell} is not installed")


@pytest.mark.parametrize("shell", [pytest.param(shell, marks=needs(shell)) for shell in START])
def test_tab_completes_commands_options_values_and_files(shell, place):
    terminal, theirs = pty.openpty()

    def type_until(keys, end):
        os.write(terminal, keys.encode())
        seen = ""
        while end not in seen:
            assert select.select([terminal], [], [], 60)[0], seen
            seen += os.read(terminal, 4096).decode()
        return seen.partition(end)[0]

    command = [shutil.which("setsid"), "--ctty", *START[shell]]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, **place) as process:
        try:
            type_until(SETUP[shell] + "; PS1=ready$((6*7))\n", "ready42")
            for typed, completed in LINES.items():
                assert type_until(f"\x15{typed}\t\x14", ">42").rpartition("<")[2].strip() == completed
        finally:
            process.kill()
            os.close(terminal)
            os.close(theirs)


@needs("fish")
def test_fish_completes_the_same(place):
    for typed, completed in LINES.items():
        script = "glossa completion fish | source; complete --do-complete $argv[1]"
        done = subprocess.run(["fish", "-N", "-c", script, typed], capture_output=True, text=True, check=True, **place)
        offered = [line.partition("\t")[0] for line in done.stdout.splitlines()]
        assert offered == ([] if typed == completed else [completed.rpartition(" ")[2]]), done.stderr
