"""A run of riddles takes one call each, needs no engine, and goes through every command."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import sixtries
from sixtries import InputError, ScriptedModel, evaluate, tasks
from sixtries.game.ladder import RUNG_NAMES
from sixtries.game.tasks import is_held_out
from sixtries.models.protocol import ModelError, Reply, ToolCall
from tests.support.climber import TOKENS_IN, climber

RIDDLES = tasks("riddles")
TOP = RIDDLES[7]
ON_TOP = {"split": "riddles", "length": 11, "limit": 1}


def test_players_that_fail_above_different_rungs_get_those_as_their_headline(tmp_path):
    models = [climber(rungs, f"up-to-{rungs}") for rungs in range(9)]
    run = evaluate(model=models, split="riddles", limit=40, out=tmp_path)
    names = ["below 5x1", *RUNG_NAMES[:-1], "11x5 or above"]
    assert [result.rung_name for result in run.results] == names
    for rungs, result in enumerate(run.to_json()["results"]):
        low, high = result["rung_ci"]
        assert 0.5 <= low <= result["rung"] == rungs + 0.5 <= high <= 8.5
        assert (result["solved_rate"], result["calls"], result["warnings"]) == (rungs / 8, 40, [])
        assert [
            (name, own["riddles"], own["solved_rate"], own["tokens_per_game"])
            for name, own in result["rungs"].items()
        ] == [
            (name, 5, float(number <= rungs), TOKENS_IN + 1000 * number)
            for number, name in enumerate(RUNG_NAMES, 1)
        ]


def test_the_terminal_gives_the_headline_and_each_rungs_share_and_tokens(ask):
    evaluate(model=climber(4), split="riddles", out="run", grade=False)
    lines = [" ".join(line.split()) for line in ask("grade", "run").splitlines()]
    assert "workflow 200 7x2 (4.50) 4.33-4.67 50% 43-57% 4,800 $0.96" in lines
    assert "7x2 25 - - 100% 87-100% 4,300 $0.11" in lines
    assert "7x3 25 - - 0% 0-13% 5,300 $0.13" in lines


@pytest.mark.parametrize("options", [{"limit": 7}, {"length": 5}])
def test_without_every_rung_there_is_no_headline_and_the_results_say_why(options, tmp_path):
    (result,) = evaluate(model=climber(8), split="riddles", out=tmp_path, **options).results
    assert (result.rung, result.rung_ci, result.rung_name) == (None, None, None)
    assert result.solved_rate == 1
    assert "has no rung, for lack of riddles of" in result.warnings[0]


def test_repeats_do_not_narrow_the_interval(tmp_path):
    once, thrice = (
        evaluate(model=climber(3), split="riddles", limit=16, repeats=n, out=tmp_path / str(n))
        for n in (1, 3)
    )
    assert once.results[0].rung_ci == pytest.approx(thrice.results[0].rung_ci)


@pytest.mark.parametrize("level", ["chat", "workflow", "router"])
@pytest.mark.parametrize(
    ("first", "outcome", "faults"),
    [
        (f"ANSWER: {TOP.given[0].word}", "lost", {}),
        ("ANSWER: zzzzzzzzzzz", "forfeited", {"not_a_word": 1}),
        ("ANSWER: crane", "forfeited", {"wrong_length": 1}),
        ("", "forfeited", {"unparsable": 1}),
        (Reply("Suppose that row 1", truncated=True), "forfeited", {"truncated": 1}),
    ],
)
def test_the_first_attempt_is_the_answer(level, first, outcome, faults, tmp_path):
    model = ScriptedModel([first, f"ANSWER: {TOP.secret}"])
    (result,) = evaluate(level, model, out=tmp_path, **ON_TOP).results
    assert (len(model.requests), result.fields()[outcome], result.solved_rate) == (1, 1, 0)
    assert (result.faults, result.cut_off_rate) == (faults, float("truncated" in faults))


@pytest.mark.parametrize(("level", "tool"), [("tools", "guess_word"), ("agent", "click_word")])
def test_with_tools_too_and_a_second_call_in_the_reply_is_no_second_chance(level, tool, tmp_path):
    def reply(*words):
        calls = (ToolCall(tool, json.dumps({"word": word}), word) for word in words)
        return Reply("", calls=tuple(calls))

    firsts = [TOP.secret, TOP.given[0].word, "zzzzzzzzzzz", "crane"]
    models = [ScriptedModel([reply(first, TOP.secret)], first) for first in firsts]
    run = evaluate(level, models, out=tmp_path, **ON_TOP)
    assert [(each.solved_rate, each.calls) for each in run.results] == [(1, 1), *[(0, 1)] * 3]


@pytest.mark.parametrize("level", ["tools", "agent"])
def test_with_tools_a_reply_that_is_cut_off_gets_no_fresh_tokens(level, tmp_path):
    model = ScriptedModel(lambda request: Reply("Suppose that row 1", truncated=True))
    (result,) = evaluate(level, model, out=tmp_path, **ON_TOP).results
    assert (result.calls, result.forfeited, result.faults) == (1, 1, {"truncated": 1})


def test_even_one_riddle_that_ran_out_of_tokens_is_told_of(tmp_path):
    def reply(request):
        if TOP.given[0].word.upper() in request.messages[-1].text:
            return Reply("Suppose", truncated=True)
        return "ANSWER: crane"

    (result,) = evaluate(
        model=ScriptedModel(reply), split="riddles", limit=16, out=tmp_path
    ).results
    (warning,) = result.warnings
    assert warning.startswith("1 of 16 riddles went unsolved because the reply was cut off")
    assert result.rungs["11x5"].cut_off_rate == 0.5


def test_a_riddle_that_errored_is_not_unsolved(tmp_path):
    run = evaluate(model=ScriptedModel([ModelError("down")]), out=tmp_path, **ON_TOP)
    assert (run.results[0].errored, run.results[0].solved_rate) == (1, None)
    assert run.games_table()[0]["solved"] is None


@pytest.mark.parametrize("level", ["chat", "workflow", "router", "tools", "agent"])
def test_no_prompt_holds_the_secret_nor_a_shot_a_test_word(level, tmp_path):
    model = ScriptedModel(["SHOW CLUES", "GIVE UP"] if level == "router" else lambda _: "No.")
    shots = {} if level == "agent" else {"shots": 2}
    evaluate(level, model, out=tmp_path, max_steps=2, **shots, **ON_TOP)
    read = " ".join(m.text for request in model.requests for m in request.messages).lower()
    assert TOP.secret not in read.replace(" ", "")
    answers = TOP.variant.rules.lexicon.answers
    assert not [word for word in answers if is_held_out(word) and f"{word} ->" in read]
    assert read.count("suppose that") == shots.get("shots", 0) * len(model.requests)


def test_nothing_loads_the_engine(tmp_path):
    code = """if True:
        import sys
        import sixtries
        from sixtries.cli import main
        run = sixtries.evaluate(split="riddles", length=11, limit=2, out="run")
        assert [each.solved_rate for each in run.results] == [1, 1, 1]
        for command in ("grade run", "replay run 1", "games run", "report run --baselines"):
            assert not main(command.split())
        episode = sixtries.Episode(sixtries.tasks("riddles")[7], "skill")
        episode.guess("abandonment")
        assert episode.facts()["critique"]
        assert not {"numba", "sixtries.engine.lying", "sixtries.engine.native"} & set(sys.modules)
    """
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "no engine" not in done.stderr


def test_a_run_is_grown_compared_replayed_and_joined_by_whole_games(ask):
    models = [climber(2, "low"), climber(7, "high")]
    evaluate(model=models, split="riddles", limit=4, out="run")
    run = evaluate(model=models, split="riddles", limit=48, out="run")
    assert [len(model.requests) for model in models] == [48, 48]
    assert [each.rung_name for each in run.results] == ["7x1", "9x4"]
    (found,) = ask("compare", "run", "--json")["comparisons"]
    assert (found["kind"], found["verdict"]) == ("riddle", "worse")
    games = ask("games", "run", "--json")["games"]
    missed = next(game for game in games if not game["solved"])
    replay = ask("replay", "run", missed["game"])
    assert f"A riddle of the theme {missed['theme']}: not solved" in replay
    assert "has been guessed" in replay
    options = ("--player", "random", "--variant", "Wordle-v0", "--limit", 2, "--out", "run")
    *riddles, whole = ask("eval", *options, "--json")["results"]
    assert ([each["rung"] for each in riddles], whole["rung"]) == ([2.5, 7.5], None)
    assert whole["adjusted_score"] is not None


def test_a_private_run_resumes_under_its_salt_alone_and_does_not_hold_it(tmp_path):
    options = {"player": "random", "split": "riddles", "out": tmp_path}
    evaluate(salt="pepper", limit=8, **options)
    (result,) = evaluate(salt="pepper", limit=208, **options).results
    assert (result.played, result.solved_rate) == (208, 1)
    for salt in ("", "other"):
        with pytest.raises(InputError, match="other settings"):
            evaluate(salt=salt, **options)
    assert not any(b"pepper" in file.read_bytes() for file in tmp_path.iterdir())


def test_tasks_lists_each_riddles_rows_and_theme_but_not_its_secret(ask):
    listed = ask("tasks", "--split", "riddles", "--json")["tasks"]
    assert [(each["theme"], each["rows"]) for each in listed] == [
        (riddle.kind.theme, list(map(list, riddle.given))) for riddle in RIDDLES
    ]
    assert not any(t.secret in each.values() for t, each in zip(RIDDLES, listed, strict=True))


def test_hint_names_the_word_of_the_top_rung(ask):
    rules = ("--length", 11, "--lies", 5, "--max-guesses", 7)
    found = ask("hint", *map(str, TOP.given), *rules, "--json")
    assert (found["best"], found["expected"], found["exact"]) == (TOP.secret, 1, True)


def test_a_person_is_told_how_many_lies_a_riddle_has(sixtries_cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{TOP.secret}\n"))
    options = ("--split", "riddles", "--length", 11, "--limit", 1, "--player", "human", "--json")
    _, printed, said = sixtries_cli("eval", *options)
    assert "One word fits. Each row has 5 lies." in said
    assert json.loads(printed)["results"][0]["solved_rate"] == 1


def test_a_picture_of_a_riddle_is_sent_in_place_of_its_rows(tmp_path):
    model = ScriptedModel([f"ANSWER: {TOP.secret}"])
    (result,) = evaluate(model=model, feedback="image", out=tmp_path, **ON_TOP).results
    (request,) = model.requests
    assert (len(request.pictures), result.solved_rate) == (1, 1)
    assert not any(TOP.given[0].word in each.text.lower() for each in request.messages)


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("level", ["chat", "workflow", "tools", "agent"])
def test_conversations_teach_each_riddles_word_after_a_check_of_its_rows(ask, level):
    options = ("--split", "riddles-train", "--games", 8, "--player", level, "--out", "c.jsonl")
    assert ask("export", "conversations", *options, "--json")["won"] == 8
    taught = {line["secret"]: json.dumps(line["completion"]) for line in lines_of("c.jsonl")[::-1]}
    assert taught.keys() == {riddle.secret for riddle in tasks("riddles-train")[:8]}
    everything = Path("c.jsonl").read_text("utf-8")
    assert all(f"{secret.upper()} fits every row" in everything for secret in taught)


def test_preferences_set_the_word_against_a_near_miss(ask):
    ask("export", "preferences", "--split", "riddles-train", "--games", 8, "--out", "p.jsonl")
    riddles = {riddle.id: riddle for riddle in tasks("riddles-train")[:8]}
    for pair in lines_of("p.jsonl"):
        riddle = riddles.pop(pair["task"])
        assert (pair["chosen_guess"], pair["loss"]) == (riddle.secret, 1)
        assert 0 < len(riddle.board.objections(pair["rejected_guess"])) < len(riddle.given)
        assert not is_held_out(pair["rejected_guess"])
    assert not riddles


def test_a_runs_solved_riddles_are_exported_but_never_those_on_test_words(ask, sixtries_cli):
    for split in ("riddles", "riddles-train"):
        evaluate("optimal", split=split, limit=8, out=split)
    export = ("export", "conversations", "--out", "c.jsonl", "--run")
    assert ask(*export, "riddles-train", "--json")["games"] == 8
    assert "no win on a train word" in sixtries_cli(*export, "riddles")[2]
    ask("export", "games", "riddles", "--out", "games.csv")
    with pytest.raises(InputError, match="it is a riddle"):
        sixtries.import_games("games.csv", "imported")
