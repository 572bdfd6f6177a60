"""A server under mixed readers and writers."""

import os
import re
import statistics
import time
from pathlib import Path

import pytest

from mixed_load import MixedLoad
from scripted_model import ScriptedModel

SOAK_SECONDS = 15 * 60
SHARE_OF_A_CORE = 0.15
SLACK = {"MiB": 4, "threads": 4, "descriptors": 8, "table files": 4}


@pytest.fixture(scope="module")
def load(server):
    with ScriptedModel() as model:
        yield MixedLoad(server, model)


def holdings(server):
    process = Path(f"/proc/{server.process.pid}")
    status = dict(re.findall(r"(\w+):\s+(\d+)", (process / "status").read_text()))
    return {
        "MiB": int(status["RssAnon"]) / 1024,
        "threads": int(status["Threads"]),
        "descriptors": len(os.listdir(process / "fd")),
        "table files": len(os.listdir(server.home / "tables")),
    }


def busy_seconds(server):
    times = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK")


def fill_kept_results(load):
    """A user's last 10,000 results are kept, and DuckDB keeps a note of the last 32,768 buffers that joins have freed.
    Until there are that many, each query adds to the memory."""
    body = {"statement": f"{load.analysed(0).rstrip(';')};" * 500, "parameters": {"MULTI_STATEMENT_COUNT": "0"}}
    for token in [None, load.seller] * 20:
        load.post("/api/v2/statements", token, json=body)


@pytest.mark.parametrize("rounds", [3, pytest.param(30, marks=pytest.mark.long)])
def test_readers_get_right_answers_beside_writers(load, rounds):
    for _ in range(rounds):
        load.round(clients=8)


@pytest.mark.long
def test_a_soak_leaves_memory_flat(load):
    """The first third of the rounds fills the caches. The last third may then hold no more than the second."""
    fill_kept_results(load)
    end = time.monotonic() + SOAK_SECONDS
    samples, start, busy_before = [], time.monotonic(), busy_seconds(load.server)
    while time.monotonic() < end or len(samples) < 150:
        load.round(clients=4)
        samples.append(holdings(load.server))
        due = start + (busy_seconds(load.server) - busy_before) / SHARE_OF_A_CORE
        time.sleep(max(0, due - time.monotonic()))
    third = len(samples) // 3
    medians = {
        name: [statistics.median(one[name] for one in samples[at * third :][:third]) for at in range(3)]
        for name in SLACK
    }
    print(f"In each third of {len(samples)} rounds: {medians}")
    assert not [name for name, (_, second, last) in medians.items() if last > second + SLACK[name]]
