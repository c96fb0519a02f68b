"""A web page's keypad over any Game, so that an agent's tools behave alike on every host."""

from contextlib import suppress
from typing import Literal

from sixtries.game.letters import fold
from sixtries.game.rules import Rejection, RejectionKind
from sixtries.game.wordle import GameOverError
from sixtries.players.protocol import RefereedGame
from sixtries.players.settings import Settings
from sixtries.players.toolkit.tool import Tool, ToolError, tool
from sixtries.players.toolkit.views import BoardView

DONE = "Done."  # the same whatever happened, as a click on a page would be


class Keypad:
    def __init__(self, settings: Settings) -> None:
        self.ended = False
        self._settings = settings
        self._refused: str | None = None  # it stays in its row until it is cleared

    def tools(self) -> list[Tool]:
        methods = (self.click_word, self.read_game_board, self.clear_word, self.end_game)
        return [tool(method) for method in methods]

    async def click_word(self, game: RefereedGame, word: str) -> str:
        """Type a word and press Enter. This does not tell you what happened.

        Args:
            word: The word to guess.
        """
        if self._refused is not None and len(fold(word)) == game.rules.length:
            return DONE  # the row is full, so the keys do nothing
        with suppress(GameOverError):
            result = await game.guess(word)
            if isinstance(result, Rejection) and result.kind is RejectionKind.WRONG_LENGTH:
                raise ToolError(f"{result}. Nothing was typed.")
            if isinstance(result, Rejection):
                self._refused = result.read
        return DONE

    async def read_game_board(self, game: RefereedGame) -> BoardView:
        """Read every row with its feedback. A refused word reads as u for each letter."""
        return BoardView.of(await game.board(), self._settings, self._refused)

    def clear_word(self) -> str:
        """Delete a refused word from its row, so that another can be typed."""
        self._refused = None
        return DONE

    def end_game(self, game: RefereedGame, status: Literal["won", "lost"]) -> str:
        """Stop playing, once the game is over.

        Args:
            status: How the game ended.
        """
        game.claim(won=status == "won")
        game.resign()  # which changes nothing if the board is over
        self.ended, self._refused = True, None
        return DONE
