"""Every home that a release has kept opens whole. kept_home.py says what is in them."""

import json
import sqlite3
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import snowflake.connector

from conftest import PROGRAM, ROOT, Server, glossa, printed
from kept_home import HOMES, PASSWORD, SECRET

CURRENT = HOMES / f"{glossa('unused', '--version').split()[1]}.zip"


@pytest.fixture(scope="module", params=sorted({CURRENT, *HOMES.glob("*.zip")}), ids=lambda path: path.stem)
def home(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept") / "home"
    glossa(folder, "restore", request.param)
    return folder


def rows(home, sql, role="accountadmin"):
    return printed(home, "--role", role, "sql", "--schema", "alder.sales", sql)["rows"]


def test_this_release_keeps_an_object_of_every_kind(tmp_path):
    glossa(tmp_path / "home", "restore", CURRENT)
    with closing(sqlite3.connect(tmp_path / "home" / "catalog.db")) as catalog:
        kinds = catalog.execute("SELECT COUNT(DISTINCT kind) FROM objects").fetchone()[0]
    declared = (ROOT / "src/catalog/object.h").read_text().partition("enum class Kind {")[2].partition("};")[0]
    assert kinds == len(declared.strip().splitlines())


def test_tables_views_and_functions(home):
    zoe = ["Zoë", "North", 1200.5, 0.25, True, "1990-02-03", "2026-01-02T03:04:05", [1]]
    assert rows(home, "SELECT * FROM staff ORDER BY pay DESC") == [zoe, ["Li", "South", 900, *[None] * 5]]
    assert rows(home, "SELECT total, doubled(21) FROM payroll") == [[2100.5, 42]]
    assert rows(home, "SELECT COUNT(*) FROM orders") == [[360]]


def test_grants_and_policies(home):
    assert rows(home, "SELECT name, region FROM staff", "sales_team") == [["***", "North"]]
    assert rows(home, "SHOW VIEWS", "sales_team") == []
    rows(home, "CREATE TABLE later AS SELECT 7 AS n")
    assert rows(home, "SELECT n FROM later", "sales_team") == [[7]]


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        ("SHOW WAREHOUSES", "SMALL"),
        ("SHOW PARAMETERS", '"FISCAL_YEAR_START_MONTH", "2"'),
        ("SHOW USER PATS FOR USER admin", "ADMIN"),
        ("LIST @models", "sales.yaml"),
        ("DESCRIBE MCP SERVER desk", "CORTEX_AGENT_RUN"),
        ("DESCRIBE CORTEX CONTEXT money", "Finance"),
        ("DESCRIBE EVAL SUITE weekly", "carbon cost"),
        ("SHOW SYNCS OF EXTERNAL AGENT elsewhere", "finished"),
        ("SELECT SYSTEM$GET_ONTOLOGY_TERM('Finance.Margin')", "What is left after the coffee."),
        ("SELECT SYSTEM$GET_ONTOLOGY_TERM_HISTORY('Finance.Margin')", "less the cost of the coffee"),
        ("SELECT SYSTEM$GET_ONTOLOGY_TERM_DRAFTS()", "Beans lost."),
        ("SELECT SYSTEM$GET_ONTOLOGY_GRAPH()", "DERIVES"),
    ],
)
def test_definitions(home, statement, part):
    assert part in json.dumps(rows(home, statement))


def test_every_definition_can_be_printed(home, tmp_path):
    glossa(home, "export", tmp_path / "project")
    glossa(home, "check", tmp_path / "project")


def test_a_password_still_signs_in(home):
    server = Server(home)
    try:
        address = {"host": "127.0.0.1", "port": server.port, "protocol": "http", "account": "glossa"}
        with snowflake.connector.connect(user="ada", password=PASSWORD, **address) as session:
            assert session.cursor().execute("SELECT CURRENT_ROLE()").fetchall() == [("SALES_TEAM",)]
    finally:
        server.stop()


def test_a_secret_still_decrypts(home):
    sent = []

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            sent.append(self.headers["Authorization"])
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Listener) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.02]).start()
        move = f"ALTER CONNECTION tools SET URI = 'http://127.0.0.1:{listener.server_port}/mcp'"
        subprocess.run(
            [PROGRAM, "--home", home, "sql", f"{move}; SHOW TOOLS IN EXTERNAL MCP SERVER alder.sales.outside"]
        )
        listener.shutdown()
    assert set(sent) == {f"Bearer {SECRET}"}


def test_turns_threads_feedback_and_eval_runs(home):
    log = glossa(home, "turns", "export")
    assert "asked elsewhere" in log and "by region" in log
    assert "gross revenue in Q3 2026" in glossa(home, "turns", "--feedback", "down")
    assert "it was right" in glossa(home, "feedback", "--all", "--format", "json")
    assert "carbon cost" in glossa(home, "eval", "show", "1", "--format", "json")
    # Only the thread says which figure and quarter are meant.
    reply = printed(home, "ask", "--thread", "1", "by month")
    assert sum(row[-1] for row in reply["rows"]) == pytest.approx(32266.25)
