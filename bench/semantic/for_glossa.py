"""The workload as a semantic view."""

import shutil
import subprocess
from pathlib import Path

from driver import drive
from workload import LITERAL, OUTPUT, TPCH, Model, Query, Table, Timing


def home(model: Model) -> Path:
    return OUTPUT / f"home-{model.name}"


def glossa(model: Model, *arguments: str) -> None:
    command = ["build/release/glossa", "--home", str(home(model)), *arguments]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def tpch_files() -> list[str]:
    """Scale factor 1."""
    folder = OUTPUT / "tpch"
    if not folder.exists():
        subprocess.run(["tpchgen-cli", "parquet", "-s", "1", f"--output-dir={folder}.new"], check=True)
        Path(f"{folder}.new").rename(folder)
    return [f"{folder}/{table.name}.parquet" for table in TPCH.tables]


def create_table(table: Table) -> str:
    columns = (f"{name} {'VARCHAR' if kind == 'string' else 'INT'}" for name, kind in table.columns.items())
    return f"CREATE TABLE {table.name} ({', '.join(columns)});"


def definition(model: Model) -> str:
    tables = model.tables
    clauses = {
        "TABLES": [f"{t.name} PRIMARY KEY ({', '.join(t.key)})" for t in tables],
        "RELATIONSHIPS": [f"{t.name} ({key}) REFERENCES {parent}" for t in tables for parent, key in t.parents.items()],
        "DIMENSIONS": [f"{t.name}.{column} AS {column}" for t in tables for column in (*t.labels, *t.numbers)],
        "METRICS": [f"{t.name}.{name} AS SUM({amount})" for t in tables for name, amount in t.sums.items()],
    }
    return "CREATE SEMANTIC VIEW bench " + " ".join(f"{word} ({', '.join(items)})" for word, items in clauses.items())


def text(query: Query) -> str:
    metrics = ", ".join(name for _, name in query.metrics)
    return (
        f"SELECT * FROM SEMANTIC_VIEW(bench DIMENSIONS {query.group[1]} METRICS {metrics} "
        f"WHERE {query.limited[1]} < {LITERAL})"
    )


def measure(model: Model) -> list[Timing]:
    """In a new home, with the rows of TPC-H, or else with empty tables."""
    shutil.rmtree(home(model), ignore_errors=True)
    glossa(model, "sql", "CREATE DATABASE bench")
    if model is TPCH:
        glossa(model, "load", *tpch_files(), "--into", "bench.public")
    tables = "" if model is TPCH else "".join(map(create_table, model.tables))
    script = home(model) / "view.sql"
    script.write_text(f"USE SCHEMA bench.public; {tables} {definition(model)}")
    glossa(model, "sql", "-f", str(script))
    command = ["build/release/bench/semantic_bench", str(home(model))]
    return drive(command, model, "", [text(query) for query in model.queries])
