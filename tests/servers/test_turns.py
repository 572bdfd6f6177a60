"""The turn log, as a server and the commands keep and show it."""

import contextlib
import csv
import io
import json
import math
import random
import re
import shutil
import sqlite3
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
import requests

from conftest import Server, glossa, printed, records
from cortex import events_of, new_role, run, said
from scripted_model import analysis

ANALYST = "/api/v2/cortex/analyst/message"


def rows(home, *arguments):
    return records(printed(home, *arguments))


def shown(home, turn):
    return printed(home, "turns", "show", str(turn))


def test_every_surface_is_logged_with_its_refusals(server):
    token = new_role(server, "eve")

    def post(path, **options):
        return server.request("POST", path, token, **options).status_code

    def function(body):
        return {"statement": f"SELECT SNOWFLAKE.CORTEX.DATA_AGENT_RUN('alder.sales.assistant', $${body}$$)"}

    ask = {"messages": [said("Net revenue")]}
    run(server, "Net revenue", token=token)
    run(server, "Net revenue", agent="nobody", token=token, status=404)
    run(server, "Net revenue", token=token, status=400, tool_choice=7)
    assert post(ANALYST, json={**ask, "semantic_view": "alder.sales.sales"}) == 200
    assert post(ANALYST, json={**ask, "semantic_view": "alder.sales.absent"}) == 404
    assert post(ANALYST, data="{") == 400
    assert post("/api/v2/statements", json=function(json.dumps(ask))) == 200
    assert post("/api/v2/statements", json=function("[]")) == 422
    listed = rows(server.home, "turns", "--user", "eve")
    assert [(turn["surface"], turn["agent"], turn["outcome"], turn["question"]) for turn in reversed(listed)] == [
        ("agents", "ALDER.SALES.ASSISTANT", "answer", "Net revenue"),
        ("agents", "ALDER.SALES.NOBODY", "error", "Net revenue"),
        ("agents", "ALDER.SALES.ASSISTANT", "error", "Net revenue"),
        ("analyst", "ALDER.SALES.SALES", "answer", "Net revenue"),
        ("analyst", "ALDER.SALES.ABSENT", "error", "Net revenue"),
        ("analyst", None, "error", ""),
        ("sql", "ALDER.SALES.ASSISTANT", "answer", "Net revenue"),
        ("sql", "ALDER.SALES.ASSISTANT", "error", ""),
    ]
    codes = "SELECT response_status_code FROM snowflake.local.cortex_analyst_requests_v WHERE user_name = 'EVE'"
    assert server.sql(codes + " AND source IS NULL ORDER BY timestamp") == [[200], [404], [400]]


def test_a_turn_survives_a_kill_once_it_is_answered(example_home, tmp_path):
    server = Server(shutil.copytree(example_home, tmp_path / "home"))
    with contextlib.closing(server.process.stdout):
        try:
            path = "/api/v2/databases/alder/schemas/sales/agents/assistant:run"
            events = events_of(server.request("POST", path, json={"messages": [said("Kilos sold in 2025")]}))
        finally:
            server.process.kill()
            server.process.wait()
    (turn,) = rows(server.home, "turns")
    assert (turn["question"], turn["outcome"]) == ("Kilos sold in 2025", "answer")
    (figure,) = next(data for name, data in events if name == "response.table")["result_set"]["data"][0]
    stored = b"".join(file.read_bytes() for file in server.home.glob("turns.db*"))
    assert b"Kilos sold in 2025" in stored
    assert figure.encode() not in stored and f"{float(figure):,.0f}".encode() not in stored


def test_a_kill_amid_many_clients_loses_no_answered_turn_and_doubles_none(example_home, tmp_path):
    server = Server(shutil.copytree(example_home, tmp_path / "home"))
    answered, enough = [], threading.Event()

    def keep_asking():
        body = {"messages": [said("Net revenue")], "semantic_view": "alder.sales.sales"}
        try:
            with contextlib.suppress(requests.RequestException):
                while True:
                    answered.append(server.request("POST", ANALYST, json=body).json()["request_id"])
                    if len(answered) >= 60:
                        enough.set()
        finally:
            enough.set()

    with contextlib.closing(server.process.stdout), ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_asking) for _ in range(6)]
        enough.wait()
        server.process.kill()
        server.process.wait()
    assert [client.result() for client in clients] == [None] * 6
    logged = [key for (key,) in server.sql("SELECT request_id FROM snowflake.local.cortex_analyst_requests_v")]
    assert len(answered) >= 60 and set(answered) <= set(logged) and len(set(logged)) == len(logged)


