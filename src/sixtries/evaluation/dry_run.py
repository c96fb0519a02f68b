"""A dry run: each entry's first prompt, and what the run would use. No model is called.

A script plays a few games in the model's place, with words that fit the clues and a few lines of
reasoning, so the prompts grow as they would in real play.
"""

import random
import re
from collections.abc import Callable, Container, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace
from statistics import fmean

from sixtries.evaluation.entries import Entry
from sixtries.evaluation.plan import Plan, PlannedGame
from sixtries.game.draws import draw
from sixtries.hosts.local import LocalHost
from sixtries.models.encoding import BYTES_A_TOKEN, picture_tokens, size_of
from sixtries.models.protocol import ModelError, Reply, Request, Usage
from sixtries.models.settings import ModelInfo
from sixtries.players.presets import ModelPlayer
from sixtries.players.protocol import PlayerInfo
from sixtries.players.settings import Sight
from sixtries.records.games import GameKey

SCRIPTED_GAMES = 8  # games of each entry
# An explorer's first steps on the practice page, each from what it was last told.
WAY_IN: list[Callable[[str], tuple[str, dict[str, object]]]] = [
    lambda seen: ("look", {}),
    lambda seen: ("click", {"ref": "".join(re.findall(r'"Play".*?(e\d+)', seen)[-1:])}),
    lambda seen: ("look", {}),
    lambda seen: ("press", {"key": "Escape"}),
    lambda seen: ("wait", {"seconds": 0.5}),
    lambda seen: ("look", {}),
]
# A script finds no button in a picture, but every screenshot costs the same wherever it clicks.
WAY_IN_BY_SIGHT = [*WAY_IN]
WAY_IN_BY_SIGHT[1] = lambda seen: ("click", {"x": 1, "y": 1})
LONG_REPLY = 2000  # tokens, for a model whose replies have no limit


@dataclass(frozen=True)
class Estimate:
    """For the games left. `short` has replies of a few lines, `long` of `long_reply` tokens."""

    entry: str
    games: int
    first_request: Request | None
    calls: int
    most_calls: int  # if every game ran into the step limit
    long_reply: int
    short: Usage
    long: Usage


async def estimate(plan: Plan, played: Container[GameKey]) -> list[Estimate]:
    estimates = []
    for entry in plan.entries:
        async with AsyncExitStack() as stack:
            on_a_page = PlayerInfo.of(entry.player).explores
            staged = plan if on_a_page else replace(plan, host=LocalHost())
            if isinstance(staged.host, AbstractAsyncContextManager):
                await stack.enter_async_context(staged.host)
            tasks = plan.tasks[: 0 if entry.model is None else 3 if on_a_page else SCRIPTED_GAMES]
            games = [await _calls(staged, PlannedGame(entry, task, 0)) for task in tasks]
        left = (each for each in replace(plan, entries=[entry]).games() if each.key not in played)
        estimates.append(
            _estimate(entry, list(map(plan.most_calls, left)), list(filter(None, games)))
        )
    return estimates


async def _calls(plan: Plan, planned: PlannedGame) -> list[tuple[Request, Reply]]:
    player, game, dice = planned.entry.player, planned.task.start(), random.Random(0)
    calls: list[tuple[Request, Reply]] = []
    script: list[Reply] = []

    async def ask(request: Request) -> tuple[Reply, float]:
        board = game.board
        if not isinstance(player, ModelPlayer):
            # No script knows what this player wants, so each guess counts as one such call.
            calls.extend([(request, Reply("x" * 200))] * planned.task.moves)
            raise ModelError("a dry run goes no further")
        way_in = (
            WAY_IN_BY_SIGHT if player.info.settings.get("sight") == Sight.SCREENSHOT else WAY_IN
        )
        if player.info.explores and (step := request.step or 0) < len(way_in):
            script.append(player.step(*way_in[step](request.messages[-1].text)))
        if not script and board.over:  # a page was slower than the script
            raise ModelError("a dry run goes no further")
        if not script:
            game.guess(draw(board.candidates().words, board.rules.lexicon, dice))
            script.extend(player.demonstrate(board, game.board.rows[-1], reasoned=True))
        calls.append((request, script.pop(0)))
        return calls[-1][1], 0.0

    await plan.play(planned, ask, None)
    return calls


def _estimate(
    entry: Entry, most: list[int], games: Sequence[list[tuple[Request, Reply]]]
) -> Estimate:
    """`most` has the calls allowed to each game that is left, and `games` the script's games."""
    model = ModelInfo.of(entry.model)
    count, limit = len(most), model.reply_limit or LONG_REPLY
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
            total += model.usage(_tokens(request) + kept * longer, brief + longer)
        scale = count / len(games)
        cost = None if total.cost is None else total.cost * scale
        return Usage(round(total.input_tokens * scale), round(total.output_tokens * scale), cost)

    calls = round(count * fmean(map(len, games)))
    return Estimate(entry.name, count, opening, calls, sum(most), limit, usage(False), usage(True))


def _replies_in(request: Request) -> int:
    return sum(message.role == "assistant" for message in request.messages)


def _tokens(request: Request) -> int:
    return round(size_of(request) / BYTES_A_TOKEN) + picture_tokens(request)
