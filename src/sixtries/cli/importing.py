from pathlib import Path
from typing import Any

from sixtries.cli import complain
from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions
from sixtries.cli.runs import show_results
from sixtries.engine import DEFAULT_EFFORT
from sixtries.formatting import counted
from sixtries.importing.runs import Format, import_games
from sixtries.report.terminal.progress import ProgressBar
from sixtries.report.terminal.screen import console

MOST_SKIPPED_SHOWN = 20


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
    for where, why in run.skipped[:MOST_SKIPPED_SHOWN]:
        complain(f"skipped {where}: {why}")
    counts = {"known already": run.known, "skipped": len(run.skipped)}
    told = [f"{count:,} {what}" for what, count in counts.items() if count]
    if run.wrong_feedback:
        told.append(f"{counted(run.wrong_feedback, 'row')} in wrong colours")
    complain("; ".join([f"imported {counted(run.imported, 'game')}", *told]))
