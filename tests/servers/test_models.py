"""Models as a user adds and uses them, against a scripted server."""

import json
import subprocess

import pytest

from conftest import PROGRAM, glossa
from scripted_model import Refuse, Say, ScriptedModel, Stall, action, analysis, call

LAST_QUARTER = {"from": "2026-07-01", "to": "2026-09-30"}
UNREADABLE = "Yo dude, show the net revenue for last quarter"
RIGHT = analysis(measures=["net_revenue"], period=LAST_QUARTER)
BY_REGION = "SEMANTIC_VIEW(shop.mart.retail METRICS orders.net_revenue DIMENSIONS customers.region)"
SPREAD = "Yo dude, what is the spread of net revenue over the regions?"
KINDS = ["openai", "openai_compatible", "anthropic"]


@pytest.fixture
def bare_shop(pattern, tmp_path):
    return pattern.copy(tmp_path / "home")


@pytest.fixture
def shop(bare_shop, model, request):
    bare_shop.add_model(model, getattr(request, "param", "openai_compatible"))
    return bare_shop


@pytest.fixture
def agent(shop):
    shop.respecify("models: {orchestration: oracle-1}\ninstructions: {response: Reply like a pirate.}")
    return shop


every_format = pytest.mark.parametrize("shop", KINDS, indirect=True)


