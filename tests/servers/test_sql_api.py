"""The SQL API, and who may use it."""

import time
import uuid

import pytest

STATEMENTS = "/api/v2/statements"
# It would run for hours.
ENDLESS = "SELECT MAX(HASH(a.n, b.n, c.n)) FROM {0} a, {0} b, {0} c".format(
    "(SELECT x.order_id * y.order_id AS n FROM alder.sales.orders x, alder.sales.orders y)"
)


def post(server, statement, token=None, headers=None, query=None, **fields):
    return server.request("POST", STATEMENTS, token, headers, params=query, json={"statement": statement, **fields})


def rows(server, statement, token=None, **fields):
    response = post(server, statement, token, **fields)
    assert response.status_code == 200, response.text
    return response.json()["data"]


def start(server, statement, token=None, **fields):
    response = post(server, statement, token, query={"async": "true"}, **fields)
    assert (response.status_code, response.json()["code"]) == (202, "333334")
    return response.json()["statementStatusUrl"]


def ended(server, url, token=None):
    for _ in range(1000):
        if (response := server.request("GET", url, token)).status_code != 202:
            return response
        time.sleep(0.02)
    pytest.fail("the statement is still running")


@pytest.mark.parametrize(
    ("expression", "kind", "cell"),
    [
        ("7", "fixed", "7"),
        ("12.5::NUMBER(12,2)", "fixed", "12.50"),
        ("1.5::FLOAT", "real", "1.5"),
        ("'-inf'::FLOAT", "real", "-inf"),
        ("'é\"\\n'", "text", 'é"\n'),
        ("TRUE", "boolean", "true"),
        ("'CAFE'::BINARY", "binary", "CAFE"),
        ("'2026-01-01'::DATE", "date", "20454"),
        ("'01:00:00.5'::TIME", "time", "3600.500000000"),
        ("'1969-12-31 23:59:58.5'::TIMESTAMP_NTZ", "timestamp_ntz", "-1.500000000"),
        ("'2026-01-01 01:00:00.25+01:00'::TIMESTAMP_TZ", "timestamp_tz", "1767225600.250000000 1440"),
        ("OBJECT_CONSTRUCT('a', 1)", "object", '{"a":1}'),
        ("NULL::DATE", "date", None),
    ],
)
def test_cells(server, expression, kind, cell):
    body = post(server, f"SELECT {expression} AS x").json()
    assert body["data"] == [[cell]]
    assert [(c["name"], c["type"]) for c in body["resultSetMetaData"]["rowType"]] == [("X", kind)]


def test_formats_and_nullable(server):
    parameters = {
        "date_output_format": 'DY DD "of" MON YYYY',
        "TIMESTAMP_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF3 TZH:TZM",
        "timezone": "Asia/Kolkata",
    }
    statement = "SELECT '2026-01-02'::DATE, '2026-01-01 20:00:00.25+00:00'::TIMESTAMP_TZ, NULL"
    assert rows(server, statement, parameters=parameters, query={"nullable": "false"}) == [
        ["Fri 02 of Jan 2026", "2026-01-02 01:30:00.250 +05:30", "null"]
    ]


@pytest.mark.parametrize(
    ("kind", "value", "cell"),
    [
        ("TEXT", "'; DROP TABLE t; -- \\' ? :1 $$", "'; DROP TABLE t; -- \\' ? :1 $$"),
        ("FIXED", "-12.50", "-12.50"),
        ("REAL", "0.25", "0.25"),
        ("BOOLEAN", "true", "true"),
        ("BINARY", "00ff", "00FF"),
        ("DATE", "1767225600000", "20454"),
        ("TIME", "3600500000000", "3600.500000000"),
        ("TIMESTAMP_NTZ", "253402300799000000000", "253402300799.000000000"),
        ("TIMESTAMP_TZ", "1767225600000000000 1500", "1767225600.000000000 1440"),
        ("TEXT", None, None),
    ],
)
def test_bindings(server, kind, value, cell):
    assert rows(server, "SELECT ?, '?' -- ?", bindings={"1": {"type": kind, "value": value}}) == [[cell, "?"]]


def test_placeholders(server):
    bindings = {"1": {"type": "FIXED", "value": "-1"}, "a": {"type": "TEXT", "value": "x"}}
    statement = "SELECT 1-:1, :a, v:a, {'k':1} FROM (SELECT PARSE_JSON('{\"a\":5}') AS v)"
    assert rows(server, statement, bindings=bindings) == [["2", "x", "5", '{"k":1}']]
    assert post(server, "SELECT ?, ?", bindings=bindings).json()["code"] == "002049"
    refused = post(server, "SELECT ?", bindings={"1": {"type": "FIXED", "value": "1 OR 1=1"}})
    assert (refused.status_code, refused.json()["code"]) == (422, "100037")


