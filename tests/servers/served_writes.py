"""Clients that write through a server, and remember what it acknowledged."""

import itertools
import json

from cortex import AGENTS, THREADS, said


class ServedWrites:
    """`converse` and `insert` give the response that ended them."""

    def __init__(self, server):
        server.sql("CREATE TABLE alder.sales.ledger (entry INT, amount INT)")
        self.serials = itertools.count(1)
        self.entries, self.answered, self.threads = set(), set(), set()

    def converse(self, server):
        response = server.request("POST", THREADS, json={})
        if not response.ok:
            return response
        thread = response.json()["thread_id"]
        self.threads.add(thread)
        body = {"messages": [said("Net revenue")], "thread_id": thread, "parent_message_id": 0, "stream": False}
        response = server.request("POST", f"{AGENTS}/assistant:run", json=body)
        if response.ok:
            self.answered.add(thread)
        return response

    def insert(self, server):
        entry = next(self.serials)
        body = {"statement": f"INSERT INTO alder.sales.ledger VALUES ({entry}, 1), ({entry}, -1)"}
        response = server.request("POST", "/api/v2/statements", json=body)
        if response.ok:
            self.entries.add(entry)
        return response

    def check(self, server):
        ledger = server.sql("SELECT entry, COUNT(*), SUM(amount) FROM alder.sales.ledger GROUP BY entry")
        assert self.entries <= {row[0] for row in ledger} and all(row[1:] == [2, 0] for row in ledger)
        for thread in self.threads:
            response = server.request("GET", f"{THREADS}/{thread}")
            assert response.ok, response.text
            replies = [one for one in response.json()["messages"] if one["role"] == "assistant"]
            assert len(replies) in ((1,) if thread in self.answered else (0, 1))
            assert all(json.loads(reply["message_payload"]) for reply in replies)
        self.threads.clear()
