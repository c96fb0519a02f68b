"""Clues are what the rows on a board prove about the secret."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sixtries.game.feedback import ABSENT, CORRECT, Row
from sixtries.game.letters import PLAIN, Alphabet, ordinal, times


class Clue(StrEnum):
    CORRECT = "correct"  # a green letter stays in place
    AT_LEAST = "at_least"  # a letter occurs as often as it was green or yellow
    AT_MOST = "at_most"  # a grey letter occurs no more often than that
    NOT_HERE = "not_here"  # a letter is not where it was yellow or grey


class Breach(NamedTuple):
    """A breach is a clue that a word goes against. `number` is a position from 0, or a count."""

    clue: Clue
    letter: str
    number: int

    def __str__(self) -> str:
        return self.told(PLAIN)

    def told(self, alphabet: Alphabet) -> str:
        """Say what a guess must do to keep to the clue."""
        letter = alphabet.capitals(self.letter)
        match self.clue:
            case Clue.CORRECT:
                return f"{ordinal(self.number)} letter must be {letter}"
            case Clue.AT_LEAST:
                return f"Guess must contain {letter}"
            case Clue.AT_MOST if self.number:
                return f"Guess must contain {letter} only {times(self.number)}"
            case Clue.AT_MOST:
                return f"Guess must not contain {letter}"
            case Clue.NOT_HERE:
                return f"{ordinal(self.number)} letter must not be {letter}"


@dataclass(frozen=True)
class Clues:
    """A word breaks none of these exactly when it would have given every row its feedback."""

    correct: frozenset[tuple[int, str]]
    not_here: frozenset[tuple[int, str]]
    at_least: Mapping[str, int]
    at_most: Mapping[str, int]

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Clues":
        """Gather the clues of these rows, whose colours are taken to be true."""
        correct: set[tuple[int, str]] = set()
        not_here: set[tuple[int, str]] = set()
        at_least: dict[str, int] = {}
        at_most: dict[str, int] = {}
        for row in rows:
            tiles = list(zip(row.word, row.feedback, strict=True))
            found = [letter for letter, mark in tiles if mark != ABSENT]
            for letter in found:
                at_least[letter] = max(found.count(letter), at_least.get(letter, 0))
            for position, (letter, mark) in enumerate(tiles):
                if mark == CORRECT:
                    correct.add((position, letter))
                else:
                    not_here.add((position, letter))
                if mark == ABSENT:
                    count = found.count(letter)
                    at_most[letter] = min(count, at_most.get(letter, count))
        return cls(frozenset(correct), frozenset(not_here), at_least, at_most)

    @classmethod
    def shared_by(cls, words: Sequence[str], letters: Iterable[str]) -> "Clues":
        """Gather what is true of these letters in all the words. Other words may fit it too."""
        at_least: dict[str, int] = {}
        at_most: dict[str, int] = {}
        for letter in letters:
            counts = {word.count(letter) for word in words}
            if counts and min(counts) > 0:
                at_least[letter] = min(counts)
            if len(counts) == 1:
                at_most[letter] = max(counts)
        correct: set[tuple[int, str]] = set()
        not_here: set[tuple[int, str]] = set()
        for position, column in enumerate(zip(*words, strict=True)):
            seen = set(column)
            if len(seen) == 1:
                correct.add((position, column[0]))
            not_here.update((position, letter) for letter in at_least if letter not in seen)
        return cls(frozenset(correct), frozenset(not_here), at_least, at_most)

    def breaches(self, word: str) -> Iterator[Breach]:
        """Yield every clue that the word breaks, those of hard mode first."""
        for position, letter in sorted(self.correct):
            if word[position] != letter:
                yield Breach(Clue.CORRECT, letter, position)
        for letter, count in self.at_least.items():
            if word.count(letter) < count:
                yield Breach(Clue.AT_LEAST, letter, count)
        for letter, count in self.at_most.items():
            if word.count(letter) > count:
                yield Breach(Clue.AT_MOST, letter, count)
        for position, letter in enumerate(word):
            if (position, letter) in self.not_here and self.at_most.get(letter) != 0:
                yield Breach(Clue.NOT_HERE, letter, position)

    def fitting(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return the words that break no clue, in their order."""
        # One pass of a regular expression drops nearly all words at the speed of C.
        absent = "".join(letter for letter, count in self.at_most.items() if count == 0)
        if absent:
            words = filter(re.compile(f"[^{re.escape(absent)}]*").fullmatch, words)
        for position, letter in self.correct:
            words = [word for word in words if word[position] == letter]
        for letter, count in self.at_least.items():
            most = self.at_most.get(letter, sys.maxsize)
            words = [word for word in words if count <= word.count(letter) <= most]
        for position, letter in self.not_here:
            words = [word for word in words if word[position] != letter]
        return tuple(words)
