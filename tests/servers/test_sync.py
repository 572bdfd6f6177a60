"""External agents: a second Glossa as the Snowflake account, PostgreSQL, and files."""

import json
import re
import subprocess
import time

import pytest

from conftest import PROGRAM, ROOT, Server, attempt, glossa, printed, records
from cortex import said

SOURCE = ROOT.parent / "shared" / "sources" / "analyst-turns.txt"
VIEW = "SALES.PUBLIC.SV_ORDERS"
SALES = """
    CREATE DATABASE sales; USE SCHEMA sales.public; CREATE WAREHOUSE eval_wh;
    CREATE TABLE orders AS SELECT * FROM VALUES (1, 'North', 10), (2, 'South', 32) AS t (id, region, amount);
    CREATE SEMANTIC VIEW sv_orders TABLES (orders PRIMARY KEY (id)) DIMENSIONS (orders.region AS region)
      METRICS (orders.revenue AS SUM(amount));
    CREATE SEMANTIC VIEW sv_other TABLES (orders PRIMARY KEY (id)) METRICS (orders.order_count AS COUNT(id))"""


class Remote(Server):
    """An account set up by the statements of the source, as they stand. `reader` is the token that they make."""

    def __init__(self, home):
        super().__init__(home)
        self.sql(SALES)
        statements = re.findall(r"^(?:CREATE|GRANT|ALTER) .*?;", SOURCE.read_text(), re.MULTILINE | re.DOTALL)
        cut = next(i for i, statement in enumerate(statements) if "CORTEX_USER" in statement)
        self.for_logs, self.for_evals = statements[:cut], statements[cut:]
        self.reader = self.sql("\n".join(self.for_logs))[0][1]

    def ask(self, question, view=VIEW, token=None):
        body = {"messages": [said(question)], "semantic_view": view}
        return self.request("POST", "/api/v2/cortex/analyst/message", token, json=body)

    def read(self, statement):
        body = {"statement": statement, "warehouse": "EVAL_WH"}
        return self.request("POST", "/api/v2/statements", self.reader, json=body)


class Local:
    def __init__(self, home):
        self.home = home
        self.sql("CREATE DATABASE IF NOT EXISTS keys")

    def run(self, *arguments):
        return records(printed(self.home, *arguments))

    def sql(self, text):
        return self.run("sql", text)

    def sync(self, *options):
        (done,) = self.run("turns", "sync", "outside", *options)
        return done

    def attempt(self, *arguments):
        return attempt(self.home, *arguments)


def counts(sync):
    return sync["read"], sync["stored"], sync["unchanged"], sync["skipped"]


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    if not SOURCE.exists():
        pytest.skip(f"{SOURCE} is absent")
    server = Remote(tmp_path_factory.mktemp("remote") / "home")
    try:
        answered = server.ask("Revenue by region").json()["request_id"]
        feedback = {"request_id": answered, "positive": False, "feedback_message": "low"}
        assert server.request("POST", "/api/v2/cortex/analyst/feedback", json=feedback).ok
        assert server.ask("What is our carbon cost?").ok
        assert server.ask("Revenue", token=server.user("outsider")).status_code == 404
        assert server.ask("Order count", "SALES.PUBLIC.SV_OTHER").ok
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def logged(remote):
    """The rows of the source's view: an answer, a decline and an error."""
    return Local(remote.home).sql("SELECT * FROM benchouse.public.turns_v1 ORDER BY asked_at")


@pytest.fixture
def local(tmp_path):
    return Local(tmp_path / "local")


@pytest.fixture
def linked(local, remote):
    local.sql(f"""
        CREATE SECRET keys.public.token TYPE = GENERIC_STRING SECRET_STRING = '{remote.reader}';
        CREATE CONNECTION account TYPE = SNOWFLAKE URI = '{remote.url}' SECRET = keys.public.token
          WAREHOUSE = 'eval_wh' ROLE = 'benchouse_read';
        CREATE EXTERNAL AGENT outside CONNECTION = account SEMANTIC_VIEWS = ('{VIEW}') PRICE_PER_1000_MESSAGES = 67""")
    return local


