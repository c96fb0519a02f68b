"""Level 0, the workflow. The model picks a word; code does all else.

Code keeps the history, counts the guesses and ends the game. Each round is a fresh request, so
the model never sees its own earlier reasoning.
"""

from sixtries.game.rules import Rejection
from sixtries.models.protocol import Reply, Request
from sixtries.players.parsing import final_answer, read_guess, submit
from sixtries.players.prompting import Prompt, choices
from sixtries.players.protocol import RefereedGame
from sixtries.players.settings import Settings


class Workflow:
    def __init__(self, settings: Settings, prompt: Prompt) -> None:
        self._settings, self._prompt = settings, prompt
        self._rejections: list[Rejection] = []  # in this round

    async def start(self, game: RefereedGame) -> Request:
        board, self._prompt = await game.board(), self._prompt.for_kind(game.kind)
        messages = [*self._prompt.opening(board), self._prompt.turn(board, self._rejections)]
        self._asked = self._prompt.request(messages, board, choices(board, self._settings.assist))
        return self._asked

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        result = await submit(game, read_guess(self._asked, reply, final_answer, game.rules))
        self._rejections = [*self._rejections, result] if isinstance(result, Rejection) else []
        return None if (await game.board()).over else await self.start(game)
