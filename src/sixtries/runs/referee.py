"""The referee stands between a player and its game and model. It records, and keeps the limits."""

import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from itertools import takewhile

from sixtries.errors import InputError, check_at_least, describe
from sixtries.game.board import MAX_ECHO, Board, Outcome
from sixtries.game.feedback import Row
from sixtries.game.rules import REJECTION_LIMIT, Rejection, Rules
from sixtries.game.wordle import GameOverError
from sixtries.hosts.page import Page, PageError, PageGame
from sixtries.hosts.protocol import Game, HostError
from sixtries.limits import MAX_REJECTIONS, MAX_STEPS, check_at_most
from sixtries.models.protocol import (
    ContextOverflowError,
    FatalModelError,
    Json,
    Message,
    Model,
    ModelError,
    Reply,
    Request,
    ToolSpec,
)
from sixtries.models.surrogates import mended
from sixtries.players.protocol import Player, ToolUse
from sixtries.runs import records
from sixtries.runs.records import Ending, Event
from sixtries.sampling import derive_seed

# A reply, and the seconds that it took when it was first asked for.
Ask = Callable[[Request], Awaitable[tuple[Reply, float]]]


@dataclass(frozen=True)
class Limits:
    max_rejections: int = REJECTION_LIMIT
    max_steps: int | None = None  # model calls in a game

    def __post_init__(self) -> None:
        check_at_least(1, max_rejections=self.max_rejections, max_steps=self.max_steps)
        check_at_most(MAX_REJECTIONS, max_rejections=self.max_rejections)
        check_at_most(MAX_STEPS, max_steps=self.max_steps)

    def steps(self, rules: Rules) -> int:
        """By default enough to click, read and clear every allowed attempt, and then end."""
        return self.max_steps or 3 * (rules.max_guesses + self.max_rejections) + 2


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    ending: Ending
    error: str | None
    rows: tuple[Row, ...]
    seconds: float
    events: tuple[Event, ...]

    @classmethod
    def unplayed(cls, error: Exception) -> "Verdict":
        """For a game that the host could not start."""
        return cls(Outcome.ERRORED, Ending.ERROR, _explain(error), (), 0.0, ())


class _Whistle(BaseException):
    """Ends play. It is no Exception, so that a player's own retry loop cannot swallow it."""

    def __init__(self, ending: Ending, error: Exception | None = None) -> None:
        self.ending, self.error = ending, error


