"""The query tests, the planner's property test and the business questions give the same results on every engine."""

import csv
import io
import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest

from conftest import PROGRAM, ROOT, glossa

APP_TEST = Path(PROGRAM).parent / "tests" / "app_test"
BUSINESS = ROOT.parent / "shared" / "corpus" / "business"
# As a table of that engine would have them: integers are narrow, and text has the database's collation.
NATIVE_TYPES = {"NUMBER(38,0)": "integer", "FLOAT": "double precision", "TIMESTAMP_NTZ": "timestamp(6)"}


def run_app_tests(request, engine, pattern, **variables):
    """See tests/app/other_engine.h."""
    if not APP_TEST.exists():
        pytest.skip("app_test is not built: run ./dev test app")
    if engine == "postgres":
        variables |= request.getfixturevalue("postgres").environment
    if engine == "trino":
        variables["GLOSSA_TEST_TRINO"] = request.getfixturevalue("trino").uri
    done = subprocess.run(
        [APP_TEST, "--gtest_brief=1", f"--gtest_filter={pattern}"],
        env=os.environ | variables | {"GLOSSA_TEST_ENGINE": engine},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "[  PASSED  ] 0 " not in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("engine", ["postgres", "trino", "snowflake"])
def test_a_few_query_tests(request, engine):
    run_app_tests(request, engine, "*/sql_engines:*/semantic_asof_and_ranges:PlannerProperty.*", GLOSSA_PLANNER_CASES="20")


@pytest.mark.long
@pytest.mark.parametrize("engine", ["postgres", "trino", "snowflake"])
@pytest.mark.parametrize("pattern", ["Scripts/*", "FunctionTable.*", "PlannerProperty.*"])
def test_all_query_tests(request, engine, pattern):
    run_app_tests(request, engine, pattern)


def copies(home, database, tables):
    """For each table of a home: its name, what reads its columns from an array `r`, and its rows as JSON text."""
    for table in tables:

        def rows(statement, table=table):
            text = glossa(home, "--format", "csv", "sql", f"{statement} {database}.public.{table}")
            return list(csv.reader(io.StringIO(text)))[1:]

        columns = [
            f"CAST(r[{place}] AS {NATIVE_TYPES.get(kind, kind.replace('NUMBER', 'decimal'))}) AS {name.lower()}"
            for place, (name, kind, *_) in enumerate(rows("DESCRIBE TABLE"), 1)
        ]
        cells = [[cell or None for cell in row] for row in rows("SELECT * FROM")]
        yield table, ", ".join(columns), json.dumps(cells).replace("'", "''")


def copy_to_postgres(postgres, tables):
    """Gives the statements that connect to the copy, and its schema."""
    database = postgres.new_database()
    for table, columns, rows in tables:
        arrays = f"SELECT ARRAY(SELECT json_array_elements_text(e)) AS r FROM json_array_elements('{rows}') AS e"
        database.sql(f"CREATE TABLE {table} AS SELECT {columns} FROM ({arrays}) AS t; ANALYZE {table}")
    return "CREATE DATABASE vault;" + database.connection("c", "vault.public"), "public"


def copy_to_trino(trino, tables):
    schema = f"s{uuid.uuid4().hex[:8]}"
    trino.sql(f"CREATE SCHEMA memory.{schema}")
    for table, columns, rows in tables:
        arrays = f"UNNEST(CAST(JSON '{rows}' AS ARRAY(ARRAY(VARCHAR))))"
        trino.sql(f"CREATE TABLE memory.{schema}.{table} AS SELECT {columns} FROM {arrays} AS t (r)")
    return f"CREATE CONNECTION c TYPE = TRINO URI = '{trino.uri}' CATALOG = 'memory';", schema


def verdicts(home, model, schema, questions):
    glossa(home, "apply", model, "--schema", schema)
    view = model.read_text().split()[1]
    command = [PROGRAM, "--home", home, "--format", "json", "eval", questions, "--view", f"{schema}.{view}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return {case[0]: case[2:5] for case in json.loads(done.stdout)["rows"]}


@pytest.mark.parametrize("engine, copy", [("postgres", copy_to_postgres), ("trino", copy_to_trino)])
@pytest.mark.parametrize(
    "name, step", [("saas", 13), *(pytest.param(name, 1, marks=pytest.mark.long) for name in ("retail", "saas"))]
)
def test_business_questions(request, tmp_path, engine, copy, name, step):
    if not BUSINESS.exists():
        pytest.skip(f"{BUSINESS} is absent")
    here, there, questions, model = (tmp_path / part for part in ("here", "there", "questions.jsonl", "model.yaml"))
    files = sorted((BUSINESS / name / "data").glob("*.csv"))
    questions.write_text("\n".join((BUSINESS / name / "questions.jsonl").read_text().splitlines()[::step]))
    glossa(here, "load", *files, "--into", f"{name}.public")
    expected = verdicts(here, BUSINESS / name / "model.yaml", f"{name}.public", questions)
    assert sum(verdict == "right" for verdict, *_ in expected.values()) > len(expected) * 0.7

    connect, schema = copy(request.getfixturevalue(engine), copies(here, name, [file.stem for file in files]))
    glossa(there, "sql", f"{connect} CREATE DATABASE {name} FROM CONNECTION c SCHEMAS = ('{schema}')")
    model.write_text((BUSINESS / name / "model.yaml").read_text().replace("schema: PUBLIC", f"schema: {schema}"))
    assert verdicts(there, model, f"{name}.{schema}", questions) == expected
