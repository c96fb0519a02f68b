from pathlib import Path

from sixtries.cli.options import JsonFlag, RayOption, print_json
from sixtries.engine import DEFAULT_EFFORT
from sixtries.lab.grading import grade_folder
from sixtries.lab.reporting import refresh_report
from sixtries.lab.summary import load_run, save_results
from sixtries.report.progress import ProgressBar
from sixtries.report.results import print_results
from sixtries.report.screen import console, safe
from sixtries.review.results import Run


def grade(
    run: Path,
    /,
    *,
    effort: float = DEFAULT_EFFORT,
    ray: RayOption = None,
    as_json: JsonFlag = False,
) -> None:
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
        grade_folder(run, effort, bar.grading, unproven_too=True, ray=ray)
    show_results(save_results(load_run(run)), as_json)


def show_results(run: Run, as_json: bool) -> None:
    """Print a run's results, and bring its report up to date."""
    if as_json:
        report = refresh_report(run)
        print_json(run.to_json() | {"report": report and str(report)})
        return
    screen = console()
    print_results(screen, run)
    if report := refresh_report(run):
        screen.print(safe(f"Report: {report}"), soft_wrap=True)
