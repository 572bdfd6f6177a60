"""Glossa as an MCP server: the official SDK on both transports and in both generations, then the wire itself."""

import json
import re
import subprocess

import jsonschema
import pytest

from conftest import PROGRAM, ROOT, glossa
from mcp_sdk import VERSIONS, Assistant
from test_sql_api import ENDLESS

BY_REGION = {"measures": ["net_revenue"], "group_by": ["region"], "period": {"from": "2026", "to": "2026"}}
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
DESK = "/api/v2/databases/alder/schemas/sales/mcp-servers/desk"


def connect(server, generation, transport, role):
    if transport == "http":
        return Assistant.connect(generation, url=server.url + "/mcp", token=server.user(f"as_{role}", [role]))
    return Assistant.connect(generation, command=[PROGRAM, "--home", str(server.home), "--role", role, "mcp"])


@pytest.fixture(scope="module", params=[(g, t) for g in VERSIONS for t in ("stdio", "http")], ids="-".join)
def assistant(request, server):
    with connect(server, *request.param, "accountadmin") as connected:
        assert connected.greeting["version"] == VERSIONS[request.param[0]]
        yield connected


def test_it_introduces_itself(assistant):
    names = ["search_ontology", "describe_view", "find_values", "run_analysis", "run_sql", "ask_agent"]
    assert list(assistant.tools) == names and "describe_view" in assistant.greeting["instructions"]
    # Clients cut longer ones.
    assert all(len(tool["description"]) < 2000 for tool in assistant.tools.values())


def test_the_examples_fit_the_schema_and_that_of_the_manual_runs(assistant):
    tool = assistant.tools["run_analysis"]
    manual = json.loads(re.search(r"as JSON\s+```json(.*?)```", (ROOT / "docs/mcp.md").read_text(), re.DOTALL)[1])
    examples = [json.loads(text) for text in re.findall(r"^[\w ]+: (\{.*)", tool["description"], re.MULTILINE)]
    assert len(examples) == 4
    for example in [*examples, manual]:
        jsonschema.validate(example, tool["inputSchema"])
    assert assistant.call("run_analysis", **manual)["rows"]


def test_it_shows_the_view_its_values_and_the_ontology(assistant):
    text = assistant.call("describe_view")
    assert "ALDER.SALES.ASSISTANT" in text and "- metric orders.gross_revenue = `SUM(order_amount)`" in text
    part = assistant.call("describe_view", view="sales", about="refunds")
    assert "refunds.total_refunded" in part and "kilos" not in part
    assert assistant.call("find_values", text="nrth", field="region")["values"] == {"customers.region": ["North"]}
    assert assistant.call("find_values", text="NORTH")["values"]["customers.region"] == ["North"]
    found = assistant.call("search_ontology", query="net sales", limit=1)
    assert [node["name"] for node in found["nodes"]] == ["Finance.Net Revenue"] and "truncated" in found


def test_an_analysis_is_answered_as_the_question_is(assistant, server):
    asked = json.loads(glossa(server.home, "--format", "json", "ask", "Net Revenue by region in 2026"))
    answer = assistant.call("run_analysis", **BY_REGION)
    for key in ("interpretation", "warnings", "sql", "columns", "rows"):
        assert answer.get(key, []) == asked[key]
    assert [node["name"] for node in answer["definitions"]] == ["Finance.Net Revenue"]
    named = assistant.call("run_analysis", measures=[{"field": "orders", "name": "n"}], group_by=["region"])
    assert named["columns"] == ["REGION", "n"]


def test_errors_say_how_to_mend_the_call(assistant):
    assert "orders.gross_revenue" in assistant.refusal("run_analysis", measures=["gros_revenue"])
    assert "pass view with ALDER.SALES.SALES" in assistant.refusal("describe_view", view="nope")
    assert "the arguments are sql and max_rows" in assistant.refusal("run_sql", query="SELECT 1")
    assert "max_rows must be of type integer" in assistant.refusal("run_sql", sql="SELECT 1", max_rows="all")
    assert assistant.send("nope", {}) == {"fault": -32602}


