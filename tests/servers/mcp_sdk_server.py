"""A help desk made with whichever SDK is installed, behind a login. It prints its port, and ends with its input."""

import asyncio
import base64
import os
import socket
import sys
import threading
from collections import Counter
from typing import Annotated

import mcp
import uvicorn
from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse

if hasattr(mcp, "Client"):
    from mcp.server.mcpserver import MCPServer as Server
else:
    from mcp.server.fastmcp import FastMCP as Server


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


desk = Server("desk", log_level="CRITICAL")
logins = {"Bearer desk-token-1", basic("neo4j:desk-password")}
seen = Counter()


@desk.tool(name="tickets.count")
def count_tickets(customer: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Customer"})]) -> str:
    """Counts a customer's open tickets."""
    if customer == "Nobody":
        raise LookupError("no such customer")
    return f"{customer} has 417 open tickets"


@desk.tool()
def repeat(text: str, times: int) -> str:
    return text * times


@desk.tool()
async def stall() -> str:
    try:
        await asyncio.sleep(600)
    finally:
        seen["cancelled"] += 1
    return "done"


async def issue_token(request):
    form = await request.form()
    if (
        request.headers["authorization"] != basic("glossa:client%3Asecret")
        or form["grant_type"] != "client_credentials"
    ):
        return JSONResponse({"error": "invalid_client", "error_description": request.headers["authorization"]}, 401)
    seen[f"token for {form['scope']} at {form['resource']}"] += 1
    token = "issued-" + os.urandom(8).hex()
    logins.add(f"Bearer {token}")
    return JSONResponse({"access_token": token, "token_type": "Bearer", "expires_in": 600})


async def answer_for(request):
    """Nothing for a request that the SDK is to answer."""
    if request.url.path == "/token":
        return await issue_token(request)
    if request.url.path == "/echo":
        return JSONResponse({"error": {"code": -1, "message": "bad login " + request.headers["authorization"]}}, 400)
    if request.url.path == "/revoke":
        logins.difference_update({login for login in logins if "issued" in login})
    if request.url.path != "/mcp":
        return JSONResponse(seen)
    if request.headers.get("authorization") not in logins:
        return JSONResponse({"error": "unauthorized"}, 401)
    seen[f"{request.method} {request.headers.get('mcp-protocol-version')}"] += 1
    return None


async def guarded(scope, receive, send):
    own = await answer_for(Request(scope, receive)) if scope["type"] == "http" else None
    await (own or application)(scope, receive, send)


application = desk.streamable_http_app()
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
server = uvicorn.Server(uvicorn.Config(guarded, log_level="critical"))
threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
sys.stdin.read()
os._exit(0)
