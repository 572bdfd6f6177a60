"""A model server on loopback that does as a script says, in OpenAI's and Anthropic's wire formats."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Asked:
    """One request, whatever its format. `messages` are (role, text), and a tool's result has the role `tool`."""

    headers: dict
    body: dict
    system: str
    messages: list
    tools: list

    @property
    def reads(self):
        """Whether it is Analyst that asks, for JSON."""
        return "response_format" in self.body or "output_config" in self.body

    @property
    def results(self):
        return [text for role, text in self.messages if role == "tool"]

    @property
    def question(self):
        if self.reads:
            return self.messages[0][1].rpartition("Question: ")[2]
        return [text for role, text in self.messages if role == "user"][-1].partition("\n\n<")[0]


@dataclass
class Say:
    """A reply. `calls` are (name, arguments), with the arguments as JSON or as any text."""

    text: str = ""
    calls: list = field(default_factory=list)
    cut_off: bool = False
    breaks_off: bool = False


@dataclass
class Refuse:
    status: int
    message: str = "try later"
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


class Stall:
    """Sends the head of a reply, and no more."""


@dataclass
class Wire:
    """Sends these bytes in place of a response, and hangs up."""

    data: bytes


def call(name, **arguments):
    return Say(calls=[(name, arguments)])


def analysis(**keys):
    return Say(json.dumps({"action": "analysis", "analysis": keys}))


def action(name, **keys):
    return Say(json.dumps({"action": name, **keys}))


def pieces(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return [text[at : at + 7] for at in range(0, len(text), 7)]


def read_openai(headers, body):
    messages, unanswered = body["messages"], set()
    for message in messages:
        if message["role"] == "tool":
            unanswered.remove(message["tool_call_id"])
            continue
        assert not unanswered
        for made in message.get("tool_calls", []):
            json.loads(made["function"]["arguments"])
            unanswered.add(made["id"])
    assert not unanswered and messages[0]["role"] == "system"
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    return Asked(headers, body, messages[0]["content"], [(one["role"], one["content"]) for one in messages[1:]], tools)


def read_anthropic(headers, body):
    assert body["max_tokens"] > 0 and headers["anthropic-version"]
    messages, unanswered = [], set()
    for index, message in enumerate(body["messages"]):
        assert message["role"] == ("user", "assistant")[index % 2] and message["content"]
        for block in message["content"]:
            if block["type"] == "tool_result":
                unanswered.remove(block["tool_use_id"])
                messages.append(("tool", block["content"]))
            elif block["type"] == "tool_use":
                assert isinstance(block["input"], dict)
                unanswered.add(block["id"])
            elif block["type"] == "thinking":
                assert (block["thinking"], block["signature"]) == ("Let me see.", "signed")
            else:
                assert block["text"].strip()
                messages.append((message["role"], block["text"]))
        assert message["role"] == "assistant" or not unanswered
    return Asked(headers, body, body["system"], messages, [tool["name"] for tool in body.get("tools", [])])


def openai_events(say, serial):
    def chunk(delta, reason=None):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": None}

    yield chunk({"role": "assistant", "content": None})
    for piece in pieces(say.text):
        yield chunk({"content": piece})
    for index, (name, arguments) in enumerate(say.calls):
        yield chunk({"tool_calls": [{"index": index, "id": f"call_{serial}_{index}", "function": {"name": name}}]})
        for piece in pieces(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    if say.breaks_off:
        return
    yield chunk({}, "length" if say.cut_off else "tool_calls" if say.calls else "stop")
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 30}}
    yield {"choices": [], "usage": usage}
    yield "[DONE]"


def anthropic_events(say, serial):
    thought = [
        {"type": "thinking_delta", "thinking": "Let me see."},
        {"type": "signature_delta", "signature": "signed"},
    ]
    blocks = [({"type": "thinking", "thinking": ""}, thought)]
    if say.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": one} for one in pieces(say.text)]))
    for index, (name, arguments) in enumerate(say.calls):
        start = {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": name, "input": {}}
        blocks.append((start, [{"type": "input_json_delta", "partial_json": one} for one in pieces(arguments)]))

    usage = {"input_tokens": 60, "cache_read_input_tokens": 30, "cache_creation_input_tokens": 10, "output_tokens": 1}
    yield {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}
    yield {"type": "ping"}
    for index, (start, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    if say.breaks_off:
        return
    reason = "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}


FORMATS = {"/v1/chat/completions": (read_openai, openai_events), "/v1/messages": (read_anthropic, anthropic_events)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        read, write = FORMATS[self.path]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.asked.append(read({name.lower(): value for name, value in self.headers.items()}, body))
        reply = model.script(model.asked[-1])
        if isinstance(reply, Wire):
            with contextlib.suppress(OSError):
                self.wfile.write(reply.data)
            return
        if isinstance(reply, Refuse):
            self.start(reply.status, {"Content-Type": "application/json", **reply.headers})
            self.wfile.write(json.dumps({"error": {"message": reply.message}}).encode())
            return
        self.start(200, {"Content-Type": "text/event-stream"})
        if isinstance(reply, Stall):
            self.rfile.read(1)
            model.hung_up.set()
            return
        events = (one if isinstance(one, str) else json.dumps(one) for one in write(reply, len(model.asked)))
        self.wfile.write("".join(f": comment\r\ndata: {event}\r\n\r\n" for event in events).encode())

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """`script` takes an Asked and gives a Say, Refuse, Stall or Wire. A request that breaks its format fails the test."""

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.asked = []
        self.faults = 0
        self.hung_up = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def replies(self, *replies):
        """Gives these in turn, and the last from then on."""
        waiting = list(replies)
        self.asked.clear()
        self.script = lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def handle_error(self, *request):
        self.faults += 1
        super().handle_error(*request)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.faults


@pytest.fixture
def model():
    with ScriptedModel() as running:
        yield running
