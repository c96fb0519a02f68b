"""Rows and boards as coloured tiles."""

from rich.text import Text

from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row
from sixtries.game.letters import capitals
from sixtries.report.screen import plain

STYLES = {
    CORRECT: "bold bright_white on #3f8f46",
    PRESENT: "bold black on #e0bd3c",
    ABSENT: "bright_white on #5c6066",
}
# Without colour, brackets tell the tiles apart.
BRACKETS = {CORRECT: "[{}]", PRESENT: "({})", ABSENT: " {} "}
LEGEND = "[X] is in the right place, (X) is elsewhere in the word."


def tile(letter: str, mark: str, colour: bool) -> Text:
    shape = BRACKETS[ABSENT if colour else mark]
    return Text(shape.format(plain(capitals(letter))), style=STYLES[mark])


def tiles(row: Row, colour: bool = True) -> Text:
    return Text(" ").join(tile(c, m, colour) for c, m in zip(row.word, row.feedback, strict=True))


def grid(board: Board, colour: bool = True) -> Text:
    """The rows played, and empty ones for the next few guesses."""
    empty = Text(" ".join([" . "] * board.rules.length), style="dim")
    rows = [tiles(row, colour) for row in board.rows] + [empty] * min(board.guesses_left, 9)
    return Text("\n").join(rows)