def test_a_restatement_is_a_message_and_never_the_answer(logged):
    turn = logged[0]
    assert (turn["ANSWER_TEXT"], turn["OUTCOME"], turn["CLIENT_INTERFACE"]) == (None, "success", "api")
    (message,), (statement,) = turn["MESSAGES"], turn["STATEMENTS"]
    assert message["kind"] == "restatement"
    assert message["text"].startswith("This is our interpretation of your question:")
    assert "FROM sales.public.orders" in statement["sql"] and statement["status"] == "not_executed"
    assert (turn["USER_NAME"], turn["USER_ROLE"], turn["SEMANTIC_MODEL_REF"]) == ("ADMIN", "ACCOUNTADMIN", VIEW)
    assert turn["COMPLETED_AT"] >= turn["ASKED_AT"]
    extra = turn["EXTRA"]
    assert (extra["question_category"], extra["tables_referenced"]) == ("CLEAR_SQL", ["SALES.PUBLIC.ORDERS"])
    assert [(one["positive"], one["feedback_message"]) for one in extra["feedback"]] == [(False, "low")]


def test_a_text_restates_if_there_is_sql_or_it_starts_so_and_texts_are_joined_in_order(remote):
    """Shapes that Snowflake's log has and Glossa's does not, in a table that stands in for it."""
    restated = "This is our interpretation of your question: sales"
    shapes = {"a": (" SELECT 1 ", ["One.", "Two."], 1500), "b": ("  ", ["No.", restated, "Sorry."], "slow")}
    log = "SNOWFLAKE.LOCAL.CORTEX_ANALYST_REQUESTS_V"
    selects = []
    for key, (sql, texts, latency) in shapes.items():
        body = {"message": {"content": [{"type": "sql"}, *({"type": "text", "text": text} for text in texts)]}}
        selects.append(f"""(SELECT * EXCLUDE (request_id, generated_sql, response_body, response_metadata),
            '{key}' AS request_id, '{sql}' AS generated_sql, PARSE_JSON('{json.dumps(body)}') AS response_body,
            PARSE_JSON('{json.dumps({"analyst_latency_ms": latency})}') AS response_metadata
            FROM {log} ORDER BY timestamp LIMIT 1)""")
    view = remote.for_logs[1].replace(log, "benchouse.public.shapes").replace("TURNS_V1", "SHAPED")
    assert remote.sql(f"""CREATE TABLE benchouse.public.shapes AS {" UNION ALL ".join(selects)}; {view}
        SELECT answer_text, messages[0]:text::string, statements[0]:sql::string,
          DATEDIFF(millisecond, asked_at, completed_at) FROM benchouse.public.shaped ORDER BY turn_id""") == [
        [None, "One. Two.", "SELECT 1", 1500],
        ["No. Sorry.", restated, None, None],
    ]


def test_prose_with_no_sql_is_a_decline_and_the_log_has_empty_text_for_its_sql(logged, remote):
    assert "carbon" in logged[1]["ANSWER_TEXT"] and logged[1]["STATEMENTS"] == logged[1]["MESSAGES"] == []
    query = "SELECT generated_sql FROM snowflake.local.cortex_analyst_requests_v WHERE latest_question LIKE '%carbon%'"
    assert remote.sql(query) == [[""]]


def test_an_error_has_a_row(logged):
    turn = logged[2]
    assert (turn["OUTCOME"], turn["ERROR_TYPE"], turn["ANSWER_TEXT"]) == ("error", "002003", None)
    assert "does not exist or not authorized" in turn["ERROR_MESSAGE"]


def test_the_view_leaves_out_other_models(logged):
    assert [turn["SEMANTIC_MODEL_REF"] for turn in logged] == [VIEW] * 3


def test_the_role_reads_its_view_and_nothing_else(remote):
    assert remote.read("SELECT COUNT(*) FROM BENCHOUSE.PUBLIC.TURNS_V1").json()["data"] == [["3"]]
    for other in ("SNOWFLAKE.LOCAL.CORTEX_ANALYST_REQUESTS_V", "SALES.PUBLIC.ORDERS"):
        assert "does not exist or not authorized" in remote.read(f"SELECT * FROM {other}").json()["message"]
    assert remote.read("SELECT * FROM SNOWFLAKE.LOCAL.TURNS_V1").json()["data"] == []
    assert remote.read("USE ROLE accountadmin").status_code == 422


def test_a_query_is_tested_without_reading_rows(linked):
    (tested,) = linked.sql("SELECT SYSTEM$TEST_TURNS_QUERY('account') AS t")
    omitted = ["updated_at", "conversation_id", "position", "user_email", "session_id", "input_tokens"]
    assert json.loads(tested["T"]) == {
        "ok": True,
        "missing_required": [],
        "omitted_optional": [*omitted, "output_tokens", "reasoning", "tool_calls"],
        "ignored": [],
    }
    # Any row of this would fail.
    query = "SELECT turn_id, question_text::INT AS question_text, 1 AS mine FROM benchouse.public.turns_v1; "
    done = linked.attempt("turns", "test", "--connection", "account", "--query", query)
    assert done.returncode == 1 and "Missing, and required: asked_at and answer_text." in done.stdout
    assert "ignored: MINE." in done.stdout


