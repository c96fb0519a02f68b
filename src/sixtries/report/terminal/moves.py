"""The best moves in the terminal: a hint, or an opening book."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sixtries.engine import Move
from sixtries.engine.book import Book
from sixtries.formatting import counted, percent
from sixtries.game.board import Board
from sixtries.game.letters import PLAIN, Alphabet
from sixtries.report.terminal.analysis import ESTIMATED, INEXACT, WIDENED, inexact_mark
from sixtries.report.terminal.board import fenced, tiles
from sixtries.report.terminal.screen import has_colour, safe, table
from sixtries.review.familiar import Substitute
from sixtries.review.grades import GradedGame

WORDS_SHOWN = 40


def print_hint(
    screen: Console, board: Board, moves: Sequence[Move], substitute: Substitute | None = None
) -> None:
    for row in board.rows:
        screen.print(tiles(row, has_colour(screen), board.rules.alphabet))
    if board.rows:
        screen.print()
    words, source = board.candidates()
    if source in WIDENED:
        screen.print(WIDENED[source], style="yellow")
    lexicon = board.rules.lexicon
    weights = lexicon.by_weight(words)
    left = safe(f"{counted(len(words), 'word')} left", "bold")
    screen.print(left + safe(f": {_listed(weights, lexicon.alphabet)}") if board.rows else left)
    screen.print()
    if moves[0].total is None:
        verdict = "can be forced" if moves[0].exact else "was found within the work limit"
        screen.print(f"No sure win {verdict}. Without --must-win, a loss costs one guess more.")
        return
    if lexicon.is_weighted:
        screen.print(_moves_with_chances(moves, weights, lexicon.alphabet))
    else:
        screen.print(_moves_with_totals(moves, words, lexicon.alphabet))
    if substitute is not None:
        screen.print(f"\nThe best everyday word is {_with_cost(substitute, moves[0].word)}.")
    if not all(move.exact for move in moves) or (substitute and not substitute.exact):
        screen.print(f"\n{ESTIMATED if board.rules.lies else INEXACT}", style="dim")


def print_substitutes(
    screen: Console, end: Board, game: GradedGame, substitutes: Sequence[Substitute | None]
) -> None:
    """Name the everyday word for each move of a review whose better word is obscure."""
    first = len(end.rows) - len(game.moves) + 1  # given rows are counted
    for number, (move, substitute) in enumerate(zip(game.moves, substitutes, strict=True), first):
        if substitute is not None:
            word = _with_cost(substitute, move.fair_best if move.excused else move.best)
            screen.print(f"For guess {number} the best everyday word was {word}.", style="dim")


def _with_cost(substitute: Substitute, best: str) -> str:
    word, mark = substitute.guess.upper(), inexact_mark(substitute.exact)
    if substitute.loss == 0 and substitute.exact:
        return f"{word}, as good as {best.upper()}"
    return f"{word}, {mark}{substitute.loss:.3f} guesses behind {best.upper()}"


def _listed(weights: Mapping[str, int], alphabet: Alphabet) -> str:
    """List the first of the words. If their chances differ, each run of equal ones has its own."""
    whole, uneven = sum(weights.values()), len(set(weights.values())) > 1
    runs = []
    for weight, words in groupby(list(weights)[:WORDS_SHOWN], weights.__getitem__):
        written = [alphabet.written(word) for word in words]
        if uneven:
            written.append(f"({_chance(weight / whole)}{' each' if len(written) > 1 else ''})")
        runs.append(" ".join(written))
    more = f" and {len(weights) - WORDS_SHOWN:,} more" if len(weights) > WORDS_SHOWN else ""
    return ", ".join(runs) + more


def _chance(share: float) -> str:
    if share < 0.0001:
        return "under 0.01%"
    return f"{100 * share:.2g}%" if share < 0.1 else percent(share)


def _moves_with_totals(moves: Sequence[Move], words: Sequence[str], alphabet: Alphabet) -> Table:
    made = table("guess", "expected guesses", "total", "could win")
    for move in moves:
        total = f"{inexact_mark(move.exact)}{round(move.total or 0, 2)}"
        made.add_row(*_cells(move, alphabet), total, "yes" if move.word in words else "")
    return made


def _moves_with_chances(
    moves: Sequence[Move], weights: Mapping[str, int], alphabet: Alphabet
) -> Table:
    """A total of weights would tell a reader nothing."""
    made = table("guess", "expected guesses", "could win")
    for move in moves:
        chance = _chance(weights[move.word] / move.weight) if move.word in weights else ""
        made.add_row(*_cells(move, alphabet), chance)
    return made


def _cells(move: Move, alphabet: Alphabet) -> tuple[Text, str]:
    name = safe(fenced(alphabet.capitals(move.word)))
    return name, f"{inexact_mark(move.exact)}{move.expected:.4f}"


def print_book(screen: Console, book: Book, alphabet: Alphabet = PLAIN) -> None:
    if book.par is None:
        screen.print("No opener can force a win.")
        return
    screen.print(f"Par is {book.par:.4f} on {counted(book.answers, 'answer')}.\n", style="bold")
    made = table("opener", "expected guesses", "total")
    for word, total in book.best.items():
        name = safe(fenced(alphabet.capitals(word)))
        made.add_row(name, f"{(total or 0) / book.weight:.4f}", str(total))
    screen.print(made)
    screen.print(f"\nThe book holds {counted(len(book.openers), 'opener')}.")
