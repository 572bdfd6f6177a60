"""Snowflake's own drivers for Python and Node."""

import datetime
import json
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
import snowflake.connector
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from snowflake.connector.auth import AuthByKeyPair
from snowflake.connector.errors import Error

from conftest import glossa
from test_sql_api import ENDLESS, post, rows

PASSWORD = "correct horse battery"
MANY_ROWS = "SELECT ROW_NUMBER() OVER (ORDER BY 1) AS n, REPEAT('é', 20) FROM orders a, orders b ORDER BY 1"


def connect(server, user="admin", **options):
    return snowflake.connector.connect(
        account="glossa",
        user=user,
        host="127.0.0.1",
        port=server.port,
        protocol="http",
        platform_detection_timeout_seconds=0.0,
        **({"password": server.token} if user == "admin" else {}) | options,
    )


@pytest.fixture
def cursor(server):
    with connect(server, database="alder", schema="sales", paramstyle="qmark") as connection:
        yield connection.cursor()


VALUES = (
    -7,
    Decimal("12345678901234567890.25"),
    0.1,
    "it's é \\ %s",
    True,
    False,
    b"\x00\xff",
    datetime.date(1969, 7, 20),
    datetime.time(1, 2, 3, 400),
    datetime.datetime(1969, 12, 31, 23, 59, 58, 500000),
    None,
)


@pytest.mark.parametrize(("style", "mark"), [("qmark", "?"), ("pyformat", "%s")])
def test_values_come_back_as_they_went(server, style, mark):
    with connect(server, paramstyle=style) as connection:
        cursor = connection.cursor()
        cursor.execute(f"CREATE DATABASE {style}")
        cursor.execute(
            "CREATE TABLE t (a INT, b NUMBER(30,2), c FLOAT, d TEXT, e BOOLEAN, f BOOLEAN, g BINARY, h DATE, i TIME,"
            " j TIMESTAMP_NTZ, k TEXT)"
        )
        cursor.executemany(f"INSERT INTO t VALUES ({', '.join([mark] * len(VALUES))})", [VALUES] * 3)
        assert cursor.rowcount == 3
        assert cursor.execute(f"SELECT * FROM t WHERE a = {mark}", [-7]).fetchall() == [VALUES] * 3
        connection.commit()


def test_errors_and_descriptions(server, cursor):
    with pytest.raises(snowflake.connector.ProgrammingError) as caught:
        cursor.execute("SELECT * FROM nope")
    assert (caught.value.errno, caught.value.sqlstate) == (2003, "42S02")
    assert [column.name for column in cursor.describe("SELECT 1 AS a, ? AS b FROM orders")] == ["A", "B"]
    version = glossa(server.home, "--version").split()[1]
    assert cursor.execute("SELECT CURRENT_VERSION(), CURRENT_ACCOUNT()").fetchone() == (version, "GLOSSA")
    cursor.describe("DROP TABLE orders")
    assert cursor.execute("SELECT COUNT(*) FROM orders").fetchone() == (360,)


def test_large_results(cursor):
    cursor.execute(MANY_ROWS)
    assert len(cursor.get_result_batches()) > 1
    assert cursor.fetchall() == [(n + 1, "é" * 20) for n in range(360 * 360)]


def test_a_session_keeps_its_state_until_it_logs_out(server):
    with connect(server) as connection:
        connection.execute_string("USE SCHEMA alder.sales; USE ROLE sysadmin; ALTER SESSION SET TIMEZONE='Asia/Tokyo'")
        assert (connection.database, connection.schema, connection.role) == ("ALDER", "SALES", "SYSADMIN")
        (moment,) = connection.cursor().execute("SELECT '2026-01-01 20:00:00+00:00'::TIMESTAMP_TZ").fetchone()
        assert moment.isoformat() == "2026-01-02T05:00:00+09:00"
        header = {"Authorization": f'Snowflake Token="{connection.rest.token}"'}
        assert rows(server, "SELECT CURRENT_ROLE()", headers=header) == [["SYSADMIN"]]
    assert post(server, "SELECT 1", headers=header).status_code == 401
    with pytest.raises(Error, match="AUTOCOMMIT"):
        connect(server, autocommit=False)


def test_several_statements(cursor):
    assert cursor.execute("SELECT 1; SELECT 2", num_statements=2).fetchall() == [(1,)]
    assert cursor.nextset().fetchall() == [(2,)]
    with pytest.raises(Error, match="statement count"):
        cursor.execute("SELECT 1; SELECT 2")


