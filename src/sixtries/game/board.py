"""A position: the rules and the rows so far. It never knows the secret."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from sixtries.game.clues import Clues
from sixtries.game.feedback import Row
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Rejection, Rules
from sixtries.game.svg import board_svg
from sixtries.game.word_sets import WordIndex


class Outcome(StrEnum):
    WON = "won"
    LOST = "lost"
    FORFEITED = "forfeited"
    ANSWERED = "answered"  # a puzzle's move was made, which only the engine can judge
    ERRORED = "errored"  # the provider or host failed; never scored as play


class WordList(StrEnum):
    """Where candidates come from. Real daily answers can be off the answer list."""

    ANSWERS = "answers"
    COMMON = "common"
    ACCEPTED = "accepted"


class Candidates(NamedTuple):
    words: tuple[str, ...]
    source: WordList


@dataclass(frozen=True)
class Board:
    rules: Rules
    rows: tuple[Row, ...] = ()

    @property
    def won(self) -> bool:
        return self.rules.wins(self.rows[-1]) if self.rows else False

    @property
    def guesses_left(self) -> int:
        return self.rules.max_guesses - len(self.rows)

    @property
    def over(self) -> bool:
        rows, rules = self.rows, self.rules
        return len(rows) >= rules.max_guesses or (len(rows) > 0 and rules.wins(rows[-1]))

    @property
    def outcome(self) -> Outcome:
        """How the game ends if play stops here."""
        if self.won:
            return Outcome.WON
        return Outcome.LOST if self.over else Outcome.FORFEITED

    @cached_property
    def clues(self) -> Clues:
        return self.rules.clues(self)

    def _repr_svg_(self) -> str:
        return board_svg(self.rows, self.rules)

    def after(self, row: Row) -> "Board":
        return Board(self.rules, self.rows + (row,))  # noqa: RUF005

    def fitting(self, words: Iterable[str]) -> tuple[str, ...]:
        return self.rules.fitting(self, words)

    def candidates(self) -> Candidates:
        """The answers that fit; failing those the common words, then all accepted words."""
        return _candidates(self)

    def objections(self, word: str) -> list[str]:
        """Why the word cannot be the secret, a sentence a reason. It is empty if the word fits."""
        return self.rules.objections(self, word)

    def refusal(self, word: str) -> Rejection | None:
        """Why this lower-case word cannot be played here, or None if it can."""
        return self.rules.refusal(self, word)


@lru_cache(maxsize=512)  # boards are small, and grading asks each many times
def _candidates(board: Board) -> Candidates:
    lexicon = board.rules.lexicon
    if board.rules.is_plain:
        index = _index_of(lexicon)
        answers = index.words_in(index.fitting(board.clues))
    else:
        answers = board.fitting(lexicon.answers)
    if answers:
        return Candidates(answers, WordList.ANSWERS)
    common = board.fitting(lexicon.common)
    if common:
        return Candidates(common, WordList.COMMON)
    return Candidates(board.fitting(lexicon.guesses), WordList.ACCEPTED)


@lru_cache(maxsize=16)
def _index_of(lexicon: Lexicon) -> WordIndex:
    return WordIndex(lexicon.answers)
