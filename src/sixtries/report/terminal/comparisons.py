"""What `compare` prints: pairs of entries, a summary of many, and the effects of one factor."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

from sixtries.formatting import counted, one_line
from sixtries.report.terminal.screen import safe, table
from sixtries.stats.columns import headline_columns
from sixtries.stats.compare import Verdicts
from sixtries.stats.comparison import HEADINGS, Comparison, TableRow
from sixtries.stats.effects import Effect
from sixtries.stats.forms import grouped

MOST_SENTENCES = 10


def print_comparisons(screen: Console, comparisons: Sequence[Comparison]) -> None:
    for number, found in enumerate(comparisons):
        if number:
            screen.print()
        screen.print(safe(f"A: {one_line(found.a)}\nB: {one_line(found.b)}", "bold"))
        games = counted(found.games, found.kind.name)
        screen.print(f"{games} each, on {counted(found.secrets, 'common secret')}\n")
        screen.print(_table(found.lines()))
        screen.print()
        screen.print(safe(found.sentence))
        for note in found.notes:
            screen.print(safe(note, "yellow"))
        if found.advice:
            screen.print(safe(found.advice), soft_wrap=True)


def print_verdicts(
    screen: Console, comparisons: Sequence[Comparison], pairs: int, *, advise: bool
) -> None:
    """Print the sentence of each pair, or of many pairs only those that have no verdict."""
    unknown = [each for each in comparisons if not each.is_known]
    known = len(comparisons) - len(unknown)
    screen.print(f"\n{known:,} of {counted(pairs, 'verdict')} known")
    shown = comparisons if len(comparisons) <= MOST_SENTENCES else unknown[:MOST_SENTENCES]
    for each in shown:
        games = counted(each.games, each.kind.name)
        screen.print(safe(f"  After {games} each: {one_line(each.sentence)}"), soft_wrap=True)
    if len(shown) < len(comparisons):
        screen.print("sixtries compare gives every pair.")
    if advise:
        _print_how_to_go_on(screen, unknown)


def _print_how_to_go_on(screen: Console, unknown: Sequence[Comparison]) -> None:
    for advice in dict.fromkeys(each.advice for each in unknown if not each.options):
        if advice:
            screen.print(safe(one_line(advice)), soft_wrap=True)
    advised = [each for each in unknown if each.options]
    if advised:
        fullest = max(advised, key=lambda each: each.games + (each.more_games or 0)).options or {}
        more = " ".join(f"--{name} {value}" for name, value in fullest.items())
        screen.print(f"To go on, give the command again with {more}, and the same --out.")


def print_tallies(screen: Console, tallies: Sequence[Verdicts], pairs: int) -> None:
    """Print a row for each entry, in place of a table for each pair."""
    for kind, own in grouped(tallies, lambda tally: tally.figures.kind).items():
        columns = headline_columns(kind)
        headings = (column.heading for column in columns)
        made = table("player", *headings, "better than", "worse than", "cannot tell")
        for name, figures, *counts in own:
            cells = (column.text(figures) for column in columns)
            made.add_row(safe(one_line(name)), *cells, *map(str, counts))
        screen.print(made, "")
    screen.print(
        f"{counted(pairs, 'pair')} were tested on their common secrets, and corrected together. "
        "To see one, name it as FOLDER:ENTRY FOLDER:ENTRY; --details shows them all."
    )


def print_effects(screen: Console, effects: Sequence[Effect]) -> None:
    """Print each as a sentence, over a table of the pooled figures and those of each part."""
    for number, effect in enumerate(effects):
        pooled = effect.pooled
        if number:
            screen.print()
        screen.print(safe(one_line(effect.sentence), "bold"))
        games = counted(pooled.games, pooled.kind.name)
        screen.print(
            safe(f"A is {one_line(pooled.a)} and B {one_line(pooled.b)}:"),
            f"{games} each, on {counted(pooled.secrets, 'secret')}\n",
        )
        label = effect.measure.label_for(pooled.kind)
        first, *others = sorted(pooled.lines(brief=True), key=lambda line: line.label != label)
        parts = [
            TableRow(f"  {one_line(part.name)}", part.difference.cells(effect.measure.unit))
            for part in effect.parts
        ]
        screen.print(_table([first, *parts, *others] if len(parts) > 1 else [first, *others]))
    for note in dict.fromkeys(note for effect in effects for note in effect.notes):
        screen.print(safe(one_line(note), "yellow"))


def _table(lines: Iterable[TableRow]) -> Table:
    made = table("", *HEADINGS)
    for line in lines:
        made.add_row(safe(line.label), *line.cells, style="bold" if line.significant else "")
    return made
