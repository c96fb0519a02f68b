"""A position: the rules and the rows so far. It never knows the secret."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from sixtries.game.clues import Clue, Clues
from sixtries.game.feedback import Row
from sixtries.game.letters import times
from sixtries.game.rules import Mode, Rejection, RejectionKind, Rules

MAX_ECHO = 40  # characters of a refused guess that are repeated back


class Outcome(StrEnum):
    WON = "won"
    LOST = "lost"
    FORFEITED = "forfeited"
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
        return self.rows[-1].won if self.rows else False

    @property
    def guesses_left(self) -> int:
        return self.rules.max_guesses - len(self.rows)

    @property
    def over(self) -> bool:
        return len(self.rows) >= self.rules.max_guesses or self.won

    @property
    def outcome(self) -> Outcome:
        """How the game ends if play stops here."""
        return Outcome.WON if self.won else Outcome.LOST if self.over else Outcome.FORFEITED

    @cached_property
    def clues(self) -> Clues:
        return Clues.of(self.rows)

    def _repr_svg_(self) -> str:
        from sixtries.game.picture import board_svg  # few boards are ever drawn

        return board_svg(self.rows, self.rules)

    def after(self, row: Row) -> "Board":
        return Board(self.rules, (*self.rows, row))

    def candidates(self) -> Candidates:
        """The answers that fit; failing those the common words, then all accepted words."""
        lexicon = self.rules.lexicon
        if words := self.clues.fitting(lexicon.answers):
            return Candidates(words, WordList.ANSWERS)
        if words := self.clues.fitting(lexicon.common):
            return Candidates(words, WordList.COMMON)
        return Candidates(self.clues.fitting(lexicon.guesses), WordList.ACCEPTED)

    def refusal(self, word: str) -> Rejection | None:
        """Why this lower-case word cannot be played here, or None if it can."""
        rules = self.rules
        if word in rules.lexicon.accepted and (not self.rows or rules.mode is Mode.NORMAL):
            return None
        if len(word) != rules.length:
            return Rejection(
                RejectionKind.WRONG_LENGTH,
                word[:MAX_ECHO],
                "Not enough letters" if len(word) < rules.length else "Too many letters",
                f"it has {len(word)} and must have {rules.length}",
            )
        if word not in rules.lexicon.accepted:
            return Rejection(RejectionKind.NOT_A_WORD, word, "Not in word list")
        for breach in self.clues.breaches(word):
            if rules.mode is Mode.STRICT or breach.clue in (Clue.CORRECT, Clue.AT_LEAST):
                repeated = breach.clue is Clue.AT_LEAST and breach.number > 1
                detail = f"at least {times(breach.number)}" if repeated else ""
                return Rejection(RejectionKind.BREAKS_HARD_MODE, word, str(breach), detail)
        return None