def test_an_agent_keeps_a_conversation(assistant):
    first = assistant.call("ask_agent", question="What was Margin in Q3 2026?")
    assert first["outcome"] == "clarify"
    second = assistant.call("ask_agent", question="Finance", thread_id=first["thread_id"])
    assert second["outcome"] == "answer" and second["definitions"][0]["name"] == "Finance.Margin"


def test_sql_only_reads(assistant, server):
    exact = "SELECT 1.50, 12345678901234567890.12, '2026-01-02'::DATE"
    assert assistant.call("run_sql", sql=exact)["rows"] == [[1.5, "12345678901234567890.12", "2026-01-02"]]
    assert len(assistant.call("run_sql", sql="SHOW TABLES IN SCHEMA alder.sales")["rows"]) == 4
    assert "only reads" in assistant.refusal("run_sql", sql="DELETE FROM alder.sales.refunds")
    assert "syntax error" in assistant.refusal("run_sql", sql="SELECT 1; DELETE FROM alder.sales.refunds")
    update = """SELECT SYSTEM$UPDATE_ONTOLOGY_TERM('Net Revenue', '{"formula": "1"}')"""
    assert "may only read" in assistant.call("run_sql", sql=update)["rows"][0][0]
    assert server.sql("SELECT COUNT(*) > 0 FROM alder.sales.refunds") == [[True]]
    assert assistant.call("search_ontology", query="Net Revenue")["nodes"][0]["formula"] != "1"


def test_results_are_bounded_and_say_so(assistant):
    days = assistant.call("run_analysis", measures=["orders"], group_by=["order_date"], max_rows=3)
    assert len(days["rows"]) == 3 and days["truncated"].startswith("Only the first 3 of ")
    wide = assistant.call("run_sql", sql="SELECT REPEAT('x', 25000) FROM alder.sales.orders")
    assert len(wide["rows"]) == 2 and "shorter columns" in wide["truncated"]
    assert "truncated" not in assistant.call("run_sql", sql="SELECT 1 UNION ALL SELECT 2", max_rows=2)


def test_a_call_that_is_given_up_on_stops(assistant, server):
    server.sql("ALTER WAREHOUSE default_wh SET MAX_CONCURRENCY_LEVEL = 1")
    count = {"sql": "SELECT COUNT(*) > 0 FROM alder.sales.orders"}
    assert assistant.send("run_sql", {"sql": ENDLESS}, give_up_after=0.5) == {"gave_up": True}
    # The warehouse's only place is free again.
    assert assistant.send("run_sql", count, give_up_after=20)["structuredContent"]["rows"] == [[True]]


@pytest.mark.parametrize(("generation", "transport"), [("handshake", "http"), ("stateless", "stdio")])
def test_a_role_gets_only_what_it_may_see(server, generation, transport):
    with connect(server, generation, transport, "sales_team") as seller:
        assert {node["domain"] for node in seller.call("search_ontology", query="margin")["nodes"]} == {"Sales"}
        answer = seller.call("run_analysis", **BY_REGION)
        assert answer["rows"] and "Finance" not in json.dumps(answer)
        server.sql("REVOKE SELECT ON TABLE alder.sales.customers FROM ROLE sales_team")
        for tool, arguments in [
            ("describe_view", {}),
            ("find_values", {"text": "north"}),
            ("run_analysis", BY_REGION),
            ("run_sql", {"sql": "SELECT * FROM alder.sales.customers"}),
        ]:
            assert "not authorized" in seller.refusal(tool, **arguments)
        server.sql("GRANT SELECT ON TABLE alder.sales.customers TO ROLE sales_team")
    with connect(server, generation, transport, "public") as stranger:
        assert "ALDER" not in stranger.call("describe_view")
        hidden, absent = (stranger.refusal("describe_view", view=name) for name in ("sales", "other"))
        assert hidden.replace("SALES", "OTHER") == absent


@pytest.fixture(scope="module")
def desk(server):
    server.sql("""
        CREATE FUNCTION alder.sales.twice(n INT) RETURNS INT AS 'n * 2';
        CREATE MCP SERVER alder.sales.desk FROM SPECIFICATION $$
        tools:
          - {name: assistant, type: CORTEX_AGENT_RUN, identifier: alder.sales.assistant, title: Sales}
          - {name: sales-view, type: CORTEX_ANALYST_MESSAGE, identifier: sales, description: Orders and refunds.}
          - {name: sql, type: SYSTEM_EXECUTE_SQL, config: {query_timeout: 30}}
          - name: twice
            type: GENERIC
            identifier: twice
            config: {type: function, input_schema: {type: object, properties: {n: {type: integer}}, required: [n]}}
        $$""")


