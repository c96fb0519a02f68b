"""Grading a run from its records. It goes on beside the games and after them, never in one."""

from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Self

from sixtries.engine import DEFAULT_EFFORT, Engine, book_advice, can_grade, engine_for
from sixtries.engine.threads import cores, in_order
from sixtries.engine.values import VERSION
from sixtries.errors import InputError, warn
from sixtries.evaluation.cluster.connection import connected
from sixtries.formatting import counted, in_series
from sixtries.game.board import Board
from sixtries.game.kinds import find_kind
from sixtries.game.rules import Rules
from sixtries.records.folder import GRADES, RunFolder
from sixtries.records.games import GameRecord
from sixtries.records.storage import Appender, locked, write_lines
from sixtries.review.grades import LABELLING
from sixtries.review.grading import Ungraded
from sixtries.review.stored_grades import StoredGrade, StoredGrades
from sixtries.stats.results import Run, load_run, save_results

MOST_AT_ONCE = 8  # games; more would only queue for the GIL, so further cores join their searches


class EarlyGrader:
    """Compiles the engine and grades finished games while others are still being played.

    It leaves a core to the games, and stores nothing itself: give `grades` to `grade_folder`
    afterwards. Leaving the block ends its work at once.
    """

    def __init__(self, rules: Mapping[str, Rules], effort: float) -> None:
        self.grades: dict[Ungraded, StoredGrade] = {}
        self._engines = _engines(rules, effort, 1)
        self._pool = ThreadPoolExecutor(max(1, min(cores() - 1, MOST_AT_ONCE)), "sixtries-grading")

    def __enter__(self) -> Self:
        if self._engines:
            self._pool.submit(_begin_compiling)
        return self

    def __exit__(self, *_: object) -> None:
        for engine in self._engines.values():
            engine.stop()
        self._pool.shutdown(cancel_futures=True)

    def add(self, record: GameRecord) -> Future[StoredGrade | None]:
        """Returns at once. A game that fails here is left to `grade_folder`, which says why."""
        return self._pool.submit(self._grade, record)

    def _grade(self, record: GameRecord) -> StoredGrade | None:
        game = Ungraded.of(record)
        if record.played and record.variant in self._engines and _fits_our_words(record):
            self.grades[game] = game.graded(self._engines[record.variant])
        return self.grades.get(game)


def _begin_compiling() -> None:
    from sixtries.engine.native import begin_loading

    begin_loading()


def grade(path: str | Path, *, effort: float = DEFAULT_EFFORT, ray: str | None = None) -> Run:
    """Make the grades of a run that are missing, unproven or outdated. It needs no model."""
    grade_folder(path, effort, lambda done, total: None, unproven_too=True, ray=ray)
    return save_results(load_run(path))


def grade_folder(
    path: str | Path,
    effort: float,
    progress: Callable[[int, int], None],
    *,
    unproven_too: bool,
    ray: str | None = None,
    early: Mapping[Ungraded, StoredGrade] | None = None,
) -> None:
    """Store the grades that the run lacks. `early` has those that were made during its games."""
    folder = RunFolder.open(path)
    with locked(folder.path):
        grade_locked(folder, effort, progress, unproven_too=unproven_too, ray=ray, early=early)


