"""A batch gives the very answers of the ordinary search, which other tests check by brute force."""

import random

import pytest

from sixtries.engine import Engine, SearchStoppedError
from sixtries.engine.batches import Question, answers_to
from sixtries.engine.position import Position
from sixtries.engine.solver import Solver
from sixtries.engine.threads import Call
from sixtries.engine.workspace import memo
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.typed_rows import read_board
from tests.engine.brute_force import reweighed

MOST_CANDIDATES = 70
LEXICONS = {
    "nyt": load_lexicon(),
    "four letters": load_lexicon(None, 4),
    "seven letters": load_lexicon(None, 7),
    "answers alone": Lexicon.of(load_lexicon().answers[::4]),
    "few weights": reweighed(Rules(), 1).lexicon,
    "many weights": reweighed(Rules(load_lexicon(None, 6)), 2).lexicon,
}


def played_at_random(rules, games, seed=0):
    """Boards, each with a legal guess. Half the guesses fit, and a few are repeats."""
    dice, moves = random.Random(seed), []
    for _ in range(games):
        board, secret = Board(rules), dice.choice(rules.lexicon.answers)
        while not board.over:
            fitting = board.candidates().words
            tried = [*dice.choices(rules.lexicon.guesses, k=30), *(row.word for row in board.rows)]
            legal = [word for word in tried if not board.refusal(word)]
            word = dice.choice(legal if legal and dice.random() < 0.5 else fitting)
            if board.rows and len(fitting) <= MOST_CANDIDATES:
                moves.append((board, word))
            board = board.after(Row(word, score(word, secret)))
    return moves


def batch(rules, questions, threads=2, effort=10):
    asked = [Question(board.rows, each) for board, each in questions]
    return answers_to(asked, rules, effort, threads, Call(1))


@pytest.mark.parametrize("max_guesses", [3, 6])
@pytest.mark.parametrize("mode", ["normal", "hard", "strict"])
@pytest.mark.parametrize("lexicon", LEXICONS)
def test_a_batch_agrees_with_the_ordinary_search_ties_included(lexicon, mode, max_guesses):
    rules = Rules(LEXICONS[lexicon], max_guesses, mode)
    moves = played_at_random(rules, 16)
    ranked = [(b, n) for b, _ in moves for n in (1, 3) if len(b.candidates().words) > 2]
    values, best = batch(rules, moves), batch(rules, ranked)
    assert sum(each is not None for each in values + best) > 0.9 * len(values + best) > 10

    memo()[8:] = 0  # or the search would only read what the batch has found
    engine, solver = Engine(rules, stored=False), Solver(False, 1, Call(1))
    for (board, word), found in zip(moves, values, strict=True):
        position = Position.of(board, board.candidates().words)
        assert found in (None, (engine._evaluate(position, word, Call(1)),)), board.rows
    for (board, count), found in zip(ranked, best, strict=True):
        position = Position.of(board, board.candidates().words)
        assert found in (None, solver.best_moves(position, count, 10)), board.rows


def test_a_batch_leaves_what_the_rules_refuse_and_what_no_answer_fits():
    hard = Rules(mode="hard")
    begun = read_board("crane:apaac", hard)
    after_a_breach = begun.after(Row("moist", score("moist", "forge")))
    off_the_list = Board(hard, (Row("crane", score("crane", "cranc")), Row("crank", "cccca")))
    left = [(begun, "moist"), (begun, "zzzzz"), (after_a_breach, 1), (off_the_list, 1), (begun, 4)]
    left += [(begun, 0), (begun, -(10**7))]
    assert batch(hard, [*left, (begun, "forge")])[:-1] == [None] * len(left)

    engine = Engine(hard)
    engine.prepare(left)
    with pytest.raises(InputError, match="5th letter must be E"):
        engine.evaluate(begun, "moist")
    assert engine.evaluate(begun, "moist", as_played=True).exact


def test_a_position_that_takes_too_much_work_is_left_for_the_ordinary_search():
    rules = Rules(max_guesses=7)  # which no other test has put into the memo
    board = read_board("fuzzy:aaaaa jiffy:aaaaa", rules)
    assert batch(rules, [(board, 1), (board, "mamma")], effort=1e-5) == [None, None]


def test_a_prepared_answer_serves_only_its_own_rules_and_a_running_engine():
    engine, board = Engine(Rules()), read_board("crane:apaac", Rules())
    engine.prepare([(board, 1), (board, "south"), (Board(Rules(max_guesses=2), board.rows), 1)])
    assert engine.best_move(board) == engine.evaluate(board, "south")
    with pytest.raises(ValueError, match="other rules"):
        engine.best_move(Board(Rules(max_guesses=2), board.rows))
    engine.stop()
    with pytest.raises(SearchStoppedError):
        engine.best_move(board)


def test_a_batch_takes_large_replies_from_the_book_and_searches_for_the_small(monkeypatch):
    rules = Rules()
    boards = [read_board(rows, rules) for rows in ("mamma:aaaaa", "mamma:acaaa", "mamma:paaaa")]
    assert [len(board.candidates().words) >= 150 for board in boards] == [True, True, False]
    engine = Engine(rules)
    engine.prepare((board, 1) for board in boards)
    monkeypatch.setattr(engine, "_candidates", None)  # which all but a look-up would call
    for board in boards[1:]:
        position = Position.of(board, board.candidates().words)
        assert engine.best_moves(board, 1) == Solver(False, 1, Call(1)).best_moves(position, 1, 10)
    assert engine.best_move(boards[0]).exact
