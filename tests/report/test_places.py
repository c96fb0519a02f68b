"""A place claims only what was tested, in the page and in every export."""

import csv
import random

import pytest

import sixtries
from sixtries import Lexicon
from sixtries.report.html.page import make_report
from sixtries.stats import places
from tests.report.sample_runs import ANSWERS, SMALL, tabled

GOOD, FAIR, POOR = [2, 3] * 20, [4, 5, 3, 4] * 10, [7, 6, 7, 7] * 10


def board_of(folder):
    (board,) = make_report([folder])["leaderboards"]
    return board, {each["entry"]: each for each in board["standings"]}


def test_entries_with_no_secret_in_common_are_not_compared_in_any_format(sixtries_cli, tmp_path):
    run = tabled(tmp_path / "run", {"early": GOOD, "late": [None] * 40 + POOR})
    _, rows = board_of(run)
    for each in rows.values():
        assert (list(each["places"]), each["tied_with"], each["not_compared"]) == ([1, 2], [], 1)
    page = (run / "report.html").read_text("utf-8").partition("<main>")[2].partition("</main>")[0]
    assert "<h1>No clear best: early was not compared with late.</h1>" in page
    exported = [
        sixtries_cli("export", "leaderboard", run, "--format", form)[1]
        for form in ("markdown", "csv")
    ]
    for text in (page, *exported):
        assert "was not compared with early" in text and "cannot be told" not in text


def test_an_entry_far_below_is_not_beaten_without_a_test(tmp_path):
    scores = {f"m{n:02}": [3] * 20 + [3 + (n + k) % 2 for k in range(20)] for n in range(20)}
    board, rows = board_of(tabled(tmp_path / "run", scores))
    assert len(board["comparisons"]) == 20 * 19 // 2
    assert {tuple(each["places"]) for each in rows.values()} == {(1, 20)}


def test_beyond_the_limit_of_work_a_pair_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setattr(places, "MOST_IN_FULL", 2)
    board, rows = board_of(tabled(tmp_path / "run", {"good": GOOD, "fair": FAIR, "poor": POOR}))
    found = {name: (*each["places"], each["not_compared"]) for name, each in rows.items()}
    assert found == {"good": (1, 2, 1), "fair": (2, 2, 0), "poor": (2, 3, 1)}
    assert "were not compared, and neither counts as better" in board["notes"][-1]


def test_a_few_lucky_games_do_not_head_the_table(sixtries_cli, tmp_path):
    run = tabled(tmp_path / "run", {"lucky": [2] * 4, "good": GOOD, "fair": FAIR})
    board, rows = board_of(run)
    found = [(name, *each["places"], each["provisional"]) for name, each in rows.items()]
    assert found == [("good", 1, 2, False), ("fair", 2, 3, False), ("lucky", 1, 3, True)]
    assert "provisional entry" in board["notes"][-1]
    out = sixtries_cli("export", "leaderboard", run, "--format", "csv")[1]
    exported = list(csv.DictReader(out.splitlines()))
    assert [row["entry"] for row in exported] == list(rows)
    assert exported[-1]["notes"].startswith("provisional")
    low, high = rows["good"]["mean_score_ci"]
    assert f"| 2.50 | {low:.2f}-{high:.2f} |" in sixtries_cli("export", "leaderboard", run)[1]


def test_an_entry_of_few_games_stands_above_those_that_it_was_shown_to_beat(tmp_path):
    scores = {"brief": [2] * 14, "good": GOOD, "poor": POOR}
    _, rows = board_of(tabled(tmp_path / "run", scores))
    assert list(rows) == ["good", "brief", "poor"] and rows["brief"]["better_than"] == ["poor"]


def test_entries_that_all_played_few_games_are_not_provisional(tmp_path):
    _, rows = board_of(tabled(tmp_path / "run", {"fair": FAIR[:8], "good": GOOD[:5]}))
    assert [(name, each["provisional"]) for name, each in rows.items()] == [
        ("good", False),
        ("fair", False),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_place_is_backed_by_verdicts_and_holds_its_own_row(tmp_path, seed):
    chance, scores = random.Random(seed), {}
    for number in range(12):
        mean, start, games = (
            chance.uniform(2, 7),
            chance.choice([0, 0, 50]),
            chance.choice([13, 45]),
        )
        own = [min(7, max(1, round(chance.gauss(mean, 0.6)))) for _ in range(games)]
        scores[f"m{number}"] = [None] * start + own
    board, rows = board_of(tabled(tmp_path / "run", scores))
    wins = {(c["a"], c["b"]) for c in board["comparisons"] if c["verdict"] == "better"}
    wins |= {(c["b"], c["a"]) for c in board["comparisons"] if c["verdict"] == "worse"}
    claimed = {(name, other) for name, each in rows.items() for other in each["better_than"]}
    assert claimed and claimed <= wins
    for row, (name, each) in enumerate(rows.items(), 1):
        above = sum(loser == name for _, loser in claimed)
        assert tuple(each["places"]) == (1 + above, 12 - len(each["better_than"]))
        assert each["places"][0] <= row <= each["places"][1]


def test_a_variant_is_named_by_what_it_is_and_never_by_its_salt(sixtries_cli, tmp_path):
    titles = {
        "Wordle-v0": sixtries.variant(),
        "Wordle-v0, salted (1)": sixtries.variant(salt="pepper"),
        "Wordle-v0, salted (2)": sixtries.variant(salt="cumin"),
        "Wordle-v0-lying, salted": sixtries.variant("Wordle-v0-lying", salt="pepper"),
        "5 letters, 6 guesses": sixtries.variant("Wordle-v0-hardcore", mode="normal"),
        "6 letters, 8 guesses, hard mode": sixtries.variant(length=6, max_guesses=8, mode="hard"),
        "5 letters, 6 guesses, 2 lies a row": sixtries.variant(lies=2),
        "5 letters, 6 guesses, everyday words": sixtries.variant(lexicon="everyday"),
        "5 letters, 6 guesses, with past answers": sixtries.variant(past=["crane"]),
        "5 letters, 6 guesses, own list of 193 answers": SMALL,
        "5 letters, 6 guesses, own list of 40 answers, salted": sixtries.variant(
            lexicon=Lexicon.of(ANSWERS[:40]), salt="pepper"
        ),
    }
    options = {"split": "train", "limit": len(titles), "grade": False, "out": tmp_path / "run"}
    run = sixtries.evaluate("random", variant=list(titles.values()), **options)
    boards = make_report([run.folder])["leaderboards"][1:]
    assert {each["title"]: each["name"] for each in boards} == {
        title: variant.id for title, variant in titles.items()
    }
    page = (run.folder / "report.html").read_text("utf-8")
    assert ">Wordle-v0-lying, salted</a>" in page and "pepper" not in page
    assert "### Wordle-v0-lying, salted" in sixtries_cli("export", "leaderboard", run.folder)[1]
