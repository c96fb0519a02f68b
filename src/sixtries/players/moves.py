"""From a reply in plain text to a move on the board."""

from collections.abc import Callable

from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection
from sixtries.models.protocol import Reply, Request
from sixtries.players.parsing import held_answer
from sixtries.players.protocol import RefereedGame


def read_guess(
    request: Request, reply: Reply, parse: Callable[[Reply], str | Rejection]
) -> str | Rejection:
    held = held_answer(reply, request.choices) if request.choices else None
    return held or parse(reply)


async def submit(game: RefereedGame, guess: str | Rejection) -> Row | Rejection:
    if isinstance(guess, str):
        return await game.guess(guess)
    game.reject(guess)
    return guess
