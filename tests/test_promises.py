"""What users script against. Add to these lists, and never take from them."""

import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import sixtries
from sixtries.cli import COMMANDS
from sixtries.records.events import exchanges
from sixtries.records.journal import fingerprint, read_journal

API = """Board ContextOverflowError Dialogue Engine Episode FatalModelError GameOverError InputError
    Lexicon Message Mode Model ModelError Picture Player RefereedGame Rejection Reply Request Row
    Rules ScriptedModel Task ToolCall ToolError Usage Wordle __version__ compare evaluate grade
    hint import_games load_run open_model player review_game score task tasks tool variant
    write_report"""
ARGUMENTS = {
    "compare": "a b",
    "grade": "path effort ray",
    "open_model": """name base_url temperature max_tokens reasoning_effort timeout retries price
        max_rate top_p extra_body headers key_env label""",
    "hint": "rows variant top effort",
    "import_games": "paths out format grade effort progress rules",
    "review_game": "rows secret variant effort",
    "score": "guess secret",
    "task": "of seed split",
    "tasks": "split variants",
    "variant": """name length max_guesses mode lexicon answers guesses salt ignore_accents
        keep_letters lies""",
    "write_report": "runs out",
    "Episode": "task reward max_rejections rejection_penalty",
    "Message": "role text calls state pictures",
    "Reply": "text reasoning calls truncated usage dropped state wasted served_model",
    "Request": "messages tools schema choices seed step retry reply_limit",
    "Rules": "lexicon max_guesses mode",
    "Wordle": "secret rules seed",
}
ADAPTERS = {
    "ors.make_app": "variants reward token max_games idle_seconds out stage_games options",
    "gymnasium.WordleEnv": "variant reward split render_mode options",
    "gymnasium.WordleVectorEnv": "num_envs variant reward split render_mode options",
    "textarena.WordleEnv": "variant reward split options",
    "trl.WordleEnv": "reward variants split options",
    "trl.dataset": "split variants options",
    "trl.won": "environments _",
    "inspect_ai.wordle": "split variant reward options",
}
RULES = """json variant length max-guesses mode lexicon answers guesses ignore-accents keep-letters
    lies"""
TASKS = "split secrets puzzles limit salt"
MODEL = """model base-url temperature reasoning-effort max-tokens timeout retries price max-rate
    top-p extra-body"""
FILTER = "json entry variant outcome fault worst secret"
LEVEL = "player prompt feedback assist calling prompt-version example"
LESSONS = f"""{RULES} {LEVEL} out no-reasoning games teacher openers slips secrets run entry effort
    seed openers-until replies puzzles split"""
FITTING = """json model out steps minutes learning-rate micro-batch layers save-minutes seed
    chat-template in-order precision lora no-thinking report-to"""
OF_THE_TERMINAL = ("json", "live", "details")  # options of eval that evaluate() has no use for
OPTIONS = {
    "eval": f"""{RULES} {TASKS} {MODEL} {LEVEL} out experiment repeats seed max-rejections max-steps
        concurrency max-cost max-tokens-total no-grade effort watch toolset memory context strategy
        board-summary tools host dry-run ray shots moved verbatim sight live details""",
    "import": f"{RULES} out format no-grade effort",
    "grade": "json effort ray details",
    "compare": "json by",
    "report": "json out baselines transcripts",
    "view": "json port no-open",
    "games": f"{FILTER} sort limit",
    "replay": "json entry prompts brief",
    "export games": f"{FILTER} format out",
    "export moves": f"{FILTER} format out",
    "export leaderboard": "json format out",
    "export share": "json entry out",
    "export svg": "json entry no-letters out",
    "export conversations": f"{LESSONS} opener-share",
    "export preferences": f"{LESSONS} min-gap",
    "daily": f"""{RULES} {MODEL} player url date headless video profile browser out seed
        max-rejections max-steps no-grade effort""",
    "practice": f"{RULES} port secret fast obstacle seed effort",
    "serve": f"""{RULES} host port reward token no-token max-games idle-seconds salt protocol out
        stage-games rejection-penalty max-rejections prompt theme puzzles""",
    "mcp": f"{RULES} {TASKS} out name tool reward rejection-penalty max-rejections prompt",
    "train sft": f"{FITTING} validation batch",
    "train grpo": f"""{FITTING} {LEVEL} {RULES} secrets reward groups group-size temperature
        max-tokens max-steps max-rejections puzzles split rejection-penalty stage-steps vllm
        vllm-context vllm-memory""",
    "puzzles": "json count seed train out",
    "play": f"{RULES} seed secret",
    "tasks": f"{RULES} {TASKS} reveal",
    "hint": f"{RULES} guess top must-win effort threads fresh",
    "review": f"{RULES} secret effort threads fresh",
    "book": f"{RULES} best openers must-win threads out ray",
}


def test_the_public_names():
    assert sixtries.__all__ == API.split()
    assert all(hasattr(sixtries, name) for name in sixtries.__all__)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_public_arguments(name):
    assert list(inspect.signature(getattr(sixtries, name)).parameters) == ARGUMENTS[name].split()


def test_evaluate_takes_every_option_of_eval():
    first, second, *named = inspect.signature(sixtries.evaluate).parameters
    options = {each.replace("-", "_") for each in OPTIONS["eval"].split()} - set(OF_THE_TERMINAL)
    assert (first, second) == ("player", "model")
    assert {first, second, *named} == options | {"grade", "on_game"}


@pytest.mark.parametrize("path", ADAPTERS)
def test_the_adapters_arguments(path):
    module, name = path.split(".")
    pytest.importorskip(module, reason="needs an extra: make test-all")
    offered = getattr(import_module(f"sixtries.adapters.{module}"), name)
    assert list(inspect.signature(offered).parameters) == ADAPTERS[path].split()


def test_the_commands():
    assert {command.split()[0] for command in OPTIONS} == set(COMMANDS)


@pytest.mark.parametrize("command", OPTIONS)
def test_the_options(sixtries_cli, command):
    shown = sixtries_cli(*command.split(), "--help")[1]
    listed = re.findall(r"^\S (?:\*  |   )?--([a-z-]+)", shown, re.MULTILINE)
    assert f"  sixtries {command}" in shown  # an example
    assert set(listed) == set(OPTIONS[command].split())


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


def test_the_journal_of_a_run_in_format_1_still_answers_its_requests():
    stored = Path(__file__).parent / "runs" / "format_1"
    journal = list(read_journal(stored / "journal.jsonl", played=()))
    games = [game for game in sixtries.load_run(stored).games() if game.replies]
    assert games
    for game in games:
        asked = [fingerprint(request) for request, _ in exchanges(game.events)]
        assert asked == [line.request for line in journal if line.game == game.key]