def test_a_new_turn_deletes_the_expired_with_their_threads_and_feedback(pattern, tmp_path):
    shop = pattern.copy(tmp_path / "home")
    old = shop.ask("Net revenue for Kiosk")
    glossa(shop.home, "turns", "rate", str(old["turn_id"]), "down", "--message", "Kiosk is wrong")
    with contextlib.closing(sqlite3.connect(shop.home / "turns.db")) as log, log:
        log.execute("UPDATE turns SET asked_at = asked_at - 3 * 86400000000")
        log.execute("UPDATE threads SET name = 'Net revenue for Kiosk'")
    shop.sql("ALTER ACCOUNT SET TURN_RETENTION_DAYS = 4")
    assert len(rows(shop.home, "turns")) == 1
    shop.sql("ALTER ACCOUNT SET TURN_RETENTION_DAYS = 2")
    assert rows(shop.home, "turns") == []
    shop.ask("Order count")
    assert b"Kiosk" not in b"".join(file.read_bytes() for file in shop.home.glob("turns.db*"))


@pytest.mark.parametrize("period", ["day", "week", "month"])
def test_a_report_agrees_with_a_plain_count(tmp_path, period):
    draw = random.Random(period)
    start = {
        "day": lambda day: day,
        "week": lambda day: day - timedelta(day.weekday()),
        "month": lambda day: day.replace(day=1),
    }[period]
    groups = defaultdict(list)
    with (tmp_path / "turns.jsonl").open("w") as file:
        for number in range(1500):
            asked = datetime(2025, 12, 20, tzinfo=UTC) + timedelta(seconds=draw.randrange(20 * 86400))
            latency, zone = draw.randrange(9000), timezone(timedelta(minutes=draw.choice([-600, 0, 345, 780])))
            turn = {
                "turn_id": number,
                "asked_at": asked.astimezone(zone).isoformat(),
                "completed_at": (asked + timedelta(milliseconds=latency)).isoformat(),
                "question_text": "Revenue?",
                "outcome": draw.choice(["ok", "ok", "ok", "failed"]),
                "statements": draw.choice([[], [{"sql": "SELECT 1"}]]),
                "user_name": f"user {draw.randrange(90)}",
                "input_tokens": draw.randrange(5000),
            }
            groups[start(asked.date()).isoformat()].append({**turn, "latency": latency})
            print(json.dumps(turn), file=file)
    home = tmp_path / "home"
    prices = "PRICE_PER_1000_MESSAGES = 67.3 PRICE_PER_MILLION_INPUT_TOKENS = 0.17"
    glossa(home, "sql", f"CREATE EXTERNAL AGENT outside {prices}")
    glossa(home, "turns", "sync", "outside", "--file", tmp_path / "turns.jsonl")
    report = list(csv.DictReader(io.StringIO(glossa(home, "--format", "csv", "report", "--by", period))))
    assert [row["period"] for row in report] == sorted(groups)
    for row in report:
        turns = groups[row["period"]]
        served = [turn for turn in turns if turn["outcome"] == "ok"]
        latencies = sorted(turn["latency"] for turn in turns)
        tokens = sum(turn["input_tokens"] for turn in turns)
        assert (int(row["turns"]), int(row["errors"])) == (len(turns), len(turns) - len(served))
        assert int(row["users"]) == len({turn["user_name"] for turn in turns})
        assert float(row["completeness"]) == sum(bool(turn["statements"]) for turn in served) / len(served)
        assert Decimal(row["cost"]) == len(served) * Decimal("0.0673") + tokens * Decimal("0.00000017")
        for rank in (50, 95, 99):
            assert float(row[f"p{rank}_ms"]) == latencies[math.ceil(len(turns) * rank / 100) - 1]


