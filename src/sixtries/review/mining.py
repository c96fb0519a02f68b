"""Finding puzzles: positions of random games in which the engine sees one clear test.

No player sees the answer list, so it must not decide a verdict. The words that fit a puzzle are the
same under `everyday`, and none is a plural or a past tense, which the prompt all but rules out. So
every move has one value on both lists, and by what the prompt says. In most themes no other common
word fits either. In the rest the moves are also graded among all common words, and a position is
dropped if a verdict differs.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from sixtries.game.lexicon import Lexicon, everyday_extras
from sixtries.game.puzzles import puzzle, variant_of
from sixtries.game.rules import Mode, Rules
from sixtries.game.tasks import Task, derive_seed, is_held_out
from sixtries.review.grades import prepare_to_weigh, weigh
from sixtries.review.near_copies import Taken, gaps

PATIENCE = 10_000  # games in a row that give nothing new, after which a theme is used up
TRIES = 3  # of the positions that leave the same words and as many guesses
CHOICES = 20  # of the best moves, among which one that a player could know must solve it
AGREED = 5  # of the best moves on each list, which must have the same verdict on the other
ROW = 4**5  # a row's colours take ten bits, and a game's are one number

# Model-labelled: the NYT answers that most people would read as a plural, a past tense or a past
# participle.
_INFLECTED = """
algae arose awoke began begat begun blown borne broke built burnt bused cacti chose clued
clung crept cried dealt drank drawn dried drove dwelt eaten flown flung freed fried froze
fungi geese given grown heard kneed knelt known laden leant leapt meant media pence plied pried
quoth radii risen shied shone shook shorn shown slain slept slung slunk smelt smote snuck spelt
spent spied spilt spoke stank stole stood stuck stung stunk swept swore sworn swung taken teeth
threw tried undid woken women woven wrote wrung
"""
INFLECTED = frozenset(_INFLECTED.split())

Mask = NDArray[np.bool_]


class Recipe(NamedTuple):
    rows: tuple[int, ...]  # how many may be given
    words: range  # how many may be left
    holds: Callable[[Engine, Board], bool]
    answers: float = 1.0  # the least share of the fitting common words that are answers
    family: int = 0  # the least answers that are one letter from the secret of a game
    may_hold: Callable[[Sequence[str]], bool] = bool  # a quick test of the words that are left


def mine(
    count: int,
    held_out: bool,
    seed: int = 0,
    unlike: Sequence[Task] = (),
    on_progress: OnProgress = lambda *_: None,
) -> list[Task]:
    """Find up to `count` puzzles of each theme, and give them in turns.

    None is a near copy of another, or of one in `unlike`. On test words no two share a secret.
    """
    miner = Miner(held_out, f"private {seed}", unlike)  # no seed deals the shipped games again
    themes: dict[Theme, list[Task]] = {theme: [] for theme in Theme}
    for theme in RECIPES:
        for each in islice(miner.puzzles(theme), count):
            themes[theme].append(each)
            on_progress(f"mining {theme}", len(themes[theme]), count)
    return in_turns(themes.values())


def in_turns(themes: Iterable[Sequence[Task]]) -> list[Task]:
    return list(filter(None, chain.from_iterable(zip_longest(*themes))))


class Miner:
    """It finds the puzzles of one pool, each unlike all that it has found or was given."""

    def __init__(
        self, held_out: bool, seed: object, unlike: Sequence[Task] = (), secrets: Iterable[str] = ()
    ) -> None:
        """`secrets` are those that the set to which it adds has already."""
        self._held_out, self._seed = held_out, seed
        self._taken = Taken(each.board.candidates().words for each in unlike)
        self._secrets = set(secrets)

    def puzzles(self, theme: Theme) -> Iterator[Task]:
        """Yield puzzles of the theme, until `PATIENCE` games in a row have given none."""
        recipe, engine = RECIPES[theme], _engine(variant_of(theme).rules)
        dice = random.Random(derive_seed("puzzles", self._seed, theme.value, self._held_out))
        tries, fruitless = Counter[tuple[object, ...]](), 0
        while fruitless < PATIENCE:
            fruitless += 1
            played, sets = _deal(engine, recipe, dice)
            for words in sets:
                secret = self._secret_among(words)
                if secret is None or secret in played or not recipe.may_hold(words):
                    continue
                if self._taken.has_near_copy(words):
                    continue
                if len(words) < recipe.answers * _common_words_left(engine, played, secret):
                    continue
                tries[words, len(played)] += 1
                if tries[words, len(played)] > TRIES:
                    continue
                found = puzzle(theme, secret, played, "mined")
                if recipe.holds(engine, found.board) and _fair(engine, found.board):
                    self._taken.add(words)
                    self._secrets.add(secret)
                    fruitless = 0
                    yield found
                    break  # so that no two puzzles have the same words as their rows

    def _secret_among(self, words: Sequence[str]) -> str | None:
        """Choose a word of the pool. The secret is the unit of a test, so a test gets a new one."""
        pool = [word for word in words if is_held_out(word) == self._held_out]
        if self._held_out:
            pool = [word for word in pool if word not in self._secrets]
        return min(pool, key=derive_seed, default=None)


def _deal(
    engine: Engine, recipe: Recipe, dice: random.Random
) -> tuple[list[str], list[tuple[str, ...]]]:
    """Give the train words of a random game, and the sets of answers that they can leave."""
    lexicon, strict = engine.rules.lexicon, engine.rules.mode is Mode.STRICT
    known = vocabulary(lexicon)
    words, numbers, is_train, misleads, _ = _word_lists(lexicon)
    target = dice.choice(_targets(lexicon, recipe.family))
    played, colours = list[str](), np.zeros(len(words), np.int64)
    for _ in range(dice.choice(recipe.rows)):
        fitting = is_train & (colours == colours[target])
        fitting[target] = False
        if strict and not fitting.any():
            return [], []
        pool = fitting if strict or (fitting.any() and dice.random() < 0.5) else is_train
        played.append(words[int(dice.choice(np.flatnonzero(pool)))])
        colours = colours * ROW + known.shared(played[-1], numbers)
    if len(set(played)) < len(played):
        return [], []
    if recipe.words.start == 1:
        tried = colours == colours[target]
    elif strict:  # the right sets are rare, so those of other secrets are tried too
        tried = colours // ROW == colours[target] // ROW
    else:
        tried = np.ones(len(words), np.bool_)
    kinds, sizes = np.unique(colours[tried], return_counts=True)
    kinds = kinds[(sizes >= recipe.words.start) & (sizes < recipe.words.stop)]
    unfair = set(colours[tried & misleads].tolist())
    left = (np.flatnonzero(colours == kind) for kind in kinds.tolist() if kind not in unfair)
    return played, [tuple(words[place] for place in each) for each in left]


def _common_words_left(engine: Engine, played: Sequence[str], secret: str) -> int:
    lexicon = engine.rules.lexicon
    known, left = vocabulary(lexicon), _word_lists(lexicon).common
    own = np.array([known.numbers[secret]], np.int32)
    for word in played:
        left = left[known.shared(word, left) == known.shared(word, own)]
    return len(left)


def _fair(engine: Engine, board: Board) -> bool:
    """Whether each fitting common word, and each best move, has one verdict on both lists."""
    wider = _engine(_on_common_words(board.rules))
    twin = Board(wider.rules, board.rows)
    if twin.candidates().words == board.candidates().words:
        return True
    moves = [*twin.candidates().words]
    moves += _best_words(engine, board, AGREED) + _best_words(wider, twin, AGREED)
    return _solving(engine, board, moves) == _solving(wider, twin, moves)


@cache
def _on_common_words(rules: Rules) -> Rules:
    wider = replace(rules.lexicon, name="", answers=rules.lexicon.common, weights=())
    return replace(rules, lexicon=wider)


def _engine(rules: Rules, must_win: bool = False) -> Engine:
    return Engine(rules, effort=math.inf, threads=1, must_win=must_win, stored=False)


class _WordLists(NamedTuple):
    words: tuple[str, ...]  # those of `everyday`, which has all the answers
    numbers: Numbers
    is_train: Mask
    misleads: Mask  # no puzzle may leave such a word, since the list and the prompt differ on it
    common: Numbers  # a far longer list, which has plurals and rare words


@cache
def _word_lists(lexicon: Lexicon) -> _WordLists:
    extras = everyday_extras(lexicon.length)
    words = tuple(sorted({*lexicon.answers, *extras}))
    numbers = np.array([vocabulary(lexicon).numbers[word] for word in words], np.int32)
    is_train = np.array([lexicon.is_answer(word) and not is_held_out(word) for word in words])
    misleads = np.array([word in extras or word in INFLECTED for word in words])
    common = np.array([vocabulary(lexicon).numbers[word] for word in lexicon.common], np.int32)
    return _WordLists(words, numbers, is_train, misleads, common)


@cache
def _targets(lexicon: Lexicon, family: int) -> list[int]:
    """The answers, by their places in `_word_lists`, that have so large a family."""
    sizes = Counter(gap for word in lexicon.answers for gap in gaps(word))
    answers = (each for each in enumerate(_word_lists(lexicon).words) if lexicon.is_answer(each[1]))
    return [place for place, word in answers if max(map(sizes.__getitem__, gaps(word))) > family]


def _one_word(engine: Engine, board: Board) -> bool:
    (word,) = board.candidates().words
    return len(set(word)) < len(word) and _last_guess(engine, board)


def _last_guess(engine: Engine, board: Board) -> bool:
    """With four greens there would be nothing to work out."""
    return len(board.clues.correct) <= 3


def _share_three_letters(words: Sequence[str]) -> bool:
    return sum(len(set(letters)) == 1 for letters in zip(*words, strict=True)) >= 3


def _probe(engine: Engine, board: Board) -> bool:
    """None of the words will do, and a well-known word wins for sure."""
    words = board.candidates().words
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
    known = [word for word in _best_words(engine, board) if board.rules.lexicon.is_answer(word)]
    return bool(_solving(engine, board, known))


def _best_words(engine: Engine, board: Board, count: int = CHOICES) -> list[str]:
    return [move.word for move in engine.best_moves(board, count)]


def _solving(engine: Engine, board: Board, words: Sequence[str]) -> list[str]:
    prepare_to_weigh(engine, [(board, word) for word in words])
    return [word for word in words if weigh(engine, board, word).loss < SOLVED_BELOW]


# The scarcest themes come first, so that the others do not take their words.
RECIPES = {
    Theme.TRAP: Recipe((2, 3, 3, 4), range(4, 15), _trap, 0.25, family=2),
    Theme.PROBE: Recipe((4,), range(4, 9), _probe, family=2, may_hold=_share_three_letters),
    Theme.WIDE: Recipe((2,), range(8, 60), _wide, 0.6),
    Theme.ONE_WORD: Recipe((2, 3, 4), range(1, 2), _one_word),
    Theme.LAST_GUESS: Recipe((5,), range(1, 3), _last_guess),
}
