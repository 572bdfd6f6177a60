"""What Cortex's APIs add when there is a model: client-side tools, token counts, and Analyst's fallback."""

import pytest
from cortex_agent_sdk import CortexAgentClient

from cortex import THREADS, create_agent, items, rows_of, run, said, text_of
from scripted_model import Say, ScriptedModel, analysis, call

TOOLS = [
    {"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "data"}},
    {
        "tool_spec": {
            "type": "generic",
            "name": "weather",
            "input_schema": {"type": "object", "properties": {"city": {"type": "string"}}},
        }
    },
]
QUESTION = "How is the weather in Oslo and in Lima?"


@pytest.fixture(scope="module")
def model(server):
    with ScriptedModel() as running:
        server.sql(f"""CREATE CONNECTION oracle TYPE = OPENAI_COMPATIBLE URI = '{running.url}' MODEL = 'oracle-1';
                       ALTER ACCOUNT SET DEFAULT_MODEL = oracle""")
        create_agent(server, "outdoors", tools=TOOLS, models={"orchestration": "oracle"})
        yield running


def result_of(use, text):
    result = {"tool_use_id": use["tool_use_id"], "content": [{"type": "text", "text": text}], "status": "success"}
    return {"role": "user", "content": [{"type": "tool_result", "tool_result": result}]}


def test_the_sdk_runs_tools_for_a_thread(server, model):
    model.replies(call("weather", city="Oslo"), call("weather", city="Lima"), Say("Snow in Oslo, fog in Lima."))
    agent = {"type": "data", "spec": {"database": "ALDER", "schema": "SALES", "name": "OUTDOORS"}}
    with CortexAgentClient(base_url=server.url, auth=server.token) as client:
        conversation = client.conversations.create(agent=agent)
        turn = conversation.send(QUESTION)
        for city, weather in [("Oslo", "snow"), ("Lima", "fog")]:
            (use,) = turn.client_tool_uses()
            assert (use.name, use.input) == ("weather", {"city": city})
            turn = conversation.send_tool_results([(use, weather)])
        answer = turn.result()
    assert answer.text.startswith("Snow in Oslo, fog in Lima.")
    assert (model.asked[-1].question, model.asked[-1].results) == (QUESTION, ["snow", "fog"])
    (tokens,) = answer.usage["tokens_consumed"]
    assert tokens["model_role"] == "orchestration" and tokens["output_tokens"]["total"] > 0


def test_tool_results_without_a_thread(server, model):
    model.replies(Say(calls=[("weather", {"city": "Oslo"}), ("weather", {"city": "Lima"})]), Say("Snow and fog."))
    paused = run(server, QUESTION, "outdoors")
    oslo, lima = items(paused, "tool_use")
    assert oslo["client_side_execute"] and not items(paused, "tool_result")
    history = [said(QUESTION), paused, result_of(oslo, "snow")]
    assert "has no tool_result" in run(server, "", "outdoors", status=400, messages=history)["message"]
    history[-1]["content"] += result_of(lima, "fog")["content"]
    assert text_of(run(server, "", "outdoors", messages=history)).startswith("Snow and fog.")
    assert model.asked[-1].results == ["snow", "fog"]


def test_a_model_is_not_told_of_a_reply_that_is_withheld(server, model):
    thread = server.request("POST", THREADS, json={}).json()["thread_id"]
    first = run(server, "Customer lifetime value", thread_id=thread, parent_message_id=0)
    place = {"thread_id": thread, "parent_message_id": first["metadata"]["assistant_message_id"]}
    assert "next three years" in text_of(first)
    for is_told in (True, False):
        model.replies(Say("Fine."))
        run(server, QUESTION, "outdoors", **place)
        assert ("next three years" in str(model.asked[0].messages)) == is_told
        server.sql("DROP AGENT IF EXISTS alder.sales.assistant")


def test_analyst_gives_a_model_what_the_reader_cannot_read(server, model):
    model.replies(analysis(measures=["kilos_sold"]))
    body = {"messages": [said("show the kilos sold hitherto")], "semantic_view": "alder.sales.sales"}
    reply = server.request("POST", "/api/v2/cortex/analyst/message", json=body).json()
    assert reply["response_metadata"]["model_names"] == ["oracle-1"]
    assert reply["message"]["content"][1]["suggestions"] == ["kilos sold"]
    body["messages"] += [reply["message"], said("yes")]
    reply = server.request("POST", "/api/v2/cortex/analyst/message", json=body).json()
    kilos = server.sql("SELECT SUM(kilos) FROM alder.sales.orders")
    assert server.sql(reply["message"]["content"][1]["statement"]) == kilos

    model.replies(call("data", query="kilos sold"), Say("Here it is."))
    assert rows_of(run(server, "kilos sold", "outdoors")) == [[str(kilos[0][0])]]
