"""A run's results in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sixtries.formatting import dollars, one_line, percent, short_names
from sixtries.game.board import Outcome
from sixtries.report.terminal.screen import safe, table
from sixtries.review.clue_faults import ClueFault
from sixtries.stats.columns import Column, columns_of, headline_columns, worth_showing
from sixtries.stats.figures import Figures
from sixtries.stats.forms import grouped
from sixtries.stats.measures import (
    EXACT_RATE,
    RUNG,
    SCORINGS,
    WIN_RATE_IF_ERRORS_LOST,
    Kind,
    Shown,
    measures_of,
)
from sixtries.stats.results import Result, Run

MOST_COLUMNS = 10  # of a distribution
INDENT = "  "  # of a row that is a part of the one above
RUNG_LEGEND = "the hardest that is solved half the time, with its place from 1 (5x1) to 8 (11x5)"
Named = Sequence[tuple[str, Result]]
Rows = Sequence[tuple[str, Figures]]


def print_results(screen: Console, run: Run, details: bool = False) -> None:
    """Print a table for each kind of task, and what must be known to read it."""
    model, names = short_names({result.entry: result.info.model for result in run.results})
    if model:
        screen.print(safe(f"Model: {model}", "bold"))
    for kind, results in grouped(run.results, lambda result: result.figures.kind).items():
        named = [(names[result.entry], result) for result in results]
        for made in _details(kind, named) if details else [_headline(kind, named)]:
            screen.print()
            screen.print(made)
        screen.print()
        if any(result.figures[RUNG].value is not None for result in results):
            screen.print(f"{RUNG.heading}: {RUNG_LEGEND}", style="dim")
        for name, result in named:
            for note in _notes(result, details):
                screen.print(Text.assemble(safe(f"{name}: ", "bold"), note))
    if run.partial:
        played = sum(result.figures.played for result in run.results)
        planned = sum(result.figures.planned for result in run.results)
        line = (
            f"PARTIAL: {played:,} of {planned:,} games were played, and the figures are of those."
        )
        screen.print(line, style="bold yellow")
    screen.print(safe(f"Run folder: {run.folder}"), soft_wrap=True)


def _drawn(columns: Sequence[Column], rows: Rows, first: str = "player") -> Table:
    """Any columns as a table, less those that have no figure in any row."""
    cells = {column: [column.text(figures) for _, figures in rows] for column in columns}
    kept = [column for column in columns if set(cells[column]) != {"-"}]
    made = table(first, *(column.heading for column in kept))
    for number, (name, _) in enumerate(rows):
        made.add_row(safe(name), *(cells[column][number] for column in kept))
    return made


def _rows(named: Named, *, themes: bool = False, variants: bool = False) -> Rows:
    """A row for each entry, and under it those of its themes, or else of its several variants."""
    rows = []
    for name, result in named:
        parts = result.figures.themes if themes else {}
        if variants and len(result.by_variant) > 1 and not result.figures.kind.themes:
            parts = result.by_variant
        rows += [(name, result.figures), *((INDENT + key, own) for key, own in parts.items())]
    return rows


def _headline(kind: Kind, named: Named) -> Table:
    cost = Column("cost", lambda each: dollars(each.usage.cost) if each.usage.cost else "-")
    rows = _rows(named, themes=True)
    beside = [each for each in SCORINGS[kind].beside if any(row[each].value for _, row in rows)]
    return _drawn([*headline_columns(kind, beside), cost], rows)


def _details(kind: Kind, named: Named) -> list[Table]:
    whole, in_parts = _rows(named), _rows(named, themes=True, variants=True)
    every = [figures for _, figures in whole]
    play = measures_of(kind, Shown.HEADLINE_AND_INTERVAL, Shown.HEADLINE, Shown.PLAY)
    effort = worth_showing(measures_of(kind, Shown.EFFORT), every)
    tables = [_drawn(_counts(kind, every), whole), _drawn(columns_of(kind, play), in_parts)]
    if any(figures.distribution for figures in every):
        tables.append(_drawn(_distribution(every), whole, "won in"))
    tables.append(_drawn(columns_of(kind, effort), in_parts if SCORINGS[kind].beside else whole))
    if any(figures.has_model for figures in every):
        tables.append(_drawn(_totals(every), whole))
    return [each for each in tables if len(each.columns) > 1]


def _counts(kind: Kind, every: Sequence[Figures]) -> list[Column]:
    def count_of(outcome: Outcome) -> Column:
        return Column(outcome, lambda each: f"{each.outcomes[outcome]:,}")

    columns = [Column(f"{kind.name}s", lambda each: f"{each.planned:,}")]
    columns += map(count_of, (*kind.outcomes, Outcome.ERRORED))
    if any(figures.unplayed for figures in every):
        columns.append(Column("unplayed", lambda each: f"{each.unplayed:,}"))
    return columns


def _distribution(every: Sequence[Figures]) -> list[Column]:
    """Games by the guesses that won them, and under X those not won."""

    def won_in(heading: str, guesses: Sequence[int]) -> Column:
        return Column(
            heading, lambda each: f"{sum(each.distribution.get(n, 0) for n in guesses):,}"
        )

    used = [guesses for figures in every for guesses in figures.distribution]
    span = range(min(used), max(used) + 1)
    columns = [won_in(str(guesses), [guesses]) for guesses in span[:MOST_COLUMNS]]
    if len(span) > MOST_COLUMNS:
        columns.append(won_in("more", span[MOST_COLUMNS:]))
    return [*columns, Column("X", lambda each: f"{each.played - (each.successes or 0):,}")]


def _totals(every: Sequence[Figures]) -> list[Column]:
    def tokens(heading: str, field: str) -> Column:
        def text(figures: Figures) -> str:
            known = figures.calls and figures.tokens is not None
            return f"{getattr(figures.usage, field):,}" if known else "-"

        return Column(heading, text)

    columns = [Column("calls", lambda each: f"{each.calls:,}" if each.calls else "-")]
    columns.append(tokens("tokens in", "input_tokens"))
    if any(figures.usage.cached_tokens for figures in every):
        columns.append(tokens("cached", "cached_tokens"))
    columns.append(tokens("tokens out", "output_tokens"))
    if any(figures.usage.reasoning_tokens for figures in every):
        columns.append(tokens("reasoning", "reasoning_tokens"))
    cost = Column("cost", lambda each: dollars(each.usage.cost) if each.has_model else "-")
    return [*columns, cost]


def _notes(result: Result, details: bool) -> list[Text]:
    figures, served, notes = result.figures, result.served_models, []
    if result.published:
        notes.append(Text(result.published, "cyan"))
    if result.info.assists:
        notes.append(safe(f"assisted by the harness ({', '.join(result.info.assists)})", "cyan"))
    floor = figures[WIN_RATE_IF_ERRORS_LOST].value
    if figures.errored and figures.played and floor is not None:
        said = f"if the errored games were losses, the win rate would be {percent(floor)}"
        notes.append(Text(said, "yellow"))
    if len(served) == 1 and not str(result.info.model).endswith(served[0]):
        notes.append(safe(one_line(f"served as {served[0]}")))
    if figures.seeing:
        notes.append(Text(str(figures.seeing)))
    if details and figures.causes():
        notes.append(Text(f"guesses lost a {figures.kind.name}: {figures.causes()}"))
    if details and _faults(figures):
        notes.append(safe(f"faults: {', '.join(_faults(figures))}"))
    if figures.unproven:
        share = percent(1 - (figures[EXACT_RATE].value or 0))
        notes.append(Text(f"~ the grades of {share} of moves are not proven"))
    return notes + [safe(one_line(warning), "yellow") for warning in result.warnings]


def _faults(figures: Figures) -> list[str]:
    measured = figures.faults.items()
    found = [f"{n:,} {name}" for name, n in measured if figures.graded or name not in [*ClueFault]]
    if figures.played and figures.kind.is_graded and not figures.graded:
        found.append("clue faults not measured, for lack of grades")
    return found
