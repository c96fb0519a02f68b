"""Players with no model, to measure models against. Unlike a model they know the answer list."""

from collections.abc import Awaitable, Callable

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.players.advice import advice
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


async def most_informative(game: RefereedGame, board: Board) -> str:
    return await advice(board, Engine.entropy_guess)


async def best(game: RefereedGame, board: Board) -> str:
    return await advice(board, Engine.best_guess)


BASELINES = {
    name: Baseline(name, choose)
    for name, choose in {
        "random": any_candidate,
        "entropy": most_informative,
        "optimal": best,
    }.items()
}
