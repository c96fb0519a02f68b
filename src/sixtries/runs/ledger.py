"""A run's model calls. Each is allowed by the budget, written to the journal, and paid for once."""

import logging
import math
import time
from collections.abc import Container, Mapping
from dataclasses import replace
from functools import partial

from sixtries.errors import InputError
from sixtries.limits import MAX_REPLY
from sixtries.models import billing, estimates
from sixtries.models.protocol import Model, ModelError, Reply, Request, Usage
from sixtries.runs.budget import Budget
from sixtries.runs.folder import JOURNAL, RunWriter, store
from sixtries.runs.journal import UNCOUNTED, WASTED, Journalled, fingerprint, read_journal
from sixtries.runs.lines import as_read_back
from sixtries.runs.records import GameKey, GameRecord


class Ledger:
    def __init__(
        self, writer: RunWriter, budget: Budget, models: Mapping[str, Model | None]
    ) -> None:
        self._writer, self._budget, self._models = writer, budget, models
        self._pending: dict[GameKey, list[Journalled]] = {}
        self._repriced: set[str] = set()  # entries

    def carry_over(self, record: GameRecord) -> None:
        """Count a game that an earlier sitting played."""
        for reply in record.replies:
            self._budget.charge(record.entry, self._priced(record.entry, reply.usage))
        self._budget.finished(record.entry, self._priced(record.entry, record.usage))

    def carry_over_journal(self, played: Container[GameKey]) -> None:
        """Count what earlier sittings spent beside those games."""
        self._pending = read_journal(self._writer.folder.path / JOURNAL, played)
        lines = [line for of_game in self._pending.values() for line in of_game]
        # The uncounted come last, since with no limit on replies they count by the dearest call.
        for line in sorted(lines, key=lambda line: line.request == UNCOUNTED):
            entry = line.game.entry
            usage = self._priced(entry, line.reply.usage)
            if line.request == UNCOUNTED:
                self._budget.presume(entry, usage if usage.tokens else None)
            else:
                self._budget.charge(entry, usage)

    def account(self, game: GameKey, model: Model) -> "Account":
        return Account(game, model, self._pending.pop(game, []), self._writer, self._budget)

    def _priced(self, entry: str, usage: Usage) -> Usage:
        """A price may have been given only now, or corrected. The caps go by the dearer."""
        model = self._models.get(entry)
        if not usage.tokens or (usage.cost is not None and not estimates.has_own_price(model)):
            return usage
        now = estimates.priced(model, usage.input_tokens, usage.output_tokens)
        if now.cost is None or (usage.cost is not None and math.isclose(now.cost, usage.cost)):
            return usage
        if entry not in self._repriced:
            self._repriced.add(entry)
            logging.getLogger("sixtries").warning(
                "the price of %s has changed: in the results, earlier calls keep their own", entry
            )
        return replace(usage, cost=max(now.cost, usage.cost or 0))


class Account:
    """One game's calls. A request that the journal knows gets its old reply for free."""

    def __init__(
        self,
        game: GameKey,
        model: Model,
        earlier: list[Journalled],
        writer: RunWriter,
        budget: Budget,
    ) -> None:
        self._game, self._model, self._journal, self._budget = game, model, writer.journal, budget
        self._replies = [line for line in earlier if line.request not in (WASTED, UNCOUNTED)]
        self._used: dict[int, Journalled] = {}  # by step

    async def ask(self, request: Request) -> tuple[Reply, float]:
        asked, step = fingerprint(request), request.step or 0
        known = (line for line in self._replies if (line.step, line.request) == (step, asked))
        line = self._used[step] = next(known, None) or await self._call(request, step, asked)
        return line.reply, line.seconds

    def settle(self, record: GameRecord) -> None:
        """The game was played. Replies that it could not use again were paid for all the same."""
        self._budget.finished(record.entry, record.usage)
        steps = len(record.replies)
        for line in self._replies:
            if line.step >= steps or self._used.get(line.step) is not line:
                self._note(line.step, WASTED, line.reply.usage)

    async def _call(self, request: Request, step: int, asked: str) -> Journalled:
        entry, most_usage = self._game.entry, partial(estimates.most_usage, self._model, request)

        def waste(usage: Usage | None) -> None:
            most = most_usage()
            self._note(step, UNCOUNTED if usage is None else WASTED, usage or most or Usage())
            self._budget.waste(entry, usage, most)

        async with self._budget.call(entry, most_usage):
            started = time.perf_counter()
            billing.wasted.set(waste)
            reply = _checked(await self._model.complete(request))
            line = Journalled(self._game, step, asked, reply, time.perf_counter() - started)
            self._replies.append(line)  # the game starts again if its worker is lost
            store(self._journal, line)
            self._budget.charge(entry, reply.usage)
        return line

    def _note(self, step: int, kind: str, usage: Usage) -> None:
        store(self._journal, Journalled(self._game, step, kind, Reply(usage=usage), 0))


def _checked(reply: object) -> Reply:
    """A user's own model can return anything."""
    if not isinstance(reply, Reply):
        raise InputError(f"the model's complete() returned {type(reply).__name__}: return a Reply")
    reply = replace(reply, text=reply.text or "", reasoning=reply.reasoning or "")
    usage = as_read_back(reply, "the model's Reply").usage  # in which NaN is an unknown cost
    parts = (reply.text, reply.reasoning, *(call.arguments for call in reply.calls))
    if sum(map(len, parts)) > MAX_REPLY:
        billing.report_wasted(usage)
        raise ModelError(f"the reply has over {MAX_REPLY:,} characters: set --max-tokens")
    return replace(reply, usage=usage)
