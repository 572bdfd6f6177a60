"""Times Glossa and its peers side by side, and prints the tables of docs/performance.md."""

import argparse
import math
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import duckdb

import for_cube
import for_glossa
import for_malloy
import for_metricflow
from workload import LITERAL, OUTPUT, TPCH, Model, Query, Timing, wide_model

COMPILERS: dict[str, Callable[[Model], Sequence[Timing | None]]] = {
    "Glossa": for_glossa.measure,
    "Cube": for_cube.measure,
    "Malloy": for_malloy.measure,
    "MetricFlow": for_metricflow.measure,
}
PEERS = list(COMPILERS)[1:]
BY_HAND = "By hand"
UNGUARDED = "By hand, all optimizers"
RUNS = 15
SECONDS_OF_RUNS = 6.0  # a slow statement stops early, after two runs at least


def faulty_optimizers() -> str:
    """Those that Glossa switches off."""
    return str(re.findall(r'kFaultyOptimizers =\s+"(.*)"', Path("src/engines/duckdb.cpp").read_text())[0])


def open_tpch() -> duckdb.DuckDBPyConnection:
    """The files that Glossa loaded, under the names that its SQL uses and under their tables' names."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for path in for_glossa.home(TPCH).glob("tables/*.duckdb"):
        database.execute(f"ATTACH '{path}' AS {path.stem} (READ_ONLY)")
        rows = f"FROM {path.stem}.main.rows"
        table = next(table for table in TPCH.tables if table.key[0].upper() in database.sql(rows).columns)
        database.execute(f"CREATE VIEW {table.name} AS {rows}")
    return database


def run_sql(database: duckdb.DuckDBPyConnection, query: Query, statements: dict[str, str]) -> dict[str, float]:
    """Median seconds. The statements take turns, and each result must equal that of the first."""
    statements = {BY_HAND: query.by_hand, UNGUARDED: query.by_hand} | statements
    times: dict[str, list[float]] = {name: [] for name in statements}
    for run in range(RUNS + 1):
        expected: list[tuple[str, float]] = []
        for name, sql in statements.items():
            if run > 2 and sum(times[name]) > SECONDS_OF_RUNS:
                continue
            database.execute("SET disabled_optimizers = ?", ["" if name == UNGUARDED else faulty_optimizers()])
            start = time.perf_counter()
            rows = database.execute(sql.replace(LITERAL, str(query.run_with + run))).fetchall()
            times[name].append(time.perf_counter() - start)
            cells = [(row[0], float(cell)) for row in sorted(rows) for cell in row[1:]]
            expected = expected or cells
            if not all(a[0] == b[0] and math.isclose(a[1], b[1]) for a, b in zip(cells, expected, strict=True)):
                raise SystemExit(f"{name} gives other rows for '{query.title}'")
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def milliseconds(seconds: float | None) -> str:
    return "n/a" if seconds is None else f"{float(f'{seconds * 1000:.3g}'):g}"


def print_table(title: str, columns: Sequence[str], rows: dict[Query, dict[str, float]]) -> None:
    print(f"\n| {title}, ms | {' | '.join(columns)} | Glossa ÷ fastest peer |\n|---{'|--:' * (len(columns) + 1)}|")
    for query, seconds in rows.items():
        peers = [taken for name, taken in seconds.items() if name in PEERS]
        ratio = f"{seconds['Glossa'] / min(peers):.3f}" if peers else "n/a"
        print(f"| {query.title} | {' | '.join(milliseconds(seconds.get(name)) for name in columns)} | {ratio} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench semantic", description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--compile-only", action="store_true", help="do not run the SQL")
    options = parser.parse_args()
    names = ["Glossa", *options.peers]
    OUTPUT.mkdir(parents=True, exist_ok=True)

    compiled: dict[Query, dict[str, Timing]] = {}
    for model in (TPCH, wide_model()):
        for name in names:
            for query, timing in zip(model.queries, COMPILERS[name](model), strict=True):
                if timing:
                    compiled.setdefault(query, {})[name] = timing
                    (OUTPUT / f"{query.title} - {name}.sql").write_text(timing.sql)
    seconds = {query: {name: t.seconds for name, t in timings.items()} for query, timings in compiled.items()}
    print_table("Compiling", names, seconds)
    firsts = (f"{query.title} {milliseconds(timings['Glossa'].first_seconds)}" for query, timings in compiled.items())
    print(f"\nGlossa's first time, which loads the view and reads the data, ms: {'; '.join(firsts)}")
    if options.compile_only:
        return
    with open_tpch() as database:
        seconds = {
            query: run_sql(database, query, {name: timing.sql for name, timing in timings.items()})
            for query, timings in compiled.items()
            if query.by_hand
        }
    print_table("Running", [UNGUARDED, BY_HAND, *names], seconds)


if __name__ == "__main__":
    main()
