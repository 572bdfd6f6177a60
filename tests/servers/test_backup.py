"""Backups, and homes that a newer release wrote."""

import json
import os
import random
import resource
import shutil
import sqlite3
import stat
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from conftest import PROGRAM, glossa, rows

QUESTION = "gross revenue in Q3 2026"
RUN = "/api/v2/databases/alder/schemas/sales/agents/assistant:run"


def attempt(home, *arguments, largest_file=resource.RLIM_INFINITY):
    """Past `largest_file`, writes fail as on a full disk: Python ignores SIGXFSZ, and the child inherits that."""
    return subprocess.run(
        [PROGRAM, "--home", home, *arguments],
        capture_output=True,
        text=True,
        timeout=120,
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, resource.RLIM_INFINITY)),
    )


def refusal(home, *arguments, **limits):
    done = attempt(home, *arguments, **limits)
    assert done.returncode == 1 and not done.stdout, done.stderr
    return done.stderr


def contents(folder):
    """SQLite's -shm files are shared memory, which any reader writes."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if not path.name.endswith("-shm")}


@pytest.fixture(scope="module")
def backup(example_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    home = shutil.copytree(example_home, folder / "home")
    glossa(home, "sql", "CREATE SECRET alder.sales.s TYPE = GENERIC_STRING SECRET_STRING = 'x'; SHOW EVAL RUNS")
    glossa(home, "ask", QUESTION)
    glossa(home, "backup", folder / "backup.zip")
    return folder / "backup.zip"


@pytest.fixture
def home(backup, tmp_path):
    glossa(tmp_path / "home", "restore", backup)
    return tmp_path / "home"


def test_backups_and_restores_are_whole_while_a_server_writes(server, tmp_path):
    server.sql("CREATE TABLE alder.sales.a AS SELECT 0 AS n; CREATE TABLE alder.sales.b AS SELECT 0 AS n")
    done, acknowledged = threading.Event(), {"n": 0, "turns": 0}

    def write():
        while not done.is_set():
            for table in "ab":
                statement = {"statement": f"UPDATE alder.sales.{table} SET n = n + 1"}
                assert server.request("POST", "/api/v2/statements", json=statement).status_code == 200
            acknowledged["n"] += 1

    def ask():
        body = {"stream": False, "messages": [{"role": "user", "content": [{"type": "text", "text": QUESTION}]}]}
        while not done.is_set():
            assert server.request("POST", RUN, json=body).status_code == 200
            acknowledged["turns"] += 1

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(write), pool.submit(ask)]
        try:
            attempts = 0
            while (attempts < 4 or min(acknowledged.values()) < 4) and not any(one.done() for one in clients):
                attempts += 1
                before, restored = dict(acknowledged), tmp_path / f"home{attempts}"
                glossa(server.home, "backup", "--replace", tmp_path / "backup.zip")
                glossa(restored, "restore", tmp_path / "backup.zip")
                [[a, b]] = rows(restored, "SELECT a.n, b.n FROM alder.sales.a, alder.sales.b")
                assert a - b in (0, 1) and b >= before["n"]
                assert len(glossa(restored, "turns", "export").splitlines()) >= before["turns"]
            assert "never overwrites" in refusal(server.home, "restore", tmp_path / "backup.zip")
        finally:
            done.set()
        for client in clients:
            client.result()
    assert "32,266.25" in glossa(restored, "ask", QUESTION)


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_a_backup_or_what_is_restored(backup, tmp_path, exists):
    home = tmp_path / "new" / "home"
    if exists:
        home.mkdir(mode=0o755, parents=True)
    glossa(f"{home}/", "restore", backup)
    assert (home / "secrets.key").read_bytes() == (backup.parent / "home" / "secrets.key").read_bytes()
    assert not [path for path in [backup, home, *home.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o077]
    assert os.listdir(home.parent) == ["home"] and not list(home.glob(".*"))
    assert rows(home, "SELECT COUNT(*) FROM alder.sales.orders") == [[360]]


def test_a_backup_has_every_file_that_is_no_cache_or_lock(backup):
    home = backup.parent / "home"
    files = {str(path.relative_to(home)) for path in home.rglob("*") if path.is_file()}
    assert files - set(zipfile.ZipFile(backup).namelist()) <= {"memo.db", "vectors.db", "leases", "turns.lock"}


def test_a_key_that_is_kept_elsewhere_stays_there_and_the_user_is_told(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOSSA_SECRETS_KEY_FILE", str(tmp_path / "key"))
    rows(tmp_path / "home", "CREATE DATABASE d; CREATE SECRET d.public.s TYPE = GENERIC_STRING SECRET_STRING = 'x'")
    assert "key_not_in_backup" in attempt(tmp_path / "home", "backup", tmp_path / "b.zip").stderr
    assert "secrets.key" not in zipfile.ZipFile(tmp_path / "b.zip").namelist()


def test_a_mistaken_backup_changes_nothing(home, tmp_path):
    (tmp_path / "taken").write_text("mine")
    before = contents(tmp_path)
    assert "already exists" in refusal(home, "backup", tmp_path / "taken")
    assert "is a folder" in refusal(home, "backup", "--replace", tmp_path)
    assert "inside its home" in refusal(home, "backup", "--replace", home / "catalog.db")
    assert "No such file" in refusal(home, "backup", tmp_path / "absent" / "b.zip")
    assert "is not a home" in refusal(tmp_path / "absent", "backup", tmp_path / "b.zip")
    assert "only ACCOUNTADMIN" in refusal(home, "--role", "sales_team", "backup", tmp_path / "b.zip")
    assert contents(tmp_path) == before


def test_a_damaged_home_does_not_replace_a_good_backup(home, backup, tmp_path):
    good = shutil.copy(backup, tmp_path / "b.zip")
    next((home / "tables").iterdir()).unlink()
    assert ".duckdb" in refusal(home, "backup", "--replace", good)
    with (home / "turns.db").open("r+b") as log:
        log.seek(4096)
        log.write(b"\xff" * 4096)
    assert "turns.db" in refusal(home, "backup", "--replace", good)
    assert good.read_bytes() == backup.read_bytes()


def test_a_full_disk_gives_an_error_and_leaves_all_as_it_was(home, backup, tmp_path):
    noise = tmp_path / "noise.csv"
    noise.write_text("word\n" + "".join(f"w{random.randbytes(32).hex()}\n" for _ in range(30_000)))
    glossa(home, "load", noise, "--into", "alder.sales")
    earlier = shutil.copy(backup, tmp_path / "b.zip")
    before = contents(tmp_path)
    assert "File too large" in refusal(home, "backup", "--replace", earlier, largest_file=33_000)
    assert "cannot write the backup" in refusal(home, "backup", "--replace", earlier, largest_file=600_000)
    assert "cannot write" in refusal(tmp_path / "new", "restore", backup, largest_file=100_000)
    assert contents(tmp_path) == before


def test_what_a_killed_backup_left_goes_with_the_next(home, tmp_path):
    (tmp_path / ".glossa-draft-1").mkdir()
    (tmp_path / ".glossa-draft-1" / "catalog.db").touch()
    glossa(home, "backup", tmp_path / "b.zip")
    assert sorted(os.listdir(tmp_path)) == ["b.zip", "home"]


def repacked(backup, target, change, comment=None):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(target, "w") as new:
        files = change({name: old.read(name) for name in old.namelist()})
        for name, data in files.items():
            new.writestr(name, data)
        new.comment = json.dumps(json.loads(old.comment) | {"files": len(files)} | (comment or {})).encode()
    return target


def test_a_bad_backup_is_refused_and_makes_no_home(backup, tmp_path):
    bad, whole = tmp_path / "bad.zip", backup.read_bytes()

    def refused():
        said = refusal(tmp_path / "home", "restore", bad)
        assert set(os.listdir(tmp_path)) <= {"bad.zip"}
        return said

    assert "No such file" in refused()
    for data in [b"", b"text", whole[:-200], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]]:
        bad.write_bytes(data)
        assert "is not a whole backup" in refused()
    for change, comment, cause in [
        (lambda files: files | {"tables/../../x.duckdb": b""}, None, "no home has a file"),
        (lambda files: {name: files[name] for name in files if name.endswith(".db")}, None, "it lacks tables/"),
        (lambda files: {name: files[name] for name in files if name != "catalog.db"}, None, "it lacks catalog.db"),
        (lambda files: files | {"catalog.db": b"rubbish" * 100}, None, "not a database"),
        (dict, {"files": 99}, "added or removed"),
        (dict, {"glossa_backup": None}, "did not write it"),
        (dict, {"glossa_backup": 2}, "newer format"),
    ]:
        repacked(backup, bad, change, comment)
        assert cause in refused()


@pytest.mark.parametrize("file", ["catalog.db", "turns.db", "evals.db"])
def test_a_home_or_backup_of_a_newer_release_is_refused_untouched(home, backup, tmp_path, file):
    with closing(sqlite3.connect(home / file)) as database:
        database.execute("PRAGMA user_version = 1000")
        killed = shutil.copytree(home, tmp_path / "killed")  # the change is still in its write-ahead log
    newer = repacked(backup, tmp_path / "newer.zip", lambda files: files | {file: (home / file).read_bytes()})
    before = contents(tmp_path)
    for folder in (home, killed):
        for command in [("sql", "CREATE DATABASE d"), ("ask", QUESTION), ("serve", "--port", "0")]:
            assert f"{file} has format 1000" in refusal(folder, *command)
        assert "newer Glossa" in refusal(folder, "backup", tmp_path / "b.zip")
    assert "newer Glossa" in refusal(tmp_path / "new", "restore", newer)
    assert contents(tmp_path) == before
