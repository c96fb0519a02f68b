"""A graded game in the terminal."""

from rich.console import Console
from rich.text import Text

from sixtries.formatting import counted, in_words, signed
from sixtries.game.board import Board, WordList
from sixtries.game.letters import Alphabet
from sixtries.report.terminal.board import LIED, fenced, tiles
from sixtries.report.terminal.screen import has_colour, safe, table
from sixtries.review.grades import Cause, GradedGame, GradedMove, Label

INEXACT = (
    "~ marks the best found within the work limit, not proven. A higher --effort may prove it."
)
ESTIMATED = "~ marks an estimate. A higher --effort may find the exact value."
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


def print_review(
    screen: Console, board: Board, game: GradedGame, secret: str | None = None
) -> None:
    made = table("guess", "words left", "loss", "luck")
    made.columns[0].no_wrap = True
    for header in ("grade", "better", "why"):
        made.add_column(header, overflow="fold")
    alphabet, given = board.rules.alphabet, len(board.rows) - len(game.moves)
    secret = board.rows[-1].word if board.won else secret and alphabet.fold(secret)
    for row, move in zip(board.rows, [*[None] * given, *game.moves], strict=True):
        lied = board.rules.false_tiles(row, secret) if secret else ()
        cells = _cells(move, alphabet) if move else [Text("given")]
        made.add_row(tiles(row, has_colour(screen), alphabet, lied), *cells)
    screen.print(made)
    screen.print()
    for move in game.moves:
        if move.excused:
            screen.print(safe(f"{alphabet.capitals(move.guess)}: {excuse(move, alphabet)}", "dim"))
    if secret and board.rules.lies:
        screen.print(LIED, style="dim")
    print_sum(screen, game, stopped=not board.over, lies=board.rules.lies)


def print_sum(screen: Console, game: GradedGame, *, stopped: bool, lies: int = 0) -> None:
    """The game as par + loss - luck, and what must be known to read that."""
    if stopped:
        stopping = f"{inexact_mark(game.value_exact)}{game.forfeit_loss:.2f}"
        screen.print(f"The game stops short, so it counts as given up, which loses {stopping}.")
    mark, sign = inexact_mark(game.exact), "-" if game.luck >= 0 else "+"
    sum_ = f"par {mark}{game.par:.2f} + loss {mark}{game.loss:.2f}"
    luck = f"{sign} {'luck' if sign == '-' else 'bad luck'} {mark}{abs(game.luck):.2f}"
    screen.print(f"{sum_} {luck} = score {game.score}", style="bold")
    if abs(game.correction) >= 0.005:
        screen.print(f"Of the loss, {signed(game.correction)} corrects earlier estimates.")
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
        screen.print(ESTIMATED if lies else INEXACT, style="dim")


def _cells(move: GradedMove, alphabet: Alphabet) -> list[Text]:
    mark = inexact_mark(move.exact)
    after = f" > {move.remaining:,}" if move.remaining else ""
    return [
        Text(f"{move.candidates:,}{after}"),
        Text(f"{mark}{move.loss:.2f}"),
        Text(mark + signed(move.luck)),
        label_text(move),
        safe("" if move.better == move.guess else alphabet.capitals(move.better)),
        Text(remark(move), style="dim"),
    ]


def label_text(move: GradedMove) -> Text:
    mark = inexact_mark(move.exact and move.fair_exact)
    return Text(mark + move.label, style=LABEL_STYLES[move.label])


def remark(move: GradedMove) -> str:
    if move.probe:
        return "a probe" if move.label in (Label.BEST, Label.GOOD) else "a probe, but a costly one"
    if move.cause is Cause.OFF_LIST and move.off_list:
        return "fits, but is off the answer list"
    if move.cause is Cause.WEAK and move.label is not Label.GOOD:
        if move.won:
            return "won, but needed luck"
        return "fits, but is a rarer word" if move.rare else "sound, but tells too little"
    return ", ".join(map(in_words, move.faults))


def excuse(move: GradedMove, alphabet: Alphabet) -> str:
    """Say what the label goes by, and where the rest of the loss comes from."""
    among = f"among the {counted(move.fair_candidates, 'everyday word')} left"
    if move.fair_loss <= 0:
        return f"best {among}; its loss is not knowing the list"
    best = fenced(alphabet.capitals(move.fair_best))
    return f"loses {move.fair_loss:.2f} to {best} {among}; the rest is not knowing the list"


def inexact_mark(exact: bool) -> str:
    return "" if exact else "~"
