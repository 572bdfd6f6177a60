"""The routes of the web app, without a browser."""

import json
import re

import pytest
import requests

AGENT = "alder.sales.assistant"
STATEMENTS = "/api/v2/statements"


@pytest.fixture(scope="module")
def seller(server):
    return server.user("seller", ["sales_team"], "PASSWORD = 'a long password'")


def events(response):
    assert response.status_code == 200, response.text
    found = re.findall(r"^event: (.*)\ndata: (.*)$", response.content.decode(), re.MULTILINE)
    return [{"type": name, **json.loads(data)} for name, data in found]


def ask(server, question, token=None, **more):
    return events(server.request("POST", "/api/web/ask", token, json={"question": question, "agent": AGENT, **more}))


def complete(server, text, token=None):
    reply = server.request("POST", "/api/web/completions", token, json={"text": text, "agent": AGENT}).json()
    return [(one["kind"], one["text"]) for one in reply["completions"]]


def script(server, text, token=None, **more):
    return events(server.request("POST", "/api/web/script", token, json={"script": text, **more}))


def test_the_document_has_a_strict_policy_and_its_files_are_compressed_and_cached(server):
    first, second = (requests.get(server.url + path) for path in ("/", "/app/data/view?name=x"))
    policy = first.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
    assert re.search("'nonce-(.*?)'", policy)[1] in first.text
    assert second.headers["Content-Security-Policy"] != policy
    assert first.headers["Cache-Control"] == "no-store"

    url = server.url + re.search(r'src="(/app/assets/.*?\.js)"', first.text)[1]
    zipped, plain = requests.get(url), requests.get(url, headers={"Accept-Encoding": "identity"})
    assert (zipped.headers["Content-Encoding"], plain.headers.get("Content-Encoding")) == ("gzip", None)
    assert zipped.content == plain.content
    assert zipped.headers["Cache-Control"] == "public, max-age=31536000, immutable"
    assert requests.get(server.url + "/app/assets/none.js").status_code == 404
    assert "## react - " in requests.get(server.url + "/app/licenses.txt").text


def test_a_cookie_counts_only_with_its_csrf_token_and_until_signing_out(server, seller):
    browser, url = requests.Session(), server.url + "/api/web/session"
    login = {"user": "seller", "password": "a long password"}
    assert browser.post(url, data=json.dumps(login), headers={"Content-Type": "text/plain"}).status_code == 415
    assert browser.post(url, json={**login, "password": "wrong"}).status_code == 401
    assert browser.get(url).status_code == 401
    cookie = browser.post(url, json=login).headers["Set-Cookie"]
    assert "; HttpOnly; SameSite=Strict" in cookie
    me = browser.get(url).json()
    assert (me["user"], me["role"], me["roles"]) == ("SELLER", "SALES_TEAM", ["PUBLIC", "SALES_TEAM"])

    def status(**headers):
        return browser.post(server.url + STATEMENTS, json={"statement": "SELECT 1"}, headers=headers).status_code

    csrf = {"X-Glossa-CSRF": me["csrf"]}
    assert [status(), status(**{"X-Glossa-CSRF": "wrong"}), status(**csrf)] == [401, 401, 200]
    assert status(**csrf, **{"X-Snowflake-Role": "accountadmin"}) == 403
    assert browser.delete(url).status_code == 401
    assert browser.delete(url, headers=csrf).status_code == 200
    assert status(**csrf, Cookie=cookie.split(";")[0]) == 401


def test_a_session_by_token_has_its_restriction_and_ends_with_it(server):
    token = server.sql("ALTER USER admin ADD PAT narrow ROLE_RESTRICTION = 'USERADMIN'")[0][1]
    browser, url = requests.Session(), server.url + "/api/web/session"
    browser.post(url, json={"token": token})
    assert browser.get(url).json()["roles"] == ["PUBLIC", "USERADMIN"]
    server.sql("ALTER USER admin REMOVE PAT narrow")
    assert browser.get(url).status_code == 401


def test_behind_tls_the_cookie_is_secure(start_server):
    server = start_server("--behind-proxy")
    cookie = requests.post(server.url + "/api/web/session", json={"token": server.token}).headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and cookie.endswith("; Secure")


def test_a_reply_has_only_the_words_that_are_not_shown_apart(server):
    told = {event["type"]: event for event in ask(server, "share of Net Revenue by region in 2026")}
    assert [column.get("measure") for column in told["table"]["columns"]] == [None, "amount", "fraction"]
    assert told["table"]["rows"][0][:2] == ["North", "49638.87"]
    assert (told["definition"]["name"], told["reply"]["text"]) == ("Finance.Net Revenue", "")

    examples = ask(server, "What can I ask?")[-1]
    assert examples["text"] == "You can ask, for example:" and len(examples["choices"]) == 8


def test_every_choice_is_a_reply_that_settles_the_question(server):
    for question in ("What was Margin in Q3 2026?", "top customers", "revenue by name"):
        choices = ask(server, question)[-1]["choices"]
        assert len(choices) > 1
        for choice in choices:
            thread = ask(server, question)[0]["thread_id"]
            assert ask(server, choice["reply"], thread_id=thread)[-1]["outcome"] == "answer", choice


