"""Plays one match of every game through the official MCP client: `mcp_client.py http|stdio URL`."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client


def transport(kind, url):
    key = os.environ["ARENA_API_KEY"]
    if kind == "http":
        http = create_mcp_http_client(headers={"Authorization": f"Bearer {key}"})
        return streamable_http_client(f"{url}/mcp", http_client=http)
    command = os.environ["ARENA"]
    return stdio_client(
        StdioServerParameters(command=command, args=["mcp", url], env={"ARENA_API_KEY": key})
    )


async def main():
    async with Client(transport(*sys.argv[1:])) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content

        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert {"join", "wait_for_turn", "act"} <= tools
        for game in [listed["game"] for listed in (await call("list_games"))["games"]]:
            assert (await call("read_rules", game=game))["rules"]["key_rules"]
            await call("join", game=game)
            while (turn := await call("wait_for_turn"))["status"] != "finished":
                if turn["is_your_turn"]:
                    await call("act", **turn["legal_actions"][0], say="Good luck.")
            latest = (await call("results"))["matches"][0]
            assert latest["match_id"] == turn["result"]["match_id"]
            assert (await call("faults"))["faults"] == []
            print(game, turn["result"]["result"])


asyncio.run(main())
