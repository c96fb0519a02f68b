import json
import random

import pytest

import sixtries
from sixtries.report.html.page import Transcripts, make_report
from tests.report.sample_runs import SMALL, STRICT, from_a_page


def play(out, players=("random", "optimal"), **options):
    options = {"variant": SMALL, "split": "all", "limit": 30} | options
    return sixtries.evaluate(players, out=out, **options).folder


def boards(*runs):
    return make_report(runs)["leaderboards"]


def places(board):
    return {each["entry"]: tuple(each["places"]) for each in board["standings"]}


def test_the_report_gives_evals_results_and_compares_verdicts(ladder):
    document = make_report([ladder.folder])
    assert document["results"] == [r | {"run": "ladder"} for r in ladder.to_json()["results"]]
    tested = {
        frozenset((each["a"], each["b"])): each["measures"]["adjusted_score"]["p_corrected"]
        for each in document["leaderboards"][0]["comparisons"]
    }
    assert tested == pytest.approx(
        {
            frozenset((each.a, each.b)): each.measures["adjusted_score"].p_corrected
            for each in sixtries.compare(ladder.folder)
        }
    )


def test_loss_by_turn_and_stopping_add_up_to_the_loss(tmp_path):
    class Quitter:
        async def play(self, game):
            await game.guess(game.rules.lexicon.answers[-1])

    for each in boards(play(tmp_path, ["random", Quitter]))[0]["standings"]:
        assert (each["forfeit_loss"] > 1) == (each["entry"] == "Quitter")
        assert sum(each["loss_by_turn"]) + each["forfeit_loss"] == pytest.approx(
            each["loss_per_game"]
        )


def test_namesakes_in_two_runs_stay_apart_and_equals_share_their_places(tmp_path):
    one, two = play(tmp_path / "a" / "run"), play(tmp_path / "b" / "run", ["random"])
    (board,) = boards(one, two, one)
    assert places(board) == {"optimal": (1, 1), "a/run:random": (2, 3), "b/run:random": (2, 3)}
    assert list(board["standings"][1]["tied_with"]) == ["b/run:random"] and not board["notes"]
    assert str(tmp_path) not in (one / "report.html").read_text("utf-8")


def test_other_rules_never_share_a_leaderboard(tmp_path):
    found = boards(
        play(tmp_path / "a", ["optimal"]), play(tmp_path / "b", ["random"], variant=STRICT)
    )
    assert [(b["name"], *places(b)) for b in found] == [
        (SMALL.id, "optimal"),
        (STRICT.id, "random"),
    ]


def test_entries_with_no_secret_in_common_are_not_set_apart(tmp_path):
    runs = (
        play(tmp_path / "a", ["optimal"], split="train"),
        play(tmp_path / "b", ["random"], split="test"),
    )
    (board,) = boards(*runs)
    assert set(places(board).values()) == {(1, 2)} and board["comparisons"] == []
    assert "did not all play the same secrets" in board["notes"][0]


def test_an_entry_that_is_found_worse_than_another_cannot_be_first(tmp_path):
    both = play(tmp_path / "a", split="train", limit=30)
    untested = play(tmp_path / "b", ["entropy"], split="test")
    assert places(boards(both, untested)[0]) == {
        "optimal": (1, 2),
        "entropy": (1, 3),
        "random": (2, 3),
    }


def test_two_secrets_that_were_never_shown_are_not_taken_for_one(tmp_path):
    (board,) = boards(*(from_a_page(tmp_path / day, day) for day in ("2024-01-01", "2024-01-02")))
    assert board["comparisons"] == []


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"grade": False}, "Not every game is graded"),
        ({"split": None, "secrets": ["aback"]}, "trusted"),
    ],
)
def test_the_order_is_by_raw_score_where_the_adjusted_will_not_do(tmp_path, options, note):
    (board,) = boards(play(tmp_path, **options))
    assert board["ranked_by"] == "mean_score" and note in board["notes"][0]


def test_a_model_whose_calls_were_made_elsewhere_is_not_called_free(tmp_path):
    file = from_a_page(tmp_path) / "manifest.json"
    manifest = json.loads(file.read_bytes())
    manifest["entries"]["random"] |= {
        "player": "mcp",
        "model": "assistant",
        "origin": {"type": "mcp"},
    }
    file.write_text(json.dumps(manifest), "utf-8")
    (standing,) = boards(tmp_path)[0]["standings"]
    assert (standing["cost_per_game"], standing["tokens_per_game"]) == (None, None)


def test_entries_share_the_room_for_transcripts_and_keep_their_most_telling():
    kept, chance = Transcripts(20_000), random.Random(0)
    for game in chance.sample(range(400), 400):
        size = 1000 if game % 2 else 100
        kept.offer(game, f"entry {game % 2}", (game,), chance.randbytes(size).hex())
    kept.offer(999, "entry 0", (999,), chance.randbytes(50_000).hex())
    lines = {int(line.partition(":")[0]): len(line) for line in kept.lines()}
    assert 18_000 < sum(lines.values()) <= 20_000
    for parity in (0, 1):
        own = sorted(game for game in lines if game % 2 == parity)
        assert own == list(range(parity, 400, 2))[-len(own) :]
        assert sum(lines[game] for game in own) > 8_000


def test_runs_that_forfeit_differently_are_told_apart(tmp_path):
    runs = [play(tmp_path / str(most), ["random"], max_rejections=most) for most in (1, 10)]
    (board,) = boards(*runs)
    assert ["--max-rejections" in note for note in board["notes"]] == [True]
