"""Logged games as an ordinary run, which can be graded, compared, reported and grown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import unknown
from sixtries.evaluation.grading import grade_folder
from sixtries.files import expanded
from sixtries.importing.filing import add_to_run
from sixtries.importing.logs import ColumnUse, Format, Reading, Skipped
from sixtries.reading.selection import RuleOptions, listed
from sixtries.stats.results import Run, load_run, save_results


@dataclass(frozen=True, kw_only=True)
class ImportedRun(Run):
    """The whole run, and what this import did."""

    imported: int
    updated: int  # games that the run had in an earlier version
    known: int  # games that it had as they are
    wrong_feedback: int  # rows, in the games that were imported or updated
    skipped: list[Skipped]
    passed_over: dict[str, int]  # games that are not Wordle, by their name
    other_files: int  # in the folders: JSON that holds no games
    columns: list[ColumnUse]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "imported": self.imported,
            "updated": self.updated,
            "known": self.known,
            "wrong_feedback": self.wrong_feedback,
            "skipped": [each._asdict() for each in self.skipped],
            "passed_over": self.passed_over,
            "other_files": self.other_files,
            "columns": [each._asdict() for each in self.columns],
        }


def import_games(
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    format: Format | None = None,
    grade: bool = True,
    effort: float = DEFAULT_EFFORT,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **rules: Any,
) -> ImportedRun:
    """Add the games of these files and folders to the run `out`.

    `rules` are the rule options, with `column`, as in `column={"secret": "Target"}`.
    """
    if format not in (None, *get_args(Format)):
        raise unknown("format", str(format), get_args(Format))
    out, reading = expanded(out), Reading(RuleOptions(**rules), format)
    for path in listed(paths):
        reading.read(expanded(path))
    reading.check()
    counts = add_to_run(out, reading.logs)
    if grade:
        grade_folder(out, effort, progress, unproven_too=False)
    return ImportedRun(
        out,
        save_results(load_run(out)).results,
        imported=counts.imported,
        updated=counts.updated,
        known=counts.known,
        wrong_feedback=counts.wrong_feedback,
        skipped=reading.skipped,
        passed_over=dict(reading.passed_over),
        other_files=reading.other_files,
        columns=reading.columns,
    )
