"""A server with one secret object of every kind, the callers who have no right to them, and a host to be reached."""

import json
import re
import socketserver
import threading
import uuid

import pytest
import requests

from conftest import Server
from cortex import THREADS, said

SCHEMA = "/api/v2/databases/vault/schemas/public"
OBJECTS = """
CREATE DATABASE vault; CREATE SCHEMA vault.hush_schema; CREATE DATABASE hush_source;
CREATE TABLE hush_source.public.hush_remote AS SELECT 1 AS id, 'Hushfar' AS seller, 3 AS amount;
USE SCHEMA vault.public;
CREATE TABLE hush_table AS SELECT 1 AS id, 'Hushvalue' AS seller, 7 AS amount;
CREATE TABLE hush_spare AS SELECT 1 AS n;
CREATE VIEW hush_view AS SELECT seller FROM hush_table;
CREATE FUNCTION hush_function() RETURNS VARCHAR AS 'SELECT MAX(seller) FROM hush_table';
CREATE ROW ACCESS POLICY hush_rows AS (n INT) RETURNS BOOLEAN -> CURRENT_ROLE() <> 'HUSH_NOBODY';
CREATE MASKING POLICY hush_mask AS (v VARCHAR) RETURNS VARCHAR -> 'hushmasked';
ALTER TABLE hush_table ADD ROW ACCESS POLICY hush_rows ON (id);
CREATE SEMANTIC VIEW hush_model TABLES (hush_table PRIMARY KEY (id)) FACTS (hush_table.amount AS amount)
  DIMENSIONS (hush_table.seller AS seller) METRICS (hush_table.revenue AS SUM(amount));
CREATE AGENT hush_agent FROM SPECIFICATION $$
tools: [tool_spec: {type: cortex_analyst_text_to_sql, name: data}]
tool_resources: {data: {semantic_view: vault.public.hush_model}}$$;
CREATE MCP SERVER hush_desk FROM SPECIFICATION $$
tools:
  - {name: agent, type: CORTEX_AGENT_RUN, identifier: vault.public.hush_agent}
  - {name: analyst, type: CORTEX_ANALYST_MESSAGE, identifier: vault.public.hush_model}
  - {name: sql, type: SYSTEM_EXECUTE_SQL}
  - {name: function, type: GENERIC, identifier: vault.public.hush_function}$$;
CREATE STAGE hush_stage;
SELECT SYSTEM$PUT_STAGE_FILE('@hush_stage/model.yaml', SYSTEM$READ_YAML_FROM_SEMANTIC_VIEW('hush_model'));
CREATE SECRET hush_secret TYPE = GENERIC_STRING SECRET_STRING = 'TOKEN';
CREATE SECRET hush_key TYPE = GENERIC_STRING SECRET_STRING = 'hushkey';
CREATE CONNECTION hush_self TYPE = SNOWFLAKE URI = 'OWN_URL' SECRET = hush_secret DATABASE = 'hush_source';
CREATE CONNECTION hush_account TYPE = SNOWFLAKE URI = 'http://LISTENER' SECRET = hush_key DATABASE = 'd';
CREATE CONNECTION hush_graph TYPE = NEO4J URI = 'bolt://LISTENER';
CREATE CONNECTION hush_mcp TYPE = MCP URI = 'http://LISTENER/mcp';
CREATE CONNECTION hush_oracle TYPE = OPENAI URI = 'http://LISTENER/v1' MODEL = 'm';
CREATE DATABASE far FROM CONNECTION hush_self; USE SCHEMA vault.public;
CREATE EXTERNAL MCP SERVER hush_tools CONNECTION = hush_mcp;
CREATE EXTERNAL AGENT hush_outside CONNECTION = hush_account;
CREATE EVAL SUITE hush_suite FOR AGENT hush_agent AS '{"question": "revenue by seller", "rows": [["Hushvalue", 7]]}';
CREATE WAREHOUSE hush_warehouse; CREATE ROLE guarded_role; CREATE USER hush_user; GRANT ROLE guarded_role TO USER hush_user;
ALTER USER hush_user ADD PAT hush_token;
APPLY PROJECT words FILES ('ontology.yaml' = $$
domains:
  - name: Hush_Empty
  - name: Hush_Domain
    nodes:
      - {name: Revenue, kind: METRIC, definition: Hushmeaning., formula: SUM(amount)}
      - {name: Hush_Cost, kind: METRIC, definition: Hushcost.}$$);
CREATE CORTEX CONTEXT hush_context FROM SPECIFICATION 'domains: [Hush_Domain]';
SELECT SYSTEM$DRAFT_ONTOLOGY_TERM('{"name": "Pending", "domainName": "Hush_Domain", "description": "Hushdraft"}');
SELECT SYSTEM$DRAFT_ONTOLOGY_RELATIONSHIP('Hush_Cost', 'Revenue', 'DERIVES');
SELECT SYSTEM$DRAFT_ONTOLOGY_ASSET('Revenue', '{"refType": "TABLE", "fqn": "vault.public.hush_table"}');
GRANT APPLICATION ROLE SNOWFLAKE.CORTEX_ANALYST_REQUESTS_VIEWER TO ROLE accountadmin;
CREATE ROLE neighbour; GRANT USAGE ON DATABASE vault TO ROLE neighbour; GRANT USAGE ON SCHEMA vault.public TO ROLE neighbour;
CREATE ROLE demoted; GRANT ROLE accountadmin TO ROLE demoted"""
STATE = (
    "EXPORT PROJECT",
    "SELECT * FROM vault.public.hush_table, vault.public.hush_spare",
    "SELECT SYSTEM$GET_ONTOLOGY_REVIEW_QUEUE(), SNOWFLAKE.CORTEX.THREAD_MESSAGES(1)",
    "SHOW USER PATS FOR USER admin",
    "SHOW TURN FEEDBACK",
    "SHOW FEEDBACK QUEUE",
    "SHOW EVAL RUNS",
    "SHOW SYNCS OF EXTERNAL AGENT hush_outside",
)


