"""What users script against. Add to these lists, and never take from them."""

import inspect
import re
import shutil
from pathlib import Path

import pytest

import sixtries
from sixtries.cli import COMMANDS

API = """Board ContextOverflowError Dialogue FatalModelError GameOverError InputError Lexicon
    Message Mode Model ModelError Player RefereedGame Rejection Reply Request Row Rules
    ScriptedModel Task ToolCall ToolError Usage Wordle __version__ compare evaluate grade load_run
    open_model player score task tasks tool variant"""
ARGUMENTS = {
    "compare": "a b",
    "evaluate": """player model split secrets variant limit repeats seed max_rejections max_steps
        concurrency max_cost max_tokens_total grade out host""",
    "grade": "path effort",
    "open_model": "name base_url temperature max_tokens reasoning_effort timeout retries price",
    "score": "guess secret",
    "task": "of seed",
    "tasks": "split variants",
    "variant": "name length max_guesses mode lexicon answers guesses salt",
    "Message": "role text calls state",
    "Reply": "text reasoning calls truncated usage dropped state",
    "Request": "messages tools schema choices seed step",
    "Rules": "lexicon max_guesses mode",
    "Wordle": "secret rules",
}
RULES = "json variant length max-guesses mode lexicon answers guesses"
OPTIONS = {
    "eval": f"""{RULES} split secrets limit salt out experiment repeats seed max-rejections
        max-steps concurrency max-cost max-tokens-total no-grade effort watch player assist feedback
        prompt toolset calling memory context strategy board-summary tools model base-url
        temperature reasoning-effort max-tokens timeout retries price host""",
    "grade": "json effort",
    "compare": "json",
    "play": f"{RULES} seed secret",
    "tasks": f"{RULES} split secrets limit salt reveal",
    "hint": f"{RULES} guess top must-win effort threads fresh",
    "review": f"{RULES} secret effort threads fresh",
    "book": f"{RULES} best openers must-win threads out",
}


def test_the_public_names():
    assert sixtries.__all__ == API.split()
    assert all(hasattr(sixtries, name) for name in sixtries.__all__)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_public_arguments(name):
    assert list(inspect.signature(getattr(sixtries, name)).parameters) == ARGUMENTS[name].split()


@pytest.mark.parametrize("command", COMMANDS)
def test_the_options(sixtries_cli, command):
    listed = re.findall(r"^\S --([a-z-]+)", sixtries_cli(command, "--help")[1], re.MULTILINE)
    assert sorted(listed) == sorted(OPTIONS[command].split())


def test_a_run_in_format_1_opens_whole(tmp_path):
    stored = shutil.copytree(Path(__file__).parent / "runs" / "format_1", tmp_path / "run")
    run = sixtries.load_run(stored)
    assert [(r.entry, r.won, r.forfeited, r.errored, r.mean_score) for r in run.results] == [
        ("workflow@scripted", 1, 0, 1, 2),
        ("agent@scripted", 2, 0, 0, 2.5),
        ("Noter", 0, 2, 0, 7),
    ]
    assert [r.cost for r in run.results] == pytest.approx([0.006, 0.016, 0])
    games = list(run.games())
    assert (games[0].replies[0].reasoning, len(games[1].prompts())) == ("Vowels.", 8)
    assert len({type(event) for game in games for event in game.events}) == 7
    (stored / "grades.jsonl").unlink()
    for graded in (run, sixtries.grade(stored)):
        assert [r.adjusted_score for r in graded.results] == pytest.approx([1.8, 2.3, 6.8])
