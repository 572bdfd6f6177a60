"""Signing in and asking, in a browser."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from browser import FITS, MARKUP, ask, button, looks_whole, shows_as_text, submit
from conftest import PROGRAM
from cortex import create_agent
from scripted_model import Say, ScriptedModel


def test_the_first_link_sets_a_password_and_works_once(visit, tmp_path):
    command = [PROGRAM, "--home", tmp_path, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, link = (process.stdout.readline().split()[-1] for _ in range(2))
            page = visit(link, token="", url=url)
            looks_whole(page, "welcome")
            code = link.partition("code=")[2]
            for body, status in (({"code": code, "password": "short"}, 400), ({"code": "", "password": MARKUP}, 401)):
                assert page.request.post("/api/web/session", data=body).status == status
            page.get_by_label("Password").fill(MARKUP)
            page.keyboard.press("Enter")
            expect(page.get_by_text("There is nothing to ask yet")).to_be_visible()
            assert page.evaluate("document.cookie") == "" and "code" not in page.url

            button(page, "Sign out").click()
            expect(page.get_by_label("User")).to_be_visible()
            page.goto(link)
            expect(page.get_by_text("That link has expired or has been used.")).to_be_visible()
            page.goto("/app/admin/roles")
            page.get_by_label("User").fill("admin")
            page.get_by_label("Password").fill("wrong")
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text("Incorrect username or password")
            looks_whole(page, "sign-in")
            page.get_by_label("Password").fill(MARKUP)
            page.keyboard.press("Enter")
            expect(page.get_by_role("link", name="SYSADMIN")).to_be_visible()
        finally:
            process.terminate()


def test_ask_clarify_follow_up_and_come_back(visit, server):
    page = visit("/ask")
    ask(page, "What was Margin in Q3 2026?").get_by_role("button", name="Finance.Margin").click()
    [[margin]] = server.sql(
        "SELECT SUM(amount - cost) FROM alder.sales.orders WHERE order_date BETWEEN '2026-07-01' AND '2026-09-30'"
    )
    answer = page.locator("article").nth(1)
    expect(answer.locator(".big-figures")).to_have_text(f"{margin:,.2f}")
    expect(answer.get_by_role("region", name="Definition of Finance.Margin")).to_contain_text("less the cost")

    follow_up = ask(page, "by region")
    expect(follow_up.locator(".restatement")).to_contain_text("by region, for order date from 2026-07-01")
    expect(follow_up.locator("svg .mark-rect path")).to_have_count(3)
    button(follow_up, "SQL").click()
    expect(follow_up.locator("pre")).to_contain_text("GROUP BY customers.region")
    follow_up.get_by_role("button", name="steps").click()
    expect(follow_up.get_by_text("sales_analyst")).to_be_visible()

    page.reload()
    expect(page.locator("article")).to_have_count(3)
    expect(answer.locator(".big-figures")).to_have_text(f"{margin:,.2f}")
    button(follow_up, "Table").click()
    expect(follow_up.get_by_role("cell", name="North")).to_be_visible()

    page.get_by_label("Role in use").select_option("PUBLIC")
    expect(page.get_by_text("This reply is withheld")).to_have_count(3)
    expect(page.get_by_text(f"{margin:,.2f}")).to_have_count(0)


def test_completion_by_keyboard_and_a_warning(visit):
    page = visit("/ask")
    box = page.get_by_role("combobox", name="Question")
    for typed, name in (("order co", "order count"), ("for nor", "North")):
        box.press_sequentially(typed)
        expect(page.get_by_role("listbox", name="Completions")).to_have_attribute("aria-busy", "false")
        expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(name)
        box.press("Tab")
    expect(box).to_have_value("order count for North ")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No governed definition was found for order count")


def test_thumbs_and_saving_a_turn(visit, server):
    page = visit("/ask")
    turn = ask(page, "Net Revenue by segment in 2025")
    button(turn, "Save as verified query").click()
    submit(page, "Save")
    button(turn, "Save as eval case").click()
    submit(page, "Save", Name="kept")
    button(turn, "Bad answer").click()
    submit(page, "Send feedback", Message=MARKUP)

    assert "Net Revenue by segment in 2025" in server.sql("DESCRIBE EVAL SUITE alder.sales.kept")[0]
    assert MARKUP in server.sql("SHOW FEEDBACK QUEUE")[0]
    expect(ask(page, "net revenue by segment in 2025").get_by_text("Verified query", exact=True)).to_be_visible()
    page.reload()
    expect(button(turn, "Bad answer")).to_have_attribute("aria-pressed", "true")


def test_an_open_question_has_buttons_and_a_missing_word_can_be_proposed(visit):
    page = visit("/ask")
    button(ask(page, "top customers"), "kilos sold").click()
    expect(page.locator("article").nth(1).locator("svg .mark-rect path")).to_have_count(10)
    looks_whole(page, "ask-bars")
    ask(page, "What is our churn risk?").get_by_role("link", name="Propose a definition").click()
    expect(page.get_by_role("dialog").get_by_label("Name")).to_have_value("churn risk")


def test_what_a_model_writes_stays_text(visit, server):
    prose = "<b>Good</b> day, <a href>click</a> <script>here</script>"
    with ScriptedModel() as model:
        model.replies(Say("", [("data", {"query": "how many customers"})]), Say(prose))
        server.sql(f"CREATE CONNECTION oracle TYPE = openai URI = '{model.url}' MODEL = 'o'")
        create_agent(server, "led", models={"orchestration": "oracle"})
        page = visit("/ask?agent=ALDER.SALES.LED")
        turn = ask(page, "how many customers")
    expect(turn.get_by_text("Worded by a model")).to_be_visible()
    shows_as_text(page, prose)
    expect(turn.get_by_role("link")).to_have_count(0)


def test_markup_stays_text_in_questions_cells_charts_and_downloads(visit, server):
    quoted = MARKUP.replace("'", "''")
    server.sql(f"""
        CREATE TABLE alder.sales.notes AS SELECT '{quoted}' AS note, 1234.5 AS n UNION ALL SELECT '=1+1', -2;
        CREATE SEMANTIC VIEW alder.sales.noted TABLES (alder.sales.notes) DIMENSIONS (notes.note AS note)
          METRICS (notes.score AS SUM(n)) COMMENT = '{quoted}'""")
    page = visit("/ask?view=ALDER.SALES.NOTED")
    shows_as_text(page)
    turn = ask(page, "score by note")
    turn.locator("svg .mark-rect path").first.hover()
    expect(page.locator(".tip")).to_contain_text(MARKUP)
    button(turn, "Table").click()
    expect(turn.get_by_role("cell", name="1,234.5")).to_be_visible()
    shows_as_text(page)
    with page.expect_download() as download:
        button(turn, "Download CSV").click()
    cell = MARKUP.replace('"', '""')
    assert download.value.path().read_text("utf-8-sig") == f'NOTE,SCORE\n"{cell}",1234.5\n\'=1+1,-2.0\n'

    expect(ask(page, MARKUP).get_by_role("heading")).to_have_text(MARKUP)
    button(page, "Rename thread").click()
    submit(page, "Rename", Name=MARKUP)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    shows_as_text(page)
    address = page.url
    button(page, "Delete thread").click()
    submit(page, "Delete")
    page.goto(address)
    expect(page.get_by_text("Not found, or hidden")).to_be_visible()


def test_a_chart_takes_any_name_and_value_as_text(visit, server):
    name = """it's a \\"" + alert(1) + ""name"""
    server.sql(f"""
        CREATE TABLE alder.sales.odd AS SELECT * FROM VALUES ('constructor', 1), ('__proto__', 2) AS t (kind, n);
        CREATE SEMANTIC VIEW alder.sales.oddly TABLES (alder.sales.odd)
          DIMENSIONS (odd."{name}" AS kind WITH SYNONYMS ('flavour')) METRICS (odd.score AS SUM(n))""")
    page = visit("/ask?view=ALDER.SALES.ODDLY")
    bars = ask(page, "score by flavour").locator("svg .mark-rect path")
    expect(bars).to_have_count(2)
    bars.first.hover()
    expect(page.locator(".tip")).to_contain_text("+ alert(1) +")