class Listener(socketserver.ThreadingTCPServer):
    """A host on loopback that notes who calls, and has nothing for them."""

    daemon_threads = True

    def __init__(self):
        self.calls = []
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request, client_address):
        self.calls.append(request.recv(65536))
        request.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")


def secrets_in(text, sent=""):
    """The secret words that the caller did not send."""
    return set(re.findall(r"hush\w+", text.lower())) - set(re.findall(r"hush\w+", sent.lower()))


class Vault(Server):
    """`strangers` and `signed_out` have the tokens of callers without rights, by what is wrong with each."""

    def furnish(self, listener):
        self.listener = listener
        self.places = {"LISTENER": listener.address, "OWN_URL": self.url, "'TOKEN'": f"'{self.token}'"}
        self.sql(self.filled(OBJECTS))
        for place, kind in (("LINK_DRAFT", "RELATIONSHIP"), ("ASSET_DRAFT", "ASSOCIATION")):
            drafts = self.sql(f"SELECT SYSTEM$GET_ONTOLOGY_{kind}_DRAFTS()")[0][0]
            self.places[place] = re.search(r'DraftId":"(\d+)', drafts)[1]
        self.use_it()
        self.admit_callers()

    def use_it(self):
        """Leaves a thread, a run, a statement, feedback and an eval run of the owner's."""
        assert self.request("POST", THREADS, json={}).json()["thread_id"] == 1
        self.request("POST", THREADS + "/1", json={"thread_name": "Hushthread"})
        ask = {"messages": [said("revenue by seller")], "thread_id": 1, "parent_message_id": 0, "background": True}
        run = self.request("POST", SCHEMA + "/agents/hush_agent:run", json=ask)
        self.run_id, self.request_id = (
            re.search(r'"run_id":"([\d-]+)', run.text)[1],
            run.headers["X-Snowflake-Request-ID"],
        )
        self.request("POST", SCHEMA + "/agents/hush_agent:run", json={"messages": [said("revenue by hushword")]})
        self.statement("SELECT SYSTEM$RATE_TURN(1, FALSE, 'Hushcomplaint')")
        ask = {"messages": [said("revenue")], "semantic_view": "vault.public.hush_model"}
        self.analyst_request_id = self.request("POST", "/api/v2/cortex/analyst/message", json=ask).json()["request_id"]
        self.statement("EXECUTE EVAL SUITE hush_suite")
        self.handle = self.statement("SELECT * FROM hush_table").json()["statementHandle"]
        self.query_request = str(uuid.uuid4())
        path = f"/queries/v1/query-request?requestId={self.query_request}"
        query = self.request("POST", path, self.session(self.token), json={"sqlText": STATE[1]})
        self.query_id = query.json()["data"]["queryId"]

    def admit_callers(self):
        """Each who loses a right has just used it, so that whatever is cached is warm."""
        lose = {
            "expired": "ALTER USER expired ROTATE PAT t EXPIRE_ROTATED_TOKEN_AFTER_HOURS = 0",
            "removed": "ALTER USER removed REMOVE PAT t",
            "disabled": "ALTER USER disabled SET DISABLED = TRUE",
            "dropped": "DROP USER dropped",
            "revoked": "REVOKE ROLE accountadmin FROM USER revoked",
            "demoted": "REVOKE ROLE accountadmin FROM ROLE demoted",
        }
        tokens = {}
        for name, loss in lose.items():
            role = "demoted" if name == "demoted" else "accountadmin"
            self.statement(f"CREATE USER {name} DEFAULT_ROLE = {role}")
            self.statement(f"GRANT ROLE {role} TO USER {name}")
            tokens[name] = self.statement(f"ALTER USER {name} ADD PAT t").json()["data"][0][1]
            tokens[f"{name} in a session"] = self.session(tokens[name])
            assert "Hushvalue" in self.statement("SELECT * FROM hush_view", tokens[name]).text
            assert self.statement(loss).ok
        self.strangers = {name: tokens.pop(name) for name in ("revoked", "demoted")}
        self.strangers |= {"outsider": self.user("outsider"), "neighbour": self.user("neighbour", ["neighbour"])}
        del tokens["demoted in a session"]
        self.signed_out = {"none": " ", "forged": self.token[:-4] + "0000", **tokens}
        self.peer = self.user("peer", ["accountadmin"])

    def filled(self, text):
        for place, value in self.places.items():
            text = text.replace(place, value)
        return text

    def session(self, token):
        """The token of a driver's session."""
        login = {"data": {"AUTHENTICATOR": "PROGRAMMATIC_ACCESS_TOKEN", "TOKEN": token}}
        return requests.post(self.url + "/session/v1/login-request", json=login, timeout=60).json()["data"]["token"]

    def statement(self, text, token=None):
        body = {"statement": text, "database": "VAULT", "schema": "PUBLIC"}
        return self.request("POST", "/api/v2/statements", token, json=body)

    def tool(self, name, arguments, token=None, path="/mcp"):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        return self.request("POST", path, token, json=message)

    def state(self):
        """All that a caller without rights must leave as it is."""
        # Anyone may have the embedding model fetched, from the hub that the server was started with.
        calls = [call for call in self.listener.calls if not call.startswith(b"GET /hub/")]
        return json.dumps([self.statement(text).json()["data"] for text in STATE], indent=1), calls


@pytest.fixture
def vault(tmp_path, monkeypatch):
    with Listener() as listener:
        monkeypatch.setenv("HF_ENDPOINT", f"http://{listener.address}/hub")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("CANARY", "tweet")
        monkeypatch.delenv("GLOSSA_EMBEDDING_MODEL", raising=False)
        server = Vault(tmp_path / "home")
        try:
            server.furnish(listener)
            yield server
        finally:
            server.stop()
            listener.shutdown()
