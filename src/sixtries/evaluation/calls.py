"""A run's model calls. Each is allowed by the budget, written to the journal, and paid for once."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Container, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial

from sixtries.errors import InputError, warn
from sixtries.evaluation.budget import Budget
from sixtries.evaluation.claims import Appetite, Claim, Claims, claims_for
from sixtries.evaluation.entries import Entry
from sixtries.limits import MAX_REPLY
from sixtries.models.protocol import (
    CallError,
    Model,
    ModelError,
    NoRoom,
    Relayed,
    Reply,
    Request,
    Usage,
    Wasted,
)
from sixtries.models.retries import Notices, with_retries
from sixtries.models.settings import ModelInfo
from sixtries.records.folder import JOURNAL
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.journal import (
    RELEASED,
    UNCOUNTED,
    WASTED,
    Journalled,
    fingerprint,
    read_journal,
)
from sixtries.records.storage import as_read_back
from sixtries.records.store import RunWriter


class CallLog:
    """What a run folder has spent, and the replies that its unfinished games have had."""

    def __init__(self, writer: RunWriter, budget: Budget, entries: Sequence[Entry]) -> None:
        self._writer, self._budget = writer, budget
        self._models = {entry.name: ModelInfo.of(entry.model) for entry in entries}
        self._appetites = {name: Appetite(model) for name, model in self._models.items()}
        self._pending: defaultdict[GameKey, list[Journalled]] = defaultdict(list)
        self._repriced: set[str] = set()  # entries
        self._notices: dict[str, Notices] = {}

    def carry_over(self, record: GameRecord) -> None:
        """Count a game that an earlier command played."""
        for reply in record.replies:
            self._charge(record.entry, reply.usage)
        self._budget.finished(record.entry, self._priced(record.entry, record.usage))

    def carry_over_journal(self, played: Container[GameKey]) -> None:
        """Count what earlier commands spent beside those games."""
        lines = read_journal(self._writer.folder.path / JOURNAL, played)
        # The uncounted come last, since those with no known bound count by the largest call.
        for line in sorted(lines, key=lambda line: line.request == UNCOUNTED):
            entry, usage = line.game.entry, line.reply.usage
            if line.request == UNCOUNTED:
                self._budget.presume(entry, self._priced(entry, usage))
            else:
                self._charge(entry, usage)
            if not line.failed:
                self._pending[line.game].append(line)

    def journalled(self, game: GameKey, model: Model) -> "JournalledModel":
        earlier, appetite = self._pending.pop(game, []), self._appetites[game.entry]
        notices = self._notices.setdefault(appetite.model.shown, Notices(appetite.model.shown))
        return JournalledModel(game, model, appetite, earlier, self._writer, self._budget, notices)

    def _charge(self, entry: str, usage: Usage) -> None:
        """An entry that this command leaves out counts as far as its spending is known."""
        if entry in self._appetites:
            self._appetites[entry].observe(usage)
        self._budget.charge(entry, self._priced(entry, usage), strict=entry in self._models)

    def _priced(self, entry: str, usage: Usage) -> Usage:
        """A price may have been given only now, or corrected. The caps go by the higher."""
        if (model := self._models.get(entry)) is None or not usage.tokens or usage.billed:
            return usage
        if usage.cost is not None and not (model.settings and model.settings.price):
            return usage
        now = model.usage(usage.input_tokens, usage.output_tokens)
        if now.cost is None or (usage.cost is not None and math.isclose(now.cost, usage.cost)):
            return usage
        if entry not in self._repriced:
            self._repriced.add(entry)
            warn(f"the price of {entry} has changed: in the results, old calls keep their own")
        return replace(usage, cost=max(now.cost, usage.cost or 0))


@dataclass
class JournalledModel:
    """One game's calls. A request that the journal knows gets its old reply for free."""

    game: GameKey
    model: Model
    appetite: Appetite
    replies: list[Journalled]  # all that this game has paid for
    writer: RunWriter
    budget: Budget
    notices: Notices

    async def ask(self, request: Request) -> tuple[Reply, float]:
        asked, step = fingerprint(request), request.step or 0
        stored = () if isinstance(request, Relayed) else self.replies
        known = (line for line in stored if (line.step, line.request) == (step, asked))
        attempt, retries = partial(self._attempt, request, step, asked), self.appetite.model.retries
        line = next(known, None) or await with_retries(attempt, retries, self.notices.tell)
        return line.reply, line.seconds

    def settle(self, record: GameRecord) -> None:
        """The game was played. Replies that it could not use again were paid for all the same."""
        self.budget.finished(record.entry, record.usage)
        used = Counter(reply.usage for reply in record.replies)
        for line in reversed(self.replies):
            used[line.reply.usage] -= 1
            if used[line.reply.usage] < 0:
                self._note(line.step, WASTED, line.reply.usage)

    async def _attempt(self, request: Request, step: int, asked: str) -> Journalled:
        """A reply that a cap's limit cut short is no answer: it is asked for again with more."""
        written = sum(line.reply.usage.output_tokens for line in self.replies)
        claims = claims_for(self.appetite, request, written)
        while True:
            async with self._allowed(step, claims) as claim:
                try:
                    reply, seconds = await self._send(request, step, claim)
                except NoRoom as lack:
                    self.appetite.needs(lack.tokens)
                    continue
                if claim.cut(reply):
                    self.appetite.outgrew(claim)
                    self._waste(step, (reply.usage,), claim)
                    continue
                line = Journalled(self.game, step, asked, reply, seconds)
                self.replies.append(line)  # the game starts again if its worker is lost
                self.writer.add_call(line)
                self._charge(reply.usage, claim)
                return line

    @asynccontextmanager
    async def _allowed(self, step: int, claims: Claims) -> AsyncIterator[Claim]:
        """A call that Ctrl-C or a kill breaks off may be billed, so its claim is never released."""
        if not self.budget.limits(claims):
            yield claims.uncapped()
            return
        async with self.budget.call(self.game.entry, claims) as claim:
            self._note(step, UNCOUNTED, claim.most)
            try:
                yield claim
            except Exception:
                self._note(step, RELEASED, claim.most)
                raise
            self._note(step, RELEASED, claim.most)

    async def _send(self, request: Request, step: int, claim: Claim) -> tuple[Reply, float]:
        """The model's reply, and the seconds that it took."""
        once = request.retry and not self.appetite.model.retries
        request = replace(request, retry=once, reply_limit=claim.reply_limit)
        started = time.perf_counter()
        try:
            with self.notices.waiting():
                if isinstance(request, Relayed):
                    reply = _checked(await request.send(self.model, request))
                else:
                    reply = _checked(await self.model.complete(request))
        except CallError as error:
            self._waste(step, error.wasted, claim)
            raise
        self._waste(step, reply.wasted, claim)
        return replace(reply, wasted=()), time.perf_counter() - started

    def _waste(self, step: int, attempts: Wasted, claim: Claim) -> None:
        for usage in attempts:
            if usage is None:
                self._note(step, UNCOUNTED, claim.most)
                self.budget.presume(self.game.entry, claim.most)
            else:
                self._note(step, WASTED, usage)
                self._charge(usage, claim)

    def _charge(self, usage: Usage, claim: Claim) -> None:
        self.appetite.observe(usage)
        self.budget.charge(self.game.entry, usage)
        self.budget.check_bound(self.game.entry, usage, claim.most)

    def _note(self, step: int, kind: str, usage: Usage) -> None:
        self.writer.add_call(Journalled(self.game, step, kind, Reply(usage=usage), 0))


def _checked(reply: object) -> Reply:
    """A user's own model can return anything."""
    if not isinstance(reply, Reply):
        raise InputError(f"the model's complete() returned {type(reply).__name__}: return a Reply")
    reply = replace(reply, text=reply.text or "", reasoning=reply.reasoning or "")
    usage = as_read_back(reply, "the model's Reply").usage  # in which NaN is an unknown cost
    parts = (reply.text, reply.reasoning, *(call.arguments for call in reply.calls))
    if sum(map(len, parts)) > MAX_REPLY:
        error = ModelError(f"the reply has over {MAX_REPLY:,} characters: set --max-tokens")
        error.wasted = (*reply.wasted, usage)
        raise error
    return replace(reply, usage=usage)
