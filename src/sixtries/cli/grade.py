from pathlib import Path

from sixtries.cli.options import JsonFlag, print_json
from sixtries.engine import DEFAULT_EFFORT
from sixtries.lab.grading import grade_folder
from sixtries.lab.summary import load_run, save_results
from sixtries.report.live import ProgressBar
from sixtries.report.results import print_results
from sixtries.report.screen import console


def grade(run: Path, /, *, effort: float = DEFAULT_EFFORT, as_json: JsonFlag = False) -> None:
    """Grade a run's games, where they have no grades or unproven ones, and show its results.

    It needs no model.

    For example:
      sixtries grade runs/mini
      sixtries grade runs/mini --effort 100

    Args:
        run: The run folder.
        effort: The work allowed on one position; by default 10, and inf for no limit.
    """
    with ProgressBar(console(stderr=True)) as bar:
        grade_folder(run, effort, bar.grading, unproven_too=True)
    graded = save_results(load_run(run))
    if as_json:
        print_json(graded.to_json())
    else:
        print_results(console(), graded)
