"""Runs with a model, over the Cortex APIs: streams, usage, budgets, and tools that are not built in."""

import json

import pytest

from cortex import AGENTS, THREADS, create_agent, events_of, items, rows_of, run, said, text_of
from scripted_model import Say, ScriptedModel, Stall, action, analysis, call

QUESTION = "how many customers"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"tool_spec": {"type": "generic", "name": "weather.now", "input_schema": CITY}}


@pytest.fixture(scope="module", params=["openai", "anthropic"])
def model(server, request):
    with ScriptedModel() as running:
        server.sql(f"""CREATE OR REPLACE CONNECTION oracle TYPE = {request.param} URI = '{running.url}' MODEL = 'o-1';
                       ALTER ACCOUNT SET DEFAULT_MODEL = oracle""")
        create_agent(server, "led", models={"orchestration": "oracle"})
        yield running


@pytest.fixture(scope="module")
def customers(server):
    return server.sql("SELECT COUNT(*) FROM alder.sales.customers")[0][0]


def test_only_checked_prose_is_streamed(server, model, customers):
    for prose, shown in ((f"We have {customers} of them.", True), ("We have 777777 of them.", False)):
        model.replies(Say("It may be 888888.", [("data", {"query": QUESTION})]), Say(prose))
        response = server.request("POST", f"{AGENTS}/led:run", json={"messages": [said(QUESTION)]})
        assert (prose in response.text) == shown and "888888" not in response.text
        reply = events_of(response)[-2][1]
        assert rows_of(reply) == [[str(customers)]] and str(customers) in text_of(reply)
        [used] = reply["metadata"]["usage"]["tokens_consumed"]
        tokens = used["input_tokens"]["total"], used["input_tokens"]["cache_read"], used["output_tokens"]["total"]
        assert (used["model_name"], tokens) == ("o-1", (200, 60, 40))


def test_tool_choice(server, model, customers):
    model.replies(Say("DECLINE: I would rather not."))
    assert rows_of(run(server, QUESTION, "led", tool_choice={"type": "required"})) == [[str(customers)]]
    assert model.asked[0].body["tool_choice"] in ("required", {"type": "any"})
    model.replies(Say("Hello to you."))
    assert text_of(run(server, "Good day, machine", "led", tool_choice={"type": "none"})) == "Hello to you."
    assert model.asked[0].tools == []


def test_a_budget_of_seconds_ends_a_stalled_call(server, model):
    create_agent(server, "hasty", models={"orchestration": "oracle"}, orchestration={"budget": {"seconds": 1}})
    model.replies(Stall())
    assert run(server, QUESTION, "hasty")["status"] == "timed_out" and model.hung_up.wait(10)


def test_the_client_runs_its_own_tool(server, model):
    create_agent(server, "outdoors", tools=[WEATHER], tool_resources={})
    thread = server.request("POST", THREADS, json={}).json()["thread_id"]
    model.replies(call("weather_now", city="Oslo"), Say("It is 12 degrees."))
    paused = run(server, "Is it warm in Oslo?", "outdoors", thread_id=thread, parent_message_id=0)
    [use] = items(paused, "tool_use")
    assert (use["name"], use["input"], use["client_side_execute"]) == ("weather.now", {"city": "Oslo"}, True)

    result = {key: use[key] for key in ("tool_use_id", "type", "name")}
    result |= {"status": "success", "content": [{"type": "json", "json": {"degrees": 12.2}}]}
    message = {"role": "user", "content": [{"type": "tool_result", "tool_result": result}]}
    parent = paused["metadata"]["assistant_message_id"]
    reply = run(server, "", "outdoors", messages=[message], thread_id=thread, parent_message_id=parent)
    assert text_of(reply) == "It is 12 degrees."
    assert (model.asked[1].question, json.loads(model.asked[1].results[0])) == (
        "Is it warm in Oslo?",
        {"degrees": 12.2},
    )


def test_auto_hands_over_only_what_needs_a_function(server, model, customers):
    server.sql("CREATE OR REPLACE FUNCTION alder.sales.rent(city VARCHAR) RETURNS INT AS $$ LENGTH(city) * 300 $$")
    tools = [
        {"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "data"}},
        {"tool_spec": {"type": "generic", "name": "estimate", "input_schema": CITY}},
    ]
    resources = {"data": {"semantic_view": "sales"}, "estimate": {"type": "function", "identifier": "rent"}}
    create_agent(server, "mixed", tools=tools, tool_resources=resources)
    model.replies(call("estimate", town="Oslo"), call("estimate", city="Oslo"), Say("About 1,200 a month."))
    assert rows_of(run(server, QUESTION, "mixed")) == [[str(customers)]] and not model.asked
    reply = run(server, "What would a flat cost in Oslo?", "mixed")
    assert text_of(reply) == "About 1,200 a month."
    assert [result["status"] for result in items(reply, "tool_result")] == ["error", "success"]

    model.replies(call("estimate", city="Oslo"), Say("About 1,500 a month."))
    assert text_of(run(server, "What would a flat cost in Oslo?", "mixed")).startswith("The tool estimate returned: ")


def test_analyst_follows_up_on_a_models_reading_without_a_thread(server, model, customers):
    def ask(*messages):
        body = {"messages": messages, "semantic_view": "alder.sales.sales"}
        return server.request("POST", "/api/v2/cortex/analyst/message", json=body).json()["message"]

    model.replies(analysis(measures=["customers"]), action("decline"))
    question = said("Yo dude, how many customers")
    first = ask(question)
    assert server.sql(first["content"][1]["statement"]) == [[customers]]
    rows = server.sql(ask(question, first, said("by region"))["content"][1]["statement"])
    assert len(rows) > 1 and sum(row[1] for row in rows) == customers and len(model.asked) == 1
