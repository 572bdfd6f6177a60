"""Results that are larger than what the program holds at once."""

import csv
import io
import json
import re
import subprocess
from pathlib import Path

import pytest

from conftest import PROGRAM, glossa

COUNT = 30_000
NUMBERS = "alder.sales.numbers"
# Only the last row needs more than 64 bits, so the query is run again when most of its rows have gone by.
LATE_OVERFLOW = f"SELECT n, n * IFF(n = {COUNT}, 9000000000000000000, 1) AS p, REPEAT('x', 100) AS x FROM {NUMBERS}"


@pytest.fixture(scope="module", autouse=True)
def numbers(server, tmp_path_factory):
    file = tmp_path_factory.mktemp("data") / "numbers.csv"
    file.write_text("n\n" + "".join(f"{n}\n" for n in range(1, COUNT + 1)))
    glossa(server.home, "load", file, "--into", "alder.sales")


def over_api(server, sql):
    first = server.request("POST", "/api/v2/statements", json={"statement": sql}).json()
    rows = first["data"]
    for number in range(1, len(first["resultSetMetaData"]["partitionInfo"])):
        rows += server.request("GET", f"{first['statementStatusUrl']}?partition={number}").json()["data"]
    assert len(rows) == first["resultSetMetaData"]["numRows"]
    return rows


def test_every_form_has_every_row_once(server):
    def cells(form):
        return glossa(server.home, "--format", form, "sql", LATE_OVERFLOW)

    right = [[n, n * 9 * 10**18 if n == COUNT else n, "x" * 100] for n in range(1, COUNT + 1)]
    assert json.loads(cells("json"))["rows"] == right
    right = [[str(cell) for cell in row] for row in right]
    assert list(csv.reader(io.StringIO(cells("csv"))))[1:] == right
    assert over_api(server, LATE_OVERFLOW) == right
    lines = cells("table").splitlines()[2:]
    assert [line.split() for line in lines] == right
    assert len({len(line) for line in lines}) == 1


def test_a_null_does_not_show_a_value_of_an_earlier_batch(server):
    assert server.sql(f"SELECT IFF(n < 5000, n, NULL) FROM {NUMBERS}")[4999:] == [[None]] * (COUNT - 4999)


def test_a_query_that_fails_late_prints_no_row(server):
    sql = f"SELECT REPEAT('x', 100), 1 / ({COUNT} - n) FROM {NUMBERS}"
    done = subprocess.run([PROGRAM, "--home", server.home, "--format", "csv", "sql", sql], capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")
    assert server.request("POST", "/api/v2/statements", json={"statement": sql}).status_code == 422


def test_memory_does_not_grow_with_the_result(server):
    def wide(copies):
        return f"SELECT REPEAT('x', 1000) || a.n FROM {NUMBERS} a, (SELECT n FROM {NUMBERS} LIMIT {copies}) b"

    def peak(pid):
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024

    def of_command(sql):
        command = [PROGRAM, "--home", server.home, "--format", "json", "sql", sql]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout.read(1) == b"{"  # by now it has the whole result
            return peak(process.pid)

    def of_server(sql):
        assert server.request("POST", "/api/v2/statements", json={"statement": sql}).status_code == 200
        return peak(server.process.pid)

    # The second result is 150 MB larger.
    for measure in (of_command, of_server):
        small = measure(wide(1))
        assert measure(wide(6)) - small < 100
