"""Whole runs in the browser."""

import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import sixtries
from sixtries import Reply, ScriptedModel
from sixtries.hosts.practice.settings import ALL, FAST, PageSettings
from sixtries.models.encoding import BYTES_A_TOKEN, size_of
from sixtries.players.baselines import Human
from sixtries.records.events import Asked, Used
from tests.support.browsers import Visitor, chromium_path, find_ref
from tests.support.scripts import READ, WON, as_json, call, click, faults, guess, play

LOOK = call("look")
WORDS = ("crane", "abide")
AGENT = [click("crane"), READ, click("abide"), READ, WON]
SCRIPTS = {
    "workflow": ["ANSWER: crane", "ANSWER: abide"],
    "chat": list(WORDS),
    "router": ["ANSWER: crane", "SHOW CLUES", "ANSWER: abide"],
    "tools": [guess(word) for word in WORDS],
    "agent": AGENT,
    "agent-json": [as_json(reply) for reply in AGENT],
}


@pytest.fixture(autouse=True)
def _browser():
    chromium_path()


class Scripted:
    """A level with a script of its own, so that all levels fit in one run."""

    def __init__(self, name, script):
        self.name, self.explores = name, name == "explorer"
        self._model = ScriptedModel(script)

    async def play(self, game):
        dialogue = sixtries.player(self.name).dialogue()
        request = await dialogue.start(game)
        while request is not None:
            request = await dialogue.advance(game, await self._model.complete(request))


@pytest.mark.parametrize("obstacles", [frozenset(), ALL], ids=["plain", "all-obstacles"])
def test_every_player_wins_on_the_practice_page(obstacles, tmp_path):
    from sixtries.hosts.browser import BrowserHost

    human = Human(lambda board, _: None if board.over else WORDS[len(board.rows)])
    scripts = SCRIPTS | {"explorer": Visitor(*WORDS)}
    players = ["random", "entropy", "optimal", *(Scripted(*each) for each in scripts.items())]
    human.name = "typist"  # a run with the human of the terminal plays one game at a time
    options = {"secrets": ["abide"], "grade": False, "concurrency": 4}
    host = BrowserHost(PageSettings(obstacles, FAST))
    run = sixtries.evaluate([*players, human], host=host, out=tmp_path / "page", **options)
    local = sixtries.evaluate(players[:3], out=tmp_path / "local", **options)
    games = {game.player: game for game in run.games()}
    assert [(game.outcome, game.error) for game in games.values()] == [("won", None)] * 11
    assert all(games[game.player].rows == game.rows for game in local.games())


def explorer(*steps):
    """Past the welcome and help, and then through these steps."""

    def script(request):
        seen = request.messages[-1].text
        opening = [
            lambda: call("look"),
            lambda: call("click", ref=find_ref(seen, 'button "Play"')),
            lambda: call("wait", seconds=1),
            lambda: call("press", key="escape"),
            lambda: call("wait", seconds=1),
        ]
        return opening[request.step]() if request.step < 5 else steps[request.step - 5]

    return script


def test_an_explorers_game_is_read_from_the_page_and_graded(tmp_path):
    steps = [call("type", text="zzzzz\n"), *[call("press", key="Backspace")] * 5, call("look")]
    steps += [call("type", text="planet"), call("press", key="Enter")]
    steps += [call("type", text="abide\n"), call("finish", status="lost")]
    model = ScriptedModel(explorer(*steps))
    run = sixtries.evaluate("explorer", model, secrets=["abide"], host="browser", out=tmp_path)
    (game,), (result,) = run.games(), run.results
    assert (game.outcome, [row.word for row in game.rows]) == ("won", ["plane", "abide"])
    assert faults(game) == [("not_a_word", 6), ("guessed_without_reading", 15), ("false_claim", 16)]
    assert result.adjusted_score > result.par

    first = model.requests[0]
    told = " ".join(message.text for message in first.messages)
    assert [each.name for each in first.tools] == [
        "look",
        "click",
        "type",
        "press",
        "wait",
        "finish",
    ]
    assert "http://127.0.0.1:" in told and not re.search("(?i)wordle|letter|green", told)


def test_an_explorer_that_only_says_it_won_has_forfeited():
    game, _ = play(
        "explorer", [call("click", ref="e999"), call("finish", status="won")], host="browser"
    )
    used = next(event.use for event in game.events if isinstance(event, Used))
    assert used.result.startswith("Error: There is no element 'e999'")
    assert (game.outcome, faults(game)) == ("forfeited", [("false_claim", 2)])


