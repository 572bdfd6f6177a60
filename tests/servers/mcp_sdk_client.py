"""Connects with whichever SDK is installed, then makes the call on each line of its input and prints the result."""

import asyncio
import contextlib
import json
import sys

import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

STATELESS = hasattr(mcp, "Client")
if STATELESS:
    import httpx2 as httpx
    from mcp import MCPError as ProtocolError
else:
    import httpx
    from mcp import McpError as ProtocolError


def plain(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def connect(stack, target):
    """The client, the revision agreed on, and the server's instructions."""
    if "url" in target:
        http = httpx.AsyncClient(headers={"Authorization": f"Bearer {target['token']}"}, timeout=60)
        transport = streamable_http_client(target["url"], http_client=await stack.enter_async_context(http))
    else:
        transport = stdio_client(mcp.StdioServerParameters(command=target["command"][0], args=target["command"][1:]))
    if STATELESS:
        client = await stack.enter_async_context(mcp.Client(transport))
        return client, client.protocol_version, client.instructions
    streams = await stack.enter_async_context(transport)
    client = await stack.enter_async_context(mcp.ClientSession(*streams[:2]))
    greeting = await client.initialize()
    return client, greeting.protocolVersion, greeting.instructions


async def call(client, tool, arguments, patience):
    request = None if STATELESS else client._request_id
    try:
        return plain(await asyncio.wait_for(client.call_tool(tool, arguments), patience))
    except TimeoutError:
        # The older SDK leaves it to its user to say so.
        if not STATELESS:
            notice = mcp.types.CancelledNotification(params={"requestId": request})
            await client.send_notification(mcp.types.ClientNotification(notice))
        return {"gave_up": True}
    except ProtocolError as error:
        return {"fault": error.error.code}


async def main():
    async with contextlib.AsyncExitStack() as stack:
        client, version, instructions = await connect(stack, json.loads(sys.argv[1]))
        greeting = {"version": version, "instructions": instructions, **plain(await client.list_tools())}
        print(json.dumps(greeting), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await call(client, *json.loads(line))), flush=True)


asyncio.run(main())
