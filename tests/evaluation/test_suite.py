"""Playing `core-1`: what it fixes, what it leaves free, and what it will cost."""

import hashlib
import json
from collections import Counter
from dataclasses import fields

import msgspec
import pytest

import sixtries
from sixtries import InputError, ScriptedModel
from sixtries.evaluation.settings import EvalSettings
from sixtries.evaluation.suite import FREE
from sixtries.records.folder import RunFolder
from sixtries.records.manifest import VariantInfo
from sixtries.records.suites import CORE_1
from tests.support.climber import climber, served_climber
from tests.support.stand_in import Fail

CORE = ("eval", "--experiment", "core-1", "--no-grade")


def core(out, model=(), **options):
    return sixtries.evaluate(model=model, experiment="core-1", out=out, grade=False, **options)


def digest(value):
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]


def test_core_1_never_changes(tmp_path):
    """If this fails, published figures would no longer compare: undo it, or add a core-2."""
    rules = {task.variant.id: VariantInfo.of(task.variant.rules) for task in CORE_1.tasks}
    tasks = [(t.id, t.secret, t.kind.theme, t.given, t.chance_seed) for t in CORE_1.tasks]
    # It meets each kind of rejection and then loses, so the prompts hold every row's lies.
    script = ["ANSWER: zzzzz", "Hmm, I pass.", "ANSWER: ox", *["ANSWER: xylyl"] * 8]
    games = sorted(core(tmp_path, ScriptedModel(script)).games(), key=lambda game: game.key)
    prompts = [
        [[(message.role, message.text) for message in prompt] for prompt in game.prompts()]
        for game in games
    ]
    assert Counter(game.outcome for game in games) == {"lost": 100, "forfeited": 200}
    manifest = RunFolder.open(tmp_path).manifest
    (entry,) = manifest.entries.values()
    assert {
        "tasks": digest(tasks),
        "rules": digest({name: (info.game, info.statement) for name, info in rules.items()}),
        "prompts": digest(prompts),
        "player": digest(entry.settings),
        "limits": (manifest.settings.seed, *manifest.settings.limits),
        "steps": sorted({CORE_1.limits.steps(t.variant.rules) for t in CORE_1.tasks[:2]}),
    } == {
        "tasks": "f783c6c66ff878d3",
        "rules": "9bfa29bbdff8dc83",
        "prompts": "a0e0fa75ee050fef",
        "player": "ccb721414b54216a",
        "limits": (0, 10, None),
        "steps": [50, 59],
    }


def test_any_beginning_of_the_suite_has_each_test_in_proportion():
    def mix(count):
        return Counter(task.kind.theme or task.variant.id for task in CORE_1.tasks[:count])

    assert len(CORE_1.tasks) == len({task.id for task in CORE_1.tasks}) == CORE_1.size == 300
    assert mix(3) == {"Wordle-v0": 1, "Wordle-v0-lying": 1, "5x1": 1}
    assert sorted(mix(24).values()) == [2] * 8 + [4, 4]


def test_a_trial_is_partial_and_grows_into_the_whole_with_no_call_made_twice(tmp_path):
    model = climber(4)
    (table,) = core(tmp_path, model, limit=24).suites
    assert (table.title, table.rows[0].played) == ("core-1 (partial)", 24)
    assert "(24 played) are of only some of the 300 tasks, and are no core-1" in table.methods

    run = core(tmp_path, model)
    (table,), (row,) = run.suites, run.suites[0].rows
    assert (table.title, row.played, run.partial) == ("core-1", 300, False)
    assert row.scores[-1].text == "7x2 (4.50)" and "no core-1 result" not in table.methods
    assert len(model.requests) == sum(result.calls for result in run.results)
    assert row.cost == pytest.approx(sum(result.cost for result in run.results))


def test_a_model_that_is_added_later_plays_every_test(tmp_path):
    core(tmp_path, first := climber(2, "first"), limit=12)
    asked = len(first.requests)
    (table,) = core(tmp_path, [first, climber(6, "second")], limit=12).suites
    assert [row.name for row in table.rows] == ["scripted:second", "scripted:first"]
    assert [[each.figures.played for each in row.scores] for row in table.rows] == [[2, 2, 8]] * 2
    assert len(first.requests) == asked


def test_with_no_model_the_baselines_play(sixtries_cli):
    code, out, err = sixtries_cli(*CORE, "--limit", 3, "--out", "run", "--json")
    (table,) = json.loads(out)["suites"]
    assert code == 0 and "without --limit and with --out run" in err
    assert {row["entry"]: row["played"] for row in table["rows"]} == dict.fromkeys(
        ("random", "entropy", "optimal"), 3
    )


def test_one_cap_covers_every_test_and_a_resume_goes_on(sixtries_cli, stand_in):
    server = stand_in(served_climber(8))
    command = (*CORE, "--model", "m", "--base-url", server.url, "--price", 1, 1, "--limit", 30)
    code, out, err = sixtries_cli(*command, "--max-cost", 0.06, "--out", "run", "--json")
    (row,) = json.loads(out)["suites"][0]["rows"]
    assert code == 1 and "--max-cost allows no more games" in err
    assert row["cost"] <= 0.06 and all(test["played"] for test in row["tests"].values())

    code, out, _ = sixtries_cli(*command, "--out", "run", "--json")
    assert code == 0 and json.loads(out)["suites"][0]["rows"][0]["played"] == 30


