"""The HTML report of one run, or of several together."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sixtries.errors import InputError, describe
from sixtries.lab.output import replacing
from sixtries.paths import expanded
from sixtries.review.archive import open_sources
from sixtries.review.results import Run
from sixtries.runs.folder import REPORT

TRANSCRIPT_MB = 11.0  # so that a run of a few thousand games can be mailed, whatever its model said
MOST_GAMES_UNASKED = 50_000


def write_report(runs: Sequence[str | Path], out: str | Path | None = None) -> Path:
    """Write one HTML file that works offline, by default `report.html` in the first run's folder.

    It needs no model and no engine: a run that has no grades is shown without them.
    """
    return Path(make_report([runs] if isinstance(runs, str | Path) else runs, out)["report"])


def make_report(
    runs: Sequence[str | Path], out: str | Path | None = None, transcripts: float = TRANSCRIPT_MB
) -> dict[str, Any]:
    """Write the report, and return its path and figures as `sixtries report --json` gives them."""
    from sixtries.report.page import write_page

    if not transcripts >= 0:
        raise InputError(f"transcripts must be 0 or more megabytes, not {transcripts}")
    sources = open_sources(runs)
    path = sources[0].folder.path / REPORT if out is None else expanded(out)
    with replacing(path) as file:
        return {"report": str(path), **write_page(sources, file, transcripts * 1e6)}


def refresh_report(run: Run) -> Path | None:
    """The report of a run that has just changed. A failure is a warning: the run is what counts."""
    if sum(result.planned - result.unplayed for result in run.results) > MOST_GAMES_UNASKED:
        cause = f"the run has more than {MOST_GAMES_UNASKED:,} games"
    else:
        try:
            return write_report([run.folder])
        except KeyboardInterrupt:
            cause = "interrupted"
        except Exception as error:
            cause = str(error) if isinstance(error, InputError | OSError) else describe(error)
    warning = "no new report (%s); to write it, run sixtries report %s"
    logging.getLogger("sixtries").warning(warning, cause, run.folder)
    return None
