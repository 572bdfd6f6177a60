"""The Agents section, in a browser. The server stands in for the Snowflake account too: it speaks the same APIs."""

import json

import pytest
from playwright.sync_api import expect

from browser import FITS, MARKUP, button, looks_whole, scroll_through, shows_as_text, stat, submit, tab

ASSISTANT = "/agents/agent?name=ALDER.SALES.ASSISTANT"
LOGGED = 450


def put(server, question, token=None):
    """Asks the example's agent, and gives the turn's id."""
    body = {"question": question, "agent": "ALDER.SALES.ASSISTANT"}
    assert server.request("POST", "/api/web/ask", token, json=body).ok
    [newest] = server.request("POST", "/api/v2/statements", json={"statement": "SHOW TURNS LIMIT 1"}).json()["data"]
    return int(newest[0])


def fill(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(value)


@pytest.fixture(scope="module")
def asked(server):
    """Some turns of the example's agent, one of them with a thumbs-down."""
    seller = server.user("seller", ["sales_team"])
    for question in ("What is an active customer?", "churn risk by region", MARKUP):
        put(server, question, seller)
    for question in ("churn risk last month", "What was Margin in 2026?"):
        put(server, question)
    turn = put(server, "Net revenue by region")
    rating = {"positive": False, "message": MARKUP}
    assert server.request("POST", f"/api/web/turns/{turn}/feedback", json=rating).ok


@pytest.fixture(scope="module")
def analyst_log(server):
    """A log in which every tenth turn failed, and one more has no question."""
    rows = ", ".join(f"({number})" for number in range(LOGGED + 1))
    server.sql(
        f"""CREATE DATABASE benchouse; CREATE TABLE benchouse.public.turns_v1 AS SELECT 't' || n AS turn_id,
        DATEADD(hour, -n, CURRENT_TIMESTAMP()::TIMESTAMP_NTZ) AS asked_at,
        DATEADD(millisecond, 1500 + n * 37 % 2000, asked_at) AS completed_at,
        IFF(n = 0, '', 'Orders in week ' || n) AS question_text, $${MARKUP}$$ AS answer_text,
        IFF(n % 10 = 0, 'error', 'success') AS outcome, 'USER_' || n % 7 AS user_name,
        IFF(n % 2 = 0, 'ALDER.SALES.SALES', 'ALDER.SALES.OTHER') AS semantic_model_ref
        FROM (VALUES {rows}) AS numbers (n)"""
    )


def test_add_and_sync_a_cortex_analyst(visit, server, analyst_log):
    page = visit("/agents")
    page.get_by_role("link", name="Add agent").click()
    page.get_by_role("link", name="Cortex Analyst").click()
    button(page, "New connection").click()
    looks_whole(page, "agents-connection")
    account = {"Account_identifier": server.url, "Warehouse": "DEFAULT_WH", "Role": "ACCOUNTADMIN"}
    submit(page, "Add", Name="account", Token=server.token, **account)
    page.get_by_role("checkbox", name="ALDER.SALES.SALES").check()

    usual = page.get_by_label("Query", exact=True).input_value()
    fill(page, Query="SELECT turn_id, asked_at, question_text FROM benchouse.public.turns_v1")
    button(page, "Test query").click()
    expect(page.get_by_role("alert")).to_contain_text("Required and missing: answer_text")
    fill(page, Name="finance_analyst", Comment=MARKUP, Query=usual, **{"Price per 1,000 messages": "67"})
    button(page, "Test query").click()
    expect(page.get_by_text("It has every required column.")).to_be_visible()
    expect(page.get_by_text("Optional and left out")).to_contain_text("conversation_id")
    looks_whole(page, "agents-add-analyst")

    button(page, "Add and sync").click()
    expect(stat(page, "Stored")).to_have_text(str(LOGGED))
    expect(stat(page, "Skipped")).to_have_text("1")
    expect(page.get_by_role("region", name="Skipped rows")).to_contain_text("question_text")
    expect(page.get_by_role("alert")).to_contain_text("evals do not ask: ALDER.SALES.OTHER")
    shows_as_text(page)
    looks_whole(page, "agents-syncs")

    tab(page, "Cost")
    expect(stat(page, "Cost")).to_have_text("27.14")  # 405 successes at 67 for 1,000
    expect(page.get_by_role("figure", name="Cost, by day").locator(".mark-rect path").nth(10)).to_be_visible()
    looks_whole(page, "agents-cost")
    tab(page, "Overview")
    looks_whole(page, "agents-outside")
    tab(page, "Users")
    page.get_by_role("link", name="USER_3").click()
    expect(page.get_by_role("region", name="Turns").locator("table")).to_have_attribute("aria-rowcount", "65")
    fill(page, User="")
    scroll_through(page.get_by_role("region", name="Turns"), 200, 400, LOGGED)
    button(page, f"Orders in week {LOGGED - 1}").click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")

    tab(page, "Settings")
    fill(page, **{"Price per 1,000 messages": "100"})
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    tab(page, "Cost")
    expect(stat(page, "Cost")).to_have_text("40.50")

    tab(page, "Evals")
    button(page, "New suite").click()
    submit(page, "Create", Name="outside")
    button(page, "Add a case").click()
    gold = "SELECT SUM(kilos) FROM alder.sales.orders"
    submit(page, "Add", Question="kilos sold", SQL_that_gives_the_right_rows=gold)
    button(page, "Run an eval").click()
    submit(page, "Run")
    expect(stat(page, "Right")).to_have_text("1 of 1")
    expect(stat(page, "Cost per question")).to_have_text("0.10")

    page.goto("/app/agents/agent?name=FINANCE_ANALYST&tab=settings")
    fill(page, **{"Price per 1,000 messages": ""})
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    tab(page, "Cost")
    expect(page.get_by_role("alert")).to_contain_text("with no price")


def test_create_and_edit_an_agent(visit, server):
    page = visit("/agents/new?kind=glossa")
    fill(page, Name=MARKUP, Comment=MARKUP, How_to_reply=MARKUP, How_to_choose_tools=MARKUP)
    page.get_by_label("Schema").select_option("ALDER.SALES")
    page.get_by_role("checkbox", name="ALDER.SALES.SALES").check()
    button(page, "Create agent").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("<b>it's</b>")
    expect(page.get_by_text("No turns in the last 30 days")).to_be_visible()
    shows_as_text(page)
    looks_whole(page, "agents-no-turns")

    def specification():
        return json.loads(server.sql('DESCRIBE AGENT alder.sales."{}"'.format(MARKUP.replace('"', '""')))[0][6])

    assert specification()["instructions"] == {"response": MARKUP, "orchestration": MARKUP}
    assert specification()["tool_resources"]["sales"] == {"semantic_view": "ALDER.SALES.SALES"}

    tab(page, "Settings")
    button(page, "YAML").click()
    editor = page.get_by_role("textbox", name="Specification")
    editor.press("Control+End")
    page.keyboard.insert_text("orchestration: {budget: {second: 9}}")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("seconds")
    expect(page.get_by_role("alert")).not_to_contain_text("ALTER AGENT")
    editor.press("Shift+Home")
    page.keyboard.insert_text("orchestration: {budget: {seconds: 9}}")
    looks_whole(page, "agents-yaml")
    button(page, "Form").click()
    page.get_by_role("checkbox", name="in the ontology").uncheck()
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert specification()["orchestration"] == {"budget": {"seconds": 9}}
    assert list(specification()["tool_resources"]) == ["sales"]

    button(page, "Delete").click()
    submit(page, "Delete")
    expect(page.get_by_role("link", name="ALDER.SALES.ASSISTANT")).to_be_visible()
    expect(page.get_by_text('onerror=""')).to_have_count(0)


def test_filter_the_log_and_open_a_turn(visit, asked):
    page = visit(f"{ASSISTANT}&tab=logs")
    page.get_by_label("Outcome").select_option("decline")
    fill(page, Search_questions=MARKUP)
    expect(page.get_by_role("row")).to_have_count(2)
    shows_as_text(page)
    page.goto(f"/app{ASSISTANT}&tab=logs&feedback=down")
    button(page, "Net revenue by region").click()
    page.reload()
    timeline = page.get_by_role("list", name="Timeline")
    expect(timeline).to_contain_text("business_ontology")
    timeline.get_by_text("SQL", exact=True).click()
    expect(timeline.get_by_text("3 rows")).to_be_visible()
    expect(page.get_by_role("link", name="Finance.Net Revenue")).to_be_visible()
    shows_as_text(page)


def test_run_an_eval_and_see_a_regression(visit, server):
    page = visit(f"{ASSISTANT}&tab=evals")
    button(page, "New suite").click()
    submit(page, "Create", Name="basics", Comment=MARKUP)
    cases = [
        {"Question": "Gross revenue", "SQL_that_gives_the_right_rows": "SELECT SUM(amount) FROM alder.sales.orders"},
        {"Question": "Gross revenue in 2026", "SQL_that_gives_the_right_rows": f"SELECT 7 AS x, $${MARKUP}$$ AS y"},
        {"Question": "What is an active customer?", "Expect": "definition"},
        {"Question": MARKUP, "Expect": "decline"},
    ]
    for case in cases:
        button(page, "Add a case").click()
        submit(page, "Add", **case)
    button(page, "Run an eval").click()
    submit(page, "Run")
    expect(stat(page, "Right")).to_have_text("3 of 4")
    shows_as_text(page)
    button(page, "Gross revenue in 2026").click()
    [[revenue]] = server.sql("SELECT SUM(amount) FROM alder.sales.orders WHERE YEAR(order_date) = 2026")
    sides = page.get_by_role("dialog").locator("section.card")
    expect(sides.first.get_by_role("cell", name=MARKUP)).to_be_visible()
    expect(sides.last.get_by_role("cell", name=f"{revenue:g}")).to_be_visible()
    looks_whole(page, "agents-expected")

    status = "SELECT SYSTEM$UPDATE_ONTOLOGY_TERM('Active Customer', '{{\"status\": \"{}\"}}')".format
    server.sql(status("DEPRECATED"))
    page.goto(f"/app{ASSISTANT}&tab=evals")
    button(page, "Run an eval").click()
    submit(page, "Run", Suite="ALDER.SALES.BASICS")
    server.sql(status("ACTIVE"))
    button(page, "Regressed 1").click()
    expect(page.get_by_role("row").last).to_contain_text("What is an active customer?")
    looks_whole(page, "agents-run")
    page.go_back()
    expect(page.get_by_role("figure", name="Scores over time").locator("svg")).to_be_visible()
    expect(page.get_by_text("1 regressed")).to_be_visible()
    looks_whole(page, "agents-runs")
    page.get_by_role("link", name="ALDER.SALES.BASICS").click()
    looks_whole(page, "agents-suite")


def test_a_missing_concept_becomes_a_draft(visit, asked):
    page = visit(f"{ASSISTANT}&tab=concepts")
    most_wanted = page.get_by_role("row").nth(1)
    expect(most_wanted.get_by_role("cell").nth(0)).to_have_text("churn risk")
    expect(most_wanted.get_by_role("cell").nth(1)).to_have_text("2")
    button(most_wanted, "Define").click()
    button(page, "A new node").click()
    looks_whole(page, "agents-define")
    submit(page, "Propose", Domain="Sales", Definition=MARKUP)
    expect(most_wanted).to_contain_text("Drafted")
    page.goto("/app/ontology/review")
    expect(page.get_by_role("link", name="Sales.churn risk")).to_be_visible()
    shows_as_text(page)


@pytest.mark.parametrize("look", FITS)
def test_every_page_fits(visit, asked, look):
    page = visit("/agents", look=look)
    looks_whole(page, f"agents-list-{look}")
    tab(page, "Cost")
    looks_whole(page, f"agents-all-cost-{look}")
    page.goto(f"/app{ASSISTANT}")
    for name in ("Overview", "Users", "Evals", "Missing concepts", "Settings", "Thumbs-downs", "Logs"):
        tab(page, name)
        looks_whole(page, f"agents-{name.split()[0].lower()}-{look}")
    button(page, "Net revenue by region").click()
    looks_whole(page, f"agents-turn-{look}")
    page.goto("/app/agents/new?kind=analyst")
    looks_whole(page, f"agents-new-{look}")


def test_a_steward_resolves_a_thumbs_down(visit, asked):
    page = visit("/agents/feedback")
    button(page, "Net revenue by region").click()
    expect(page.get_by_role("dialog")).to_contain_text("Gross revenue less the refunds")
    looks_whole(page, "agents-complaint")
    button(page, "Resolve").click()
    submit(page, "Resolve", What_was_done=MARKUP)
    expect(page.get_by_text("No thumbs-down is open")).to_be_visible()
    button(page, "All").click()
    button(page, "Net revenue by region").click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text(MARKUP)
    shows_as_text(page)


def test_a_role_sees_only_its_own(visit, server, asked):
    page = visit(f"{ASSISTANT}&tab=logs", server.user("seller", ["sales_team"]))
    expect(button(page, "churn risk by region")).to_be_visible()
    expect(page.get_by_text("Net revenue by region")).to_have_count(0)
    tab(page, "Settings")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("MODIFY")
    page.get_by_label("Role in use").select_option("PUBLIC")
    expect(page.get_by_text("Not found, or hidden from the role PUBLIC")).to_be_visible()
    looks_whole(page, "agents-hidden")
    page.get_by_role("navigation", name="Sections").get_by_role("link", name="Agents").click()
    expect(page.get_by_text("This role sees no agent")).to_be_visible()
    looks_whole(page, "agents-empty")
