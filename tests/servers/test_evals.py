"""`glossa eval` against a second server's Cortex Analyst, its exit status and JUnit XML; and the stewards' queue."""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from conftest import attempt, glossa, records
from scripted_model import action

ORDERS = {"id": "orders", "question": "number of orders", "gold_sql": "SELECT COUNT(*) FROM alder.sales.orders"}
PARCELS = {"id": "parcels", "question": "parcel count", "view": "depot", "rows": [[2]]}


def printed(home, *arguments):
    return json.loads(glossa(home, "--format", "json", *arguments), parse_float=Decimal)


def write_cases(folder, *cases):
    file = folder / "cases.jsonl"
    file.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return file


@pytest.fixture(scope="module")
def remote(server):
    """The other account, with a second view, and a role that has only what reading a log takes."""
    server.sql("""
        CREATE WAREHOUSE eval_wh; REVOKE DATABASE ROLE SNOWFLAKE.CORTEX_USER FROM ROLE public;
        GRANT DATABASE ROLE SNOWFLAKE.CORTEX_USER TO ROLE accountadmin;
        GRANT DATABASE ROLE SNOWFLAKE.CORTEX_USER TO ROLE sales_team;
        CREATE TABLE alder.sales.parcels (id INT); INSERT INTO alder.sales.parcels VALUES (1), (2);
        CREATE SEMANTIC VIEW alder.sales.depot TABLES (parcels PRIMARY KEY (id)) METRICS (parcels.parcel_count AS COUNT(id));
        CREATE TABLE alder.public.payroll AS SELECT 5 AS pay""")
    return server


EVAL_GRANTS = [
    "GRANT DATABASE ROLE SNOWFLAKE.CORTEX_USER TO ROLE {0}",
    """GRANT USAGE ON DATABASE alder TO ROLE {0}; GRANT USAGE ON SCHEMA alder.sales TO ROLE {0};
       GRANT SELECT ON ALL SEMANTIC VIEWS IN SCHEMA alder.sales TO ROLE {0}""",
    "GRANT SELECT ON ALL TABLES IN SCHEMA alder.sales TO ROLE {0}",
]


def connect(remote, home, role, grants):
    remote.sql(f"CREATE ROLE {role}; GRANT USAGE ON WAREHOUSE eval_wh TO ROLE {role}; " + ";".join(grants).format(role))
    token = remote.user(role, [role])
    glossa(
        home,
        "sql",
        f"""CREATE DATABASE ops; CREATE SECRET ops.public.token TYPE = GENERIC_STRING SECRET_STRING = '{token}';
        CREATE CONNECTION far TYPE = SNOWFLAKE URI = '{remote.url}' WAREHOUSE = 'EVAL_WH' ROLE = '{role.upper()}'
          SECRET = ops.public.token;
        CREATE EXTERNAL AGENT app CONNECTION = far QUERY = 'SELECT 1'
          SEMANTIC_VIEWS = ('ALDER.SALES.SALES', 'ALDER.SALES.DEPOT') PRICE_PER_1000_MESSAGES = 67""",
    )
    return home


def test_questions_and_sql_run_as_the_connections_role_and_need_each_grant(remote, tmp_path):
    home = connect(remote, tmp_path / "home", "stepwise", [])
    cases = write_cases(tmp_path, {"question": "parcel count", "rows": [[2]]})
    for grant in EVAL_GRANTS:
        refused = attempt(home, "eval", cases, "--agent", "app")
        assert refused.returncode == 1 and "SNOWFLAKE.CORTEX_USER" in refused.stderr, refused.stdout
        remote.sql(grant.format("stepwise"))
    assert printed(home, "eval", cases, "--agent", "app")["right"] == 1
    assert len(printed(home, "eval", "runs")["rows"]) == 1

    cases = write_cases(tmp_path, {"question": "parcel count", "gold_sql": "SELECT pay FROM alder.public.payroll"})
    beyond = attempt(home, "eval", cases, "--agent", "app")
    assert beyond.returncode == 1 and "does not exist or not authorized" in beyond.stdout


def test_a_case_names_its_view_and_each_successful_message_is_priced(remote, tmp_path):
    home = connect(remote, tmp_path / "home", "whole", EVAL_GRANTS)
    cases = write_cases(
        tmp_path,
        ORDERS,
        PARCELS,
        {"id": "elsewhere", "question": "parcel count", "view": "alder.sales.sales", "expect": "decline"},
        {"id": "follows", "history": ["number of orders in 2025"], "question": "and in 1999?", "rows": [[0]]},
        {"id": "asks", "question": "What can I ask?", "expect": "clarify"},
        {"id": "meaning", "question": "How is margin defined?", "expect": "definition"},
    )
    result = printed(home, "eval", cases, "--agent", "app")
    assert [row[2] for row in result["rows"]] == [*["right"] * 5, "skipped"], result
    assert (result["accuracy"], result["completeness"], result["restraint"]) == (1, 1, 1)
    assert result["cost_per_question"] == Decimal("0.067") * 6 / 5
    direct = printed(home, "eval", write_cases(tmp_path, ORDERS), "--connection", "far", "--view", "alder.sales.sales")
    assert (direct["right"], direct["cost_per_question"]) == (1, None)


