"""A real PostgreSQL and a real Trino on loopback, each started once, by the first test that asks for it."""

import contextlib
import os
import subprocess
import uuid
from pathlib import Path

import pytest
import requests


@contextlib.contextmanager
def running(engine, environment=os.environ):
    """The environment that engines/with-engines gives its command."""
    command = [Path(__file__).parent / "engines" / "with-engines", "sh", "-c", "env -0; echo; cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env={**environment, "ENGINES": engine}, text=True, **pipes) as process:
        printed = ""
        while not printed.endswith("\0\n"):
            printed += (line := process.stdout.readline())
            assert line, f"{engine} did not start"
        yield dict(entry.split("=", 1) for entry in printed.split("\0")[:-1])


class Postgres:
    """One database of the server. `login` is of its superuser."""

    def __init__(self, environment, database="postgres"):
        self.environment, self.database = environment, database
        self.port = int(environment["GLOSSA_TEST_POSTGRES"].rpartition(":")[2])
        self.password = environment["GLOSSA_TEST_POSTGRES_PASSWORD"]
        self.authority = Path(environment["GLOSSA_TEST_ENGINES_CA"]).read_text()
        self.uri = f"postgresql://localhost:{self.port}/{database}"
        self.login = f"TYPE = PASSWORD USERNAME = 'postgres' PASSWORD = '{self.password}'"

    def sql(self, script):
        """Runs statements with psql, and gives the rows that they print, as text."""
        address = f"host=127.0.0.1 port={self.port} dbname={self.database} user=postgres password={self.password}"
        command = ["psql", address, "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=script, env=self.environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return [line.split("|") for line in done.stdout.splitlines()]

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex[:8]}"
        self.sql(f"CREATE DATABASE {name} {options}")
        return Postgres(self.environment, name)

    def connection(self, name, secrets):
        """Glossa's statements for a connection over verified TLS, whose secret goes in the schema `secrets`."""
        return f"""CREATE SECRET {secrets}.{name}_login {self.login};
            CREATE CONNECTION {name} TYPE = POSTGRES URI = '{self.uri}' SECRET = {secrets}.{name}_login
              CA_CERTIFICATE = '{self.authority}';"""


class Trino:
    def __init__(self, environment):
        self.uri, self.tls_uri = environment["GLOSSA_TEST_TRINO"], environment["GLOSSA_TEST_TRINO_TLS"]
        self.authority = Path(environment["GLOSSA_TEST_ENGINES_CA"]).read_text()
        self.login = f"TYPE = PASSWORD USERNAME = 'glossa' PASSWORD = '{environment['GLOSSA_TEST_TRINO_PASSWORD']}'"
        self.workers = [int(pid) for pid in environment["GLOSSA_TEST_TRINO_WORKERS"].split()]

    def sql(self, statement, catalog="memory", schema="default"):
        """The rows of one statement."""
        headers = {"X-Trino-User": "test", "X-Trino-Catalog": catalog, "X-Trino-Schema": schema}
        options = {"headers": headers, "timeout": 300}
        page, rows = requests.post(f"{self.uri}/v1/statement", statement.encode(), **options).json(), []
        while "nextUri" in page:
            page = requests.get(page["nextUri"], **options).json()
            rows += page.get("data", [])
        assert "error" not in page, page["error"]["message"]
        return rows


@pytest.fixture(scope="session")
def postgres():
    """Tests keep apart by working in `postgres.new_database()`."""
    with running("postgres") as environment:
        yield Postgres(environment)


@pytest.fixture(scope="session")
def trino():
    with running("trino") as environment:
        yield Trino(environment)
