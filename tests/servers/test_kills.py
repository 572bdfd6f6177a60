"""`kill -9` amid writes: 40 rounds of each of five kinds in the long run."""

import collections
import contextlib
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen

import pytest
import requests

from changes import CHANGES, check_files
from conftest import PROGRAM, Server, glossa
from served_writes import ServedWrites

rounds = pytest.mark.parametrize("rounds", [3, pytest.param(40, marks=pytest.mark.long)])


@pytest.fixture
def home(example_home, tmp_path):
    return shutil.copytree(example_home, tmp_path / "home")


@rounds
@pytest.mark.parametrize("kind", CHANGES)
def test_a_killed_command_is_done_whole_or_not_at_all(home, tmp_path, kind, rounds):
    """A kill that came too late makes the next earlier, and the reverse, so they gather at the commit on any machine."""
    change, outcomes = kind(home, tmp_path), collections.Counter()
    command, start = change.prepare(1), time.monotonic()
    glossa(home, *command)
    delay, n = (time.monotonic() - start) * 0.8, 1
    while outcomes["undone"] + outcomes["done"] < rounds:
        command = change.prepare(n := n + 1)
        with Popen([PROGRAM, "--home", home, *command], stdout=PIPE, stderr=PIPE, text=True) as process:
            time.sleep(delay * random.uniform(0.85, 1.15))
            process.kill()
            printed, errors = process.communicate()
        assert process.returncode in (0, -9), errors
        held = change.generation()
        assert held in ((n,) if printed or process.returncode == 0 else (n - 1, n))
        outcomes["finished" if process.returncode == 0 else "done" if held == n else "undone"] += 1
        delay *= 0.85 if held == n else 1.15
        if held != n:
            glossa(home, *command)
            assert change.generation() == n
    print(kind.__name__, dict(outcomes))
    check_files(home)


def kill_amid_writes(server, writes):
    answered = threading.Semaphore(0)

    def repeat(write):
        try:
            with contextlib.suppress(requests.RequestException):
                while True:
                    response = write(server)
                    assert response.ok, response.text
                    answered.release()
        finally:
            answered.release(100)

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(repeat, write) for write in [writes.converse, writes.insert] * 2]
        for _ in range(random.randint(2, 8)):
            answered.acquire()
        time.sleep(random.uniform(0, 0.03))
        server.process.kill()
    for client in clients:
        client.result()
    assert server.process.wait() == -9
    server.process.stdout.close()


@rounds
def test_a_killed_server_keeps_what_it_acknowledged(home, rounds):
    server = Server(home)
    try:
        writes = ServedWrites(server)
        for _ in range(rounds):
            [[token, *_]] = server.sql("SHOW USER PATS FOR USER admin")
            kill_amid_writes(server, writes)
            server = Server(home)
            server.sql(f"ALTER USER admin REMOVE PAT {token}")  # each start adds one, and a user may have few
            writes.check(server)
        assert writes.converse(server).ok and writes.insert(server).ok
    finally:
        server.stop()
    print(f"{len(writes.answered)} turns and {len(writes.entries)} inserts were acknowledged")
    check_files(home)
