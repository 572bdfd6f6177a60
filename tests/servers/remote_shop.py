"""Two small tables in PostgreSQL, in Trino, or in a second Glossa in Snowflake's place, and a home that reads them."""

import json
import subprocess
import time
import uuid

import pytest

from conftest import PROGRAM, Server

TABLES = {
    "customers": ("id bigint, name varchar, region varchar", "(1, 'Ada', 'North'), (2, 'Bo', 'South')"),
    "orders": (
        "id bigint, customer_id bigint, amount decimal(10, 2), placed date",
        "(1, 1, 10.50, DATE '2026-01-05'), (2, 1, 20, DATE '2026-02-05'), (3, 2, 5, DATE '2026-02-06')",
    ),
}
VIEW = """CREATE SEMANTIC VIEW sales
  TABLES (customers PRIMARY KEY (id), orders PRIMARY KEY (id))
  RELATIONSHIPS (orders (customer_id) REFERENCES customers)
  DIMENSIONS (customers.region AS region, customers.customer_name AS name, orders.order_date AS placed)
  METRICS (orders.revenue AS SUM(amount))"""
BY_REGION = "SELECT * FROM SEMANTIC_VIEW(sales DIMENSIONS region METRICS revenue) ORDER BY region"
CLEAN = [["North", 30.5], ["South", 5]]


class Home:
    """A home whose database SHOP is remote."""

    def __init__(self, path, schema="public"):
        self.path, self.schema, self.warnings = path, f"shop.{schema}", ""
        self.succeed("sql", "CREATE DATABASE vault")

    def command(self, *arguments, role="accountadmin"):
        return [PROGRAM, "--home", self.path, "--format", "json", "--role", role, *arguments]

    def run(self, *arguments, **who):
        return subprocess.run(self.command(*arguments, **who), capture_output=True, text=True, timeout=300)

    def succeed(self, *arguments, **who):
        done = self.run(*arguments, **who)
        assert done.returncode == 0, done.stderr
        self.warnings = done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def sql(self, text, **who):
        return self.succeed("sql", "--schema", self.schema, text, **who)["rows"]

    def refusal(self, text, **who):
        done = self.run("sql", "--schema", self.schema, text, **who)
        assert done.returncode == 1, done.stdout
        return done.stderr

    def ask(self, question):
        return self.succeed("ask", "--view", f"{self.schema}.sales", question)

    def refresh(self):
        return {table.rpartition(".")[2]: change for table, change in self.succeed("refresh")["rows"]}


class Shop:
    """The two tables in an engine, and a home that reads them."""

    def __init__(self, home, run, prefix):
        self.home, self.run, self.prefix = home, run, prefix
        for name, (columns, rows) in TABLES.items():
            self.rebuild(name, columns, rows)

    def insert(self, name, rows):
        self.run(f"INSERT INTO {self.prefix}{name} VALUES {rows}")

    def rebuild(self, name, columns, rows):
        self.run(f"DROP TABLE IF EXISTS {self.prefix}{name}")
        self.run(f"CREATE TABLE {self.prefix}{name} ({columns})")
        self.insert(name, rows)


@pytest.fixture
def on_postgres(postgres, tmp_path):
    database = postgres.new_database()
    shop = Shop(Home(tmp_path / "home"), database.sql, "")
    shop.database = database
    shop.home.sql(f"{database.connection('c', 'vault.public')} CREATE DATABASE shop FROM CONNECTION c; {VIEW}")
    return shop


@pytest.fixture
def on_trino(trino, tmp_path):
    schema = f"s{uuid.uuid4().hex[:8]}"
    trino.sql(f"CREATE SCHEMA memory.{schema}")
    shop = Shop(Home(tmp_path / "home", schema), trino.sql, f"memory.{schema}.")
    shop.home.sql(f"""CREATE CONNECTION c TYPE = TRINO URI = '{trino.uri}' CATALOG = 'memory' USER = '{schema}';
        CREATE DATABASE shop FROM CONNECTION c SCHEMAS = ('{schema}'); USE SCHEMA shop.{schema}; {VIEW}""")
    return shop


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("account") / "home")
    yield server
    server.stop()


@pytest.fixture
def on_snowflake(account, tmp_path):
    def run(statement):
        response = account.request("POST", "/api/v2/statements", json={"statement": statement})
        assert response.status_code == 200, response.text

    run("CREATE OR REPLACE DATABASE far")
    shop = Shop(Home(tmp_path / "home"), run, "far.public.")
    shop.home.sql(f"""CREATE SECRET vault.public.token TYPE = GENERIC_STRING SECRET_STRING = '{account.token}';
        CREATE CONNECTION c TYPE = SNOWFLAKE URI = '{account.url}' SECRET = vault.public.token DATABASE = 'far';
        CREATE DATABASE shop FROM CONNECTION c; {VIEW}""")
    return shop


@pytest.fixture(params=["postgres", "trino", "snowflake"])
def remote(request):
    return request.getfixturevalue(f"on_{request.param}")


def until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")