class Referee:
    """The RefereedGame of one game, and the Model that its player calls."""

    def __init__(
        self,
        game: Game,
        ask: Ask | None,
        limits: Limits,
        seed: int,
        watch: Callable[[Event], None] = lambda event: None,
    ) -> None:
        self.rules = game.rules
        self.random = random.Random(seed)
        self._game, self._ask, self._limits, self._seed = game, ask, limits, seed
        self._watch = watch
        self._seen = Board(game.rules)  # what is left to record if the host fails
        self._page: Page | None = None
        self._events: list[Event] = []
        self._steps = self._rejections = 0
        self._resigned = False
        self._replayed_seconds = 0.0
        self._last: tuple[tuple[Message, ...], tuple[ToolSpec, ...], Json | None] = ((), (), None)

    async def run(self, player: Player) -> Verdict:
        """Let the player play. Failures that concern the whole run are raised."""
        started, ending, error = time.perf_counter(), Ending.RETURNED, None
        try:
            try:
                if await self._take_seat(player):
                    await player.play(self)
            except BaseExceptionGroup as group:  # the player ran tasks of its own
                raise group.exceptions[0] from None
        except _Whistle as whistle:
            if isinstance(whistle.error, FatalModelError | InputError):
                raise whistle.error from None
            ending, error = whistle.ending, whistle.error
        except InputError:
            raise
        except GameOverError:
            pass
        except Exception as crash:
            ending, error = Ending.ERROR, crash
        try:
            board = await self.board()
        except _Whistle as whistle:
            board, ending, error = self._seen, whistle.ending, error or whistle.error
        if self._resigned and not board.over:
            ending = Ending.GAVE_UP
        return Verdict(
            Outcome.ERRORED if ending is Ending.ERROR and not board.over else board.outcome,
            ending,
            _explain(error),
            board.rows,
            time.perf_counter() - started + self._replayed_seconds,
            tuple(self._events),
        )

    async def _take_seat(self, player: Player) -> bool:
        """Whether there is a game left to play. On a page it may have begun without us."""
        if not isinstance(self._game, PageGame):
            return True
        if getattr(player, "explores", False):
            self._page = await self._game.explore()
            return True
        if played := len((await self._game.board()).rows):
            self.note(f"The page had {played} of {self.rules.max_guesses} rows played already.")
        return not (await self.board()).over

    @property
    def model(self) -> Model:
        return self

    async def complete(self, request: Request) -> Reply:
        if self._ask is None:
            raise _Whistle(Ending.ERROR, InputError("this player needs a model: give --model"))
        if self._steps >= self._limits.steps(self.rules):
            raise _Whistle(Ending.STEP_LIMIT)
        step, started = self._steps, time.perf_counter()
        self._steps += 1
        try:
            reply, seconds = await self._ask(
                replace(request, seed=derive_seed(self._seed, step), step=step)
            )
        except ContextOverflowError as error:
            if step:
                raise _Whistle(Ending.CONTEXT_OVERFLOW, error) from None
            # The model has done nothing yet, so the settings are at fault, and not its play.
            cure = "shorten it, lower --max-tokens, or give the model more context"
            unfit = ModelError(f"the first prompt does not fit: {error} ({cure})")
            raise _Whistle(Ending.ERROR, unfit) from None
        except Exception as error:
            raise _Whistle(Ending.ERROR, error) from None
        self._replayed_seconds += max(0.0, seconds - (time.perf_counter() - started))
        reply = mended(reply)
        self._record(self._asked(request, reply, seconds))
        return reply

    async def board(self) -> Board:
        try:
            board = await self._game.board()
        except Exception as error:
            raise _Whistle(Ending.ERROR, error) from None
        unseen, self._seen = board.rows[len(self._seen.rows) :], board
        for row in unseen:  # played on the page, and not through us
            self._record(records.Guessed(row))
        return board

    @property
    def address(self) -> str | None:
        return None if self._page is None else self._page.address

    async def browse(self, action: Callable[[Page], Awaitable[str | None]]) -> str | None:
        if self._page is None or not isinstance(self._game, PageGame):
            raise InputError("only a player with explores = True, in a browser, gets the page")
        if self._resigned:
            raise GameOverError("the game was given up")
        try:
            result = await action(self._page)
        except PageError:
            raise
        except Exception as error:
            raise _Whistle(Ending.ERROR, error) from None
        await self.board()
        for rejection in self._game.refusals():
            self.reject(rejection)
        return result

    async def guess(self, word: str) -> Row | Rejection:
        try:
            if self._resigned:
                raise GameOverError("the game was given up")
            result = await self._game.guess(word)
        except GameOverError:
            self._record(records.Overran(word[:MAX_ECHO]))
            raise
        except Exception as error:  # the host failed, and no tool may take that for bad play
            raise _Whistle(Ending.ERROR, error) from None
        if isinstance(result, Rejection):
            self.reject(result)
        else:
            self._seen = self._seen.after(result)
            self._record(records.Guessed(result))
        return result

    def reject(self, rejection: Rejection) -> None:
        self._record(records.Rejected(rejection))
        self._rejections += 1
        if self._rejections >= self._limits.max_rejections:
            raise _Whistle(Ending.REJECTION_LIMIT)

    def resign(self) -> None:
        self._resigned = True

    def claim(self, won: bool) -> None:
        self._record(records.Claimed(won))

    def note(self, fact: str | ToolUse) -> None:
        self._record(records.Used(fact) if isinstance(fact, ToolUse) else records.Noted(str(fact)))

    def _record(self, event: Event) -> None:
        self._events.append(event)
        self._watch(event)

    def _asked(self, request: Request, reply: Reply, seconds: float) -> records.Asked:
        """The call without what the last one already recorded, and without provider state."""
        messages, tools, schema = self._last
        pairs = zip(messages, request.messages, strict=False)
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        self._last = ((*request.messages, reply.as_message()), request.tools, request.schema)
        return records.Asked(
            kept,
            tuple(replace(message, state=None) for message in request.messages[kept:]),
            replace(reply, state=None),
            round(seconds, 4),
            tools=None if request.tools == tools else request.tools,
            schema=None if request.schema == schema else request.schema or {},
            choices=len(request.choices),
        )


def _explain(error: Exception | None) -> str | None:
    if error is None:
        return None
    foreseen = isinstance(error, ModelError | ContextOverflowError | HostError)
    return str(error) if foreseen else describe(error)
