"""What the tests of Cortex Agents and Cortex Analyst share."""

import json

AGENTS = "/api/v2/databases/alder/schemas/sales/agents"
THREADS = "/api/v2/cortex/threads"


def said(text, role="user"):
    return {"role": role, "content": [{"type": "text", "text": text}]}


def events_of(response):
    """The (name, data) of each server-sent event."""
    assert response.status_code == 200, response.text
    assert response.headers["Content-Type"].startswith("text/event-stream")
    events = []
    for block in response.content.decode().split("\n\n"):
        fields = dict(line.split(": ", 1) for line in block.split("\n") if line and not line.startswith(":"))
        if fields:
            events.append(
                (fields["event"], fields["data"] if fields["data"] == "[DONE]" else json.loads(fields["data"]))
            )
    return events


def run(server, question, agent="assistant", token=None, status=200, **more):
    """The body of a run that is not streamed."""
    body = {"messages": [said(question)], "stream": False, **more}
    response = server.request("POST", f"{AGENTS}/{agent}:run", token, json=body)
    assert response.status_code == status, response.text
    return response.json()


def items(message, kind):
    return [item.get(kind) for item in message["content"] if item["type"] == kind]


def rows_of(message):
    return items(message, "table")[-1]["result_set"]["data"]


def text_of(message):
    return "".join(items(message, "text"))


def create_agent(server, name, view="alder.sales.sales", **more):
    """An agent with one Analyst tool, `data`."""
    body = {
        "name": name,
        "tools": [{"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "data"}}],
        "tool_resources": {"data": {"semantic_view": view}},
        **more,
    }
    response = server.request("POST", AGENTS + "?createMode=orReplace", json=body)
    assert response.status_code == 200, response.text


def new_role(server, name):
    """The token of a new user, whose own role can do all that the example's agent needs."""
    server.sql(f"""
        CREATE ROLE {name};
        GRANT USAGE ON DATABASE alder TO ROLE {name}; GRANT USAGE ON SCHEMA alder.sales TO ROLE {name};
        GRANT SELECT ON ALL TABLES IN SCHEMA alder.sales TO ROLE {name};
        GRANT SELECT ON SEMANTIC VIEW alder.sales.sales TO ROLE {name};
        GRANT USAGE ON AGENT alder.sales.assistant TO ROLE {name};
        GRANT READ ON ONTOLOGY DOMAIN Finance TO ROLE {name}; GRANT READ ON ONTOLOGY DOMAIN Sales TO ROLE {name}""")
    return server.user(name, [name])
