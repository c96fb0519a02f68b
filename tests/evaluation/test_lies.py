import json

import pytest

import sixtries
from sixtries import Row, variant
from sixtries.game.lies import lying_tiles
from sixtries.game.tasks import tasks_for
from tests.support.scripts import READ, WON, click, guess, play

LYING = "Wordle-v0-lying"


def falsely_green():
    """Rules under which the first guess ABODE shows five greens for ABIDE."""
    variants = (variant(lies=1, max_guesses=limit) for limit in range(3, 200))
    games = ((of, tasks_for(["abide"], of)[0].start()) for of in variants)
    return next(of for of, game in games if game.guess("abode").feedback == "ccccc")


@pytest.mark.parametrize(
    ("player", "script"),
    [
        ("chat", ["abode", "abide"]),
        ("workflow", ["ANSWER: abode", "ANSWER: abide"]),
        ("router", ["ANSWER: abode", "SHOW CLUES", "ANSWER: abide"]),
        ("tools", [guess("abode"), guess("abide")]),
        ("agent", [click("abode"), READ, click("abide"), READ, WON]),
    ],
)
def test_every_level_is_told_of_the_lies_and_plays_on_past_false_greens(player, script):
    record, requests = play(player, script, variant=falsely_green())
    assert "exactly 1 of the marks is a lie" in requests[0].messages[0].text
    assert any("(but it is not the secret)" in each.text for each in requests[-1].messages)
    assert record.outcome == "won" and [row.won for row in record.rows] == [False, True]
    assert tuple(record.rows[0]) == ("abode", "ccccc") and record.rows[0] != Row(*record.rows[0])


def test_a_game_that_ends_on_false_greens_is_not_won_and_is_graded(tmp_path):
    model = sixtries.ScriptedModel(["ANSWER: abode", "GIVE UP"])
    run = sixtries.evaluate(
        "router", model, secrets=["abide"], variant=falsely_green(), out=tmp_path
    )
    (game,) = sixtries.load_run(run.folder).games_table()
    assert (game["outcome"], game["rows"]) == ("forfeited", ["abode:ccccc"])
    assert game["par"] + game["loss"] - game["luck"] == pytest.approx(game["score"])


def test_a_run_leaves_the_opener_out_of_the_score_and_grows(sixtries_cli):
    command = ("eval", "--variant", LYING, "--player", "entropy", "--out", "run", "--json")
    assert sixtries_cli(*command, "--limit", 2)[0] == 0
    code, out, _ = sixtries_cli(*command, "--limit", 3, "--player", "random")
    run, dealt = sixtries.load_run("run"), {t.id: t for t in sixtries.tasks("test", LYING)}
    assert code == 0 and [each["won"] for each in json.loads(out)["results"]] == [3, 3]
    for record, row in zip(run.games(), run.games_table(), strict=True):
        assert record.rows[:1] == dealt[record.task.id].given
        assert row["score"] == len(record.rows) - 1
        assert row["par"] + row["loss"] - row["luck"] == pytest.approx(row["score"])
    for move in run.moves_table():
        lied = lying_tiles(Row(move["guess"], move["feedback"]), move["secret"])
        assert move["turn"] > 1 and tuple(move["lied"]) == lied
    assert sixtries_cli("compare", "run")[0] == 0
    replay = sixtries_cli("replay", "run", 1)[1]
    assert "given" in replay and replay.count("*") == len(next(run.games()).rows)
    code, _, error = sixtries_cli(*command, "--limit", 3, "--lies", 2)
    assert code == 2 and "lies (was 1, now 2)" in error


def test_games_with_and_without_lies_are_no_pair(sixtries_cli):
    for lies in (0, 1):
        sixtries_cli(
            "eval",
            "--lies",
            lies,
            "--variant",
            "Wordle-v0",
            "--player",
            "random",
            "--limit",
            2,
            "--no-grade",
            "--out",
            lies,
        )
    assert "no task in common" in sixtries_cli("compare", "0", "1")[2]


def test_hint_and_review_take_lies(sixtries_cli):
    hint = json.loads(sixtries_cli("hint", "crane:apaac", "--lies", 1, "--json")[1])
    assert (hint["candidates"], hint["exact"]) == (505, False) and 3 < hint["expected"] < 4
    rows = ("crane:aapaa", "crony:aaaap", "abode:ccccc", "abide:ccccc")
    review = json.loads(sixtries_cli("review", *rows, "--lies", 1, "--json")[1])
    assert (review["outcome"], review["score"]) == ("won", 4)
    assert [move["faults"] for move in review["moves"]][1:] == [*[["no_longer_possible"]] * 2, []]


def test_import_says_that_it_takes_no_lies(sixtries_cli, tmp_path):
    (tmp_path / "games.csv").write_text("secret,guesses\nabide,crane abide\n")
    code, _, error = sixtries_cli("import", "games.csv", "--out", "run", "--lies", 1)
    assert code == 2 and "drop the lies" in error
