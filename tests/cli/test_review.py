import io
import json

import pytest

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
    assert (game["score"], game["par"]) == (3, 7883 / 2309)
    assert [move["candidates"] for move in game["moves"]] == [2309, 46, 1]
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
    assert review(*starred)["par"] > review(*starred, "--mode", "normal")["par"]


def test_the_terminal_shows_each_move_and_the_sum(sixtries_cli):
    guesses = ("plate", "flake", "blaze", "slate", "alloy", "clown")
    _, out, _ = sixtries_cli("review", "--secret", "gloom", *guesses)
    last = next(line for line in out.splitlines() if "GLOOM" in line)
    assert "blunder" in last and "missed sure win" in last and "1.00" in last
    assert "par 3.41 + loss 3.72 - luck 0.13 = score 7" in out


def test_a_game_that_stops_short_counts_as_given_up(review, sixtries_cli):
    game = review("crane:aapap")
    assert (game["outcome"], game["score"]) == ("forfeited", 7)
    assert "given up" in sixtries_cli("review", "crane:aapap")[1]


def test_a_secret_off_the_answer_list_is_announced(sixtries_cli):
    _, out, _ = sixtries_cli("review", "--secret", "guano", "crane", "piano", "guano")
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
