"""The referee stands between a player and its game and model, and tells the judge what happens.

Once the judge has an ending, every call on the referee raises it again. So a player gains nothing
by catching it, as `asyncio.gather(..., return_exceptions=True)` does.
"""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from sixtries.errors import InputError, describe
from sixtries.evaluation.budget import BudgetSpent
from sixtries.game.board import Board
from sixtries.game.endings import Ending, Limits
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection
from sixtries.game.tasks import Task, derive_seed
from sixtries.game.wordle import GameOverError
from sixtries.hosts.protocol import Game, HostError, Page, PageError, PageGame
from sixtries.models.encoding import mended
from sixtries.models.protocol import (
    ContextOverflowError,
    Declined,
    FatalModelError,
    ModelError,
    Relayed,
    Reply,
    Request,
)
from sixtries.players.protocol import Forfeit, Player, PlayerInfo, StopPlay, ToolUse
from sixtries.records.events import Asked, Claimed, Event, Noted, Used
from sixtries.records.games import Verdict
from sixtries.records.judge import Judge

# A reply, and the seconds that it took when it was first asked for.
Ask = Callable[[Request], Awaitable[tuple[Reply, float]]]
Watch = Callable[[Event], None]

RUN_FAILURES = (FatalModelError, InputError, BudgetSpent)  # the game is left unplayed