def test_an_agent_lends_its_connection_for_questions_and_for_no_sql_of_the_callers(remote, tmp_path):
    home = connect(
        remote, tmp_path / "home", "owning", [*EVAL_GRANTS, "GRANT DELETE ON TABLE alder.sales.parcels TO ROLE {0}"]
    )
    glossa(home, "sql", "CREATE ROLE tester; GRANT USAGE ON EXTERNAL AGENT app TO ROLE tester")
    done = attempt(home, "--role", "tester", "eval", write_cases(tmp_path, ORDERS, PARCELS), "--agent", "app")
    assert "takes USAGE on the agent's connection" in done.stdout and "1 of 2 right" in done.stdout

    cases = write_cases(tmp_path, {"question": "parcel count", "gold_sql": "DELETE FROM alder.sales.parcels"})
    assert "broken" in attempt(home, "eval", cases, "--agent", "app").stdout
    assert remote.sql("SELECT COUNT(*) FROM alder.sales.parcels") == [[2]]


def test_thresholds_regressions_and_junit(server, tmp_path):
    odd = {"id": "odd", "kind": "<a & b>", "question": 'carbon "cost" \x01\uffff ]]>', "rows": [[1]]}
    cases, report = write_cases(tmp_path, ORDERS, odd, {"question": "wombats"}), tmp_path / "junit.xml"

    def status(*options):
        return attempt(server.home, "eval", cases, "--view", "sales", *options).returncode

    assert status("--fail-under", "66%", "--fail-under", "accuracy=1", "--fail-on-regression") == 0
    assert status("--fail-under", "0.7") == status("--fail-under", "completeness=60%") == 1
    assert status("--fail-under", "luck=1") == status("--fail-under", "nan") == 2

    write_cases(tmp_path, {"question": "wombats"}, odd, {**ORDERS, "gold_sql": "SELECT -1"})
    assert status("--fail-on-regression", "--junit", report) == 1
    suite = ElementTree.parse(report).getroot()[0]
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("3", "2", "0")
    assert suite.findall("testcase")[1].get("classname") == "<a & b>"
    assert suite.findall("testcase/failure")[1].get("message").startswith("regressed: expected (-1)")
    latest = records(printed(server.home, "eval", "runs"))[0]
    shown = printed(server.home, "eval", "show", str(latest["id"]))
    assert shown["regressed"] == ["orders"] and records(shown)[2]["expected"]["rows"] == [[-1]]


def test_a_model_is_not_shown_the_verified_query_that_tests_it_and_its_tokens_are_priced(model, tmp_path):
    home = tmp_path / "home"
    glossa(
        home,
        "sql",
        f"""CREATE DATABASE shop; CREATE TABLE orders AS SELECT 1 AS id, 7 AS fee;
        CREATE SEMANTIC VIEW till TABLES (orders PRIMARY KEY (id)) METRICS (orders.takings AS SUM(fee))
          AI_VERIFIED_QUERIES (jargon AS (QUESTION 'takings for the wombat report' SQL 'SELECT 4242 FROM __orders'));
        CREATE CONNECTION oracle TYPE = OPENAI_COMPATIBLE URI = '{model.url}' MODEL = 'oracle-1'
          PRICE_PER_MILLION_INPUT_TOKENS = 3;
        ALTER ACCOUNT SET DEFAULT_MODEL = oracle""",
    )
    model.script = lambda _: action("decline", message="No.")
    glossa(home, "ask", "takings for the wombat league")
    assert "4242" in json.dumps(model.asked[-1].body)
    model.asked.clear()
    result = printed(home, "eval", "--verified")
    assert result["declined"] == 1 and result["cost_per_question"] > 0
    assert model.asked and "4242" not in json.dumps([one.body for one in model.asked])


