"""A board at the terminal: coloured tiles, a keyboard that shows what is known, and the prompt."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.padding import Padding
from rich.text import Text

from sixtries.formatting import counted, plain
from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, FalseGreens, Row
from sixtries.game.letters import PLAIN, Alphabet, key_rows, right_to_left
from sixtries.game.notation import NOT_THE_SECRET
from sixtries.game.rules import Rejection
from sixtries.report.terminal.screen import console, has_colour, safe

STYLES = {
    CORRECT: "bold bright_white on #3f8f46",
    PRESENT: "bold black on #e0bd3c",
    ABSENT: "bright_white on #5c6066",
}
# Without colour, brackets tell the tiles apart.
BRACKETS = {CORRECT: "[{}]", PRESENT: "({})", ABSENT: " {} "}
LIED = "* follows a tile that lied."
MISCOLOURED = "The colours are those that the player saw. * follows a tile that was wrong."
LEGEND = "[X] is in the right place, (X) is elsewhere in the word."

MOST_KEY_ROWS = 15

# Some terminals reorder right-to-left text, with the brackets and figures beside it, and others
# do not. The blank of Braille counts as a left-to-right letter, so nothing is moved across it.
# Unicode's own marks would not do: they take no cell, and terminals that reorder by cell skip them.
FENCE = "\u2800"


def tile(capital: str, mark: str, colour: bool) -> Text:
    shape = BRACKETS[ABSENT if colour else mark]
    return Text(shape.format(plain(capital)), style=STYLES[mark])


def tiles(
    row: Row, colour: bool = True, alphabet: Alphabet = PLAIN, wrong: Sequence[int] = ()
) -> Text:
    """Draw a row. A star follows the tile at each of the `wrong` places."""
    marked = zip(alphabet.capitals(row.word), row.feedback, strict=True)
    drawn = [tile(letter, mark, colour) for letter, mark in marked]
    if wrong:
        for place, each in enumerate(drawn):
            drawn[place] = Text.assemble(each, ("*", "bold red") if place in wrong else " ")
    if right_to_left(row.word):
        return _from_the_right(drawn)
    return Text("" if wrong else " ").join(drawn)


def _from_the_right(drawn: Sequence[Text]) -> Text:
    """The first tile stands on the right, whether or not the terminal reorders text."""
    return Text.assemble(FENCE, Text(FENCE).join(reversed(drawn)), FENCE)


def fenced(word: str) -> str:
    """A word that figures will follow, which a right-to-left one would otherwise draw before it."""
    return word + FENCE if right_to_left(word) else word


def grid(board: Board, colour: bool = True) -> Text:
    """The rows played, and empty ones for the next few guesses."""
    empty = Text(" ".join([" . "] * board.rules.length), style="dim")
    rows = [tiles(row, colour, board.rules.alphabet) for row in board.rows]
    if any(right_to_left(row.word) for row in board.rows):
        empty.pad_left(len(FENCE))
    return Text("\n").join(rows + [empty] * min(board.guesses_left, 9))


def keyboard(board: Board, colour: bool) -> Text:
    """Each letter in the best colour that it has had."""
    played = [pair for row in board.rows for pair in zip(row.word, row.feedback, strict=True)]
    marks = {c: m for best in (ABSENT, PRESENT, CORRECT) for c, m in played if m == best}

    def key(letter: str) -> Text:
        capital = board.rules.alphabet.capitals(letter)
        if letter not in marks:
            return safe(f" {capital} ")
        gone = marks[letter] == ABSENT and not colour
        return Text(" - ") if gone else tile(capital, marks[letter], colour)

    def line(letters: str) -> Text:
        keys = [key(letter) for letter in letters]
        return _from_the_right(keys) if right_to_left(letters) else Text("").join(keys)

    rows = key_rows(board.rules.lexicon.guesses)[-MOST_KEY_ROWS:]
    return Text("\n").join(Text(" " * indent) + line(row) for indent, row in enumerate(rows))


def ask_at_terminal(board: Board, rejection: Rejection | None) -> str | None:
    """Draw the position and read a guess. None once the game is over, or at the end of input.

    All goes to standard error, which leaves standard output to the result.
    """
    screen = console(stderr=True)
    colour = has_colour(screen)
    if rejection is not None:
        screen.print(safe(f"{rejection}. Try again.", "red"))
    else:
        if not board.rows and not colour:
            screen.print(LEGEND)
        indent = max(2, 17 - 2 * board.rules.length)
        screen.print(Padding(grid(board, colour), (1, 0, 1, indent), expand=False))
        if board.over:
            return None
        if board.rows and isinstance(board.rows[-1], FalseGreens):
            screen.print(f"All green, {NOT_THE_SECRET}.")
        if board.rules.solution(board) is not None:  # and each rung has its own number of lies
            screen.print(f"One word fits. Each row has {counted(board.rules.lies, 'lie')}.")
        if not board.rules.lies:  # or the keys would pass lies off as knowledge
            screen.print(keyboard(board, colour), "")
            screen.print()
    try:
        with _interruptible():
            while not (word := screen.input(_question(board)).strip()):
                pass
    except EOFError:
        screen.print()
        return None
    return word


def _question(board: Board) -> str:
    return f"Guess {len(board.rows) + 1} of {board.rules.max_guesses}: "


@contextmanager
def _interruptible() -> Iterator[None]:
    """An event loop defers Ctrl-C until its next turn, which never comes during `input`."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
