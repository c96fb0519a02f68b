"""The shipped tools: a page's keypad for any host, and a solver's help."""

from contextlib import suppress
from typing import Literal

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.rules import Rejection, RejectionKind
from sixtries.game.wordle import GameOverError
from sixtries.players.baselines import advice
from sixtries.players.display import Display
from sixtries.players.facts import assistance, candidate_list
from sixtries.players.protocol import RefereedGame
from sixtries.players.settings import Settings
from sixtries.players.toolkit.tool import Tool, ToolError, tool
from sixtries.players.views import BoardView, Pictured

DONE = "Done."  # the same whatever happened, as a click on a page would be


class Keypad:
    def __init__(self, settings: Settings, display: Display) -> None:
        self.ended = False
        self._assist, self._display = settings.assist, display
        self._refused: str | None = None  # it stays in its row until it is cleared

    def tools(self) -> list[Tool]:
        methods = (self.click_word, self.read_game_board, self.clear_word, self.end_game)
        return [tool(method) for method in methods]

    async def click_word(self, game: RefereedGame, word: str) -> str:
        """Type a word and press Enter. This does not tell you what happened.

        Args:
            word: The word to guess.
        """
        if self._refused is not None and len(game.rules.alphabet.fold(word)) == game.rules.length:
            return DONE  # the row is full, so the keys do nothing
        with suppress(GameOverError):
            result = await game.guess(word)
            if isinstance(result, Rejection) and result.kind is RejectionKind.WRONG_LENGTH:
                raise ToolError(f"{result}. Nothing was typed.")
            if isinstance(result, Rejection):
                self._refused = result.read
        return DONE

    async def read_game_board(self, game: RefereedGame) -> BoardView | Pictured:
        """Read every row with its feedback. A refused word reads as u for each letter."""
        board = await game.board()
        return self._display.board_result(board, self._refused, assistance(board, self._assist))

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


# Stored runs hold a checksum of the source of these three, so any edit to one stops their resume.


def check_word(board: Board, word: str) -> str:
    """Check whether a word would be accepted and fits the clues. It costs no guess.

    Args:
        word: The word to check.
    """
    alphabet = board.rules.alphabet
    word, capitals = alphabet.fold(word), alphabet.capitals
    if refusal := board.refusal(word):
        return f"{capitals(refusal.read)} would be rejected: {refusal.reason}."
    if why := board.objections(word):
        return f"{capitals(word)} would be accepted, but cannot be the secret: {why[0]}."
    return f"{capitals(word)} would be accepted, and fits every clue."


def list_candidates(board: Board) -> str:
    """List the words that can still be the secret."""
    return candidate_list(board)


async def best_guess(board: Board) -> str:
    """Ask a solver for the guess that finds the secret soonest on average."""
    if board.over:
        raise ToolError("The game is over.")
    return board.rules.alphabet.capitals(await advice(board, Engine.best_guess))


def extra_tools() -> dict[str, Tool]:
    """Return the tools that do part of the model's work, which results therefore name."""
    return {each.__name__: tool(each) for each in (check_word, list_candidates, best_guess)}
