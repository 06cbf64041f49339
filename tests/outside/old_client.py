"""Makes the calls of a file such as calls.json with an official Python client from before 2025-11-25."""

import asyncio
import json
import logging
import logging.handlers
import os
import sys
from pathlib import Path

from mcp import ClientSession, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamablehttp_client
from mcp.types import ElicitResult

REVISION = "2025-06-18"

# An event that the client cannot parse shows only in its log.
complaints = logging.handlers.BufferingHandler(capacity=1000)
complaints.setLevel(logging.WARNING)
logging.getLogger().addHandler(complaints)


def same(found, expected):
    if found != expected:
        raise AssertionError(f"expected {expected!r}, found {found!r}")


def transport(server):
    if server.get("http"):
        headers = {"Authorization": f"Bearer {os.environ['SHOP_TOKEN']}"}
        return streamablehttp_client(os.environ["SHOP_URL"], headers=headers)
    arguments = [os.environ["NOTES"]] if server.get("folder") else server.get("arguments", [])
    return stdio_client(StdioServerParameters(command=f"{os.environ['BIN']}/{server['command']}", args=arguments))


async def visit(case, server):
    kept = None

    async def answer(_, request):
        same(request.message, call["question"])
        return ElicitResult(action="accept", content=call["answer"])

    async with transport(server) as streams, ClientSession(*streams[:2], elicitation_callback=answer) as session:
        same((await session.initialize()).protocolVersion, REVISION)
        same([tool.name for tool in (await session.list_tools()).tools], case["tools"])
        for call in case["calls"]:
            arguments = {key: kept if value == "$kept" else value for key, value in call["arguments"].items()}
            try:
                result = await session.call_tool(call["name"], arguments)
            except McpError as error:
                same([error.error.code, error.error.message.partition(". ")[0]], call.get("error"))
                continue
            same((None, result.isError), (call.get("error"), "failure" in call))
            if "text" in call:
                same([block.text for block in result.content], [call["text"]])
            if "structured" in call:
                same(result.structuredContent, call["structured"])
            if "keep" in call:
                kept = result.structuredContent[call["keep"]]
    same([record.getMessage() for record in complaints.buffer], [])


async def main(cases):
    for case in cases:
        for server in case["servers"]:
            await asyncio.wait_for(visit(case, server), timeout=120)
            print(f"  Python mcp 1.12, {REVISION}: {server.get('command', 'bearer, over HTTP')}")


if __name__ == "__main__":
    asyncio.run(main(json.loads(Path(sys.argv[1]).read_text())))
