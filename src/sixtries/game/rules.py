"""The settings of a game, and the reasons for which it refuses a guess."""

from dataclasses import dataclass, field
from enum import StrEnum

from sixtries.errors import InputError, choice
from sixtries.game.letters import capitals
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.limits import MAX_GUESSES, check_at_most

REJECTION_LIMIT = 10  # by default, the rejection that forfeits a game


class Mode(StrEnum):
    NORMAL = "normal"  # any accepted word
    HARD = "hard"  # the NYT rule: greens stay in place, and found letters are used again
    STRICT = "strict"  # the guess fits all feedback, so that it could be the secret


@dataclass(frozen=True)
class Rules:
    lexicon: Lexicon = field(default_factory=load_lexicon)
    max_guesses: int = 6
    mode: Mode = Mode.NORMAL

    def __post_init__(self) -> None:
        if self.max_guesses < 1:
            raise InputError(f"the guess limit must be 1 or more, not {self.max_guesses}")
        check_at_most(MAX_GUESSES, max_guesses=self.max_guesses)
        object.__setattr__(self, "mode", choice(Mode, "mode", self.mode))

    @property
    def length(self) -> int:
        return self.lexicon.length


class RejectionKind(StrEnum):
    WRONG_LENGTH = "wrong_length"
    NOT_A_WORD = "not_a_word"
    BREAKS_HARD_MODE = "breaks_hard_mode"
    UNPARSABLE = "unparsable"


@dataclass(frozen=True)
class Rejection:
    """A refused guess, which costs no turn. As a string it says what was read and why it failed."""

    kind: RejectionKind
    read: str
    reason: str  # in the NYT's words where it has any
    detail: str = ""

    def __str__(self) -> str:
        why = f"{self.reason} ({self.detail})" if self.detail else self.reason
        if self.kind is RejectionKind.UNPARSABLE:
            return f'No guess could be read in "{self.read}": {why}' if self.read else why
        return f"{capitals(self.read)} was rejected: {why}"
