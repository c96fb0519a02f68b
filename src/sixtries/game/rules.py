"""The rules of a game: what it accepts, what a guess shows, what fits and what wins."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar, Protocol

from sixtries.errors import InputError, choice
from sixtries.game.clues import Clue, Clues
from sixtries.game.feedback import ABSENT, Row, score
from sixtries.game.letters import Alphabet, capitals, times
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.limits import MAX_GUESSES, check_at_most

REJECTION_LIMIT = 10  # by default, the rejection that forfeits a game
MAX_ECHO = 40  # characters of a refused guess that are repeated back


class Mode(StrEnum):
    NORMAL = "normal"  # any accepted word
    HARD = "hard"  # the NYT rule: greens stay in place, and found letters are used again
    STRICT = "strict"  # the guess fits all feedback, so that it could be the secret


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
    shown: str = ""  # what was read, in capitals, if its alphabet has its own

    def __str__(self) -> str:
        why = f"{self.reason} ({self.detail})" if self.detail else self.reason
        if self.kind is RejectionKind.UNPARSABLE:
            return f'No guess could be read in "{self.read}": {why}' if self.read else why
        return f"{self.shown or capitals(self.read)} was rejected: {why}"


class RowsSoFar(Protocol):
    """What the rules read of a `Board`."""

    @property
    def rows(self) -> tuple[Row, ...]: ...

    @property
    def clues(self) -> Clues: ...

    @property
    def won(self) -> bool: ...


@dataclass(frozen=True)
class Rules:
    """Plain Wordle, with its settings.

    Every subclass is another *mechanic*, which overrides the methods and may add fields. Defining
    it registers it, under its `mechanic` or else its class's name. A run stores that name and
    those fields, and makes the rules again from them.
    """

    lexicon: Lexicon = field(default_factory=load_lexicon)
    max_guesses: int = 6
    mode: Mode = Mode.NORMAL
    lies: int = field(default=0, init=False, repr=False)  # tiles of a row that show a wrong colour

    mechanic: ClassVar[str] = "wordle"
    # How every prompt states the rules. Runs hold its checksum, so even a space matters.
    template: ClassVar[Path] = Path(__file__).with_name("rules.jinja")

    def __init_subclass__(cls) -> None:
        cls.mechanic = vars(cls).get("mechanic", cls.__name__)
        known = _MECHANICS.get(cls.mechanic, cls)
        # A notebook that runs its cell again defines the same class again.
        if (known.__module__, known.__qualname__) != (cls.__module__, cls.__qualname__):
            raise InputError(
                f"{known.__module__} has a mechanic called {cls.mechanic}: "
                f'give {cls.__name__} another name, as in mechanic = "mine"'
            )
        _MECHANICS[cls.mechanic] = cls

    def __post_init__(self) -> None:
        if self.max_guesses < 1:
            raise InputError(f"the guess limit must be 1 or more, not {self.max_guesses}")
        check_at_most(MAX_GUESSES, max_guesses=self.max_guesses)
        object.__setattr__(self, "mode", choice(Mode, "mode", self.mode))

    @property
    def length(self) -> int:
        return self.lexicon.length

    @property
    def alphabet(self) -> Alphabet:
        return self.lexicon.alphabet

    @property
    def is_plain(self) -> bool:
        """Whether this is Wordle's own mechanic, in whatever mode and with whatever words."""
        return type(self) is Rules

    def options(self) -> dict[str, Any]:
        """The values of the fields that this mechanic adds."""
        added = (each for each in fields(self) if each.init and each.name not in _SHARED_FIELDS)
        return {each.name: getattr(self, each.name) for each in added}

    def same_but_for_weights(self, other: "Rules") -> bool:
        ours, theirs = self.lexicon, other.lexicon
        same_words = ours.has_words_of(theirs) and ours.alphabet == theirs.alphabet
        return same_words and replace(other, lexicon=ours) == self

    def facts(self) -> dict[str, object]:
        """The names that `template` can use, beside those of the three marks."""
        return {
            "length": self.length,
            "max_guesses": self.max_guesses,
            "mode": self.mode,
            "lies": self.lies,
            "english": self.lexicon.has_shipped_words,
            "common": self.lexicon.plain_answers,
            **self.options(),
        }

    def row(self, board: RowsSoFar, word: str, secret: str, seed: int = 0) -> Row:
        """What an accepted guess shows on this board. The game's seed fixes any chance in that."""
        return Row(word, score(word, secret))

    def wins(self, row: Row) -> bool:
        return ABSENT not in row.feedback and row.won  # the first test settles most rows

    def false_tiles(self, row: Row, secret: str) -> tuple[int, ...]:
        """The places, from 0, at which these rules made the row lie about the secret."""
        return ()

    def clues(self, board: RowsSoFar) -> Clues:
        """What the rows prove about the secret."""
        return Clues.of(board.rows)

    def fitting(self, board: RowsSoFar, words: Iterable[str]) -> tuple[str, ...]:
        """Those of the words that can still be the secret, in their order."""
        return board.clues.fitting(words)

    def solution(self, board: RowsSoFar) -> str | None:
        """The word to play, under rules that leave no choice of it. None is left to an engine."""
        return None

    def objections(self, board: RowsSoFar, word: str) -> list[str]:
        """Why the word cannot be the secret, a sentence a reason. It is empty if the word fits."""
        if self.is_plain:
            return [breach.told(self.alphabet) for breach in board.clues.breaches(word)]
        fits = self.fitting(board, [word])
        return [] if fits else [f"{self.alphabet.capitals(word)} does not fit the rows"]

    def refusal(self, board: RowsSoFar, word: str) -> Rejection | None:
        """Why this lower-case word cannot be played on this board, or None if it can."""
        if word not in self.lexicon.accepted:
            if len(word) == self.length:
                return self._refused(RejectionKind.NOT_A_WORD, word, "Not in word list")
            reason = "Not enough letters" if len(word) < self.length else "Too many letters"
            detail = f"it has {len(word)} and must have {self.length}"
            return self._refused(RejectionKind.WRONG_LENGTH, word[:MAX_ECHO], reason, detail)
        if not board.rows or self.mode is Mode.NORMAL:
            return None
        for breach in board.clues.breaches(word):
            if self.mode is Mode.STRICT or breach.clue in (Clue.CORRECT, Clue.AT_LEAST):
                repeated = breach.clue is Clue.AT_LEAST and breach.number > 1
                detail = f"at least {times(breach.number)}" if repeated else ""
                reason = breach.told(self.alphabet)
                return self._refused(RejectionKind.BREAKS_HARD_MODE, word, reason, detail)
        return None

    def _refused(self, kind: RejectionKind, word: str, reason: str, detail: str = "") -> Rejection:
        shown = self.alphabet.capitals(word) if self.alphabet.turkish else ""
        return Rejection(kind, word, reason, detail, shown)


_SHARED_FIELDS = ("lexicon", "max_guesses", "mode")
_MECHANICS: dict[str, type[Rules]] = {Rules.mechanic: Rules}


def find_mechanic(name: str) -> type[Rules]:
    """The class that is registered under this name."""
    if name not in _MECHANICS:
        cure = "import the module that defines it first, from Python"
        raise InputError(f"the mechanic {name!r} is none of {', '.join(_MECHANICS)}: {cure}")
    return _MECHANICS[name]