def test_a_sync_is_idempotent_and_successes_are_billed(linked):
    assert counts(linked.sync()) == (3, 3, 0, 0)
    assert counts(linked.sync()) == (3, 0, 3, 0)
    (report,) = linked.run("report")
    figures = ("turns", "declined", "errors", "completeness", "thumbs_down", "users", "cost")
    assert [report[name] for name in figures] == [3, 1, 1, 0.5, 1, 2, 0.134]
    assert [sync["stored"] for sync in linked.run("turns", "syncs", "outside")] == [0, 3]


def test_a_sync_names_the_logged_models_that_no_eval_asks_about(linked, remote):
    unfiltered = re.sub(r"WHERE r.SEMANTIC_MODEL_NAME IN .*", "", remote.for_logs[1]).replace("TURNS_V1", "ALL_TURNS")
    remote.sql(unfiltered + "GRANT SELECT ON VIEW benchouse.public.all_turns TO ROLE benchouse_read")
    linked.sql("ALTER EXTERNAL AGENT outside SET QUERY = 'SELECT * FROM benchouse.public.all_turns -- every model'")
    assert sorted(linked.sync()["uncovered_models"]) == ["SALES.PUBLIC.SV_ORDERS", "SALES.PUBLIC.SV_OTHER"]
    linked.sql("""CREATE EVAL SUITE keys.public.weekly FOR EXTERNAL AGENT outside AS '{"question": "wombats"}'""")
    assert linked.sync()["uncovered_models"] == ["SALES.PUBLIC.SV_OTHER"]


def test_an_exported_agent_can_be_applied_and_synced(linked, remote, tmp_path):
    glossa(linked.home, "export", tmp_path / "project")
    glossa(tmp_path / "again", "apply", tmp_path / "project")
    again = Local(tmp_path / "again")
    again.sql(f"ALTER SECRET keys.public.token SET SECRET_STRING = '{remote.reader}'")
    assert counts(again.sync()) == (3, 3, 0, 0)
    assert again.run("report")[0]["cost"] == 0.134


def test_a_failed_sync_is_recorded(linked):
    linked.sql("ALTER EXTERNAL AGENT outside SET QUERY = 'SELECT * FROM sales.public.orders'")
    assert "does not exist or not authorized" in linked.attempt("turns", "sync", "outside").stderr
    (sync,) = linked.run("turns", "syncs", "outside")
    assert sync["status"] == "failed" and "not authorized" in sync["error"]


# This adds turns to the remote log, so it comes after those that count them.
def test_the_grants_for_evals_let_the_role_ask_and_offer_its_views(linked, remote):
    assert remote.ask("Revenue", token=remote.reader).status_code == 404
    remote.sql("\n".join(remote.for_evals))
    statement = remote.ask("Revenue", token=remote.reader).json()["message"]["content"][1]["statement"]
    assert remote.read(statement).json()["data"] == [["42"]]
    assert linked.sql("SELECT SYSTEM$REMOTE_SEMANTIC_VIEWS('account') AS v") == [{"V": f'["{VIEW}"]'}]


@pytest.mark.parametrize("kind", ["timestamptz", "timestamp", "text"])
def test_postgres_is_read_from_where_the_last_sync_ended(local, postgres, kind):
    database = postgres.new_database()
    database.sql(f"""
        CREATE TABLE log (turn_id int, asked_at {kind}, updated_at {kind}, question_text text, answer_text text,
                          statements jsonb, input_tokens bigint);
        INSERT INTO log SELECT n, timestamp '2026-01-01' + n * interval '3 days', NULL, 'Question ' || n, NULL,
                               '[{{"sql": "SELECT 1"}}]', 10 FROM generate_series(1, 50) n;
        INSERT INTO log VALUES (51, '2026-01-01', NULL, ' '), (52, '2999-01-01', NULL, 'From a wrong clock')""")
    agent = "CREATE EXTERNAL AGENT outside CONNECTION = pg QUERY = 'SELECT * FROM log WHERE turn_id <> 52'"
    local.sql(database.connection("pg", "keys.public") + agent)
    first = local.sync()
    assert counts(first) == (51, 50, 0, 1)
    assert first["reasons"] == [{"reason": "question_text is blank", "rows": 1, "example": "turn_id 51"}]

    database.sql("""UPDATE log SET updated_at = '2026-07-01 00:00:00', input_tokens = 1010 WHERE turn_id = 2;
        INSERT INTO log VALUES (53, '2026-05-30 23:50:00', NULL, 'Asked before the latest, and logged after it')""")
    assert counts(local.sync()) == (3, 2, 1, 0)
    assert counts(local.sync("--full")) == (52, 0, 51, 1)
    assert [(row["turns"], row["input_tokens"]) for row in local.run("report")] == [(51, 1500)]

    local.sql("ALTER EXTERNAL AGENT outside SET QUERY = 'SELECT * FROM log'")
    assert counts(local.sync()) == (53, 1, 51, 1)
    database.sql("INSERT INTO log VALUES (54, now() AT TIME ZONE 'UTC' + interval '1 day', NULL, 'Still seen')")
    assert local.sync()["stored"] == 1