def test_asynchronous_statements_and_cancelling(cursor):
    cursor.execute_async("SELECT COUNT(*) FROM orders")
    cursor.get_results_from_sfqid(cursor.sfqid)
    assert cursor.fetchall() == [(360,)]

    handle = cursor.execute_async(ENDLESS)["queryId"]
    assert cursor.connection.is_still_running(cursor.connection.get_query_status(handle))
    assert cursor.abort_query(handle)
    with pytest.raises(Error, match="canceled"):
        cursor.query_result(handle)
    with pytest.raises(Error, match="cancel"):
        cursor.execute(ENDLESS, timeout=1)


@pytest.mark.parametrize(
    "change",
    [
        "ALTER USER ada SET DISABLED = TRUE; ALTER USER ada SET DISABLED = FALSE",
        "ALTER USER ada SET PASSWORD = 'another long password'",
        "REVOKE ROLE sysadmin FROM USER ada",
        "DROP USER ada; CREATE USER ada; GRANT ROLE sysadmin TO USER ada",
    ],
)
def test_a_change_ends_sessions(server, change):
    server.sql(f"CREATE OR REPLACE USER ada PASSWORD = '{PASSWORD}'; GRANT ROLE sysadmin TO USER ada")
    with connect(server, "Ada", password=PASSWORD, role="sysadmin") as connection:
        assert connection.cursor().execute("SELECT CURRENT_USER()").fetchone() == ("ADA",)
        server.sql(change)
        with pytest.raises(Error, match="Session no longer exists"):
            connection.cursor().execute("SELECT 1")


def test_logins_that_are_refused(server):
    token = server.user("bo", properties=f"PASSWORD = '{PASSWORD}'")
    connect(server, "bo", authenticator="PROGRAMMATIC_ACCESS_TOKEN", token=token).close()
    with pytest.raises(Error, match="token is invalid"):
        connect(server, password=token)
    with pytest.raises(Error, match="not granted"):
        connect(server, "bo", password=PASSWORD, role="accountadmin")
    for user in ("bo", "nobody"):
        for _ in range(5):
            with pytest.raises(Error, match="Incorrect username or password"):
                connect(server, user, password="a guess")
        with pytest.raises(Error, match="too many failed"):
            connect(server, user, password=PASSWORD)


def test_key_pairs(server):
    right, wrong = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    public = right.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    server.user("robot", properties=f"RSA_PUBLIC_KEY = '{public.decode()}'")
    connect(server, "robot", private_key=right).close()
    good, bad = (AuthByKeyPair(key).prepare(account="glossa", user="robot") for key in (right, wrong))
    assert rows(server, "SELECT CURRENT_USER()", good) == [["ROBOT"]]
    expired = AuthByKeyPair(right, lifetime_in_seconds=-5).prepare(account="glossa", user="robot")
    forged = good.rpartition(".")[0] + "." + bad.rpartition(".")[2]
    assert [post(server, "SELECT 1", token).status_code for token in (bad, expired, forged)] == [401] * 3


def test_node(server):
    server.user("node", ["accountadmin"], f"PASSWORD = '{PASSWORD}'")
    given = {"url": server.url, "password": PASSWORD, "token": server.token, "endless": ENDLESS, "many": MANY_ROWS}
    command = ["node", Path(__file__).with_name("driver.cjs"), json.dumps(given)]
    done = subprocess.run(command, cwd=server.home.parent, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


def test_dates_and_times_beside_nulls_keep_their_values(cursor):
    day, moment = datetime.date(1965, 6, 1), datetime.datetime(1970, 6, 1, 2, 3)
    row = (datetime.time(1, 2, 3), "86400000", day, moment, datetime.date(1970, 6, 1))
    cursor.execute("CREATE TABLE moments (d DATE, t TIME, s TIMESTAMP_NTZ, n TEXT, w TIMESTAMP_NTZ)")
    cursor.executemany("INSERT INTO moments (t, n, d, s, w) VALUES (?, ?, ?, ?, ?)", [row, (None,) * 5])
    stored = cursor.execute("SELECT t, n, d, s, w FROM moments ORDER BY d").fetchall()
    assert stored == [(*row[:4], datetime.datetime(1970, 6, 1)), (None,) * 5]
