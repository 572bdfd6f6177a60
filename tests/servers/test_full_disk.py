"""Writes with too little room give an error that says so, and work once there is room."""

import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

import conftest
from changes import CHANGES, Sync, check_files
from conftest import Server, attempt, glossa
from served_writes import ServedWrites

NO_ROOM = re.compile("No space left|disk is full|File too large")
FEW = [0, 70_000]
MANY = [0, *(4096 * pages for pages in (1, 4, 8, 9, 12, 16, 17, 18, 20, 24, 32, 48, 64, 80, 96, 128, 160, 256, 512))]
rooms = pytest.mark.parametrize("rooms", [FEW, pytest.param(MANY, marks=pytest.mark.long)], ids=["few", "many"])


class SmallDisk:
    """A tmpfs in a mount namespace of its own, which takes no privilege and ends with the process that holds it."""

    def __init__(self, folder):
        script = 'mount -t tmpfs -o size=64m tmpfs "$0" && echo mounted && cat'
        command = ["sh", "-c", 'exec unshare --map-root-user --mount sh -c "$0" "$1"', script, folder]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if (said := self.holder.stdout.readline()) != b"mounted\n":
            self.close()
            pytest.skip(f"no tmpfs can be mounted: {said.decode()}")
        self.launcher = f"exec nsenter --target {self.holder.pid} --user --mount --preserve-credentials"
        self.seen_from_here = Path(f"/proc/{self.holder.pid}/root{folder}")

    def leave(self, room, _process=None):
        with (self.seen_from_here / "ballast").open("wb") as ballast:
            if room is not None:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(self.seen_from_here).free - room)

    def close(self):
        self.holder.communicate()


class FileLimit:
    """No file may be written past the room."""

    def __init__(self, folder):
        self.seen_from_here, self.limit = folder, folder / "limit"
        self.launcher = f"trap '' XFSZ; exec prlimit --fsize=$(cat '{self.limit}'):"
        self.leave(None)

    def leave(self, room, process=None):
        self.limit.write_text("unlimited" if room is None else str(room))
        if process:
            most = resource.RLIM_INFINITY
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (most if room is None else room, most))

    def close(self):
        pass


@pytest.fixture(params=[SmallDisk, FileLimit])
def disk(request, example_home, tmp_path, monkeypatch):
    """Holds `disk.home`, and the program runs on it."""
    (tmp_path / "disk").mkdir()
    made = request.param(tmp_path / "disk")
    made.table_files = lambda: set(os.listdir(made.seen_from_here / "home" / "tables"))
    made.home = tmp_path / "disk" / "home"
    shutil.copytree(example_home, made.seen_from_here / "home")
    program = tmp_path / "glossa"
    program.write_text(f"#!/bin/sh\n{made.launcher} '{conftest.PROGRAM}' \"$@\"\n")
    program.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(conftest, "PROGRAM", program)
        yield made
    try:
        check_files(shutil.copytree(made.seen_from_here / "home", tmp_path / "copy"))
    finally:
        made.close()


@rooms
@pytest.mark.parametrize("kind", CHANGES)
def test_a_command_fails_whole(disk, tmp_path, kind, rooms):
    change = kind(disk.home, tmp_path)
    for n, room in enumerate(rooms, 1):
        command, files = change.prepare(n), disk.table_files()
        disk.leave(room)
        done = attempt(disk.home, *command)
        disk.leave(None)
        if done.returncode or room == 0:
            assert done.returncode == 1 and NO_ROOM.search(done.stderr), (room, done.stderr)
            assert disk.table_files() <= files
            # A sync that fails keeps the batches that it has stored.
            assert change.generation() in ((n - 1, n) if kind is Sync else (n - 1,)), (room, done.stderr)
            glossa(disk.home, *command)
        assert change.generation() == n, room


@rooms
def test_a_server_refuses_writes_and_then_goes_on(disk, rooms):
    server = Server(disk.home)
    try:
        writes = ServedWrites(server)
        for room in rooms:
            for write in (writes.insert, writes.converse):
                disk.leave(room, server.process)
                refused = next(response for _ in range(2000) if not (response := write(server)).ok)
                assert NO_ROOM.search(refused.text), (room, refused.text)
                disk.leave(None, server.process)
                response = write(server)
                assert response.ok, response.text
            writes.check(server)
    finally:
        server.stop()
