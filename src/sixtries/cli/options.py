"""Options that mean the same in every command."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from sixtries.game.rules import Mode
from sixtries.game.variants import DEFAULT, Variant, variant
from sixtries.game.wordfile import read_words

RayOption = Annotated[
    str | None,
    Parameter(help="Work on Ray: at this address, or with none at RAY_ADDRESS or on this machine."),
]
JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON document.")]


@Parameter(name="*", group=Group("Rules", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    variant: str | None = None
    """Wordle-v0, or that with -hardcore, -long or -long-hardcore."""
    length: int | None = None
    """Letters in a word, 4 to 11."""
    max_guesses: int | None = None
    """The guess limit."""
    mode: Mode | None = None
    """hard is the NYT rule; in strict a guess must fit all feedback."""
    lexicon: str | None = None
    """nyt, original or english."""
    answers: Path | None = None
    """Your own list of possible secrets."""
    guesses: Path | None = None
    """Your own list of accepted guesses."""

    def resolve(self, salt: str = "") -> Variant:
        answers = read_words(self.answers, self.length) if self.answers else None
        length = len(answers[0]) if answers else self.length
        guesses = read_words(self.guesses, length) if self.guesses else None
        return variant(
            self.variant or DEFAULT,
            length=len(guesses[0]) if guesses else length,
            max_guesses=self.max_guesses,
            mode=self.mode,
            lexicon=self.lexicon,
            answers=answers,
            guesses=guesses,
            salt=salt,
        )

    def chosen(self, salt: str = "") -> list[Variant]:
        """The one variant that the options name, or none if no option was given."""
        return [] if self == RuleOptions() and not salt else [self.resolve(salt)]


@Parameter(name="*", group=Group("Tasks", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    split: str | None = None
    """test (the default), train, test-full, train-full, all or gpt4-2023."""
    secrets: Path | None = None
    """A file of your own secrets, in place of a split."""
    limit: int | None = None
    """Only the first so many tasks."""
    salt: str = ""
    """Reshuffle the secrets into a private set."""


NO_RULES, NO_TASKS = RuleOptions(), TaskOptions()


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
