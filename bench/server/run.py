"""Loads the server: agent runs per second beside bare DuckDB, and the memory that open streams take."""

import argparse
import asyncio
import contextlib
import json
import math
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb

EXAMPLE = Path("examples/sales")
QUESTIONS = ["gross revenue by region in 2026", "net revenue by month in 2026"]
CLIENTS = 4
ROUNDS = 3
LEAST_RATIO = 0.5
MOST_MEGABYTES = 500
# Makes each order so many.
MULTIPLY = """INSERT INTO alder.sales.orders
SELECT order_id + 10000 * n, order_date, customer_id, product_id, kilos, amount, cost
FROM alder.sales.orders, (VALUES {}) AS copies (n)"""


@dataclass
class Server:
    command: list[str]
    pid: int = 0
    port: int = 0
    token: str = ""

    def run(self, *arguments: str | Path) -> str:
        return subprocess.run([*self.command, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout

    def request(self, agent: str, question: str) -> bytes:
        body = json.dumps({"messages": [{"role": "user", "content": [{"type": "text", "text": question}]}]})
        return (
            f"POST /api/v2/databases/alder/schemas/sales/agents/{agent}:run HTTP/1.1\r\n"
            f"Authorization: Bearer {self.token}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) * 1024 / 1e6


@contextlib.contextmanager
def serving(program: str, home: Path) -> Iterator[Server]:
    server = Server([program, "--home", str(home), "--format", "json"])
    server.run("load", *EXAMPLE.glob("data/*.csv"), "--into", "alder.sales")
    server.run("apply", EXAMPLE)
    user = "CREATE USER u DEFAULT_ROLE = accountadmin; GRANT ROLE accountadmin TO USER u; ALTER USER u ADD PAT t"
    server.token = json.loads(server.run("sql", user).splitlines()[-1])["rows"][0][1]
    with subprocess.Popen([*server.command, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            server.pid, server.port = process.pid, int(process.stdout.readline().rpartition(":")[2])
            yield server
        finally:
            process.terminate()


async def read_run(reader: asyncio.StreamReader) -> None:
    text = await reader.readuntil(b"\r\n0\r\n\r\n")
    if b"event: response.table" not in text or b"event: error" in text:
        raise SystemExit(f"a run went wrong: {text[-2000:]!r}")


async def runs_per_second(server: Server, question: str, seconds: float) -> float:
    request = server.request("assistant", question)
    start = time.perf_counter()

    async def client() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port, limit=1 << 20)
        count = 0
        while time.perf_counter() < start + seconds:
            writer.write(request)
            await read_run(reader)
            count += 1
        writer.close()
        return count

    return sum(await asyncio.gather(*(client() for _ in range(CLIENTS)))) / (time.perf_counter() - start)


def queries_per_second(database: duckdb.DuckDBPyConnection, sql: str, seconds: float) -> float:
    start = time.perf_counter()

    def client(cursor: duckdb.DuckDBPyConnection) -> int:
        count = 0
        while time.perf_counter() < start + seconds:
            cursor.execute(sql).fetchall()
            count += 1
        return count

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, [database.cursor() for _ in range(CLIENTS)])) / (time.perf_counter() - start)


def medians(*measures: Callable[[], float]) -> list[float]:
    """They take turns, and the first round warms up."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS + 1)]
    return [statistics.median(figures) for figures in zip(*rounds[1:], strict=True)]


def compare(server: Server, database: duckdb.DuckDBPyConnection, question: str, seconds: float) -> float:
    answer = json.loads(server.run("ask", question))
    figures = zip(database.execute(answer["sql"]).fetchall(), answer["rows"], strict=True)
    if not all(math.isclose(theirs[-1], ours[-1]) for theirs, ours in figures):
        raise SystemExit(f"DuckDB gives other rows for '{question}'")
    bare, served = medians(
        lambda: queries_per_second(database, answer["sql"], seconds),
        lambda: asyncio.run(runs_per_second(server, question, seconds)),
    )
    orders = database.execute("SELECT count(*) FROM alder.sales.orders").fetchall()[0][0]
    print(f"| {question} | {orders:,} | {bare:.0f} | {served:.0f} | {served / bare:.2f} |", flush=True)
    return served / bare


def measure_runs(server: Server, folder: Path, seconds: float) -> float:
    """The lowest ratio."""
    print("| Question | Orders | DuckDB, queries/s | Glossa, runs/s | Ratio |\n|---|--:|--:|--:|--:|")
    with duckdb.connect(folder / "alder.duckdb", config={"autoinstall_known_extensions": False}) as database:
        database.execute("CREATE SCHEMA sales")
        for file in EXAMPLE.glob("data/*.csv"):
            database.execute(f"CREATE TABLE sales.{file.stem} AS FROM '{file}'")
        ratios = [compare(server, database, question, seconds) for question in QUESTIONS]
        multiply = MULTIPLY.format(", ".join(f"({n})" for n in range(1, 3000)))
        server.run("sql", multiply)
        database.execute(multiply + "; CHECKPOINT")
        return min(ratios + [compare(server, database, question, seconds) for question in QUESTIONS])


async def measure_streams(server: Server, count: int) -> float:
    """Peak megabytes, with a model that answers no run until all of them are waiting for it."""
    all_waiting = asyncio.Barrier(count)
    answered = 0

    async def model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal answered
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
        await all_waiting.wait()
        answered += 1
        reply = json.dumps({"choices": [{"delta": {"content": "Hello."}, "finish_reason": "stop"}]})
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
        writer.write(f"data: {reply}\n\ndata: [DONE]\n\n".encode())
        writer.close()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port, limit=1 << 20)
        with contextlib.closing(writer):
            writer.write(server.request("patient", QUESTIONS[0]))
            await read_run(reader)
            if answered == 0:
                raise SystemExit("a run ended before all were waiting for the model")

    async with await asyncio.start_server(model, "127.0.0.1", 0, backlog=count) as listening:
        uri = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1"
        specification = (EXAMPLE / "agent.sql").read_text().split("$$")[1] + "models: {orchestration: slow}"
        server.run(
            "sql",
            f"CREATE CONNECTION slow TYPE = OPENAI_COMPATIBLE URI = '{uri}' MODEL = 'slow';"
            f"CREATE AGENT alder.sales.patient FROM SPECIFICATION $${specification}$$",
        )
        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(count))), 300)
    print(f"{count:,} agent runs streaming at once: {server.peak_megabytes():.0f} MB at the peak\n", flush=True)
    return server.peak_megabytes()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench server", description=__doc__)
    parser.add_argument("--program", default="build/release/glossa")
    parser.add_argument("--streams", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=2, help="of each round")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with tempfile.TemporaryDirectory() as name:
        with serving(options.program, Path(name) / "streams") as server:
            megabytes = asyncio.run(measure_streams(server, options.streams))
        with serving(options.program, Path(name) / "runs") as server:
            ratio = measure_runs(server, Path(name), options.seconds)
    if megabytes > MOST_MEGABYTES or ratio < LEAST_RATIO:
        raise SystemExit(f"The targets are {MOST_MEGABYTES} MB and a ratio of {LEAST_RATIO}.")


if __name__ == "__main__":
    main()