def grade_locked(
    folder: RunFolder,
    effort: float,
    progress: Callable[[int, int], None],
    *,
    unproven_too: bool,
    ray: str | None = None,
    early: Mapping[Ungraded, StoredGrade] | None = None,
) -> None:
    """Do as `grade_folder`, for a caller that holds the folder's lock."""
    with ExitStack() as stack:
        rules = {variant: folder.rules(variant) for variant in _variants_to_grade(folder)}
        rules = _gradable(rules, must=unproven_too)
        kept, missing = _take_stock(folder, rules, effort, unproven_too)
        if not missing:
            return
        grader = _grade_here
        if ray is not None:
            stack.enter_context(connected(ray))
            from sixtries.evaluation.cluster.searches import grade_on_cluster

            grader = grade_on_cluster
        write_lines(folder.path / GRADES, kept)  # which drops any stale or damaged line
        file = stack.enter_context(closing(Appender(folder.path / GRADES)))
        progress(0, len(missing))
        early = early or {}
        rest = grader(rules, effort, [game for game in missing if game not in early])
        stack.enter_context(closing(rest))
        proven, refused = {old.key for old in kept if old.game.exact}, 0
        for done, each in enumerate(chain(filter(None, map(early.get, missing)), rest), 1):
            if each.game.exact or each.key not in proven:
                file.append(each)
            else:  # a new label is not worth a proven loss
                refused += 1
            progress(done, len(missing))
        if refused:
            games = counted(refused, "game")
            warn(f"kept the proven grades of {games} with their old labels: try more --effort")
        for engine in _engines(rules, effort, 1).values():
            if engine.lacks_book:
                warn(book_advice(engine.rules.lexicon))
                break


def _variants_to_grade(folder: RunFolder) -> list[str]:
    """Give the run's variants, less those of a kind of task that needs no grades."""
    sets = folder.manifest.task_sets.items()
    needless = {name for kind, own in sets if not find_kind(kind).is_graded for name in own.tasks}
    return [name for name in folder.manifest.variants if name not in needless]


def _gradable(rules: Mapping[str, Rules], must: bool) -> dict[str, Rules]:
    """The variants that an engine knows. To have none is an error where grades `must` be made."""
    known = {name: each for name, each in rules.items() if can_grade(each)}
    unknown = sorted({each.mechanic for name, each in rules.items() if name not in known})
    if unknown:
        said = f"no engine knows the mechanic {in_series(unknown)}, so its games have no grades"
        if must and not known:
            raise InputError(said)
        warn(said)
    return known


def _take_stock(
    folder: RunFolder, rules: Mapping[str, Rules], effort: float, unproven_too: bool
) -> tuple[list[StoredGrade], list[Ungraded]]:
    known, kept, missing, higher_efforts = StoredGrades(folder), [], [], []
    for record in folder.games():
        old = known.get(record.key)
        if old and old.engine == VERSION and old.is_of(record):
            kept.append(old)
            proven = old.game.exact and old.game.labels_exact
            if old.game.labelling >= LABELLING and (proven or not unproven_too):
                continue
            # It can have taken hours, and is likely better.
            if not proven and old.effort and old.effort > effort:
                higher_efforts.append(old.effort)
                continue
        if not record.played or record.misled or record.variant not in rules:
            continue
        if _fits_our_words(record):
            missing.append(Ungraded.of(record))
        else:
            warn(f"{record.task.id} cannot be graded: no word of our list fits its rows")
    if higher_efforts:
        games, cure = counted(len(higher_efforts), "game"), f"above {max(higher_efforts):g}"
        warn(f"kept the unproven grades of {games}, made with more effort: try an --effort {cure}")
    return kept, missing


def _fits_our_words(record: GameRecord) -> bool:
    """Whether any word of ours can be its secret. A web page has a list of its own."""
    return record.secret in record.rules.lexicon.accepted or bool(record.board.candidates().words)


def _grade_here(
    rules: Mapping[str, Rules], effort: float, games: Sequence[Ungraded]
) -> Generator[StoredGrade, None, None]:
    """Several games at once, since most searches are too small to share out among threads."""
    for variant in dict.fromkeys(game.variant for game in games if not game.given):
        # Every game would wait for par, which takes long if no book has it: so it gets all cores.
        engine_for(rules[variant], effort=effort).best_move(Board(rules[variant]))
    at_once = max(1, min(cores(), len(games), MOST_AT_ONCE))
    engines = _engines(rules, effort, cores() // at_once)

    def stop() -> None:
        for engine in engines.values():
            engine.stop()

    yield from in_order(lambda game: game.graded(engines[game.variant]), games, at_once, stop)


def _engines(rules: Mapping[str, Rules], effort: float, threads: int) -> dict[str, Engine]:
    known = {name: each for name, each in rules.items() if can_grade(each)}
    return {name: engine_for(each, effort=effort, threads=threads) for name, each in known.items()}