def test_completions_are_of_what_the_caller_may_see(server, seller):
    assert complete(server, "net revenue by reg") == [("dimension", "net revenue by region")]
    assert ("value", "kilos of House Blend") in complete(server, "kilos of house b")
    assert {kind for kind, _ in complete(server, "kilos sold by ")} == {"dimension"}
    assert ("term", "Customer Lifetime Value") in complete(server, "customer l")
    assert complete(server, "customer l", seller) == []

    server.sql("""
        CREATE ROW ACCESS POLICY alder.sales.south AS (region VARCHAR) RETURNS BOOLEAN ->
          CURRENT_ROLE() = 'ACCOUNTADMIN' OR region = 'South';
        ALTER TABLE alder.sales.customers ADD ROW ACCESS POLICY alder.sales.south ON (region)""")
    assert ("value", "North") in complete(server, "nort")
    assert complete(server, "nort", seller) == []
    server.sql("ALTER TABLE alder.sales.customers DROP ROW ACCESS POLICY alder.sales.south")

    body = {"text": "net", "agent": AGENT}
    assert server.request("POST", "/api/web/completions", server.user("nobody"), json=body).status_code == 404


def test_values_of_a_large_dimension_are_completed_too(server):
    server.sql("""
        CREATE TABLE alder.sales.codes AS SELECT 'code ' || a.order_id || '-' || b.customer_id AS code
          FROM alder.sales.orders a, alder.sales.customers b UNION ALL SELECT 'Zebra';
        CREATE SEMANTIC VIEW alder.sales.coded TABLES (alder.sales.codes) DIMENSIONS (codes.code AS code)""")
    assert server.sql("SELECT COUNT(DISTINCT code) > 2001 FROM alder.sales.codes") == [[True]]
    reply = server.request("POST", "/api/web/completions", json={"text": "for ze", "view": "alder.sales.coded"})
    assert [one["text"] for one in reply.json()["completions"]] == ["for Zebra"]


def test_feedback_is_only_for_ones_own_turns(server, seller):
    path = f"/api/web/turns/{ask(server, 'kilos sold')[0]['turn_id']}/feedback"
    paths = (path, "/api/web/turns/987654/feedback")
    theirs, absent = (server.request("POST", one, seller, json={"positive": False}) for one in paths)
    assert (theirs.status_code, theirs.json()["message"]) == (403, absent.json()["message"])
    assert server.request("POST", path, json={"positive": True}).status_code == 200


def test_a_script_stops_at_its_first_fault_and_hands_back_its_state(server, seller):
    result, problem, state = script(server, "USE SCHEMA alder.sales;\nSELECT '😀', nope FROM orders; SELECT 3")
    assert (result["verb"], problem["line"], problem["column"], problem["length"]) == ("USE", 2, 14, 4)
    result, _ = script(server, "SELECT 1; SELECT COUNT(*) FROM products; SELECT 3", at=15, state=state)
    assert result["rows"] == [[str(server.sql("SELECT COUNT(*) FROM alder.sales.products")[0][0])]]

    result, _ = script(server, "SELECT CURRENT_ROLE()", seller, state=state)
    assert result["rows"] == [["SALES_TEAM"]]


def test_a_view_is_saved_only_when_asked_and_never_over_another(server, seller):
    def put(name, token=None, **more):
        yaml = f"name: {name}\ntables:\n- name: o\n  base_table: {{table: orders}}\n  metrics: [{{name: n, expr: COUNT(*)}}]"
        body = {"yaml": yaml, "database": "ALDER", "schema": "SALES", **more}
        return server.request("POST", "/api/web/semantic-views", token, json=body).json()

    assert put("trial", check=True)["name"] == "ALDER.SALES.TRIAL"
    assert put("trial", seller)["name"] is None
    assert server.sql("SHOW SEMANTIC VIEWS LIKE 'trial' IN ACCOUNT") == []
    assert put("trial")["name"] == "ALDER.SALES.TRIAL"
    assert put("sales", replaces="TRIAL")["problems"][0]["message"] == "ALDER.SALES.SALES exists already"


def test_an_upload_takes_the_rights_of_loading(server, seller):
    path = "/api/web/files?name=pets.csv&into=alder.sales"
    assert server.request("POST", path, seller, data="id\n1\n").status_code == 403
    assert server.request("POST", path, data="id\n1\n").status_code == 200
    assert server.sql("SELECT * FROM alder.sales.pets") == [[1]]


def test_an_upload_refuses_a_header_row_past_the_limit(server):
    path = "/api/web/files?name=toys.csv&into=alder.sales&header_row="
    refused = server.request("POST", path + str(2**32 + 1), data="id\n1\n")
    assert refused.status_code == 400 and "at most 100000" in refused.text
    assert server.request("POST", path + "1", data="id\n1\n").status_code == 200
