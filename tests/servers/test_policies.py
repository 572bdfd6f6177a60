"""Row access and masking policies on every engine and over every protocol, and an export of a remote database."""

import json
import uuid
from contextlib import closing

import pytest
from snowflake.connector.errors import Error

from conftest import Server, glossa
from cortex import THREADS, rows_of, said
from scripted_model import Say, ScriptedModel, action, call
from test_drivers import connect
from test_sql_api import post, rows
from test_web_routes import events

STAFF = """CREATE TABLE {}staff AS SELECT * FROM (VALUES
  (1, 'Ada', 'West', 'ada@firm.example', '11', 10, DATE '2026-01-05'),
  (2, 'Bo', 'West', 'bo@firm.example', '12', 20, DATE '2026-02-05'),
  (3, 'Zuleika', 'East', 'zu@firm.example', 'TOPSECRET', 400, DATE '2026-03-17'))
  AS t (id, name, region, email, badge, sold, hired)"""
ROLES = """CREATE ROLE west; CREATE ROLE hr; GRANT ROLE hr TO ROLE accountadmin;
  CREATE TABLE vault.public.regions AS SELECT 'WEST' AS role_name, 'West' AS region"""
PROTECT = """USE SCHEMA {0};
  CREATE ROW ACCESS POLICY vault.public.by_region AS (r VARCHAR) RETURNS BOOLEAN -> IS_ROLE_IN_SESSION('HR')
    OR r = SYS_CONTEXT('SNOWFLAKE$SESSION_ATTRIBUTES', 'region')
    OR EXISTS (SELECT 1 FROM vault.public.regions WHERE role_name = CURRENT_ROLE() AND region = r);
  CREATE MASKING POLICY vault.public.domain_only AS (v VARCHAR) RETURNS VARCHAR ->
    CASE WHEN IS_ROLE_IN_SESSION('HR') THEN v ELSE REGEXP_REPLACE(v, '.+@', '*@') END;
  ALTER TABLE staff ADD ROW ACCESS POLICY vault.public.by_region ON (region);
  ALTER TABLE staff MODIFY COLUMN email SET MASKING POLICY vault.public.domain_only;
  CREATE SEMANTIC VIEW people TABLES (staff PRIMARY KEY (id))
    DIMENSIONS (staff.seller AS name, staff.email AS email, staff.hire_date AS hired)
    METRICS (staff.revenue AS SUM(sold));
  GRANT USAGE ON DATABASE firm TO ROLE public; GRANT USAGE ON SCHEMA {0} TO ROLE public;
  GRANT SELECT ON TABLE staff TO ROLE public; GRANT SELECT ON SEMANTIC VIEW people TO ROLE public"""
HIDDEN = ("Zuleika", "TOPSECRET", "ada@", "zu@", "2026-03-17")
AGENT = "/api/v2/databases/firm/schemas/public/agents/helper:run"


def assert_discreet(value):
    text = value if isinstance(value, str) else json.dumps(value)
    assert not [secret for secret in HIDDEN if secret in text], text


class Firm:
    """A home whose table STAFF, in `schema`, has both kinds of policy."""

    def __init__(self, home, source, schema="firm.public"):
        self.home, self.schema = home, schema
        glossa(home, "sql", f"CREATE DATABASE vault; {ROLES}; {source}; {PROTECT.format(schema)}")

    def run(self, role, *arguments):
        return json.loads(glossa(self.home, "--format", "json", "--role", role, *arguments).splitlines()[-1])

    def sql(self, text, role="west"):
        return self.run(role, "sql", "--schema", self.schema, text)["rows"]

    def ask(self, question, role="west"):
        return self.run(role, "ask", "--view", "people", question)


@pytest.fixture
def on_duckdb(tmp_path):
    return Firm(tmp_path / "home", f"CREATE DATABASE firm; {STAFF.format('')}")


@pytest.fixture
def on_postgres(postgres, tmp_path):
    database = postgres.new_database()
    database.sql(STAFF.format(""))
    firm = Firm(tmp_path / "home", f"{database.connection('c', 'vault.public')} CREATE DATABASE firm FROM CONNECTION c")
    firm.database = database
    return firm


@pytest.fixture
def on_trino(trino, tmp_path):
    schema = f"s{uuid.uuid4().hex[:8]}"
    trino.sql(f"CREATE SCHEMA memory.{schema}")
    trino.sql(STAFF.format(f"memory.{schema}."))
    source = f"""CREATE CONNECTION c TYPE = TRINO URI = '{trino.uri}' CATALOG = 'memory' USER = 'test';
        CREATE DATABASE firm FROM CONNECTION c SCHEMAS = ('{schema}')"""
    return Firm(tmp_path / "home", source, f"firm.{schema}")


@pytest.fixture
def on_snowflake(start_server, tmp_path):
    account = start_server()
    account.sql(f"CREATE DATABASE firm; {STAFF.format('')}")
    source = f"""CREATE SECRET vault.public.token TYPE = GENERIC_STRING SECRET_STRING = '{account.token}';
        CREATE CONNECTION c TYPE = SNOWFLAKE URI = '{account.url}' SECRET = vault.public.token DATABASE = 'firm';
        CREATE DATABASE firm FROM CONNECTION c"""
    return Firm(tmp_path / "near", source)


