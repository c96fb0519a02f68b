"""The CPU time that the proxy of `eval --agent` adds to a call, beside a relay that meters nothing.

    python benchmarks/proxy.py

Needs the `llm`, `mcp` and `dev` extras. The stand-in server runs in this process, and the proxy
and each agent in processes of their own, so the proxy's CPU time is its alone. It covers all that
a call costs a run: the transcript, the price, the journal, and the results at the end. A request
has 20 turns, or about 6 kB. In a long stream each of 200 events comes in a packet of its own.
Nothing leaves the machine.
"""

import asyncio
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
AT_ONCE, CALLS, ROUNDS, LONG = 8, 50, 3, 200
MODEL = "gpt-4.1-mini"  # only for its list price

AGENT = """
import json, os, sys, http.client
path, streamed, count = sys.argv[1], sys.argv[2] == "True", int(sys.argv[3])
server = http.client.HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2])
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
turns = [{"role": ("user", "assistant")[n % 2], "content": "word " * 55} for n in range(19)]
for number in range(count):
    body = {"model": os.environ["SIXTRIES_MODEL"], "stream": streamed}
    body["input" if path == "responses" else "messages"] = [
        *turns, {"role": "user", "content": f"Call {number}."}
    ]
    server.request("POST", "/v1/" + path, json.dumps(body), headers)
    answer = server.getresponse()
    assert answer.read() and answer.status == 200
"""


def agent_command(path: str, streamed: str, calls: int) -> list[str]:
    return [sys.executable, "-c", AGENT, path, streamed, str(calls)]


def through_sixtries(url: str, path: str, streamed: str) -> float:
    """Games of one call are taken from those of many, which leaves out what a game costs."""
    import sixtries

    def seconds(calls: int) -> float:
        model = sixtries.open_model(f"openai:{MODEL}", base_url=url)
        agent = f"caller={shlex.join(agent_command(path, streamed, calls))}"
        started = time.process_time()
        with tempfile.TemporaryDirectory() as out:
            options = {"limit": AT_ONCE, "max_steps": calls, "grade": False, "out": out}
            (result,) = sixtries.evaluate(model=model, agent=agent, **options).results
        assert result.calls == AT_ONCE * calls and result.cost, result.warnings
        return time.process_time() - started

    seconds(1)  # imports
    return (seconds(CALLS + 1) - seconds(1)) / (AT_ONCE * CALLS)


def through_a_bare_relay(url: str, path: str, streamed: str) -> float:
    """aiohttp on both sides, which copies bytes and reads none."""
    from aiohttp import ClientSession, web

    async def measure() -> float:
        async def relay(request: web.Request) -> web.StreamResponse:
            target = url.removesuffix("/v1") + request.path
            async with session.post(target, data=await request.read()) as answer:
                copy = web.StreamResponse(headers={"Content-Type": answer.content_type})
                await copy.prepare(request)
                async for chunk in answer.content.iter_any():
                    await copy.write(chunk)
                return copy

        app = web.Application()
        app.router.add_post("/{path:.*}", relay)
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        variables = {"OPENAI_BASE_URL": f"http://127.0.0.1:{runner.addresses[0][1]}/v1"}
        variables |= {"OPENAI_API_KEY": "none", "SIXTRIES_MODEL": MODEL}
        async with ClientSession() as session:
            command = agent_command(path, streamed, CALLS)
            start = asyncio.create_subprocess_exec
            agents = [await start(*command, env=os.environ | variables) for _ in range(AT_ONCE)]
            started = time.process_time()
            assert not any([await agent.wait() for agent in agents])
            return (time.process_time() - started) / (AT_ONCE * CALLS)

    return asyncio.run(measure())


PROXIES = {"sixtries": through_sixtries, "bare relay": through_a_bare_relay}


def median_ms(*arguments: str) -> list[float]:
    def once(proxy: str) -> float:
        command = [sys.executable, __file__, proxy, *arguments]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    rounds = [[once(proxy) for proxy in PROXIES] for _ in range(ROUNDS)]
    return [statistics.median(each) * 1e3 for each in zip(*rounds, strict=True)]


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from tests.support.stand_in import Say, Slowly, StandIn

    long = Slowly(pause=0.002)
    long.edit = lambda events: [events[0], *[events[1]] * LONG, *events[2:]]
    cases = [
        (path, streamed, "streamed" if streamed else "whole", Say())
        for path in ("chat/completions", "responses", "messages")
        for streamed in (False, True)
    ]
    cases.append(("chat/completions", True, f"{LONG} events", long))
    print(f"CPU ms a call, {AT_ONCE} agents at once, median of {ROUNDS}")
    print(f"{'':30}{''.join(f'{name:>12}' for name in PROXIES)}")
    for path, streamed, label, reply in cases:
        with StandIn([reply], delay=0.02) as server:
            figures = median_ms(server.url, path, str(streamed))
        print(f"{f'{path}, {label}':30}{''.join(f'{each:12.2f}' for each in figures)}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(PROXIES[sys.argv[1]](*sys.argv[2:]))
    else:
        main()
