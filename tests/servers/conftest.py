"""Starts the built program on loopback, each time with a home of its own."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
import requests

pytest_plugins = ["browser", "engine_servers", "remote_shop", "scripted_model", "shop", "vault"]

# Snowflake's clients probe cloud metadata addresses unless this is set before they are imported.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1,localhost"

PROGRAM = os.environ["GLOSSA_PROGRAM"]
ROOT = Path(__file__).parents[2]
LONGEST_TEST_SECONDS = 300

# A run that was started in the background ignores Ctrl-C, and so would every program that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def watchdog(request):
    """A test that hangs fails, and the others still run."""
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"still running after {LONGEST_TEST_SECONDS} s"))
    signal.alarm(0 if request.node.get_closest_marker("long") else LONGEST_TEST_SECONDS)
    yield
    signal.alarm(0)


def attempt(home, *arguments):
    """How a command ended, well or not."""
    return subprocess.run([PROGRAM, "--home", home, *arguments], capture_output=True, text=True, timeout=120)


def glossa(home, *arguments):
    """The standard output of a command that must succeed."""
    done = attempt(home, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def printed(home, *arguments):
    """The last line that a command prints with `--format json`."""
    return json.loads(glossa(home, "--format", "json", *arguments).splitlines()[-1])


def rows(home, sql, *options):
    """Those of the last statement."""
    return printed(home, "sql", *options, sql)["rows"]


def records(table):
    """The rows of a printed table, as dictionaries."""
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


class Server:
    """`glossa serve` on a free port. `token` is of the user ADMIN, whose role is ACCOUNTADMIN."""

    def __init__(self, home, *options):
        self.home = Path(home)
        self.log = self.home.with_suffix(".log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "--home", home, "serve", "--port", "0", *options],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        listening = re.search(r"https?://\S+:(\d+)", self.process.stdout.readline())
        assert listening, self.log.read_text()
        self.url, self.port = listening[0], int(listening[1])
        self.token = self.user("admin", ["accountadmin"])

    def sql(self, text, role="accountadmin"):
        """Runs statements from the command line, and gives the rows of the last."""
        return rows(self.home, text, "--role", role)

    def user(self, name, roles=(), properties=""):
        """Makes a user whose default role is the first of `roles`, and gives a token of theirs."""
        default = f"DEFAULT_ROLE = {roles[0]}" if roles else ""
        grants = "".join(f"GRANT ROLE {role} TO USER {name};" for role in roles)
        pat = f"ALTER USER {name} ADD PAT t{os.urandom(4).hex()}"
        return self.sql(f"CREATE USER IF NOT EXISTS {name} {default} {properties}; {grants} {pat}")[0][1]

    def request(self, method, path, token=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {token or self.token}", **(headers or {})}
        return requests.request(method, self.url + path, headers=headers, timeout=60, **options)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def send(self, method, path, body, token=None):
        """The socket of a request whose response has not been read."""
        text = json.dumps(body)
        head = f"{method} {path} HTTP/1.1\r\nAuthorization: Bearer {token or self.token}\r\nContent-Length: {len(text)}"
        connection = self.connect()
        connection.sendall(f"{head}\r\n\r\n{text}".encode())
        return connection

    def stop(self):
        self.process.terminate()
        try:
            assert self.process.wait(timeout=30) == 0, self.log.read_text()
        finally:
            self.process.kill()
            self.process.stdout.close()


@pytest.fixture(scope="session")
def example_home(tmp_path_factory):
    """A home with the example company in ALDER.SALES, to be copied."""
    home = tmp_path_factory.mktemp("example") / "home"
    examples = ROOT / "examples" / "sales"
    glossa(home, "load", *sorted((examples / "data").glob("*.csv")), "--into", "alder.sales")
    files = [examples / name for name in ("sales.yaml", "ontology.yaml", "agent.sql")]
    glossa(home, "apply", *files, "--schema", "alder.sales")
    return home


@pytest.fixture(scope="module")
def server(example_home, tmp_path_factory):
    """One server for each file of tests, with the example company."""
    home = shutil.copytree(example_home, tmp_path_factory.mktemp("server") / "home")
    running = Server(home)
    yield running
    running.stop()


@pytest.fixture
def start_server(tmp_path):
    """Starts a server on an empty home, with options for `glossa serve`."""
    with contextlib.ExitStack() as stack:

        def start(*options):
            running = Server(tmp_path / "home", *options)
            stack.callback(running.stop)
            return running

        yield start