def test_a_disabled_user_is_signed_out_on_the_spot(visit, server):
    page = visit("/ask", server.user("leaver", ["sales_team"]))
    ask(page, "kilos sold")
    server.sql("ALTER USER leaver SET DISABLED = TRUE")
    page.get_by_role("link", name="Data").dispatch_event("click")
    expect(page.get_by_role("heading", name="Sign in to Glossa")).to_be_visible()


@pytest.mark.parametrize("look", FITS)
def test_looks(visit, look):
    page = visit("/ask", look=look)
    expect(page.locator(".welcome .choice").first).to_be_visible()
    looks_whole(page, f"ask-new-{look}")
    ask(page, "What was Margin in Q3 2026?")
    ask(page, "order count in 2026")
    looks_whole(page, f"ask-figure-{look}")
    points = ask(page, "Net Revenue by month and region in 2026").locator("svg .mark-symbol.role-mark path")
    expect(points.first).to_have_attribute("aria-label", re.compile("Jan 01, 2026"))
    points.first.hover(force=True)
    expect(page.locator(".tip")).to_contain_text("Jan 01, 2026")
    looks_whole(page, f"ask-chart-{look}")
    page.get_by_role("combobox", name="Question").press_sequentially("top 3 by gr")
    expect(page.get_by_role("option", name=re.compile("^Gross Revenue"))).to_be_visible()
    looks_whole(page, f"ask-completions-{look}")
