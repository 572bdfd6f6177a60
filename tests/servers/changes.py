"""Commands that take a home from one generation to the next, for tests that interrupt them.

`prepare(n)` gives the command that makes generation n. `generation()` reads which one the home holds, and fails if it
holds parts of two.
"""

import json
import sqlite3
from contextlib import closing

from conftest import glossa, printed, records, rows


class Change:
    def __init__(self, home, folder):
        self.home, self.folder = home, folder / type(self).__name__
        self.folder.mkdir()
        self.set_up()
        glossa(home, *self.prepare(0))

    def set_up(self):
        pass

    def results(self, sql):
        """The rows of each statement."""
        return [json.loads(line)["rows"] for line in glossa(self.home, "--format", "json", "sql", sql).splitlines()]

    def generation(self):
        found = {int(mark) for mark in self.marks()}
        assert len(found) == 1, f"half done: {found}"
        return found.pop()


class Load(Change):
    ROWS = 2000

    def prepare(self, n):
        files = [self.folder / "a.csv", self.folder / "b.csv"]
        for file in files:
            file.write_text("n,word\n" + "".join(f"{n},w{row}\n" for row in range(self.ROWS)))
        return ["load", *files, "--into", "loaded.public", "--replace"]

    def marks(self):
        query = "SELECT n, COUNT(DISTINCT word), COUNT(*) FROM loaded.public.{} GROUP BY n"
        found = rows(self.home, f"{query.format('a')} UNION ALL {query.format('b')}")
        assert [row[1:] for row in found] == [[self.ROWS, self.ROWS]] * 2
        return [row[0] for row in found]


class Apply(Change):
    def prepare(self, n):
        (self.folder / "objects.sql").write_text(f"""
            CREATE DATABASE applied; USE SCHEMA applied.public;
            CREATE OR REPLACE TABLE t AS SELECT {n} AS n;
            CREATE VIEW v AS SELECT {n} AS n;
            CREATE SEMANTIC VIEW s TABLES (t) METRICS (t.m AS COUNT(*) * {n})""")
        (self.folder / "terms.yaml").write_text(f"domain: Applied\nnodes: [{{name: Mark, definition: '{n}'}}]")
        return ["apply", self.folder]

    def marks(self):
        [figures], [[term]] = self.results(
            """SELECT * FROM applied.public.t, applied.public.v, SEMANTIC_VIEW(applied.public.s METRICS m);
            SELECT SYSTEM$GET_ONTOLOGY_TERM('Applied.Mark')""",
        )
        return [*figures, json.loads(term)["description"]]


class Approve(Change):
    TERMS = ("Reviewed.First", "Reviewed.Second", "Reviewed.Third")

    def set_up(self):
        file = self.folder / "terms.yaml"
        file.write_text("domain: Reviewed\nnodes: [{name: First}, {name: Second}, {name: Third}]")
        glossa(self.home, "apply", file)

    def call(self, calls):
        replies = [json.loads(text) for [[text]] in self.results(";".join(f"SELECT SYSTEM${c}" for c in calls))]
        assert not any(reply["error"] for reply in replies), replies
        return replies

    def prepare(self, n):
        self.drafted = n
        self.call(f"""DRAFT_ONTOLOGY_TERM_UPDATE('{term}', '{{"description": "{n}"}}')""" for term in self.TERMS)
        return ["sql", f"SELECT SYSTEM$APPROVE_ALL_ONTOLOGY_TERMS('{json.dumps(self.TERMS)}')"]

    def marks(self):
        queue, *terms = self.call(
            ["""GET_ONTOLOGY_REVIEW_QUEUE('{"domain": "Reviewed"}')"""]
            + [f"GET_ONTOLOGY_TERM('{term}')" for term in self.TERMS]
        )
        by_queue = {0: self.drafted, len(self.TERMS): self.drafted - 1}[len(queue["drafts"])]
        return [by_queue, *(term["description"] for term in terms)]


class Sync(Change):
    """A growing file, so the turns and the place to go on from must be stored together."""

    ROWS = 200

    def set_up(self):
        self.results("CREATE EXTERNAL AGENT synced")

    def prepare(self, n):
        with (self.folder / "turns.jsonl").open("a") as file:
            for row in range(self.ROWS):
                turn = {"turn_id": f"{n}.{row}", "asked_at": "2026-01-05T09:00:00Z", "question_text": f"synced {row}"}
                print(json.dumps(turn), file=file)
        return ["turns", "sync", "synced", "--file", self.folder / "turns.jsonl"]

    def marks(self):
        report = records(printed(self.home, "report", "--contains", "synced"))
        batches, rest = divmod(report[0]["turns"], self.ROWS)
        assert rest == 0
        return [batches - 1]


CHANGES = [Load, Apply, Approve, Sync]


def check_files(home):
    """The databases are sound, and after one more write no file of an unfinished table is left."""
    tables = rows(home, "CREATE TABLE alder.sales.last AS SELECT 1 AS n; SHOW TABLES IN ACCOUNT")
    assert len(list((home / "tables").iterdir())) == len(tables)
    for file in home.glob("*.db"):
        with closing(sqlite3.connect(file)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], file
