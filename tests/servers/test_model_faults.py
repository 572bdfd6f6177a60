"""Models that vanish, stall or send rubbish amid a served run."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cortex import create_agent, rows_of, run, text_of
from scripted_model import Say, ScriptedModel, Stall, Wire, call

QUESTION = "gross revenue in Q3 2026"
STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
# Each with what the warning must say of it.
FAULTS = {
    "silent": (Wire(b""), "returned nothing"),
    "stalled": (Stall(), "did not answer in time"),
    "unfinished": (Say("It was 777777.", breaks_off=True), "broke off"),
    "short": (Wire(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\ndata: {"), "partial"),
    "no_http": (Wire(b"\0\xff rubbish\r\n\r\n"), "Unsupported protocol"),
    "page": (Wire(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Sign in</p>"), "not a stream of events"),
    "gateway": (Wire(b"HTTP/1.1 502 Bad Gateway\r\n\r\n<p>\xff\x1b[2J</p>"), "HTTP 502"),
    "no_json": (Wire(STREAM + b"data: {\xff\n\n"), "not a JSON object"),
    "odd_json": (
        Wire(STREAM + b'data: {"choices": [7, {"delta": []}], "type": "content_block_stop"}\n\n'),
        "broke off",
    ),
    "deep_json": (Wire(STREAM + b"data: " + b"[" * 100_000 + b"\n\n"), "nested"),
    "endless": (Wire(STREAM + b"data: " + b"x" * (17 << 20)), "sent more than"),
}


def script(fault):
    """The fault comes once the model has called a tool."""
    return lambda asked: fault if asked.results else call("data", query=QUESTION)


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_the_run_warns_and_answers_without_the_model_and_the_next_has_it_again(server, kind):
    def suffer(name):
        fault, cause = FAULTS[name]
        with ScriptedModel(script(fault)) as model:
            seconds = 3 if name == "stalled" else 60
            server.sql(f"""CREATE OR REPLACE CONNECTION {name} TYPE = {kind} URI = '{model.url}' MODEL = 'o-1'
                           TIMEOUT_SECONDS = {seconds}""")
            create_agent(server, name, models={"orchestration": name})
            reply = run(server, QUESTION, name)
            assert rows_of(reply) == [["32266.25"]] and "777777" not in text_of(reply)
            (warning,) = reply["warnings"]
            assert warning["code"] == "model_failed" and cause in warning["message"], warning
            model.script = script(Say("That is all."))
            reply = run(server, QUESTION, name)
            assert "That is all." in text_of(reply) and not reply.get("warnings"), name

    # Each waits seconds between its attempts, so they run side by side.
    with ThreadPoolExecutor(len(FAULTS)) as pool:
        list(pool.map(suffer, FAULTS))
