"""The limits of docs/limits.md, on a server that has little memory to spare."""

import gzip
import io
import json
import os
import re
import resource
import shutil
import zipfile
from pathlib import Path

import pytest

from conftest import ROOT
from cortex import AGENTS, THREADS, said
from test_sql_api import ENDLESS, STATEMENTS, ended, post, rows, start

MIB = 1 << 20
SPARE_ADDRESSES = 3072 * MIB  # the engine reserves far more than it touches
MOST_MEMORY = 400 * MIB  # that a refusal may touch
MOST_CPU_SECONDS = 30  # far above what any takes, and far below what doing the work would
VIEW = "alder.sales.sales"


@pytest.fixture(scope="module")
def capped(server):
    assert rows(server, "SELECT COUNT(*) > 0 FROM alder.sales.orders") == [["true"]]
    cap = memory(server, "VmData") + SPARE_ADDRESSES
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
    return server


def memory(server, figure):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{figure}:\s+(\d+) kB", status)[1]) * 1024


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


# Each of these gives the path and the options of a request.


def sql(text, **more):
    return STATEMENTS, {"json": {"statement": text, "database": "ALDER", "schema": "SALES", **more}}


def script(statements):
    return sql(";".join(statements), parameters={"MULTI_STATEMENT_COUNT": "0"})


def yaml(text):
    return "/api/web/semantic-views", {"json": {"yaml": text, "database": "ALDER", "schema": "SALES", "check": True}}


def ask(*messages, **more):
    return AGENTS + "/assistant:run", {"json": {"messages": messages or [said("orders")], "stream": False, **more}}


def analysis(**arguments):
    parameters = {"name": "run_analysis", "arguments": {"view": VIEW, "measures": ["net_revenue"], **arguments}}
    return "/mcp", {"json": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}}


def upload(name, data):
    return f"/api/web/files?name={name}&into=alder.sales&replace=true", {"data": data}


def inflating(path, size):
    return path, {"data": squeezed(size), "headers": {"Content-Encoding": "gzip"}}


def squeezed(mebibytes):
    buffer = io.BytesIO()
    with gzip.open(buffer, "wb", compresslevel=1) as file:
        for _ in range(mebibytes):
            file.write(b" " * MIB)
    return buffer.getvalue()


