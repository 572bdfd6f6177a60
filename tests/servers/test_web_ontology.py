"""The Ontology section, in a browser."""

import json

import pytest
from playwright.sync_api import expect

from browser import FITS, MARKUP, ask, button, looks_whole, scroll_through, shows_as_text, submit


@pytest.fixture(scope="module")
def people(server):
    """The tokens of an analyst who may suggest in Sales, of its steward, and of someone with no right."""
    server.sql(
        "CREATE ROLE analyst; GRANT ROLE sales_team TO ROLE analyst; CREATE ROLE steward; CREATE ROLE outsider;"
        "GRANT SUGGEST ON ONTOLOGY DOMAIN Sales TO ROLE analyst; GRANT MODIFY ON ONTOLOGY DOMAIN Sales TO ROLE steward"
    )
    return {role: server.user(f"the_{role}", [role]) for role in ("analyst", "steward", "outsider")}


def card(page, heading):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=heading))


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def stored(server, node):
    return json.loads(server.sql(f"SELECT SYSTEM$GET_ONTOLOGY_TERM('{node}')")[0][0])


def test_propose_as_one_role_approve_as_another_then_ask(visit, server, people):
    analyst = visit("/ontology", people["analyst"])
    expect(link(analyst, "Active Customer")).to_be_visible()
    expect(analyst.get_by_text("Finance")).to_have_count(0)
    button(analyst, "Propose a node").click()
    text = {"Definition": "What the tills rang up.", "Formula": "SUM(order_amount)", "Synonyms": "gross revenue"}
    submit(analyst, "Propose", Name="Takings", Kind="METRIC", **text)
    expect(analyst.get_by_text("It waits for another")).to_be_visible()
    expect(button(analyst, "Approve")).to_have_count(0)
    looks_whole(analyst, "ontology-draft")
    link(analyst, "Ask").click()
    expect(ask(analyst, "Takings in 2026")).not_to_contain_text("What the tills rang up.")

    steward = visit("/ontology/review", people["steward"])
    expect(card(steward, "Sales.Takings")).to_contain_text("Proposed by THE_ANALYST as ANALYST")
    server.sql("""SELECT SYSTEM$UPDATE_ONTOLOGY_TERM('Sales.Takings', '{"exclusions": ["tips"]}')""")
    button(steward, "Approve").click()
    expect(steward.get_by_role("alert")).to_contain_text("Takings was changed meanwhile")
    expect(card(steward, "Sales.Takings")).to_contain_text("tips")
    button(steward, "Approve").click()
    expect(steward.get_by_text("Nothing waits for review")).to_be_visible()

    [[takings]] = server.sql("SELECT SUM(amount) FROM alder.sales.orders WHERE YEAR(order_date) = 2026")
    answer = ask(analyst, "Takings in 2026")
    expect(answer).to_contain_text(f"{takings:,.2f}")
    expect(answer).to_contain_text("What the tills rang up.")
    answer.get_by_role("link", name="Takings").first.click()
    analyst.get_by_role("tab", name="History").click()
    expect(analyst.get_by_text("THE_STEWARD approved the node")).to_be_visible()


def test_an_edit_waits_as_a_diff_and_its_drift_shows(visit, server, people):
    page = visit("/ontology/node?name=Finance.Gross+Revenue")
    expect(card(page, "Drift")).to_contain_text("None found")
    button(page, "Propose a change").click()
    submit(page, "Propose", Definition="The value of paid orders, before refunds.")
    expect(page.locator("del")).to_have_text("all")
    expect(page.locator("ins")).to_have_text("paid")
    button(page, "Propose a change").click()
    submit(page, "Save", Formula="SUM(order_cost)")
    expect(page.locator("ins")).to_have_text(["paid", "order_cost"])
    assert stored(server, "Finance.Gross Revenue")["formula"] == "SUM(order_amount)"
    looks_whole(page, "ontology-edit")

    button(page, "Approve").click()
    expect(card(page, "Drift").get_by_role("alert")).to_contain_text("differs from")
    looks_whole(page, "ontology-node-drift")
    button(page, "Draft a remedy").click()
    submit(page, "Draft")
    button(page, "Approve").click()
    expect(card(page, "Drift")).to_contain_text("None found")
    assert stored(server, "Finance.Gross Revenue")["description"].startswith("The value of paid")


