"""One seat's game, from opening it on a host to the verdict. It may run on another machine."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.hosts.page import PageGame
from sixtries.runs.plan import Plan, Seat
from sixtries.runs.records import Event
from sixtries.runs.referee import Ask, Referee, Verdict
from sixtries.sampling import derive_seed


class Finish(NamedTuple):
    verdict: Verdict
    secret: str


Table = Callable[[Seat, Ask | None, Callable[[Event], None]], Awaitable[Finish]]


async def play_seat(
    plan: Plan, seat: Seat, ask: Ask | None, watch: Callable[[Event], None]
) -> Finish:
    task = seat.task
    # Entries share their random numbers, which makes comparing them less noisy.
    seed = derive_seed(plan.seed, task.id, seat.repeat)
    async with AsyncExitStack() as stack:
        try:
            game = await stack.enter_async_context(plan.host.open(task))
        except InputError:
            raise
        except Exception as error:
            return Finish(Verdict.unplayed(error), task.secret)
        verdict = await Referee(game, ask, plan.limits, seed, watch).run(seat.entry.player)
        if not task.secret and isinstance(game, PageGame):  # only the page knows a daily word
            return Finish(verdict, game.revealed())
        return Finish(verdict, task.secret)
