"""`compare --by`: the effect of one factor, pooled over the others."""

import json
from statistics import fmean

import pytest
from scipy import stats

import sixtries
from sixtries import ScriptedModel
from sixtries.report.html.page import make_report
from tests.report.pages import signed, texts
from tests.report.sample_runs import ANSWERS, SMALL, thinker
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


def on_the_page(*runs):
    return json.loads(json.dumps(make_report(runs, "page.html")))["leaderboards"][0]


def test_one_model_at_two_levels_beside_baselines_leads_with_the_effect(visit, effects, tmp_path):
    players = ["workflow", "tools", "optimal", "entropy", "random"]
    model = thinker(slips=0.1, tool_slips=0.55)
    sixtries.evaluate(players, model, variant=SMALL, split="all", limit=16, out=tmp_path / "run")
    (effect,) = effects("run", "--by", "player")
    gap = effect["measures"]["adjusted_score"]
    assert 0.05 / 10 < gap["p_corrected"] < 0.05  # which ten pairs corrected together would lose
    page, document = visit(tmp_path / "run")
    board = json.loads(json.dumps(document))["leaderboards"][0]
    assert board["effects"] == [effect | {"leads": True}]
    assert texts(page, ".board h1") == [effect["sentence"]]
    assert effect["sentence"].endswith("a game against workflow, with scripted:thinker.")
    assert texts(page, "#effects .figures text") == [signed(gap["difference"])]
    (pair,) = (each for each in board["comparisons"] if "@" in each["a"] and "@" in each["b"])
    assert pair["verdict"] == "better"
    assert pair["measures"]["adjusted_score"]["p_corrected"] == pytest.approx(gap["p_corrected"])


def test_the_players_of_our_own_experiment_have_an_effect(sixtries_cli, effects, stand_in):
    url = stand_in(lambda _: Say("ANSWER: crane")).url
    words = ("--model", "one", "--base-url", url, "--limit", 2, "--no-grade", "--out", "run")
    assert sixtries_cli("eval", "--experiment", "agency-2025", *words)[0] == 0
    (effect,) = effects("run", "--by", "player")
    assert (effect["a"], effect["b"], effect["games"]) == ("agent-json", "workflow", 2)
    assert [note.partition(":")[0] for note in effect["notes"]] == [
        "The two players also differ in memory",
        "The two players also differ in prompt",
    ]
    assert on_the_page("run")["effects"] == [effect | {"leads": True}]


@pytest.mark.parametrize(
    ("players", "found"),
    [
        ("workflow tools,assist=clues", [("tools,assist=clues", "workflow", 1)]),
        (
            "workflow tools,memory=last tools,memory=log",
            [("tools,memory=last", "workflow", 1), ("tools,memory=log", "workflow", 1)],
        ),
        (
            "workflow workflow,assist=clues tools,memory=log tools,memory=log,assist=clues",
            [("tools", "workflow", 2)],
        ),
        (
            "workflow tools,memory=last tools,assist=clues",
            [("tools,memory=last", "workflow", 1), ("tools,assist=clues", "workflow", 1)],
        ),
    ],
)
def test_players_are_matched_whatever_settings_are_their_own(effects, players, found):
    sixtries.evaluate(players.split(), thinker(), variant=SMALL, limit=2, grade=False, out="run")
    matched = effects("run", "--by", "player")
    assert [(each["a"], each["b"], len(each["parts"])) for each in matched] == found


def test_among_many_runs_an_entry_is_matched_within_its_own(effects, sixtries_cli):
    options = {"variant": SMALL, "grade": False}
    sixtries.evaluate("workflow", thinker(), secrets=ANSWERS[:1], out="a", **options)
    sixtries.evaluate(["workflow", "tools"], thinker(), secrets=ANSWERS[1:4], out="b", **options)
    sixtries.evaluate("optimal", secrets=ANSWERS[1:4], out="c", **options)
    (effect,) = effects("a", "b", "c", "--by", "player")
    assert (effect["games"], effect["parts"][0]["b"]) == (3, "b:workflow@scripted:thinker")
    assert on_the_page("a", "b", "c")["effects"] == [effect]
    code, _, err = sixtries_cli("compare", "a", "b", "c")
    assert code == 2 and "more with --by" in err


