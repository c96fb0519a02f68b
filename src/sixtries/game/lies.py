"""Wordle in which some tiles of every row lie. The idea is Fibble's."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from operator import ne
from pathlib import Path
from typing import ClassVar

from sixtries.errors import InputError
from sixtries.formatting import counted
from sixtries.game.clues import Clues
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row, not_winning, score
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, RowsSoFar, Rules

MARKS = (ABSENT, PRESENT, CORRECT)


@dataclass(frozen=True)
class LyingRules(Rules):
    """Unless a guess is the secret, exactly `lies` of its tiles are shown in a wrong colour.

    Every choice of those places and colours is equally likely. So all the words that fit are.
    """

    lies: int = 1

    mechanic: ClassVar[str] = "lies"
    template: ClassVar[Path] = Path(__file__).with_name("lies.jinja")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.lies <= self.length:
            raise InputError(f"a row can have 0 to {self.length} lies, not {self.lies}")
        if self.mode is not Mode.NORMAL:
            raise InputError(f"{self.mode} mode would bind a guess to colours that lie: drop one")

    def row(self, board: RowsSoFar, word: str, secret: str, seed: int = 0) -> Row:
        marks = list(score(word, secret))
        if word == secret:
            return Row(word, "".join(marks))
        # A hash as the dice, since `random` may draw otherwise in another version of Python.
        throw = hashlib.sha256(f"{seed} {secret} {len(board.rows)}".encode()).digest()
        dice, truthful = int.from_bytes(throw), list(range(self.length))
        for _ in range(self.lies):
            dice, choice = divmod(dice, 2 * len(truthful))
            place = truthful.pop(choice // 2)
            marks[place] = MARKS[(MARKS.index(marks[place]) + 1 + choice % 2) % 3]
        return not_winning(Row(word, "".join(marks)))

    def false_tiles(self, row: Row, secret: str) -> tuple[int, ...]:
        return lying_tiles(row, secret)

    def clues(self, board: RowsSoFar) -> Clues:
        """What all accepted words that fit agree on, since no one tile proves anything."""
        played = sorted({letter for row in board.rows for letter in row.word})
        return Clues.shared_by(self.fitting(board, self.lexicon.guesses), played)

    def fitting(self, board: RowsSoFar, words: Iterable[str]) -> tuple[str, ...]:
        if board.won:
            return tuple(word for word in words if word == board.rows[-1].word)
        return _fitting(tuple(words), board.rows, self.lies)

    def objections(self, board: RowsSoFar, word: str) -> list[str]:
        name = self.alphabet.capitals(word)
        if any(row.word == word for row in board.rows):
            return [f"{name} has been guessed"]
        needed = (len(lying_tiles(row, word)) for row in board.rows)
        return [
            f"For {name}, row {number} would have {counted(lies, 'lie')}, not {self.lies}"
            for number, lies in enumerate(needed, 1)
            if lies != self.lies
        ]


def rules_with(lies: int, lexicon: Lexicon, max_guesses: int, mode: Mode) -> Rules:
    """The rules with so many lies in a row. With none, those are the plain ones."""
    if lies:
        return LyingRules(lexicon, max_guesses, mode, lies)
    return Rules(lexicon, max_guesses, mode)


def lying_tiles(row: Row, secret: str) -> tuple[int, ...]:
    """The places, from 0, at which the row differs from its true colours."""
    pairs = zip(row.feedback, score(row.word, secret), strict=True)
    return tuple(place for place, (shown, true) in enumerate(pairs) if shown != true)


@lru_cache(maxsize=256)  # each row then sifts only what the rows before it left
def _fitting(words: tuple[str, ...], rows: tuple[Row, ...], lies: int) -> tuple[str, ...]:
    if not rows:
        return words
    guess, shown = rows[-1]
    return tuple(
        word
        for word in _fitting(words, rows[:-1], lies)
        if sum(map(ne, shown, score(guess, word))) == lies and word != guess
    )
