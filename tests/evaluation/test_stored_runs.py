"""Folders that each release wrote, and the figures that it gave for them.

Format 1 is of commit e5cd338, and format 2 of e651ad8. Their models were scripts on a stand-in.
"""

import json
import shutil
import signal
from functools import partial
from pathlib import Path

import pytest

import sixtries
from sixtries.environment.rollouts import RolloutWriter
from sixtries.records.games import Verdict
from sixtries.records.manifest import FORMAT
from sixtries.review.grades import LABELLING
from sixtries.stats.sides import LABELLED_APART
from tests.support.processes import die_at_the_replacing_of, start
from tests.support.stand_in import Say

RUNS = Path(__file__).parents[1] / "runs"
FIGURES = {file.stem: json.loads(file.read_bytes()) for file in RUNS.glob("figures/*.json")}
GRADED = [
    file.parent.name
    for file in sorted(RUNS.glob("format_*/grades.jsonl"))
    if "stopped" not in file.parent.name
]
STOPPED = "--player agent --player random --model m --price 1 4 --variant Wordle-v0 --concurrency 1"
# Unknown usage was given as $0, and a best move was charged with a fault.
CORRECTED = {"format_1_mcp": {"cost": None}, "format_1_daily": {"faults": {}}}
# A key in a request's body was shown among the settings.
HIDDEN = {"format_2_two_servers": {"api_key"}}
# Intervals could have no width, or go past what is possible. These games allowed other than six.
ALLOWED = {"format_2_lies": 8}
# Grading anew labels by what a player can know, which may change these and no others.
BY_LABELS = {
    *("logic_loss", "off_list_loss", "weak_loss", "faults", "label", "cause", "probe"),
    *("best_move_rate", "best_moves", "worst_turn", "worst_loss", "worst_label"),
}
CALLS = [
    ("click_word", '{"word": "crane"}'),
    ("read_game_board", "{}"),
    ("click_word", '{"word": "zzzzz"}'),
    ("clear_word", "{}"),
    ("end_game", '{"status": "lost"}'),
]


def as_it_was_played(body):
    step = sum(message["role"] == "assistant" for message in body["messages"])
    return Say(f"Step {step}.", thinking=f"Thought {step}.", calls=[CALLS[step]])


def assert_holds(now, then, but=()):
    """JSON may have gained fields."""
    if isinstance(then, dict):
        for key in then.keys() - but:
            assert_holds(now[key], then[key], but)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair, but)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def with_possible_intervals(figures, allowed):
    """Return stored figures with each interval cut to what is possible. A point becomes null."""
    if isinstance(figures, list):
        return [with_possible_intervals(each, allowed) for each in figures]
    if not isinstance(figures, dict):
        return figures
    found = {key: with_possible_intervals(each, allowed) for key, each in figures.items()}
    for key, (least, most) in {
        "adjusted_score_ci": (1, allowed + 1),
        "luck_ci": (-allowed, allowed),
        "mean_loss_ci": (0, allowed),
    }.items():
        if found.get(key):
            low, high = found[key]
            found[key] = [float(max(least, low)), float(min(most, high))] if low < high else None
    return found


def assert_gives_its_figures(name, results, but=()):
    then, corrected = FIGURES[name]["results"], CORRECTED.get(name, {})
    then = with_possible_intervals(then, ALLOWED.get(name, 6))
    assert_holds(results, then, {*corrected, *HIDDEN.get(name, ()), *but})
    assert {key: results[0][key] for key in corrected} == corrected
    if "games" in FIGURES[name]:  # the first release had no such tables
        run = sixtries.load_run("run")
        tables = json.loads(json.dumps([run.games_table(), run.moves_table()]))
        assert_holds(tables, [FIGURES[name]["games"], FIGURES[name]["moves"]], {"run", *but})


@pytest.mark.parametrize("name", GRADED)
def test_it_opens_with_the_labels_that_it_had(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RUNS / name, tmp_path / "run")
    assert_gives_its_figures(
        name, json.loads(json.dumps(sixtries.load_run("run").to_json()))["results"]
    )


@pytest.mark.parametrize("name", [each.name for each in sorted(RUNS.glob("format_*"))])
def test_it_gives_the_figures_that_it_gave(sixtries_cli, tmp_path, name):
    shutil.copytree(RUNS / name, tmp_path / "run")
    code, printed, _ = sixtries_cli("grade", "run", "--json")
    assert code == 0
    assert_gives_its_figures(name, json.loads(printed)["results"], but=BY_LABELS)
    graded = [game for game in sixtries.load_run("run").games_table() if game["loss"] is not None]
    assert all(game["labelling"] == LABELLING for game in graded)
    for file in ("manifest.json", "games.jsonl"):
        assert (tmp_path / "run" / file).read_bytes() == (RUNS / name / file).read_bytes()


def test_older_labels_are_not_compared_with_todays_as_if_alike(sixtries_cli, tmp_path):
    for folder in ("old", "new"):
        shutil.copytree(RUNS / "format_2_puzzles", tmp_path / folder)
    sixtries.grade("new")
    found = sixtries.compare("old", "new")[0]
    assert LABELLED_APART in found.notes
    assert "mean_loss" in found.measures and "solved_rate" not in found.measures
    (board,) = json.loads(sixtries_cli("report", "old", "new", "--json")[1])["leaderboards"]
    assert LABELLED_APART in board["notes"]
    sixtries.grade("old")
    found = sixtries.compare("old", "new")[0]
    assert not found.notes and "solved_rate" in found.measures