@pytest.mark.parametrize("generation", VERSIONS)
def test_a_declared_server_is_at_snowflakes_url(server, desk, generation):
    with Assistant.connect(generation, url=server.url + DESK, token=server.token) as client:
        assert list(client.tools) == ["assistant", "sales-view", "sql", "twice"]
        first = client.call("assistant", text="Net Revenue in 2026")
        thread = {"thread_id": first["thread_id"], "parent_message_id": first["message_id"]}
        assert len(client.call("assistant", text="by region", **thread)["rows"]) > 1
        assert client.call("sales-view", message="net revenue in 2026")["rows"] == first["rows"]
        assert client.call("sql", sql="SELECT 7")["rows"] == [[7]]
        assert client.call("twice", n=21) == "42"
        client.refusal("twice", n="many")


def test_a_declared_server_takes_usage_and_lends_no_rights(server, desk):
    token = server.user("seller", ["sales_team"])
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "twice", "arguments": {"n": 1}}}
    assert server.request("POST", DESK, token, json=call).status_code == 404
    server.sql("GRANT USAGE ON MCP SERVER alder.sales.desk TO ROLE sales_team")
    events = server.request("POST", DESK, token, {"Accept": "application/json, text/event-stream"}, json=call).text
    answer, end = (line.removeprefix("data: ") for line in events.splitlines() if line.startswith("data: "))
    assert json.loads(answer)["result"]["isError"] and end == "[DONE]"


def stateless(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"_meta": META, **params}}


NEW = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"}
LATER = {**META, "io.modelcontextprotocol/protocolVersion": "2099-01-01"}


@pytest.mark.parametrize(
    ("headers", "body", "status", "code"),
    [
        ({}, "{", 400, -32700),
        ({}, [stateless("tools/list")], 400, -32600),
        ({}, {"jsonrpc": "2.0", "id": {}, "method": "ping"}, 400, -32600),
        ({}, {"jsonrpc": "2.0", "id": 1, "method": "resources/list"}, 200, -32601),
        ({}, stateless("tools/list"), 400, -32020),
        ({**NEW, "Mcp-Method": "tools/call", "Mcp-Name": "a"}, stateless("tools/call", name="run_sql"), 400, -32020),
        ({**NEW, "Mcp-Method": "ping"}, stateless("ping"), 404, -32601),
        (NEW, stateless("tools/list", _meta={}), 400, -32602),
        ({**NEW, "MCP-Protocol-Version": "2099-01-01"}, stateless("tools/list", _meta=LATER), 400, -32022),
    ],
)
def test_malformed_messages(server, headers, body, status, code):
    response = server.request("POST", "/mcp", headers=headers, data=body if body == "{" else json.dumps(body))
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_http_rules(server):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert server.request("POST", "/mcp", json=ping, headers={"Origin": server.url}).json()["result"] == {}
    assert server.request("POST", "/mcp", json=ping, headers={"Origin": "https://other.example"}).status_code == 403
    unsigned = server.request("POST", "/mcp", "wrong", json=ping)
    assert unsigned.status_code == 401 and "WWW-Authenticate" in unsigned.headers
    assert server.request("GET", "/mcp").status_code == 405
    notice = server.request("POST", "/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert (notice.status_code, notice.text) == (202, "")


def test_a_pipe_gets_every_answer_whatever_comes_between(server):
    call = stateless("tools/call", name="run_sql", arguments={"sql": "SELECT 7"})
    lines = ["not json", "x" * 5_000_000, "", "[" * 1000, json.dumps(call)]
    done = subprocess.run(
        [PROGRAM, "--home", server.home, "mcp"], input="\n".join(lines), capture_output=True, text=True
    )
    *faults, answer = map(json.loads, done.stdout.splitlines())
    assert [fault["error"]["code"] for fault in faults] == [-32700, -32600, -32700]
    assert (done.returncode, answer["result"]["structuredContent"]["rows"]) == (0, [[7]])
