"""The two ways to show a model the board: as text, or as a picture."""

from dataclasses import dataclass
from typing import Protocol

from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, FalseGreens, Row
from sixtries.game.notation import NOT_THE_SECRET, FeedbackFormat, clue_summary
from sixtries.game.rules import Rules
from sixtries.models.protocol import Json, Message, Picture
from sixtries.players.facts import example_word
from sixtries.players.pictures import board_picture, check_drawable, reading_schema, written_reading
from sixtries.players.views import UNSCORED, BoardView, GuessView, Pictured, RowView
from sixtries.players.wording import Framing, Wording


class Display(Protocol):
    """A display owns all that depends on how the board is shown, so that no level has to ask."""

    def check(self, rules: Rules) -> None:
        """Raise InputError if it cannot show the boards of these rules."""

    def instructions(self, rules: Rules) -> list[str]:
        """Return the paragraphs that it adds to the instructions."""

    def example(self, rules: Rules, asked: str, reply: str) -> list[Message]:
        """Return the two turns of an example with these texts."""

    def history(self, board: Board) -> str:
        """Return what a turn says of all the rows."""

    def feedback(self, board: Board) -> str:
        """Return what a turn says of the last row."""

    def pictures(self, board: Board) -> tuple[Picture, ...]:
        """Return the pictures that go with a turn."""

    def rows_to_retell(self, board: Board) -> tuple[Row, ...]:
        """Return the rows that a chat may open with, as if the model had played them."""

    def clues(self, board: Board) -> str:
        """Return the answer to a model that asks for a summary of the clues."""

    def guess_result(self, board: Board, assist: str) -> GuessView | Pictured:
        """Return the result of a tool that has just played the last row."""

    def board_result(self, board: Board, refused: str | None, assist: str) -> BoardView | Pictured:
        """Return the result of a tool that reads the board, where a `refused` word may stand."""

    def with_reading(self, board: Board, reasoning: str) -> str:
        """Return a reply's reasoning, after all that a model must first write of the board."""

    def schema(self, board: Board, turn: Message) -> Json | None:
        """Return what a constrained reply to this turn must hold beside its choice."""


def display_for(feedback: FeedbackFormat, wording: Wording, framing: Framing) -> Display:
    if feedback is FeedbackFormat.IMAGE:
        return PictureDisplay(wording)
    return TextDisplay(feedback, framing.row)


@dataclass(frozen=True)
class TextDisplay:
    """It writes each row's marks in one notation."""

    notation: FeedbackFormat
    row_name: str

    def check(self, rules: Rules) -> None:
        pass

    def instructions(self, rules: Rules) -> list[str]:
        return []

    def example(self, rules: Rules, asked: str, reply: str) -> list[Message]:
        return [Message("user", asked), Message("assistant", reply)]

    def history(self, board: Board) -> str:
        return "\n".join(
            f"{self.row_name} {number}: {self.notation.beside(row, board.rules.alphabet)}"
            for number, row in enumerate(board.rows, 1)
        )

    def feedback(self, board: Board) -> str:
        return self.notation.show(board.rows[-1], board.rules.alphabet) if board.rows else ""

    def pictures(self, board: Board) -> tuple[Picture, ...]:
        return ()

    def rows_to_retell(self, board: Board) -> tuple[Row, ...]:
        return board.rows

    def clues(self, board: Board) -> str:
        return f"The clues that you asked for:\n{clue_summary(board)}"

    def guess_result(self, board: Board, assist: str) -> GuessView:
        row = RowView(board.rows[-1].word, self.feedback(board), board.rules.alphabet)
        return GuessView(row, board.guesses_left, assist)

    def board_result(self, board: Board, refused: str | None, assist: str) -> BoardView:
        alphabet = board.rules.alphabet
        rows = [
            RowView(row.word, self.notation.show(row, alphabet), alphabet) for row in board.rows
        ]
        if refused is not None:
            rows.append(RowView(refused, UNSCORED * len(refused), alphabet))
        return BoardView(tuple(rows), assist)

    def with_reading(self, board: Board, reasoning: str) -> str:
        return reasoning

    def schema(self, board: Board, turn: Message) -> None:
        return None


@dataclass(frozen=True)
class PictureDisplay:
    """It draws the board, tells no row as text, and has the model write down what it read."""

    wording: Wording

    def check(self, rules: Rules) -> None:
        check_drawable(rules)

    def instructions(self, rules: Rules) -> list[str]:
        # The form has blanks, since a small model copies a filled line in place of reading.
        form = "READ: <word>" + " <colour>" * rules.length
        return [self.wording.how_to_read_a_picture.format(reading=form)]

    def example(self, rules: Rules, asked: str, reply: str) -> list[Message]:
        """The example gets a row to read, in all three colours."""
        colours = (ABSENT + CORRECT + PRESENT + ABSENT) * rules.length
        board = Board(rules, (Row(example_word(rules.lexicon), colours[: rules.length]),))
        return [
            Message("user", asked, pictures=self.pictures(board)),
            Message("assistant", self.with_reading(board, reply)),
        ]

    def history(self, board: Board) -> str:
        return self._caption(board) if board.rows else ""

    def feedback(self, board: Board) -> str:
        return self.history(board)

    def pictures(self, board: Board) -> tuple[Picture, ...]:
        return (board_picture(board),) if board.rows else ()

    def rows_to_retell(self, board: Board) -> tuple[Row, ...]:
        return ()

    def clues(self, board: Board) -> str:
        return "A board that is shown as a picture has no summary: read the picture."

    def guess_result(self, board: Board, assist: str) -> Pictured:
        return self.board_result(board, None, assist)

    def board_result(self, board: Board, refused: str | None, assist: str) -> Pictured:
        said = f"{self._caption(board)}\n{assist}".strip()
        return Pictured(said, board_picture(board, refused or ""))

    def with_reading(self, board: Board, reasoning: str) -> str:
        return f"{written_reading(board.rows)}\n{reasoning}".strip()

    def schema(self, board: Board, turn: Message) -> Json | None:
        return reading_schema(board) if turn.pictures else None

    def _caption(self, board: Board) -> str:
        caption = "The picture shows the board."
        if board.rows and isinstance(board.rows[-1], FalseGreens):
            caption += f" Its last row is green, {NOT_THE_SECRET}."
        return caption
