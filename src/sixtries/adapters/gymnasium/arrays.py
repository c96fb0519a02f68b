"""The rules on arrays, for many games at once. Tests hold them equal to those in `game`."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sixtries.game.feedback import ABSENT, CORRECT, PRESENT
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rules

MARKS = {ABSENT: 1, PRESENT: 2, CORRECT: 3}  # 0 is an empty tile, in letters and in marks

Array = NDArray[Any]
Observation = dict[str, Array]


class Spelling:
    """A lexicon's guesses as numbers. A batch of words has one row for each position."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.words = lexicon.guesses
        self.action = {word: number for number, word in enumerate(self.words)}
        codes = np.array(self.words).view(np.uint32).reshape(len(self.words), -1)
        alphabet, letters = np.unique(codes, return_inverse=True)
        self.alphabet = "".join(map(chr, alphabet))
        kind = np.min_scalar_type(len(alphabet))
        self.letters = np.ascontiguousarray((letters.reshape(codes.shape) + 1).T, kind)

    def observation_space(self, rules: Rules) -> spaces.Space[Any]:
        shape = (rules.max_guesses, rules.length)
        return spaces.Dict(
            letters=spaces.Box(0, len(self.alphabet), shape, self.letters.dtype.type),
            marks=spaces.Box(0, MARKS[CORRECT], shape, np.uint8),
        )

    @cached_property
    def every_word(self) -> Array:
        """Sets of words are rows of bits, as `np.packbits` makes them."""
        return np.packbits(np.ones(len(self.words), bool))

    def allowed_after(self, guesses: Array, marks: Array, mode: Mode) -> Array:
        """For each row, the set of words that hard or strict mode still allows."""
        placed, at_least = self._tables
        allowed = np.tile(self.every_word, (guesses.shape[1], 1))
        for position, (letter, mark) in enumerate(zip(guesses, marks, strict=True)):
            green, grey = mark == MARKS[CORRECT], mark == MARKS[ABSENT]
            found = ((guesses == letter) & (marks != MARKS[ABSENT])).sum(0)
            allowed &= at_least[letter, found]
            allowed[green] &= placed[position, letter[green]]
            if mode is Mode.STRICT:
                allowed[~green] &= ~placed[position, letter[~green]]
                allowed[grey] &= ~at_least[letter[grey], found[grey] + 1]
        return allowed

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        """The words by [position, letter], and by [letter, least count]."""
        length, placed, at_least = len(self.letters), [], []
        for letter in range(len(self.alphabet) + 1):
            here = self.letters == letter
            placed.append(np.packbits(here, axis=1))
            at_least.append(np.packbits(here.sum(0) >= np.arange(length + 2)[:, None], axis=1))
        return np.stack(placed, axis=1), np.stack(at_least)


spelling_of = lru_cache(maxsize=16)(Spelling)


def marks_for(guesses: Array, secrets: Array) -> Array:
    """A letter is yellow if the secret has more unmatched copies than the guess has to its left."""
    green = guesses == secrets
    rest = (~green).view(np.uint8)  # views, because NumPy converts booleans slowly
    unmatched, spare = guesses * rest, secrets * rest
    marks = np.empty(guesses.shape, np.uint8)
    for position, letter in enumerate(guesses):
        to_the_left = (unmatched[:position] == letter).view(np.uint8).sum(0, np.uint8)
        yellow = (spare == letter).view(np.uint8).sum(0, np.uint8) > to_the_left
        marks[position] = (yellow | green[position]).view(np.uint8)
    marks += green.view(np.uint8) + MARKS[ABSENT]
    return marks
