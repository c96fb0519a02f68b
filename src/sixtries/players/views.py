"""The board in a tool's result. A model gets a view's fields as JSON, or its `str` as text."""

from dataclasses import InitVar, dataclass
from typing import NamedTuple

from sixtries.game.letters import Alphabet
from sixtries.models.protocol import Picture

UNSCORED = "u"  # the mark of each letter of a refused word


@dataclass
class RowView:
    word: str
    feedback: str
    alphabet: InitVar[Alphabet]  # no field, since a model would get it

    def __post_init__(self, alphabet: Alphabet) -> None:
        self._shown = alphabet.capitals(self.word)

    def __str__(self) -> str:
        return f"{self._shown} -> {self.feedback}"


@dataclass(frozen=True)
class GuessView:
    """It holds the last row alone, since the model has had the others."""

    row: RowView
    guesses_left: int
    assist: str

    def __str__(self) -> str:
        return f"{self.row}\nGuesses left: {self.guesses_left}\n{self.assist}".strip()


@dataclass(frozen=True)
class BoardView:
    """It holds the rows as a page shows them, with no count of guesses and no verdict."""

    rows: tuple[RowView, ...]
    assist: str

    def __str__(self) -> str:
        rows = "\n".join(f"Row {number}: {row}" for number, row in enumerate(self.rows, 1))
        return f"{rows or 'The board is empty.'}\n{self.assist}".strip()


class Pictured(NamedTuple):
    """A tool's result that comes with a picture."""

    text: str
    picture: Picture
