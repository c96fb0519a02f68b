"""`sixtries mcp` as a real process, with the official client."""

import asyncio
import json
import subprocess
import sys

from sixtries import grade, load_run, tasks
from tests.adapters.drivers.mcp import connect, mcp

SECRETS = [each.secret for each in tasks("test", "Wordle-v0")]


async def say(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == result.content[0].text.startswith("Error") or tool == "guess_word"
    return result.content[0].text


async def test_an_assistants_games_are_a_run_that_can_be_graded_and_gone_on_with(tmp_path):
    options = ["--out", tmp_path / "run", "--variant", "Wordle-v0", "--limit", 4, "--name", "me"]
    async with connect(*options) as client:
        listed = [each.name for each in (await client.list_tools()).tools]
        assert listed == ["new_game", "guess_word", "read_board", "give_up"]
        assert "Call new_game" in await say(client, "guess_word", word="crane")
        assert not (tmp_path / "run").exists()
        await say(client, "new_game")
        assert "under way" in await say(client, "new_game")
        await asyncio.gather(*(say(client, "guess_word", word=w) for w in ("crane", "x" * 10**7)))
        assert "You won" in await say(client, "guess_word", word=SECRETS[0])
        assert "over" in await say(client, "guess_word", word="crane")
        assert grade(tmp_path / "run").results[0].won == 1  # while the assistant is still there
        games = tmp_path / "run" / "games.jsonl"
        whole = games.read_bytes()
        games.write_bytes(b"damaged\n" + whole)
        for _ in range(2):  # a retry must not deal the first task again
            assert "line 1 is damaged" in await say(client, "new_game")
        games.write_bytes(games.read_bytes().removeprefix(b"damaged\n"))
        await say(client, "new_game")
        assert SECRETS[1].upper() in await say(client, "give_up")
        await say(client, "new_game")
        await say(client, "guess_word", word="crane")
    async with connect(*options) as client:  # the game that was left is not dealt again
        await say(client, "new_game")
        assert "You won" in await say(client, "guess_word", word=SECRETS[3])
        assert "Every game has been played" in await say(client, "new_game")
    run = grade(tmp_path / "run")
    (result,) = run.results
    assert (result.entry, result.won, result.forfeited, run.partial) == ("mcp@me", 2, 2, False)
    assert result.mean_score == (2 + 7 + 7 + 1) / 4
    assert result.adjusted_score is not None
    assert result.faults == {"wrong_length": 1, "played_on_after_end": 1, "stopped_early": 2}


async def test_solver_tools_come_on_request_and_mark_the_run(tmp_path, sixtries_cli):
    tools = ["--tool", "best_guess", "--tool", "check_word", "--tool", "list_candidates"]
    settings = json.loads(sixtries_cli("mcp", "--out", "run", "--json", *tools)[1])
    server = mcp.StdioServerParameters(**settings["mcpServers"]["sixtries"], cwd=tmp_path.parent)
    server.env = {"SIXTRIES_CACHE": str(tmp_path)}
    async with mcp.Client(server) as client:
        await say(client, "new_game")
        assert "would be rejected" in await say(client, "check_word", word="zzzzz")
        assert "of 2309" in await say(client, "list_candidates")
        while "won" not in await say(client, "guess_word", word=await say(client, "best_guess")):
            pass
        assert "over" in await say(client, "best_guess")
    (result,) = load_run(tmp_path / "run").results
    assert (result.won, result.assists) == (1, ["best_guess", "check_word", "list_candidates"])


def test_a_server_that_is_killed_leaves_its_game_forfeited(tmp_path):
    command = [sys.executable, "-m", "sixtries", "mcp", "--out", tmp_path]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    requests = [
        ("initialize", hello | {"clientInfo": {"name": "test", "version": "1"}}),
        ("tools/call", {"name": "new_game"}),
        ("tools/call", {"name": "guess_word", "arguments": {"word": "crane"}}),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as server:
        for number, (method, params) in enumerate(requests):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
        server.kill()
    (game,) = load_run(tmp_path).games()
    assert (game.outcome, game.rows[0].word) == ("forfeited", "crane")
