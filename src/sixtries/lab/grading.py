"""Grading a run from its records. It comes after the games, so that it never stalls them."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from sixtries.engine import DEFAULT_EFFORT, Engine
from sixtries.engine.values import VERSION
from sixtries.game.board import Board, Outcome
from sixtries.game.feedback import Row
from sixtries.game.rules import Rules
from sixtries.lab.cluster.connection import connected
from sixtries.lab.summary import load_run, save_results
from sixtries.review.figures import counted
from sixtries.review.gradebook import Graded, read_grades
from sixtries.review.grades import grade_game
from sixtries.review.outlook import outlooks
from sixtries.review.results import Run
from sixtries.runs.drafts import write_lines
from sixtries.runs.folder import GRADES, RunFolder, locked
from sixtries.runs.lines import Appender
from sixtries.runs.records import GameKey, GameRecord


class Ungraded(NamedTuple):
    key: GameKey
    variant: str
    rows: tuple[Row, ...]
    forfeited: bool

    def graded(self, engine: Engine) -> Graded:
        game = grade_game(engine, self.rows, forfeited=self.forfeited)
        return Graded(*self.key, VERSION, game, outlooks(engine, self.rows), float(engine.effort))


def grade(path: str | Path, *, effort: float = DEFAULT_EFFORT, ray: str | None = None) -> Run:
    """Grade the games of a run that have no grades, or unproven ones. It needs no model."""
    grade_folder(path, effort, lambda done, total: None, unproven_too=True, ray=ray)
    return save_results(load_run(path))


def grade_folder(
    path: str | Path,
    effort: float,
    progress: Callable[[int, int], None],
    *,
    unproven_too: bool,
    ray: str | None = None,
) -> None:
    folder = RunFolder.open(path)
    with locked(folder.path), ExitStack() as stack:
        rules = {variant: folder.rules(variant) for variant in folder.manifest.variants}
        kept, missing = _take_stock(folder, rules, effort, unproven_too)
        if not missing:
            return
        grader = _grade_here
        if ray is not None:
            stack.enter_context(connected(ray))
            from sixtries.lab.cluster.searches import grade_on_cluster

            grader = grade_on_cluster
        write_lines(folder.path / GRADES, kept)  # which drops any stale or damaged line
        file = stack.enter_context(closing(Appender(folder.path / GRADES)))
        progress(0, len(missing))
        for done, each in enumerate(grader(rules, effort, missing), 1):
            file.append(each)
            progress(done, len(missing))


def _take_stock(
    folder: RunFolder, rules: Mapping[str, Rules], effort: float, unproven_too: bool
) -> tuple[list[Graded], list[Ungraded]]:
    known, kept, missing, higher_efforts = read_grades(folder), [], [], []
    for record in folder.games():
        if (old := known.get(record.key)) and old.engine == VERSION and old.is_of(record):
            kept.append(old)
            if old.game.exact or not unproven_too:
                continue
            if old.effort and old.effort > effort:  # it can have taken hours, and is likely better
                higher_efforts.append(old.effort)
                continue
        if record.outcome is Outcome.ERRORED:
            continue
        if why := _beyond_the_engine(rules[record.variant], record):
            logging.getLogger("sixtries").warning("%s cannot be graded: %s", record.task, why)
        else:
            forfeited = record.outcome is Outcome.FORFEITED
            missing.append(Ungraded(record.key, record.variant, record.rows, forfeited))
    if higher_efforts:
        logging.getLogger("sixtries").warning(
            "kept the unproven grades of %s, made with more effort: try an --effort above %g",
            counted(len(higher_efforts), "game"),
            max(higher_efforts),
        )
    return kept, missing


def _beyond_the_engine(rules: Rules, record: GameRecord) -> str:
    """A web page has a word list of its own."""
    board = Board(rules)
    for row in record.rows:
        if refusal := board.refusal(row.word):
            return f"by our rules {refusal}"
        board = board.after(row)
    if record.secret not in rules.lexicon.accepted and not board.candidates().words:
        return "no word of our list fits its rows"
    return ""


def _grade_here(
    rules: Mapping[str, Rules], effort: float, games: Iterable[Ungraded]
) -> Iterator[Graded]:
    engines = {variant: Engine(each, effort=effort) for variant, each in rules.items()}
    return (game.graded(engines[game.variant]) for game in games)
