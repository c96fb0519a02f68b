"""What the commands that ask the engine have in common."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from sixtries.engine import DEFAULT_EFFORT, Engine
from sixtries.errors import InputError
from sixtries.game.board import MAX_ECHO
from sixtries.game.rules import Rules
from sixtries.game.typed_rows import read_feedback

MAX_PASTE = 100_000  # bytes

Typed = Annotated[str, Parameter(allow_leading_hyphen=True)]  # for `-`, and colours such as -y--g


@Parameter(name="*", group=Group("Search", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    effort: float = DEFAULT_EFFORT
    """The work allowed on one position, in about seconds of one core: 10, or inf for no limit."""
    threads: int | None = None
    """By default one for each core."""
    fresh: bool = False
    """Use neither the opening book nor the disk cache."""

    def engine(self, rules: Rules, must_win: bool = False) -> Engine:
        return Engine(
            rules,
            effort=self.effort,
            threads=self.threads,
            must_win=must_win,
            stored=not self.fresh,
        )


NO_SEARCH = SearchOptions()


def typed_text(arguments: Sequence[str]) -> str:
    """The arguments as one text, in which `-` stands for standard input."""
    for argument in arguments:
        if argument.startswith("-") and argument != "-" and not read_feedback(argument):
            raise InputError(f"unknown option {argument[:MAX_ECHO]}: see --help")
    return " ".join(_pasted() if argument == "-" else argument for argument in arguments)


def _pasted() -> str:
    # Squares that come through a pipe are UTF-8, whatever code page Windows would assume.
    return sys.stdin.buffer.read(MAX_PASTE).decode("utf-8", "replace")
