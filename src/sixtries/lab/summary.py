"""Results from a run folder, with no model and no engine."""

from contextlib import suppress
from pathlib import Path

from sixtries.review.archive import scorecards
from sixtries.review.results import Run, results_of
from sixtries.runs.drafts import write_json, write_lines
from sixtries.runs.folder import FAULTS, RESULTS, RunFolder


def load_run(path: str | Path) -> Run:
    """The results of a run as its folder now stands, finished or not."""
    folder = RunFolder.open(path)
    return Run(folder.path, results_of(folder, scorecards(folder)))


def save_results(run: Run) -> Run:
    """Copies for other programs. We never read them: the records are the truth."""
    with suppress(OSError):
        write_json(run.folder / RESULTS, run.to_json())
        write_lines(run.folder / FAULTS, run.faults())
    return run
