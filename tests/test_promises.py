"""What the manual has shown users keeps working. All else may change, and is not pinned here."""

import inspect
import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest

import sixtries
from sixtries.records.events import exchanges
from sixtries.records.journal import fingerprint, read_journal

API = """Board ContextOverflowError Dialogue Engine Episode FatalModelError GameOverError InputError
    Lexicon Message Mode Model ModelError Picture Player RefereedGame Rejection Reply Request Row
    Rules ScriptedModel Task ToolCall ToolError Usage Wordle __version__ compare evaluate grade
    hint import_games load_run open_model player review_game score task tasks tool variant
    write_report"""
# The manual's calls, by module and name: how many arguments go by position, and which by name.
CALLS = {
    "sixtries:Episode": (1, "rejection_penalty"),
    "sixtries:Message": (2, ""),
    "sixtries:Reply": (1, "usage"),
    "sixtries:Request": (1, ""),
    "sixtries:ScriptedModel": (1, ""),
    "sixtries:Usage": (2, "cost"),
    "sixtries:Wordle": (2, ""),
    "sixtries:compare": (1, ""),
    "sixtries:evaluate": (2, "grade on_game"),
    "sixtries:grade": (1, ""),
    "sixtries:hint": (1, "top"),
    "sixtries:import_games": (2, ""),
    "sixtries:load_run": (1, ""),
    "sixtries:open_model": (1, "temperature"),
    "sixtries:player": (1, "memory"),
    "sixtries:review_game": (1, "secret"),
    "sixtries:score": (2, ""),
    "sixtries:task": (1, "seed"),
    "sixtries:variant": (0, "mode length"),
    "sixtries:write_report": (1, ""),
    "sixtries.engine:Engine": (1, "on_progress"),
    "sixtries.environment.config:EnvConfig": (1, "mode reward theme"),
    "sixtries.environment.wording:TOOL.tell": (2, ""),
    "sixtries.game.rules:Rules": (0, ""),
    "sixtries.game.typed_rows:read_board": (2, ""),
    "sixtries.review.grades:grade_game": (2, "forfeited"),
}
# Every adapter takes the environment's options by name, and some have more of their own.
ENVIRONMENT = {"variant": "Wordle-v0", "reward": "efficiency", "max_rejections": 3, "mode": "hard"}
ADAPTERS = {
    "ors:make_app": {},
    "gymnasium:WordleEnv": {"split": "train", "render_mode": "ansi"},
    "gymnasium:WordleVectorEnv": {"num_envs": 2, "split": "train", "render_mode": "ansi"},
    "textarena:WordleEnv": {"split": "train"},
    "trl:WordleEnv": {"split": "train"},
    "trl:dataset": {"split": "train"},
    "inspect_ai:wordle": {"split": "train"},
}
RULES = """json variant length max-guesses mode lexicon answers guesses weights past ignore-accents
    keep-letters lies column"""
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
        board-summary tools host dry-run ray shots moved verbatim sight live details
        until-known margin agent""",
    "import": f"{RULES} out format no-grade effort",
    "grade": "json effort ray details",
    "compare": "json by",
    "report": "json out baselines transcripts",
    "view": "json port no-open",
    "games": f"{FILTER} sort limit",
    "replay": "json entry prompts",
    "export games": f"{FILTER} format out",
    "export moves": f"{FILTER} format out",
    "export leaderboard": "json format out",
    "export share": "json entry out",
    "export svg": "json entry out",
    "export conversations": f"{LESSONS} opener-share",
    "export preferences": f"{LESSONS} min-gap",
    "daily": f"""{RULES} {MODEL} player url date headless video profile browser out seed
        max-rejections max-steps no-grade effort""",
    "practice": f"{RULES} port secret fast obstacle seed effort",
    "serve": f"""{RULES} host port reward no-token max-games idle-seconds salt protocol out
        stage-games rejection-penalty max-rejections prompt theme puzzles""",
    "mcp": f"{RULES} {TASKS} out name tool reward rejection-penalty max-rejections prompt",
    "train sft": f"{FITTING} validation batch",
    "train grpo": f"""{FITTING} {LEVEL} {RULES} secrets reward groups group-size temperature
        max-tokens max-steps max-rejections puzzles split rejection-penalty stage-steps vllm
        vllm-context vllm-memory""",
    "puzzles": "json count seed train unlike out",
    "play": f"{RULES} seed secret",
    "tasks": f"{RULES} {TASKS} reveal",
    "hint": f"{RULES} guess top must-win effort threads fresh",
    "review": f"{RULES} secret effort threads fresh",
    "book": f"{RULES} openers must-win threads out ray",
}


def options_in_help(sixtries_cli, command):
    shown = sixtries_cli(*command.split(), "--help")[1]
    assert f"  sixtries {command}" in shown  # an example
    return set(re.findall(r"^\S (?:\*  |   )?--([a-z-]+)", shown, re.MULTILINE))


def test_the_public_names_stay():
    assert set(API.split()) <= set(sixtries.__all__)
    assert all(hasattr(sixtries, name) for name in sixtries.__all__)


@pytest.mark.parametrize("name", CALLS)
def test_the_manuals_calls_fit(name):
    by_position, by_name = CALLS[name]
    signature = inspect.signature(resolve_name(name))
    signature.bind(*range(by_position), **dict.fromkeys(by_name.split()))


def test_evaluate_takes_every_option_of_eval(sixtries_cli):
    first, second, *named = inspect.signature(sixtries.evaluate).parameters
    options = options_in_help(sixtries_cli, "eval") - set(OF_THE_TERMINAL)
    assert (first, second) == ("player", "model")
    assert {each.replace("-", "_") for each in options} <= {first, second, *named}


@pytest.mark.parametrize("name", ADAPTERS)
def test_every_adapter_takes_the_environments_options(name):
    pytest.importorskip(name.partition(":")[0], reason="needs an extra: make test-all")
    resolve_name(f"sixtries.adapters.{name}")(**ENVIRONMENT, **ADAPTERS[name])


def test_trls_dataset_takes_its_variants_in_each_way_that_is_shown():
    pytest.importorskip("trl", reason="needs an extra: make test-all")
    from sixtries.adapters.trl import dataset

    long = "Wordle-v0-long"
    for rows in (
        dataset("train", long),
        dataset("train", variants=long),
        dataset("train", variant=long),
    ):
        assert set(rows["variant"]) == {long}


@pytest.mark.parametrize("command", OPTIONS)
def test_the_commands_and_their_options_stay(sixtries_cli, command):
    assert set(OPTIONS[command].split()) <= options_in_help(sixtries_cli, command)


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
