"""Level 3, the agent: a free loop of decide, act, remember.

Code tells the model nothing unasked. It must read the board, clear a refused word, count its
guesses, and stop by itself. Only the referee's step limit bounds it.
"""

from collections.abc import Sequence

from sixtries.models.protocol import Reply, Request
from sixtries.players.prompting import Prompt
from sixtries.players.protocol import RefereedGame
from sixtries.players.settings import Settings
from sixtries.players.toolkit.conversation import ToolConversation
from sixtries.players.toolkit.tool import Tool
from sixtries.players.toolkit.toolsets import Keypad


class Agent:
    def __init__(self, settings: Settings, prompt: Prompt, extra: Sequence[Tool] = ()) -> None:
        self._keypad = Keypad(settings, prompt.display)
        self.conversation = ToolConversation(settings, prompt, [*self._keypad.tools(), *extra])

    async def start(self, game: RefereedGame) -> Request:
        return await self.conversation.request(game)

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        await self.conversation.act(game, reply)
        return None if self._keypad.ended else await self.conversation.request(game)
