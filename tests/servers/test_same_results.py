"""The query tests, the planner's property test and the business questions give the same results on every engine."""

import csv
import io
import json
import os
import re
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


@pytest.mark.parametrize("engine", ["postgres", "snowflake"])
def test_a_few_query_tests(request, engine):
    run_app_tests(
        request, engine, "*/sql_engines:*/semantic_asof_and_ranges:PlannerProperty.*", GLOSSA_PLANNER_CASES="20"
    )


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
        cells = [
            [re.sub(r"^(\d{4}-\d\d-\d\d)T", r"\1 ", cell) or None for cell in row] for row in rows("SELECT * FROM")
        ]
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


COPIERS = {"postgres": copy_to_postgres, "trino": copy_to_trino}


@pytest.mark.parametrize(
    "engine, name, step",
    [
        ("postgres", "saas", 13),
        *(pytest.param(engine, name, 1, marks=pytest.mark.long) for engine in COPIERS for name in ("retail", "saas")),
    ],
)
def test_business_questions(request, tmp_path, engine, name, step):
    if not BUSINESS.exists():
        pytest.skip(f"{BUSINESS} is absent")
    here, there, questions, model = (tmp_path / part for part in ("here", "there", "questions.jsonl", "model.yaml"))
    files = sorted((BUSINESS / name / "data").glob("*.csv"))
    questions.write_text("\n".join((BUSINESS / name / "questions.jsonl").read_text().splitlines()[::step]))
    glossa(here, "load", *files, "--into", f"{name}.public")
    expected = verdicts(here, BUSINESS / name / "model.yaml", f"{name}.public", questions)
    assert sum(verdict == "right" for verdict, *_ in expected.values()) > len(expected) * 0.7

    tables = copies(here, name, [file.stem for file in files])
    connect, schema = COPIERS[engine](request.getfixturevalue(engine), tables)
    glossa(there, "sql", f"{connect} CREATE DATABASE {name} FROM CONNECTION c SCHEMAS = ('{schema}')")
    model.write_text((BUSINESS / name / "model.yaml").read_text().replace("schema: PUBLIC", f"schema: {schema}"))
    assert verdicts(there, model, f"{name}.{schema}", questions) == expected


# Types that an engine's own tables have and Glossa's lack: narrow integers, short floats, padded and bounded text.
NATIVE_COLUMNS = """s smallint, i integer, b bigint, r real, n decimal(5, 2), w decimal(30, 10), c char(3), v varchar(4),
    d date, t timestamp(3)"""
NATIVE_ROWS = """
    (SMALLINT '32767', 2147483647, 9000000000000000000, REAL '0.1', 999.99, 0.0000000001, 'a', 'abcd', DATE '2024-12-30',
      TIMESTAMP '2024-12-29 23:59:59.999'),
    (SMALLINT '-32768', -2147483648, 9000000000000000000, REAL '2.5', -0.05, 12345678901234.5, 'B', 'a ', DATE '2021-01-03',
      TIMESTAMP '1969-12-31 23:59:59.5'),
    (SMALLINT '3', 2, -7, REAL '-2.5', 2.5, -2.5, 'a', 'É', DATE '2024-02-29', TIMESTAMP '2024-03-31 02:30:00'),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"""
OF_NATIVE_ROWS = [
    "s + s, s * s, i + i, i * i, s - i, n * n * n, n + i, w + n, w * n, b + b",
    "-s, -i, ABS(s), ABS(i), s % -1, i % 7, b % 4, n % 2, MOD(s, 2), SIGN(s), BITAND(s, i), BITXOR(s, 1)",
    "s / 2, i / s, 1 / n, w / 3, r / 3, r * 3, r = 0.1, DIV0(s, 0), FLOOR(s / 2), CEIL(n), FLOOR(w)",
    "ROUND(n), ROUND(n, 1), ROUND(r), ROUND(s, -1), ROUND(i, -1), TRUNC(n, 1), n::INT, r::INT, w::NUMBER(20, 2)",
    "s::VARCHAR, n::VARCHAR, w::VARCHAR, r::VARCHAR, t::VARCHAR, d::VARCHAR, COALESCE(s, 0.5), IFF(s > 0, s, n) || ''",
    "c || '|', LENGTH(c), c = 'a', c = 'a ', v = 'a', v || v, LPAD(v, 6, '.'), COALESCE(v, 'longer'), c LIKE 'a', c < v",
    "GREATEST(v, 'abcde'), LEAST(c, v), UPPER(v), REPLACE(v, 'a', 'xyz'), LEFT(v, s % 4 + 1), SUBSTR(v, s % 2 + 1, 2)",
    "DATEADD(day, s + 1, d), d + s % 5, d - DATE '2024-01-01', DATEADD(month, s % 3 * 2, t), DATEADD(millisecond, 1, t)",
    "DATE_TRUNC(week, d), DATE_TRUNC(week, t), WEEK(d), YEAROFWEEK(d), DAYOFWEEK(t), t::DATE, t::TIME, t < d, SECOND(t)",
    "YEAR(d) / 100, YEAR(d) * 100 + MONTH(d), DATEDIFF(second, t, d), DATEDIFF(day, t, d) / 7, DATE_PART(epoch_second, t)",
    "DATE_FROM_PARTS(YEAR(d) - 1, MONTH(d) + 1, 1), SPLIT_PART(v, 'b', s % 2 + 1), RIGHT(v, LENGTH(v) - 1), CHR(s % 3 + 66)",
    "DATEADD(day, ABS(s), d), DATEADD(day, -s, d), SUBSTR(v, ABS(s)), LPAD(v, ABS(s % 5), '.'), BITAND(-s, ABS(i))",
    "LAG(s, 1, 100000) OVER (ORDER BY s), SUM(i) OVER (ORDER BY v DESC), AVG(s) OVER (), RANK() OVER (ORDER BY c DESC)",
    "TO_VARIANT(r), TO_VARIANT(c), ARRAY_CONSTRUCT(s, v), OBJECT_CONSTRUCT('k', i)",
]
OF_NATIVE_TABLE = [
    "SUM(s), SUM(i), SUM(n), SUM(w), SUM(r), SUM(i) / COUNT(*), AVG(s), AVG(i), AVG(n), AVG(r), MEDIAN(s), STDDEV(i)",
    "SUM(b / 2), SUM(s * s), SUM(ABS(i)), COUNT(*) * 1000000000 * 1000000000",
    "MIN(c), MAX(v), COUNT(DISTINCT c), MAX_BY(v, s), LISTAGG(c, '|') WITHIN GROUP (ORDER BY s), MIN(t), MODE(c)",
]


def test_an_engines_own_types_compute_as_embedded_ones(remote):
    here = NATIVE_ROWS.replace("SMALLINT ", "").replace("REAL ", "")
    remote.home.sql(f"CREATE TABLE vault.public.own ({NATIVE_COLUMNS}); INSERT INTO vault.public.own VALUES {here}")
    remote.rebuild("own", NATIVE_COLUMNS, here if remote.prefix.startswith("far") else NATIVE_ROWS)
    remote.home.refresh()

    def results(schema):
        queries = [f"SELECT {items} FROM {schema}.own ORDER BY s" for items in OF_NATIVE_ROWS]
        queries += [f"SELECT {items} FROM {schema}.own" for items in OF_NATIVE_TABLE]
        printed = glossa(remote.home.path, "--format", "json", "sql", ";".join(queries))
        return [
            json.loads(line, parse_float=lambda text: float(f"{float(text):.13g}")) for line in printed.splitlines()
        ]

    assert results(remote.home.schema) == results("vault.public")
