"""Engines that vanish, stall or answer rubbish give a clear error, and the next request works."""

import contextlib
import json
import select
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from conftest import Server
from remote_shop import Home

TOTAL = "SELECT SUM(amount) FROM orders"


@contextlib.contextmanager
def serving(peer):
    peer.daemon_threads = True
    threading.Thread(target=peer.serve_forever, args=[0.01]).start()
    with peer:
        try:
            yield peer
        finally:
            peer.shutdown()


class Relay(socketserver.BaseRequestHandler):
    """Passes bytes to a real engine and back. The server's `fault` alters what comes back, and None hangs up."""

    def handle(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.engine_port)) as engine:
            while True:
                source = select.select([self.request, engine], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is self.request:
                    engine.sendall(data)
                    continue
                for piece in self.server.fault(data):
                    if piece is None:
                        return
                    self.request.sendall(piece)


def faithful(data):
    return [data]


@contextlib.contextmanager
def relayed(shop):
    """The relay that a shop's connection now goes through, and a function that asks a server on its home."""
    properties = {row[0]: row[1] for row in shop.home.sql("DESCRIBE CONNECTION c")}
    uri = urlsplit(properties["URI"])
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)) as relay:
        relay.engine_port, relay.fault = uri.port, faithful
        address = uri._replace(netloc=f"127.0.0.1:{relay.server_address[1]}").geturl()
        plain = "SSLMODE = 'disable' MAX_CONNECTIONS = 1" if uri.scheme == "postgresql" else ""
        shop.home.sql(f"ALTER CONNECTION c SET URI = '{address}' {plain}")
        server = Server(shop.home.path)

        def ask(seconds=50):
            database, schema = shop.home.schema.upper().split(".")
            body = {"statement": TOTAL, "database": database, "schema": schema, "timeout": seconds}
            reply = server.request("POST", "/api/v2/statements", json=body).json()
            return reply.get("data") or reply["message"]

        try:
            yield relay, ask
        finally:
            server.stop()


