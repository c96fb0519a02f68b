"""Level 2, tools. The model makes the calls and keeps the history in its own context.

Code checks each call, hands back its result, and still ends the game.
"""

from collections.abc import Sequence

from sixtries.game.rules import Rejection
from sixtries.models.protocol import Reply, Request
from sixtries.players.facts import assistance
from sixtries.players.prompting import Prompt
from sixtries.players.protocol import RefereedGame
from sixtries.players.settings import Settings
from sixtries.players.toolkit.conversation import ToolConversation
from sixtries.players.toolkit.tool import Tool, ToolError, tool
from sixtries.players.views import GuessView, Pictured


class ToolCaller:
    def __init__(self, settings: Settings, prompt: Prompt, extra: Sequence[Tool] = ()) -> None:
        self._assist, self._display = settings.assist, prompt.display
        self.conversation = ToolConversation(settings, prompt, [tool(self.guess_word), *extra])

    async def start(self, game: RefereedGame) -> Request:
        return await self.conversation.request(game)

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        await self.conversation.act(game, reply)
        return None if (await game.board()).over else await self.conversation.request(game)

    async def guess_word(self, game: RefereedGame, word: str) -> GuessView | Pictured:
        """Play one guess and get its feedback.

        Args:
            word: The word to guess.
        """
        result = await game.guess(word)
        if isinstance(result, Rejection):
            raise ToolError(f"{result}. It cost no guess.")
        board = await game.board()
        return self._display.guess_result(board, assistance(board, self._assist))