@pytest.mark.parametrize(
    ("statement", "code", "state"),
    [
        ("SELEC 1", "001003", "42000"),
        ("SELECT nope", "000904", "42000"),
        ("SELECT * FROM alder.sales.nope", "002003", "42S02"),
        ("SELECT * FROM orders", "090105", "22000"),
        ("CREATE DATABASE alder", "002002", "42710"),
        ("SELECT 1; SELECT 2", "000008", "0A000"),
    ],
)
def test_errors(server, statement, code, state):
    response = post(server, statement)
    assert (response.status_code, response.json()["code"], response.json()["sqlState"]) == (422, code, state)


def test_several_statements(server):
    script = "CREATE DATABASE many; CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2); SELECT SUM(n) FROM t"
    handles = post(server, script, parameters={"MULTI_STATEMENT_COUNT": "4"}).json()["statementHandles"]
    results = [server.request("GET", f"{STATEMENTS}/{handle}").json() for handle in handles]
    assert results[2]["stats"]["numRowsInserted"] == 2
    assert results[3]["data"] == [["3"]]

    script = "DELETE FROM t WHERE n = 1; SELECT nope; DELETE FROM t"
    failed = post(server, script, database="MANY", parameters={"multi_statement_count": 0})
    assert (failed.status_code, failed.json()["code"]) == (422, "100132")
    assert rows(server, "SELECT n FROM many.public.t") == [["2"]]


def test_arrays_of_bindings_are_all_or_nothing(server):
    def update(*columns):
        bindings = {str(i + 1): {"type": "FIXED", "value": values} for i, values in enumerate(columns)}
        return post(server, "UPDATE arrays.public.t SET n = n + 60 / ? WHERE id = ?", bindings=bindings).json()

    server.sql("CREATE DATABASE arrays; CREATE TABLE t AS SELECT 1 AS id, 0 AS n UNION ALL SELECT 2, 0")
    assert update(["60", "30", "20"], ["1", "2", "1"])["stats"]["numRowsUpdated"] == 3
    assert "ivision by zero" in update(["60", "0"], ["1", "2"])["message"]
    assert rows(server, "SELECT n FROM arrays.public.t ORDER BY id") == [["4"], ["2"]]


def test_a_retry_does_not_run_again(server):
    server.sql("CREATE DATABASE once; CREATE TABLE t (n INT)")
    query = {"requestId": str(uuid.uuid4())}
    first = post(server, "INSERT INTO once.public.t VALUES (1)", query=query)
    again = post(server, "INSERT INTO once.public.t VALUES (1)", query={**query, "retry": "true"})
    assert again.json() == first.json()
    assert rows(server, "SELECT COUNT(*) FROM once.public.t", query={**query, "retry": "true"}) == [["1"]]


def test_partitions(server):
    statement = "SELECT ROW_NUMBER() OVER (ORDER BY 1), REPEAT('x', 30) FROM orders a, orders b ORDER BY 1"
    first = post(server, statement, database="ALDER", schema="SALES")
    metadata, data = first.json()["resultSetMetaData"], first.json()["data"]
    assert len(metadata["partitionInfo"]) > 1
    page = first
    while "next" in page.links:
        page = server.request("GET", page.links["next"]["url"])
        assert page.headers["Content-Encoding"] == "gzip"
        data += page.json()["data"]
    assert [int(row[0]) for row in data] == list(range(1, metadata["numRows"] + 1))
    assert server.request("GET", first.json()["statementStatusUrl"] + "?partition=99").status_code == 400


def test_cancel_and_timeout(server):
    url = start(server, ENDLESS)
    assert server.request("GET", url).status_code == 202
    assert server.request("POST", url + "/cancel").json()["code"] == "000604"
    assert ended(server, url).json()["code"] == "000604"
    assert post(server, ENDLESS, timeout=1).status_code == 408
    unknown = server.request("POST", f"{STATEMENTS}/{uuid.uuid4()}/cancel")
    assert (unknown.status_code, unknown.json()["code"]) == (422, "000709")


def occupy(server, warehouse):
    """Waits until the warehouse's one place is taken."""
    for _ in range(100):
        if "waiting 1 s" in post(server, "SELECT 1", warehouse=warehouse).text:
            return
    pytest.fail("the warehouse never filled")


def test_a_warehouse_queues_and_a_client_that_hangs_up_cancels(server):
    server.sql("CREATE WAREHOUSE one MAX_CONCURRENCY_LEVEL = 1 STATEMENT_QUEUED_TIMEOUT_IN_SECONDS = 1")
    with server.send("POST", STATEMENTS, {"statement": ENDLESS, "warehouse": "ONE"}):
        occupy(server, "ONE")
        assert rows(server, "SELECT 1") == [["1"]]
    server.sql("ALTER WAREHOUSE one SET STATEMENT_QUEUED_TIMEOUT_IN_SECONDS = 30")
    assert rows(server, "SELECT 1", warehouse="ONE") == [["1"]]


@pytest.fixture(scope="module")
def roles(server):
    server.sql("CREATE ROLE high; CREATE ROLE low; CREATE ROLE other; GRANT ROLE low TO ROLE high")


