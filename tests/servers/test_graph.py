"""CYPHER and the research example, against a real Neo4j."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bolt_peers import Relay, Scripted, Spoiler, message, summary, text
from conftest import PROGRAM, ROOT, glossa
from scripted_model import Say, ScriptedModel, call

SCHEMA = "neo4j_agent.neo4j_agent_schema"
SLOW = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b WITH a + b AS slow WHERE slow < 0 RETURN count(*)"


class Neo4j:
    def __init__(self, environment):
        self.environment = environment
        self.uri, self.password = environment["NEO4J_URI"], environment["NEO4J_PASSWORD"]
        self.port = int(self.uri.rpartition(":")[2])

    def shell(self, script):
        """Runs Cypher as the administrator."""
        command = ["cypher-shell", "--format", "plain"]
        return subprocess.run(
            command, input=script, env=self.environment, stdout=subprocess.PIPE, text=True, check=True, timeout=120
        ).stdout

    def is_running(self, word):
        return word in self.shell("SHOW TRANSACTIONS YIELD currentQuery;")


class Home:
    def __init__(self, path):
        self.path = path

    def run(self, *arguments):
        command = [PROGRAM, "--home", self.path, "--format", "json", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    def sql(self, statements, role="accountadmin"):
        """The rows of the last statement."""
        done = self.run("--role", role, "sql", f"USE SCHEMA {SCHEMA}; {statements}")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])["rows"]

    def alter(self, settings):
        self.sql(f"ALTER CONNECTION companies SET {settings}")

    def cypher(self, query, parameters="NULL"):
        return self.sql(f"SELECT CYPHER('companies', $${query}$$, {parameters})")[0][0]

    def ask(self, question, *options):
        return json.loads(self.run("--role", "researcher", "ask", question, *options).stdout)


@pytest.fixture(scope="module")
def neo4j():
    command = [Path(__file__).parent / "neo4j" / "with-neo4j", "sh", "-c", "env -0; echo; cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        printed = ""
        while not printed.endswith("\0\n"):
            printed += (line := process.stdout.readline())
            assert line, "Neo4j did not start"
        yield Neo4j(dict(entry.split("=", 1) for entry in printed.split("\0")[:-1]))


@pytest.fixture(scope="module")
def applied(neo4j, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("research") / "home")
    glossa(home.path, "apply", ROOT / "examples" / "research")
    home.sql(f"ALTER SECRET neo4j_login SET PASSWORD = '{neo4j.password}'")
    home.alter(f"URI = '{neo4j.uri}'")
    embed_chunks(neo4j, home)
    return home


@pytest.fixture
def home(applied, tmp_path):
    return Home(shutil.copytree(applied.path, tmp_path / "home"))


def embed_chunks(neo4j, home):
    command = [ROOT / "examples" / "research" / "embed-chunks", PROGRAM, "--home", home.path]
    neo4j.shell(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def names(things, key="name"):
    return [thing[key] for thing in things]


def test_values_arrive_as_json(home):
    expected = {
        "[0.0 / 0.0, 1.0 / 0.0, 0.5, -9007199254740993, 'é😀', null]": [
            None,
            None,
            0.5,
            -9007199254740993,
            "é😀",
            None,
        ],
        "date('1969-12-31')": "1969-12-31",
        "localtime('09:30:00.25')": "09:30:00.25",
        "time('09:30-03:30')": "09:30:00-03:30",
        "localdatetime('1950-02-03T04:05:06.000000007')": "1950-02-03T04:05:06.000000007",
        "datetime('2026-01-01T00:30+05:45')": "2026-01-01T00:30:00+05:45",
        "datetime('2026-07-01T12:00[Europe/Lisbon]')": "2026-07-01T12:00:00+01:00",
        "[duration('P1Y2M3DT4H5M6.5S'), duration('PT-0.25S'), duration('PT0S')]": [
            "P1Y2M3DT4H5M6.5S",
            "PT-0.25S",
            "PT0S",
        ],
        "point({x: 1, y: 2})": {"srid": 7203, "x": 1, "y": 2},
    }
    (row,) = home.cypher("RETURN " + ", ".join(f"{value} AS c{i}" for i, value in enumerate(expected)))
    assert list(row.values()) == list(expected.values())
    assert home.cypher("MATCH p = (:Country {name: 'Canada'})<-[r]-(c) RETURN c, r, p") == [
        {
            "c": {"name": "Toronto"},
            "r": {"type": "IN_COUNTRY", "properties": {}},
            "p": [{"name": "Canada"}, "IN_COUNTRY", {"name": "Toronto"}],
        }
    ]
    assert home.cypher("MATCH (n:Nothing) RETURN n") == []


def test_parameters_stay_values(home):
    given = "{'name': '\\' }) DETACH DELETE o //', 'deep': {'a': [1, 2.5, TRUE]}, 'long': REPEAT('x', 200000)}"
    assert home.cypher("RETURN $name AS name, $deep.a AS a, size($long) AS size", given) == [
        {"name": "' }) DETACH DELETE o //", "a": [1, 2.5, True], "size": 200000}
    ]


def test_a_whole_node_leaves_its_embedding_out(home):
    (row,) = home.cypher("MATCH (c:Chunk) RETURN c, c.embedding_sbert AS asked LIMIT 1")
    assert row["c"]["embedding_sbert"] == "<vector of 384 numbers>"
    assert len(row["asked"]) == 384


def test_the_guard_refuses_before_it_connects(home, neo4j):
    with Relay(neo4j.port) as relay, Scripted() as files:
        home.alter(f"URI = '{relay.uri}'")
        for query in [
            f"WITH 1 AS x LOAD/**/CSV FROM 'http://127.0.0.1:{files.port}/' AS row RETURN row",
            "CALL `dbms` . components()",
            "SHOW SETTINGS",
            "USE system SHOW USERS",
            "MATCH (a)-[*]-(b) RETURN count(*)",
            "MATCH (n) DETACH DELETE n",
        ]:
            assert home.cypher(query)["error"].startswith("Rejected: "), query
        assert (relay.connections, files.connections) == (0, 0)
        assert home.cypher("WITH 'load csv' AS dbms RETURN dbms") == [{"dbms": "load csv"}]


def test_explain_catches_a_write_that_the_guard_lets_by(home):
    home.alter("ALLOW = 'db.createLabel'")
    for query in ["CALL db.createLabel('Stray')", "WITH 1 AS as CREATE (n:Stray) RETURN n"]:
        assert re.fullmatch("Rejected: .* of type 'r?w'", home.cypher(query)["error"])
    assert "Stray" not in names(home.cypher("CALL db.labels()"), "label")


def test_a_mistake_is_told_and_the_connection_goes_on(home, neo4j):
    with Relay(neo4j.port) as relay:
        home.alter(f"URI = '{relay.uri}'")
        ((wrong, right),) = home.sql(
            "CREATE TABLE t AS SELECT CYPHER('companies', 'RETURN nobody') AS wrong;"
            "SELECT wrong, CYPHER('companies', 'RETURN 1 AS x') FROM t"
        )
    assert wrong["error"].startswith("Neo4j query failed: Variable `nobody` not defined")
    assert (right, relay.connections) == ([{"x": 1}], 1)


def test_rows_and_bytes_are_capped(home):
    home.alter("MAX_ROWS = 3 MAX_BYTES = 1024")
    assert len(home.cypher("UNWIND range(1, 3) AS x RETURN x")) == 3
    many = home.cypher("UNWIND range(1, 1000000000) AS x RETURN x")
    assert (many["truncated"], names(many["rows"], "x")) == (True, [1, 2, 3])
    large = home.cypher("UNWIND [10, 3000000] AS x RETURN range(1, x) AS list")
    assert (large["truncated"], len(large["rows"])) == (True, 1)
    assert "1024 bytes" in large["reason"]
    counted = home.run("sql", "SELECT COUNT(*) FROM TABLE(FLATTEN(CYPHER('companies', 'MATCH (n) RETURN 1')))")
    assert "only part of its rows" in counted.stderr


def test_a_slow_query_ends_on_the_server_too(home, neo4j):
    home.alter("TIMEOUT_SECONDS = 1")
    assert home.cypher(SLOW) == {"error": "Neo4j query failed: it took more than 1 s"}
    home.alter("TIMEOUT_SECONDS = 600")
    home.sql("ALTER WAREHOUSE default_wh SET STATEMENT_TIMEOUT_IN_SECONDS = 1")
    assert home.run("sql", f"SELECT CYPHER('companies', '{SLOW}')").returncode == 1
    assert not neo4j.is_running("slow")


def test_cancelling_a_statement_stops_its_query(home, neo4j, start_server):
    home.alter("TIMEOUT_SECONDS = 600")
    server = start_server()
    statement = {"statement": f"SELECT CYPHER('companies', '{SLOW}')"}
    handle = server.request("POST", "/api/v2/statements?async=true", json=statement).json()["statementHandle"]
    assert any(neo4j.is_running("slow") for _ in range(20))
    assert server.request("POST", f"/api/v2/statements/{handle}/cancel").ok
    assert any(not neo4j.is_running("slow") for _ in range(5))


def test_connections_are_pooled_and_explain_is_asked_once(home, neo4j):
    with Relay(neo4j.port) as relay:
        home.alter(f"URI = '{relay.uri}' MAX_CONNECTIONS = 3")
        rows = home.sql(
            "SELECT GET_ORGANIZATION_INVESTORS('org-none');"
            "SELECT account_name, i.value:name::VARCHAR FROM customer_accounts,"
            " LATERAL FLATTEN(GET_ORGANIZATION_INVESTORS(organization_id)[0]:investors) AS i ORDER BY 1, 2"
        )
    assert rows[:2] == [["Blue Finch", "Tomas Brandvold"], ["Cirrowell", "Fernhollow Capital"]]
    assert len(rows) == 9
    assert 1 < relay.connections <= 3
    assert relay.heard.count(b"EXPLAIN") == 1
    assert relay.heard.count(b"\x84mode\x81r\x8atx_timeout") == 10


def test_a_connection_that_was_cut_is_made_again(home, neo4j):
    with Relay(neo4j.port, cut_at=b"second") as relay:
        home.alter(f"URI = '{relay.uri}'")
        rows = home.sql("SELECT CYPHER('companies', 'RETURN 1'); SELECT CYPHER('companies', 'RETURN 2 AS second')")
    assert (rows, relay.connections) == ([[[{"second": 2}]]], 2)


@pytest.mark.parametrize(
    ("address", "trusted", "fault"),
    [
        ("neo4j://127.0.0.1", False, None),
        ("bolt+ssc://127.0.0.1", False, None),
        ("neo4j+ssc://localhost", False, None),
        ("bolt+s://localhost", True, None),
        ("neo4j+s://localhost", True, None),
        ("neo4j+s://localhost", False, "self-signed certificate"),
        ("bolt+s://127.0.0.1", True, "subject name"),
    ],
)
def test_schemes_and_certificates(home, neo4j, address, trusted, fault):
    authority = Path(neo4j.environment["NEO4J_CERTIFICATE"]).read_text() if trusted else ""
    home.alter(f"URI = '{address}:{neo4j.port}' CA_CERTIFICATE = '{authority}'")
    result = home.cypher("RETURN size(range(1, 5)) AS x, size($x) AS y", "{'x': REPEAT('x', 300000)}")
    assert fault in result["error"] if fault else result == [{"x": 5, "y": 300000}]


def test_the_secret_is_nowhere_in_the_home_and_a_new_one_holds_at_once(home, neo4j):
    home.ask("Who are the investors of Graphmoor?")
    for file in home.path.rglob("*"):
        assert file.is_dir() or neo4j.password.encode() not in file.read_bytes(), file
    assert (home.path / "secrets.key").stat().st_mode & 0o777 == 0o600
    query = "SELECT CYPHER('companies', 'RETURN 1')"
    ((refused,),) = home.sql(f"{query}; ALTER SECRET neo4j_login SET PASSWORD = 'wrong-one'; {query}")
    assert refused == {"error": "Neo4j query failed: the server refused the login"}
    (home.path / "secrets.key").write_bytes(os.urandom(32))
    assert "cannot be decrypted" in home.run("sql", query).stderr


def test_the_graph_is_reached_only_through_grants(home):
    query = "SELECT CYPHER('companies', 'RETURN 1 AS x')"
    assert "Connection 'COMPANIES' does not exist" in home.run("--role", "researcher", "sql", query).stderr
    computed = "SELECT CYPHER('compan' || 'ies', 'RETURN 1')"
    assert "Connection 'COMPANIES' does not exist" in home.run("--role", "researcher", "sql", computed).stderr
    assert home.sql("SELECT QUERY_NEO4J('RETURN 1 AS x')", "researcher") == [[[{"x": 1}]]]
    home.sql("GRANT USAGE ON CONNECTION companies TO ROLE researcher")
    assert home.sql(query, "researcher") == [[[{"x": 1}]]]
    home.sql("GRANT OWNERSHIP ON CONNECTION companies TO ROLE researcher COPY CURRENT GRANTS")
    assert "its owner may not use it" in home.run("--role", "researcher", "sql", query).stderr


GREETED = [b"\0\0\4\5", summary() + summary()]
COLUMNS = summary(fields=b"\x91" + text("x"))
APPROVED = [*GREETED, COLUMNS + summary(type="r")]


@pytest.mark.parametrize(
    ("replies", "error"),
    [
        ([None], "the connection was lost"),
        ([b"HTTP/1.1 400 Bad Request\r\n"], "does not speak Bolt 5"),
        ([b"\0\0\0\0"], "does not speak Bolt 5"),
        ([], "took more than 1 s"),
        ([*APPROVED, COLUMNS + b"\xff\xff\xb1"], "took more than 1 s"),
        ([*APPROVED, COLUMNS + b"\0\5\xb1", None], "the connection was lost"),
        ([*APPROVED, COLUMNS + message(0x71, b"\x91\xd2\xff\xff\xff\xff")], "malformed message"),
        ([*APPROVED, COLUMNS + message(0x71, b"\x92\1\2")], "out of turn"),
        ([GREETED[0], (b"\xff\xff" + b"\x91" * 65535) * 70], "too long"),
        ([*GREETED, COLUMNS + summary()], "Rejected: the server did not say"),
        ([GREETED[0], summary(0x7F, code="Neo.ClientError.Statement.X", message="hidden")], "Neo4j query failed"),
        ([*GREETED, summary(0x7F, code="Neo.DatabaseError.General.X", message="hidden")], "Neo.DatabaseError"),
    ],
    ids=range(12),
)
def test_a_faulty_server_gives_an_error(home, replies, error):
    with Scripted(*replies) as server:
        home.alter(f"URI = '{server.uri}' TIMEOUT_SECONDS = 1")
        told = home.cypher("RETURN 1 AS x")["error"]
    assert error in told
    assert "hidden" not in told


@pytest.mark.parametrize(
    ("instead", "error"),
    [(None, "the connection was lost"), (b"", "took more than 3 s"), (b"rubbish\0\2??\0\0", "malformed message")],
    ids=["vanishes", "stalls", "garbles"],
)
def test_a_server_goes_on_after_a_fault_amid_the_rows(home, neo4j, start_server, instead, error):
    with Spoiler(neo4j.port, b"spoiled", instead) as spoiler:
        home.alter(f"URI = '{spoiler.uri}' MAX_CONNECTIONS = 1 TIMEOUT_SECONDS = {3 if instead == b'' else 60}")
        server = start_server()

        def cypher(query):
            body = {"statement": f"SELECT CYPHER('companies', $${query}$$)"}
            return json.loads(server.request("POST", "/api/v2/statements", json=body).json()["data"][0][0])

        assert cypher("RETURN 1 AS x") == [{"x": 1}]
        assert error in cypher("UNWIND ['fine', 'spoi' + 'led', 'late'] AS x RETURN x")["error"]
        assert cypher("RETURN 2 AS x") == [{"x": 2}]


def test_the_query_waits_for_the_end_of_its_explain(home):
    with Scripted(*GREETED, COLUMNS) as server:
        home.alter(f"URI = '{server.uri}' TIMEOUT_SECONDS = 1")
        assert "error" in home.cypher("RETURN 1 AS x")
    assert server.heard.count(b"RETURN 1") == server.heard.count(b"EXPLAIN RETURN 1") == 1


def test_the_schema_is_read_from_the_graph(home):
    ((schema,),) = home.sql("SELECT CYPHER_SCHEMA('companies')")
    assert schema["nodes"]["Organization"]["nbrEmployees"] == "INTEGER"
    assert schema["nodes"]["Article"]["date"] == "ZONED DATETIME"
    assert "(:Organization)-[:HAS_INVESTOR]->(:Person)" in schema["relationships"]
    assert "(:Person)-[:HAS_INVESTOR]->(:Organization)" not in schema["relationships"]


def test_the_fixed_functions(home):
    ((found, near, news, deep),) = home.sql(
        "SELECT FIND_ORGANIZATIONS('blue finch'), ANALYZE_RELATIONSHIPS('org-ventrix', max_depth => 1),"
        " SEARCH_NEWS_ARTICLES('org-cirrowell', 'job losses', 1), ANALYZE_RELATIONSHIPS('org-ventrix', 5, 99)"
    )
    assert names(found, "organization_id") == ["org-bluefinch", "org-bluefinch-air", "org-bluefinch-bakery"]
    assert names(near, "organization") == ["Siliqua Chips", "Siliqua Chips", "Tidewright Partners"]
    assert "lay off" in news[0]["text"]
    assert deep["error"].startswith("Rejected: a path may have at most 4")


def test_investors_of_accounts(home):
    answer = home.ask("Who are the investors of our accounts in Red health?")
    assert answer["tools"] == ["customer_accounts", "get_organization_investors", "get_organization_investors"]
    assert answer["columns"] == ["ACCOUNT_NAME", "ORGANIZATION_ID", "INVESTOR_ID", "INVESTOR_NAME", "INVESTOR_TYPE"]
    assert "- Cirrowell: Fernhollow Capital, Senna Valcourt and Siliqua Chips" in answer["text"]
    assert "- Ventrix Systems: Siliqua Chips and Tidewright Partners" in answer["text"]
    # Three companies have this name, and the account says which is ours.
    assert "- Blue Finch: Tomas Brandvold" in home.ask("Who invested in Blue Finch?")["text"]
    assert "- Ventrix Systems: Siliqua" in home.ask("investors of Ventrix")["text"]
    assert len(home.ask("What are the relationships of Hullworks?")["rows"]) <= 20
    assert "- Keystile: none found" in home.ask("Keystile's investors")["text"]


def test_investors_of_a_company_that_is_no_account(home):
    answer = home.ask("Who are the investors of Graphmoor?")
    assert answer["tools"] == ["find_organizations", "get_organization_investors"]
    assert answer["rows"] == [["Graphmoor", "org-graphmoor", "person-oduya", "Imre Oduya", "Person"]]

    asked = home.ask("Who are the investors of Marlowe Pike?")
    assert (asked["outcome"], asked["text"].count("Marlowe Pike (")) == ("clarify", 3)
    answer = home.ask("the insurer", "--thread", str(asked["thread_id"]))
    assert "- Marlowe Pike: Tidewright Partners" in answer["text"]


def test_what_needs_a_model_is_declined_and_a_dead_graph_is_an_error(home):
    question = "Which of our accounts renewing in the next 45 days compete with another of our accounts?"
    assert home.ask(question)["outcome"] == "decline"
    with Scripted(None) as server:
        home.alter(f"URI = '{server.uri}'")
        assert home.ask("Who are the investors of our accounts in Red health?")["outcome"] == "error"


def test_the_statements_that_close_the_neo4j_sample(home, neo4j):
    source = ROOT.parent / "shared" / "sources" / "neo4j-agent.txt"
    if not source.exists():
        pytest.skip(f"{source} is absent")
    statements = source.read_text()
    statements = statements[statements.index("SELECT * FROM SEMANTIC_VIEW") :]
    found = re.search(r"FIND_ORGANIZATIONS\('(.+?)'\);.* (\S+)", statements)
    rival = re.search(r'id: "(.+?)"', statements)[1]
    topic = re.search(r"SEARCH_NEWS_ARTICLES\('.+?', '(.+?)'", statements)[1]
    neo4j.shell(
        f"CREATE (o:Organization {{id: '{found[2]}', name: '{found[1]}', summary: 'A stand-in'}}),"
        " (o)-[:HAS_INVESTOR]->(:Organization {id: 'fund', name: 'A Fund'}),"
        f" (:Organization {{id: '{rival}'}})<-[:HAS_COMPETITOR]-(:Organization {{id: 'rival', name: 'A Rival'}}),"
        " (o)<-[:MENTIONS]-(a:Article {title: 'News', date: datetime('2026-01-02T03:04Z')}),"
        f" (a)-[:HAS_CHUNK]->(:Chunk {{text: 'Sales were flat.'}}), (a)-[:HAS_CHUNK]->(:Chunk {{text: 'On {topic}.'}});"
    )
    embed_chunks(neo4j, home)
    printed = glossa(home.path, "--role", "researcher", "--format", "json", "sql", statements)
    accounts, *results = (json.loads(line)["rows"] for line in printed.splitlines())
    organizations, investors, related, news, rivals = (rows[0][0] for rows in results)
    assert len(accounts) == 8
    assert ["Cirrowell", "org-cirrowell", "Red"] in accounts
    assert names(organizations, "organization_id") == [found[2]]
    assert investors[0]["investors"] == [{"id": "fund", "name": "A Fund", "type": "Organization"}]
    assert related == [
        {"organization_id": "fund", "organization": "A Fund", "relationships": ["HAS_INVESTOR"], "distance": 1}
    ]
    assert names(news, "text") == [f"On {topic}.", "Sales were flat."]
    assert rivals == [{"c.id": "rival", "c.name": "A Rival"}]


def test_a_model_gets_the_schema_and_mends_its_cypher(home, neo4j):
    rivals = "MATCH (a:Organization)-[:HAS_COMPETITOR]-(b) WHERE a.id = 'org-tessary' RETURN a.name AS a, b.name AS b LIMIT 9"
    with ScriptedModel() as model:
        home.sql(
            f"CREATE CONNECTION oracle TYPE = OPENAI_COMPATIBLE URI = '{model.url}' MODEL = 'oracle-1';"
            "GRANT USAGE ON CONNECTION oracle TO ROLE researcher; ALTER ACCOUNT SET DEFAULT_MODEL = oracle"
        )
        assert home.ask("Who are the investors of our accounts in Red health?")["outcome"] == "answer"
        assert not model.asked

        model.replies(
            call("query_neo4j", cypher="MATCH (a)-[*]-(b) RETURN b"),
            call("query_neo4j", cypher=rivals, params={}),
            call("query_neo4j", cypher=rivals),
            Say("Tessary competes with Ledgerlark, Inc."),
        )
        answer = home.ask("Which of our accounts renewing in the next 45 days compete with another of our accounts?")
    described = {tool["function"]["name"]: tool["function"]["description"] for tool in model.asked[0].body["tools"]}
    assert "(:Organization)-[:HAS_COMPETITOR]->(:Organization)" in described["query_neo4j"]
    assert "HAS_COMPETITOR" not in described["get_organization_investors"]
    unbounded, undeclared, found = model.asked[-1].results
    assert "Rejected: a path may have at most 4" in unbounded
    assert "params is not an argument" in undeclared
    assert '[{"a":"Tessary","b":"Ledgerlark, Inc."}]' in found
    assert "Tessary competes with Ledgerlark" in answer["text"]
    assert all(neo4j.password not in json.dumps(asked.body) for asked in model.asked)


def test_the_answer_reaches_a_client_of_the_agents_api(home, start_server):
    path = "/api/v2/databases/neo4j_agent/schemas/neo4j_agent_schema/agents/neo4j_research_agent:run"
    question = {"type": "text", "text": "Who are the investors of our accounts in Red health?"}
    body = {"stream": False, "messages": [{"role": "user", "content": [question]}]}
    content = start_server().request("POST", path, json=body).json()["content"]
    uses, results = ([one[kind] for one in content if one["type"] == kind] for kind in ("tool_use", "tool_result"))
    assert [use["input"] for use in uses[1:]] == [{"organization_id": f"org-{one}"} for one in ("cirrowell", "ventrix")]
    assert names(results, "tool_use_id") == names(uses, "tool_use_id")
    tables = [one["table"] for one in content if one["type"] == "table"]
    assert names(tables[-1]["result_set"]["data"], 3)[-2:] == ["Siliqua Chips", "Tidewright Partners"]