class Referee:
    """The RefereedGame of one game, and the Model that its player calls."""

    def __init__(
        self,
        game: Game,
        task: Task,
        ask: Ask | None,
        limits: Limits,
        seed: int,
        watch: Watch | None = None,
    ) -> None:
        self.rules, self.kind, self.random = game.rules, task.kind, random.Random(seed)
        self._game, self._ask, self._seed = game, ask, seed
        start, max_steps = Board(game.rules, task.given), limits.steps(game.rules)
        self._judge = Judge(start, task.kind, limits.max_rejections, max_steps, watch)
        self._page: Page | None = None
        self._one_guess_at_a_time, self._no_call_in_flight = asyncio.Lock(), asyncio.Event()
        self._calls_in_flight = self._stops = 0
        self._run_failure: Exception | None = None
        self._deadline: asyncio.Timeout | None = None
        self._replayed_seconds = 0.0
        self._last = Request(())  # with its reply as the last message

    async def run(self, player: Player) -> Verdict:
        """Let the player play. One of `RUN_FAILURES` is raised, whatever the player made of it."""
        started, judge = time.perf_counter(), self._judge
        try:
            async with asyncio.timeout(None) as self._deadline:
                if await self._join(player):
                    await player.play(self)
        except (Exception, StopPlay, BaseExceptionGroup) as raised:
            for error in _leaves(raised):
                if not isinstance(error, Exception | StopPlay):
                    raise error from None
                if isinstance(error, Forfeit):
                    judge.stop(error.ending, str(error))
                elif isinstance(error, Exception) and not isinstance(error, GameOverError):
                    self._fail(error, isinstance(error, InputError))
        finally:
            self._deadline = None
        if self._run_failure is None:
            with suppress(StopPlay):
                await self._look()
        judge.stop(Ending.RETURNED)
        while self._calls_in_flight:  # the player left them behind, but they are paid for
            self._no_call_in_flight.clear()
            await self._no_call_in_flight.wait()
        if self._run_failure is not None:
            raise self._run_failure
        return Verdict.of(judge, time.perf_counter() - started + self._replayed_seconds)

    async def _join(self, player: Player) -> bool:
        """Whether there is a game left to play. On a page it may have begun without us."""
        if not isinstance(self._game, PageGame):
            return True
        if PlayerInfo.of(player).explores:
            self._page = await self._game.explore()
            return True
        given = len(self._judge.board.rows)
        if (played := len((await self._game.board()).rows)) > given:
            self.note(f"The page had {played} of {self.rules.max_guesses} rows played already.")
        return not (await self.board()).over

    @property
    def model(self) -> "Referee":
        return self

    @property
    def rejections_left(self) -> int:
        return self._judge.rejections_left

    async def complete(self, request: Request) -> Reply:
        self._check()
        if self._ask is None:
            raise self._stop(InputError("this player needs a model: give --model"))
        step, started = self._judge.steps, time.perf_counter()
        if not self._judge.take_step():
            raise self._stop()
        self._calls_in_flight += 1
        try:
            reply, seconds = await self._ask(
                replace(request, seed=derive_seed(self._seed, step), step=step)
            )
        except Declined:
            raise
        except ContextOverflowError as error:
            if step:
                self._judge.stop(Ending.CONTEXT_OVERFLOW, str(error))
            raise self._stop(error.on_the_first_call()) from None
        except Exception as error:
            # An outside agent's game cannot be played again for free, so its result is kept.
            if (
                isinstance(request, Relayed)
                and self._judge.finished
                and isinstance(error, RUN_FAILURES)
            ):
                error = ModelError("the run was stopping, so the agent's last call was not made")
            raise self._stop(error) from None
        finally:
            self._calls_in_flight -= 1
            self._no_call_in_flight.set()
        self._replayed_seconds += max(0.0, seconds - (time.perf_counter() - started))
        reply = mended(reply)
        self._judge.note(self._asked(request, reply, seconds))
        return reply

    async def board(self) -> Board:
        self._check()
        return await self._look()

    @property
    def address(self) -> str | None:
        return None if self._page is None else self._page.address

    async def browse(self, action: Callable[[Page], Awaitable[str | None]]) -> str | None:
        self._check()
        if self._page is None or not isinstance(self._game, PageGame):
            raise InputError("only a player with explores = True, in a browser, gets the page")
        if self._judge.ending is Ending.GAVE_UP:
            raise GameOverError("the game was given up")
        try:
            result = await action(self._page)
        except PageError:
            raise
        except Exception as error:
            raise self._stop(error) from None
        await self._look()
        for rejection in self._game.refusals():
            self.reject(rejection)
        return result

    async def guess(self, word: str) -> Row | Rejection:
        async with self._one_guess_at_a_time:
            self._check()
            if self._judge.finished:
                raise self._judge.refuse(word)
            try:
                result = await self._game.guess(word)
            except GameOverError:  # a page was played to its end behind our back
                raise self._judge.refuse(word) from None
            except Exception as error:  # the host failed, and no tool may take that for bad play
                raise self._stop(error) from None
            if isinstance(result, Rejection):
                self.reject(result)
            else:
                self._accept(result)
            return result

    def reject(self, rejection: Rejection) -> None:
        self._check()
        self._judge.reject(rejection)
        self._check()

    def resign(self) -> None:
        self._judge.give_up()

    def claim(self, won: bool) -> None:
        self._judge.note(Claimed(won))

    def note(self, fact: str | ToolUse) -> None:
        self._judge.note(Used(fact) if isinstance(fact, ToolUse) else Noted(str(fact)))

    async def _look(self) -> Board:
        async with self._one_guess_at_a_time:
            try:
                board = await self._game.board()
            except Exception as error:
                raise self._stop(error) from None
        for row in board.rows[len(self._judge.board.rows) :]:  # played on the page, not through us
            self._accept(row)
        self._judge.board = board
        return board

    def _accept(self, row: Row) -> None:
        self._judge.accept(self._judge.board.after(row))

    def _check(self) -> None:
        """A player that gave up may still look at the board, and say a last word."""
        if self._judge.ending not in (None, Ending.GAVE_UP):
            raise self._stop()

    def _stop(self, error: Exception | None = None) -> StopPlay:
        if error is not None:
            self._fail(error, isinstance(error, RUN_FAILURES))
        self._stops += 1
        # A player that goes on swallowing the stop is cancelled, once that wastes no paid call.
        deadline = self._deadline
        if self._stops > 1 and not self._calls_in_flight and deadline and not deadline.expired():
            deadline.reschedule(0)
        return StopPlay()

    def _fail(self, error: Exception, ends_run: bool) -> None:
        self._judge.stop(Ending.ERROR, explain(error))
        if ends_run and self._run_failure is None:
            self._run_failure = error

    def _asked(self, request: Request, reply: Reply, seconds: float) -> Asked:
        """The call without what the last one already recorded, and without provider state."""
        last = self._last
        pairs = zip(last.messages, request.messages, strict=False)
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        self._last = Request((*request.messages, reply.as_message()), request.tools, request.schema)
        return Asked(
            kept,
            tuple(replace(message, state=None) for message in request.messages[kept:]),
            replace(reply, state=None),
            round(seconds, 4),
            tools=None if request.tools == last.tools else request.tools,
            schema=None if request.schema == last.schema else request.schema or {},
            choices=len(request.choices),
        )


def explain(error: Exception) -> str:
    """An error as a record holds it: ours by their message, and others with their place."""
    foreseen = isinstance(error, ModelError | ContextOverflowError | HostError)
    return str(error) if foreseen else describe(error)


def _leaves(error: BaseException) -> Iterator[BaseException]:
    """The errors in a group and in the groups within it, which a player's TaskGroups raise."""
    if not isinstance(error, BaseExceptionGroup):
        yield error
        return
    for each in error.exceptions:
        yield from _leaves(each)
