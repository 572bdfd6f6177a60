"""Cortex Analyst over plain HTTP. Its SQL is run through the SQL API."""

import pytest

from conftest import glossa
from cortex import create_agent, events_of, new_role, rows_of, run, said

MESSAGE = "/api/v2/cortex/analyst/message"
VIEW = {"semantic_view": "alder.sales.sales"}
PREFIX = "This is our interpretation of your question:\n\n"
MODEL = """
name: catalogue
tables:
  - name: products
    base_table: {database: alder, schema: sales, table: products}
    dimensions: [{name: shelf, expr: category, data_type: VARCHAR}]
    metrics: [{name: range_size, expr: COUNT(*)}]
verified_queries:
  - name: first_product
    question: Which product comes first in the alphabet?
    sql: SELECT MIN(name) FROM alder.sales.products
    verified_by: the buyer
    use_as_onboarding_question: true
"""
BY_SHELF = "SELECT category, COUNT(*) FROM alder.sales.products GROUP BY 1 ORDER BY 1"


def ask(server, question, model=VIEW, token=None, status=200, **more):
    response = server.request("POST", MESSAGE, token, json={"messages": [said(question)], **model, **more})
    assert response.status_code == status, response.text
    return response.json()


def execute(server, statement, token=None):
    response = server.request("POST", "/api/v2/statements", token, json={"statement": statement})
    assert response.status_code == 200, response.text
    return sorted(response.json()["data"])


def result(server, reply, token=None):
    return execute(server, reply["message"]["content"][1]["statement"], token)


def test_the_sql_runs_unchanged_as_the_same_caller(server):
    token = server.user("eve", ["sales_team"])
    reply = ask(server, "Order count by segment", token=token)
    text, sql = reply["message"]["content"]
    assert text["text"] == PREFIX + "order count by segment"
    assert reply["request_id"] in sql["statement"] and sql["confidence"] == {"verified_query_used": None}
    assert reply["response_metadata"]["question_category"] == "CLEAR_SQL"
    expected = (
        "SELECT segment, COUNT(*) FROM alder.sales.orders JOIN alder.sales.customers USING (customer_id) GROUP BY 1"
    )
    assert result(server, reply, token) == execute(server, expected)


def test_the_sql_does_not_depend_on_the_schema_of_the_session(server):
    server.sql("""USE SCHEMA alder.sales;
        CREATE SEMANTIC VIEW terse TABLES (o AS (WITH refunds AS (SELECT * FROM orders) SELECT * FROM refunds))
          METRICS (o.tally AS COUNT(*))
          AI_VERIFIED_QUERIES (v AS (QUESTION 'How wide is the range?' SQL 'SELECT COUNT(*) FROM sales.products'))""")
    model = {"semantic_view": "alder.sales.terse"}
    assert result(server, ask(server, "tally", model)) == [["360"]]
    assert result(server, ask(server, "How wide is the range?", model)) == [["5"]]


def test_the_sql_is_not_run_unless_an_answer_is_asked_for(server):
    model = {"semantic_model": MODEL.replace("COUNT(*)", "SUM(name::INT)")}
    assert "SUM" in ask(server, "range size", model)["message"]["content"][1]["statement"]
    ask(server, "range size", model, status=500, operation="answer_generation")
    assert "360" in ask(server, "Order count", operation="answer_generation")["message"]["content"][0]["text"]


@pytest.mark.parametrize("question", ["Net revenue by region", "How is the weather?"])
def test_a_stream_adds_up_to_the_whole_response(server, question):
    response = server.request("POST", MESSAGE, json={"messages": [said(question)], "stream": True, **VIEW})
    events = events_of(response)
    assert events[-1] == ("done", {})
    assert [data["status_message"] for name, data in events if name == "status"][-1] == "Done"
    deltas = [data for name, data in events if name == "message.content.delta"]
    whole = ask(server, question)
    text, second = whole["message"]["content"]
    assert deltas[0] == {"index": 0, "type": "text", "text_delta": text["text"]}
    if second["type"] == "sql":
        own = second["statement"].replace(whole["request_id"], response.headers["X-Snowflake-Request-ID"])
        assert deltas[1]["statement_delta"] == own
    else:
        assert [delta["suggestions_delta"]["suggestion_delta"] for delta in deltas[1:]] == second["suggestions"]


def test_a_follow_up_builds_on_the_history(server):
    first = ask(server, "Kilos sold by region")
    history = [said("Kilos sold by region"), first["message"], said("in 2025")]
    followed = result(server, ask(server, "", messages=history))
    assert followed == result(server, ask(server, "Kilos sold by region in 2025")) != result(server, first)
    assert ask(server, "", status=400, messages=history[::2])["message"] == "Role must change after every message."


def test_inline_yaml_with_a_verified_query(server):
    model = {"semantic_model": MODEL}
    assert result(server, ask(server, "range size by shelf", model)) == execute(server, BY_SHELF)
    onboarding = ask(server, "What can I ask?", model)
    assert onboarding["response_metadata"]["question_category"] == "ONBOARDING"
    (question,) = onboarding["message"]["content"][1]["suggestions"]
    reply = ask(server, question, model)
    assert reply["message"]["content"][1]["confidence"]["verified_query_used"]["verified_by"] == "the buyer"
    assert result(server, reply) == execute(server, "SELECT MIN(name) FROM alder.sales.products")


