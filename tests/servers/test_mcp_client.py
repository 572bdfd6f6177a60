"""Agents that call another MCP server, which is made with the official SDK of each generation."""

import time

import pytest
import requests

from mcp_sdk import VERSIONS, run_script
from scripted_model import Say, call

TOKEN = "GENERIC_STRING SECRET_STRING = 'desk-token-1'"
TOOLS = ["desk_tickets_count", "desk_repeat", "desk_stall"]
QUESTION = "How many help desk tickets does Kiosk have?"


class Desk:
    def __init__(self, generation, port):
        self.version = VERSIONS[generation]
        self.url = f"http://127.0.0.1:{port}"

    def seen(self, path="/seen"):
        return requests.get(self.url + path, timeout=60).json()

    def oauth(self, secret="client:secret"):
        return f"""OAUTH2 OAUTH_CLIENT_ID = 'glossa' OAUTH_CLIENT_SECRET = '{secret}'
                   OAUTH_TOKEN_ENDPOINT = '{self.url}/token' OAUTH_SCOPES = ('read', 'list')"""

    def register(self, shop, secret, options=""):
        shop.sql(f"""
            CREATE SECRET login TYPE = {secret};
            CREATE CONNECTION desk TYPE = MCP URI = '{self.url}/mcp' SECRET = login {options};
            CREATE EXTERNAL MCP SERVER desk CONNECTION = desk""")


@pytest.fixture(scope="module", params=VERSIONS)
def desk(request):
    with run_script(request.param, "mcp_sdk_server.py") as process:
        running = Desk(request.param, int(process.stdout.readline()))
        running.seen()
        yield running


@pytest.fixture
def shop(pattern, model, tmp_path):
    shop = pattern.copy(tmp_path / "home")
    shop.add_model(model, "openai_compatible")
    shop.respecify("models: {orchestration: oracle-1}\nmcp_servers: [{server_spec: {name: desk}}]")
    return shop


@pytest.mark.parametrize("login", ["token", "password", "oauth"])
def test_each_kind_of_login(desk, shop, login):
    password = "PASSWORD USERNAME = 'neo4j' PASSWORD = 'desk-password'"
    desk.register(shop, {"token": TOKEN, "password": password, "oauth": desk.oauth()}[login])
    before = desk.seen()
    assert [row[0] for row in shop.sql("SHOW TOOLS IN EXTERNAL MCP SERVER desk")] == TOOLS
    new = {key for key, count in desk.seen().items() if count > before.get(key, 0)}
    assert f"POST {desk.version}" in new
    assert (f"DELETE {desk.version}" in new) == (desk.version == VERSIONS["handshake"])
    assert (f"token for read list at {desk.url}/mcp" in new) == (login == "oauth")


def test_an_agent_calls_a_tool(desk, shop, model):
    desk.register(shop, TOKEN)
    model.replies(
        call("desk_tickets_count", customer="Nobody"),
        call("desk_tickets_count", customer="Kiosk é"),
        Say("Kiosk has 417 open tickets."),
    )
    turn = shop.ask(QUESTION)
    assert turn["text"].startswith("Kiosk has 417 open tickets.") and turn["tools"][-1] == "desk_tickets_count"
    assert "Counts a customer's open tickets." in str(model.asked[0].body["tools"])
    failed, found = model.asked[2].results
    assert "Error executing tool" in failed and "Kiosk é has 417" in found


def test_a_revoked_token_is_replaced(desk, shop, model):
    desk.register(shop, desk.oauth())

    def script(asked):
        desk.seen("/revoke")
        return Say("Kiosk has 417.") if asked.results else call("desk_tickets_count", customer="Kiosk")

    model.script = script
    shop.ask(QUESTION)
    assert "Kiosk has 417" in model.asked[1].results[0]


def test_results_are_bounded_and_hold_no_secret(desk, shop, model):
    desk.register(shop, TOKEN)
    model.replies(call("desk_repeat", text="desk-token-1 ", times=50_000), Say("Done."))
    shop.ask(QUESTION)
    result = model.asked[1].results[0]
    assert "[secret] [secret]" in result and "desk-token-1" not in result and len(result) < 260_000


def test_a_stalled_tool_is_cancelled(desk, shop, model):
    desk.register(shop, TOKEN, "TIMEOUT_SECONDS = 3")
    model.replies(call("desk_stall"), Say("It did not answer."))
    shop.ask(QUESTION)
    for _ in range(200):
        if desk.seen().get("cancelled"):
            return
        time.sleep(0.05)
    pytest.fail("the tool still runs")


@pytest.mark.parametrize("fault", ["token", "client", "rights"])
def test_a_server_that_cannot_be_used_is_a_warning(desk, shop, model, fault):
    secret, said = {
        "token": (TOKEN.replace("-1", "-wrong"), "refused the login"),
        "client": (desk.oauth("wrong"), "invalid_client"),
        "rights": (TOKEN, "not authorized"),
    }[fault]
    desk.register(shop, secret)
    if fault == "rights":
        shop.sql("GRANT USAGE ON CONNECTION oracle TO ROLE analyst; GRANT USAGE ON CONNECTION desk TO ROLE analyst")
        shop.role = "analyst"
    model.replies(Say("I cannot tell."))
    turn = shop.ask(QUESTION)
    (warning,) = (one["message"] for one in turn["warnings"] if one["code"] == "tool_not_accessible")
    assert said in warning and "wrong" not in warning and "Basic" not in warning
    assert "desk_repeat" not in str(model.asked[0].body["tools"])


def test_an_error_that_quotes_a_short_secret_is_blanked(desk, shop, model):
    desk.register(shop, "GENERIC_STRING SECRET_STRING = 'hunter2'")
    shop.sql(f"ALTER CONNECTION desk SET URI = '{desk.url}/echo'")
    model.replies(Say("I cannot tell."))
    assert "bad login Bearer [secret]" in str(shop.ask(QUESTION)["warnings"])
