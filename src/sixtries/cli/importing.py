from pathlib import Path
from typing import Any

from sixtries.cli import complain
from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions
from sixtries.cli.runs import show_results
from sixtries.engine import DEFAULT_EFFORT
from sixtries.formatting import counted, in_series
from sixtries.importing.logs import ColumnUse, Format
from sixtries.importing.runs import ImportedRun, import_games
from sixtries.report.terminal.progress import ProgressBar
from sixtries.report.terminal.screen import console

MOST_SHOWN = 20  # of tables, of their columns, and of skipped games


def import_logs(
    *paths: Path,
    out: Path,
    format: Format | None = None,
    no_grade: bool = False,
    effort: float = DEFAULT_EFFORT,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Make a run of games that were played elsewhere, check their colours, and grade them.

    For example:
      sixtries import my-games.csv --out runs/mine
      sixtries import logs/ benchmark-results.json --out runs/published
      sixtries import diary.xlsx --column secret=Mot --column guesses=Essais --out runs/diary

    Args:
        paths: Tables of games, logs, or folders of them.
        out: The run folder. It can hold earlier imports, and takes no game twice.
        format: By default it is recognised.
        no_grade: Leave the grading for later.
        effort: The work allowed on one position; by default 10.
    """
    with ProgressBar(console(stderr=True)) as bar:
        grading: dict[str, Any] = {"grade": not no_grade, "effort": effort, "progress": bar.grading}
        run = import_games(paths, out, format=format, **grading, **vars(rules))
    show_results(run, as_json)
    for table in run.columns[:MOST_SHOWN]:
        complain(_columns_read(table))
    for where, why in run.skipped[:MOST_SHOWN]:
        complain(f"skipped {where}: {why}")
    complain(_summary(run))


def _columns_read(table: ColumnUse) -> str:
    used = (f"{role} from {_names(columns)}" for role, columns in table.used.items())
    unused = f"; not used: {_names(table.unused)}" if table.unused else ""
    return f"{table.where}: read {'; '.join(used)}{unused}"


def _names(columns: list[str]) -> str:
    more = f" and {len(columns) - MOST_SHOWN} more" if len(columns) > MOST_SHOWN else ""
    return ", ".join(repr(column[:40]) for column in columns[:MOST_SHOWN]) + more


def _summary(run: ImportedRun) -> str:
    counts = {"updated": run.updated, "known already": run.known, "skipped": len(run.skipped)}
    parts = [f"imported {counted(run.imported, 'game')}"]
    parts += [f"{count:,} {what}" for what, count in counts.items() if count]
    if run.wrong_feedback:
        parts.append(f"{counted(run.wrong_feedback, 'row')} in wrong colours")
    others = [f"{counted(count, 'game')} of {name}" for name, count in run.passed_over.items()]
    if run.other_files:
        others.append(f"{counted(run.other_files, 'JSON file')} with no games")
    if others:
        parts.append(f"passed over {in_series(others)}")
    return "; ".join(parts)
