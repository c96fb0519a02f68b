"""What tools show of the board. Each view is clean text as a string, and raw JSON as data."""

from dataclasses import dataclass

from sixtries.game.board import Board
from sixtries.game.letters import capitals
from sixtries.players.prompting import assistance
from sixtries.players.settings import Settings

UNSCORED = "u"


@dataclass(frozen=True)
class RowView:
    word: str
    feedback: str

    def __str__(self) -> str:
        return f"{capitals(self.word)} -> {self.feedback}"


@dataclass(frozen=True)
class GuessView:
    """The last row alone: the model has had the others."""

    row: RowView
    guesses_left: int
    assist: str

    @classmethod
    def of(cls, board: Board, settings: Settings) -> "GuessView":
        row = RowView(board.rows[-1].word, settings.feedback.show(board.rows[-1]))
        return cls(row, board.guesses_left, assistance(board, settings.assist))

    def __str__(self) -> str:
        return f"{self.row}\nGuesses left: {self.guesses_left}\n{self.assist}".strip()


@dataclass(frozen=True)
class BoardView:
    """The rows as a page shows them, with no count of guesses and no verdict."""

    rows: tuple[RowView, ...]
    assist: str

    @classmethod
    def of(cls, board: Board, settings: Settings, refused: str | None) -> "BoardView":
        rows = [RowView(row.word, settings.feedback.show(row)) for row in board.rows]
        if refused is not None:
            rows.append(RowView(refused, UNSCORED * len(refused)))
        return cls(tuple(rows), assistance(board, settings.assist))

    def __str__(self) -> str:
        rows = "\n".join(f"Row {number}: {row}" for number, row in enumerate(self.rows, 1))
        return f"{rows or 'The board is empty.'}\n{self.assist}".strip()
