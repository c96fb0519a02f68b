"""The engine's work as Ray tasks of one core each, which Ray runs again if their node is lost."""

import math
import uuid
from collections.abc import Callable, Generator, Mapping, Sequence
from itertools import islice
from typing import Any

import ray
from ray.exceptions import RayError

from sixtries.engine import Engine, engine_for
from sixtries.engine.values import SearchStoppedError
from sixtries.errors import InputError
from sixtries.evaluation.cluster.worker import Payload
from sixtries.game.rules import Rules
from sixtries.review.grading import Ungraded
from sixtries.review.stored_grades import StoredGrade

BATCH = 8  # games in one task
RETRIES = 8

_opened: dict[str, dict[str, Engine]] = {}  # in a worker: the engines of the job in hand


class Searches:
    """Engines on the cluster, by any name."""

    def __init__(self, rules: Mapping[str, Rules], effort: float, must_win: bool = False) -> None:
        self.width = 2 * max(1, int(ray.cluster_resources().get("CPU", 0)))  # so that none idles
        self._job = uuid.uuid4().hex
        self._payload = ray.put(Payload.of((rules, effort, must_win), rules.values(), must_win))
        self._task: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(_run)

    def submit(self, work: Callable[..., object], *arguments: object) -> Any:
        """`work` gets the engines and then the arguments."""
        # In a list the payload stays a reference, so that a worker fetches it only once.
        return self._task.remote(self._job, [self._payload], work, *arguments)


def grade_on_cluster(
    rules: Mapping[str, Rules], effort: float, games: Sequence[Ungraded]
) -> Generator[StoredGrade, None, None]:
    searches = Searches(rules, effort)
    # Games that open alike go together, since they share their most expensive searches.
    waiting = iter(sorted(games, key=lambda game: (game.variant, game.rows)))
    running: list[Any] = []
    while True:
        while len(running) < searches.width and (batch := list(islice(waiting, BATCH))):
            running.append(searches.submit(_grade, batch))
        if not running:
            return
        (done,), running = ray.wait(running)
        yield from _result(done)


class ClusterFarm:
    """The `Farm` that builds a book."""

    def __init__(self, rules: Rules, must_win: bool) -> None:
        self._searches = Searches({"": rules}, math.inf, must_win)
        self.width = self._searches.width

    def call(
        self, stopped: Callable[[], bool], work: Callable[..., Any], *arguments: object
    ) -> Any:
        task = self._searches.submit(_on_the_engine, work, *arguments)
        while not ray.wait([task], timeout=0.2)[0]:
            if stopped():
                ray.cancel(task, force=True)
                raise SearchStoppedError
        return _result(task)


def _result(task: Any) -> Any:
    try:
        result = ray.get(task)
    except RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise OSError(f"the Ray cluster failed: {cause}; run the same command again") from error
    if isinstance(result, InputError):
        raise result
    return result


def _run(job: str, payload: list[Any], work: Callable[..., object], *arguments: object) -> object:
    try:
        if job not in _opened:
            rules, effort, must_win = ray.get(payload[0]).open()
            _opened.clear()
            _opened[job] = {
                name: engine_for(each, effort=effort, threads=1, must_win=must_win)
                for name, each in rules.items()
            }
        return work(_opened[job], *arguments)
    except InputError as error:
        return error


def _grade(engines: dict[str, Engine], games: list[Ungraded]) -> list[StoredGrade]:
    return [game.graded(engines[game.variant]) for game in games]


def _on_the_engine(
    engines: dict[str, Engine], work: Callable[..., object], *given: object
) -> object:
    engines[""].book = None  # a book is made from nothing
    return work(engines[""], *given)
