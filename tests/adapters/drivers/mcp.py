import asyncio
import os
import sys
import tempfile

import pytest

from tests.adapters.drivers import credits_in, flags

mcp = pytest.importorskip("mcp", reason="needs the mcp extra: make test-all")


def connect(*options):
    arguments = ["-m", "sixtries", "mcp", *map(str, options)]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    return mcp.Client(server)


def play(scripts, reward, split="test", **options):
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(
            _play(scripts, options | {"reward": reward, "split": split, "out": folder})
        )


async def _play(scripts, options):
    results = []
    async with connect(*flags(options)) as client:
        for script in scripts:
            while True:
                await client.call_tool("give_up")  # whatever is under way
                started = await client.call_tool("new_game")
                if started.meta["sixtries/facts"]["task"] == script["task"]["id"]:
                    break
            result = {"prompt": started.content[0].text, "told": [], "visible": []}
            calls = [started]
            for word in script["words"]:
                output = await client.call_tool("guess_word", {"word": word})
                board = await client.call_tool("read_board")
                facts = board.meta["sixtries/facts"]
                result["told"].append(output.content[0].text)
                result["visible"].append([output.model_dump(), board.model_dump()])
                result |= {"won": facts["won"], "reward": facts["total_reward"]}
                calls += [output, board]
            told = [call.meta["sixtries/facts"] for call in calls if not call.is_error]
            results.append(result | {"credits": credits_in(told), "critique": facts["critique"]})
    return results
