"""The Data and Admin sections, in a browser."""

import re

import pytest
import requests
from playwright.sync_api import expect

from browser import FITS, MARKUP, ask, button, looks_whole, open_in_place, shows_as_text, submit
from conftest import ROOT

VIEW = "/data/view?name=ALDER.SALES.SALES"


def write(page, label, text):
    page.get_by_role("textbox", name=label).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def test_a_view_has_a_diagram_and_a_picker(visit, server):
    page = visit("/data")
    page.get_by_role("link", name="SALES", exact=True).click()
    expect(page.locator(".diagram .box")).to_have_count(4)
    page.get_by_role("tab", name="Overview").press("ArrowRight")
    page.get_by_label("Gross revenue").check()
    expect(page.get_by_label("Refund date")).to_be_disabled()
    page.get_by_label("Order date").check()
    page.get_by_label("Time grain").select_option("year")
    page.reload()
    [[total]] = server.sql("SELECT SUM(amount) FROM alder.sales.orders WHERE YEAR(order_date) = 2026")
    expect(page.get_by_role("row", name="2026-01-01")).to_contain_text(f"{total:,.2f}")

    page.get_by_role("link", name="Open in the worksheet").click()
    expect(page.get_by_role("textbox", name="SQL")).to_be_focused()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("row", name="2026-01-01")).to_contain_text(f"{total:.2f}")


