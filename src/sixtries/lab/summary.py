"""Results from a run folder, with no model and no engine."""

from contextlib import suppress
from pathlib import Path

from sixtries.review.gradebook import read_grades
from sixtries.review.results import Run, results_of
from sixtries.review.scorecard import Marks, Scorecard, in_fixed_order
from sixtries.runs.folder import RunFolder
from sixtries.runs.lines import encode, write_whole

RESULTS, FAULTS = "results.json", "faults.jsonl"


def load_run(path: str | Path) -> Run:
    """The results of a run as its folder now stands, finished or not."""
    folder = RunFolder.open(path)
    return Run(folder.path, results_of(folder, scorecards(folder)))


def scorecards(folder: RunFolder) -> list[Scorecard]:
    grades, cards = read_grades(folder), []
    for record in folder.games():
        graded = grades.get(record.key)
        marks = Marks.of(graded.game) if graded and graded.is_of(record) else None
        cards.append(Scorecard.of(record, folder.manifest.variants[record.variant], marks))
    return in_fixed_order(cards)


def save_results(run: Run) -> Run:
    """Copies for other programs. We never read them: the records are the truth."""
    with suppress(OSError):
        write_whole(run.folder / RESULTS, run.to_json())
        with (run.folder / FAULTS).open("wb") as file:
            file.writelines(encode(fault) + b"\n" for fault in run.faults())
    return run