def test_links_deprecation_deletion_and_restoring(visit, server):
    page = visit("/ontology?q=lifet")
    link(page, "Customer Lifetime Value").click()
    button(page, "Propose a relationship").click()
    page.get_by_label("Customer Lifetime Value…").select_option(label="is derived from")
    page.get_by_label("Other node").fill("net sales")
    page.get_by_role("radio", name="Net Revenue").check()
    looks_whole(page, "ontology-relationship")
    submit(page, "Propose")
    button(page, "Approve").click()
    expect(link(page.get_by_role("group", name="Neighbours of"), "Net Revenue")).to_be_visible()
    [edge] = stored(server, "Customer Lifetime Value")["relationships"]["edges"]
    assert (edge["sourceTermName"], edge["relationshipType"]) == ("Net Revenue", "DERIVES")

    button(page, "Propose a representation").click()
    submit(page, "Propose", Semantic_view="ALDER.SALES.SALES", Member="NET_REVENUE")
    button(page, "Approve").click()
    expect(card(page, "Representations")).to_contain_text("NET_REVENUE")
    card(page, "Representations").get_by_role("button", name="Remove").click()
    submit(page, "Remove")
    expect(card(page, "Representations")).to_contain_text("None.")

    for verb, then in (("Deprecate", "do not use a deprecated"), ("Reinstate", "Approved"), ("Delete", "was deleted")):
        button(page, verb).click()
        submit(page, verb)
        expect(page.get_by_text(then).first).to_be_visible()
    looks_whole(page, "ontology-deleted")
    button(page, "Restore").click()
    expect(page.get_by_role("cell", name="is derived from", exact=True)).to_be_visible()


def test_an_import_is_previewed_then_reviewed_and_browsed_in_pages(visit, server):
    rows = "".join(f"Code {number:03},Stands for {number}.,\n" for number in range(450))
    glossary = f"Term,Definition,Related\n{rows},No name.,\nLast,The end.,Nowhere\n".encode()
    page = visit("/ontology/import")
    page.get_by_label("File", exact=True).set_input_files({"name": "g.csv", "mimeType": "text/csv", "buffer": glossary})
    page.get_by_label("Domain").fill("Codes")
    button(page, "Preview").click()
    for counted in ("New 452", "Unresolved 1", "Skip 1"):
        expect(button(page, counted)).to_be_visible()
    looks_whole(page, "ontology-preview")
    assert stored(server, "Codes.Last")["error"]

    button(page, "Import").click()
    link(page, "Review the drafts").click()
    page.get_by_label("Domain").select_option("Codes")
    button(page, "Next").click()
    expect(page.get_by_text("26 to 50 of 451")).to_be_visible()
    server.sql("""SELECT SYSTEM$UPDATE_ONTOLOGY_TERM('Codes.Last', '{"description": "Slipped in."}')""")
    button(page, "Approve all").click()
    button(page.get_by_role("dialog"), "Approve all").click()
    expect(page.get_by_role("status")).to_contain_text("Approved 450 drafts, and left 1")
    expect(card(page, "Codes.Last")).to_contain_text("Slipped in.")
    button(page, "Approve").click()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()

    page.goto("/app/ontology?domain=Codes")
    expect(page.get_by_text("451 nodes")).to_be_visible()
    scroll_through(page.get_by_role("region", name="Nodes"), 200, 400, 451)
    expect(link(page, "Last")).to_be_visible()


