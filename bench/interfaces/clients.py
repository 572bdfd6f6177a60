"""The ways into one served home. Each call gives the reply's text, and fails if the reply is a refusal."""

import contextlib
import http.client
import json
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path


class CommandLine:
    def __init__(self, program: str, home: Path) -> None:
        self.command = [program, "--home", str(home), "--format", "json"]

    def __call__(self, *arguments: str | Path) -> str:
        done = subprocess.run([*self.command, *arguments], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"glossa {arguments[0]} failed: {done.stdout}{done.stderr}")
        return done.stdout + done.stderr


class Server:
    """Every protocol, over one connection that stays open."""

    def __init__(self, port: int, token: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.bearer = f"Bearer {token}"
        login = {"data": {"LOGIN_NAME": "u", "AUTHENTICATOR": "PROGRAMMATIC_ACCESS_TOKEN", "TOKEN": token}}
        self.session = json.loads(self.post("/session/v1/login-request", login))["data"]["token"]

    def post(self, path: str, body: object, authorization: str = "") -> str:
        headers = {"Authorization": authorization or self.bearer, "Content-Type": "application/json"}
        self.connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status != http.HTTPStatus.OK or '"success":false' in text or '"isError":true' in text:
            raise SystemExit(f"{path} failed: {text}")
        return text

    def sql_api(self, sql: str) -> str:
        return self.post("/api/v2/statements", {"statement": sql})

    def driver(self, sql: str) -> str:
        path = f"/queries/v1/query-request?requestId={uuid.uuid4()}"
        return self.post(path, {"sqlText": sql}, f'Snowflake Token="{self.session}"')

    def mcp(self, tool: str, **arguments: object) -> str:
        call = {"name": tool, "arguments": arguments}
        return self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})


@contextlib.contextmanager
def serving(cli: CommandLine) -> Iterator[Server]:
    user = "CREATE USER u DEFAULT_ROLE = accountadmin; GRANT ROLE accountadmin TO USER u; ALTER USER u ADD PAT t"
    token = json.loads(cli("sql", user).splitlines()[-1])["rows"][0][1]
    with subprocess.Popen([*cli.command, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            server = Server(int(process.stdout.readline().rpartition(":")[2]), token)
            with contextlib.closing(server.connection):
                yield server
        finally:
            process.terminate()
