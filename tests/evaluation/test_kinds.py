"""One folder holds games and puzzles, and neither touches the other's figures."""

import json
import pickle
from pathlib import Path

import pytest

import sixtries
from sixtries.records.folder import RunFolder

PUZZLES = ("eval", "--player", "optimal", "--player", "random", "--puzzles", "puzzles.txt")
GAMES = ("eval", "--player", "optimal", "--player", "random", "--secrets", "secrets.txt")


@pytest.fixture
def results(sixtries_cli):
    """Runs a command into one folder, and gives that folder's results by kind and entry."""
    shipped = Path(sixtries.__file__).parent / "game" / "positions" / "puzzles.txt"
    Path("puzzles.txt").write_text("\n".join(shipped.read_text("utf-8").split("\n")[:6]), "utf-8")
    Path("secrets.txt").write_text("abide\ngloom\nabide", "utf-8")
    Path("mine.csv").write_text("secret,guesses\nabide,crane abide\nwrist,crane wrist", "utf-8")

    def run(*command, out="run"):
        code, printed, said = sixtries_cli(*command, "--out", out, "--json")
        assert code == 0, said
        return {
            (each["kind"], each["entry"]): each | {"seconds_per_game": None, "variants": None}
            for each in json.loads(printed)["results"]
        }

    return run


@pytest.mark.parametrize("commands", [(PUZZLES, GAMES), (GAMES, PUZZLES)])
def test_each_kind_has_the_results_that_it_has_alone(results, commands):
    alone = results(*commands[0]) | results(*commands[1], out="other")
    together = results(*commands[1])
    assert together == alone == results(*commands[0])
    assert together["puzzle", "optimal"]["solved_rate"] == 1
    assert together["game", "optimal"]["win_rate"] == 1


def test_each_kind_has_its_own_tables_comparisons_and_leaderboard(results, sixtries_cli):
    results(*PUZZLES), results(*GAMES)
    headings = [
        line.split()[1:4]
        for line in sixtries_cli("grade", "run")[1].splitlines()
        if "95% CI" in line
    ]
    assert headings == [["puzzles", "solved", "95%"], ["games", "win", "rate"]]
    found = {each.kind.name: each for each in sixtries.compare("run")}
    assert (found["puzzle"].games, "win_rate" in found["puzzle"].measures) == (6, False)
    assert (found["game"].games, "solved_rate" in found["game"].measures) == (3, False)
    boards = json.loads(sixtries_cli("report", "run", "--json")[1])["leaderboards"]
    played = {board["kind"]: [each["played"] for each in board["standings"]] for board in boards}
    assert played == {"game": [3, 3], "puzzle": [6, 6]}


def test_an_import_into_a_run_of_puzzles_keeps_every_task(results):
    before = results(*PUZZLES)
    after = results("import", "mine.csv")
    assert after == before | {("game", "mine"): after["game", "mine"]}
    assert (after["game", "mine"]["won"], len(RunFolder.open("run").tasks())) == (2, 8)
    assert results(*PUZZLES) == after


def test_an_import_into_a_run_with_a_repeated_secret_gives_each_task_its_own_id(results):
    results(*GAMES), results("import", "mine.csv")
    folder = RunFolder.open("run")
    secrets = {task.id: task.secret for task in folder.tasks()}
    assert list(secrets.values()) == ["abide", "gloom", "abide", "wrist"]
    assert all(secrets[game.task.id] == game.secret for game in folder.games())


def test_an_import_is_not_compared_as_if_it_had_used_no_tokens(results, sixtries_cli):
    Path("logs.csv").write_text("model,secret,guesses\na,abide,abide\nb,abide,crane abide", "utf-8")
    results("import", "logs.csv")
    (found,) = json.loads(sixtries_cli("compare", "run", "--json")[1])["comparisons"]
    assert found["tokens_per_game"] == found["cost_per_game"] == [None, None]
    assert "seconds" not in sixtries_cli("compare", "run")[1]


def test_ungraded_puzzles_do_not_keep_the_games_from_being_compared(results, sixtries_cli):
    results(*GAMES), results(*PUZZLES, "--no-grade")
    code, printed, said = sixtries_cli("compare", "run", "--json")
    assert (code, [each["kind"] for each in json.loads(printed)["comparisons"]]) == (0, ["game"])
    assert "the puzzles of optimal are left out" in said


def test_a_run_can_come_back_from_another_process(results):
    results(*GAMES), results(*PUZZLES)
    run = sixtries.load_run("run")
    assert pickle.loads(pickle.dumps(run)) == run