@pytest.mark.parametrize(("prices", "cost", "unpriced"), [("", None, 1), ("PRICE_PER_MILLION_INPUT_TOKENS = 0", 0, 0)])
def test_a_free_model_is_not_one_without_a_price(pattern, model, tmp_path, prices, cost, unpriced):
    shop = pattern.copy(tmp_path / "home")
    shop.add_model(model, "openai", prices)
    model.replies(analysis(measures=["net_revenue"], period={"from": "2026-07-01", "to": "2026-09-30"}))
    shop.ask("Yo dude, show the net revenue for last quarter")
    assert [(row["cost"], row["unpriced"]) for row in rows(shop.home, "report")] == [(cost, unpriced)]


def test_tokens_are_priced_exactly_and_turns_without_a_model_counted(pattern, model, tmp_path):
    shop = pattern.copy(tmp_path / "home")
    prices = "PRICE_PER_MILLION_INPUT_TOKENS = 0.1 PRICE_PER_MILLION_CACHED_TOKENS = 0.01"
    shop.add_model(model, "openai", prices + " PRICE_PER_MILLION_OUTPUT_TOKENS = 0.7")
    model.replies(analysis(measures=["net_revenue"], period={"from": "2026-07-01", "to": "2026-09-30"}))
    read = shop.ask("Yo dude, show the net revenue for last quarter")
    for question in ("Net revenue", "Order count", "How is Net Revenue defined?"):
        shop.ask(question)
    (report,) = rows(shop.home, "report")
    assert (report["turns"], report["no_model"], report["input_tokens"], report["output_tokens"]) == (4, 0.75, 100, 20)
    assert " 0.0000213 " in glossa(shop.home, "report")  # 70 tokens at 0.1, 30 at 0.01 and 20 at 0.7 a million
    turn = shown(shop.home, read["turn_id"])
    assert (turn["model"], turn["cost"]) == ("oracle-1", "0.0000213")
    assert {step["type"] for step in turn["timeline"]} == {"model", "tool", "sql"}


def test_an_export_can_be_synced_and_gives_the_same_report(server, tmp_path):
    for question in ("Net revenue", "What is our carbon cost?", "=How is Net Revenue defined?"):
        asked = printed(server.home, "ask", question)
    glossa(server.home, "turns", "rate", str(asked["turn_id"]), "down", "--message", "unclear")
    assert re.search(r"feedback +down: unclear", glossa(server.home, "turns", "show", str(asked["turn_id"])))
    exported = tmp_path / "turns.jsonl"
    exported.write_text(glossa(server.home, "turns", "export"))
    other = tmp_path / "home"
    glossa(other, "sql", "CREATE EXTERNAL AGENT copied")
    assert "Skipped: 0." in glossa(other, "turns", "sync", "copied", "--file", exported)
    (here,), (there,) = (rows(home, "report", "--by", "none") for home in (server.home, other))
    for own in ("cost", "unpriced", "no_model"):
        del here[own], there[own]
    assert here == there and here["declined"] == here["thumbs_down"] == 1

    table = glossa(server.home, "--format", "csv", "turns", "export", "--feedback", "down")
    assert [row["question_text"] for row in csv.DictReader(io.StringIO(table))] == ["'=How is Net Revenue defined?"]


def test_metrics_count_turns_and_requests_for_the_viewer_role(server):
    def scrape():
        response = server.request("GET", "/metrics")
        assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        lines = (line.rpartition(" ") for line in response.text.splitlines() if not line.startswith("#"))
        return {name: float(value) for name, _, value in lines}

    before = scrape()
    run(server, "Net revenue")
    assert server.request("GET", "/metrics", "wrong").status_code == 401
    assert server.request("GET", "/metrics", server.user("outsider")).status_code == 403
    after = scrape()
    for name in (
        'glossa_turns_total{agent="ALDER.SALES.ASSISTANT",surface="agents",outcome="answer"}',
        'glossa_turn_duration_seconds_bucket{agent="ALDER.SALES.ASSISTANT",le="+Inf"}',
        'glossa_turn_duration_seconds_count{agent="ALDER.SALES.ASSISTANT"}',
        'glossa_http_requests_total{method="GET",route="/metrics",status="401"}',
    ):
        assert after[name] == before.get(name, 0) + 1
