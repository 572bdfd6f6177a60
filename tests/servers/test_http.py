"""The server itself: starting, stopping, TLS, and requests that are too large, malformed or slow."""

import datetime
import gzip
import ipaddress
import json
import shutil
import subprocess

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from conftest import PROGRAM, glossa
from test_sql_api import ENDLESS, STATEMENTS, post, rows


def status_of(connection):
    return int(connection.recv(9999).split()[1])


def test_health_and_openapi_need_no_token_and_the_rest_does(server):
    assert requests.get(server.url + "/health").json() == {"status": "ok"}
    assert requests.head(server.url + "/health").status_code == 200
    paths = requests.get(server.url + "/openapi.json").json()["paths"]
    open_paths = {path for path, methods in paths.items() if any("security" in one for one in methods.values())}
    assert open_paths == {"/health", "/openapi.json", "/sign-in", "/session/v1/login-request"} | {
        "/",
        "/app",
        "/app/{path+}",
        "/api/web/session",
    }
    for path in paths.keys() - open_paths:
        for method in paths[path]:
            assert requests.request(method, server.url + path).json()["code"] == "390101", path


def test_unknown_routes(server):
    assert server.request("GET", "/nothing").status_code == 404
    response = server.request("DELETE", STATEMENTS + "/")
    assert (response.status_code, response.headers["Allow"]) == (405, "POST")
    assert response.headers["X-Snowflake-Request-ID"] == response.json()["request_id"]


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (200, {"Content-Encoding": "gzip"}, gzip.compress(b'{"statement": "SELECT 1"}' + b" " * 500_000)),
        (400, {}, b'{"statement": '),
        (400, {}, b"[]"),
        (400, {}, b'{"statement": 1}'),
        (400, {}, b'{"statement": "\xff"}'),
        (400, {}, b'{"statement": "SELECT 1", "timeout": -1}'),
        (400, {}, b"[" * 1_000_000),
        (400, {}, json.dumps(dict.fromkeys(map(str, range(200_000)))).encode()),
        (400, {"Content-Encoding": "gzip"}, gzip.compress(b'{"statement": "SELECT 1"}')[:-3]),
        (400, {"Content-Encoding": "gzip"}, gzip.compress(b'{"statement": "SELECT 1"}')[:14]),
        (413, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 50_000_000)),
        (413, {}, b" " * 25_000_000),
        (415, {"Content-Encoding": "br"}, b"{}"),
        (415, {"Content-Type": "text/plain"}, b"{}"),
        (431, {"X-Padding": "x" * 50_000}, b"{}"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_bodies(server, status, headers, body):
    assert server.request("POST", STATEMENTS, headers=headers, data=body).status_code == status
    assert rows(server, "SELECT 1") == [["1"]]


@pytest.mark.parametrize(
    ("status", "text"),
    [
        (400, b"\x16\x03\x01 this is not HTTP\r\n\r\n"),
        (400, b"GET /health?x=%zz HTTP/1.1\r\n\r\n"),
        (400, b"POST /health HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nxx"),
        (400, b"POST /health HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n"),
        (401, b"POST /api/v2/statements HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n" + b" " * 50_000),
        (413, b"POST /session/v1/login-request HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n" + b" " * 50_000),
        (100, b"POST /api/v2/statements HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"),
        (200, b"GET /health HTTP/1.0\r\n\r\n"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_wire(server, status, text):
    with server.connect() as connection:
        connection.sendall(text)
        assert status_of(connection) == status


def test_slow_requests_hold_up_no_one(server):
    with server.connect() as head, server.connect() as body:
        head.sendall(b"GET /health HT")
        body.sendall(b"POST /api/v2/statements HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
        assert rows(server, "SELECT 1") == [["1"]]
        assert (status_of(head), status_of(body)) == (408, 408)


def test_chunked_and_pipelined_requests(server):
    assert server.request("POST", STATEMENTS, data=iter([b'{"statement":', b'"SELECT 1"}'])).status_code == 200
    with server.connect() as connection:
        connection.sendall(b"GET /nothing HTTP/1.1\r\n\r\nGET /health HTTP/1.1\r\nConnection: close\r\n\r\n")
        answers = connection.makefile("rb").read()
    assert answers.startswith(b"HTTP/1.1 404") and b"HTTP/1.1 200" in answers


def test_overload_and_stopping(start_server, example_home, tmp_path):
    shutil.copytree(example_home, tmp_path / "home")
    server = start_server("--max-requests", "1")
    with server.send("POST", STATEMENTS, {"statement": ENDLESS, "timeout": 2}) as running:
        response = post(server, "SELECT 1")
        assert (response.status_code, response.headers["Retry-After"]) == (429, "1")
        assert requests.get(server.url + "/health").status_code == 200
        server.process.terminate()
        assert status_of(running) == 408  # it was left to reach its own limit
    assert server.process.wait(timeout=30) == 0


def test_the_first_start_prints_a_link_that_works_once(tmp_path):
    command = [PROGRAM, "--home", tmp_path, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, link = (process.stdout.readline().split()[-1] for _ in range(2))
            assert requests.get(url + "/sign-in").status_code == 401
            token = requests.get(link).text.split("GLOSSA_TOKEN=")[1].split()[0]
            assert requests.get(link).status_code == 401
            statement = {"statement": "SELECT CURRENT_ROLE()"}
            response = requests.post(url + STATEMENTS, json=statement, headers={"Authorization": f"Bearer {token}"})
            assert response.json()["data"] == [["ACCOUNTADMIN"]]
        finally:
            process.terminate()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.terminate()
        assert process.stdout.read() == ""


def test_no_plain_http_off_loopback(tmp_path):
    with pytest.raises(AssertionError, match="--behind-proxy"):
        glossa(tmp_path, "serve", "--host", "0.0.0.0", "--port", "0")


def test_a_port_that_is_taken(server, tmp_path):
    with pytest.raises(AssertionError, match="cannot listen on 127.0.0.1"):
        glossa(tmp_path, "serve", "--port", str(server.port))


def test_tls(start_server, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    now = datetime.datetime.now(datetime.UTC)
    hour = datetime.timedelta(hours=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    pem = serialization.Encoding.PEM
    files = tmp_path / "cert.pem", tmp_path / "key.pem"
    files[0].write_bytes(builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem))
    files[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))

    server = start_server("--tls-cert", files[0], "--tls-key", files[1])
    statement = {"statement": f"SELECT '{'x' * 500_000}'"}
    assert server.request("POST", STATEMENTS, json=statement, verify=files[0]).json()["data"] == [["x" * 500_000]]
    with pytest.raises(requests.ConnectionError):
        requests.get(f"http://127.0.0.1:{server.port}/health")
    with pytest.raises(AssertionError, match="as the key"):
        glossa(server.home, "serve", "--tls-cert", files[0], "--tls-key", files[0])
