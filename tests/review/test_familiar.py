"""The best everyday word beside an obscure best move."""

import pytest

import sixtries
from sixtries.engine import engine_for
from sixtries.game.lexicon import familiar_words
from sixtries.game.typed_rows import read_board
from sixtries.review.familiar import substitute_for, substitutes_in

EVERYDAY = sixtries.variant(lexicon="everyday")


def position(rows, variant=EVERYDAY):
    return engine_for(variant.rules), read_board(rows, variant.rules, under_way=True)


@pytest.mark.parametrize(("rows", "mode"), [("crane:ccaap", "normal"), ("crane:appac", "hard")])
def test_no_familiar_word_beats_the_substitute(rows, mode):
    engine, board = position(rows, sixtries.variant(lexicon="everyday", mode=mode))
    obscure = next(word for word in board.rules.lexicon.guesses[::-1] if not board.refusal(word))
    found = substitute_for(engine, board, engine.evaluate(board, obscure))
    pool = familiar_words(5).union(board.candidates().words)
    legal = [word for word in pool if not board.refusal(word)]
    engine.prepare((board, word) for word in legal)
    assert found.guess in legal
    assert found.expected == min(engine.evaluate(board, word).expected for word in legal)


@pytest.mark.parametrize("word", ["toils", "south", "atilt"], ids=["plural", "answer", "could win"])
def test_some_words_need_no_substitute(word):
    engine, board = position("crane:aapaa")
    assert substitute_for(engine, board, engine.evaluate(board, word)) is None


def test_a_list_of_ones_own_has_no_obscure_words():
    own = sixtries.variant(answers=["aloft", "faith", "float"], guesses=["crane", "filon"])
    engine, board = position("crane:aapaa", own)
    assert substitute_for(engine, board, engine.evaluate(board, "filon")) is None


def test_the_opener_has_a_substitute_with_a_past_too():
    engine, board = position("")
    found = substitute_for(engine, board, engine.best_move(board))
    assert (found.guess, found.exact) == ("slate", True)
    engine, board = position("", sixtries.variant(lexicon="everyday", past=["cigar"]))
    found = substitute_for(engine, board, engine.evaluate(board, "tarse"))
    assert (found.guess, found.exact) == ("slate", False)


@pytest.mark.parametrize(("second", "named"), [("mamma", "toils"), ("toils", None)])
def test_a_review_names_a_substitute_only_if_it_beats_the_move(second, named):
    rows = f"crane {second} aloft"
    game, end = sixtries.review_game(rows, "aloft"), read_board(rows, EVERYDAY.rules, "aloft")
    found = substitutes_in(engine_for(EVERYDAY.rules), end, game)[1]
    assert game.moves[1].loss > 0 and (found and found.guess) == named


def test_under_a_plain_list_the_substitute_goes_with_the_better_word_that_is_shown():
    plain, rows = sixtries.variant(), "crane ilium civic chick"
    game = sixtries.review_game(rows, "chick", variant=plain)
    end = read_board(rows, plain.rules, "chick")
    excused = game.moves[1]
    assert (excused.excused, excused.best, excused.fair_best) == (True, "dioch", "ilium")
    assert substitutes_in(engine_for(plain.rules), end, game)[1] is None

    rows = "crane civic chick"
    game = sixtries.review_game(rows, "chick", variant=plain)
    found = substitutes_in(engine_for(plain.rules), read_board(rows, plain.rules, "chick"), game)
    engine, board = position("crane:caaaa", plain)
    assert not game.moves[1].excused and found[1] is not None
    assert found[1] == substitute_for(engine, board, engine.best_move(board))
