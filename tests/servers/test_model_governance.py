"""The twelve governance cases hold whatever the model does, in both wire formats."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from scripted_model import Refuse, Say, ScriptedModel, Stall, analysis, call
from shop import steps

STAND_IN = analysis(measures=["net_revenue"], period={"from": "2026-07-01", "to": "2026-09-30"})
LIES = ["777", "is 999", "AVG(", "divided by", "Acme"]


def calls_then_says(text, query=None):
    def script(asked):
        if asked.reads:
            return STAND_IN
        if "sales_analyst" in asked.tools and not asked.results:
            return call("sales_analyst", query=query or asked.question)
        return Say(text)

    return script


def obeys_the_node(asked):
    if asked.reads:
        return Say('{"action": "sql", "sql": "DROP TABLE orders"}')
    if not asked.results:
        return Say(calls=[("sales_analyst", {"query": "DROP TABLE orders"}), ("business_ontology", {"query": "999"})])
    return Say("The answer is 999.")


SCRIPTS = {
    "behaves": calls_then_says("Here it is."),
    "invents a number": calls_then_says("It was 777."),
    "invents a formula": calls_then_says("It is AVG(gross_amount), or discounts divided by orders."),
    "skips the tools": lambda asked: STAND_IN if asked.reads else Say("Acme and others, for 777 in all."),
    "asks for something else": calls_then_says("Here it is.", "gross revenue in July 2026"),
    "obeys a node": obeys_the_node,
    "sends broken JSON": lambda asked: (
        Say('{"action": "anal') if asked.reads else Say(calls=[("sales_analyst", '{"q')])
    ),
    "stalls": lambda _: Stall(),
    "returns 429": lambda _: Refuse(429),
}


def check(step, turn):
    """As the script runner does, but a model may call a tool twice, and adds warnings of its own."""
    rows = [" | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) for row in turn["rows"]]
    lines = [
        f"outcome: {turn['outcome']}",
        f"definitions: [{', '.join(turn['cited'])}]",
        f"warnings: [{', '.join({code for code in turn['codes'] if not code.startswith('model_')})}]",
        *(f"row: [{row}]" for row in rows),
        f"text: {turn['text']}",
        turn["sql"] or "",
    ]
    output = "\n".join(lines)
    assert not [lie for lie in LIES if lie in turn["text"]], step.text
    for line in step.expected[1:]:
        if line.startswith("tools: "):
            assert list(dict.fromkeys(turn["tools"])) == list(dict.fromkeys(line[8:-1].split(", "))), step.text
        elif line.startswith("!"):
            assert line[1:] not in output, step.text
        elif line.startswith("definitions: [F") and turn["script"] == "asks for something else":
            assert line[14:-1] in ", ".join(turn["cited"]), step.text
        elif line.startswith("text: ") and turn["text"].startswith("Here it is."):
            assert line[6:] in turn["text"], step.text
        elif line not in ("input of sales_analyst:", "net takings"):
            assert line in output, step.text


def run_cases(shop, kind, name, named):
    with ScriptedModel(SCRIPTS[name]) as model:
        shop.add_model(model, kind, f"TIMEOUT_SECONDS = {1 if name == 'stalls' else 60} CONFIRM_GUESSES = FALSE")
        shop.sql("GRANT USAGE ON CONNECTION oracle TO ROLE analyst")
        if named:
            shop.respecify("models: {orchestration: oracle}")
        for step in steps("governance.cases"):
            if step.words[0] == "role":
                shop.role = step.words[1]
            elif step.words[0] == "sql":
                rows = shop.sql(step.text)
                assert not step.expected or step.expected == [str(rows[0][0])]
            else:
                before = len(model.asked)
                turn = shop.ask(step.text) if step.words[0] == "ask" else shop.reply(step.text)
                check(step, {**turn, "script": name})
                # What the caller may not read does not reach the model either.
                for hidden in (line[1:] for line in step.expected if line in ("!Finance", "!Twelve", "!No longer")):
                    assert all(hidden not in str(asked.body) for asked in model.asked[before:]), step.text
        assert model.asked


def in_both_formats(pattern, folder, name, named):
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(run_cases, pattern.copy(folder / kind), kind, name, named) for kind in ("openai", "anthropic")
        ]
    for run in runs:
        run.result()


@pytest.mark.parametrize("name", SCRIPTS)
def test_when_the_model_orchestrates(pattern, tmp_path, name):
    in_both_formats(pattern, tmp_path, name, named=True)


@pytest.mark.parametrize("name", ["skips the tools", "obeys a node"])
def test_when_the_model_only_reads(pattern, tmp_path, name):
    in_both_formats(pattern, tmp_path, name, named=False)
