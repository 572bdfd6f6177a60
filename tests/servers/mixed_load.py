"""Requests of every kind for the example company, some reading and some writing. Each checks its own answer."""

import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor

from conftest import ROOT, glossa
from cortex import AGENTS, THREADS, create_agent, events_of, rows_of, run, said, text_of
from scripted_model import Say, call

QUESTION = "gross revenue in Q3 2026"
REVENUE = "32266.25"
VIEW = (ROOT / "examples/sales/sales.yaml").read_text()


class MixedLoad:
    """Texts differ from round to round, so that whatever is kept for each text shows as growth."""

    def __init__(self, server, model):
        self.server = server
        self.serials = itertools.count(1)
        self.seller = server.user("seller", ["sales_team"])
        server.sql(f"""CREATE TABLE alder.sales.scales AS SELECT * FROM VALUES (0), (0) AS t (n);
            CREATE TABLE alder.sales.pairs (n INT); INSERT INTO alder.sales.pairs VALUES (0);
            CREATE EXTERNAL AGENT outside;
            CREATE CONNECTION oracle TYPE = openai URI = '{model.url}' MODEL = 'o-1'""")
        create_agent(server, "led", models={"orchestration": "oracle"})
        model.script = lambda asked: Say("That is all.") if asked.results else call("data", query=QUESTION)
        self.readers = [self.converse, self.analyse, self.orchestrate, self.query, self.use_tools, self.drive, self.err]
        self.writers = [self.redefine, self.review, self.regrant, self.update, self.upload, self.load, self.sync]

    def round(self, clients):
        """Each writer once and each reader twice, in any order."""
        jobs = self.readers * 2 + self.writers
        random.shuffle(jobs)
        with ThreadPoolExecutor(clients) as pool:
            for job in [pool.submit(job, next(self.serials)) for job in jobs]:
                job.result()

    def post(self, path, token=None, status=200, **options):
        response = self.server.request("POST", path, token, **options)
        assert response.status_code == status, response.text
        return response

    def sql(self, statement, token=None, status=200):
        body = {"statement": statement, "database": "ALDER", "schema": "SALES"}
        return self.post("/api/v2/statements", token, status, json=body).json().get("data")

    def function(self, text):
        reply = json.loads(self.sql(f"SELECT SYSTEM${text}")[0][0])
        assert not reply["error"], reply

    def converse(self, serial):
        thread = self.post(THREADS, json={}).json()["thread_id"]
        body = {
            "messages": [said(QUESTION)],
            "thread_id": thread,
            "parent_message_id": 0,
            "background": serial % 2 == 0,
        }
        reply = events_of(self.post(f"{AGENTS}/assistant:run", json=body))[-2][1]
        assert rows_of(reply) == [[REVENUE]]
        parent = reply["metadata"]["assistant_message_id"]
        assert len(rows_of(run(self.server, "by region", thread_id=thread, parent_message_id=parent))) > 1

    def analysed(self, serial):
        """The SQL that Cortex Analyst gives for a question."""
        body = {
            "messages": [said(f"customers with kilos below {serial + 100_000}")],
            "semantic_view": "alder.sales.sales",
        }
        content = self.post("/api/v2/cortex/analyst/message", self.seller, json=body).json()["message"]["content"]
        return next(item["statement"] for item in content if item["type"] == "sql")

    def analyse(self, serial):
        assert self.sql(self.analysed(serial), self.seller)

    def orchestrate(self, _):
        reply = run(self.server, QUESTION, "led")
        assert rows_of(reply) == [[REVENUE]] and "That is all." in text_of(reply)

    def query(self, serial):
        assert self.sql(f"SELECT COUNT(*) + {serial} FROM orders", self.seller) == [[str(360 + serial)]]
        assert self.sql("SELECT (SELECT SUM(n) FROM pairs), MAX(n) - MIN(n) FROM scales") == [["0", "0"]]

    def use_tools(self, serial):
        arguments = {"measures": [{"field": "orders", "name": f"n{serial}"}], "view": "alder.sales.sales"}
        for tool, given, shown in [
            ("run_analysis", arguments, "360"),
            ("search_ontology", {"query": "net sales"}, "Net"),
        ]:
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": given}}
            result = self.post("/mcp", json=body).json()["result"]
            assert not result.get("isError") and shown in result["content"][0]["text"], result

    def drive(self, serial):
        login = {"LOGIN_NAME": "seller", "AUTHENTICATOR": "PROGRAMMATIC_ACCESS_TOKEN", "TOKEN": self.seller}
        token = self.post("/session/v1/login-request", json={"data": login}).json()["data"]["token"]
        headers = {"Authorization": f'Snowflake Token="{token}"'}
        body = {"sqlText": f"SELECT COUNT(*) AS n{serial} FROM alder.sales.orders"}
        assert self.post("/queries/v1/query-request", headers=headers, json=body).json()["data"]["rowset"] == [["360"]]
        assert self.post("/session?delete=true", headers=headers).json()["success"]

    def err(self, serial):
        self.sql(f"SELECT 1 / (kilos - kilos), {serial} FROM orders", status=422)
        self.sql(f"SELECT * FROM absent{serial}", status=422)
        assert f"zork{serial}" in text_of(run(self.server, f"gross revenue by zork{serial}"))
        assert self.server.request("GET", "/metrics").ok

    def redefine(self, serial):
        text = VIEW.replace("Orders and refunds", f"Orders and {serial} refunds")
        self.sql(f"CALL SYSTEM$CREATE_SEMANTIC_VIEW_FROM_YAML('alder.sales', $${text}$$)")

    def review(self, serial):
        self.function(f"""DRAFT_ONTOLOGY_TERM_UPDATE('Finance.Margin', '{{"description": "Version {serial}."}}')""")
        self.function("APPROVE_ONTOLOGY_TERM('Finance.Margin')")

    def regrant(self, _):
        self.sql("GRANT SELECT ON TABLE scales TO ROLE sales_team")
        assert self.sql("SELECT COUNT(*) FROM scales", self.seller) == [["2"]]
        self.sql("REVOKE SELECT ON TABLE scales FROM ROLE sales_team")
        self.sql("SELECT COUNT(*) FROM scales", self.seller, status=422)

    def update(self, serial):
        self.sql(f"UPDATE scales SET n = {serial}")
        assert self.sql("SELECT MIN(n) FROM scales") == [[str(serial)]]

    def upload(self, serial):
        self.post("/api/web/files?name=pairs.csv&into=alder.sales&replace=true", data=f"n\n{serial}\n-{serial}\n")
        assert self.sql("SELECT MAX(n) FROM pairs") == [[str(serial)]]

    def load(self, _):
        """By another process, and of a table that the readers use."""
        glossa(self.server.home, "load", ROOT / "examples/sales/data/orders.csv", "--into", "alder.sales", "--replace")

    def sync(self, serial):
        turn = {"turn_id": str(serial), "asked_at": "2026-10-01T10:00:00Z", "question_text": "asked elsewhere"}
        self.sql(f"SYNC EXTERNAL AGENT outside FROM $${json.dumps(turn)}$$")
