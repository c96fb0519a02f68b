"""A suite's table and methods for a README, a spreadsheet or a paper, above the leaderboards."""

import io
from collections.abc import Iterator

from sixtries.report.export import leaderboard
from sixtries.report.export.leaderboard import latex_table, latex_text, markdown_line, markdown_text
from sixtries.report.export.tables import write_cells
from sixtries.stats.overview import Overview
from sixtries.stats.suite_scores import SuiteRow
from sixtries.stats.suite_table import SuiteTable


def markdown(found: Overview) -> str:
    tables = ("\n".join(_markdown(table)) for table in found.suites)
    return "\n\n".join([*tables, leaderboard.markdown(found.leaderboards)])


def latex(found: Overview) -> str:
    preamble, _, boards = leaderboard.latex(found.leaderboards).partition("\n\n")
    tables = ("\n".join(_latex(table)) for table in found.suites)
    return "\n\n".join(filter(None, [preamble, *tables, boards]))


def as_csv(found: Overview) -> str:
    """A file is one table, so a suite's rows have its name as their leaderboard, and more columns.

    Those come first if there are any, and a row is empty in the columns that are not its own.
    """
    rows = [_csv_row(table, row) for table in found.suites for row in table.rows]
    rows += leaderboard.csv_rows(found.leaderboards)
    names = list(dict.fromkeys(name for row in rows for name in row))
    file = io.StringIO()
    write_cells(file, names, (map(row.get, names) for row in rows))
    return file.getvalue().removesuffix("\n")


def _csv_row(table: SuiteTable, row: SuiteRow) -> dict[str, object]:
    cells: dict[str, object] = {"leaderboard": table.suite.name, "entry": row.entry}
    cells |= {"run": row.run.name, "player": row.info.player, "model": row.info.model}
    for score in row.scores:
        name, (value, interval) = score.test.name, score.figure
        cells[name] = value
        cells[f"{name}_low"], cells[f"{name}_high"] = interval or (None, None)
        cells[f"{name}_measure"] = score.measure.name
    cells |= {"played": row.played, "partial": row.partial, "tokens": row.tokens, "cost": row.cost}
    return cells | {"notes": "; ".join(row.remarks)}


def _footnotes(table: SuiteTable) -> str:
    return " ".join([table.key, *table.notes, *table.remarks])


def _markdown(table: SuiteTable) -> Iterator[str]:
    yield f"### {markdown_text(table.title)}\n"
    yield markdown_line(table.headings)
    yield markdown_line(["---", *["---:"] * (len(table.headings) - 1)])
    yield from (markdown_line(table.cells(row)) for row in table.rows)
    yield f"\n{markdown_text(_footnotes(table))}"
    yield f"\n**Methods.** {markdown_text(table.methods)}"


def _latex(table: SuiteTable) -> Iterator[str]:
    caption = f"{table.title}. {_footnotes(table)}"
    yield from latex_table(table.headings, map(table.cells, table.rows), caption, names=1)
    yield f"\n\\paragraph{{Methods.}} {latex_text(table.methods)}"
