"""Under lies: exact values against a brute force, and luck whose mean is zero at any effort."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import Board, InputError, Row, engine_for, evaluate, score, tasks, variant
from sixtries.engine.position import vocabulary
from sixtries.game.feedback import not_winning
from sixtries.review.grades import grade_game

WORDS = st.text("abc", min_size=4, max_size=4)


@cache
def shown(true, lies):
    rows = map("".join, product("apc", repeat=len(true)))
    return [row for row in rows if sum(map(str.__ne__, row, true)) == lies]


def brute_force(lexicon, lies):
    """The mean guesses after a guess, straight from the rules."""

    @cache
    def value(words, left):
        return min(after(words, guess, left) for guess in lexicon.guesses) if left else 1

    def after(words, guess, left):
        others, weight = [word for word in words if word != guess], lexicon.weight_of(words)
        total = Fraction(weight)
        for secret in others:
            rows = shown(score(guess, secret), lies)
            for row in rows:
                rest = tuple(word for word in others if row in shown(score(guess, word), lies))
                total += Fraction(value(rest, left - 1), len(rows)) * lexicon.weight_of([secret])
        return total / weight

    return after


@settings(max_examples=40)
@given(
    st.sets(WORDS, min_size=3, max_size=6),
    st.sets(WORDS, max_size=3),
    st.integers(1, 2),
    st.integers(1, 4),
    st.just([1] * 6) | st.lists(st.integers(1, 1000), min_size=6, max_size=6),
)
def test_exact_values_are_those_of_a_brute_force(answers, probes, lies, limit, weights):
    weighed = dict(zip(sorted(answers), weights, strict=False))
    rules = variant(weights=weighed, guesses=[*probes], lies=lies, max_guesses=limit).rules
    engine, board, words = engine_for(rules, effort=math.inf), Board(rules), rules.lexicon
    after = brute_force(words, lies)
    true = {guess: after(words.answers, guess, limit) for guess in words.guesses}
    for guess, expected in true.items():
        move = engine.evaluate(board, guess)
        assert move.exact and move.expected == pytest.approx(expected)
    ranked = engine.best_moves(board, 3)
    assert [move.expected for move in ranked] == pytest.approx(sorted(true.values())[:3])
    assert true[engine.best_guess(board)] == min(true.values())


@pytest.mark.parametrize("weights", [[1] * 8, [9, 1, 40, 3, 1, 17, 40, 2]])
@pytest.mark.parametrize("effort", [0, 1.5, math.inf])
def test_luck_averages_exactly_zero_over_every_game_that_can_happen(effort, weights):
    words = ["bake", "cake", "fake", "lake", "make", "bike", "like", "bale"]
    odds = {word: weight / sum(weights) for word, weight in zip(words, weights, strict=True)}
    rules = variant(
        weights=dict(zip(words, weights, strict=True)), guesses=["calm"], lies=1, max_guesses=3
    ).rules
    engine = engine_for(rules, effort=effort)

    def games(board, secret, chance):
        if board.over:
            yield chance, grade_game(engine, board.rows)
            return
        word = board.candidates().words[-1] if board.rows else "calm"
        rows = [not_winning(Row(word, row)) for row in shown(score(word, secret), 1)]
        for row in [Row(word, "cccc")] if word == secret else rows:
            yield from games(
                board.after(row), secret, chance / (1 if word == secret else len(rows))
            )

    graded = [each for secret in words for each in games(Board(rules), secret, odds[secret])]
    assert sum(chance for chance, _ in graded) == pytest.approx(1)
    assert sum(chance * game.luck for chance, game in graded) == pytest.approx(0, abs=1e-4)
    assert all(game.par + game.loss - game.luck == pytest.approx(game.score) for _, game in graded)
    assert all(move.loss >= 0 for _, game in graded for move in game.moves)
    assert all(game.exact for _, game in graded) == (effort == math.inf)
    assert any(abs(game.correction) > 1e-6 for _, game in graded) == (effort != math.inf)


@pytest.mark.parametrize("secret", ["abide", "geese", "llama"])
def test_the_patterns_of_all_guesses_are_their_colours(secret):
    known, digits = vocabulary(variant().rules.lexicon), str.maketrans("apc", "012")
    expected = [int(score(guess, secret).translate(digits), 3) for guess in known.words]
    assert known.patterns(secret).tolist() == expected


@pytest.mark.parametrize("lexicon", ["nyt", "everyday"])
def test_a_large_position_is_an_estimate_and_a_small_one_exact(lexicon):
    game = tasks("test", variant("Wordle-v0-lying", lexicon=lexicon))[0].start()
    engine, exact = engine_for(game.rules), []
    while not game.over:
        move = engine.best_move(game.board)
        assert engine.evaluate(game.board, move.word).total == pytest.approx(move.total, abs=1e-3)
        exact.append(move.exact)
        game.guess(move.word)
    assert game.board.won and not exact[0] and exact[-1]


def test_what_the_engine_cannot_do_under_lies_is_said():
    with pytest.raises(InputError, match="--must-win"):
        engine_for(variant(lies=1).rules, must_win=True)
    with pytest.raises(InputError, match="no book"):
        engine_for(variant(lies=1).rules).prove_openers(1)
    with pytest.raises(InputError, match="more than the engine can hold"):
        engine_for(rules := variant(length=11, lies=4).rules).best_move(Board(rules))


def test_the_entropy_baseline_plays_the_guess_whose_lying_rows_tell_most(tmp_path):
    def entropy(guess):
        rows = Counter(
            row for word in words if word != guess for row in shown(score(guess, word), 1)
        )
        return -sum(count * math.log2(count) for count in rows.values())

    words = variant().rules.lexicon.answers[::65]
    of = variant(answers=words, guesses=words, lies=1)
    (game,) = evaluate(
        "entropy", variant=of, split="all", limit=1, grade=False, out=tmp_path
    ).games()
    assert entropy(game.rows[0].word) == pytest.approx(max(map(entropy, words)))
    plain = variant(answers=words, guesses=words).rules
    assert game.rows[0].word != engine_for(plain).entropy_guess(Board(plain))
