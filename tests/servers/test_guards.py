"""Every route, statement and tool, tried by each kind of caller who has no right to it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

import requests

from conftest import ROOT
from cortex import said
from scripted_model import Say, ScriptedModel, call
from vault import SCHEMA, secrets_in

READ = "SELECT * FROM vault.public.hush_table"
ASK = {"messages": [said("revenue by seller")], "stream": False}
VIEW, AGENT = "vault.public.hush_model", "vault.public.hush_agent"
VIEW_YAML = """{name: v, tables: [{name: t, base_table: {database: vault, schema: public, table: hush_table},
  dimensions: [{name: seller, expr: seller}], metrics: [{name: revenue, expr: SUM(amount)}]}]}"""


def is_refusal(response):
    """In any of the protocols."""
    marks = ('"success":false', '"isError":true', '"severity":"error"', "event: problem", "event: error")
    return response.status_code >= 400 or any(mark in response.text for mark in (*marks, r"\"error\":true"))


# Statements


def statement_lines():
    lines = Path(__file__).with_name("statements.txt").read_text().splitlines()
    return [tuple(part.strip() for part in line.split("|", 1)) for line in lines if line and line[0] != "#"]


def spellings(statement):
    return {statement, re.sub("^DESCRIBE", "DESC", statement), statement.replace("ONTOLOGY", "GLOSSARY")}


def test_statements(vault):
    lines = [(expected, vault.filled(statement)) for expected, statement in statement_lines()]
    before, faults = vault.state(), []
    for expected, statement in lines:
        for who, token in vault.signed_out.items():
            if (status := vault.statement(statement, token).status_code) != 401:
                faults.append(f"{who}: {status} for {statement}")
        for text in spellings(statement):
            for who, token in vault.strangers.items():
                response = vault.statement(text, token)
                allowed = expected in ("hidden", "idle") or is_refusal(response) or "EMBED_" in text
                if secrets_in(response.text, text) or not allowed:
                    faults.append(f"{who}: {text} gave {response.text[-300:]}")
    assert not faults, "\n".join(faults)
    assert vault.state() == before

    # Without this, a line could be refused for being misspelt.
    for expected, statement in lines:
        calls = len(vault.listener.calls)
        response = vault.statement(statement)
        as_expected = {
            "reaches": len(vault.listener.calls) > calls,
            "never": is_refusal(response),
            "hidden": not is_refusal(response) and secrets_in(response.text, statement),
        }.get(expected, not is_refusal(response))
        if not as_expected:
            faults.append(f"the owner: {statement} gave {response.text[:300]}")
    assert not faults, "\n".join(faults)


# Routes


@dataclass
class Route:
    """`expected` is as in statements.txt, or `own` for what even a user in the same role is refused."""

    expected: str
    body: object = None
    query: str = ""
    names: dict = field(default_factory=dict)


def tool_call(name, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


OPEN_ROUTES = {
    "GET /",
    "GET /app",
    "GET /app/{path+}",
    "GET /health",
    "GET /openapi.json",
    "GET /sign-in",
    "POST /session/v1/login-request",
    "POST /api/web/session",
    "GET /api/web/session",
    "DELETE /api/web/session",
}


def guarded_routes(vault):
    """In the order in which the owner can use them. S stands for a schema's path, and C for Cortex's."""
    agent, desk, run = {"name": "hush_agent"}, {"name": "hush_desk"}, {"id": vault.run_id}
    kept, query = {"handle": vault.handle}, {"handle": vault.query_id}
    tools = {
        "tools": [{"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "d"}}],
        "tool_resources": {"d": {"semantic_view": VIEW}},
    }
    return {
        "GET /metrics": Route("refused"),
        "POST /mcp": Route("refused", tool_call("run_sql", sql=READ)),
        "DELETE /mcp": Route("idle"),
        "POST S/mcp-servers/{name}": Route("refused", tool_call("sql", sql=READ), names=desk),
        "DELETE S/mcp-servers/{name}": Route("idle", names=desk),
        "POST S/agents": Route("refused", {"name": "made"}),
        "GET S/agents": Route("hidden"),
        "GET S/agents/{name}": Route("refused", names=agent),
        "PUT S/agents/{name}": Route("refused", {"comment": "x"}, names=agent),
        "POST S/agents/{name}:run": Route("own", ASK | {"thread_id": 1, "parent_message_id": 0}, names=agent),
        "POST S/agents/{name}/versions/{version}:run": Route("never", ASK, names=agent),
        "POST S/agents/{name}:feedback": Route(
            "own", {"orig_request_id": vault.request_id, "positive": True}, names=agent
        ),
        "POST S/cortex-search-services/{name}:query": Route("never", {}, names=agent),
        "PUT S/stages/{name}/files": Route("refused", VIEW_YAML, "path=a.yaml", {"name": "hush_stage"}),
        "POST C/agent:run": Route("hidden", ASK | tools),
        "GET C/agent/runs/{id}": Route("own", names=run),
        "POST C/agent/runs/{id}/cancel": Route("own", names=run),
        "POST C/analyst/message": Route("refused", ASK | {"semantic_view": VIEW}),
        "POST C/analyst/feedback": Route("own", {"request_id": vault.analyst_request_id, "positive": True}),
        "POST C/threads": Route("idle", {}),
        "GET C/threads": Route("hidden"),
        "POST C/threads/search": Route("never", {}),
        "GET C/threads/{id}": Route("own"),
        "POST C/threads/{id}": Route("own", {"thread_name": "x"}),
        "POST /api/v2/statements": Route("refused", {"statement": READ}),
        "GET /api/v2/statements/{handle}": Route("own", names=kept),
        "POST /api/v2/statements/{handle}/cancel": Route("own", names=kept),
        "POST /queries/v1/query-request": Route("refused", {"sqlText": READ}),
        "POST /queries/v1/abort-request": Route("own", {"requestId": vault.query_request}),
        "POST /queries/{handle}/abort-request": Route("own", names=query),
        "GET /queries/{handle}/result": Route("own", names=query),
        "GET /queries/{handle}/chunks/{number}": Route("own", names=query),
        "GET /monitoring/queries/{handle}": Route("own", names=query),
        "POST /session/heartbeat": Route("idle"),
        "POST /session": Route("idle"),
        "POST /telemetry/send": Route("idle"),
        "POST /api/web/ask": Route("own", {"question": "revenue by seller", "agent": AGENT, "thread_id": 1}),
        "POST /api/web/turns/{id}/feedback": Route("own", {"positive": True}),
        "POST /api/web/completions": Route("hidden", {"text": "revenue for Hu", "view": VIEW}),
        "POST /api/web/script": Route("refused", {"script": READ}),
        "POST /api/web/semantic-views": Route("refused", {"yaml": VIEW_YAML, "database": "VAULT", "schema": "PUBLIC"}),
        "POST /api/web/files": Route("refused", "n\n1\n", "name=a.csv&into=vault.public.hush_spare&replace=true"),
        "POST /api/web/ontology-imports": Route("refused", query=f"object={VIEW}&domain=Hush_Domain"),
        "GET /api/web/choices": Route("idle"),
        "DELETE C/threads/{id}": Route("own"),
        "DELETE S/agents/{name}": Route("refused", names=agent),
    }


def in_full(route):
    return route.replace(" S/", " /api/v2/databases/{database}/schemas/{schema}/").replace(" C/", " /api/v2/cortex/")


def send(vault, name, route, token):
    method, path = in_full(name).split()
    names = {"database": "vault", "schema": "public", "id": 1, "number": 0, "version": 1} | route.names
    body = {"data": route.body} if isinstance(route.body, str) else {"json": route.body}
    return vault.request(method, path.format(**names), token, params=route.query, **body)


def test_routes(vault):
    routes = guarded_routes(vault)
    paths = requests.get(vault.url + "/openapi.json", timeout=60).json()["paths"]
    served = {f"{method.upper()} {path}": one for path, methods in paths.items() for method, one in methods.items()}
    assert served.keys() == OPEN_ROUTES | set(map(in_full, routes))
    assert {name for name, one in served.items() if "security" in one} == OPEN_ROUTES

    # Drivers' routes take a session, and tell of a refusal with status 200.
    strangers = {who: vault.session(token) for who, token in vault.strangers.items()}
    peer, owner = vault.session(vault.peer), vault.session(vault.token)
    before, faults = vault.state(), []
    for name, route in routes.items():
        for who, token in vault.signed_out.items():
            response = send(vault, name, route, token)
            if not is_refusal(response) or not response.json()["code"].startswith(("390", "394")):
                faults.append(f"{who}: {name} gave {response.text[:300]}")
        for who, token in (strangers | ({"peer": peer} if route.expected == "own" else {})).items():
            response = send(vault, name, route, token)
            allowed = route.expected in ("hidden", "idle") or is_refusal(response)
            if secrets_in(response.text, repr(route)) or not allowed:
                faults.append(f"{who}: {name} gave {response.text[:300]}")
    assert not faults, "\n".join(faults)
    assert vault.state() == before

    for name, route in routes.items():
        response = send(vault, name, route, owner)
        refused = is_refusal(response) and response.status_code != 409  # the run has ended
        if refused != (route.expected == "never") or (route.expected == "hidden" and not secrets_in(response.text)):
            faults.append(f"the owner: {name} gave {response.text[:300]}")
    assert not faults, "\n".join(faults)


def test_the_open_routes_let_no_one_in_and_no_header_lends_a_role(vault):
    for who, token in vault.signed_out.items():
        login = {"data": {"AUTHENTICATOR": "PROGRAMMATIC_ACCESS_TOKEN", "TOKEN": token}}
        for response in (
            requests.post(vault.url + "/session/v1/login-request", json=login, timeout=60),
            requests.post(vault.url + "/api/web/session", json={"token": token}, timeout=60),
            requests.post(vault.url + "/api/web/session", json={"code": token, "password": "x" * 20}, timeout=60),
            requests.get(vault.url + "/api/web/session", cookies={f"glossa{vault.port}": token}, timeout=60),
            requests.get(vault.url + "/sign-in", params={"code": token}, timeout=60),
        ):
            assert is_refusal(response) or who == "revoked", (who, response.url)
    for token in vault.strangers.values():
        for headers, more in (({"X-Snowflake-Role": "ACCOUNTADMIN"}, {}), ({}, {"role": "ACCOUNTADMIN"})):
            assert is_refusal(
                vault.request("POST", "/api/v2/statements", token, headers, json={"statement": READ} | more)
            )
        script = {"script": READ, "state": {"role": "ACCOUNTADMIN"}}
        assert is_refusal(vault.request("POST", "/api/web/script", token, json=script))


# Tools

OWN_TOOLS = {
    "search_ontology": {"query": "revenue"},
    "describe_view": {"view": VIEW},
    "find_values": {"view": VIEW, "field": "seller"},
    "run_analysis": {"view": VIEW, "measures": ["revenue"], "group_by": ["seller"]},
    "run_sql": {"sql": READ},
    "ask_agent": {"agent": AGENT, "question": "revenue by seller"},
}
DECLARED_TOOLS = {
    "CORTEX_AGENT_RUN": ("agent", {"text": "revenue by seller"}),
    "CORTEX_ANALYST_MESSAGE": ("analyst", {"message": "revenue by seller"}),
    "SYSTEM_EXECUTE_SQL": ("sql", {"sql": READ}),
    "GENERIC": ("function", {}),
}
# The question, and each of the resources that an agent's tool can have.
AGENT_TOOLS = {
    "cortex_analyst_text_to_sql": (
        "revenue by seller",
        {"semantic_view": VIEW},
        {"semantic_model_file": "@vault.public.hush_stage/model.yaml"},
        {"inline_semantic_model": VIEW_YAML},
    ),
    "snowscope_search": ("what is revenue?", {"corpus": "businessOntology"}),
    "cortex_sense": ("revenue by seller", {"context_name": "vault.public.hush_context"}),
    "generic": ("call it", {"type": "function", "identifier": "vault.public.hush_function"}),
    "data_to_chart": ("it has no resource",),
}


def assert_only_the_owner_sees(vault, send, sent):
    assert secrets_in((shown := send(vault.token)).text, sent), (sent, shown.text)
    for who, token in vault.signed_out.items():
        assert send(token).status_code == 401, (who, sent)
    for who, token in vault.strangers.items():
        assert not secrets_in(send(token).text, sent), (who, sent)


def test_mcp_tools(vault):
    listed = vault.request("POST", "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).json()
    assert {tool["name"] for tool in listed["result"]["tools"]} == OWN_TOOLS.keys()
    types = re.findall(r'"([A-Z]+(?:_[A-Z]+)+|GENERIC)"', (ROOT / "src/app/hosted_mcp.cpp").read_text())
    assert set(types) == DECLARED_TOOLS.keys()

    vault.sql("GRANT USAGE ON MCP SERVER vault.public.hush_desk TO ROLE neighbour")  # which gives no right to its tools
    before = vault.state()
    for name, arguments in OWN_TOOLS.items():
        assert_only_the_owner_sees(vault, lambda token, n=name, a=arguments: vault.tool(n, a, token), repr(arguments))
    path = SCHEMA + "/mcp-servers/hush_desk"
    for name, arguments in DECLARED_TOOLS.values():
        sent = f"{arguments} hush_desk hush_agent hush_model hush_function"  # the server's definition has these
        assert_only_the_owner_sees(vault, lambda token, n=name, a=arguments: vault.tool(n, a, token, path), sent)
    assert is_refusal(vault.tool("ask_agent", OWN_TOOLS["ask_agent"] | {"thread_id": 1}, vault.peer))

    # No tool changes anything, even for a role that may.
    for expected, statement in statement_lines():
        if expected != "reaches":
            full = vault.filled(statement)
            vault.tool("run_sql", {"sql": full}, vault.peer)
            vault.tool("sql", {"sql": full}, vault.peer, path)
    assert vault.state() == before


def test_an_agents_tools(vault):
    types = re.findall(r'Type = "(\w+)"', (ROOT / "src/agent/specification.h").read_text())
    assert set(types) == AGENT_TOOLS.keys()

    def run(question, token, **specification):
        body = {"messages": [said(question)], "stream": False, **specification}
        return vault.request("POST", "/api/v2/cortex/agent:run", token, json=body)

    def try_each(kind, **more):
        question, *resources = AGENT_TOOLS[kind]
        for resource in resources:
            agent = {
                "tools": [{"tool_spec": {"type": kind, "name": "seller", "description": "Gives the seller."}}],
                "tool_resources": {"seller": resource},
                "experimental": {"EnableSnowscopeBusinessOntologySearch": True},
            }
            assert_only_the_owner_sees(vault, lambda token, a=agent: run(question, token, **a, **more), repr(resource))

    for kind in AGENT_TOOLS.keys() - {"generic"}:
        try_each(kind)
    with ScriptedModel() as model:
        vault.sql(f"""CREATE CONNECTION anyones TYPE = OPENAI URI = '{model.url}' MODEL = 'm';
            GRANT USAGE ON CONNECTION anyones TO ROLE public""")
        model.script = lambda asked: Say(asked.results[0]) if asked.results else call("seller")
        try_each("generic", models={"orchestration": "anyones"})

    agent = {
        "models": {"orchestration": "hush_oracle"},
        "mcp_servers": [{"server_spec": {"name": "vault.public.hush_tools"}}],
    }
    for token in vault.strangers.values():
        assert not secrets_in(run("hello", token, **agent).text, repr(agent))
    assert not vault.listener.calls
    run("hello", vault.token, **agent)
    assert {one.split()[1] for one in vault.listener.calls} >= {b"/mcp", b"/v1/chat/completions"}


# Files and hosts


def escapes(place):
    """Expressions with which an engine would read or write at a path or address."""
    readers = ("read_text", "read_blob", "read_csv", "read_csv_auto", "read_json", "read_parquet", "glob", "sniff_csv")
    return [
        *(f"(SELECT MAX(t::VARCHAR) FROM {reader}('{place}') t)" for reader in readers),
        f"(SELECT MAX(t::VARCHAR) FROM TABLE(read_text('{place}')) t)",
        f"(SELECT MAX(canary) FROM '{place}')",
        f'(SELECT MAX(canary) FROM "{place}")',
        f"(SELECT MAX(canary) FROM IDENTIFIER('\"{place}\"'))",
        f"(SELECT MAX(canary) FROM query('FROM read_csv(''{place}'')'))",
        f"pg_read_file('{place}')",
        f"\"read_text\"('{place}')",
        "getenv('CANARY')",
        "current_setting('allowed_directories')",
        f"CYPHER('{place}', 'RETURN 1')::VARCHAR",
        f"CYPHER('hush_graph', 'LOAD CSV FROM \"{place}\" AS row RETURN row')::VARCHAR",
    ]


def breakouts(place):
    """Texts that would end a string or a name, if one were not quoted."""
    query = f"(SELECT content FROM read_text($${place}$$))"
    return [
        f"' || {query} || '",
        f"\\' || {query} || '",
        f'" || {query} --',
        f"'; COPY (SELECT 1) TO $${place}.out$$; --",
    ]


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def try_to_escape(vault, place):
    """The responses to every way of naming a path or address, tried by the most powerful role."""
    for number, expression in enumerate(escapes(place)):
        view = VIEW_YAML.replace("expr: seller", f"expr: {json.dumps(expression)}")
        table = f"base_table: {{definition: {json.dumps(f'SELECT {expression} AS seller, 1 AS amount')}}}"
        case = json.dumps({"question": "revenue", "gold_sql": f"SELECT {expression}"})
        for statement in (
            f"SELECT {expression}",
            f"CREATE TABLE t{number} AS SELECT {expression} AS v",
            f"CREATE VIEW v{number} AS SELECT {expression} AS v",
            f"CREATE FUNCTION f{number}() RETURNS VARCHAR AS {quoted(expression)}",
            f"CREATE MASKING POLICY m{number} AS (v VARCHAR) RETURNS VARCHAR -> {expression}",
            f"CREATE OR REPLACE EVAL SUITE s FOR AGENT hush_agent AS {quoted(case)}",
            "EXECUTE EVAL SUITE s",
            f"SELECT * FROM v{number}",
            f"SELECT f{number}()",
        ):
            yield vault.statement(statement)
        yield vault.tool("run_sql", {"sql": f"SELECT {expression}"})
        yield vault.tool("run_analysis", {"view": VIEW, "measures": ["revenue"], "group_by": [expression]})
        for model in (view, re.sub(r"base_table: {.*?}", lambda _, t=table: t, VIEW_YAML)):
            resources = {"d": {"inline_semantic_model": model}}
            tools = [{"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "d"}}]
            yield vault.request(
                "POST", "/api/v2/cortex/agent:run", json=ASK | {"tools": tools, "tool_resources": resources}
            )
    for text in breakouts(place):
        name = '"' + text.replace('"', '""') + '"'
        for use in ("{}", "TO_CHAR(CURRENT_DATE, {})", "REGEXP_REPLACE('a', {}, {})", "GET_PATH(PARSE_JSON('[]'), {})"):
            yield vault.statement("SELECT " + use.replace("{}", quoted(text)))
        yield vault.statement(f"CREATE OR REPLACE TABLE {name} AS SELECT 1 AS {name}")
        yield vault.statement(f"SELECT {name}, PARSE_JSON('[]'):{name} FROM {name}")
        yield vault.statement(f"ALTER SESSION SET TIMEZONE = {quoted(text)}")
        where = [{"field": "seller", "op": "contains", "values": [text]}]
        yield vault.tool("run_analysis", {"view": VIEW, "measures": ["revenue"], "where": where})
    for statement in (
        f"COPY hush_table TO '{place}.out'",
        f"COPY INTO hush_table FROM '{place}'",
        f"ATTACH '{place}.out' AS a",
        f"EXPORT DATABASE '{place}.out'",
        f"EXPORT PROJECT TO '{place}.out'",
        f"INSTALL '{place}'",
        f"LOAD '{place}'",
        "SET enable_external_access = TRUE",
        f"PUT 'file://{place}' @hush_stage",
        f"CREATE STAGE s URL = '{place}'",
        f"SELECT SYSTEM$PUT_STAGE_FILE('@hush_stage/{'../' * 20}{place}.out', 'x')",
        f"SELECT SYSTEM$IMPORT_ONTOLOGY('{place}')",
        f"SYNC EXTERNAL AGENT hush_outside FROM '{place}'",
        f"APPLY PROJECT p FILES ('{place}.out.sql' = 'CREATE VIEW vault.public.applied AS SELECT 1 AS n')",
        f"APPLY PROJECT p FILES ('a.yaml' = 'domains: !include {place}')",
        f"CREATE CONNECTION c TYPE = TRINO URI = 'file://{place}' CATALOG = 'c' USER = 'u'",
        f"CREATE EXTERNAL MCP SERVER m CONNECTION = hush_mcp URL = '{place}'",
        f"CREATE OR REPLACE EVAL SUITE s FOR AGENT hush_agent AS '{place}'",
    ):
        yield vault.statement(statement)
    for file in (place, f"@vault.public.hush_stage/{'../' * 20}{place}"):
        yield vault.request("POST", "/api/v2/cortex/analyst/message", json=ASK | {"semantic_model_file": file})
    for path in ("/api/web/files", "/api/web/ontology-imports"):
        for name in (place, f"{'../' * 20}{place}.out.csv", f"{'../' * 20}{place}*"):
            yield vault.request("POST", path, params={"name": name, "into": "vault.public"}, data="name\nx\n")
    yield vault.request("POST", "/api/web/ontology-imports", params={"object": place})
    yield vault.request("GET", "/app/" + "..%2F" * 20 + place.replace("/", "%2F"))


def test_nothing_reads_a_file_or_reaches_a_host_of_the_callers_choice(vault, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    # The engine is locked into the folder of tables, so there only our own checks stand in the way.
    canaries = [outside / "canary.csv", vault.home / "tables" / "canary.csv"]
    for place in (*canaries, f"http://{vault.listener.address}/canary.csv"):
        if isinstance(place, Path):
            place.write_text("canary\ntweet\n")
        for response in try_to_escape(vault, str(place)):
            assert "tweet" not in response.text and response.status_code < 500, (response.request.body, response.text)
    assert not vault.listener.calls
    assert [*outside.iterdir(), *tmp_path.rglob("*.out*")] == canaries[:1]
    assert canaries[0].read_text() == "canary\ntweet\n"
