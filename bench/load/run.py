"""Times `glossa load` beside bare DuckDB, and takes the peak memory of both, on files of two sizes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROWS = """SELECT i AS order_id, DATE '2020-01-01' + (i % 2000)::INT AS order_date, hash(i) % 100000 AS customer_id,
    ['open', 'paid', 'void'][1 + i % 3] AS status, ((hash(i, 1) % 1000000) / 100)::DECIMAL(9, 2) AS amount,
    1 + i % 9 AS quantity, md5(i::VARCHAR) AS note FROM range({}) AS t(i)"""
# Each runs in a process of its own, so that this one stays small: a child's peak starts at its parent's.
RUN_SQL = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('SET enable_progress_bar = false;' + sys.argv[2])"
WRITE_WORKBOOK = """import duckdb, sys, xlsxwriter
with xlsxwriter.Workbook(sys.argv[1], {"default_date_format": "yyyy-mm-dd"}) as book:
    sheet, rows = book.add_worksheet(), duckdb.sql(sys.argv[2])
    for number, row in enumerate([rows.columns, *rows.fetchall()]):
        sheet.write_row(number, 0, row)"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:>10.1f}{self.cpu_seconds:>8.1f}{self.megabytes:>9.0f}"


def cost(*command: str | Path) -> Cost:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(program: str, kind: str, rows: int, folder: Path) -> str:
    path, query = folder / f"orders.{kind}", ROWS.format(rows)
    if kind == "xlsx":
        cost(sys.executable, "-c", WRITE_WORKBOOK, path, query)
    else:
        form = "json" if kind == "jsonl" else kind
        cost(sys.executable, "-c", RUN_SQL, ":memory:", f"COPY ({query}) TO '{path}' (FORMAT {form})")
    ours = cost(program, "--home", folder / "home", "load", path, "--into", "shop.sales")
    line = f"{kind:<8}{rows:>12,}{path.stat().st_size / 1e6:>9.0f}{ours}"
    if kind == "xlsx":  # DuckDB needs an extension for it
        return line
    bare = cost(sys.executable, "-c", RUN_SQL, folder / "bare.duckdb", f"CREATE TABLE t AS FROM '{path}'")
    return line + f"{bare}{ours.seconds / bare.seconds:>8.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/release/glossa")
    parser.add_argument("--rows", type=int, default=4_000_000, help="of the larger files; a workbook gets 1 in 16")
    parser.add_argument("--kinds", nargs="+", default=["csv", "parquet", "jsonl", "xlsx"])
    options = parser.parse_args()
    costs = "".join(f"{name + ' s':>10}{'CPU s':>8}{'peak MB':>9}" for name in ("Glossa", "DuckDB"))
    print(f"{'file':<8}{'rows':>12}{'MB':>9}{costs}{'ratio':>8}")
    for kind in options.kinds:
        most = options.rows // 16 if kind == "xlsx" else options.rows
        for rows in (most // 4, most):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(options.program, kind, rows, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
