"""Databases from connections: a real PostgreSQL, a real Trino, and a second Glossa in Snowflake's place."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import Server
from remote_shop import BY_REGION, CLEAN, Home, until


def test_a_remote_database_works_as_an_embedded_one(remote):
    home = remote.home
    assert home.sql("SELECT * FROM orders ORDER BY id LIMIT 1") == [[1, 1, 10.5, "2026-01-05"]]
    assert home.sql("SELECT * FROM orders WHERE id < 0") == []
    assert [row[1] for row in home.sql("SHOW TABLES")] == ["CUSTOMERS", "ORDERS"]
    assert home.sql("DESCRIBE TABLE orders")[2][:2] == ["AMOUNT", "NUMBER(10,2)"]
    columns = "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'CUSTOMERS'"
    assert home.sql(f"{columns} ORDER BY ordinal_position") == [["ID", "NUMBER"], ["NAME", "TEXT"], ["REGION", "TEXT"]]
    assert home.sql(BY_REGION) == CLEAN
    assert home.warnings == ""
    assert home.sql(f"SELECT revenue FROM ({BY_REGION}) UNION ALL SELECT 1 ORDER BY 1") == [[1], [5], [30.5]]
    assert home.ask("revenue in the north")["rows"] == [[30.5]]


def test_keys_that_break_unseen_never_inflate_a_number(remote):
    home = remote.home
    assert home.ask("revenue by region")["rows"] == CLEAN
    remote.insert("customers", "(1, 'Ada', 'North')")
    assert home.sql(BY_REGION) == CLEAN
    assert "is not unique" in home.warnings
    answer = home.ask("revenue by region")
    assert (answer["rows"], [warning["code"] for warning in answer["warnings"]]) == (CLEAN, ["duplicate_key"])
    # Counted twice, North would be 61 and the result empty.
    assert home.sql(f"SELECT region FROM ({BY_REGION}) WHERE revenue BETWEEN 30 AND 40") == [["North"]]
    remote.insert("customers", "(2, 'Bo', 'West')")
    assert "the key CUSTOMERS (ID) is not unique" in home.refusal(BY_REGION)


def test_a_rebuilt_table_is_read_as_it_is_now(remote):
    home = remote.home
    columns = "placed date, note varchar, amount decimal(12, 4), customer_id bigint, id bigint"
    remote.rebuild("orders", columns, "(DATE '2026-03-01', 'new', 1.2345, 1, 7)")
    remote.rebuild("customers", "id bigint, region varchar", "(1, 'North')")
    assert home.sql(BY_REGION) == [["North", 1.2345]]
    assert "glossa refresh" in home.warnings
    assert home.sql("SELECT * FROM customers") == [[1, "North"]]
    assert "invalid identifier 'NAME'" in home.refusal("SELECT name FROM customers")
    assert "invalid identifier 'NOTE'" in home.refusal("SELECT note FROM orders")
    remote.run(f"DROP TABLE {remote.prefix}customers")
    assert "is no longer in its engine" in home.refusal("SELECT * FROM customers")
    remote.rebuild("staff", "id bigint", "(1)")
    assert "glossa refresh" in home.refusal("SELECT * FROM staff")
    assert home.refresh() == {"ORDERS": "changed", "STAFF": "added", "CUSTOMERS": "removed"}
    assert (home.sql("SELECT note FROM orders"), home.warnings) == ([["new"]], "")
    assert home.refresh() == {}


def test_a_key_that_has_become_text_is_checked_as_it_is_compared(on_postgres):
    on_postgres.rebuild("customers", "id text, name text, region text", "('1', 'Ada', 'North'), ('01', 'Al', 'North')")
    assert "like '1' and '01'" in on_postgres.home.refusal(BY_REGION)


def test_amounts_of_any_scale_are_exact_and_read_well(on_postgres):
    on_postgres.run("ALTER TABLE orders ALTER amount TYPE numeric, ADD tip money DEFAULT 1234.56")
    on_postgres.home.refresh()
    assert on_postgres.home.ask("revenue")["text"].endswith(": 35.50")
    assert on_postgres.home.sql("SELECT SUM(tip) FROM orders") == [[3703.68]]


def test_a_numeric_of_no_stated_scale_is_never_rounded(on_postgres):
    on_postgres.rebuild("dust", "n numeric", "(0.0000000004), (0.0000000004), (1e40)")
    on_postgres.home.refresh()
    found = "SELECT SUM(n), COUNT(*), COUNT(DISTINCT n) FROM dust WHERE n > 0 AND n < 1"
    assert on_postgres.home.sql(found) == [[8e-10, 2, 1]]
    assert on_postgres.home.sql("SELECT MAX(n) FROM dust") == [[1e40]]


def test_a_new_twin_does_not_take_over_a_name_and_its_policies(on_postgres):
    home = on_postgres.home
    home.sql("""CREATE MASKING POLICY hide AS (v VARCHAR) RETURNS VARCHAR -> '***';
        ALTER TABLE customers ALTER COLUMN name SET MASKING POLICY hide""")
    on_postgres.run("""ALTER TABLE customers ADD "NAME" text DEFAULT 'new'; CREATE TABLE "CUSTOMERS" AS SELECT 7 AS n;
        CREATE SCHEMA "PUBLIC"; CREATE TABLE "PUBLIC".customers AS SELECT 8 AS n""")
    home.refresh()
    assert home.sql("SELECT * FROM customers WHERE id = 1") == [[1, "***", "North", "new"]]
    assert home.sql("SELECT * FROM customers_2, public_2.customers, (SELECT MAX(name_2) FROM customers)") == [
        [7, 8, "new"]
    ]
    assert home.refresh() == {}


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1"])
def test_postgres_sorts_and_folds_text_whatever_its_encoding(postgres, tmp_path, encoding):
    database = postgres.new_database(f"TEMPLATE template0 ENCODING {encoding} LOCALE 'C'")
    database.sql("SET client_encoding = UTF8; CREATE TABLE t AS SELECT unnest('{é, a, B, É}'::text[]) AS w")
    home = Home(tmp_path / "home")
    home.sql(f"{database.connection('c', 'vault.public')} CREATE DATABASE shop FROM CONNECTION c")
    assert home.sql("SELECT w, UPPER(w) FROM t ORDER BY w") == [["B", "B"], ["a", "A"], ["É", "É"], ["é", "É"]]
    assert home.sql("SELECT COUNT(*) FROM t WHERE w ILIKE 'É' AND LOWER(w) >= w") == [[2]]


def test_postgres_types_of_the_users_own(on_postgres):
    on_postgres.run("""CREATE DOMAIN whole AS int; CREATE DOMAIN age AS whole;
        CREATE TYPE text_size AS ENUM ('small', 'large'); CREATE TABLE own (a age, s text_size);
        INSERT INTO own VALUES (9, 'small'), (10, 'large')""")
    on_postgres.home.refresh()
    assert on_postgres.home.sql("SELECT MAX(a), MAX(s), COUNT_IF(s = 'no such') FROM own") == [[10, "small", 0]]


def test_values_that_the_index_lacks_are_found_in_the_engine(on_postgres):
    home = on_postgres.home
    assert home.ask("revenue in the north")["rows"] == [[30.5]]
    on_postgres.insert("customers", "(3, 'Cy', 'Overseas'), (4, 'Di', 'Norte'), (5, 'Ed', 'NORTH')")
    on_postgres.insert("orders", "(4, 3, 100, '2026-03-01'), (5, 4, 200, '2026-03-01'), (6, 5, 400, '2026-03-01')")
    assert home.ask("revenue in overseas")["rows"] == [[100]]
    assert home.ask("revenue in norte")["rows"] == [[200]]  # not a slip for North
    assert home.ask("revenue in the north")["rows"] == [[430.5]]
    on_postgres.run("UPDATE customers SET region = 'Tropics' WHERE id = 2")
    assert home.ask("revenue in the south")["outcome"] == "decline"


def test_the_index_has_a_budget_and_a_lifetime(on_postgres):
    # Only an indexed value is found in spite of a slip.
    home = on_postgres.home
    home.sql("ALTER CONNECTION c SET VALUE_SCAN_ROWS = 2")
    on_postgres.insert("customers", "(3, 'Cy', 'Overseas')")
    assert home.ask("revenue in oversaes")["outcome"] == "decline"
    assert home.ask("revenue in overseas")["outcome"] == "answer"
    home.sql("ALTER CONNECTION c UNSET VALUE_SCAN_ROWS")
    assert home.ask("revenue in oversaes")["outcome"] == "answer"

    on_postgres.insert("customers", "(4, 'Di', 'Highlands')")
    assert home.ask("revenue in highalnds")["outcome"] == "decline"
    home.refresh()
    assert home.ask("revenue in highalnds")["outcome"] == "answer"

    home.sql("ALTER CONNECTION c SET VALUE_LIFETIME_SECONDS = 1")
    server = Server(home.path)

    def has_sql(question):
        message = {"role": "user", "content": [{"type": "text", "text": question}]}
        body = {"semantic_view": "shop.public.sales", "messages": [message]}
        reply = server.request("POST", "/api/v2/cortex/analyst/message", json=body).json()
        return any(part["type"] == "sql" for part in reply["message"]["content"])

    try:
        assert not has_sql("revenue in midlnads")
        on_postgres.insert("customers", "(5, 'Ed', 'Midlands')")
        until(lambda: has_sql("revenue in midlnads"))
    finally:
        server.stop()


def test_a_key_that_postgres_enforces_costs_no_scan_while_it_does(on_postgres):
    def scans():
        until(
            lambda: (
                on_postgres.run("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()") == [["1"]]
            )
        )
        return int(
            on_postgres.run(
                "SELECT seq_scan + coalesce(idx_scan, 0) FROM pg_stat_user_tables WHERE relname = 'orders'"
            )[0][0]
        )

    def scans_of_total():
        before = scans()
        assert on_postgres.home.sql("SELECT * FROM SEMANTIC_VIEW(sales METRICS revenue)") == [[35.5]]
        return scans() - before

    assert scans_of_total() == 2
    on_postgres.run("ALTER TABLE orders ADD PRIMARY KEY (id)")
    on_postgres.home.refresh()
    assert scans_of_total() == 1
    on_postgres.run("ALTER TABLE orders DROP CONSTRAINT orders_pkey; INSERT INTO orders SELECT * FROM orders")
    assert scans_of_total() > 2


def test_grants_hold_and_outlast_a_refresh(on_postgres):
    home = on_postgres.home
    home.sql("""CREATE ROLE clerk; GRANT USAGE ON DATABASE shop TO ROLE clerk; GRANT USAGE ON SCHEMA public TO ROLE clerk;
        CREATE VIEW large AS SELECT id FROM orders WHERE amount > 15; GRANT SELECT ON VIEW large TO ROLE clerk;
        GRANT SELECT ON TABLE customers TO ROLE clerk; GRANT SELECT ON FUTURE TABLES IN SCHEMA public TO ROLE clerk""")
    on_postgres.rebuild("customers", "id int, name text, region text, age int", "(1, 'Ada', 'North', 36)")
    on_postgres.run("CREATE VIEW staff AS SELECT 7 AS id; CREATE TABLE large (id int)")
    assert home.refresh() == {"CUSTOMERS": "changed", "STAFF": "added"}
    assert "SHOP.PUBLIC.LARGE was left out" in home.warnings
    assert home.sql("SELECT * FROM large, staff, (SELECT age FROM customers)", role="clerk") == [[2, 7, 36]]
    assert "does not exist or not authorized" in home.refusal("SELECT * FROM orders", role="clerk")
    listed = home.sql("SELECT DISTINCT table_name FROM information_schema.columns ORDER BY 1", role="clerk")
    assert listed == [["CUSTOMERS"], ["LARGE"], ["STAFF"]]
    assert "Insufficient privileges" in home.refusal("ALTER DATABASE shop REFRESH", role="clerk")
    home.sql("DROP CONNECTION c")
    assert "the database's owner is told the cause" in home.refusal("SELECT * FROM staff", role="clerk")
    assert "Connection 'C' does not exist" in home.refusal("SELECT * FROM staff")


def test_writes_and_queries_across_engines_are_refused(on_postgres):
    home = on_postgres.home
    for write in (
        "INSERT INTO customers VALUES (9, 'a', 'b')",
        "UPDATE orders SET amount = 0",
        "DELETE FROM orders",
        "TRUNCATE orders",
        "DROP TABLE orders",
        "CREATE TABLE more (id INT)",
        "CREATE OR REPLACE TABLE orders (id INT)",
    ):
        assert "are in another engine, and are read-only" in home.refusal(write)
    assert "create a view instead" in home.refusal("CREATE TABLE vault.public.copy AS SELECT * FROM orders")
    assert "cannot move" in home.refusal("CREATE OR ALTER DATABASE shop")
    home.sql(f"""CREATE TABLE vault.public.near (id INT); {on_postgres.database.connection("d", "vault.public")}
        CREATE DATABASE twin FROM CONNECTION c; CREATE DATABASE other FROM CONNECTION d""")
    assert "reads the embedded engine and connection C" in home.refusal("SELECT 1 FROM orders, vault.public.near")
    assert "reads connection C and connection D" in home.refusal("SELECT 1 FROM orders, other.public.orders")
    assert home.sql("SELECT COUNT(*) FROM orders, twin.public.orders") == [[9]]

    on_postgres.run("""CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders; SELECT 1';
        CREATE VIEW trap AS SELECT wipe()""")
    home.refresh()
    assert "read-only transaction" in home.refusal("SELECT * FROM trap")
    assert on_postgres.run("SELECT count(*) FROM orders") == [["3"]]


def test_postgres_names_and_types(on_postgres):
    home = on_postgres.home
    on_postgres.run("""
        CREATE SCHEMA "Mixed"; CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS numeric(6, 2);
        CREATE TABLE "Mixed"."Odd ""One" (plain int, "MixedCase" int, "two words" int, twin int, "TWIN" int, "select" int);
        INSERT INTO "Mixed"."Odd ""One" VALUES (1, 2, 3, 4, 5, 6);
        CREATE TABLE kinds (j jsonb, u uuid, m mood, z timestamptz, p price, n numeric, a int[], c char(4), b bytea,
          t time, d date, f real, yes boolean);
        INSERT INTO kinds VALUES ('{"bb": [1, "x y"], "a": {"n": 2.50}, "c": null}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
          'glad', '2026-01-01 02:30:00.25+05:30', 3.5, 0.125, '{1,2}', 'ab', '\\xc0ffee', '07:08:09', 'infinity', 1.5, true);
        INSERT INTO kinds (m) VALUES ('sad')""")
    home.refresh()
    odd = home.succeed("sql", 'SELECT * FROM shop."Mixed"."Odd ""One"')
    assert odd == {
        "columns": ["PLAIN", "MixedCase", "two words", "twin", "TWIN", "SELECT"],
        "rows": [[1, 2, 3, 4, 5, 6]],
    }
    assert home.sql("SELECT * FROM kinds ORDER BY m") == [
        [
            {"a": {"n": 2.5}, "bb": [1, "x y"], "c": None},
            *("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "glad", "2025-12-31T21:00:00.250000Z", 3.5, 0.125, [1, 2], "ab"),
            *("C0FFEE", "07:08:09", "infinity", 1.5, True),
        ],
        [None, None, "sad", *[None] * 10],
    ]
    found = "SELECT j:a.n::FLOAT, UPPER(m), LEFT(u, 4), z::DATE FROM kinds WHERE m IN ('glad', 'no such') AND u <> 'x'"
    assert home.sql(found) == [[2.5, "GLAD", "a0ee", "2025-12-31"]]
    assert home.sql(f"ALTER SESSION SET TIMEZONE = 'Asia/Kolkata'; {found}")[0][3] == "2026-01-01"
    assert home.sql("ALTER SESSION SET TIMEZONE = 'America/St_Johns'; SELECT MAX(z) FROM kinds") == [
        ["2025-12-31T21:00:00.250000Z"]
    ]


def test_trino_types(on_trino):
    # The second 02:30 of the night when Berlin's clocks go back.
    on_trino.run(f"""CREATE TABLE {on_trino.prefix}kinds AS SELECT JSON '{{"a": [1, 2]}}' j,
        UUID 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' u, TIMESTAMP '2026-10-25 01:30:00.123456 UTC' AT TIME ZONE 'Europe/Berlin' z,
        ARRAY['x', 'y'] a, X'C0FFEE01' b, DECIMAL '123456789012345678901234567890' n, TIME '07:08:09' t, true yes""")
    on_trino.home.refresh()
    assert on_trino.home.sql("SELECT * FROM kinds") == [
        [
            {"a": [1, 2]},
            *("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "2026-10-25T01:30:00.123456Z", ["x", "y"], "C0FFEE01"),
            *(123456789012345678901234567890, "07:08:09", True),
        ]
    ]
    in_berlin = "ALTER SESSION SET TIMEZONE = 'Europe/Berlin'; SELECT DISTINCT z, HOUR(z) FROM kinds ORDER BY z"
    assert on_trino.home.sql(in_berlin) == [["2026-10-25T01:30:00.123456Z", 2]]


def test_snowflake_types_and_partitions(on_snowflake, account):
    on_snowflake.run("""CREATE TABLE far.public."kinds" AS SELECT PARSE_JSON('{"a": [1, 2]}') v, TRUE "yes",
        '1969-12-31 23:59:58.5'::TIMESTAMP_NTZ old, '2026-01-01 02:30:00+05:30'::TIMESTAMP_TZ z, '07:08:09'::TIME t,
        '1950-05-06'::DATE d, -0.5::FLOAT f, 'é''\\\\' s, NULL::INT n""")
    on_snowflake.run("CREATE TABLE far.public.digits AS SELECT * FROM VALUES (0), (1), (2), (3), (4), (5), (6), (7)")
    on_snowflake.home.refresh()
    kinds = on_snowflake.home.sql('SELECT * FROM "kinds"')
    assert (kinds, on_snowflake.home.warnings) == (account.sql('SELECT * FROM far.public."kinds"'), "")
    wide = (
        "SELECT ROW_NUMBER() OVER (ORDER BY a.column1), REPEAT('x', 4000) FROM digits a, digits b, digits c, digits d"
    )
    assert sorted(row[0] for row in on_snowflake.home.sql(wide)) == list(range(1, 4097))
    on_snowflake.home.sql("ALTER SECRET vault.public.token SET SECRET_STRING = 'mistyped'")
    assert "refused the login" in on_snowflake.home.refusal("SELECT * FROM orders")


def test_postgres_verifies_tls_unless_told_not_to(postgres, tmp_path):
    home = Home(tmp_path / "home")
    home.sql(f"CREATE SECRET vault.public.login {postgres.login}")

    def attempt(host, options=""):
        return f"""CREATE OR REPLACE CONNECTION c TYPE = POSTGRES URI = 'postgresql://{host}' SECRET = vault.public.login
            {options}; CREATE OR REPLACE DATABASE shop FROM CONNECTION c"""

    named, numbered = f"localhost:{postgres.port}/postgres", f"127.0.0.1:{postgres.port}/postgres"
    trusting = f"CA_CERTIFICATE = '{postgres.authority}'"
    assert "certificate verify failed" in home.refusal(attempt(named))
    assert "does not match host name" in home.refusal(attempt(numbered, trusting))
    assert "SSLMODE must be" in home.refusal(attempt(named, "SSLMODE = 'prefer'"))
    assert "may only name the database" in home.refusal(attempt(named + "?options=x"))
    assert home.sql("SHOW DATABASES LIKE 'shop'") == []
    for allowed in (
        attempt(named, trusting),
        attempt(numbered, "SSLMODE = 'require'"),
        attempt(named + "?sslmode=disable"),
    ):
        assert home.sql(allowed) == [["Database SHOP successfully created."]]
    home.sql("ALTER SECRET vault.public.login SET PASSWORD = 'mistyped'")
    refusal = home.refusal("ALTER DATABASE shop REFRESH")
    assert "password authentication failed" in refusal and "mistyped" not in refusal


def test_trino_verifies_tls_and_signs_in(trino, tmp_path):
    home = Home(tmp_path / "home", "tiny")
    home.sql(f"""CREATE SECRET vault.public.login {trino.login};
        CREATE CONNECTION c TYPE = TRINO URI = '{trino.tls_uri}/tpch' SECRET = vault.public.login""")
    create = "CREATE DATABASE shop FROM CONNECTION c SCHEMAS = ('tiny'); SELECT COUNT(*) FROM shop.tiny.nation"
    assert "CA_CERTIFICATE" in home.refusal(create)
    assert home.sql(f"ALTER CONNECTION c SET CA_CERTIFICATE = '{trino.authority}'; {create}") == [[25]]
    home.sql("ALTER SECRET vault.public.login SET PASSWORD = 'mistyped'")
    assert "refused the login" in home.refusal("SELECT * FROM nation")


def check_stops(home, slow, is_running):
    """By its deadline, by Ctrl-C, and by the SQL API."""
    assert "after its limit of 1 s" in home.refusal(f"ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1; {slow}")
    until(lambda: not is_running())
    with subprocess.Popen(home.command("sql", slow), stderr=subprocess.DEVNULL) as command:
        until(is_running)
        command.send_signal(signal.SIGINT)
    until(lambda: not is_running())
    server = Server(home.path)
    try:
        handle = server.request("POST", "/api/v2/statements?async=true", json={"statement": slow}).json()
        until(is_running)
        assert server.request("POST", handle["statementStatusUrl"] + "/cancel").json()["code"] == "000604"
        until(lambda: not is_running())
    finally:
        server.stop()


def test_postgres_stops_what_is_cancelled(on_postgres):
    on_postgres.run("CREATE VIEW slow AS SELECT pg_sleep(600)::text AS nothing")
    on_postgres.home.refresh()
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    check_stops(on_postgres.home, "SELECT * FROM shop.public.slow", lambda: on_postgres.run(sleeping))


def test_trino_stops_what_is_cancelled(on_trino, trino):
    user = on_trino.prefix.split(".")[1]
    on_trino.home.sql("CREATE DATABASE tpch FROM CONNECTION c CATALOG = 'tpch' SCHEMAS = ('sf1000')")
    running = f"""SELECT 1 FROM system.runtime.queries
        WHERE "user" = '{user}' AND upper(query) LIKE '%MAX(%' AND state NOT IN ('FAILED', 'FINISHED')"""
    check_stops(on_trino.home, "SELECT MAX(l_comment) FROM tpch.sf1000.lineitem", lambda: trino.sql(running))


def test_snowflake_stops_what_is_cancelled(on_snowflake):
    # The warehouse runs one query at a time, so another gets its turn only once the slow one has stopped.
    on_snowflake.run(
        "CREATE OR REPLACE WAREHOUSE single MAX_CONCURRENCY_LEVEL = 1 STATEMENT_QUEUED_TIMEOUT_IN_SECONDS = 20"
    )
    home = on_snowflake.home
    home.sql("ALTER CONNECTION c SET WAREHOUSE = 'single'")
    tables = ", ".join(f"shop.public.orders o{i}" for i in range(26))
    slow = f"SELECT MAX({' + '.join(f'o{i}.id' for i in range(26))}) FROM {tables}"
    server = Server(home.path)
    try:
        handle = server.request("POST", "/api/v2/statements?async=true", json={"statement": slow}).json()
        quick = "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1; SELECT COUNT(*) FROM shop.public.orders"
        until(lambda: home.run("sql", quick).returncode == 1)
        assert server.request("POST", handle["statementStatusUrl"] + "/cancel").json()["code"] == "000604"
        assert home.sql("SELECT COUNT(*) FROM orders") == [[3]]
    finally:
        server.stop()


def test_postgres_connections_are_pooled_bounded_and_made_again(on_postgres):
    on_postgres.run("CREATE VIEW backend AS SELECT pg_backend_pid() AS pid FROM pg_sleep(0.02)")
    on_postgres.home.sql("ALTER CONNECTION c SET MAX_CONNECTIONS = 2; ALTER DATABASE shop REFRESH")
    server = Server(on_postgres.home.path)

    def backend(_=None):
        body = {"statement": "SELECT pid FROM shop.public.backend"}
        return server.request("POST", "/api/v2/statements", json=body).json()["data"][0][0]

    try:
        with ThreadPoolExecutor(8) as callers:
            used = set(callers.map(backend, range(24)))
        assert len(used) <= 2
        on_postgres.run("".join(f"SELECT pg_terminate_backend({pid}, 10000);" for pid in used))
        assert backend() not in used
    finally:
        server.stop()


def test_a_result_is_whole_or_an_error(on_postgres):
    on_postgres.run("""CREATE VIEW many AS SELECT generate_series(1, 5000) AS n;
        CREATE VIEW failing AS SELECT 1 / (4000 - generate_series(1, 5000)) AS n;
        CREATE VIEW cut AS SELECT n, CASE n WHEN 4000 THEN pg_terminate_backend(pg_backend_pid()) END FROM many;
        CREATE VIEW endless AS SELECT generate_series(1, 1000000000) AS n, repeat('x', 100000) AS text""")
    home = on_postgres.home
    home.refresh()
    assert home.sql("SELECT n FROM many ORDER BY n") == [[n] for n in range(1, 5001)]
    assert "division by zero" in home.refusal("SELECT * FROM failing")
    assert "connection C: " in home.refusal("SELECT * FROM cut")
    assert "larger than 1024 MiB" in home.refusal("SELECT * FROM endless")
