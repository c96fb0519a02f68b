"""Optional tools. They do part of the model's work, so results name them."""

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.letters import capitals, fold
from sixtries.players.advice import advice
from sixtries.players.prompting import candidate_list
from sixtries.players.toolkit.tool import Tool, ToolError, tool


def check_word(board: Board, word: str) -> str:
    """Check whether a word would be accepted and fits the clues. It costs no guess.

    Args:
        word: The word to check.
    """
    word = fold(word)
    if refusal := board.refusal(word):
        return f"{capitals(refusal.read)} would be rejected: {refusal.reason}."
    if breach := next(board.clues.breaches(word), None):
        return f"{capitals(word)} would be accepted, but cannot be the secret: {breach}."
    return f"{capitals(word)} would be accepted, and fits every clue."


def list_candidates(board: Board) -> str:
    """List the words that can still be the secret."""
    return candidate_list(board)


async def best_guess(board: Board) -> str:
    """Ask a solver for the guess that finds the secret soonest on average."""
    if board.over:
        raise ToolError("The game is over.")
    return capitals(await advice(board, Engine.best_guess))


def extra_tools() -> dict[str, Tool]:
    return {each.__name__: tool(each) for each in (check_word, list_candidates, best_guess)}
