"""`compare --by`: the effect of one factor, pooled over the others."""

import json
from statistics import fmean

import pytest
from scipy import stats

import sixtries
from tests.report.sample_runs import SMALL, thinker
from tests.support.stand_in import Say


@pytest.fixture
def effects(sixtries_cli):
    return lambda *words: json.loads(sixtries_cli("compare", *words, "--json")[1])["effects"]


def test_the_effect_of_a_player_is_a_paired_t_test_on_each_secrets_mean(effects, study):
    (effect,) = effects(study.folder, "--by", "player")
    assert (effect["a"], effect["b"], effect["over"]) == ("tools", "workflow", "3 models")
    games = study.games_table()
    a, b = (
        [
            fmean(g["adjusted_score"] for g in games if (g["player"], g["secret"]) == (who, secret))
            for secret in sorted({game["secret"] for game in games})
        ]
        for who in ("tools", "workflow")
    )
    test, found = stats.ttest_rel(a, b), effect["measures"]["adjusted_score"]
    assert (effect["secrets"], effect["games"]) == (len(a), 3 * len(a))
    assert [found["p"], *found["ci"]] == pytest.approx([test.pvalue, *test.confidence_interval()])
    gap = f"{fmean(a) - fmean(b):.2f}"
    assert (
        effect["sentence"] == f"tools costs {gap} guesses a game against workflow, over 3 models."
    )
    scores = {result.entry: result.adjusted_score for result in study.results}
    assert {part["name"]: part["difference"]["difference"] for part in effect["parts"]} == {
        model: pytest.approx(scores[f"tools@{model}"] - scores[f"workflow@{model}"])
        for model in ("scripted:large", "scripted:medium", "scripted:small")
    }


def test_the_terminal_answers_in_a_few_lines(sixtries_cli, effects, study):
    lines = sixtries_cli("compare", study.folder, "--by", "player")[1].splitlines()
    assert lines[0] == effects(study.folder, "--by", "player")[0]["sentence"] and len(lines) < 16
    assert [each["over"] for each in effects(study.folder, "--by", "model")] == ["2 players"] * 3


def test_an_entry_is_matched_only_with_one_that_differs_in_nothing_else(effects, tmp_path):
    players = [
        "workflow",
        "workflow,assist=clues",
        "tools",
        "tools,assist=clues",
        "tools,memory=last",
    ]
    sixtries.evaluate(players, thinker(), variant=SMALL, limit=3, grade=False, out=tmp_path / "run")
    (assist,) = effects("run", "--by", "assist")
    assert (assist["a"], assist["b"], assist["measure"]) == ("clues", "none", "mean_score")
    assert [part["name"] for part in assist["parts"]] == ["workflow", "tools"]
    assert "tools,memory=last@" in assist["notes"][-1]
    (player,) = effects("run", "--by", "player")
    assert [part["name"] for part in player["parts"]] == ["the usual settings", "assist=clues"]
    (memory,) = effects("run", "--by", "memory")
    assert (memory["a"], memory["b"], memory["games"]) == ("last", "full", 3)


def test_a_models_own_setting_is_a_factor_also_under_labels(sixtries_cli, effects, stand_in):
    models = ["one,label=cold,temperature=0", "one,label=hot,temperature=1"]
    options = {"base_url": stand_in([Say("ANSWER: aback")]).url, "variant": SMALL, "limit": 2}
    sixtries.evaluate(["workflow", "chat"], models, grade=False, out="run", **options)
    (effect,) = effects("run", "--by", "temperature")
    assert (float(effect["a"]), float(effect["b"]), effect["over"]) == (1, 0, "2 players")
    assert effect["sentence"].startswith("Cannot tell temperature=1")
    assert "also differ in temperature" in effects("run", "--by", "model")[0]["notes"][0]


def test_two_runs_make_one_study(effects, sixtries_cli):
    for name in ("before", "after"):
        options = {"variant": SMALL, "limit": 2, "grade": False, "out": name}
        sixtries.evaluate(["workflow", "tools"], thinker(name), **options)
    (effect,) = effects("before", "after", "--by", "model")
    assert (effect["a"], effect["over"], effect["games"]) == ("scripted:after", "2 players", 4)


@pytest.mark.parametrize(
    ("by", "cause"), [("memory", "differ in memory alone"), ("colour", "is no setting")]
)
def test_a_factor_that_does_not_vary_gets_those_that_do(sixtries_cli, study, by, cause):
    code, out, err = sixtries_cli("compare", study.folder, "--by", by)
    assert (code, out) == (2, "") and cause in err and "try --by player or model" in err


def test_two_prompt_files_of_one_name_are_two_values(effects, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.jinja").write_text(f"Guess a word, {folder}.", "utf-8")
    players = [f"workflow,prompt={folder}/p.jinja" for folder in "ab"]
    sixtries.evaluate(players, thinker(), variant=SMALL, limit=2, grade=False, out="run")
    (effect,) = effects("run", "--by", "prompt")
    assert (effect["a"], effect["b"], effect["games"]) == ("p.jinja#2", "p.jinja", 2)


@pytest.mark.parametrize("older", ["a", "b", "ab"])
def test_they_are_told_apart_in_runs_that_hold_no_checksum_of_the_file(effects, tmp_path, older):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "p.jinja").write_text(f"Guess a word, {name}.", "utf-8")
        players = [f"{level},prompt={name}/p.jinja" for level in ("workflow", "tools")]
        sixtries.evaluate(
            players, thinker(), variant=SMALL, limit=2, grade=False, out=f"{name}/run"
        )
        if name in older:
            file = tmp_path / name / "run" / "manifest.json"
            file.write_text(file.read_text("utf-8").replace('"prompt_file"', '"unread"'), "utf-8")
    (effect,) = effects("a/run", "b/run", "--by", "prompt")
    assert ({effect["a"], effect["b"]}, effect["games"]) == ({"p.jinja", "p.jinja#2"}, 4)
