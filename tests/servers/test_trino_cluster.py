"""TPC-H on a Trino coordinator with two workers, one of which is then killed in the middle of a result."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from engine_servers import Trino, running
from remote_shop import Home, until

pytestmark = pytest.mark.long

QUERIES = (Path(__file__).parent / "engines" / "tpch.sql").read_text().partition("\n")[2].split(";\n")


@pytest.fixture(scope="module")
def cluster():
    with running("trino", {**os.environ, "GLOSSA_TEST_TRINO": "", "TRINO_WORKERS": "2"}) as environment:
        yield Trino(environment)


@pytest.fixture(scope="module")
def home(cluster, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("cluster") / "home", "tiny")
    home.sql(f"""CREATE CONNECTION c TYPE = TRINO URI = '{cluster.uri}/tpch';
        CREATE DATABASE shop FROM CONNECTION c SCHEMAS = ('tiny', 'sf1')""")
    return home


def as_trino_gives(cell, own):
    """Trino sends a decimal as text, and keeps fewer digits of an average or a quotient than Snowflake does."""
    if isinstance(cell, str) or isinstance(own, int):
        return own
    return pytest.approx(float(own), rel=0, abs=0.51 * 10 ** -len(own.partition(".")[2]))


@pytest.mark.parametrize("number", range(1, 23))
def test_tpch_gives_trinos_own_rows(cluster, home, number):
    rows, own = home.sql(QUERIES[number - 1]), cluster.sql(QUERIES[number - 1], "tpch", "tiny")
    assert own and None not in own[0]
    assert rows == [list(map(as_trino_gives, *pair)) for pair in zip(rows, own, strict=True)]


def test_a_killed_worker_gives_an_error_or_every_row(cluster, home):
    query = "SELECT l_orderkey FROM shop.sf1.lineitem WHERE l_linenumber = 1"
    sending = """SELECT count(DISTINCT node_id) FROM system.runtime.tasks JOIN system.runtime.queries q USING (query_id)
        WHERE q.source = 'glossa' AND q.state = 'RUNNING' AND output_rows > 0 AND node_id LIKE 'worker%'
          AND query LIKE '%l_linenumber%'"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(home.command("sql", query), text=True, **pipes) as command:
        until(lambda: cluster.sql(sending) == [[2]])
        os.kill(cluster.workers[0], signal.SIGKILL)
        printed, complaint = command.communicate(timeout=300)
    if command.returncode == 0:
        assert len(json.loads(printed)["rows"]) == 1_500_000
    else:
        assert (printed, "connection C: " in complaint) == ("", True), complaint
    print(complaint or "every row came")
    # The worker that is left takes over, once the coordinator has missed the other.
    until(lambda: home.run("sql", "SELECT COUNT(*) FROM shop.tiny.orders").stdout.endswith("[[15000]]}\n"))
