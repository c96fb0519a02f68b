"""A dry run: each entry's first prompt, and what the run would use. No model is called.

A script plays a few games in the model's place, with words that fit the clues and a few lines of
reasoning, so the prompts grow as they would in real play.
"""

import random
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace
from statistics import fmean

from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.hosts.local import LocalHost
from sixtries.models.estimates import BYTES_A_TOKEN, priced, reply_limit, size_of
from sixtries.models.protocol import ModelError, Reply, Request, Usage
from sixtries.players.presets import ModelPlayer
from sixtries.runs.plan import Entry, Plan, Seat
from sixtries.runs.table import play_seat

REHEARSALS = 8  # games of each entry
LONG_REPLY = 2000  # tokens, for a model whose replies have no limit


@dataclass(frozen=True)
class Estimate:
    """For the whole run. `short` has replies of a few lines, `long` of `long_reply` tokens."""

    entry: str
    games: int
    first_request: Request | None
    calls: int
    most_calls: int  # if every game ran into the step limit
    long_reply: int
    short: Usage
    long: Usage


async def rehearse(plan: Plan) -> list[Estimate]:
    estimates = []
    for entry in plan.entries:
        async with AsyncExitStack() as stack:
            on_a_page = getattr(entry.player, "explores", False)
            stage = plan if on_a_page else replace(plan, host=LocalHost())
            if isinstance(stage.host, AbstractAsyncContextManager):
                await stack.enter_async_context(stage.host)
            tasks = plan.tasks[: 0 if entry.model is None else 1 if on_a_page else REHEARSALS]
            games = [await _calls(stage, Seat(entry, task, 0)) for task in tasks]
        estimates.append(_estimate(plan, entry, [game for game in games if game]))
    return estimates


async def _calls(plan: Plan, seat: Seat) -> list[tuple[Request, Reply]]:
    player, secret, dice = seat.entry.player, seat.task.secret, random.Random(0)
    board = Board(seat.task.variant.rules)
    calls: list[tuple[Request, Reply]] = []
    script: list[Reply] = []

    async def ask(request: Request) -> tuple[Reply, float]:
        nonlocal board
        if not isinstance(player, ModelPlayer) or player.explores:
            # No script knows what this player wants, so each guess counts as one such call.
            calls.extend([(request, Reply("x" * 200))] * board.rules.max_guesses)
            raise ModelError("a dry run goes no further")
        if not script:
            word = dice.choice(board.candidates().words)
            row = Row(word, score(word, secret))
            script.extend(player.demonstrate(board, row, reasoned=True))
            board = board.after(row)
        calls.append((request, script.pop(0)))
        return calls[-1][1], 0.0

    await play_seat(plan, seat, ask, lambda event: None)
    return calls


def _estimate(plan: Plan, entry: Entry, games: Sequence[list[tuple[Request, Reply]]]) -> Estimate:
    count, limit = len(plan.tasks) * plan.repeats, reply_limit(entry.model) or LONG_REPLY
    if not games:
        return Estimate(entry.name, count, None, 0, 0, limit, Usage(cost=0.0), Usage(cost=0.0))

    opening = games[0][0][0]

    def usage(long: bool) -> Usage:
        """Priced call by call, since a list price can rise with a call's length."""
        total = Usage(cost=0.0)
        for request, reply in (call for game in games for call in game):
            brief = min(limit, _tokens(Request((reply.as_message(),))))
            # Longer replies come back as input, wherever the prompt keeps them.
            kept = _replies_in(request) - _replies_in(opening)
            longer = (limit - brief) * long
            total += priced(entry.model, _tokens(request) + kept * longer, brief + longer)
        scale = count / len(games)
        cost = None if total.cost is None else total.cost * scale
        return Usage(round(total.input_tokens * scale), round(total.output_tokens * scale), cost)

    most = plan.repeats * sum(plan.most_calls(Seat(entry, task, 0)) for task in plan.tasks)
    calls = round(count * fmean(map(len, games)))
    return Estimate(entry.name, count, opening, calls, most, limit, usage(False), usage(True))


def _replies_in(request: Request) -> int:
    return sum(message.role == "assistant" for message in request.messages)


def _tokens(request: Request) -> int:
    return round(size_of(request) / BYTES_A_TOKEN)
