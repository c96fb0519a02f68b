"""What every host offers."""

from typing import Protocol

from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection, Rules


class Game(Protocol):
    """One game, used once. It never gives out the secret."""

    @property
    def rules(self) -> Rules: ...

    async def board(self) -> Board: ...

    async def guess(self, word: str) -> Row | Rejection:
        """Raises GameOverError after the end."""
