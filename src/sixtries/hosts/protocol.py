"""What every host offers."""

from contextlib import AbstractAsyncContextManager
from typing import Protocol

from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection, Rules
from sixtries.game.tasks import Task


class HostError(Exception):
    """The host failed in one game. That game is errored, and a resume plays it again."""


class Game(Protocol):
    """One game, used once. It never gives out the secret."""

    @property
    def rules(self) -> Rules: ...

    async def board(self) -> Board: ...

    async def guess(self, word: str) -> Row | Rejection:
        """Raises GameOverError after the end."""


class Host(Protocol):
    """A place to play. One that is an async context manager is entered for the whole run."""

    @property
    def kind(self) -> str:
        """What the manifest calls it. It holds no address, since that may change on a resume."""

    def open(self, task: Task) -> AbstractAsyncContextManager[Game]:
        """Start a game. An InputError stops the run, and any other error only this game."""
