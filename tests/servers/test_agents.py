"""Cortex Agents, with Snowflake's SDK and with plain HTTP."""

import json

import pytest
from cortex_agent_sdk import CortexAgentClient, CortexAgentError, api
from cortex_agent_sdk._generated.events import ServerSentEvent
from cortex_agent_sdk._generated.threads import DescribeThreadsResponse

from cortex import AGENTS, THREADS, create_agent, events_of, items, new_role, rows_of, run, said, text_of

SCHEMA = {"database": "ALDER", "schema": "SALES"}
ASSISTANT = {**SCHEMA, "name": "ASSISTANT"}
RUNS = "/api/v2/cortex/agent/runs"
BY_REGION = """SELECT region, SUM(amount) FROM alder.sales.orders JOIN alder.sales.customers USING (customer_id)
               WHERE {} GROUP BY 1 ORDER BY 1"""
ANALYST = {
    "tools": [{"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "data"}}],
    "tool_resources": {"data": {"semantic_view": "alder.sales.sales"}},
}


@pytest.fixture
def sdk(server):
    with api.CortexAgentClient(base_url=server.url, auth=server.token) as client:
        yield client


@pytest.fixture
def conversations(server):
    with CortexAgentClient(base_url=server.url, auth=server.token) as client:
        yield client.conversations


@pytest.fixture(scope="module")
def endless(server):
    """The name of a view whose metric `weight` takes hours."""
    server.sql("""
        USE SCHEMA alder.sales;
        CREATE VIEW tuples AS SELECT a.kilos + b.kilos + c.kilos + d.kilos + e.kilos AS n
          FROM orders a, orders b, orders c, orders d, orders e;
        CREATE SEMANTIC VIEW endless TABLES (tuples) METRICS (tuples.weight AS SUM(n))""")
    return "alder.sales.endless"


def figures(message):
    return sorted([name, float(value)] for name, value in rows_of(message))


def new_thread(server, token=None):
    return server.request("POST", THREADS, token, json={}).json()["thread_id"]


def logged(server, columns, request_id):
    return server.sql(f"SELECT {columns} FROM snowflake.local.turns_v1 WHERE extra:request_id = '{request_id}'")


def test_a_stream_fits_the_sdks_models_and_adds_up_to_its_response(server):
    body = {"messages": [said("Gross revenue by region")]}
    *events, last = events_of(server.request("POST", AGENTS + "/assistant:run", json=body))
    assert last == ("done", "[DONE]")
    for name, data in events:
        ServerSentEvent.model_validate({"event": name, "data": data})
    assert [data["sequence_number"] for _, data in events] == list(range(len(events)))

    name, response = events[-1]
    assert (name, response["status"]) == ("response", "completed")
    kinds = [item["type"] for item in response["content"]]
    assert kinds == ["tool_use", "tool_result", "tool_use", "tool_result", "table", "chart", "text"]
    assert [(name, data["content_index"]) for name, data in events if name.removeprefix("response.") in kinds] == [
        (f"response.{kind}", at) for at, kind in enumerate(kinds)
    ]
    assert "".join(data["text"] for name, data in events if name == "response.text.delta") == text_of(response)

    uses, results = items(response, "tool_use"), items(response, "tool_result")
    assert [(use["type"], use["name"]) for use in uses] == [
        ("snowscope_search", "business_ontology"),
        ("cortex_analyst_text_to_sql", "sales_analyst"),
    ]
    assert [result["tool_use_id"] for result in results] == [use["tool_use_id"] for use in uses]
    assert results[0]["content"][0]["json"]["search_results"][0]["name"] == "Finance.Gross Revenue"
    assert response["content"][-1]["annotations"][0]["doc_id"] == "Finance.Gross Revenue"
    expected = server.sql(BY_REGION.format("TRUE"))
    assert figures(response) == expected
    assert sorted(server.sql(results[1]["content"][0]["json"]["sql"])) == expected


def test_the_sdk_manages_agents(sdk):
    target = {**SCHEMA, "name": "made"}
    body = {"name": "made", "comment": "first", "profile": {"display_name": "Made"}, **ANALYST}
    assert sdk.agent.create(body, target=SCHEMA)["status"] == "Agent MADE successfully created."
    with pytest.raises(CortexAgentError, match="already exists"):
        sdk.agent.create(body, target=SCHEMA)
    sdk.agent.create({"name": "made"}, target=SCHEMA, create_mode="ifNotExists")
    sdk.agent.update({"instructions": {"response": "Be brief: 007"}}, target=target)

    described = sdk.agent.describe(target=target)
    assert (described["comment"], described["profile"]) == ("first", {"display_name": "Made"})
    assert json.loads(described["agent_spec"]) == {**ANALYST, "instructions": {"response": "Be brief: 007"}}
    assert [one["name"] for one in sdk.agent.list(target=SCHEMA, like="ma%")] == ["MADE"]
    assert [one["name"] for one in sdk.agent.list(target=SCHEMA, show_limit=1)] == ["ASSISTANT"]
    assert "ASSISTANT" not in [one["name"] for one in sdk.agent.list(target=SCHEMA, from_name="ASSISTANT")]
    stream = sdk.agent.stream_data({"messages": [said("How many orders are there?")]}, target=target)
    assert "360" in stream.final_text()

    with pytest.raises(CortexAgentError, match="did you mean tools"):
        sdk.agent.update({"tols": []}, target=target)
    sdk.agent.delete(target=target)
    sdk.agent.delete(target=target, if_exists=True)
    with pytest.raises(CortexAgentError, match="does not exist"):
        sdk.agent.describe(target=target)


@pytest.mark.parametrize("agent", [{"type": "data", "spec": ASSISTANT}, {"type": "inline", "spec": ANALYST}])
def test_a_conversation_follows_up_and_forks(server, conversations, agent):
    conversation = conversations.create(agent=agent)
    first = conversation.send("Gross revenue by region").result()
    second = conversation.send("only for Decaf").result()
    decaf = "product_id IN (SELECT product_id FROM alder.sales.products WHERE category = 'Decaf')"
    assert figures(second.raw) == server.sql(BY_REGION.format(decaf))
    fork = conversation.branch(first.message_id).send("in 2025").result()
    assert figures(fork.raw) == server.sql(BY_REGION.format("YEAR(order_date) = 2025"))

    history = conversation.history()
    assert [message.role for message in history] == ["assistant", "user"] * 3
    assert [history[at].parent_id for at in (1, 3, 5)] == [first.message_id, first.message_id, None]
    assert (history[0].content, history[1].text) == (fork.content, "in 2025")
    older = conversation.history(page_size=2, last_message_id=history[0].message_id)
    assert [message.message_id for message in older] == [message.message_id for message in history[1:3]]


def test_a_history_without_a_thread_is_followed_past_definitions_and_declines(server):
    messages = []
    for question in ["Gross revenue by region", "What does net revenue mean?", "How is the weather?", "in 2025"]:
        messages.append(said(question))
        messages.append(run(server, "", messages=list(messages)))
    assert [one["metadata"]["outcome"] for one in messages[1::2]] == ["answer", "definition", "decline", "answer"]
    assert figures(messages[-1]) == server.sql(BY_REGION.format("YEAR(order_date) = 2025"))
    for suggested in messages[5]["content"][-1]["suggested_queries"]:
        assert run(server, suggested["query"])["metadata"]["outcome"] == "answer"


def test_a_clarifying_question_is_marked(server):
    reply = run(server, "Margin by region")
    assert reply["content"][-1]["is_elicitation"] and not items(reply, "table")


def test_the_sdk_manages_threads(sdk):
    made = [sdk.threads.create(origin_application="paged")["thread_id"] for _ in range(3)]
    assert [one["thread_id"] for one in sdk.threads.list(origin_application="paged", page_size=2)] == made[::-1]
    sdk.threads.update(made[0], thread_name="Größe")
    body = {"messages": [said("Net revenue")], "thread_id": str(made[0]), "parent_message_id": "0"}
    events = list(sdk.agent.run_data(body, target=ASSISTANT))
    ids = [event["metadata"]["message_id"] for event in events if event["event"] == "metadata"]

    described = DescribeThreadsResponse.model_validate(sdk.threads.describe(made[0]))
    assert described.metadata.thread_name == "Größe"
    assert [message.message_id for message in described.messages] == ids[::-1]
    sdk.threads.delete(made[0])
    with pytest.raises(CortexAgentError, match="does not exist"):
        sdk.threads.describe(made[0])


def test_threads_runs_and_feedback_are_their_users_own(server):
    ann, bob = server.user("ann", ["sales_team"]), server.user("bob", ["sales_team"])
    thread = new_thread(server, ann)
    body = {"messages": [said("Kilos sold")], "thread_id": thread, "parent_message_id": 0, "background": True}
    started = server.request("POST", AGENTS + "/assistant:run", ann, json=body)
    run_id = events_of(started)[0][1]["metadata"]["run_id"]
    feedback = {"positive": False, "orig_request_id": started.headers["X-Snowflake-Request-ID"]}
    attempts = [
        ("GET", f"{THREADS}/{thread}", None),
        ("POST", f"{THREADS}/{thread}", {"thread_name": "mine"}),
        ("POST", AGENTS + "/assistant:run", body),
        ("GET", f"{RUNS}/{run_id}", None),
        ("POST", AGENTS + "/assistant:feedback", feedback),
        ("POST", AGENTS + "/assistant:feedback", {"positive": True, "thread_id": thread}),
        ("DELETE", f"{THREADS}/{thread}", None),
    ]
    for token in (bob, server.token):
        assert thread not in [one["thread_id"] for one in server.request("GET", THREADS, token).json()]
        for method, path, json_body in [*attempts, ("POST", f"{RUNS}/{run_id}/cancel", None)]:
            assert server.request(method, path, token, json=json_body).status_code == 404, path
    for method, path, json_body in attempts:
        assert server.request(method, path, ann, json=json_body).status_code == 200, path


def test_a_new_user_of_an_old_name_has_no_threads(server):
    new_thread(server, server.user("cy", ["sales_team"]))
    server.sql("DROP USER cy")
    assert server.request("GET", THREADS, server.user("cy", ["sales_team"])).json() == []


@pytest.mark.parametrize(
    ("role", "right"),
    [
        ("r1", "SELECT ON TABLE alder.sales.orders"),
        ("r2", "SELECT ON SEMANTIC VIEW alder.sales.sales"),
        ("r3", "READ ON ONTOLOGY DOMAIN Finance"),
        ("r4", "USAGE ON AGENT alder.sales.assistant"),
        ("r5", "USAGE ON SCHEMA alder.sales"),
    ],
)
def test_a_stored_reply_follows_present_rights(server, role, right):
    token = new_role(server, role)
    thread = new_thread(server, token)
    started = run(server, "Net revenue", token=token, thread_id=thread, parent_message_id=0, background=True)
    replay = f"{RUNS}/{started['metadata']['run_id']}"
    figure = rows_of(events_of(server.request("GET", replay, token))[-2][1])[0][0]

    def stored():
        return server.request("GET", f"{THREADS}/{thread}", token).text

    server.sql(f"REVOKE READ ON ONTOLOGY DOMAIN Sales FROM ROLE {role}")
    assert figure in stored()
    server.sql(f"REVOKE {right} FROM ROLE {role}")
    assert "withheld" in stored() and "Net revenue" in stored()
    assert figure not in stored() and "refunds" not in stored()
    assert server.request("GET", replay, token).status_code == 404
    server.sql(f"GRANT {right} TO ROLE {role}")
    assert figure in stored()


def test_a_reply_is_withheld_from_a_lesser_role_of_its_user(server):
    thread = new_thread(server)
    run(server, "Net revenue", thread_id=thread, parent_message_id=0)
    assert "withheld" in server.request("GET", f"{THREADS}/{thread}", headers={"X-Snowflake-Role": "public"}).text


def test_feedback_is_logged_with_its_turn(server, sdk, conversations):
    answer = conversations.create(agent={"type": "data", "spec": ASSISTANT}).send("Kilos sold in 2025").result()
    sdk.feedback.send(
        target=ASSISTANT, request_id=answer.request_id, positive=False, feedback_message="low", categories=["Wrong"]
    )
    columns = "question_text, user_name, client_interface, extra:feedback[0].positive, extra:feedback[0].categories"
    assert logged(server, columns, answer.request_id) == [["Kilos sold in 2025", "ADMIN", "agents", False, ["Wrong"]]]


def test_a_background_run_is_replayed_from_any_event(server, sdk):
    started = run(server, "Net revenue", thread_id=new_thread(server), parent_message_id=0, background=True)
    assert started["status"] == "in_progress"
    run_id = started["metadata"]["run_id"]
    whole = list(sdk.runs.stream(run_id))
    assert list(sdk.runs.stream(run_id, starting_after=3)) == whole[4:]
    assert server.request("POST", f"{RUNS}/{run_id}/cancel").status_code == 409


def test_a_background_run_outlives_its_connection_until_it_is_cancelled(server, sdk, endless):
    create_agent(server, "slow", endless)
    thread = new_thread(server)
    body = {"messages": [said("weight")], "thread_id": thread, "parent_message_id": 0, "background": True}
    with sdk.agent.stream_data(body, target={**SCHEMA, "name": "slow"}) as stream:
        run_id = next(iter(stream))["metadata"]["run_id"]
    assert [message["role"] for message in sdk.threads.describe(thread)["messages"]] == ["user"]

    cancelled = sdk.runs.cancel(run_id)["metadata"]
    assert sdk.runs.resume(run_id).final_message()["status"] == "cancelled"
    stored = sdk.threads.describe(thread)["messages"][0]
    assert stored["message_id"] == cancelled["assistant_message_id"]
    assert json.loads(stored["message_payload"])["status"] == "cancelled"


def test_a_run_ends_with_its_budget(server, endless):
    create_agent(server, "hasty", endless, orchestration={"budget": {"seconds": 1}})
    reply = run(server, "weight", "hasty")
    assert (reply["status"], text_of(reply)) == ("timed_out", "The run was stopped after its budget of 1 s.")
    assert items(reply, "tool_result")[0]["status"] == "error"


def test_a_failure_is_the_last_event(server):
    server.sql("""USE SCHEMA alder.sales;
                  CREATE SEMANTIC VIEW faulty TABLES (customers) METRICS (customers.weight AS SUM(name::INT))""")
    create_agent(server, "faulty", "faulty")
    response = server.request("POST", AGENTS + "/faulty:run", json={"messages": [said("weight")]})
    name, error = events_of(response)[-2]
    assert (name, error["code"], error["request_id"]) == ("error", "399504", response.headers["X-Snowflake-Request-ID"])
    assert logged(server, "outcome", error["request_id"]) == [["error"]]


def test_tool_choice_narrows_the_tools(server):
    tools = [{"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": name}} for name in ("one", "two")]
    resources = {name: {"semantic_view": "sales"} for name in ("one", "two")}
    create_agent(server, "twice", tools=tools, tool_resources=resources)
    assert run(server, "Kilos sold", "twice")["metadata"]["outcome"] == "clarify"
    chosen = run(server, "Kilos sold", "twice", tool_choice={"type": "tool", "name": ["two"]})
    assert [use["name"] for use in items(chosen, "tool_use")] == ["two"] and rows_of(chosen)
    assert not items(run(server, "Kilos sold", "twice", tool_choice={"type": "none"}), "tool_use")


def test_a_tool_that_is_not_accessible_warns_or_rejects(server):
    create_agent(server, "lenient", "nowhere")
    warning = run(server, "Kilos sold", "lenient")["warnings"][0]
    assert warning["code"] == "399569" and warning["message"].startswith("TOOL_NOT_ACCESSIBLE")
    create_agent(server, "strict", "nowhere", orchestration={"tool_not_accessible": "REJECT"})
    refusal = run(server, "Kilos sold", "strict", status=403)["message"]
    assert refusal.startswith("TOOL_NOT_ACCESSIBLE: data (cortex_analyst_text_to_sql) - ")


def test_a_hidden_agent_is_like_an_absent_one(server):
    create_agent(server, "hidden")
    token = server.user("dee", ["sales_team"])
    hidden, absent = (run(server, "Kilos sold", name, token, status=404) for name in ("hidden", "absent"))
    assert (hidden["code"], hidden["message"]) == ("399513", absent["message"])
    assert [one["name"] for one in server.request("GET", AGENTS, token).json()] == ["ASSISTANT"]
    assert server.request("PUT", AGENTS + "/assistant", token, json={"comment": "x"}).status_code == 403
    assert server.request("DELETE", AGENTS + "/assistant", token).status_code == 403


def test_a_long_table_is_cut_and_says_so(server):
    server.sql("""USE SCHEMA alder.sales;
                  CREATE TABLE tickets AS SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => 10001));
                  CREATE SEMANTIC VIEW many TABLES (tickets) DIMENSIONS (tickets.seat AS n)
                    METRICS (tickets.weight AS SUM(n))""")
    create_agent(server, "many", "many")
    reply = run(server, "weight by seat", "many")
    assert len(rows_of(reply)) == 10000 and not items(reply, "chart")
    assert "first 10000 of 10001 rows" in reply["warnings"][0]["message"]


def tool(kind):
    return {"tools": [{"tool_spec": {"type": kind, "name": "t"}}]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "llama3.1-70b"}, "before 2025-09-01"),
        (tool("cortex_search"), "cortex_search is not supported"),
        (tool("web_search"), "web_search is not supported"),
        (tool("code_execution"), "code_execution is not supported"),
        ({"skills": [{"name": "s"}]}, "skills is not supported"),
        ({"messages": []}, "'messages' must end"),
        ({"messages": "hello"}, "'messages' must be of the type array"),
        ({"messages": [said("hello", "assistant")]}, "'messages' must end"),
        ({"messages": [said("a", "system"), said("b")]}, "role is 'user' or 'assistant'"),
        ({"messages": [said(" ")]}, "empty"),
        ({"messages": [said("x" * 2001)]}, "2000 bytes"),
        ({"messages": [said("x")] * 1001}, "1000 messages"),
        ({"messages": [{"role": "user", "content": [{"type": "image"}]}]}, "'image'"),
        (
            {"messages": [{"role": "user", "content": [{"type": "tool_result", "tool_result": {"tool_use_id": "a"}}]}]},
            "waits for a result",
        ),
        ({"variables": {"region": "West"}}, "has no 'value'"),
        ({"stream": "yes"}, "'stream'"),
        ({"thread_id": -1}, "'thread_id'"),
        ({"thread_id": 1}, "needs a parent_message_id"),
        ({"parent_message_id": 2}, "needs a thread_id"),
        ({"background": True}, "needs a thread_id"),
        ({"tool_choice": {"type": "tool", "name": ["dta"]}}, "did you mean data?"),
        ({"client_metadata": {"k": "x" * 4096}}, "4096 bytes"),
        ({"instructions": {"response": "x" * 100_000}}, "100000 bytes"),
    ],
)
def test_a_bad_request_is_refused_before_the_stream(server, change, cause):
    body = {"messages": [said("Kilos sold")], **ANALYST, **change}
    response = server.request("POST", "/api/v2/cortex/agent:run", json=body)
    assert response.status_code == 400 and cause in response.json()["message"]


def test_versions_and_stray_parents_are_refused(server, sdk):
    with pytest.raises(CortexAgentError, match="version of an agent is not supported"):
        sdk.agent.run_version({"messages": [said("x")], "stream": False}, target=ASSISTANT, version="VERSION$2")
    thread = new_thread(server)
    ids = run(server, "Kilos sold", thread_id=thread, parent_message_id=0)["metadata"]
    run(server, "in 2025", status=400, thread_id=thread, parent_message_id=ids["user_message_id"])
    run(server, "in 2025", status=400, thread_id=new_thread(server), parent_message_id=ids["assistant_message_id"])