def test_without_updated_at_a_day_is_read_again_for_late_turns_and_feedback(local, postgres):
    database = postgres.new_database()
    database.sql("""
        CREATE TABLE log (turn_id int, asked_at timestamptz, question_text text, answer_text text, extra json);
        INSERT INTO log VALUES (1, '2026-01-01 09:00+09', 'Old'), (2, '2026-01-05 09:00Z', 'Rated later'),
          (3, '2026-01-05 12:00-05', 'Latest')""")
    local.sql(
        database.connection("pg", "keys.public") + "CREATE EXTERNAL AGENT outside CONNECTION = pg QUERY = 'TABLE log'"
    )
    assert counts(local.sync()) == (3, 3, 0, 0)
    database.sql("""UPDATE log SET extra = '{"feedback": [{"positive": false}]}' WHERE turn_id = 2;
        INSERT INTO log VALUES (4, '2026-01-05 11:00Z', 'Ran for six hours')""")
    assert counts(local.sync()) == (3, 2, 1, 0)
    assert [(turn["asked_at"], turn["feedback"]) for turn in local.run("turns")] == [
        ("2026-01-05T17:00:00", None),
        ("2026-01-05T11:00:00", None),
        ("2026-01-05T09:00:00", "down"),
        ("2026-01-01T00:00:00", None),
    ]


def lines(first, last):
    row = '{{"turn_id": "t{0}", "asked_at": "2026-01-05T09:00:00Z", "question_text": "Question {0}"}}\r\n'
    return "".join(row.format(n) for n in range(first, last))


def test_a_file_is_read_from_where_it_ended_unless_it_has_changed(local, tmp_path):
    local.sql("CREATE EXTERNAL AGENT outside")
    file = tmp_path / "turns.jsonl"
    file.write_text("\ufeff" + lines(0, 3)[:-20])
    assert counts(local.sync("--file", file)) == (3, 2, 0, 1)
    file.write_text("\ufeff" + lines(0, 5))
    assert counts(local.sync("--file", file)) == (3, 3, 0, 0)
    assert counts(local.sync("--file", file)) == (0, 0, 0, 0)
    file.write_text(lines(4, 12))
    assert counts(local.sync("--file", file)) == (8, 7, 1, 0)
    file.write_text(lines(0, 1), encoding="utf-16")
    assert "not JSON Lines in UTF-8" in local.attempt("turns", "sync", "outside", "--file", file).stderr


def test_a_killed_sync_keeps_its_batches_and_the_next_stores_the_rest(local, tmp_path):
    local.sql("CREATE EXTERNAL AGENT outside")
    text = lines(0, 20_100)
    command = [PROGRAM, "--home", local.home, "turns", "sync", "outside", "--file", "/dev/stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as process:
        try:
            process.stdin.write(text)
            process.stdin.flush()
            while [sync["stored"] for sync in local.run("turns", "syncs", "outside")] != [20_000]:
                assert process.poll() is None
                time.sleep(0.2)
            assert "is being synced already" in local.attempt("sql", "SYNC EXTERNAL AGENT outside FROM ''").stderr
        finally:
            process.kill()
    assert local.run("turns", "syncs", "outside")[0]["status"] == "interrupted"
    (tmp_path / "all.jsonl").write_text(text)
    assert counts(local.sync("--file", tmp_path / "all.jsonl")) == (20_100, 100, 20_000, 0)
    assert local.run("report")[0]["turns"] == 20_100
    assert local.run("report", "--contains", "QUESTION 200")[0]["turns"] == 111