def test_one_command_adds_a_model_and_its_key_stays_secret(bare_shop, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-it's-made-up")
    add = ["model", "add", "qwen3:8b", "--url", model.url + "/", "--key-env", "MY_KEY"]
    assert "as the default" in glossa(bare_shop.home, *add)
    model.replies(RIGHT)
    assert bare_shop.ask(UNREADABLE)["rows"] == [[480]]
    assert model.asked[0].headers["authorization"] == "Bearer sk-it's-made-up"
    assert model.asked[0].body["model"] == "qwen3:8b"

    monkeypatch.setenv("MY_KEY", "sk-second-made-up")
    glossa(bare_shop.home, *add)
    model.replies(Refuse(401, "Incorrect key sk-second-made-up"))
    turn = bare_shop.ask(UNREADABLE)
    assert (turn["outcome"], len(model.asked)) == ("decline", 1)
    assert "HTTP 401: Incorrect key ***" in turn["text"]
    assert all(b"made-up" not in file.read_bytes() for file in bare_shop.home.glob("*.db*"))


def test_a_key_in_place_of_its_variable_is_not_echoed(bare_shop, model):
    command = [PROGRAM, "--home", bare_shop.home, "model", "add", "m", "--url", model.url, "--key-env", "sk-made-up"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "is not set" in done.stderr and "made-up" not in done.stderr


def test_a_model_takes_usage(shop, model):
    model.replies(RIGHT)
    shop.role = "analyst"
    assert shop.ask(UNREADABLE)["outcome"] == "decline" and not model.asked
    glossa(shop.home, "sql", "GRANT USAGE ON CONNECTION oracle TO ROLE analyst")
    assert shop.ask(UNREADABLE)["rows"] == [[480]]
    assert "after discounts" not in str(model.asked[0].body)


@every_format
def test_the_model_reads_what_the_reader_cannot(shop, model):
    model.replies(RIGHT)
    assert shop.ask("net revenue last quarter")["codes"] == [] and not model.asked
    turn = shop.ask(UNREADABLE)
    assert (turn["rows"], turn["cited"], turn["codes"]) == ([[480]], ["Finance.Net Revenue"], ["model_read"])
    assert turn["tools"] == ["business_ontology", "sales_analyst"]
    prompt = model.asked[0].system + model.asked[0].messages[0][1]
    assert "Order value after discounts." in prompt and "2026-07-01" in prompt and "fee_amount" not in prompt
    assert "made-up" not in json.dumps(model.asked[0].body)


def test_follow_ups_build_on_the_reading_without_asking_again(shop, model):
    model.replies(RIGHT)
    shop.ask("gross revenue in 2025")
    shop.reply(UNREADABLE)
    assert shop.reply("by region")["rows"] == [["North", 180], ["South", 300]]
    assert len(model.asked) == 1

    model.replies(
        analysis(measures=["net_revenue"], group_by=["region"], period={"from": "2025-01-01", "to": "2025-12-31"})
    )
    assert shop.reply("Yo dude, the same for 2025")["rows"] == [["North", 900]]
    assert "by region" in model.asked[0].messages[0][1]
    assert shop.reply("only North")["rows"] == [["North", 900]]


@every_format
def test_errors_go_back_for_repair(shop, model):
    model.replies(Say("{broken"), analysis(measures=["net_revenu"]), Say(f"Sure!\n```json\n{RIGHT.text}\n```"))
    assert shop.ask(UNREADABLE)["rows"] == [[480]]
    assert "net_revenue" in model.asked[2].messages[-1][1]


NORTH = [{"field": "region", "op": "=", "values": ["North"]}]
TOP = {"measures": ["net_revenue"], "group_by": ["region"], "order_by": [{"by": "net_revenue", "descending": True}]}


@pytest.mark.parametrize(
    ("question", "keys", "missed"),
    [
        ("net revenue for last quarter", {"measures": ["net_revenue"]}, "last quarter"),
        ("net revenue for 2025", {"measures": ["net_revenue"], "period": LAST_QUARTER}, "2025"),
        ("net revenue", {"measures": ["gross_revenue"]}, "net revenue"),
        ("net revenue for South", {"measures": ["net_revenue"], "where": NORTH}, "South"),
        ("net revenue excluding North", {"measures": ["net_revenue"], "where": NORTH}, "excluding"),
        ("net revenue by region", {"measures": ["net_revenue"]}, "region"),
        ("net revenue by month", {"measures": ["net_revenue"]}, "month"),
        ("top 2 regions by net revenue", {**TOP, "limit": 1}, "2"),
        ("region with the lowest net revenue", {**TOP, "limit": 1}, "lowest"),
    ],
)
def test_a_reading_that_drops_part_of_the_question_is_refused(shop, model, question, keys, missed):
    model.replies(analysis(**keys))
    turn = shop.ask(f"Yo dude, show the {question}")
    assert (turn["outcome"], turn["codes"], len(model.asked)) == ("decline", ["model_reading_refused"], 3)
    assert f'{missed}", and your reply does not' in model.asked[1].messages[-1][1]


def test_a_guess_is_confirmed_first(shop, model):
    model.replies(RIGHT)
    turn = shop.ask("how much dough last quarter?")
    assert turn["outcome"] == "clarify" and "Do you mean net revenue" in turn["text"]
    turn = shop.reply("yes")
    assert (turn["rows"], turn["cited"], len(model.asked)) == ([[480]], ["Finance.Net Revenue"], 1)
    assert shop.ask("net revenue by salesperson last quarter")["outcome"] == "clarify"

    shop.sql("ALTER CONNECTION oracle SET CONFIRM_GUESSES = FALSE")
    turn = shop.ask("how much dough last quarter?")
    assert turn["rows"] == [[480]] and '"dough"' in turn["text"]


@pytest.mark.parametrize(
    ("question", "outcome"),
    [
        ("Yo dude, show the Pipeline", "clarify"),
        ("revenue last quarter", "clarify"),
        ("why did net revenue fall?", "decline"),
    ],
)
def test_some_questions_are_not_the_models_to_settle(shop, model, question, outcome):
    model.replies(RIGHT)
    assert shop.ask(question)["outcome"] == outcome and not model.asked


def test_model_written_sql_is_marked_and_governed(shop, model):
    model.replies(action("sql", sql=f"SELECT ROUND(MAX(net_revenue) - MIN(net_revenue), 2) AS spread FROM {BY_REGION}"))
    assert "SEMANTIC_VIEW" in shop.ask(SPREAD)["text"]
    turn = shop.reply("yes")
    assert (turn["rows"], turn["cited"], turn["codes"]) == ([[735]], ["Finance.Net Revenue"], ["model_written"])
    assert shop.sql(turn["sql"]) == [[735]]

    shop.sql("ALTER CONNECTION oracle SET CONFIRM_GUESSES = FALSE")
    shop.ask(SPREAD)
    dated = BY_REGION[:-1] + " WHERE orders.order_date BETWEEN '2026-07-01' AND '2026-09-30')"
    model.replies(action("sql", sql=f"SELECT MAX(net_revenue) - MIN(net_revenue) AS spread FROM {dated}"))
    assert shop.reply("and last quarter?")["rows"] == [[120]]


def test_sql_that_could_mislead_is_refused(shop, model):
    average = BY_REGION.replace("net_revenue", "average_discount")
    refusals = {
        "SELECT SUM(gross) FROM shop.mart.orders": "may read only",
        f"SELECT (SELECT SUM(fee) FROM orders) FROM {BY_REGION}": "may read only",
        f"SELECT * FROM {BY_REGION} WHERE EXISTS (WITH orders AS (SELECT * FROM orders) SELECT * FROM orders)": "only",
        "SELECT * FROM SEMANTIC_VIEW(shop.mart.other METRICS net_revenue)": "may read only",
        f"SELECT 777 AS spread FROM {BY_REGION}": "a number that you write",
        f"SELECT net_revenue * 0 + 100 AS total FROM {BY_REGION}": "a number that you write",
        f"SELECT ROUND(net_revenue * 1.37, 2) AS total FROM {BY_REGION}": "a number that you write",
        f"SELECT net_revenue, '777,000' AS total FROM {BY_REGION}": "a number that you write",
        f'SELECT net_revenue + 1 AS "Net Revenue" FROM {BY_REGION}': "no other column may have that name",
        f"SELECT net_revenue + 1 AS turnover FROM {BY_REGION}": "no other column may have that name",
        f"SELECT net_revenue * 2 AS net_revenue FROM {BY_REGION}": "no other column may have that name",
        f"SELECT SUM(a.net_revenue) FROM {BY_REGION} a CROSS JOIN {BY_REGION} b": "count a row twice",
        f"SELECT SUM(x) FROM (SELECT average_discount AS x FROM {average})": "do not add up",
        f"SELECT SYSTEM$GET_ONTOLOGY_TERM(region) FROM {BY_REGION}": "is not supported",
        "DELETE FROM shop.mart.orders": "syntax error",
    }
    for sql, reason in refusals.items():
        model.replies(action("sql", sql=sql), action("decline"))
        assert shop.ask(SPREAD)["outcome"] == "decline"
        assert reason in model.asked[1].messages[-1][1], sql


def test_the_model_applies_a_views_rules(shop, model):
    shop.sql("""CREATE SEMANTIC VIEW ruled TABLES (customers PRIMARY KEY (id), orders PRIMARY KEY (id))
        RELATIONSHIPS (orders (customer_id) REFERENCES customers) DIMENSIONS (customers.region AS region)
        METRICS (orders.sales AS SUM(gross), orders.rebates AS SUM(discount))
        AI_SQL_GENERATION 'Sales count only the North region.'
        AI_QUESTION_CATEGORIZATION 'Refuse questions about rebates.'""")
    view = ["--view", "ruled"]
    model.replies(analysis(measures=["sales"], where=NORTH))
    turn = shop.ask("total sales", *view)
    assert (turn["rows"], turn["codes"]) == ([[1200]], ["model_read"])
    assert "Proposed analysis" in model.asked[0].messages[0][1] and "only the North" in model.asked[0].system

    model.replies(action("keep"))
    turn = shop.ask("how many customers", *view)
    assert (turn["rows"], turn["codes"]) == ([[3]], [])

    model.replies(
        action("decline", rule="Rebates were 777."), action("decline", rule="Refuse questions about rebates.")
    )
    turn = shop.ask("total rebates", *view)
    assert turn["outcome"] == "decline" and "Refuse questions about rebates." in turn["text"]

    model.replies(Refuse(500))
    assert shop.ask("total sales", *view)["outcome"] == "clarify"
    turn = shop.reply("answer anyway", *view)
    assert (turn["rows"], turn["codes"]) == ([[1550]], ["instructions_not_applied"])


def test_only_part_of_a_wide_view_is_sent(shop, model):
    metrics = ", ".join(f"orders.filler_{number}x AS SUM(gross + {number})" for number in range(300))
    shop.sql(f"CREATE SEMANTIC VIEW wide TABLES (orders) METRICS ({metrics}, orders.rebates AS SUM(discount))")
    model.replies(analysis(measures=["rebates"]))
    assert shop.ask("Yo dude, show the rebates", "--view", "wide")["rows"] == [[125]]
    assert "orders.rebates" in model.asked[0].system and model.asked[0].system.count("orders.filler_") < 80


@every_format
def test_a_busy_or_broken_server_is_tried_again(shop, model):
    model.replies(Refuse(429), Refuse(529, headers={"retry-after-ms": "1"}), Say(RIGHT.text, breaks_off=True), RIGHT)
    assert shop.ask(UNREADABLE)["rows"] == [[480]] and len(model.asked) == 4
    for headers in ({"Retry-After": "3600"}, {"x-should-retry": "false"}):
        model.replies(Refuse(429, headers=headers), RIGHT)
        assert shop.ask(UNREADABLE)["codes"] == ["model_failed"] and len(model.asked) == 1


def test_a_redirect_does_not_take_the_key_elsewhere(shop, model):
    with ScriptedModel(lambda _: RIGHT) as elsewhere:
        model.replies(Refuse(307, headers={"Location": elsewhere.url + "/chat/completions"}))
        assert "HTTP 307" in shop.ask(UNREADABLE)["text"] and not elsewhere.asked


def test_a_stalled_model_is_hung_up_on(shop, model):
    shop.sql("ALTER CONNECTION oracle SET TIMEOUT_SECONDS = 1")
    model.replies(Stall())
    assert "did not answer in time" in shop.ask(UNREADABLE)["text"] and model.hung_up.wait(10)


@every_format
def test_the_orchestrator_follows_instructions_and_calls_tools(agent, model):
    queries = [("sales_analyst", {"query": f"net revenue in {period}"}) for period in ("2025", "Q3 2026")]
    model.replies(Say("Let me look.", queries), Say("Arr, 900 in 2025 and $480.00 in Q3."))
    turn = agent.ask("net revenue in 2025 and in Q3 2026")
    assert turn["text"].startswith("Arr, 900 in 2025 and $480.00 in Q3.\n\nComputed: net revenue")
    assert (turn["outcome"], turn["cited"], turn["tools"][0]) == (
        "answer",
        ["Finance.Net Revenue"],
        "business_ontology",
    )
    assert "Reply like a pirate." in model.asked[0].system and "after discounts" in model.asked[0].messages[0][1]
    assert "900" in model.asked[1].results[0] and "480" in model.asked[1].results[1]

    model.replies(Say("QUESTION: Which region, matey?"))
    assert agent.reply("and for my favourite place?")["outcome"] == "clarify"
    assert model.asked[0].messages[1][1].startswith("Arr, 900")


def test_a_model_that_answers_from_memory_is_overruled(agent, model):
    model.replies(Say("Acme is the best."))
    assert agent.ask("top customer by net revenue")["rows"] == [["Kiosk", 1080]]
    model.replies(Say("DECLINE: I may not talk of customers."))
    assert agent.ask("top customer by net revenue")["outcome"] == "decline"


def test_the_orchestrator_does_not_get_round_the_confirming_of_guesses(agent, model):
    model.replies(call("sales_analyst", query="net revenue last quarter"), Say("The dough was 480."), RIGHT)
    turn = agent.ask("how much dough last quarter?")
    assert turn["outcome"] == "clarify" and "The dough was" not in turn["text"]


def test_an_ambiguous_name_in_the_models_own_query_stops_the_run(agent, model):
    for tool in ("business_ontology", "sales_analyst"):
        model.replies(call(tool, query="Pipeline"), Say("It is the Sales one."))
        turn = agent.ask("net revenue last quarter")
        assert (turn["outcome"], len(model.asked)) == ("clarify", 1) and "2. Sales.Pipeline" in turn["text"]


def test_rounds_and_tokens_are_bounded(agent, model):
    model.replies(call("sales_analyst", query="net revenue last quarter"))
    assert agent.ask("net revenue last quarter")["rows"] == [[480]] and len(model.asked) == 13
    agent.respecify("models: {orchestration: oracle}\norchestration: {budget: {tokens: 200}}")
    model.asked.clear()
    turn = agent.ask("net revenue last quarter")
    assert (turn["rows"], turn["codes"], len(model.asked)) == ([[480]], ["budget_exceeded"], 2)


def test_a_model_that_is_not_there_is_taken_as_auto(shop, model):
    shop.respecify("models: {orchestration: claude-4-sonnet}")
    model.replies(RIGHT)
    turn = shop.ask(UNREADABLE)
    assert (turn["rows"], turn["codes"]) == ([[480]], ["model_not_available", "model_read"])
