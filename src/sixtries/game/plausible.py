"""Plausible play, which leads to the positions of the split `positions-train`.

The player stands in for language models of all strengths: it varies its opener, mostly plays a word
that fits, and sometimes probes, forgets a row or plays any word at all. Every seed's position
follows from the numbers here, and runs and datasets name positions by seed, so none may change.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from sixtries.game.clues import Clues
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rules
from sixtries.game.word_sets import WordIndex, WordSet

T = TypeVar("T")

GOOD_OPENERS = 300


class Habits(NamedTuple):
    """These are the weights with which a player chooses each sort of guess after its opener."""

    answer: int  # an answer that fits
    word: int  # any common word that fits, since no model knows the answer list
    probe: int  # a word of letters that have not been tried
    slip: int  # a word that fits all rows but one
    wild: int  # any common word


PLAYERS = (Habits(15, 3, 2, 0, 0), Habits(10, 6, 1, 2, 1), Habits(5, 5, 1, 5, 4))
OPENERS = (5, 3, 2)  # the weights of a good opener, of any answer and of any common word

# How a position is picked from a game. One with a choice to make weighs this for each of its rows,
# since fewer games get far. The empty board is in every game, and most end with one word left.
WEIGHT_OF_A_ROW, WEIGHT_OF_ONE_WORD, WEIGHT_OF_NO_ROWS = 6, 3, 1


class Vocabulary:
    """It holds the words that plausible play uses: the common ones that are not `barred`."""

    def __init__(self, lexicon: Lexicon, barred: Callable[[str], bool]) -> None:
        usable = [word for word in lexicon.common if not barred(word)]
        spread = Counter(letter for word in lexicon.answers for letter in set(word))
        ranked = sorted(usable, key=lambda word: -sum(spread[letter] for letter in set(word)))
        self.index = WordIndex(lexicon.common)
        self.answers = self.index.set_of(lexicon.answers)
        self.usable = self.index.set_of(usable)
        self.good_openers = self.index.set_of(ranked[:GOOD_OPENERS])


def plausible_rows(
    rules: Rules, vocabulary: Vocabulary, secret: str, seed: int, *, needs_a_row: bool = False
) -> tuple[Row, ...]:
    """Play a game on this secret, and give the rows of one position in which it was still open."""
    dice = Random(seed)
    game, habits = _Game(rules, vocabulary, secret), _any_of(PLAYERS, dice)
    weights = [0 if needs_a_row else WEIGHT_OF_NO_ROWS]
    while len(game.rows) < rules.max_guesses - 1:
        word = game.next_word(habits, dice)
        if word == secret:
            if game.rows:
                break
            word = game.other_opener(dice)
        if word is None:
            break
        game.play(word)
        is_settled = (game.fitting & vocabulary.answers).bit_count() == 1
        weights.append(WEIGHT_OF_ONE_WORD if is_settled else WEIGHT_OF_A_ROW * len(game.rows))
    return tuple(game.rows[: _weighted(weights, dice)]) if game.rows else ()


class _Game:
    def __init__(self, rules: Rules, vocabulary: Vocabulary, secret: str) -> None:
        self._mode, self._vocabulary, self._secret = rules.mode, vocabulary, secret
        self._index = vocabulary.index
        self.rows: list[Row] = []
        self.fitting = self._untried = self._index.all
        self._legal = vocabulary.usable
        self._fitting_each_row: list[WordSet] = []

    def play(self, word: str) -> None:
        row = Row(word, score(word, self._secret))
        clues = Clues.of([row])
        self.rows.append(row)
        self._fitting_each_row.append(self._index.fitting(clues))
        self.fitting &= self._fitting_each_row[-1]
        self._untried &= self._index.without(word)
        if self._mode is Mode.HARD:
            self._legal &= self._index.using(clues)
        elif self._mode is Mode.STRICT:
            self._legal &= self.fitting

    def next_word(self, habits: Habits, dice: Random) -> str | None:
        """Choose a legal word. If there is none of the sort that was drawn, it is one that fits."""
        answers, anything = self._vocabulary.answers, self._index.all
        if self.rows:
            fitting, slips = self.fitting, self._forgetting_a_row(dice)
            sorts = [fitting & answers, fitting, self._untried, slips, anything]
            wanted = sorts[_weighted(habits, dice)]
        else:
            wanted = [self._vocabulary.good_openers, answers, anything][_weighted(OPENERS, dice)]
        return self._pick(wanted & self._legal or self.fitting & self._legal, dice)

    def other_opener(self, dice: Random) -> str | None:
        """Choose an opener that is not the secret, since a win at once leaves no position."""
        return self._pick(self._legal & ~self._index.set_of([self._secret]), dice)

    def _forgetting_a_row(self, dice: Random) -> WordSet:
        forgotten, words = _below(len(self.rows), dice), self._index.all
        for number, fitting in enumerate(self._fitting_each_row):
            words &= ~fitting if number == forgotten else fitting
        return words

    def _pick(self, words: WordSet, dice: Random) -> str | None:
        return self._index.word_at(words, _below(words.bit_count(), dice)) if words else None


def _below(limit: int, dice: Random) -> int:
    """Draw a whole number. Of `Random`'s methods, only `random` is the same in every Python."""
    return int(dice.random() * limit)


def _any_of(options: Sequence[T], dice: Random) -> T:
    return options[_below(len(options), dice)]


def _weighted(weights: Sequence[int], dice: Random) -> int:
    """Draw a place among these weights."""
    throw, place = _below(sum(weights), dice), 0
    while throw >= weights[place]:
        throw -= weights[place]
        place += 1
    return place
