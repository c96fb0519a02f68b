"""Finding puzzles: positions of random games in which the engine sees one clear test.

No player sees the answer list, so it must not decide a verdict. In most themes the words that fit
are the same among the common words, and then each move has one value on both lists. In the others
the moves are graded on both, and a position is dropped if a verdict differs.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixtries.engine import Engine, OnProgress
from sixtries.engine.position import Numbers, vocabulary
from sixtries.game.board import Board
from sixtries.game.feedback import score
from sixtries.game.kinds import SOLVED_BELOW, Theme
from sixtries.game.lexicon import Lexicon
from sixtries.game.puzzles import puzzle, variant_of
from sixtries.game.rules import Mode, Rules
from sixtries.game.tasks import Task, derive_seed, is_held_out
from sixtries.review.grades import weigh

PATIENCE = 10_000  # games in a row that give nothing new, after which a theme is used up
CHOICES = 20  # of the best moves, among which one that a player could know must solve it
AGREED = 5  # of the best moves on each list, which must have the same verdict on the other
ROW = 4**5  # a row's colours take ten bits, and a game's are one number

Mask = NDArray[np.bool_]


class Recipe(NamedTuple):
    rows: tuple[int, ...]  # how many may be given
    words: range  # how many may be left
    holds: Callable[[Engine, Board], bool]
    answers: float = 1.0  # the least share of the fitting common words that are answers
    family: int = 0  # the least answers that are one letter from the secret of a game


def mine(
    count: int, held_out: bool, seed: int = 0, on_progress: OnProgress = lambda *_: None
) -> list[Task]:
    """Up to `count` puzzles of each theme, in turns. A higher count only adds to each theme.

    A set of words belongs to one pool, that of its secret, so no test puzzle is a train puzzle.
    """
    themes = []
    for theme in Theme:
        themes.append(found := list[Task]())
        for each in islice(_puzzles(theme, held_out, seed), count):
            found.append(each)
            on_progress(f"mining {theme}", len(found), count)
    return list(filter(None, chain.from_iterable(zip_longest(*themes))))


def _puzzles(theme: Theme, held_out: bool, seed: int) -> Iterator[Task]:
    recipe, engine = RECIPES[theme], _engine(variant_of(theme).rules)
    dice = random.Random(derive_seed(seed, theme.value, held_out))
    seen, fruitless = set[tuple[str, ...]](), 0
    while (fruitless := fruitless + 1) <= PATIENCE:
        played, sets = _deal(engine, recipe, dice)
        for words in sets:
            secret = min(words, key=derive_seed)
            if words in seen or is_held_out(secret) != held_out or secret in played:
                continue
            found = puzzle(theme, secret, played, "mined")
            if recipe.holds(engine, found.board) and _fair(engine, found.board):
                seen.add(words)
                fruitless = 0
                yield found


def _deal(
    engine: Engine, recipe: Recipe, dice: random.Random
) -> tuple[list[str], list[tuple[str, ...]]]:
    """The train words of a random game, and the sets of answers that they can leave."""
    lexicon, strict = engine.rules.lexicon, engine.rules.mode is Mode.STRICT
    known = vocabulary(lexicon)
    common, is_answer, is_train = _word_lists(lexicon)
    target = dice.choice(_targets(lexicon, recipe.family))
    played, colours = list[str](), np.zeros(len(common), np.int64)
    for _ in range(dice.choice(recipe.rows)):
        fitting = is_train & (colours == colours[target])
        fitting[target] = False
        if strict and not fitting.any():
            return [], []
        pool = fitting if strict or (fitting.any() and dice.random() < 0.5) else is_train
        played.append(lexicon.common[int(dice.choice(np.flatnonzero(pool)))])
        colours = colours * ROW + known.shared(played[-1], common)
    if len(set(played)) < len(played):
        return [], []
    kinds = colours[[target]]
    if recipe.words.start > 1:  # the right sets are rare, so those of other secrets are tried too
        legal = colours // ROW == colours[target] // ROW if strict else True
        kinds, sizes = np.unique(colours[is_answer & legal], return_counts=True)
        kinds = kinds[sizes >= recipe.words.start]
    sets = []
    for kind in kinds:
        fitting = np.flatnonzero(colours == kind)
        left = fitting[is_answer[fitting]]
        if len(left) in recipe.words and len(left) >= recipe.answers * len(fitting):
            sets.append(tuple(lexicon.common[n] for n in left))
    return played, sets


def _fair(engine: Engine, board: Board) -> bool:
    """Whether each fitting common word, and each best move, has one verdict on both lists."""
    wider = _engine(_on_common_words(board.rules))
    twin = Board(wider.rules, board.rows)
    if twin.candidates().words == board.candidates().words:
        return True
    moves = [*twin.candidates().words]
    moves += _best_words(engine, board, AGREED) + _best_words(wider, twin, AGREED)
    return all(_solving(engine, board, [w]) == _solving(wider, twin, [w]) for w in moves)


@cache
def _on_common_words(rules: Rules) -> Rules:
    wider = replace(rules.lexicon, name="", answers=rules.lexicon.common, weights=())
    return replace(rules, lexicon=wider)


def _engine(rules: Rules, must_win: bool = False) -> Engine:
    return Engine(rules, effort=math.inf, threads=1, must_win=must_win, stored=False)


@cache
def _word_lists(lexicon: Lexicon) -> tuple[Numbers, Mask, Mask]:
    """The common words by their numbers, which of them are answers, and which train words."""
    numbers = np.array([vocabulary(lexicon).numbers[word] for word in lexicon.common], np.int32)
    is_answer = np.array([lexicon.is_answer(word) for word in lexicon.common])
    return numbers, is_answer, is_answer & ~np.array(list(map(is_held_out, lexicon.common)))


@cache
def _targets(lexicon: Lexicon, family: int) -> list[int]:
    """The answers, by their places among the common words, that have so large a family."""

    def gaps(word: str) -> list[str]:
        return [f"{word[:place]}_{word[place + 1 :]}" for place in range(len(word))]

    sizes = Counter(gap for word in lexicon.answers for gap in gaps(word))
    answers = (each for each in enumerate(lexicon.common) if lexicon.is_answer(each[1]))
    return [place for place, word in answers if max(map(sizes.__getitem__, gaps(word))) > family]


def _one_word(engine: Engine, board: Board) -> bool:
    (word,) = board.candidates().words
    return len(set(word)) < len(word) and _last_guess(engine, board)


def _last_guess(engine: Engine, board: Board) -> bool:
    """With four greens there would be nothing to work out."""
    return len(board.clues.correct) <= 3


def _probe(engine: Engine, board: Board) -> bool:
    """The words share three letters in place, none will do, and a well-known word wins for sure."""
    words = board.candidates().words
    if sum(len(set(letters)) == 1 for letters in zip(*words, strict=True)) < 3:
        return False
    if _solving(engine, board, words):
        return False
    known = filter(board.rules.lexicon.is_answer, _best_words(engine, board))
    return any(len({score(probe, word) for word in words}) == len(words) for probe in known)


def _trap(engine: Engine, board: Board) -> bool:
    """Most of the words that could win are poor moves, and one of those can lose the game."""
    words = board.candidates().words
    good = _solving(engine, board, words)
    if not 0 < 2 * len(good) <= len(words):
        return False
    sure = _engine(board.rules, must_win=True)
    return any(sure.evaluate(board, word).total is None for word in words if word not in good)


def _wide(engine: Engine, board: Board) -> bool:
    """The obvious word fits, and has the letters in the places where most of the others do."""
    words = board.candidates().words
    tiles = Counter(tile for word in words for tile in enumerate(word))
    obvious = max(words, key=lambda word: sum(tiles[tile] for tile in enumerate(word)))
    if _solving(engine, board, [obvious]) or 2 * len(_solving(engine, board, words)) > len(words):
        return False
    known = filter(board.rules.lexicon.is_answer, _best_words(engine, board))
    return bool(_solving(engine, board, known))


def _best_words(engine: Engine, board: Board, count: int = CHOICES) -> list[str]:
    return [move.word for move in engine.best_moves(board, count)]


def _solving(engine: Engine, board: Board, words: Iterable[str]) -> list[str]:
    return [word for word in words if weigh(engine, board, word).loss < SOLVED_BELOW]


RECIPES = {
    Theme.ONE_WORD: Recipe((2, 3, 4), range(1, 2), _one_word),
    Theme.PROBE: Recipe((4,), range(4, 9), _probe, family=2),
    Theme.LAST_GUESS: Recipe((5,), range(1, 3), _last_guess),
    Theme.TRAP: Recipe((3, 3, 4), range(5, 15), _trap, 0.25, family=3),
    Theme.WIDE: Recipe((1, 2, 2), range(12, 60), _wide, 0.6),
}
