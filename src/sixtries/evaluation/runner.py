"""Playing a plan's missing games, many at once."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AsyncExitStack, suppress
from typing import Any, NamedTuple, TypeVar

from sixtries.evaluation.broadcast import Broadcast
from sixtries.evaluation.budget import Budget, BudgetSpent
from sixtries.evaluation.calls import CallLog
from sixtries.evaluation.plan import Plan, PlannedGame, PlayGame
from sixtries.game.board import Outcome
from sixtries.models.protocol import FatalModelError
from sixtries.records.events import Event
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.store import RunWriter
from sixtries.report.terminal.progress import Observer
from sixtries.review.stored_grades import StoredGrade

MOST_ERRORS = 20  # of one entry, in a row or alike, after which a run stops
RARE = 0.1  # errors that befall a smaller share of an entry's games are no pattern

T = TypeVar("T")


class Schedule(NamedTuple):
    """Which of a plan's games are played. A round is asked for when the last one has ended."""

    rounds: Iterable[Iterable[PlannedGame]]
    announcement: Callable[[int], str]  # given the games that the folder lacks
    stores_grades: bool = False  # between its rounds, so that nothing else may write them

    @classmethod
    def of(cls, plan: Plan) -> "Schedule":
        return cls([plan.games()], plan.announcement)


class _Errors:
    """One entry's errored games. Many in a row show a server that is down.

    Many that are alike show a cause that picks its games, such as a context that only the long
    ones outgrow. To play on would score the entry on its easy games alone.
    """

    def __init__(self) -> None:
        self._games = self._in_a_row = 0
        self._alike: Counter[str] = Counter()

    def count(self, record: GameRecord) -> None:
        """Raises FatalModelError once the run should stop."""
        self._games += 1
        if record.outcome is not Outcome.ERRORED:
            self._in_a_row = 0
            return
        self._in_a_row += 1
        kind = re.sub(r"\S*\d\S*", "", record.error or "")  # without its counts and ids
        self._alike[kind] += 1
        if self._in_a_row >= MOST_ERRORS:
            raise FatalModelError(f"{MOST_ERRORS} games in a row errored: {record.error}")
        if self._alike[kind] >= max(MOST_ERRORS, RARE * self._games):
            alike = f"{self._alike[kind]:,} of {self._games:,} games errored alike"
            raise FatalModelError(f"{alike}: {record.error}")


class Runner:
    def __init__(
        self,
        plan: Plan,
        schedule: Schedule,
        writer: RunWriter,
        budget: Budget,
        observer: Observer,
        play: PlayGame,
        grade: Callable[[GameRecord], Future[StoredGrade | None]] | None = None,
    ) -> None:
        """`grade` begins to grade a game that has ended."""
        self._grade, self._schedule = grade, schedule
        self._broadcast = Broadcast(writer.folder.path, grading=grade is not None)
        self._plan, self._writer, self._budget, self._observer = plan, writer, budget, observer
        self._play_game, self._calls = play, CallLog(writer, budget, plan.entries)
        self._played: set[GameKey] = set()  # in the whole folder
        self._errored_before: set[GameKey] = set()
        self._errors: defaultdict[str, _Errors] = defaultdict(_Errors)  # by entry
        self._lacking = len(plan)  # games, when it begins
        self.errored = 0

    async def run(self, concurrency: int) -> str | None:
        """Play until the schedule is done, or return why the run had to stop."""
        try:
            self._take_stock()
            try:
                with self._broadcast:
                    for games in self._schedule.rounds:
                        await self._play_all(games, min(concurrency, self._lacking))
                        if self._budget.stopped:
                            break
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
            finally:
                self._writer.prune_journal(self._played)
                if not self._played.isdisjoint(self._errored_before):
                    self._writer.prune_games()
        except FatalModelError as error:
            return str(error)
        return self._budget.stopped

    async def _play_all(self, games: Iterable[PlannedGame], at_once: int) -> None:
        missing = (game for game in games if game.key not in self._played)

        async def work() -> None:
            for game in missing:
                with suppress(BudgetSpent):
                    await self._play(game)
                await asyncio.sleep(0)  # a baseline never waits, and would hold off Ctrl-C

        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(work())

    def _take_stock(self) -> None:
        """What earlier commands played and spent."""
        plan = self._plan
        entries, tasks = {entry.name for entry in plan.entries}, {task.id for task in plan.tasks}
        self._observer.entered({entry.name: entry.info.model for entry in plan.entries})
        for record in self._writer.folder.games():
            if record.outcome is Outcome.ERRORED:
                self._errored_before.add(record.key)
                continue
            self._played.add(record.key)
            self._calls.carry_over(record)
            self._broadcast.kept(record)
            if record.entry in entries and record.task.id in tasks and record.repeat < plan.repeats:
                self._lacking -= 1
                self._observer.kept(record)
        self._calls.carry_over_journal(self._played)
        self._observer.planned(len(plan), self._schedule.announcement(self._lacking))

    async def _play(self, game: PlannedGame) -> None:
        key, model = game.key, None

        def watch(event: Event) -> None:
            self._observer.happened(key, event)
            self._broadcast.happened(key, event)

        async with AsyncExitStack() as stack:
            if game.entry.model is not None:
                most_calls = self._plan.most_calls(game)
                await stack.enter_async_context(self._budget.game(key.entry, most_calls))
                model = self._calls.journalled(key, game.entry.model)
            self._observer.started(key, game.task)
            self._broadcast.started(key, game.task)
            stack.callback(self._broadcast.closed, key)
            verdict = await self._play_game(game, model.ask if model else None, watch)
            record = self._writer.add_game(key, verdict)
            if record.outcome is not Outcome.ERRORED:
                if model:
                    model.settle(record)
                self._played.add(key)
                self._writer.prune_journal(self._played, if_large=True)
            else:
                self.errored += 1
        if self._grade:
            graded = self._grade(record)
            if not self._schedule.stores_grades:
                graded.add_done_callback(self._broadcast.graded)
        self._broadcast.finished(record)
        self._observer.finished(record)
        # A resume meets the games that errored before together, and must get past them.
        if record.outcome is not Outcome.ERRORED or key not in self._errored_before:
            self._errors[key.entry].count(record)


def run_to_end(job: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, also where a loop is running already, as in a notebook."""
    running = None
    with suppress(RuntimeError):
        running = asyncio.get_running_loop()
    if running is None:
        return asyncio.run(job)
    loop = asyncio.new_event_loop()
    task = loop.create_task(job)
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(loop.run_until_complete, task)
        try:
            return done.result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # if the notebook was interrupted
            wait([done])
            loop.close()