def test_the_editor_marks_an_error_in_place_and_saves_once_it_is_mended(visit, server):
    page = visit("/data/new?schema=ALDER.SALES")
    yaml = "name: small\ndescription: |-\n  %s\ntables:\n- name: o\n  base_table: {table: orders}\n"
    yaml = yaml % MARKUP + "  metrics:\n  - name: weight\n    expr: SUM(kiloz)\n"
    write(page, "Definition", yaml)
    expect(page.locator(".cm-lintRange-error")).to_have_text("kiloz")
    expect(page.get_by_role("alert").filter(has_text="Line 9")).to_contain_text("did you mean")
    looks_whole(page, "editor-error")
    page.reload()
    expect(page.locator(".cm-lintRange-error")).to_have_text("kiloz")

    write(page, "Definition", yaml.replace("kiloz", "kilos"))
    expect(page.get_by_text("No errors")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("ALDER.SALES.SMALL")
    shows_as_text(page)
    write(page, "Definition", yaml.replace("kiloz", "1"))
    button(page, "Save").click()
    expect(button(page, "Discard")).to_be_disabled()
    counts = "SELECT weight = (SELECT COUNT(*) FROM alder.sales.orders)"
    assert server.sql(counts + " FROM SEMANTIC_VIEW(alder.sales.small METRICS o.weight)") == [[True]]


def test_the_worksheet_keeps_what_use_sets_and_scrolls_a_long_result(visit):
    page = visit("/data/worksheet")
    rows = "SELECT ROW_NUMBER() OVER (ORDER BY 1) AS n FROM orders a, orders b ORDER BY n LIMIT 100000"
    write(page, "SQL", f"USE SCHEMA alder.sales;\nSELECT $${MARKUP}$$ AS m;\nSELECT nope FROM orders")
    button(page, "Run all").click()
    expect(page.locator(".cm-lintRange-error")).to_have_text("nope")
    expect(page.get_by_role("cell")).to_have_text(MARKUP)
    expect(page.get_by_label("Current schema")).to_have_value("ALDER.SALES")
    looks_whole(page, "worksheet-run")

    write(page, "SQL", f"DROP TABLE orders;\n{rows}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("100,000 rows in")).to_be_visible()
    page.get_by_role("region", name="Result", exact=True).press("End")
    expect(page.get_by_role("cell", name="100000")).to_be_visible()
    assert page.get_by_role("row").count() < 100

    write(page, "SQL", "USE ROLE useradmin; SELECT CURRENT_ROLE()")
    button(page, "Run all").click()
    expect(page.get_by_label("Role in use")).to_have_value("USERADMIN")
    expect(page.get_by_role("cell")).to_have_text("USERADMIN")


def test_the_scripts_of_the_sources_run_in_the_worksheet(visit):
    sources = ROOT.parent / "shared" / "sources"
    if not sources.exists():
        pytest.skip(f"{sources} is absent")
    text = (sources / "analyst-turns.txt").read_text() + "\n" + (sources / "ontology-agent.txt").read_text()
    names = {"database": "sales", "schema": "public", "semantic_view": "sv_orders", "warehouse": "eval_wh"}
    names |= {"role": "sales_team", "domain": "Sales"}
    text = re.sub(r"<(\w+)_name>", lambda blank: names[blank[1]], text)
    statements = re.findall(r"^(?:CREATE|GRANT|ALTER|DESCRIBE) (?!AGENT doesn).*?;$", text, re.MULTILINE | re.DOTALL)
    statements = [
        "CREATE DATABASE sales; CREATE WAREHOUSE eval_wh; CREATE TABLE sales.public.o AS SELECT 1 AS n;",
        "CREATE SEMANTIC VIEW sales.public.sv_orders TABLES (sales.public.o) METRICS (o.total AS SUM(n));",
        *sorted(statements, key=lambda one: one.startswith("DESCRIBE")),
    ]
    page = visit("/data/worksheet")
    write(page, "SQL", "\n".join(statements))
    button(page, "Run all").click()
    expect(page.get_by_label("Statement").locator("option")).to_have_count(len(statements) + 2)
    page.get_by_role("button", name='{"models"').click()
    expect(page.get_by_role("dialog")).to_contain_text('"corpus": "businessOntology"')


def test_a_download_has_no_cell_that_a_spreadsheet_would_run(visit):
    page = visit("/data/worksheet")
    write(
        page,
        "SQL",
        """SELECT '+a' AS "=b", ' @c' AS c, '-1' AS d, -1 AS e, '＝f' AS f, 'g\\t=h' AS g, '' AS h, NULL AS i""",
    )
    button(page, "Run all").click()
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert lines == ["'=b,C,D,E,F,G,H,I", """'+a,' @c,'-1,-1,'＝f,"g\t=h","","""]


def test_the_keyboard_reaches_tabs_searches_rows_and_dialogs(visit):
    page = visit("/data")
    page.get_by_role("tab", name="Semantic views").press("ArrowRight")
    expect(page.get_by_role("tab", name="Tables")).to_be_focused()
    expect(button(page, "ORDERS")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_label("Search tables")).to_be_focused()
    for key in ("Tab", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="ALDER.SALES.ORDERS")).to_be_visible()
    page.keyboard.press("Escape")
    expect(button(page, "ORDERS")).to_be_focused()


def test_uploaded_files_become_a_project_that_answers(visit, tmp_path):
    rows = [f"{n},{['Leeds', 'York'][n % 2]},0{1 + n % 9}/02/2026,{n}.50" for n in range(1, 21)]
    (tmp_path / "rides.csv").write_text("\n".join(["ride_id,city,ride_date,fare", *rows]))
    page = visit("/data/upload")
    page.get_by_label("Files").set_input_files(tmp_path / "rides.csv")
    button(page, "Load").click()
    expect(page.get_by_text("1 file could not be loaded")).to_be_visible()
    looks_whole(page, "upload-refused")
    page.get_by_label("Date format").fill("%d/%m/%Y")
    button(page, "Load").click()
    expect(page.get_by_text("20 rows into")).to_be_visible()
    expect(page.get_by_text("Your project is ready")).to_be_visible()
    looks_whole(page, "upload-done")
    page.get_by_role("link", name="Ask a question").click()
    expect(ask(page, "total fare in York").locator(".big-figures")).to_have_text("105.00")


def test_an_administrator_sets_up_a_role_a_user_and_a_token(visit, server):
    page = visit("/admin/roles")
    button(page, "New role").click()
    submit(page, "Create", Name=MARKUP, Comment=MARKUP)
    page.get_by_role("link", name=MARKUP).click()
    for kind, name in (("ROLE", "sales_team"), ("ONTOLOGY DOMAIN", "Finance"), ("AGENT", "alder.sales.assistant")):
        button(page, "Grant").click()
        page.get_by_role("dialog").get_by_label("Kind").select_option(kind)
        submit(page, "Grant", Name=name)
    page.get_by_role("button", name="Revoke USAGE ON AGENT").click()
    submit(page, "Revoke")
    expect(page.get_by_role("row")).to_have_count(3)
    shows_as_text(page.get_by_role("main"), "SALES_TEAM")

    page.get_by_role("tab", name="Users").click()
    button(page, "New user").click()
    submit(page, "Create", User="ada", Display_name=MARKUP, Email=MARKUP, Password=MARKUP, **{MARKUP: True})
    shows_as_text(page)
    page.get_by_role("tab", name="Tokens").click()
    page.get_by_label("User", exact=True).select_option("ADA")
    button(page, "New token").click()
    submit(page, "Create", Name=MARKUP, Comment=MARKUP, Restricted_to=MARKUP)
    token = page.get_by_role("dialog").locator("pre").inner_text()

    theirs = visit("/ask", token)
    expect(theirs.get_by_label("Role in use")).to_have_value(MARKUP)
    expect(ask(theirs, "kilos sold").locator(".big-figures")).to_be_visible()
    theirs.goto("/app/admin/roles")
    button(theirs, "New role").click()
    theirs.get_by_label("Name").fill("mine")
    button(theirs, "Create").click()
    expect(theirs.get_by_role("alert")).to_contain_text("Insufficient privileges")

    login = {"user": "ada", "password": MARKUP}
    assert requests.post(server.url + "/api/web/session", json=login).ok
    page.goto("/app/admin?user=ADA")
    submit(page, "Save", Email="", Disabled=True, **{MARKUP: False})
    assert not requests.post(server.url + "/api/web/session", json=login).ok
    assert server.sql("SHOW GRANTS TO USER ada") == []


def test_models_and_connections_are_added_changed_and_dropped(visit, server):
    page = visit("/admin/models")
    button(page, "Add model").click()
    submit(page, "Add", Name="local", Type="OPENAI_COMPATIBLE", Address=server.url, Model=MARKUP, Key=MARKUP)
    expect(page.get_by_role("row", name="LOCAL")).to_contain_text("Default")
    button(page, "LOCAL").click()
    page.get_by_text("More settings").click()
    looks_whole(page, "model-form")
    submit(page, "Save", Max_tokens="99")
    stored = dict(server.sql("DESCRIBE CONNECTION local"))
    assert (stored["MODEL"], stored["MAX_TOKENS"], stored["SECRET"]) == (MARKUP, "99", "GLOSSA.MODELS.LOCAL")
    button(page, "Drop LOCAL").click()
    submit(page, "Drop")
    expect(page.get_by_text("No models")).to_be_visible()

    page.get_by_role("tab", name="Connections").click()
    button(page, "Add connection").click()
    address = f"bolt://127.0.0.1:{server.port}"
    submit(page, "Add", Name=MARKUP, Type="NEO4J", Address=address, User=MARKUP, Password=MARKUP)
    shows_as_text(page)


def test_pages_say_what_is_missing_forbidden_or_out_of_reach(visit, server):
    page = visit(VIEW, server.user("outsider"))
    expect(page.get_by_text("Not found, or hidden from the role PUBLIC")).to_be_visible()
    page.goto("/app/admin/tokens?user=ADMIN")
    expect(page.get_by_role("heading", level=2)).to_contain_text("PUBLIC")
    page.goto("/app/nowhere")
    expect(page.get_by_text("There is no such page")).to_be_visible()

    page.route("**/api/v2/**", lambda route: route.abort())
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_text("The server cannot be reached.")).to_be_visible()
    page.unroute("**/api/v2/**")
    button(page, "Try again").click()
    expect(page.get_by_text("No semantic views yet")).to_be_visible()


PAGES = {
    "views": "/data",
    "view": VIEW,
    "explore": VIEW + "&tab=explore&pick=NET_REVENUE%0ACUSTOMERS.REGION",
    "definition": VIEW + "&tab=definition",
    "table": "/data/tables?name=ALDER.SALES.ORDERS",
    "worksheet": "/data/worksheet?sql=SHOW+ROLES",
    "upload": "/data/upload",
    "users": "/admin",
    "user": "/admin?user=ADMIN",
    "roles": "/admin/roles",
    "grants": "/admin/grants?role=SALES_TEAM",
    "tokens": "/admin/tokens",
    "connections": "/admin/connections",
    "models": "/admin/models",
}


@pytest.mark.parametrize("look", FITS)
def test_looks(visit, look):
    page = visit("/data", look=look)
    for name, path in PAGES.items():
        open_in_place(page, path)
        looks_whole(page, f"{name}-{look}")
