"""The server's CPU for an episode, and its memory with 10,000 games open, beside an empty one.

python benchmarks/server.py [cpu] [open] [flat]

cpu: an episode, without and with `--out`. open: 10,000 games at once. flat: memory over 6,000
games with `--out`. By default, all three.
"""

import asyncio
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager

import aiohttp
import psutil

from sixtries import load_run, score, task, tasks
from sixtries.environment.course import spec_of

ROUNDS, EPISODES, AT_ONCE, OPEN_GAMES, KEPT_GAMES = 7, 100, 16, 10_000, 6_000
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
        list_splits = classmethod(lambda cls: ["train-full"])
        list_tasks = classmethod(lambda cls, split: [{"id": each.id} for each in tasks(split)])

        def get_prompt(self):
            return [TextBlock(text="")]

        @tool
        async def guess_word(self, params: Guess) -> ToolOutput:
            return ToolOutput(blocks=[TextBlock(text="")], reward=0.0)

    uvicorn.run(Server([Wordle]).app, port=port, log_level="error", timeout_keep_alive=60)


@contextmanager
def server(ours: bool, *options: str):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    command = ["-m", "sixtries", "serve", "--port", port, *options]
    command = command if ours else [__file__, "empty", port]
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


async def cpu_per_episode(process, url: str, first: int) -> float:
    """With the official client: open, read the prompt, six guesses, close.

    Every round has tasks that no game has had, for which `--out` has the most to write.
    """
    from ors.client import AsyncORS

    client = AsyncORS(url)
    wordle = client.environment("wordle")

    async def episode(task):
        async with wordle.session(task) as session:
            await session.get_prompt()
            for word in WORDS[7 if "long" in task.task_spec["id"] else 5]:
                await session.call_tool("guess_word", {"word": word})

    async with wordle.client:
        listed = await wordle.list_tasks("train-full")
        before = sum(process.cpu_times()[:2])
        await in_parallel(episode, listed[first : first + EPISODES])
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
        await in_parallel(lambda g: post(g[0], "/create", {"task_spec": spec_of(g[1])}), games)
        await in_parallel(lambda g: guess(*g, WORDS[len(g[1].secret)][0], 1), games)
        await in_parallel(lambda g: guess(*g, g[1].secret, 2), games)
    return peak / 1e6


async def one_after_another(process, url: str) -> None:
    """Games of two guesses, each on a seed of its own, in a pool of 1,844 secrets."""

    async def game(seed):
        session = {"X-Session-ID": uuid.uuid4().hex}
        bodies = [("/create", {"task_spec": {"env_id": "Wordle-v0", "seed": -seed}})]
        for word in ("boxes", task(seed=-seed).secret):
            bodies.append(("/wordle/call", {"name": "guess_word", "input": {"word": word}}))
        for path, body in [*bodies, ("/delete", {})]:
            async with client.post(path, json=body, headers=session) as reply:
                reply.raise_for_status()
                await reply.read()

    async with aiohttp.ClientSession(url) as client:
        for first in range(0, KEPT_GAMES, step := KEPT_GAMES // 6):
            await in_parallel(game, range(first, first + step))
            print(
                f"  after {first + step:,} games: {process.memory_info().rss / 1e6:.0f} MB",
                flush=True,
            )


def cpu() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        kinds = [(True,), (True, "--out", folder), (False,)]
        servers = [stack.enter_context(server(*kind)) for kind in kinds]
        # They take turns, so that all meet the same load. The first round warms them up.
        rounds = [
            [asyncio.run(cpu_per_episode(*each, number * EPISODES)) for each in servers]
            for number in range(ROUNDS + 1)
        ][1:]
        assert sum(1 for _ in load_run(folder).games()) == (ROUNDS + 1) * EPISODES
    *ours, empty = zip(*rounds, strict=True)
    print(f"CPU for an episode of the empty environment: {statistics.median(empty) * 1e3:.1f} ms")
    for name, own in zip(("ours", "with --out"), ours, strict=True):
        low, *_, high = ratios = sorted(a / b for a, b in zip(own, empty, strict=True))
        times = f"{statistics.median(ratios):.2f} times that ({low:.2f} to {high:.2f})"
        print(f"  {name}: {statistics.median(own) * 1e3:.1f} ms, {times}")


def open_at_once() -> None:
    for ours in (True, False):
        with server(ours) as running:
            peak = asyncio.run(many_open(*running, check=ours))
        said = "every row checked" if ours else "empty environment"
        print(f"{OPEN_GAMES:,} games open, {said}: {peak:.0f} MB at the peak")


def flat() -> None:
    print("Memory with --out:")
    with tempfile.TemporaryDirectory() as folder:
        with server(True, "--out", folder) as running:
            asyncio.run(one_after_another(*running))
        kept = sum(game.outcome == "won" for game in load_run(folder).games())
        print(f"  {kept:,} are in the folder after a kill")


if __name__ == "__main__":
    parts = {"cpu": cpu, "open": open_at_once, "flat": flat}
    if sys.argv[1:2] == ["empty"]:
        serve_nothing(int(sys.argv[2]))
    else:
        for name in sys.argv[1:] or parts:
            parts[name]()
