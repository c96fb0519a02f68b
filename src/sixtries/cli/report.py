from pathlib import Path

from sixtries.cli import complain
from sixtries.cli.options import JsonFlag, print_json
from sixtries.lab.references import play_baselines
from sixtries.lab.reporting import TRANSCRIPT_MB, make_report
from sixtries.report.progress import ProgressBar
from sixtries.report.screen import console, plain
from sixtries.review.archive import open_sources
from sixtries.review.figures import counted


def report(
    *runs: Path,
    out: Path | None = None,
    baselines: bool = False,
    transcripts: float = TRANSCRIPT_MB,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML file that shows who played better, and why. It works offline.

    For example:
      sixtries report runs/mini
      sixtries report runs/mini --baselines
      sixtries report runs/before runs/after --out training.html

    Args:
        runs: One run folder, or several to show together.
        out: The file to write; by default report.html in the first run's folder.
        baselines: First play the baselines that the first run lacks, on its secrets.
        transcripts: Megabytes for prompts and replies; by default 11. 0 for none, inf for all.
    """
    if baselines:
        first = open_sources(runs)[0].folder
        with ProgressBar(console(stderr=True)) as bar:
            played = play_baselines(first, bar)
        runs += (played,) if played else ()
    document = make_report(runs, out, transcripts)
    if left_out := document["transcripts"]["left_out"]:
        complain(f"{counted(left_out, 'transcript')} left out; --transcripts inf keeps them all")
    if as_json:
        print_json(document)
    else:
        print(plain(f"Report: {document['report']}"))