def test_a_killed_browser_errors_its_game_alone_and_leaves_no_process(tmp_path):
    me = psutil.Process()
    before, started = set(me.children(recursive=True)), set()

    def script(request):
        started.update(set(me.children(recursive=True)) - before)
        if len(model.requests) == 2:
            flags = {each: " ".join(each.cmdline()) for each in started if each.is_running()}
            (browser,) = (
                p for p, line in flags.items() if "debugging-pipe" in line and "--type=" not in line
            )
            browser.kill()
        return Reply(f"ANSWER: {WORDS[request.step]}")

    model = ScriptedModel(script)
    options = {"secrets": ["abide"] * 2, "concurrency": 1, "grade": False, "out": tmp_path}
    killed, after = sixtries.evaluate("workflow", model, host="browser", **options).games()
    assert (killed.outcome, len(killed.rows), after.outcome) == ("errored", 1, "won")
    assert killed.error.startswith("the browser was closed or has crashed")
    _, alive = psutil.wait_procs(started, timeout=10)
    assert len(started) > 4 and [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []


# The agent's own prompt is ten times as long, and this model only reads the board under it.
BRIEF = """{% block system %}You play Wordle. Reply with one JSON action.{% endblock %}
{% block example_turn %}New game. Make your first move.{% endblock %}"""


def test_a_real_model_plays_at_level_0_and_at_level_3(smollm2, tmp_path):
    (tmp_path / "brief.jinja").write_text(BRIEF)
    agent = sixtries.player(
        "agent", calling="schema", prompt=tmp_path / "brief.jinja", example=True
    )
    model = sixtries.open_model(f"hf:{smollm2}", max_tokens=48)
    options = {"secrets": ["abide"], "max_steps": 2, "grade": False, "out": tmp_path / "run"}
    few = sixtries.variant(answers=["abide", "adobe"])  # so that two steps can end a game
    players = ["workflow,assist=choices", agent]
    run = sixtries.evaluate(players, model, variant=few, host="browser", **options)
    assert run.results[0].won == 1
    games = list(run.games())
    assert sorted(game.player for game in games) == ["agent", "workflow"]
    for game in games:
        assert game.error is None and game.rows
        assert all(row.feedback == sixtries.score(row.word, "abide") for row in game.rows)
        assert all(
            event.reply.usage.output_tokens for event in game.events if isinstance(event, Asked)
        )


def test_random_obstacles_and_delays_lose_no_key_and_misread_no_row():
    script = Path(__file__).parents[3] / "benchmarks" / "browser.py"
    done = subprocess.run(
        [sys.executable, script, "soak", "--games", "3"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert figures["rows"] >= 8 and figures["refusals"] > 0
    assert (figures["errors"], figures["misread"], figures["keys lost"]) == ([], 0, 0)


def test_a_slow_explorer_still_sees_a_refusal_that_has_faded(tmp_path):
    refused = [call("type", text="qqqqq"), call("press", key="Enter"), call("wait", seconds=4)]
    model = ScriptedModel(explorer(*refused, LOOK, LOOK, call("finish", status="lost")))
    sixtries.evaluate(
        "explorer", model, host="browser", secrets=["abide"], out=tmp_path, grade=False
    )
    first, second = (request.messages[-1].text for request in model.requests[-2:])
    assert "Not in word list" in first and "Not in word list" not in second


def test_an_explorer_reads_a_third_of_version_1_and_its_dry_run_knows_it(tmp_path):
    def guess(word, version):
        """In the fewest calls that each version's tools allow."""
        apart = [call("type", text=word), call("press", key="Enter")]
        return [*(apart if version == 1 else [call("type", text=word, submit=True)]), LOOK]

    read, words = {}, ("crane", "moist", "bulky", "abide")
    for version in (1, 2):
        steps = [step for word in words for step in guess(word, version)]
        model = ScriptedModel(explorer(LOOK, *steps, call("finish", status="won")))
        options = {"host": "browser", "secrets": ["abide"], "prompt_version": version}
        run = sixtries.evaluate(
            "explorer", model, out=tmp_path / f"{version}", grade=False, **options
        )
        assert run.results[0].won == 1
        read[version] = sum(map(size_of, model.requests)) / BYTES_A_TOKEN
    (guessed,) = sixtries.evaluate("explorer", model, host="browser", limit=1, dry_run=True)
    assert read[2] <= read[1] / 3
    assert 0.5 < guessed.short.input_tokens / read[2] < 2