def test_the_causes_of_older_grades_under_lies_are_told_with_their_corrections():
    figures = sixtries.load_run(RUNS / "format_2_lies").results[0].figures
    assert figures.causes().endswith("-0.59 in corrections of estimates")


@pytest.mark.parametrize("name", ["format_1_stopped", "format_2_stopped"])
def test_one_stopped_mid_game_resumes_without_paying_again_and_grows(
    sixtries_cli, stand_in, tmp_path, name
):
    shutil.copytree(RUNS / name, tmp_path / "run")
    server = stand_in(as_it_was_played)
    command = ["eval", *STOPPED.split(), "--base-url", server.url, "--out", "run", "--json"]
    code, printed, _ = sixtries_cli(*command, "--limit", 3, "--moved")
    assert (code, len(server.bodies)) == (0, 7)
    then = with_possible_intervals(FIGURES[name]["resumed"], 6)
    assert_holds(json.loads(printed)["results"], then, but={"seconds_per_game", *BY_LABELS})
    assert (sixtries_cli(*command, "--limit", 4)[0], len(server.bodies)) == (0, 12)
    assert [result.played for result in sixtries.load_run("run").results] == [4, 4]


def test_its_two_servers_are_never_matched_by_guessing(stand_in, tmp_path):
    shutil.copytree(RUNS / "format_1_two_servers", tmp_path / "run")
    models = [sixtries.open_model("m", base_url=stand_in().url) for _ in "ab"]
    options = {"secrets": ["crane"], "out": tmp_path / "run", "grade": False}
    with pytest.raises(sixtries.InputError, match="which where"):
        sixtries.evaluate("workflow", models[:1], moved=True, **options)
    names = [each.entry for each in sixtries.evaluate(model=models, moved=True, **options).results]
    assert names == [each["entry"] for each in FIGURES["format_1_two_servers"]["results"]]


@pytest.mark.parametrize("name", ["format_1_stopped", "format_2_stopped"])
@pytest.mark.parametrize("file", ["tasks.jsonl", "manifest.json"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_kill_at_any_step_of_the_migration_loses_nothing(
    sixtries_cli, stand_in, tmp_path, name, file, when
):
    folder = shutil.copytree(RUNS / name, tmp_path / "run")
    before, server = sixtries.load_run(folder).to_json(), stand_in(as_it_was_played)
    command = [
        "eval",
        *STOPPED.split(),
        "--base-url",
        server.url,
        "--out",
        folder,
        "--limit",
        3,
        "--moved",
        "--json",
    ]
    process = start(
        *command, log=tmp_path / "log", first=partial(die_at_the_replacing_of, file, when)
    )
    process.join()
    assert (process.exitcode, server.bodies) == (-signal.SIGKILL, [])
    assert_holds(sixtries.load_run(folder).to_json(), before)
    code, printed, _ = sixtries_cli(*command)
    assert (code, len(server.bodies)) == (0, 7)
    assert_holds(
        json.loads(printed)["results"],
        with_possible_intervals(FIGURES[name]["resumed"], 6),
        but={"seconds_per_game", *BY_LABELS},
    )
    assert json.loads((folder / "manifest.json").read_bytes())["format"] == FORMAT
    assert [each.name for each in folder.glob(".*")] == [".lock"]


@pytest.fixture
def faulty(tmp_path):
    """Copies a folder that a fault of format 2's release left as it is."""
    return lambda name: shutil.copytree(RUNS / "faulty_2" / name, tmp_path / name)


def counts(run):
    return {(each.kind, each.entry): (each.played, each.planned) for each in run.results}


def test_puzzles_that_were_joined_by_games_get_their_own_figures_back(faulty):
    run = sixtries.grade(faulty("games_and_puzzles"))
    assert counts(run) == {
        ("puzzle", "optimal"): (3, 3),
        ("puzzle", "random"): (3, 3),
        ("game", "optimal"): (2, 2),
    }
    assert run.results[0].solved_rate == 1


def test_games_that_were_imported_under_a_puzzles_id_are_whole_games(faulty):
    run = sixtries.grade(faulty("imported_into_puzzles"))
    assert counts(run) == {("puzzle", "optimal"): (3, 3), ("game", "mine"): (2, 2)}
    assert (run.results[0].solved_rate, run.results[1].mean_score) == (1, 2)


def test_a_run_with_two_tasks_of_one_id_is_read_whole_and_takes_no_more(faulty):
    folder = faulty("one_id_twice")
    assert [each.won for each in sixtries.grade(folder).results] == [3, 2]
    with pytest.raises(sixtries.InputError, match="two tasks called Wordle-v0_line3"):
        sixtries.evaluate("optimal", secrets=["crane", "abide", "augur"], out=folder)


def test_a_trainers_games_go_on_and_the_earlier_stages_keep_their_figures(tmp_path):
    folder = shutil.copytree(RUNS / "format_2_rollouts", tmp_path / "run")
    before = [each.fields() for each in sixtries.load_run(folder).results]
    episode = sixtries.Episode(task := sixtries.task(seed=0))
    episode.guess(task.secret)
    with RolloutWriter(folder, player="client", served=True) as writer:
        writer.add(task, Verdict.of(episode.judge, 1.0), "later")
    *earlier, later = sixtries.load_run(folder).results
    assert ([each.fields() for each in earlier], later.won) == (before, 1)