def test_one_of_several_models_is_chosen(server):
    models = [VIEW, {"inline_semantic_model": MODEL}]
    for index, question in enumerate(["Net revenue", "range size by shelf"]):
        reply = ask(server, question, {"semantic_models": models})
        assert reply["semantic_model_selection"] == {"index": index, "identifier": models[index]}


def test_files_on_a_stage(server, tmp_path):
    server.sql("CREATE STAGE alder.sales.models")
    (tmp_path / "a.yaml").write_text(MODEL)
    glossa(server.home, "put", tmp_path / "a.yaml", "--into", "@alder.sales.models/v1")
    model = {"semantic_model_file": "@alder.sales.models/v1/a.yaml"}
    assert result(server, ask(server, "range size by shelf", model)) == execute(server, BY_SHELF)

    files = "/api/v2/databases/alder/schemas/sales/stages/models/files?path=v1/a.yaml"
    assert server.request("PUT", files, data=MODEL.replace("COUNT(*)", "10 * COUNT(*)")).status_code == 200
    assert result(server, ask(server, "range size", model)) == [["50"]]
    create_agent(server, "staged", tool_resources={"data": {"semantic_model_file": "@models/v1/a.yaml"}})
    assert rows_of(run(server, "range size", "staged")) == [["50"]]

    token = new_role(server, "stager")
    ask(server, "range size", model, token, status=404)
    server.sql("GRANT READ ON STAGE alder.sales.models TO ROLE stager")
    ask(server, "range size", model, token)
    assert server.request("PUT", files, token, data=MODEL).status_code == 403
    assert server.request("PUT", files.replace("v1/", "../"), data=MODEL).status_code == 400
    assert server.request("PUT", files, data=b"\x1f\x8b").status_code == 400


def test_asking_takes_the_callers_own_rights(server):
    token = new_role(server, "asker")
    for model in (VIEW, {"semantic_model": MODEL}):
        ask(server, "What can I ask?", model, token)
    server.sql("REVOKE SELECT ON TABLE alder.sales.products FROM ROLE asker")
    for model in (VIEW, {"semantic_model": MODEL}):
        assert "does not exist or not authorized" in ask(server, "What can I ask?", model, token, status=404)["message"]


@pytest.mark.parametrize("stored", [True, False])
def test_values_that_one_user_sees_are_unknown_to_another_of_the_role(server, stored):
    server.sql("""USE SCHEMA alder.sales;
        CREATE OR REPLACE TABLE pay AS SELECT * FROM VALUES ('gil', 'Zelda', 1), ('hal', 'Yorick', 2) AS v (boss, who, n);
        CREATE OR REPLACE VIEW mine AS SELECT * FROM pay WHERE boss = LOWER(CURRENT_USER());
        CREATE OR REPLACE SEMANTIC VIEW wages TABLES (mine) DIMENSIONS (mine.who AS who) METRICS (mine.wage AS SUM(n));
        GRANT SELECT ON VIEW mine TO ROLE sales_team; GRANT SELECT ON SEMANTIC VIEW wages TO ROLE sales_team""")
    text = """{name: wages, tables: [{name: mine, base_table: {database: alder, schema: sales, table: mine},
               dimensions: [{name: who, expr: who}], metrics: [{name: wage, expr: SUM(n)}]}]}"""
    model = {"semantic_view": "alder.sales.wages"} if stored else {"semantic_model": text}
    gil, hal = server.user("gil", ["sales_team"]), server.user("hal", ["sales_team"])
    for _ in range(2):
        assert result(server, ask(server, "wage for Zeldda", model, gil), gil) == [["1"]]
        assert "Zelda" not in str(ask(server, "wage for Zeldda", model, hal))
        assert result(server, ask(server, "wage for yorick", model, hal), hal) == [["2"]]


def test_feedback_names_a_request_of_the_caller(server):
    body = {"request_id": ask(server, "Net revenue")["request_id"], "positive": True}
    path = "/api/v2/cortex/analyst/feedback"
    assert server.request("POST", path, json=body).status_code == 200
    assert server.request("POST", path, server.user("fay", ["sales_team"]), json=body).status_code == 404
    assert server.request("POST", path, json={"request_id": body["request_id"]}).status_code == 400


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ({}, "exactly one of"),
        ({**VIEW, "semantic_model": MODEL}, "exactly one of"),
        ({"semantic_view": "a b"}, "not a name"),
        ({"semantic_model_file": "models/a.yaml"}, "not a place on a stage"),
        ({"semantic_model": MODEL.replace("dimensions", "dimensons")}, "did you mean dimensions"),
        ({"semantic_model": MODEL + "#" * (2 << 20)}, "2 MiB"),
        ({**VIEW, "semantic_sql": "require"}, "not supported"),
    ],
    ids=range(7),
)
def test_a_bad_request_is_refused_before_the_stream(server, model, cause):
    assert cause in ask(server, "range size", model, status=400, stream=True)["message"]