def test_an_upload_is_only_ever_the_body(server, people, tmp_path):
    on_disk = tmp_path / "secret.csv"
    on_disk.write_text("name,definition\nLeak,From the disk\n")
    route = "/api/web/ontology-imports"
    assert server.request("POST", route, params={"object": str(on_disk)}).status_code == 400
    broken = server.request("POST", route, params={"name": "../g.yaml"}, data=b"terms: [")
    assert broken.json()["message"].startswith("cannot import g.yaml") and str(server.home) not in broken.text
    query = {"name": "g.csv", "domain": "Finance"}
    refused = server.request("POST", route, people["outsider"], params=query, data=on_disk.read_bytes())
    assert [line["action"] for line in refused.json()["results"]] == ["skip"]
    assert not (server.home / "upload").exists()


def test_markup_stays_text(visit):
    page = visit("/ontology")
    button(page, "New domain").click()
    submit(page, "Create", Name=MARKUP, Description=MARKUP)
    button(page, "Domain settings").click()
    submit(page, "Save", Locations=MARKUP)
    shows_as_text(page)
    button(page, "Propose a node").click()
    fields = ("Name", "Definition", "Formula", "Exclusions", "Formula_source", "Synonyms", "Scope")
    submit(page, "Propose", Kind="METRIC", **dict.fromkeys(fields, MARKUP))
    expect(page.get_by_role("definition").filter(has_text=MARKUP)).to_have_count(len(fields))
    button(page, "Approve").click()

    button(page, "Propose a relationship").click()
    page.get_by_label(f"{MARKUP}…").select_option("CUSTOM")
    page.get_by_label("Other node").fill("active")
    page.get_by_role("radio", name="Active Customer").check()
    submit(page, "Propose", In_your_words=MARKUP)
    button(page, "Approve").click()
    expect(page.locator("svg text")).to_have_text(MARKUP)
    button(page, "Propose a representation").click()
    submit(page, "Propose", Type="DASHBOARD", Dashboard=MARKUP)
    button(page, "Approve").click()
    expect(card(page, "Representations")).to_contain_text(MARKUP)
    shows_as_text(page)
    looks_whole(page, "ontology-markup")
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("approved a representation")).to_be_visible()
    shows_as_text(page)

    page.goto("/app/ontology")
    page.get_by_label("Search the ontology").fill(MARKUP)
    expect(page.get_by_role("row").nth(1)).to_contain_text(MARKUP)
    shows_as_text(page)


def test_an_empty_domain_is_deleted_from_its_settings(visit):
    page = visit("/ontology")
    button(page, "New domain").click()
    submit(page, "Create", Name="Spare")
    button(page, "Domain settings").click()
    button(page, "Delete the domain").click()
    submit(page, "Delete")
    expect(page.get_by_text("Spare")).to_have_count(0)


def test_what_a_role_may_not_read_is_absent(visit, people):
    page = visit("/ontology", people["outsider"])
    expect(page.get_by_text("This role reads no domain")).to_be_visible()
    looks_whole(page, "ontology-empty")
    page.goto("/app/ontology/node?name=Finance.Net+Revenue")
    expect(page.get_by_text("Not found, or hidden from the role OUTSIDER")).to_be_visible()
    looks_whole(page, "ontology-hidden")


@pytest.mark.parametrize("look", FITS)
def test_every_page_fits(visit, server, look):
    edit = json.dumps({"description": "Gross revenue less refunds and credit notes.", "synonyms": ["net sales", "NR"]})
    server.sql(f"SELECT SYSTEM$DRAFT_ONTOLOGY_TERM_UPDATE('Finance.Net Revenue', '{edit}')")
    page = visit("/ontology?domain=Finance", look=look)
    looks_whole(page, f"ontology-browse-{look}")
    for tab in ("Review", "Drift", "Import"):
        page.get_by_role("tab", name=tab).click()
        looks_whole(page, f"ontology-{tab.lower()}-{look}")
    page.goto("/app/ontology/node?name=Finance.Gross+Revenue")
    looks_whole(page, f"ontology-node-{look}")
    page.get_by_role("tab", name="History").click()
    looks_whole(page, f"ontology-history-{look}")
    button(page, "Propose a change").click()
    looks_whole(page, f"ontology-form-{look}")
