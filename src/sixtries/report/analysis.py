"""The engine's answers in the terminal: a hint, a graded game, an opening book."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from sixtries.engine import Move
from sixtries.engine.book import Book
from sixtries.game.board import Board, WordList
from sixtries.game.feedback import Row
from sixtries.game.letters import capitals
from sixtries.report.screen import has_colour, safe, table
from sixtries.report.tiles import tiles
from sixtries.review.figures import counted, in_words, signed
from sixtries.review.grades import GradedGame, GradedMove, Label

WORDS_SHOWN = 40
INEXACT = (
    "~ marks the best found within the work limit, not proven. A higher --effort may prove it."
)
WIDENED = {
    WordList.COMMON: "No word of the answer list fits, so common words are counted in its place.",
    WordList.ACCEPTED: "No answer or common word fits, so all accepted words are counted.",
}
LABEL_STYLES = {
    Label.BEST: "bold green",
    Label.GOOD: "green",
    Label.INACCURACY: "yellow",
    Label.MISTAKE: "red",
    Label.BLUNDER: "bold red",
}


def print_hint(screen: Console, board: Board, moves: Sequence[Move]) -> None:
    for row in board.rows:
        screen.print(tiles(row, has_colour(screen)))
    if board.rows:
        screen.print()
    words, source = board.candidates()
    if source in WIDENED:
        screen.print(WIDENED[source], style="yellow")
    shown = " ".join(words[:WORDS_SHOWN])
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
        mark = _mark(move.exact)
        figures = f"{mark}{move.expected:.4f}", f"{mark}{move.total}"
        made.add_row(safe(capitals(move.word)), *figures, "yes" if move.word in words else "")
    screen.print(made)
    if not all(move.exact for move in moves):
        screen.print(f"\n{INEXACT}", style="dim")


def print_review(screen: Console, board: Board, game: GradedGame) -> None:
    made = table("guess", "words left", "loss", "luck")
    made.columns[0].no_wrap = True
    for header in ("grade", "better", "faults"):
        made.add_column(header, overflow="fold")
    for move in game.moves:
        made.add_row(tiles(Row(move.guess, move.feedback), has_colour(screen)), *_cells(move))
    screen.print(made)
    screen.print()
    print_sum(screen, game, stopped=not board.over)


def print_sum(screen: Console, game: GradedGame, *, stopped: bool) -> None:
    """The game as par + loss - luck, and what must be known to read that."""
    if stopped:
        stopping = f"{_mark(game.value_exact)}{game.forfeit_loss:.2f}"
        screen.print(f"The game stops short, so it counts as given up, which loses {stopping}.")
    mark, sign = _mark(game.exact), "-" if game.luck >= 0 else "+"
    sum_ = f"par {mark}{game.par:.2f} + loss {mark}{game.loss:.2f}"
    luck = f"{sign} {'luck' if sign == '-' else 'bad luck'} {mark}{abs(game.luck):.2f}"
    screen.print(f"{sum_} {luck} = score {game.score}", style="bold")
    if game.off_list:
        screen.print(
            "The secret is not on the answer list, and that surprise counts as luck.",
            style="yellow",
        )
    for source in dict.fromkeys(move.source for move in game.moves):
        if source in WIDENED:
            first = next(n for n, move in enumerate(game.moves, 1) if move.source is source)
            screen.print(f"From guess {first}: {WIDENED[source]}", style="yellow")
    if not game.exact:
        screen.print(INEXACT, style="dim")


def _cells(move: GradedMove) -> list[Text]:
    mark = _mark(move.exact)
    return [
        Text(
            f"{move.candidates:,} > {move.remaining:,}"
            if move.remaining
            else f"{move.candidates:,}"
        ),
        Text(f"{mark}{move.loss:.2f}"),
        Text(mark + signed(move.luck)),
        Text(mark + move.label, style=LABEL_STYLES[move.label]),
        safe("" if move.best == move.guess else capitals(move.best)),
        Text(", ".join(map(in_words, move.faults)), style="dim"),
    ]


def print_book(screen: Console, book: Book) -> None:
    if book.par is None:
        screen.print("No opener can force a win.")
        return
    screen.print(f"Par is {book.par:.4f} on {counted(book.answers, 'answer')}.\n", style="bold")
    made = table("opener", "expected guesses", "total")
    for word, total in book.best.items():
        made.add_row(safe(capitals(word)), f"{(total or 0) / book.answers:.4f}", str(total))
    screen.print(made)
    screen.print(f"\nThe book holds {counted(len(book.openers), 'opener')}.")


def _mark(exact: bool) -> str:
    return "" if exact else "~"
