"""An outside agent is an entry like any other, and its command reads as a user types it."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest

import sixtries
from sixtries import InputError, ScriptedModel
from sixtries.agents.command import Command
from sixtries.records.live import read_live
from sixtries.report.html.page import make_report
from tests.support.scripts import faults, tool_results
from tests.support.stand_in import Say


def test_it_is_paired_graded_grown_and_compared(agent, stand_in, sixtries_cli):
    server = stand_in()
    words = ["eval", "--agent", agent("play()"), "--player=workflow", "--variant=Wordle-v0"]
    words += ["--model=a", "--base-url", server.url, "--out=run", "--json"]
    assert sixtries_cli(*words, "--limit=2")[0] == 0
    code, out, _ = sixtries_cli(*words, "--limit=3", "--model=b")
    found = {(each["player"], each["model"]): each for each in json.loads(out)["results"]}
    assert code == 0 and set(found) == {(p, m) for p in ("mine", "workflow") for m in "ab"}
    assert len(server.bodies) == 4 * 3 * 6
    for name in ("adjusted_score", "tokens", "played"):  # both say CRANE six times
        assert found["mine", "b"][name] == found["workflow", "b"][name] > 0
    code, out, _ = sixtries_cli("compare", "run", "--by=player")
    assert code == 0 and "mine" in out and "workflow" in out
    (board,) = make_report(["run"])["leaderboards"]
    levels = {each["player"]: each["level"] for each in board["standings"]}
    assert levels == {"workflow": 0, "mine": None}
    assert sys.executable not in Path("run/manifest.json").read_text("utf-8")


def test_it_reads_what_the_tools_level_reads(agent, tmp_path):
    model = ScriptedModel(lambda request: "no call")
    options = {"split": "puzzles", "limit": 1, "assist": "candidates", "max_steps": 1}
    mine = agent("ask(TASK)")
    sixtries.evaluate("tools", model, agent=mine, concurrency=1, out=tmp_path / "run", **options)
    ours, theirs = model.requests
    assert theirs.messages[0].text.strip() == "\n\n".join(each.text for each in ours.messages)


def test_a_prompts_example_is_told_from_the_task(play, tmp_path):
    blocks = {"example_turn": "Which word?", "example_reply": "This one."}
    text = "".join(f"{{% block {name} %}}{said}{{% endblock %}}" for name, said in blocks.items())
    (tmp_path / "own.jinja").write_text(text)
    model = ScriptedModel(lambda request: "no call")
    play("ask(TASK)", model, prompt=tmp_path / "own.jinja")
    told = "User: Which word?\n\nAssistant: This one.\n\nNow the task:\n\nNew game."
    assert told in model.requests[0].messages[0].text


def test_the_mcp_librarys_client_plays_and_is_told_the_end(play):
    code = """
        import asyncio, mcp
        async def main():
            async with mcp.Client(os.environ["SIXTRIES_MCP_URL"]) as client:
                assert [each.name for each in (await client.list_tools()).tools] == ["guess_word"]
                for given in {"word": "zzzzz"}, {"words": 1}, {"word": "abide"}, {"word": "crane"}:
                    print((await client.call_tool("guess_word", given)).is_error, end=" ")
            sys.exit(1)
        asyncio.run(main())
    """
    _, game = play(code)
    assert game.error.endswith("False True False False")
    assert tool_results(game)[2] == "ABIDE -> ccccc\nThe game is over: you won."
    names = ["not_a_word", "bad_arguments", "played_on_after_end", "crashed"]
    assert (game.outcome, sorted(name for name, _ in faults(game))) == ("won", sorted(names))


def test_the_keypad_is_judged_as_at_our_own_level(play, stand_in):
    code = """
        ask()
        tool("click_word", word="crane"); tool("read_game_board"); tool("click_word", word="stone")
        tool("click_word", word="moist"); tool("end_game", status="won")
    """
    run, game = play(code, stand_in(), toolset="keypad")
    assert run.results[0].entry == "mine,toolset=keypad@m"
    assert faults(game) == [("false_claim", 1), ("guessed_without_reading", 1)]


@pytest.mark.parametrize("split", ["puzzles", "riddles"])
def test_a_task_of_one_move_ends_the_agent_with_that_move(split, agent, tmp_path):
    code = """
        import re, time
        guess({"5": "crane", "7": "kitchen", "9": "beautiful"}[re.search(r"(\\d)-letter", TASK)[1]])
        time.sleep(600)
    """
    run = sixtries.evaluate(agent=agent(code), split=split, limit=1, out=tmp_path / "run")
    (game,) = run.games()
    assert (game.ending, len(game.guesses), game.error) == ("moves_made", 1, None)


def test_an_agent_that_reaches_no_model_has_an_unknown_cost(agent, stand_in, sixtries_cli):
    words = ["eval", "--agent", agent("guess('abide')"), "--model=m", "--price", "1", "2"]
    words += ["--base-url", stand_in().url, "--limit=1", "--variant=Wordle-v0", "--out=run"]
    (result,) = json.loads(sixtries_cli(*words, "--json")[1])["results"]
    assert (result["cost"], result["tokens"], result["cost_per_game"]) == (None, None, None)
    assert "its cost is unknown" in sixtries_cli(*words)[1]


def test_an_agent_that_calls_a_model_needs_one(play):
    with pytest.raises(InputError, match="give --model"):
        play("play()")


def test_it_is_followed_live(play, tmp_path):
    def script(request):
        for _ in range(1200 * request.step):
            live = read_live(tmp_path / "run")
            if live and live.games[0].rows and live.games[0].calls:
                return "ANSWER: abide"
            time.sleep(0.05)
        return "ANSWER: crane"

    assert [row.word for row in play("play()", ScriptedModel(script))[1].rows] == ["crane", "abide"]


def test_until_known_plays_it(agent, tmp_path):
    options = {"variant": "Wordle-v0", "limit": 60, "until_known": True, "out": tmp_path / "run"}
    run = sixtries.evaluate("entropy", agent="idle=true", **options)
    assert 0 < run.results[1].forfeited < 60 and run.stopped is None


def test_a_dry_run_starts_no_agent(agent, stand_in, sixtries_cli, tmp_path):
    mine = agent(f"open({str(tmp_path / 'started')!r}, 'w')")
    model = ["--model=m", "--base-url", stand_in([Say()]).url]
    code, out, err = sixtries_cli("eval", "--agent", mine, *model, "--limit=2", "--dry-run")
    assert code == 0 and "tool guess_word" in out and "may use far more" in err
    assert not (tmp_path / "started").exists()


def test_paths_start_where_the_user_is_or_at_the_experiment(agent, sixtries_cli, tmp_path):
    agent("guess('abide')")
    python = shlex.quote(sys.executable)
    (tmp_path / "secrets.txt").write_text("abide")
    (tmp_path / "my trials").mkdir()
    toml = f'agent = ["mine={python} ../mine.py"]\nsecrets = "../secrets.txt"\nout = "../run"'
    (tmp_path / "my trials" / "one.toml").write_text(toml)
    typed = ["--agent", f"mine={python} mine.py", "--secrets=secrets.txt", "--out=run"]
    for options in (typed, ["--experiment", "my trials/one.toml"]):
        (result,) = json.loads(sixtries_cli("eval", *options, "--json")[1])["results"]
        assert (result["entry"], result["won"]) == ("mine", 1)


@pytest.mark.parametrize(
    ("typed", "located"),
    [
        ("python a.py --config=c.toml -v", "python @/a.py --config=@/c.toml -v"),
        ("python 'my agent.py'", "python '@/my agent.py'"),
        (r"python my\ agent.py", "python '@/my agent.py'"),
        ("python -m pkg", "python -m pkg"),
        ("PYTHONPATH=. python -m pkg", "PYTHONPATH=@ python -m pkg"),
        ("PYTHONPATH=pkg uv run --project ./pkg", "PYTHONPATH=@/pkg uv run --project @/pkg"),
        ("cd pkg && python a.py|tee log", "cd @/pkg && python @/pkg/a.py|tee log"),
        (". pkg/a.py; ./a.py '' \"$X y\"", ". @/pkg/a.py; @/a.py '' \"$X y\""),
        ("docker run -i me/agent " + "x" * 300, "docker run -i me/agent " + "x" * 300),
    ],
)
def test_a_commands_files_are_found_from_its_empty_folder(typed, located, tmp_path):
    (tmp_path / "pkg").mkdir()
    for name in ("a.py", "pkg/a.py", "c.toml", "my agent.py", "python"):
        (tmp_path / name).touch()
    assert Command.read(f" x = {typed}", tmp_path).line == located.replace("@", str(tmp_path))


def test_a_command_is_known_by_its_scripts_and_not_by_its_logs(tmp_path):
    def checksum(line=f"python a.py --log trace.json >> {tmp_path}/log"):
        return Command.read(f"x={line}", tmp_path).checksum

    (tmp_path / "a.py").write_text("one")
    first = checksum()
    (tmp_path / "trace.json").write_text("written by the agent")
    (tmp_path / "log").touch()
    assert checksum() == first != checksum("python a.py --log trace.json --careful")
    (tmp_path / "a.py").write_text("two")
    assert checksum() != first


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--agent=python a.py --key=sk-hidden"], "write an agent as NAME=COMMAND"),
        (["--agent=mine="], "write an agent as NAME=COMMAND"),
        (["--agent=a,b=true"], "write an agent as NAME=COMMAND"),
        (["--agent=mine=echo 'sk-hidden"], "never closed"),
        (["--agent=mine=" + "x " * 9000], "up to 10,000"),
        (["--agent=mine=no-such-program"], "no-such-program is no program"),
        (["--agent=mine=./missing.py"], "is no program"),
        (["--agent=workflow=true"], "another player called workflow"),
        (["--agent=a=true", "--agent=a=false"], "another player called a"),
        (["--agent=a=true", "--feedback=image"], "drop --feedback image"),
        (["--agent=a=true", "--assist=choices"], "use --assist candidates"),
        (["--agent=a=true", "--memory=last"], "an outside agent has no such setting"),
        (["--agent=a=true", "--split=riddles", "--assist=clues"], "give the answer"),
        (["--agent=a=true", "--ray=local"], "drop --ray"),
        (["--agent=a=true", "--experiment=core-1"], "drop --agent"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(options, said, agent, sixtries_cli):
    code, _, err = sixtries_cli("eval", *options, "--out=run")
    assert code == 2 and said in " ".join(err.split()) and "sk-hidden" not in err
    assert not Path("run").exists()