def test_an_errored_task_is_not_scored_and_leaves_the_run_undone(sixtries_cli, stand_in):
    play = served_climber(8)
    server = stand_in(lambda body: Fail(500) if "riddle" in str(body) else play(body))
    model = ("--model", "m", "--base-url", server.url, "--retries", 0)
    code, out, _ = sixtries_cli(*CORE, *model, "--limit", 3)
    assert code == 1 and "m (partial: 2 of 300)" in out and "m: 1 errored" in out


CHANGES = {
    "assist": "clues", "feedback": "emoji", "prompt_version": 2, "shots": 1, "example": "yes",
    "split": "test", "salt": "mine", "secrets": ["crane"], "variant": "Wordle-v0", "lies": 0,
    "max_guesses": 7, "seed": 1, "max_rejections": 3, "max_steps": 9, "repeats": 2,
    "host": "browser", "until_known": True,
}  # fmt: skip


@pytest.mark.parametrize("option", CHANGES)
def test_an_option_that_would_change_a_test_is_refused(option, tmp_path):
    with pytest.raises(InputError, match=f"core-1 fixes .* drop --{option.replace('_', '-')},"):
        core(tmp_path / "run", climber(1), **{option: CHANGES[option]})
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("player", ["chat", "workflow,assist=clues", "human"])
def test_another_player_is_refused(player, tmp_path):
    with pytest.raises(InputError, match="core-1 has only the players workflow, random, entropy"):
        core(tmp_path, climber(1), player=player)


def test_the_suites_own_values_may_be_given(tmp_path):
    own = {"seed": 0, "prompt_version": 3, "max_rejections": 10, "repeats": 1}
    (table,) = core(tmp_path, climber(1), player=["workflow", "random"], limit=1, **own).suites
    assert [row.name for row in table.rows] == ["scripted:climber", "random"]
    assert set(FREE) <= {option.name for option in fields(EvalSettings)}


def test_a_file_of_models_can_name_the_suite_but_not_change_it(sixtries_cli, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('experiment = "core-1"\nplayer = "random"\nlimit = 3\nno-grade = true\n')
    code, out, _ = sixtries_cli("eval", "--experiment", file)
    assert code == 0 and "core-1 (partial)" in out
    assert sixtries.evaluate(experiment=file).suites[0].rows[0].played == 3

    file.write_text('experiment = "core-1"\nseed = 5\n')
    code, _, err = sixtries_cli("eval", "--experiment", file)
    assert code == 2 and "drop --seed" in err


def test_an_unknown_suite_is_refused_with_the_known_ones(sixtries_cli):
    code, _, err = sixtries_cli("eval", "--experiment", "core-2")
    assert code == 2 and "core-1" in err and "agency-2025" in err


def test_a_folder_of_other_games_is_refused_and_keeps_them(tmp_path):
    sixtries.evaluate("random", limit=4, out=tmp_path, grade=False)
    before = (tmp_path / "manifest.json").read_bytes()
    with pytest.raises(InputError, match="was run with other settings"):
        core(tmp_path, climber(1))
    assert (tmp_path / "manifest.json").read_bytes() == before


def test_a_dry_run_prices_each_test_and_their_sum(sixtries_cli, stand_in, tmp_path):
    server = stand_in()
    command = (*CORE, "--model", "a", "--model", "b", "--base-url", server.url, "--dry-run")
    code, out, _ = sixtries_cli(*command, "--price", 2, 10, "--json")
    estimate, _ = json.loads(out)["estimates"]
    tests = estimate["tests"]
    assert code == 0 and not server.bodies and not list(tmp_path.iterdir())
    assert {name: each["games"] for name, each in tests.items()} == {
        "plain": 50,
        "lies": 50,
        "riddles": 200,
    }
    riddles = tests["riddles"]
    assert (riddles["calls"], riddles["most_calls"], riddles["long_reply"]) == (200, 200, 20_000)
    assert riddles["long"]["cost"] == pytest.approx(40 + 2e-6 * riddles["long"]["input_tokens"])
    for end in ("short", "long"):
        assert estimate[end]["cost"] == pytest.approx(sum(t[end]["cost"] for t in tests.values()))

    _, out, _ = sixtries_cli(*command)
    assert out.count("First prompt of") == 3 and "in all" in out and "unknown" in out
    assert "20,000 for riddles" in out and "--price gives a cost" in " ".join(out.split())


def test_after_a_trial_a_dry_run_goes_by_what_the_model_used(tmp_path):
    model = climber(3)
    core(tmp_path, model, limit=6)  # which reaches only four rungs
    (early,) = core(tmp_path, model, dry_run=True)
    assert early.games == 294 and early.as_so_far is None and early.tests["plain"].as_so_far

    spent = core(tmp_path, model, limit=24).suites[0].rows[0].cost
    (estimate,) = core(tmp_path, model, dry_run=True)
    assert estimate.tests["riddles"].as_so_far.output_tokens == 23 * 1000 * sum(range(1, 9))
    whole = core(tmp_path, model).suites[0].rows[0].cost
    assert estimate.as_so_far.cost == pytest.approx(whole - spent, rel=0.05)

    (nothing,) = core(tmp_path, model, dry_run=True)
    assert (nothing.games, nothing.calls, nothing.long.cost) == (0, 0, 0)
