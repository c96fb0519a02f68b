"""A person at the terminal."""

from collections.abc import Callable

from sixtries.game.board import Board
from sixtries.game.rules import Rejection
from sixtries.players.protocol import RefereedGame

Ask = Callable[[Board, Rejection | None], str | None]


class Human:
    """`ask` shows the board and returns a guess, or None to give up or when the game is over."""

    name = "human"
    uses_model = False

    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    async def play(self, game: RefereedGame) -> None:
        rejection = None
        while (word := self._ask(await game.board(), rejection)) is not None:
            result = await game.guess(word)
            rejection = result if isinstance(result, Rejection) else None
        if not (await game.board()).over:
            game.resign()