def test_a_list_of_models_is_left_to_the_leaderboard(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    models = [thinker(name) for name in "abc"]
    options = {"variant": SMALL, "limit": 2, "grade": False, "out": "run"}
    sixtries.evaluate(["workflow", "random", "entropy"], models, **options)
    assert on_the_page("run")["effects"] == []
    sixtries.evaluate("tools", models[0], **options)
    assert [(each["by"], each["leads"]) for each in on_the_page("run")["effects"]] == [
        ("player", False)
    ]


def test_an_effect_in_a_run_that_grew_is_tested_as_its_pair_is(effects):
    def play(limit, out):
        model = thinker(slips=0, tool_slips=0.7)
        options = {"variant": SMALL, "split": "all", "grade": False, "out": out}
        sixtries.evaluate(["workflow", "tools"], model, limit=limit, **options)
        return effects(out, "--by", "player")[0]["measures"]["mean_score"]

    once, _, grown = play(16, "once"), play(8, "grown"), play(16, "grown")
    assert grown["difference"] == once["difference"] and grown["p"] > once["p"]
    assert grown["p"] == pytest.approx(sixtries.compare("grown")[0].measures["mean_score"].p)


@pytest.mark.parametrize("word", ["qzqzq", ANSWERS[0]])
def test_no_interval_of_an_effect_is_a_point_or_leaves_the_possible(effects, word):
    models = [ScriptedModel(lambda _: f"ANSWER: {word}", name) for name in "ab"]
    options = {"variant": SMALL, "secrets": ANSWERS[:2], "grade": False, "out": "run"}
    sixtries.evaluate(["workflow", "tools"], models, **options)
    (effect,) = effects("run", "--by", "player")
    scores = [effect["measures"]["mean_score"], *(each["difference"] for each in effect["parts"])]
    for gaps, most in ((scores, 6), ([effect["measures"]["win_rate"]], 1)):
        assert all(not gap["ci"] or -most <= gap["ci"][0] < gap["ci"][1] <= most for gap in gaps)


def test_an_effect_on_riddles_is_in_the_share_solved(visit, effects, tmp_path):
    riddles = sixtries.tasks("riddles")[:8]

    def reply(request):
        if request.tools:
            return "No idea."
        text = request.messages[-1].text.lower()
        (asked,) = (task for task in riddles if all(row.word in text for row in task.given))
        return f"ANSWER: {asked.secret}"

    model, out = ScriptedModel(reply, "picky"), tmp_path / "run"
    sixtries.evaluate(["workflow", "tools"], model, split="riddles", limit=8, out=out)
    (effect,) = effects("run", "--by", "player")
    assert effect["measure"] == "solved_rate"
    assert effect["sentence"].startswith("tools solves 0% of the riddles against 100% for workflow")
    page, _ = visit(tmp_path / "run")
    assert texts(page, "#effects .figures text") == ["−100.0%"]
    assert "Right of zero, the first is better" in texts(page, "#effects .legend span")


def test_the_effects_of_many_models_are_drawn_against_one(visit, tmp_path):
    models = [thinker(f"m{number}", slips=number / 10) for number in range(7)]
    options = {"variant": SMALL, "limit": 3, "grade": False, "out": tmp_path / "run"}
    sixtries.evaluate(["workflow", "tools"], models, **options)
    page, document = visit(tmp_path / "run")
    found = document["leaderboards"][0]["effects"]
    assert len(found) == 1 + 21 and not any(each["leads"] for each in found)
    page.locator("#effects").get_by_role("button", name="model").click()
    page.select_option("#against", "scripted:m6")
    page.locator("#effects svg", has_text="scripted:m0 − scripted:m6").wait_for()
    gaps = [e["measures"]["mean_score"]["difference"] for e in found if e["a"] == "scripted:m6"]
    assert texts(page, "#effects .figures text") == [signed(-gap) for gap in gaps]


def test_levels_that_are_equal_within_the_margin_are_told_so(effects):
    model = ScriptedModel(lambda _: "ANSWER: qzqzq", "lost")
    options = {"variant": SMALL, "split": "all", "grade": False, "out": "run"}
    run = sixtries.evaluate(["workflow", "chat"], model, until_known=True, margin=2, **options)
    assert [each.verdict for each in run.comparisons] == ["equal"]
    assert "are equal to within" in effects("run", "--by", "player")[0]["sentence"]
