"""The machine's Chromium, driven by Playwright. A page that throws, breaks its content security policy or calls another
host fails its test."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = """<img src=x onerror="alert(1)"><b>it's</b> & "so" 100%"""
LOOKS = {
    "light": {"viewport": {"width": 1280, "height": 800}},
    "dark": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "dark"},
    "phone": {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True},
}
FITS = ["light", "phone", pytest.param("dark", marks=pytest.mark.long)]
PATIENCE_MS = 20_000


@pytest.fixture(scope="module")
def chromium():
    """For one file of tests: while Playwright runs, no other event loop can."""
    program = os.environ.get("CHROMIUM")
    assert program, "install the package chromium, or set CHROMIUM to a Chromium or Chrome program"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, server):
    """visit("/ask") opens a page of the app as ADMIN, or with another's token, or with token="" signed out."""
    contexts, faults = [], []

    def on_console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def open_page(path, token=None, look="light", url=server.url):
        # West of Greenwich, a date that is taken for a moment shows as the day before.
        context = chromium.new_context(base_url=url, locale="en-US", timezone_id="America/Denver", **LOOKS[look])
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", on_console)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("dialog", lambda dialog: (faults.append(f"a script ran: {dialog.message}"), dialog.dismiss()))
        context.on("request", lambda request: request.url.startswith((url, "data:")) or faults.append(request.url))
        if token != "":
            assert context.request.post("/api/web/session", data={"token": token or server.token}).ok
        page = context.new_page()
        page.goto(path if "://" in path else "/app" + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def submit(page, name, **fields):
    """Fills the open dialog's fields by their labels (with _ for a space), and presses a button that closes it."""
    dialog = page.get_by_role("dialog").last
    title = dialog.get_by_role("heading").first.inner_text()
    for label, value in fields.items():
        field = dialog.get_by_label(label.replace("_", " "), exact=True)
        if isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)
    button(dialog, name).click()
    expect(page.get_by_role("dialog", name=title, exact=True)).to_have_count(0)


def ask(page, question):
    """Asks in the Ask section, and gives the turn once it is answered."""
    turns = page.locator("article")
    box = page.get_by_role("combobox", name="Question")
    box.fill(question)
    before = turns.count()
    box.press("Enter")
    expect(turns.nth(before)).to_have_attribute("aria-busy", "false")
    return turns.nth(before)


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def stat(page, label):
    return page.locator(".stat").filter(has=page.get_by_text(label, exact=True)).locator("strong")


def scroll_through(table, *counts):
    """Scrolls to the end again and again, finding so many rows each time, and only a few of them drawn."""
    for count in counts:
        expect(table.locator("table")).to_have_attribute("aria-rowcount", str(count + 1))
        table.evaluate("table => table.scrollTo(0, table.scrollHeight)")
    assert table.locator("tr").count() < 80


def shows_as_text(page, text=MARKUP):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()
    assert page.locator("img[src=x], b").count() == 0


def open_in_place(page, path):
    """Goes to a page of the app as a link would, without loading the app again."""
    page.evaluate("path => history.pushState(null, '', '/app' + path)", path)


def looks_whole(page, name):
    """It has loaded, and is no wider than the window. With SCREENSHOTS set to a folder, it is saved there."""
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator(".fetching, .loading, .chart > div:empty")).to_have_count(0)
    expect(page.get_by_text("That did not work")).to_have_count(0)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
    too_wide = "parts => parts.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.className)"
    assert page.locator("html, main, .page-body, .turns, .dialog-body").evaluate_all(too_wide) == []
