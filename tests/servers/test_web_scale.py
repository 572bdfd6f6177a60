"""The lists of the web app over 100,000 nodes and 1,000,000 turns. With -s, it prints how long each step took."""

import contextlib
import json
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from browser import ask, button, looks_whole, scroll_through, stat, tab
from conftest import PROGRAM

pytestmark = pytest.mark.long

NODES = 100_000
TURNS = 1_000_000
PAGES = range(200, 2001, 200)
SLOW = {"timeout": 120_000}


@contextlib.contextmanager
def timed(step):
    began = time.monotonic()
    yield
    print(f"{step}: {time.monotonic() - began:.2f} s")


def glossa(home, *arguments):
    """With no limit on its time, since the program under test is not optimised."""
    subprocess.run([PROGRAM, "--home", home, *arguments], check=True, stdout=subprocess.DEVNULL)


def test_nodes(visit, server, tmp_path):
    rows = "".join(f"Code {number:06},Stands for item {number}.\n" for number in range(NODES))
    (tmp_path / "codes.csv").write_text("name,definition\n" + rows)
    glossa(server.home, "ontology", "import", tmp_path / "codes.csv", "--domain", "Codes", "--approve")

    with timed("the first nodes"):
        page = visit("/ontology?domain=Codes")
        expect(page.get_by_text(f"{NODES:,} nodes")).to_be_visible(**SLOW)
    with timed("ten pages of nodes"):
        scroll_through(page.get_by_role("region", name="Nodes"), *PAGES)
    for number in ("073219", "004711"):
        with timed("a search"):
            page.get_by_label("Search the ontology").fill(f"code {number}")
            expect(page.get_by_role("row").nth(1)).to_contain_text(f"Code {number}", **SLOW)
    with timed("a node"):
        page.get_by_role("link", name="Code 004711").click()
        expect(page.get_by_text("Stands for item 4711.")).to_be_visible(**SLOW)

    page.get_by_role("link", name="Ask", exact=True).click()
    for typed in ("code 09999", "code 00000"):
        with timed("a completion"):
            page.get_by_role("combobox", name="Question").fill(f"What is {typed}")
            expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(typed.title(), **SLOW)
    expect(ask(page, "What is Code 099999?")).to_contain_text("Stands for item 99999.")


def test_turns(visit, server, tmp_path):
    start = datetime.now(UTC) - timedelta(seconds=2 * TURNS)
    with (tmp_path / "turns.jsonl").open("w") as file:
        for number in range(TURNS):
            asked = start + timedelta(seconds=2 * number)
            turn = {"turn_id": f"t{number}", "asked_at": asked.isoformat(), "question_text": f"Orders of {number}?"}
            print(json.dumps({**turn, "answer_text": "Many.", "user_name": f"USER_{number % 2000}"}), file=file)
    server.sql("CREATE EXTERNAL AGENT busy PRICE_PER_1000_MESSAGES = 67")
    glossa(server.home, "turns", "sync", "busy", "--file", tmp_path / "turns.jsonl")

    with timed("the overview"):
        page = visit("/agents/agent?name=BUSY")
        expect(stat(page, "Turns")).to_have_text(f"{TURNS:,}", **SLOW)
        looks_whole(page, "scale-overview")
    with timed("the users"):
        tab(page, "Users")
        expect(page.locator("table")).to_have_attribute("aria-rowcount", "2001", **SLOW)
    with timed("ten pages of turns"):
        tab(page, "Logs")
        scroll_through(page.get_by_role("region", name="Turns"), *PAGES)
    with timed("a search for the oldest"):
        page.get_by_label("Search questions").fill("of 7?")
        expect(page.get_by_role("row")).to_have_count(2, **SLOW)
    with timed("a turn"):
        button(page, "Orders of 7?").click()
        expect(page.get_by_role("dialog")).to_contain_text("Many.")
