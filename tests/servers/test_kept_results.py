"""What is kept of a request is shown again only while all that it rested on still holds."""

import json

import pytest

import test_policies
from conftest import Server
from cortex import THREADS, rows_of, said, text_of
from test_policies import run
from test_sql_api import post, rows

on_postgres, served = test_policies.on_postgres, test_policies.served


def assert_goes(server, statement, token, loss, shows):
    """The result can be fetched until `loss` is called."""
    reply = post(server, statement, token)
    assert reply.status_code == 200 and shows in reply.text, reply.text
    url = reply.json()["statementStatusUrl"]
    server.sql("CREATE OR REPLACE DATABASE unrelated")
    assert shows in server.request("GET", url, token).text
    loss()
    assert server.request("GET", url, token).status_code == 422


@pytest.mark.parametrize("function", ["DATA_AGENT_RUN", "THREAD_MESSAGES"])
def test_an_agents_reply_goes_with_the_entitlement(served, function):
    served.sql("UPDATE vault.public.regions SET role_name = 'WEST'")
    thread = served.request("POST", THREADS, served.west, json={}).json()["thread_id"]
    run(served, "revenue by seller", served.west, thread_id=thread, parent_message_id=0)
    body = json.dumps({"messages": [said("revenue by seller")]})
    arguments = f"'firm.public.helper', $${body}$$" if function == "DATA_AGENT_RUN" else thread
    statement = f"SELECT SNOWFLAKE.CORTEX.{function}({arguments})"
    assert_goes(
        served, statement, served.west, lambda: served.sql("UPDATE vault.public.regions SET role_name = ''"), "Ada"
    )


def test_a_thread_passes_no_question_to_another_tenant(served):
    thread = served.request("POST", THREADS, served.app, json={}).json()["thread_id"]
    first = run(served, "revenue in March 2026", served.app, "East", thread_id=thread, parent_message_id=0)
    place = {"thread_id": thread, "parent_message_id": first["metadata"]["assistant_message_id"]}
    own = run(served, "by seller", served.app, "East", **place)
    assert rows_of(own) == [["Zuleika", "400"]] and "2026-03-01" in text_of(own)
    for region in ("West", None):
        other = json.dumps(run(served, "by seller", served.app, region, **place))
        assert "March" not in other and "2026-03" not in other

    for region, shown in (("East", True), ("West", False)):
        script = f"""CALL SET_SYS_CONTEXT('SNOWFLAKE$SESSION_ATTRIBUTES', 'region', '{region}');
            SELECT SNOWFLAKE.CORTEX.THREAD_MESSAGES({thread})"""
        assert ("March" in served.request("POST", "/api/web/script", served.app, json={"script": script}).text) == shown


LENDERS = """CREATE DATABASE d; CREATE TABLE pay AS SELECT 1 AS id, 'Ada' AS name, 5 AS amount;
  CREATE ROLE lender; CREATE ROLE reader; GRANT ROLE lender TO ROLE accountadmin;
  GRANT USAGE ON DATABASE d TO ROLE public; GRANT USAGE ON SCHEMA d.public TO ROLE public;
  GRANT ALL ON SCHEMA d.public TO ROLE lender; GRANT SELECT ON TABLE pay TO ROLE lender;
  USE ROLE lender;
  CREATE VIEW names AS SELECT * FROM pay; CREATE FUNCTION top_name() RETURNS VARCHAR AS 'SELECT MAX(name) FROM pay';
  CREATE SEMANTIC VIEW people TABLES (names PRIMARY KEY (id)) DIMENSIONS (names.seller AS name)
    METRICS (names.revenue AS SUM(amount));
  GRANT SELECT ON VIEW names TO ROLE reader; GRANT USAGE ON FUNCTION top_name() TO ROLE reader;
  GRANT SELECT ON SEMANTIC VIEW people TO ROLE reader"""


def test_what_came_through_a_view_goes_with_its_owners_right(start_server):
    server = start_server()
    server.sql(LENDERS)
    reader = server.user("reader", ["reader"])

    def revoke():
        server.sql("REVOKE SELECT ON TABLE d.public.pay FROM ROLE lender")

    for source in (
        "* FROM d.public.names",
        "d.public.top_name()",
        "* FROM SEMANTIC_VIEW(d.public.people DIMENSIONS seller)",
    ):
        assert_goes(server, f"SELECT {source}", reader, revoke, "Ada")
        server.sql("GRANT SELECT ON TABLE d.public.pay TO ROLE lender")

    thread = server.request("POST", THREADS, reader, json={}).json()["thread_id"]
    ask = {"question": "revenue by seller", "view": "d.public.people", "thread_id": thread}
    assert "Ada" in server.request("POST", "/api/web/ask", reader, json=ask).text
    assert "Ada" in server.request("GET", f"{THREADS}/{thread}", reader).text
    revoke()
    assert "Ada" not in server.request("GET", f"{THREADS}/{thread}", reader).text


@pytest.mark.parametrize(
    ("statement", "right"),
    [
        ("SHOW TURNS", "MONITOR ON AGENT firm.public.helper"),
        ("SELECT * FROM SNOWFLAKE.LOCAL.TURNS_V1", "APPLICATION ROLE SNOWFLAKE.CORTEX_ANALYST_REQUESTS_VIEWER"),
    ],
)
def test_others_turns_go_with_the_right_to_them(served, statement, right):
    served.sql(f"GRANT {right} TO ROLE hr")
    token = served.user("watcher", ["hr"])
    assert_goes(served, statement, token, lambda: served.sql(f"REVOKE {right} FROM ROLE hr"), "Zuleika")


@pytest.mark.parametrize("statement", ["SHOW TURNS", "SELECT * FROM SNOWFLAKE.LOCAL.TURNS_V1"])
def test_others_turns_go_with_the_entitlement(served, statement):
    served.sql("""CREATE OR REPLACE ROLE auditor; GRANT ROLE hr TO ROLE auditor;
        GRANT MONITOR ON AGENT firm.public.helper TO ROLE auditor;
        GRANT SELECT ON TABLE firm.public.staff TO ROLE auditor""")
    token = served.user("auditor", ["auditor"])
    mask = "ALTER MASKING POLICY vault.public.domain_only SET BODY -> "
    served.sql(mask + "v")
    assert_goes(served, statement, token, lambda: served.sql(mask + "'*'"), "Zuleika")


def test_a_result_goes_with_a_row_of_a_large_remote_mapping_table(on_postgres):
    firm, remote = on_postgres, on_postgres.database
    remote.sql("""CREATE TABLE access AS SELECT 'ROLE_' || n AS who, 'West' AS region, n, now() AS since
        FROM generate_series(1, 20000) AS n UNION ALL SELECT 'WEST', 'East', NULL, NULL""")
    body = "r IN (SELECT region FROM firm.public.access WHERE who = CURRENT_ROLE())"
    firm.sql(
        f"ALTER DATABASE firm REFRESH; ALTER ROW ACCESS POLICY vault.public.by_region SET BODY -> {body}",
        "accountadmin",
    )
    server = Server(firm.home)
    try:
        west, statement = server.user("west", ["west"]), "SELECT name FROM firm.public.staff"
        assert_goes(server, statement, west, lambda: remote.sql("UPDATE access SET region = 'West'"), "Zuleika")
        assert sorted(rows(server, statement, west)) == [["Ada"], ["Bo"]]
    finally:
        server.stop()
