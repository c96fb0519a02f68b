"""The chat: Wordle as a person would play it with a model, in one running conversation.

Code still ends the game, but it restates nothing. The model must line each row of feedback up
with its own last guess, and count its guesses.
"""

from sixtries.game.board import Board
from sixtries.game.rules import Rejection
from sixtries.models.protocol import Message, Reply, Request
from sixtries.players.parsing import last_line_answer, read_guess, submit
from sixtries.players.prompting import Prompt, choices
from sixtries.players.protocol import RefereedGame
from sixtries.players.settings import Settings


class Chat:
    def __init__(self, settings: Settings, prompt: Prompt) -> None:
        self._settings, self._prompt = settings, prompt

    async def start(self, game: RefereedGame) -> Request:
        board, self._prompt = await game.board(), self._prompt.for_kind(game.kind)
        so_far = [*self._prompt.opening(board)]
        # A game that began without us reads as our own.
        for played, row in enumerate(self._prompt.rows_to_retell(board)):
            asked = self._prompt.turn(Board(board.rules, board.rows[:played]))
            so_far += [asked, Message("assistant", game.rules.alphabet.capitals(row.word))]
        return await self._ask(game, so_far, [])

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        result = await submit(game, read_guess(self._asked, reply, last_line_answer, game.rules))
        if (await game.board()).over:
            return None
        rejections = [result] if isinstance(result, Rejection) else []
        return await self._ask(game, [*self._asked.messages, reply.as_message()], rejections)

    async def _ask(
        self, game: RefereedGame, so_far: list[Message], rejections: list[Rejection]
    ) -> Request:
        board = await game.board()
        turn = self._prompt.turn(board, rejections)
        words = choices(board, self._settings.assist)
        self._asked = self._prompt.request([*so_far, turn], board, words)
        return self._asked
