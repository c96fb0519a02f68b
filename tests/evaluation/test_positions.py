"""A run of `positions-train` goes through the commands as any other does."""

import json
from pathlib import Path

import pytest

import sixtries
from sixtries.game.splits import positions
from sixtries.game.tasks import is_held_out

SPLIT = ("--split", "positions-train", "--variant", "Wordle-v0")
EVAL = ("eval", "--player", "optimal", "--player", "random", "--out", "run")


def test_tasks_lists_200_or_as_many_as_the_limit_says(ask, sixtries_cli):
    assert len(ask("tasks", *SPLIT).split()) == 200
    listed = ask("tasks", *SPLIT, "--limit", 300, "--json")["tasks"]
    last = positions(300, "Wordle-v0")[-1]
    assert (len(listed), listed[-1]["id"], listed[-1]["kind"]) == (300, last.id, "position")
    assert listed[-1]["rows"] == list(map(list, last.given))
    assert "1 to 1,000,000 positions" in sixtries_cli("tasks", *SPLIT, "--limit", 10**9)[2]
    assert "under lies" in sixtries_cli("eval", *SPLIT, "--lies", 1)[2]


def test_a_run_is_graded_grown_compared_and_replayed(ask):
    ask(*EVAL, *SPLIT, "--limit", 5)
    best, random = ask(*EVAL, *SPLIT, "--limit", 12, "--json")["results"]
    assert (best["kind"], best["played"], best["win_rate"]) == ("position", 12, None)
    assert (best["solved_rate"], best["mean_loss"]) == (1, 0)
    assert random["mean_loss"] > 0
    games = [game.task for game in sixtries.load_run("run").games() if game.entry == "optimal"]
    assert sorted(games, key=lambda task: task.seed) == positions(12, "Wordle-v0")
    assert "loss a position" in ask("compare", "run")
    numbers = {game["entry"]: game["game"] for game in ask("games", "run", "--json")["games"]}
    assert "A position: solved" in ask("replay", "run", numbers["optimal"])


def test_compare_advises_a_limit_that_adds_positions(ask):
    ask("eval", "--player", "entropy", "--player", "optimal", *SPLIT, "--limit", 12, "--out", "run")
    (found,) = ask("compare", "run", "--json")["comparisons"]
    assert found["options"]["split"] == "positions-train"
    assert found["options"]["limit"] > 12


def test_games_puzzles_and_positions_share_a_folder_but_no_leaderboard(ask):
    for split in ("positions-train", "test", "puzzles"):
        ask(*EVAL, "--split", split, "--variant", "Wordle-v0", "--limit", 3)
    boards = ask("report", "run", "--json")["leaderboards"]
    assert [(each["kind"], each["name"]) for each in boards] == [
        ("game", "Wordle-v0"),
        ("puzzle", "Puzzles"),
        ("position", "Positions: Wordle-v0"),
    ]
    ask("export", "games", "run", "--out", "games.csv")
    skipped = ask("import", "games.csv", "--out", "again", "--json")["skipped"]
    assert sum("it is a position" in str(each) for each in skipped) == 6


@pytest.mark.parametrize("what", ["conversations", "preferences"])
def test_training_data_has_one_move_a_position_and_another_seed_has_others(ask, what):
    def exported(seed):
        ask("export", what, *SPLIT, "--games", 12, "--seed", seed, "--out", f"{seed}.jsonl")
        return [json.loads(line) for line in Path(f"{seed}.jsonl").read_text("utf-8").splitlines()]

    first, second = exported(0), exported(1)
    names = [line["task"] for line in first]
    assert 6 <= len(names) == len(set(names))
    assert set(names) <= {task.id for task in positions(12, "Wordle-v0")}
    assert set(names).isdisjoint(line["task"] for line in second)
    assert not any(is_held_out(line["secret"]) for line in first + second)


def test_only_the_engine_teaches_a_position(sixtries_cli):
    command = ("export", "conversations", *SPLIT, "--teacher", "fitting", "--out", "x.jsonl")
    assert "a position has a best move" in sixtries_cli(*command)[2]
