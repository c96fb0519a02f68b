import io
import json

import pytest

import sixtries

SQUARES = "⬛⬛🟨⬛🟨\n⬛🟨🟩🟨🟨\n🟩🟩🟩🟩🟩\n"


@pytest.fixture
def review(sixtries_cli):
    def run(*arguments):
        code, out, _ = sixtries_cli("review", *arguments, "--json")
        assert code == 0
        return json.loads(out)

    return run


def test_a_secret_rows_and_pasted_share_text_give_the_same_review(review, monkeypatch):
    game = review("--secret", "ABBEY", "crane", "kebab", "abbey")
    assert (game["score"], round(game["par"], 4)) == (3, 3.4552)
    assert [move["candidates"] for move in game["moves"]] == [3179, 61, 2]
    assert sixtries.review_game("crane kebab abbey", "abbey").loss == game["loss"]
    fixed = {"guess", "feedback", "candidates", "best", "loss", "luck", "exact", "faults"}
    assert fixed <= game["moves"][0].keys()
    assert review("crane:aapap", "KEBAB=BYGYY", "abbey", "22222") == game
    assert review(f"Wordle 1,234 3/6\n\n{SQUARES}", "crane", "kebab", "abbey") == game
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SQUARES.encode()), "cp1252"))
    assert review("-", "crane", "kebab", "abbey") == game


def test_a_star_in_share_text_means_hard_mode_unless_a_mode_is_given(review):
    starred = (f"Wordle 1,234 3/6*\n{SQUARES}", "crane", "kebab", "abbey")
    assert (
        review(*starred)["par"]
        == review(*starred[1:], "--secret", "abbey", "--mode", "hard")["par"]
    )
    assert review(*starred)["moves"][0]["candidates"] == 3179
    assert review(*starred)["par"] > review(*starred, "--mode", "normal")["par"]


def test_the_terminal_shows_each_move_and_the_sum(sixtries_cli):
    guesses = ("plate", "flake", "blaze", "slate", "alloy", "clown")
    _, out, _ = sixtries_cli("review", "--secret", "gloom", *guesses)
    last = next(line for line in out.splitlines() if "GLOOM" in line)
    assert "blunder" in last and "hopeless last guess" in last and "0.95" in last
    assert "par 3.46 + loss" in out
    _, out, _ = sixtries_cli("review", "--secret", "gloom", *guesses, "--lexicon", "nyt")
    last = next(line for line in out.splitlines() if "GLOOM" in line)
    assert "blunder" in last and "hopeless last guess" in last and "1.00" in last
    assert "par 3.41 + loss 3.72 - luck 0.13 = score 7" in out


def test_a_rarer_word_that_fits_is_no_blunder(review):
    grist = review("--secret", "wrist", "tripe", "frisk", "grist", "wrist")["moves"][2]
    assert (grist["loss"], grist["label"]) == (pytest.approx((40 - 6) / 46), "mistake")


def test_an_obscure_better_word_comes_with_an_everyday_one(review, sixtries_cli):
    game = ("--secret", "aloft", "crane", "mamma", "aloft")
    _, second, third = review(*game)["moves"]
    assert (second["best"], second["everyday"]["guess"]) == ("dolts", "toils")
    assert third["everyday"] is None
    assert "For guess 2 the best everyday word was TOILS" in sixtries_cli("review", *game)[1]


def test_a_game_that_stops_short_counts_as_given_up(review, sixtries_cli):
    game = review("crane:aapap")
    assert (game["outcome"], game["score"]) == ("forfeited", 7)
    assert "given up" in sixtries_cli("review", "crane:aapap")[1]


def test_a_secret_off_the_answer_list_is_announced(sixtries_cli):
    game = ("review", "--secret", "guano", "crane", "piano", "guano")
    assert "answer list" not in sixtries_cli(*game)[1]
    _, out, _ = sixtries_cli(*game, "--lexicon", "nyt")
    assert "not on the answer list" in out and "From guess 3: No word of the answer list" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("crane kebab abbey", "more words (3) than rows of colours (0)"),
        ("--secret abbey", "give the guesses"),
        ("--secret abbey crane:apaac", "does not fit ABBEY"),
        ("--secret abbey abbey crane", "row 2 is one too many"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(sixtries_cli, arguments, message):
    code, out, err = sixtries_cli("review", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
