"""Playing a plan's missing games, many at once."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, suppress
from functools import partial

from sixtries.game.board import Outcome
from sixtries.models.protocol import FatalModelError
from sixtries.runs.budget import Budget, BudgetSpent
from sixtries.runs.folder import RunWriter, store
from sixtries.runs.ledger import Ledger
from sixtries.runs.lines import as_read_back
from sixtries.runs.plan import Plan, Seat
from sixtries.runs.records import Event, GameKey, GameRecord
from sixtries.runs.table import Table

MOST_ERRORS_IN_A_ROW = 20  # of one entry, after which its server is taken to be down


class Observer:
    """Is told of a run as it goes. Override what you need."""

    def planned(self, plan: Plan) -> None:
        """All checks have passed, and the first game is next."""

    def kept(self, record: GameRecord) -> None:
        """A game that was played before this resume."""

    def started(self, seat: Seat) -> None:
        pass

    def happened(self, seat: Seat, event: Event) -> None:
        pass

    def finished(self, record: GameRecord) -> None:
        pass

    def grading(self, done: int, total: int) -> None:
        pass


class Runner:
    def __init__(
        self, plan: Plan, writer: RunWriter, budget: Budget, observer: Observer, table: Table
    ) -> None:
        self._table = table
        self._plan, self._writer, self._budget, self._observer = plan, writer, budget, observer
        self._played: set[GameKey] = set()
        self._errored_before: set[GameKey] = set()
        self._ledger = Ledger(writer, budget, {entry.name: entry.model for entry in plan.entries})
        self._errors_in_a_row: Counter[str] = Counter()

    async def run(self, concurrency: int) -> str | None:
        """Play until the plan is done, or return why the run had to stop."""
        self._observer.planned(self._plan)
        try:
            self._take_stock()
            seats = (seat for seat in self._plan.seats() if seat.key not in self._played)

            async def work() -> None:
                for seat in seats:
                    with suppress(BudgetSpent):
                        await self._play(seat)
                    await asyncio.sleep(0)  # a baseline never waits, and would hold off Ctrl-C

            try:
                async with asyncio.TaskGroup() as group:
                    for _ in range(min(concurrency, len(self._plan))):
                        group.create_task(work())
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
        except FatalModelError as error:
            return str(error)
        return self._budget.reached and f"{self._budget.reached} allows no more games"

    def _take_stock(self) -> None:
        """What earlier sittings played and spent."""
        for record in self._writer.folder.games():
            if record.outcome is Outcome.ERRORED:
                self._errored_before.add(record.key)
                continue
            self._played.add(record.key)
            self._ledger.carry_over(record)
            self._observer.kept(record)
        self._ledger.carry_over_journal(self._played)

    async def _play(self, seat: Seat) -> None:
        entry, task = seat.entry, seat.task
        async with AsyncExitStack() as stack:
            account = None
            if entry.model is not None:
                await stack.enter_async_context(
                    self._budget.game(entry.name, self._plan.most_calls(seat))
                )
                account = self._ledger.account(seat.key, entry.model)
            self._observer.started(seat)
            watch = partial(self._observer.happened, seat)
            verdict, secret = await self._table(seat, account.ask if account else None, watch)
            record = GameRecord(
                *seat.key,
                player=entry.info.player,
                model=entry.info.model,
                variant=task.variant.id,
                secret=secret,
                **vars(verdict),
            )
            as_read_back(record, f"the record of {entry.name}")  # a user's player adds to it
            store(self._writer.games, record)
            if account and record.outcome is not Outcome.ERRORED:
                account.settle(record)
        self._observer.finished(record)
        self._count_errors(record)

    def _count_errors(self, record: GameRecord) -> None:
        if record.outcome is Outcome.ERRORED and record.key in self._errored_before:
            return  # a resume meets these together, and must get past them
        errors = self._errors_in_a_row
        errors[record.entry] = errors[record.entry] + 1 if record.outcome is Outcome.ERRORED else 0
        if errors[record.entry] >= MOST_ERRORS_IN_A_ROW:
            raise FatalModelError(f"{MOST_ERRORS_IN_A_ROW} games in a row errored: {record.error}")