def test_an_engine_that_vanishes_stalls_or_babbles(remote):
    with relayed(remote) as (relay, ask):
        assert ask() == [["35.50"]]
        for fault, seconds, complaint in [
            (lambda data: [None], 50, "connection C: "),
            (lambda data: [data[: len(data) // 2], None], 50, "connection C: "),
            (lambda data: [b"<html>Try again later</html>\r\n\r\n", None], 50, "connection C: "),
            (lambda data: [], 1, "limit of 1 s"),
        ]:
            relay.fault = fault
            assert complaint in ask(seconds)
            relay.fault = faithful
            assert ask() == [["35.50"]]


def test_a_postgres_that_sends_no_number_for_a_number(on_postgres):
    with relayed(on_postgres) as (relay, ask):
        for rubbish in (b"3x.50", b"3.5.0", b"-----", b'1,"a"'):
            relay.fault = lambda data, rubbish=rubbish: [data.replace(b"35.50", rubbish)]
            assert "connection C: the server sent a value that cannot be read as NUMBER" in ask()
        relay.fault = faithful
        assert ask() == [["35.50"]]


class Pages(BaseHTTPRequestHandler):
    """Answers each request with the status and JSON that the server's `answer` gives for its path and body."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, page = self.server.answer(self.path, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(page).encode())

    do_POST = do_DELETE = do_GET


@pytest.fixture
def peer():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Pages)) as peer:
        peer.uri = f"http://127.0.0.1:{peer.server_port}"
        yield peer


FINISHED = {"stats": {"state": "FINISHED"}}
LISTING = [{"name": f"c{i}", "type": "varchar"} for i in range(5)]


@pytest.mark.parametrize(
    ("last_page", "complaint"),
    [
        (FINISHED, None),
        ({"stats": {"state": "RUNNING"}}, "ended before the query had finished"),
        ({"stats": {"state": "FAILED"}, "error": {"message": "a worker is lost"}}, "connection C: a worker is lost"),
        (FINISHED | {"data": [[]]}, "not in Trino's form"),
        ("<html>", "is not a page of a result"),
    ],
)
def test_a_trino_that_is_busy_or_breaks_off(peer, tmp_path, last_page, complaint):
    first_page = {"stats": {}, "columns": LISTING, "data": [["public", "t", "n", "bigint", None]], "nextUri": "/v1/2"}
    answers = [(503, ""), (200, first_page), (502, ""), (200, last_page), (204, "")]
    peer.answer = lambda *_: answers.pop(0)
    home = Home(tmp_path / "home")
    script = f"""CREATE CONNECTION c TYPE = TRINO URI = '{peer.uri}';
        CREATE DATABASE shop FROM CONNECTION c; SELECT table_name FROM information_schema.tables"""
    assert complaint in home.refusal(script) if complaint else home.sql(script) == [["T"]]


def test_a_trino_whose_values_are_rubbish(peer, tmp_path):
    # Each column is named for its type, with a value that it may have and others that it may not.
    kinds = {
        "bigint": (7, "", "seven", "1-1"),
        "boolean": (True, "maybe", 2),
        "double": (1.5, "1.5x"),
        "date": ("2026-01-05", "2026-02-30", "soon", ""),
        "time": ("07:08:09", "noon"),
        "json": ("[1]", "{unquoted: 1}", "[1", ""),
        "timestamp with time zone": ("2026-01-05 01:02:03 UTC", "2026-01-05 01:02:03 No/Where"),
    }
    tables = FINISHED | {"columns": LISTING, "data": [["public", "t", kind, kind, False] for kind in kinds]}
    pages = {}
    peer.answer = lambda path, body: (200, tables if "information_schema" in body else pages[path])
    home = Home(tmp_path / "home")
    home.sql(f"CREATE CONNECTION c TYPE = TRINO URI = '{peer.uri}'; CREATE DATABASE shop FROM CONNECTION c")
    for kind, (good, *rubbish) in kinds.items():
        query = f'SELECT "{kind if " " in kind else kind.upper()}" FROM t'
        page = FINISHED | {"columns": [{"name": "c0", "type": kind}]}
        for value in rubbish:
            pages["/v1/statement"] = page | {"data": [[good], [value]]}
            assert "connection C: the server sent a value that cannot be read as" in home.refusal(query)
        pages["/v1/statement"] = page | {"data": [[good]]}
        assert len(home.sql(query)) == 1

    pages = {"/v1/statement": {"stats": {}, "data": [[good]], "nextUri": "/v1/2"}, "/v1/2": page}
    assert "not in Trino's form" in home.refusal(query)
    tables["columns"] = LISTING[:2]
    assert "other columns than were selected" in home.refusal("ALTER DATABASE shop REFRESH")


@pytest.mark.parametrize(
    ("second_partition", "complaint"),
    [
        ((200, {"data": [["-1"]]}), None),
        ((200, {"data": []}), "the result lacks some of its rows"),
        ((200, {"data": [["soon"]]}), "cannot be read as DATE"),
        ((200, {"data": [[1]]}), "not in the form of Snowflake's SQL API"),
        ((200, {"data": [["1"]], "code": "391908"}), "was cut short"),
        ((500, "<html>"), "its status was 500"),
        ((422, {"message": "the result has expired"}), "connection C: the result has expired"),
    ],
)
def test_a_snowflake_that_breaks_off(peer, tmp_path, second_partition, complaint):
    def result(types, rows, partitions=1):
        columns = [{"name": "D", "type": kind} for kind in types]
        about = {"rowType": columns, "numRows": len(rows) * partitions, "partitionInfo": [{}] * partitions}
        return 200, {"statementHandle": "query", "resultSetMetaData": about, "data": rows}

    answers = {
        "listing": result(["text"] * 5, [["PUBLIC", "T", "D", "DATE", None]]),
        "probe": result(["date"], []),
        "query": result(["date"], [["1"]], partitions=2),
        "query?partition=1": second_partition,
    }

    def answer(path, body):
        handle = "listing" if "information_schema" in body else "probe" if "LIMIT 0" in body else "query"
        return (202, {"statementHandle": handle}) if body else answers[path.rpartition("/")[2]]

    peer.answer = answer
    home = Home(tmp_path / "home")
    script = f"""CREATE CONNECTION c TYPE = SNOWFLAKE URI = '{peer.uri}';
        CREATE DATABASE shop FROM CONNECTION c; SELECT d FROM shop.public.t"""
    assert complaint in home.refusal(script) if complaint else home.sql(script) == [["1970-01-02"], ["1969-12-31"]]
