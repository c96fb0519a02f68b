"""A game in this process."""

from contextlib import nullcontext

from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection
from sixtries.game.tasks import Task
from sixtries.game.wordle import Wordle


class LocalGame:
    def __init__(self, wordle: Wordle) -> None:
        self.rules = wordle.rules
        self._wordle = wordle

    async def board(self) -> Board:
        return self._wordle.board

    async def guess(self, word: str) -> Row | Rejection:
        return self._wordle.guess(word)


class LocalHost:
    kind = "local"

    def open(self, task: Task) -> nullcontext[LocalGame]:
        return nullcontext(LocalGame(task.start()))
