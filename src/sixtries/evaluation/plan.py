"""What a command is to play, and the playing of one such game, which may be on another machine."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.evaluation.entries import Entry
from sixtries.evaluation.referee import Ask, Referee, Watch, explain
from sixtries.formatting import counted
from sixtries.game.endings import Limits
from sixtries.game.tasks import Task, derive_seed
from sixtries.hosts.protocol import Host, PageGame
from sixtries.limits import MAX_GAMES
from sixtries.players.protocol import PlayerInfo
from sixtries.records.games import GameKey, Verdict


class PlannedGame(NamedTuple):
    entry: Entry
    task: Task
    repeat: int

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry.name, self.task.id, self.repeat)


PlayGame = Callable[[PlannedGame, Ask | None, Watch], Awaitable[Verdict]]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Every entry on every task, so many times. The run folder may hold other games too."""

    entries: Sequence[Entry]
    tasks: Sequence[Task]
    repeats: int
    seed: int
    limits: Limits
    host: Host

    def __post_init__(self) -> None:
        if self._size > MAX_GAMES:
            cure = "lower --repeats or --limit, or give fewer entries"
            raise InputError(f"{self}, and the limit is {MAX_GAMES:,} games: {cure}")

    @property
    def _size(self) -> int:
        """The number of games, which before it is checked can be more than `len` allows."""
        return len(self.entries) * len(self.tasks) * self.repeats

    def __len__(self) -> int:
        return self._size

    def __str__(self) -> str:
        factors = [counted(len(self.entries), "entry", "entries"), counted(len(self.tasks), "task")]
        if self.repeats > 1:
            factors.append(counted(self.repeats, "repeat"))
        return f"{counted(self._size, 'game')} planned: {' x '.join(factors)}"

    def announcement(self, left: int) -> str:
        return f"{self}; {left:,} left to play" if left < len(self) else str(self)

    def games(self) -> Iterator[PlannedGame]:
        """Entries take turns, so that a run cut short has played them on the same secrets."""
        for repeat in range(self.repeats):
            for task in self.tasks:
                for entry in self.entries:
                    yield PlannedGame(entry, task, repeat)

    def most_calls(self, game: PlannedGame) -> int:
        rules, limits = game.task.variant.rules, self.limits
        if PlayerInfo.of(game.entry.player).guesses_every_call:
            rejections = game.task.kind.rejections(limits.max_rejections)
            return min(limits.steps(rules), game.task.moves + rejections - 1)
        return limits.steps(rules)

    async def play(self, planned: PlannedGame, ask: Ask | None, watch: Watch | None) -> Verdict:
        """Open the game on the host, and let the entry's player play it under a referee."""
        task = planned.task
        # Entries share their random numbers, which makes comparing them less noisy.
        seed = derive_seed(self.seed, task.id, planned.repeat)
        async with AsyncExitStack() as stack:
            try:
                game = await stack.enter_async_context(self.host.open(task))
            except InputError:
                raise
            except Exception as error:
                return Verdict(error=explain(error))
            referee = Referee(game, task, ask, self.limits, seed, watch)
            verdict = await referee.run(planned.entry.player)
            if not task.secret and isinstance(game, PageGame):  # only the page knows a daily word
                return replace(verdict, secret=game.revealed())
            return verdict
