"""The best moves in the terminal: a hint, or an opening book."""

from collections.abc import Sequence

from rich.console import Console

from sixtries.engine import Move
from sixtries.engine.book import Book
from sixtries.formatting import counted
from sixtries.game.board import Board
from sixtries.game.letters import PLAIN, Alphabet
from sixtries.report.terminal.analysis import ESTIMATED, INEXACT, WIDENED, inexact_mark
from sixtries.report.terminal.board import fenced, tiles
from sixtries.report.terminal.screen import has_colour, safe, table

WORDS_SHOWN = 40


def print_hint(screen: Console, board: Board, moves: Sequence[Move]) -> None:
    for row in board.rows:
        screen.print(tiles(row, has_colour(screen), board.rules.alphabet))
    if board.rows:
        screen.print()
    words, source = board.candidates()
    if source in WIDENED:
        screen.print(WIDENED[source], style="yellow")
    shown = " ".join(map(board.rules.alphabet.written, words[:WORDS_SHOWN]))
    more = f" and {len(words) - WORDS_SHOWN:,} more" if len(words) > WORDS_SHOWN else ""
    left = safe(f"{counted(len(words), 'word')} left", "bold")
    screen.print(left + safe(f": {shown}{more}") if board.rows else left)
    screen.print()
    if moves[0].total is None:
        verdict = "can be forced" if moves[0].exact else "was found within the work limit"
        screen.print(f"No sure win {verdict}. Without --must-win, a loss costs one guess more.")
        return
    made = table("guess", "expected guesses", "total", "could win")
    for move in moves:
        mark = inexact_mark(move.exact)
        figures = f"{mark}{move.expected:.4f}", f"{mark}{round(move.total or 0, 2)}"
        name = safe(fenced(board.rules.alphabet.capitals(move.word)))
        made.add_row(name, *figures, "yes" if move.word in words else "")
    screen.print(made)
    if not all(move.exact for move in moves):
        screen.print(f"\n{ESTIMATED if board.rules.lies else INEXACT}", style="dim")


def print_book(screen: Console, book: Book, alphabet: Alphabet = PLAIN) -> None:
    if book.par is None:
        screen.print("No opener can force a win.")
        return
    screen.print(f"Par is {book.par:.4f} on {counted(book.answers, 'answer')}.\n", style="bold")
    made = table("opener", "expected guesses", "total")
    for word, total in book.best.items():
        name = safe(fenced(alphabet.capitals(word)))
        made.add_row(name, f"{(total or 0) / book.answers:.4f}", str(total))
    screen.print(made)
    screen.print(f"\nThe book holds {counted(len(book.openers), 'opener')}.")