def workbook(cell=("<is><t>x</t></is>",), sheets=(), prologue=""):
    """`cell` and `sheets` are pieces of XML, which are packed one at a time."""
    parts = {
        "xl/_rels/workbook.xml.rels": ['<Relationships><Relationship Id="s" Target="sheet.xml"/></Relationships>'],
        "xl/workbook.xml": ['<workbook><sheets><sheet name="S" id="s"/>', *sheets, "</sheets></workbook>"],
        "xl/sheet.xml": [
            prologue
            + '<worksheet><sheetData><row><c t="inlineStr"><is><t>name</t></is></c></row><row><c t="inlineStr">',
            *cell,
            "</c></row></sheetData></worksheet>",
        ],
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in parts.items():
            with archive.open(name, "w") as part:
                for piece in pieces:
                    part.write(piece.encode())
    return upload("book.xlsx", buffer.getvalue())


def listed(form, count, separator=", "):
    return separator.join(form.format(n=n, next=n + 1) for n in range(count))


def doubling_aliases(levels):
    return "a0: &a0 [x, x]\n" + listed("a{next}: &a{next} [*a{n}, *a{n}]", levels, "\n")


def doubling_members(levels):
    facts = listed("orders.f{next} AS f{n} + f{n}", levels)
    return sql(
        f"CREATE OR REPLACE SEMANTIC VIEW v TABLES (orders) FACTS (orders.f0 AS order_id, {facts}) METRICS (orders.m AS COUNT(*))"
    )


def views(form, levels):
    definitions = listed(f"CREATE OR REPLACE VIEW v{{next}} AS {form}", levels, ";")
    return script(["CREATE OR REPLACE VIEW v0 AS SELECT 1 AS n", definitions])


def variables(count, size=1):
    return ask(variables={f"v{n}": {"value": "x" * size, "type": "string"} for n in range(count)})


def entities(levels):
    return '<!DOCTYPE w [<!ENTITY e0 "xx">' + listed('<!ENTITY e{next} "&e{n};&e{n};">', levels, "") + "]>"


# What the page says; a request of a size; a size that is taken, if it is cheap to try; one that is not; the refusal.
LIMITS = [
    ("A statement | 16 MiB", lambda n: sql(f"SELECT LENGTH('{'x' * n}')"), MIB, 17 * MIB, "16 MiB"),
    ("2,000,000 tokens", lambda n: sql(f"SELECT 1 IN ({'1,' * n}1)"), 10_000, 1_100_000, "tokens"),
    ("nested 500 deep", lambda n: sql(f"SELECT {'(' * n}1{')' * n}"), 200, 500_000, "nested"),
    ("nested 500 deep", lambda n: sql(f"{'SELECT * FROM (' * n}SELECT 1{')' * n}"), 50, 100_000, "nested"),
    ("10,000 columns", lambda n: sql("SELECT " + listed("1 AS c{n}", n)), 1000, 10_001, "columns"),
    ("4,000,000 terms", lambda n: sql("SELECT 1.0::FLOAT AS c0, " + listed("c{n} + c{n} AS c{next}", n)), 8, 60, "large"),
    ("views nested 32 deep", lambda n: views("SELECT * FROM v{n}", n), 30, 40, "32 deep"),
    ("used 5,000 times", lambda n: views("SELECT a.n FROM v{n} a, v{n} b", n), 5, 30, "5000 times"),
    ("Statements in a request | 5,000", lambda n: script(["COMMIT"] * n), 500, 5001, "5000"),
    ("nested 64 deep; aliases", lambda n: yaml("[" * n + "]" * n), None, 100_000, "nested"),
    ("1,000,000 values within", lambda n: yaml("[" * n), None, 10_000_000, "1000000"),
    ("1,000,000 values within", lambda n: yaml("[" + "x," * n + "]"), None, 3_000_000, "1000000"),
    ("aliases may add 16 MiB", lambda n: yaml(doubling_aliases(n)), None, 50, "alias"),
    ("a member written out has 100,000 terms", doubling_members, 10, 60, "terms"),
    ("1,000 tables", lambda n: sql(f"CREATE OR REPLACE SEMANTIC VIEW v TABLES ({listed('t{n} AS orders', n)}) METRICS (t0.m AS COUNT(*))"), 200, 1001, "1000"),
    ("specification | 100,000 bytes", lambda n: sql(f"CREATE OR REPLACE AGENT a FROM SPECIFICATION $$instructions: {{response: {'x' * n}}}$$"), 99_000, 100_001, "100000"),
    ("1,000 messages", lambda n: ask(*[said("orders"), said("", "assistant")] * n, said("orders")), 499, 500, "1000"),
    ("50 semantic models", lambda n: ("/api/v2/cortex/analyst/message", {"json": {"messages": [said("hello")], "semantic_models": [{"semantic_view": VIEW}] * n}}), 1, 51, "50"),
    ("on a stage | 2 MiB", lambda n: ("/api/v2/cortex/analyst/message", {"json": {"messages": [said("hello")], "semantic_model": "#" * n}}), None, 2 * MIB + 1, "2 MiB"),
    ("A question or a search | 2,000 bytes", lambda n: ask(said("x" * n)), 2000, 2001, "2000"),
    ("An Analysis as JSON | 100,000 bytes", lambda n: analysis(group_by=["x" * n]), None, 10 * MIB, "100000"),
    ("500 measures, groups and conditions", lambda n: analysis(measures=["net_revenue"] * n), 1, 501, "500"),
    ("64 session attributes", variables, 64, 65, "64"),
    ("of 2,000 bytes each", lambda n: variables(1, n), 1990, 2001, "2000"),
    ("A SQL function | 500 parameters", lambda n: sql(f"CREATE OR REPLACE FUNCTION f({listed('p{n} INT', n)}) RETURNS INT AS '1'"), 500, 501, "500"),
    ("A secret's value | 65,536 bytes", lambda n: sql(f"CREATE OR REPLACE SECRET s TYPE = GENERIC_STRING SECRET_STRING = '{'x' * n}'"), 65_536, 65_537, "65536"),
    ("A password of 256 bytes", lambda n: sql(f"CREATE OR REPLACE USER u PASSWORD = '{'x' * n}'"), 256, 257, "256"),
    ("other properties of 4,096", lambda n: sql(f"CREATE OR REPLACE USER u EMAIL = '{'x' * n}'"), 4096, 4097, "4096"),
    ("15 tokens", lambda n: script(["CREATE OR REPLACE USER u", listed("ALTER USER u ADD PAT t{n}", n, ";")]), 15, 16, "15"),
    ("ontology node | 255 bytes", lambda n: sql(f"""SELECT SYSTEM$DRAFT_ONTOLOGY_TERM('{{"name": "{'x' * n}", "domainName": "Sales"}}')"""), 255, 256, "255"),
    ("1,000 turns", lambda n: sql(f"SHOW TURNS LIMIT {n}"), 1000, 1001, "1000"),
    ("4 MiB if it is stored", lambda n: sql(f"CREATE OR REPLACE EVAL SUITE s AS $${listed(json.dumps({'question': 'x' * 1000 + 'N'}).replace('{', '{{').replace('}', '}}').replace('N', '{n}'), n, chr(10))}$$"), 100, 4200, "4 MiB"),
    ("Feedback | 64 KiB", lambda n: (AGENTS + "/assistant:feedback", {"json": {"positive": True, "feedback_message": "x" * n}}), 65_000, 65_537, "65536"),
    ("application of 16", lambda n: (THREADS, {"json": {"origin_application": "x" * n}}), 16, 17, "16"),
    ("also once inflated", lambda n: inflating(STATEMENTS, n), None, 1000, "20480 KiB"),
    ("32 KiB when logging in", lambda n: inflating("/session/v1/login-request", n), None, 1, "32 KiB"),
    ("JSON nested 64 deep", lambda n: (THREADS, {"data": '{"a":' * n + "1" + "}" * n}), 60, 3_000_000, "64"),
    ("body 20 MiB", lambda n: (THREADS, {"data": '{"a": [' + "{}," * n + "{}]}"}), 500_000, 7_000_000, "20480 KiB"),
    ("10,000 keys in an object", lambda n: (THREADS, {"json": dict.fromkeys(range(n))}), 1000, 1_000_000, "keys"),
    ("4,095 columns", lambda n: upload("wide.csv", f"{listed('c{n}', n)}\n{listed('{n}', n)}\n"), 200, 100_000, "columns"),
    ("2 MB in a row", lambda n: upload("long.csv", f"name\n{'x' * n}\n"), 1_000_000, 15_000_000, "2 MB"),
    ("1 MiB in a cell", lambda n: workbook(["<is><t>", *["x" * (MIB // 2)] * n, "</t></is>"]), 1, 2000, "1 MiB"),
    ("1 MiB in a cell", lambda n: workbook(["<is>", *[f"<r><t>{'x' * (MIB // 2)}</t></r>"] * n, "</is>"]), 1, 2000, "1 MiB"),
    ("4 MiB in a tag", lambda n: workbook(['<is a="', *["x" * MIB] * n, '"><t>x</t></is>']), 1, 1000, "4 MiB"),
    ("XML nested 64 deep", lambda n: workbook(["<a>" * 100_000] * n), None, 200, "64 deep"),
    ("no DOCTYPE", lambda n: workbook([f"<is><t>&e{n};</t></is>"], prologue=entities(n)), None, 40, "DOCTYPE"),
    ("64 MiB for its lists of sheets and styles", lambda n: workbook(sheets=['<sheet state="hidden"/>' * 10_000] * n), 1, 1000, "64 MiB"),
]  # fmt: skip


def is_taken(response):
    marks = ('"isError":true', '"severity":"error"', r"\"error\":true", '"outcome":"error"')
    return response.ok and not any(mark in response.text for mark in marks)


@pytest.mark.parametrize(("stated", "request_of", "taken", "refused", "says"), LIMITS, ids=[row[0] for row in LIMITS])
def test_limit(capped, stated, request_of, taken, refused, says):
    assert stated in (ROOT / "docs" / "limits.md").read_text()

    def send(size):
        path, options = request_of(size)
        return capped.request("POST", path, **options)

    Path(f"/proc/{capped.process.pid}/clear_refs").write_text("5")  # resets VmHWM
    seconds, resident = cpu_seconds(capped), memory(capped, "VmRSS")
    response = send(refused)
    assert not is_taken(response) and response.status_code < 500, response.text[:500]
    assert says in re.sub(r"(?<=\d),(?=\d)|\w+(-\w+){4}", "", response.text), response.text[:500]
    is_sanitized = memory(capped, "VmSize") > 1 << 40
    assert is_sanitized or memory(capped, "VmHWM") - resident < MOST_MEMORY
    if taken:
        assert is_taken(response := send(taken)), response.text[:500]
    assert is_sanitized or cpu_seconds(capped) - seconds < MOST_CPU_SECONDS
    assert rows(capped, "SELECT 1") == [["1"]]


def test_one_user_cannot_take_every_slot(start_server, example_home, tmp_path):
    shutil.copytree(example_home, tmp_path / "home")
    server = start_server("--max-requests", "8")
    other = server.user("other")
    running = [start(server, ENDLESS) for _ in range(6)]
    response = post(server, "SELECT 1")
    assert (response.status_code, response.headers["Retry-After"]) == (429, "1")
    assert rows(server, "SELECT 1", other) == [["1"]]
    for url in running:
        assert server.request("POST", url + "/cancel").status_code == 200
    assert ended(server, running[0]).status_code == 422