@pytest.mark.parametrize("engine", ["duckdb", "postgres", "snowflake", pytest.param("trino", marks=pytest.mark.long)])
def test_policies_hold_on_each_engine(request, engine):
    firm = request.getfixturevalue(f"on_{engine}")
    assert firm.ask("revenue for Zuleika", "hr")["rows"] == [[400]]
    assert firm.sql("SELECT name, email FROM staff ORDER BY id") == [
        ["Ada", "*@firm.example"],
        ["Bo", "*@firm.example"],
    ]
    assert firm.sql("SELECT COUNT(*) FROM staff WHERE email LIKE 'ada%'") == [[0]]
    # Each of these fails on the hidden row.
    for rest in ("WHERE badge::INT > 11", "WHERE 1 / (id - 3) < -0.7", "JOIN (SELECT 12 AS n) ON badge::INT = n"):
        assert firm.sql(f"SELECT COUNT(*) FROM staff {rest}") == [[1]]

    assert firm.ask("revenue for Zuleika")["outcome"] == "decline"
    for question in ("revenue for Zuleka", "what can I ask?", "revenue by email"):
        assert_discreet(firm.ask(question))
    assert "2026-02-05" in firm.ask("revenue in 2026")["text"]

    firm.sql("INSERT INTO vault.public.regions VALUES ('WEST', 'East')", "accountadmin")
    assert firm.ask("revenue for Zuleika")["rows"] == [[400]]


def test_a_remote_mapping_table_and_a_rebuilt_table(on_postgres):
    firm, remote = on_postgres, on_postgres.database
    remote.sql("CREATE TABLE access AS SELECT 'WEST' AS who, 'East' AS region")
    policy = (
        "vault.public.by_region SET BODY -> r IN (SELECT region FROM firm.public.access WHERE who = CURRENT_ROLE())"
    )
    firm.sql(f"ALTER DATABASE firm REFRESH; ALTER ROW ACCESS POLICY {policy}", "accountadmin")
    assert firm.ask("revenue for Zuleika")["rows"] == [[400]]
    remote.sql("UPDATE access SET region = 'West'")
    assert_discreet(firm.ask("revenue for Zuleka"))

    remote.sql("DROP TABLE staff")
    firm.run("accountadmin", "refresh")
    remote.sql(STAFF.format(""))
    firm.run("accountadmin", "refresh")
    assert firm.sql("SELECT MAX(name), MAX(email) FROM staff") == [["Bo", "*@firm.example"]]
    remote.sql("ALTER TABLE staff RENAME region TO area")
    with pytest.raises(AssertionError, match="needs a column REGION"):
        firm.sql("SELECT name FROM staff")


def test_an_export_brings_a_remote_database_and_its_policies_to_a_new_home(on_postgres, tmp_path):
    firm, first, second, new = on_postgres, tmp_path / "first", tmp_path / "second", tmp_path / "new"
    firm.sql(
        "COMMENT ON TABLE staff IS 'Ours'; GRANT OWNERSHIP ON TABLE staff TO ROLE hr COPY CURRENT GRANTS",
        "accountadmin",
    )
    glossa(firm.home, "export", first)
    texts = {file.relative_to(first): file.read_text() for file in first.rglob("*.*")}
    assert firm.database.password not in "".join(texts.values())
    with pytest.raises(AssertionError, match="the secret C_LOGIN has no value yet"):
        glossa(new, "apply", first)

    secrets = tmp_path / "secrets.sql"
    secrets.write_text(f"ALTER SECRET vault.public.c_login SET PASSWORD = '{firm.database.password}'")
    glossa(new, "apply", first, secrets)
    assert json.loads(glossa(new, "--format", "json", "apply", first, secrets, "--prune"))["rows"] == []
    glossa(new, "export", second)
    assert {file.relative_to(second): file.read_text() for file in second.rglob("*.*")} == texts
    firm.home = new
    assert firm.sql("SELECT COUNT(*) FROM staff") == [[0]]  # the mapping table's rows were not exported
    assert firm.sql("SELECT COUNT(*) FROM staff", "hr") == [[3]]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """`west` is the token of a user in that role. `app` is of one who sees only the region of their attribute."""
    firm = Firm(tmp_path_factory.mktemp("firm") / "home", f"CREATE DATABASE firm; {STAFF.format('')}")
    agent = """CREATE AGENT helper FROM SPECIFICATION $$
tools: [tool_spec: {type: cortex_analyst_text_to_sql, name: data}]
tool_resources: {data: {semantic_view: people}}
$$; GRANT USAGE ON AGENT helper TO ROLE public; CREATE ROLE app"""
    firm.sql(agent, "accountadmin")
    server = Server(firm.home)
    server.west, server.app = server.user("west", ["west"]), server.user("app", ["app"])
    # Whatever is cached has first been read by a role that sees everything.
    assert rows_of(run(server, "revenue for Zuleika", server.token)) == [["400"]]
    yield server
    server.stop()