def restricted(server, user, role):
    return server.sql(f"ALTER USER {user} ADD PAT only_{role} ROLE_RESTRICTION = '{role}'")[0][1]


def test_nobody_is_anonymous(server):
    for token in ("x", server.token[:-1], server.token + "x", "glossa_pat_2_", "glossa_session_x", "a.b.c"):
        assert post(server, "SELECT 1", token).status_code == 401
    response = post(server, "SELECT 1", headers={"Authorization": ""})
    assert (response.status_code, response.json()["code"]) == (401, "390101")


def test_only_roles_that_the_user_holds(server, roles):
    token = server.user("ada", ["high"], "DEFAULT_NAMESPACE = alder.sales")
    assert rows(server, "SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_SCHEMA()", token) == [["ADA", "HIGH", "SALES"]]
    assert rows(server, "SELECT CURRENT_ROLE()", token, headers={"X-Snowflake-Role": "low"}) == [["LOW"]]
    for holder, role in ((token, "ACCOUNTADMIN"), (token, "OTHER"), (restricted(server, "ada", "low"), "HIGH")):
        assert post(server, "SELECT 1", holder, {"X-Snowflake-Role": role}).status_code == 403
        assert post(server, "SELECT 1", holder, role=role).status_code == 403
        assert post(server, f"USE ROLE {role}", holder).json()["code"] == "003001"
        assert post(server, "ALTER USER ADD PAT wider", holder).json()["code"] == "003001"
    stranger = server.user("eve", [], "DEFAULT_ROLE = accountadmin")
    assert rows(server, "SELECT CURRENT_ROLE()", stranger) == [["PUBLIC"]]


def test_a_handle_belongs_to_its_user_and_role(server, roles):
    token = server.user("bo", ["high"])
    url = start(server, "SELECT 'private'", token)
    assert ended(server, url, token).json()["data"] == [["private"]]
    for other in (server.token, restricted(server, "bo", "low")):
        assert server.request("GET", url, other).json()["code"] == "000709"
        assert server.request("POST", url + "/cancel", other).json()["code"] == "000709"
    server.sql("REVOKE ROLE high FROM USER bo")
    assert server.request("GET", url, token).json()["code"] == "000709"


@pytest.mark.parametrize(
    "change",
    [
        "ALTER USER cy SET DISABLED = TRUE",
        "ALTER USER cy SET DISABLED = TRUE; ALTER USER cy SET DISABLED = FALSE",
        "ALTER USER cy REMOVE PAT only_accountadmin",
        "ALTER USER cy ROTATE PAT only_accountadmin EXPIRE_ROTATED_TOKEN_AFTER_HOURS = 0",
        "REVOKE ROLE accountadmin FROM USER cy",
        "CREATE OR REPLACE USER cy; GRANT ROLE accountadmin TO USER cy",
    ],
)
def test_a_change_ends_tokens_and_their_work(server, change):
    server.sql("CREATE OR REPLACE USER cy; GRANT ROLE accountadmin TO USER cy")
    token = restricted(server, "cy", "accountadmin")
    with server.send("POST", STATEMENTS, {"statement": ENDLESS}, token) as running:
        assert rows(server, "SELECT 1", token) == [["1"]]
        server.sql(change)
        assert post(server, "SELECT 1", token).status_code == 401
        assert b'"000604"' in running.recv(9999)


def test_secrets_are_neither_stored_nor_shown(server):
    secret = rows(server, "ALTER USER admin ADD PAT kept")[0][1]
    rows(server, "CREATE USER di PASSWORD = 'opensesame-123'")
    bound = {"1": {"type": "TEXT", "value": "opensesame-123"}}
    for mistake in ("CREATE USER di PASSWORD = ?", "ALTER USER di SET PASSWORD ?", "CRATE USER di PASSWORD = ?"):
        response = post(server, mistake, bindings=bound)
        assert response.status_code == 422 and "sesame" not in response.text
    for file in (server.log, *server.home.glob("*.db*")):
        assert secret.encode() not in file.read_bytes() and b"opensesame" not in file.read_bytes()


def test_a_restricted_token_cannot_change_its_users_defaults(server, roles):
    token = server.user("dee", ["high"])
    change = "ALTER USER dee SET DEFAULT_ROLE = low"
    assert "privileges" in post(server, change, restricted(server, "dee", "low")).json()["message"]
    assert post(server, change, token).status_code == 200


def test_a_kept_result_does_not_outlive_a_revoked_privilege(server):
    token = server.user("rex", ["sales_team"])
    path = STATEMENTS + "/" + post(server, "SELECT * FROM alder.sales.products", token).json()["statementHandle"]
    server.sql("CREATE ROLE unrelated")
    assert server.request("GET", path, token).json()["data"]
    server.sql("REVOKE SELECT ON TABLE alder.sales.products FROM ROLE sales_team")
    assert "data" not in server.request("GET", path, token).json()
    server.sql("GRANT SELECT ON TABLE alder.sales.products TO ROLE sales_team")
