"""The server's CPU for an episode, and its memory with 10,000 games open, beside an empty one.

python benchmarks/server.py
"""

import asyncio
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager

import aiohttp
import psutil

from sixtries import score, tasks

ROUNDS, EPISODES, AT_ONCE, OPEN_GAMES = 5, 200, 16, 10_000
WORDS = {
    5: ["boxes", "taxes", "notes", "moves", "lines", "pages"],
    7: ["parents", "numbers", "letters", "windows", "systems", "minutes"],
}


def serve_nothing(port: int) -> None:
    """The peer: an environment whose one tool does no work, on the SDK's own server."""
    import uvicorn
    from ors import Environment, Server, TextBlock, ToolOutput, tool
    from pydantic import BaseModel

    class Guess(BaseModel):
        word: str

    class Wordle(Environment):
        list_splits = classmethod(lambda cls: ["test"])
        list_tasks = classmethod(lambda cls, split: [{"id": each.id} for each in tasks(split)])

        def get_prompt(self):
            return [TextBlock(text="")]

        @tool
        async def guess_word(self, params: Guess) -> ToolOutput:
            return ToolOutput(blocks=[TextBlock(text="")], reward=0.0)

    uvicorn.run(Server([Wordle]).app, port=port, log_level="error", timeout_keep_alive=60)


@contextmanager
def server(ours: bool):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    command = ["-m", "sixtries", "serve", "--port", port] if ours else [__file__, port]
    quiet = os.environ | {
        "ORS_LOG_LEVEL": "CRITICAL"
    }  # ours logs no call, so neither does the peer
    process = psutil.Popen([sys.executable, *command], env=quiet, stdout=subprocess.DEVNULL)
    try:
        while not any(each.status == "LISTEN" for each in process.net_connections()):
            assert process.poll() is None
            time.sleep(0.1)
        yield process, f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


async def in_parallel(work, items) -> None:
    waiting = iter(items)

    async def worker():
        for item in waiting:
            await work(item)

    await asyncio.gather(*(worker() for _ in range(AT_ONCE)))


async def cpu_per_episode(process, url: str) -> float:
    """With the official client: open, read the prompt, six guesses, close."""
    from ors.client import AsyncORS

    client = AsyncORS(url)
    wordle = client.environment("wordle")

    async def episode(task):
        async with wordle.session(task) as session:
            await session.get_prompt()
            for word in WORDS[7 if "long" in task.task_spec["id"] else 5]:
                await session.call_tool("guess_word", {"word": word})

    async with wordle.client:
        listed = await wordle.list_tasks("test")
        before = sum(process.cpu_times()[:2])
        await in_parallel(episode, listed[:EPISODES])
        return (sum(process.cpu_times()[:2]) - before) / EPISODES


async def many_open(process, url: str, check: bool) -> float:
    """Open them all, guess once in each, then win each. Gives the peak resident memory in MB."""
    every = tasks("train-full") + tasks("test-full")
    games = [(uuid.uuid4().hex, every[n % len(every)]) for n in range(OPEN_GAMES)]
    peak = 0

    async def post(game, path, body):
        nonlocal peak
        async with client.post(path, json=body, headers={"X-Session-ID": game}) as reply:
            reply.raise_for_status()
            peak = max(peak, process.memory_info().rss)
            return await reply.text()

    async def guess(game, task, word, used):
        text = await post(game, "/wordle/call", {"name": "guess_word", "input": {"word": word}})
        facts = json.loads(re.search(r"data: (\{.*)", text)[1])["output"]["metadata"]
        if check:
            assert (facts["task"], facts["guesses_used"]) == (task.id, used)
            assert facts["row"] == [word, score(word, task.secret)]

    async with aiohttp.ClientSession(url) as client:
        await in_parallel(lambda g: post(g[0], "/create", {"task_spec": {"id": g[1].id}}), games)
        await in_parallel(lambda g: guess(*g, WORDS[len(g[1].secret)][0], 1), games)
        await in_parallel(lambda g: guess(*g, g[1].secret, 2), games)
    return peak / 1e6


def main() -> None:
    with ExitStack() as stack:
        servers = [stack.enter_context(server(ours)) for ours in (True, False)]
        # They take turns, so that both meet the same load. The first round warms them up.
        rounds = [
            [asyncio.run(cpu_per_episode(*each)) for each in servers] for _ in range(ROUNDS + 1)
        ][1:]
    ours, empty = (statistics.median(column) for column in zip(*rounds, strict=True))
    ratios = sorted(a / b for a, b in rounds)
    print(f"CPU for an episode: {ours * 1e3:.1f} ms, empty environment {empty * 1e3:.1f} ms")
    print(f"  ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")
    for ours in (True, False):
        with server(ours) as running:
            peak = asyncio.run(many_open(*running, check=ours))
        said = "every row checked" if ours else "empty environment"
        print(f"{OPEN_GAMES:,} games open, {said}: {peak:.0f} MB at the peak")


if __name__ == "__main__":
    serve_nothing(int(sys.argv[1])) if sys.argv[1:] else main()
