"""Playing a plan's missing games, many at once."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.limits import MAX_REPLY
from sixtries.models import billing, estimates
from sixtries.models.protocol import FatalModelError, Model, ModelError, Reply, Request, Usage
from sixtries.runs.budget import Budget, BudgetSpent
from sixtries.runs.folder import JOURNAL, RunWriter
from sixtries.runs.journal import UNCOUNTED, WASTED, Journalled, fingerprint, read_journal
from sixtries.runs.lines import Appender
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
        self._pending: dict[GameKey, list[Journalled]] = {}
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
        models = {entry.name: entry.model for entry in self._plan.entries}

        def priced(entry: str, usage: Usage) -> Usage:
            """A price may have been given only now."""
            if usage.cost is not None or not usage.tokens:
                return usage
            return estimates.priced(models.get(entry), usage.input_tokens, usage.output_tokens)

        for record in self._writer.folder.games():
            if record.outcome is Outcome.ERRORED:
                self._errored_before.add(record.key)
                continue
            self._played.add(record.key)
            for reply in record.replies:
                self._budget.charge(record.entry, priced(record.entry, reply.usage))
            self._budget.finished(record.entry, priced(record.entry, record.usage))
            self._observer.kept(record)
        self._pending = read_journal(self._writer.folder.path / JOURNAL, self._played)
        lines = [line for of_game in self._pending.values() for line in of_game]
        # Time-outs come last, since with no limit on replies they count by the dearest call.
        for line in sorted(lines, key=lambda line: line.request == UNCOUNTED):
            entry = line.game.entry
            usage = priced(entry, line.reply.usage)
            if line.request == UNCOUNTED:
                self._budget.presume(entry, usage if usage.tokens else None)
            else:
                self._budget.charge(entry, usage)

    async def _play(self, seat: Seat) -> None:
        entry, task = seat.entry, seat.task
        async with AsyncExitStack() as stack:
            ask = None
            if entry.model is not None:
                await stack.enter_async_context(
                    self._budget.game(entry.name, self._plan.most_calls(seat))
                )
                ask = partial(self._ask, seat.key, entry.model, self._pending.pop(seat.key, []))
            self._observer.started(seat)
            verdict, secret = await self._table(seat, ask, partial(self._observer.happened, seat))
            record = GameRecord(
                *seat.key,
                player=entry.info.player,
                model=entry.info.model,
                variant=task.variant.id,
                secret=secret,
                **vars(verdict),
            )
            _store(self._writer.games, record)
            if record.outcome is not Outcome.ERRORED:
                self._budget.finished(entry.name, record.usage)
        self._observer.finished(record)
        self._count_errors(record)

    async def _ask(
        self, game: GameKey, model: Model, earlier: list[Journalled], request: Request
    ) -> tuple[Reply, float]:
        asked, step = fingerprint(request), request.step or 0
        for line in earlier:
            if (line.step, line.request) == (step, asked):
                return line.reply, line.seconds
        most_usage = partial(estimates.most_usage, model, request)

        def waste(usage: Usage | None) -> None:
            most = most_usage()
            kind, noted = (UNCOUNTED, most or Usage()) if usage is None else (WASTED, usage)
            _store(self._writer.journal, Journalled(game, step, kind, Reply(usage=noted), 0))
            self._budget.waste(game.entry, usage, most)

        async with self._budget.call(game.entry, most_usage):
            started = time.perf_counter()
            billing.wasted.set(waste)
            reply = _checked(await model.complete(request))
            seconds = time.perf_counter() - started
            earlier.append(Journalled(game, step, asked, reply, seconds))  # if a worker is lost
            _store(self._writer.journal, earlier[-1])
            self._budget.charge(game.entry, reply.usage)
        return reply, seconds

    def _count_errors(self, record: GameRecord) -> None:
        if record.outcome is Outcome.ERRORED and record.key in self._errored_before:
            return  # a resume meets these together, and must get past them
        errors = self._errors_in_a_row
        errors[record.entry] = errors[record.entry] + 1 if record.outcome is Outcome.ERRORED else 0
        if errors[record.entry] >= MOST_ERRORS_IN_A_ROW:
            raise FatalModelError(f"{MOST_ERRORS_IN_A_ROW} games in a row errored: {record.error}")


def _checked(reply: object) -> Reply:
    if not isinstance(reply, Reply):
        raise InputError(f"the model's complete() returned {type(reply).__name__}: return a Reply")
    parts = (reply.text, reply.reasoning, *(call.arguments for call in reply.calls))
    if sum(len(part or "") for part in parts) > MAX_REPLY:
        billing.report_wasted(reply.usage)
        raise ModelError(f"the reply has over {MAX_REPLY:,} characters: set --max-tokens")
    return replace(reply, text=reply.text or "", reasoning=reply.reasoning or "")


def _store(file: Appender, value: object) -> None:
    try:
        file.append(value)
    except OSError as error:  # to play on would pay for replies that are then lost
        raise FatalModelError(f"cannot write to the run folder: {error.strerror}") from error