def test_a_thumbs_down_waits_with_its_definitions_as_they_stood_and_who_else_got_the_answer(remote):
    home, agent = remote.home, "/api/v2/databases/alder/schemas/sales/agents/assistant"
    remote.sql("""
        GRANT READ ON ONTOLOGY DOMAIN Finance TO ROLE sales_team; CREATE ROLE watcher; CREATE ROLE stranger;
        GRANT USAGE ON DATABASE alder TO ROLE watcher; GRANT USAGE ON SCHEMA alder.sales TO ROLE watcher;
        GRANT MONITOR ON AGENT alder.sales.assistant TO ROLE watcher""")
    ann, bob, cat = (remote.user(name, ["sales_team"]) for name in ("ann", "bob", "cat"))

    def ask(token, question):
        body = {"messages": [{"role": "user", "content": [{"type": "text", "text": question}]}], "stream": False}
        return remote.request("POST", f"{agent}:run", token, json=body).headers["X-Snowflake-Request-ID"]

    def thumbs_down(message):
        body = {"orig_request_id": request, "positive": False, "feedback_message": message}
        assert remote.request("POST", f"{agent}:feedback", ann, json=body).ok

    def sql_as(token, statement):
        return remote.request("POST", "/api/v2/statements", token, json={"statement": statement}).json()

    request = ask(ann, "net revenue by region")
    for token, question in [(bob, "net sales per region"), (bob, "net revenue by region"), (cat, "net revenue")]:
        ask(token, question)
    thumbs_down("Too high")
    remote.sql("""SELECT SYSTEM$UPDATE_ONTOLOGY_TERM('Finance.Net Revenue', '{"description": "Reworded."}')""")

    [waiting] = records(printed(home, "feedback"))
    assert (waiting["user"], waiting["message"], waiting["status"]) == ("ANN", "Too high", "open")
    turn = str(waiting["turn_id"])
    entry = printed(home, "feedback", "show", turn)
    [then] = [node for node in entry["definitions"] if node["name"] == "Finance.Net Revenue"]
    assert then["definition"] != "Reworded." and then["changed_since"] == ["definition"]
    assert "net_revenue" in json.dumps(entry["analysis"]).lower()
    assert [(other["user"], other["turns"]) for other in entry["others"]] == [("BOB", 2)]
    assert "Also got this answer (times): BOB (2)" in glossa(home, "feedback", "show", turn)
    assert "has a thumbs-down" in attempt(home, "verify", turn).stderr

    assert then["definition"] not in glossa(home, "--role", "watcher", "--format", "json", "feedback", "show", turn)
    assert printed(home, "--role", "stranger", "feedback")["rows"] == []
    assert "does not exist" in sql_as(bob, f"SELECT SYSTEM$GET_FEEDBACK({turn})")["message"]
    assert json.loads(sql_as(ann, f"SELECT SYSTEM$GET_FEEDBACK({turn})")["data"][0][0])["others"] == []
    assert "Insufficient" in sql_as(ann, f"SELECT SYSTEM$RESOLVE_FEEDBACK({turn})")["message"]

    glossa(home, "--role", "watcher", "feedback", "resolve", turn, "--note", "Returns are now taken off")
    assert printed(home, "feedback")["rows"] == []
    assert records(printed(home, "feedback", "--all"))[0]["resolved_by"] == "WATCHER"
    thumbs_down("Still too high")
    assert sql_as(ann, "SHOW FEEDBACK QUEUE")["data"][0][5] == "Still too high"


def test_runs_and_resolutions_expire_with_the_turns(tmp_path):
    home = tmp_path / "home"
    glossa(
        home,
        "sql",
        """CREATE DATABASE shop; CREATE TABLE orders AS SELECT 1 AS id;
        CREATE SEMANTIC VIEW till TABLES (orders PRIMARY KEY (id)) METRICS (orders.order_count AS COUNT(id))""",
    )
    turn = str(printed(home, "ask", "order count")["turn_id"])
    glossa(home, "turns", "rate", turn, "down")
    glossa(home, "feedback", "resolve", turn)
    glossa(home, "eval", write_cases(tmp_path, {"question": "wombats"}))
    with closing(sqlite3.connect(home / "evals.db", isolation_level=None)) as stored:
        stored.executescript("UPDATE runs SET started_at = 1; UPDATE resolutions SET asked_at = 1")
        # The resolution is now that of an earlier turn with the same number.
        assert len(printed(home, "feedback")["rows"]) == len(printed(home, "eval", "runs")["rows"]) == 1
        glossa(home, "sql", "ALTER ACCOUNT SET TURN_RETENTION_DAYS = 30")
        assert printed(home, "eval", "runs")["rows"] == []
        assert stored.execute("SELECT 1 FROM results UNION ALL SELECT 1 FROM resolutions").fetchall() == []


def test_synced_declines_are_ranked_with_or_without_a_named_concept(tmp_path):
    home, log = tmp_path / "home", tmp_path / "turns.jsonl"
    turns = [
        ("ann", "What is our carbon cost?", "No.", {"declined": True, "missing_concept": "carbon cost"}),
        ("bob", "Plot Carbon Costs for wombats", "I do not know 'carbon costs'.", {"declined": True}),
        ("cat", "revenue by shoe width", "Sorry.", {"declined": True}),
        ("cat", "What was the revenue per shoe width in 2025?", "Sorry.", {"declined": True}),
        ("cat", "revenue by month", "Here it is.", {"declined": False}),
    ]
    rows = [
        {"turn_id": f"t{n}", "asked_at": f"2099-01-0{n + 1}T08:00:00Z", "user_name": user, "outcome": "success"}
        | {"question_text": question, "answer_text": answer, "extra": extra}
        for n, (user, question, answer, extra) in enumerate(turns)
    ]
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    glossa(home, "sql", "CREATE EXTERNAL AGENT app")
    glossa(home, "turns", "sync", "app", "--file", log)
    ranked = printed(home, "concepts", "--agent", "app")["rows"]
    assert [row[:3] for row in ranked] == [["Carbon Costs", 2, 2], ["shoe width", 1, 2]]