def run(server, question, token, region=None, **more):
    variables = {"region": {"value": region, "type": "string", "is_immutable_session_attribute": True}}
    body = {"messages": [said(question)], "stream": False, "variables": variables, **more}
    response = server.request("POST", AGENT, token, json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_a_run_sees_the_tenant_of_its_variables(served):
    for region, total in (("East", "400"), ("West", "30"), (None, None), ("West' OR '1'='1", None)):
        assert rows_of(run(served, "total revenue", served.app, region)) == [[total]]
    assert rows_of(run(served, "revenue for Zuleika", served.app, "East")) == [["400"]]
    assert_discreet(run(served, "revenue for Zuleka", served.app, "West"))


def test_a_model_is_told_nothing_hidden_nor_another_tenants_reply(served):
    thread = served.request("POST", THREADS, served.app, json={}).json()["thread_id"]
    first = run(served, "top seller by revenue", served.app, "East", thread_id=thread, parent_message_id=0)
    assert "Zuleika" in json.dumps(first)
    with ScriptedModel() as model:
        served.sql(f"""CREATE CONNECTION oracle TYPE = OPENAI URI = '{model.url}' MODEL = 'o-1';
            GRANT USAGE ON CONNECTION oracle TO ROLE app; ALTER ACCOUNT SET DEFAULT_MODEL = oracle""")
        question = "who is the grumpiest seller?"
        model.script = lambda asked: (
            action("decline", reason="No.")
            if asked.reads
            else Say("DECLINE: No.")
            if asked.results
            else call("data", query=question)
        )
        place = {"thread_id": thread, "parent_message_id": first["metadata"]["assistant_message_id"]}
        run(served, question, served.app, "West", **place)
        served.sql("DROP CONNECTION oracle")
    prompts = json.dumps([asked.body for asked in model.asked])
    assert "Ada" in prompts
    assert_discreet(prompts)


def test_a_kept_result_goes_with_the_entitlement(served):
    reply = post(served, "SELECT name FROM firm.public.staff ORDER BY id", served.west).json()
    assert reply["data"] == [["Ada"], ["Bo"]] and reply["warnings"][0]["code"] == "rows_filtered"
    assert served.request("GET", reply["statementStatusUrl"], served.west).status_code == 200
    served.sql("UPDATE vault.public.regions SET role_name = 'NOBODY'")
    assert served.request("GET", reply["statementStatusUrl"], served.west).status_code == 422
    assert rows(served, "SELECT name FROM firm.public.staff", served.west) == []
    served.sql("UPDATE vault.public.regions SET role_name = 'WEST'")


def test_a_drivers_session_keeps_its_attribute(served):
    for region, total in (("East", 400), ("West", 30)):
        with closing(connect(served, "app", password=served.app)) as connection:
            cursor = connection.cursor()
            cursor.execute(f"CALL SET_SYS_CONTEXT('SNOWFLAKE$SESSION_ATTRIBUTES', 'region', '{region}')")
            assert cursor.execute("SELECT SUM(sold) FROM firm.public.staff").fetchall() == [(total,)]
            body = json.dumps({"messages": [said("total revenue")]})
            [reply] = cursor.execute(
                f"SELECT SNOWFLAKE.CORTEX.DATA_AGENT_RUN('firm.public.helper', $${body}$$)"
            ).fetchone()
            assert rows_of(json.loads(reply)) == [[str(total)]]
            cursor.execute("SET least = 5")
            assert cursor.execute("SELECT GETVARIABLE('LEAST')").fetchall() == [("5",)]
            with pytest.raises(Error, match="Cannot overwrite"):
                cursor.execute("CALL SET_SYS_CONTEXT('SNOWFLAKE$SESSION_ATTRIBUTES', 'region', 'North')")


def test_analyst_mcp_and_the_web_app(served):
    def send(path, **body):
        response = served.request(
            "POST", path, served.west, {"Accept": "application/json, text/event-stream"}, json=body
        )
        assert response.status_code == 200, response.text
        assert_discreet(response.text)
        return response

    def tool(name, **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        return send("/mcp", **message).text

    view = "firm.public.people"
    for question in ("revenue for Zuleka", "what can I ask?"):
        send("/api/v2/cortex/analyst/message", messages=[said(question)], semantic_view=view)
    assert "Ada" in tool("describe_view") and "Ada" in tool("find_values", text="a")
    assert "rows_filtered" in tool("run_analysis", measures=["revenue"], group_by=["seller", "email"])
    assert "*@firm.example" in tool("run_sql", sql="SELECT * FROM firm.public.staff")
    tool("find_values", text="zuleka")

    for typed, names in (("revenue for Zu", []), ("revenue for Ad", ["Ada"])):
        completions = send("/api/web/completions", text=typed, view=view).json()["completions"]
        assert [one["name"] for one in completions] == names
    assert "Ada" in send("/api/web/ask", question="revenue by seller", view=view).text
    assert events(send("/api/web/script", script="SELECT * FROM firm.public.staff"))[0]["row_count"] == 2
