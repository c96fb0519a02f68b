"""A suite's table in the terminal."""

from rich.console import Console

from sixtries.formatting import one_line
from sixtries.report.terminal.screen import safe, table
from sixtries.stats.suite_table import SuiteTable

NARROW = 100  # columns, below which an interval goes under its figure, to leave room for names


def print_suite(screen: Console, found: SuiteTable) -> None:
    """Print the table, what must be known to read it, and the methods of any whole result."""
    lines = [[found.title, *found.headings[1:]], *map(found.cells, found.rows)]
    if screen.width < NARROW:
        lines = [_stacked(cells, len(found.suite.tests)) for cells in lines]
    made = table(*lines[0])
    for name, *figures in lines[1:]:
        made.add_row(safe(one_line(name)), *figures)
    screen.print()
    screen.print(made)
    screen.print()
    screen.print(safe(one_line(" ".join([found.key, *found.notes]))))
    for remark in found.remarks:
        screen.print(safe(one_line(remark), "yellow"))
    screen.print()
    if found.has_result:
        screen.print(safe(f"Methods. {found.methods}", "dim"), soft_wrap=True)  # to be copied whole
        screen.print()


def _stacked(cells: list[str], tests: int) -> list[str]:
    end = 1 + 2 * tests
    pairs = zip(cells[1:end:2], cells[2:end:2], strict=True)
    return [cells[0], *map("\n".join, pairs), *cells[end:]]
