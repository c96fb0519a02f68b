"""Grading a run from its records. It comes after the games, so that it never stalls them."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

from sixtries.engine import DEFAULT_EFFORT, Engine
from sixtries.engine.values import VERSION
from sixtries.game.board import Outcome
from sixtries.lab.summary import load_run, save_results
from sixtries.review.gradebook import GRADES, Graded, read_grades
from sixtries.review.grades import grade_game
from sixtries.review.outlook import outlooks
from sixtries.review.results import Run
from sixtries.runs.folder import RunFolder, locked
from sixtries.runs.lines import Appender


def grade(path: str | Path, *, effort: float = DEFAULT_EFFORT) -> Run:
    """Grade the games of a run that have no grades, or unproven ones. It needs no model."""
    grade_folder(path, effort, lambda done, total: None, unproven_too=True)
    return save_results(load_run(path))


def grade_folder(
    path: str | Path, effort: float, progress: Callable[[int, int], None], *, unproven_too: bool
) -> None:
    folder = RunFolder.open(path)
    engine = cache(lambda variant: Engine(folder.rules(variant), effort=effort))
    with locked(folder.path):
        known, kept, missing = read_grades(folder), [], []
        for record in folder.games():
            if (old := known.get(record.key)) and old.engine == VERSION and old.is_of(record):
                kept.append(old)
                if old.game.exact or not unproven_too:
                    continue
            if record.outcome is not Outcome.ERRORED:
                missing.append((record.key, record.variant, record.rows, record.outcome))
        if not missing:
            return
        (folder.path / GRADES).unlink(missing_ok=True)  # and with it any damaged line
        with closing(Appender(folder.path / GRADES)) as file:
            for each in kept:
                file.append(each)
            for done, (key, variant, rows, outcome) in enumerate(missing):
                progress(done, len(missing))
                game = grade_game(engine(variant), rows, forfeited=outcome is Outcome.FORFEITED)
                file.append(Graded(*key, VERSION, game, outlooks(engine(variant), rows)))
