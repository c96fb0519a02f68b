"""Totals that others have computed. The must-win ones are from Alex Selby's solver."""

import json
import math
from collections import defaultdict
from pathlib import Path

import pytest

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.typed_rows import read_board

CASES = Path(__file__).with_name("position_cases.jsonl").read_text().splitlines()


def searching(rules, **options):
    return Engine(rules, effort=math.inf, stored=False, **options)


@pytest.mark.parametrize(
    "case", [*map(json.loads, CASES)], ids=lambda c: f"{c['mode']} {c['rows']}"
)
def test_positions_have_their_known_totals(case):
    rules = Rules(load_lexicon(case["lexicon"]), mode=case["mode"])
    board = read_board(" ".join(case["rows"]), rules)
    for field in case.keys() & {"total", "must_win_total"}:
        engine = searching(rules, must_win=field == "must_win_total")
        best = engine.best_move(board)
        assert (best.total, best.candidates, best.exact) == (case[field], case["candidates"], True)
        assert engine.evaluate(board, best.word) == best


@pytest.mark.parametrize(
    ("lexicon", "mode", "opener", "total"),
    [
        ("original", "normal", "salet", 7920),
        ("original", "hard", "salet", 8122),
        ("nyt", "normal", "tarse", 7883),
        ("nyt", "hard", "salet", 8097),
        ("nyt", "normal", "audio", 8378),
        ("nyt", "hard", "adieu", 8564),
        ("nyt", "hard", "slate", None),
    ],
)
def test_openers_have_their_published_totals(lexicon, mode, opener, total):
    rules = Rules(load_lexicon(lexicon), mode=mode)
    move = searching(rules, must_win=True).evaluate(Board(rules), opener)
    assert (move.total, move.exact) == (total, True)


def guesses_played(engine, board, secrets):
    """Play every secret, sharing the moves that their games have in common."""
    if board.over:
        return 0 if board.won else len(secrets)
    guess, parts = engine.best_guess(board), defaultdict(list)
    assert board.refusal(guess) is None
    for secret in secrets:
        parts[Row(guess, score(guess, secret))].append(secret)
    return len(secrets) + sum(guesses_played(engine, board.after(r), p) for r, p in parts.items())


def test_the_best_guesses_really_play_all_answers_in_7883():
    rules = Rules()
    assert guesses_played(Engine(rules), Board(rules), rules.lexicon.answers) == 7883


def test_in_strict_mode_at_seven_letters_play_comes_to_what_was_promised():
    rules = Rules(load_lexicon("english", 7), 9, "strict")
    board = Board(rules)
    engine = searching(rules)
    words = board.candidates().words
    assert len({score(engine.best_guess(board), word) for word in words}) > 255  # over a byte
    assert guesses_played(engine, board, words) == engine.best_move(board).total
