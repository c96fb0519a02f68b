"""Players with no model, to measure models against. Unlike a model they know the answer list."""

from collections.abc import Awaitable, Callable

from sixtries.game.board import Board
from sixtries.players.protocol import RefereedGame


class Baseline:
    uses_model = False

    def __init__(self, name: str, choose: Callable[[RefereedGame, Board], Awaitable[str]]) -> None:
        self.name = name
        self._choose = choose

    async def play(self, game: RefereedGame) -> None:
        while not (board := await game.board()).over:
            await game.guess(await self._choose(game, board))


async def any_candidate(game: RefereedGame, board: Board) -> str:
    return game.random.choice(board.candidates().words)


BASELINES = {"random": Baseline("random", any_candidate)}
