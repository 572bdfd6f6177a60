"""Times whole processes: the first answer beside Malloy's first SQL, and a large result beside DuckDB's own CLI."""

import argparse
import gzip
import http.client
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

QUESTION = "What was gross revenue by region in 2026?"
MALLOY = {
    "columns": {
        "orders": {"order_id": "number", "order_date": "date", "customer_id": "number", "amount": "number"},
        "customers": {"customer_id": "number", "region": "string"},
    },
    "definition": """source: customers is db.table('customers') extend { primary_key: customer_id }
        source: orders is db.table('orders') extend {
          join_one: customers with customer_id; measure: gross_revenue is sum(amount) }""",
    "queries": ["run: orders -> { group_by: customers.region; aggregate: gross_revenue; where: order_date = @2026 }"],
    "seconds": 0,
}
ROWS = """COPY (SELECT i AS id, DATE '2020-01-01' + (i % 2000)::INT AS day,
  TIMESTAMP '2020-01-01' + to_seconds(i * 37) AS seen, 'customer ' || hash(i) % 100000 AS customer,
  (hash(i + 1) % 1000000 / 100)::DECIMAL(12, 2) AS amount, hash(i + 2) % 100000 / 7 AS weight,
  CASE WHEN i % 3 > 0 THEN 'Deliver to gate ' || i % 97 || ', then ring' END AS note FROM range({}) AS t (i)) TO '{}'"""
QUERY = "SELECT * FROM big.data.wide"
DUCKDB = ["duckdb", "-no-init", "-cmd", "SET autoinstall_known_extensions = false"]
DUCKDB_MODES = {"csv": "-csv", "json": "-json", "table": "-column"}


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} | {self.cpu_seconds * 1000:,.0f} | {self.mebibytes:.0f}"


def run(command: list[str], output: Path, given: str = "") -> Cost:
    with output.open("wb") as out:
        start = time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, text=True) as process:
            assert process.stdin
            with process.stdin:
                process.stdin.write(given)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{command} failed")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def medians(rounds: int, *measures: Callable[[], Cost]) -> list[Cost]:
    """They take turns."""
    taken = zip(*([vars(measure()).values() for measure in measures] for _ in range(rounds)), strict=True)
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in taken]


def measure_start(glossa: list[str], folder: Path) -> bool:
    run([*glossa, "demo"], folder / "demo")
    ours, theirs = medians(
        11,
        partial(run, [*glossa, "ask", QUESTION], folder / "answer"),
        partial(run, ["node", "bench/semantic/peers.cjs", "malloy"], folder / "sql", json.dumps(MALLOY)),
    )
    if not all("GROUP BY" in (folder / name).read_text() for name in ("answer", "sql")):
        raise SystemExit("there was no answer")
    print("| From process start to exit | ms | CPU, ms | Peak MiB |\n|---|--:|--:|--:|")
    print(f"| Glossa, to its answer | {ours} |\n| Malloy, to its first SQL | {theirs} |")
    time_share, memory_share = ours.seconds / theirs.seconds, ours.mebibytes / theirs.mebibytes
    print(
        f"| Glossa ÷ Malloy | {time_share:.3f} | {ours.cpu_seconds / theirs.cpu_seconds:.3f} | {memory_share:.2f} |\n"
    )
    return time_share <= 1 / 8 and memory_share < 1 / 2


def fetch_over_api(glossa: list[str], token: str, encoding: str, rows: int) -> Cost:
    """From a new server, until the last partition has arrived. The CPU time is the server's."""
    with subprocess.Popen([*glossa, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            link = http.client.HTTPConnection("127.0.0.1", int(server.stdout.readline().rpartition(":")[2]))

            def request(method: str, path: str, body: str | None = None) -> bytes:
                link.request(method, path, body, {"Authorization": f"Bearer {token}", "Accept-Encoding": encoding})
                return link.getresponse().read()

            start = time.perf_counter()
            first = json.loads(request("POST", "/api/v2/statements", json.dumps({"statement": QUERY})))
            for number in range(1, len(first["resultSetMetaData"]["partitionInfo"])):
                last = request("GET", f"{first['statementStatusUrl']}?partition={number}")
            seconds = time.perf_counter() - start
            if json.loads(gzip.decompress(last) if encoding == "gzip" else last)["data"][-1][0] != str(rows - 1):
                raise SystemExit("the SQL API did not give every row")
            ticks = Path(f"/proc/{server.pid}/stat").read_text().split()[13:15]
            peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
            return Cost(seconds, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1024)
        finally:
            server.terminate()


def measure_result(glossa: list[str], folder: Path, rows: int, rounds: int) -> bool:
    out = folder / "out"
    run([*DUCKDB, "-c", ROWS.format(rows, folder / "wide.parquet")], out)
    run([*glossa, "load", str(folder / "wide.parquet"), "--into", "big.data"], out)
    user = "CREATE USER u DEFAULT_ROLE = accountadmin; GRANT ROLE accountadmin TO USER u; ALTER USER u ADD PAT t"
    run([*glossa, "--format", "json", "sql", user], out)
    token = json.loads(out.read_text().splitlines()[-1])["rows"][0][1]
    table = max((folder / "home" / "tables").glob("*.duckdb"), key=lambda file: file.stat().st_size)

    print(f"| {rows:,} rows of 7 columns | Glossa, ms | CPU, ms | Peak MiB | DuckDB, ms | CPU, ms | Peak MiB | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for name, mode in DUCKDB_MODES.items():
        ways = {f"CLI, {name}": partial(run, [*glossa, "--format", name, "sql", QUERY], out)}
        for encoding in ["identity", "gzip"] if name == "json" else []:
            ways[f"SQL API, {encoding}"] = partial(fetch_over_api, glossa, token, encoding, rows)
        peer = partial(run, [*DUCKDB, mode, "-readonly", str(table), "-c", 'SELECT * FROM "rows"'], out)
        theirs, *costs = medians(rounds, peer, *ways.values())
        for way, ours in zip(ways, costs, strict=True):
            ratios.append(ours.seconds / theirs.seconds)
            print(f"| {way} | {ours} | {theirs} | {ratios[-1]:.2f} |", flush=True)
    return max(ratios) <= 2


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench processes", description=__doc__)
    parser.add_argument("--program", default="build/release/glossa")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="for the large result")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        glossa = [options.program, "--home", f"{name}/home"]
        met = [measure_start(glossa, Path(name)), measure_result(glossa, Path(name), options.rows, options.rounds)]
    if not all(met):
        raise SystemExit("The targets are an eighth of Malloy's time, half its memory, and twice DuckDB's time.")


if __name__ == "__main__":
    main()
