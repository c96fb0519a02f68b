"""A game at the terminal: the board, a keyboard that shows what is known, and the prompt."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.padding import Padding
from rich.text import Text

from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT
from sixtries.game.letters import capitals, key_rows
from sixtries.game.rules import Rejection
from sixtries.report.screen import console, has_colour, safe
from sixtries.report.tiles import LEGEND, grid, tile

MOST_KEY_ROWS = 15


def keyboard(board: Board, colour: bool) -> Text:
    """Each letter in the best colour that it has had."""
    played = [pair for row in board.rows for pair in zip(row.word, row.feedback, strict=True)]
    marks = {c: m for best in (ABSENT, PRESENT, CORRECT) for c, m in played if m == best}

    def key(letter: str) -> Text:
        if letter not in marks:
            return safe(f" {capitals(letter)} ")
        gone = marks[letter] == ABSENT and not colour
        return Text(" - ") if gone else tile(letter, marks[letter], colour)

    rows = key_rows(board.rules.lexicon.guesses)[-MOST_KEY_ROWS:]
    return Text("\n").join(Text(" " * i) + Text("").join(map(key, r)) for i, r in enumerate(rows))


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
