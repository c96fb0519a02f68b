"""A dry run: each entry's first prompt, and what the run would use. No model is called.

A script plays a few games in the model's place, with words that fit the clues and a few lines of
reasoning, so the prompts grow as they would in real play.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace
from statistics import fmean

from sixtries.evaluation.entries import Entry
from sixtries.evaluation.plan import Plan, PlannedGame
from sixtries.game.draws import draw
from sixtries.game.tasks import Task
from sixtries.hosts.local import LocalHost
from sixtries.models.encoding import BYTES_A_TOKEN, picture_tokens, size_of
from sixtries.models.protocol import NOTHING_USED, ModelError, Reply, Request, Usage
from sixtries.models.settings import ModelInfo
from sixtries.players.presets import ModelPlayer
from sixtries.players.protocol import PlayerInfo
from sixtries.players.settings import Sight
from sixtries.records.folder import RunFolder
from sixtries.records.games import GameKey
from sixtries.records.suites import Suite
from sixtries.stats.forms import grouped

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
# A model can think about a riddle for far longer than about a move. These are by kind of task.
LONGER_REPLIES = {"riddle": 20_000}

Used = Mapping[GameKey, Usage | None]  # by each game that was played; None if it is not known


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
    as_so_far: Usage | None  # at the entry's own rate, if it has played each sort of task before

    @property
    def parts(self) -> dict[str, "Estimate"]:
        """The estimates that this one adds up, by name."""
        return {}


@dataclass(frozen=True)
class SuiteEstimate(Estimate):
    """An entry's estimate for a suite is the sum of those for its tests."""

    tests: dict[str, Estimate]

    @classmethod
    def of(cls, tests: dict[str, Estimate]) -> "SuiteEstimate":
        parts = list(tests.values())
        known = [each.as_so_far for each in parts if each.as_so_far is not None]
        return cls(
            entry=parts[0].entry,
            games=sum(each.games for each in parts),
            first_request=parts[0].first_request,
            calls=sum(each.calls for each in parts),
            most_calls=sum(each.most_calls for each in parts),
            long_reply=max(each.long_reply for each in parts),
            short=NOTHING_USED.plus_all(each.short for each in parts),
            long=NOTHING_USED.plus_all(each.long for each in parts),
            as_so_far=NOTHING_USED.plus_all(known) if len(known) == len(parts) else None,
            tests=tests,
        )

    @property
    def parts(self) -> dict[str, Estimate]:
        return self.tests


async def estimate(plan: Plan, folder: RunFolder | None, suite: Suite | None) -> list[Estimate]:
    """Estimate, for each entry, the games of the plan that the folder lacks."""
    games = (game for game in (folder.games() if folder else ()) if game.played)
    used = {game.key: None if game.tokens is None else game.usage for game in games}
    if suite is None:
        return await _estimates(plan, used)
    asked, by_test = {task.id for task in plan.tasks}, {}
    for test in suite.tests:
        own = [task for task in test.tasks if task.id in asked]
        if own:
            by_test[test.name] = await _estimates(replace(plan, tasks=own), used)
    by_entry = zip(*by_test.values(), strict=True)
    return [SuiteEstimate.of(dict(zip(by_test, each, strict=True))) for each in by_entry]


async def _estimates(plan: Plan, used: Used) -> list[Estimate]:
    estimates = []
    for entry in plan.entries:
        async with AsyncExitStack() as stack:
            on_a_page = PlayerInfo.of(entry.player).explores
            staged = plan if on_a_page else replace(plan, host=LocalHost())
            if isinstance(staged.host, AbstractAsyncContextManager):
                await stack.enter_async_context(staged.host)
            tasks = plan.tasks[: 0 if entry.model is None else 3 if on_a_page else SCRIPTED_GAMES]
            games = [await _calls(staged, PlannedGame(entry, task, 0)) for task in tasks]
        own = replace(plan, entries=[entry])
        estimates.append(_estimate(entry, own, used, list(filter(None, games))))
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
    entry: Entry, plan: Plan, used: Used, games: Sequence[list[tuple[Request, Reply]]]
) -> Estimate:
    """The plan is the entry's own, and `games` are the script's."""
    model = ModelInfo.of(entry.model)
    most = [plan.most_calls(game) for game in plan.games() if game.key not in used]
    count = len(most)
    limit = model.reply_limit or LONGER_REPLIES.get(plan.tasks[0].kind.name, LONG_REPLY)
    if not games or not count:
        first = games[0][0][0] if games else None
        return Estimate(entry.name, count, first, 0, 0, limit, *[NOTHING_USED] * 3)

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
        return _scaled(total, count / len(games))

    calls = round(count * fmean(map(len, games)))
    usages = usage(False), usage(True), _as_so_far(model, plan, used)
    return Estimate(entry.name, count, opening, calls, sum(most), limit, *usages)


def _as_so_far(model: ModelInfo, plan: Plan, used: Used) -> Usage | None:
    """Reckon each game that is left at the mean of the entry's played games of the same sort."""
    total = NOTHING_USED
    for games in grouped(plan.games(), lambda game: _sort_of(game.task)).values():
        left = sum(game.key not in used for game in games)
        known = [usage for game in games if (usage := used.get(game.key)) is not None]
        if left and not known:
            return None
        for usage in known if left else ():
            if usage.cost is None:  # it may have been given a price since
                usage = model.usage(usage.input_tokens, usage.output_tokens)
            total += _scaled(usage, left / len(known))
    return total


def _sort_of(task: Task) -> tuple[str, str | None]:
    return task.variant.id, task.kind.theme


def _scaled(usage: Usage, scale: float) -> Usage:
    cost = None if usage.cost is None else usage.cost * scale
    return Usage(round(usage.input_tokens * scale), round(usage.output_tokens * scale), cost)


def _replies_in(request: Request) -> int:
    return sum(message.role == "assistant" for message in request.messages)


def _tokens(request: Request) -> int:
    return round(size_of(request) / BYTES_A_TOKEN) + picture_tokens(request)
