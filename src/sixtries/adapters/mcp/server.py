"""The tools that an assistant gets."""

import asyncio
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from sixtries.adapters.mcp.session import McpSession
from sixtries.engine import engine_for
from sixtries.environment.reporting import NO_MOVE
from sixtries.environment.wording import GUESS_WORD, THE_WORD, TOOL
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.rules import MAX_ECHO
from sixtries.models.protocol import FatalModelError
from sixtries.players.protocol import ToolUse
from sixtries.players.toolkit import toolsets
from sixtries.players.toolkit.tool import ToolError
from sixtries.records.events import Used
from sixtries.version import __version__

INSTRUCTIONS = "Play Wordle: call new_game, read its rules, and call guess_word until it is over."
FACTS = "sixtries/facts"  # the key in a result's `_meta`, which is for programs and not for models

Word = Annotated[str, Field(description=THE_WORD)]
Answer = tuple[str, dict[str, Any]]


def make_server(session: McpSession, solver_tools: Sequence[str] = ()) -> MCPServer:
    server = MCPServer(
        "sixtries", instructions=INSTRUCTIONS, version=__version__, log_level="ERROR"
    )
    tools, offered = _Tools(session), toolsets.extra_tools()
    server.add_tool(tools.new_game)
    server.add_tool(tools.guess_word, description=GUESS_WORD)
    server.add_tool(tools.read_board)
    server.add_tool(tools.give_up)
    for name in solver_tools:
        server.add_tool(getattr(tools, name), description=offered[name].spec.description)
    return server


class _Tools:
    def __init__(self, session: McpSession) -> None:
        self._session = session
        self._thread = ThreadPoolExecutor(1)  # calls that come together are played in order

    async def new_game(self) -> CallToolResult:
        """Start the next game, and get its rules."""

        def start() -> Answer:
            episode = self._session.new_game()
            return self._session.prompt(), episode.facts()

        return await self._answer(start)

    async def guess_word(self, word: Word) -> CallToolResult:
        def play() -> Answer:
            step, episode = self._session.guess(word), self._session.episode
            facts = episode.facts(step.result) | {"reward": step.reward}
            return TOOL.tell(episode, step.result), facts

        return await self._answer(play)

    async def read_board(self) -> CallToolResult:
        """See the rules and the rows of the current game again. It changes nothing."""

        def read() -> Answer:
            episode = self._session.episode
            board = episode.board
            state = "It is over." if episode.finished else f"Guesses left: {board.guesses_left}"
            played = board.rows[len(episode.task.given) :]  # the prompt has the others
            rows = (TOOL.show(row, board.rules.alphabet) for row in played)
            lines = [self._session.prompt(), "", *rows, state]
            return "\n".join(lines), episode.facts() | NO_MOVE

        return await self._answer(read)

    async def give_up(self) -> CallToolResult:
        """Forfeit the current game."""

        def forfeit() -> Answer:
            self._session.give_up()
            facts = self._session.episode.facts()
            secret = self._session.episode.board.rules.alphabet.capitals(facts["secret"])
            return f"You forfeit. The word was {secret}.", facts

        return await self._answer(forfeit)

    async def check_word(self, word: str) -> CallToolResult:
        return await self._assist("check_word", toolsets.check_word, word=word)

    async def list_candidates(self) -> CallToolResult:
        return await self._assist("list_candidates", toolsets.list_candidates)

    async def best_guess(self) -> CallToolResult:
        def solve(board: Board) -> str:
            return board.rules.alphabet.capitals(engine_for(board.rules).best_guess(board))

        return await self._assist("best_guess", solve)

    async def _assist(self, name: str, ask: Callable[..., str], **given: str) -> CallToolResult:
        def use() -> Answer:
            told = ask(self._session.episode.board, **given)
            arguments = json.dumps({key: text[:MAX_ECHO] for key, text in given.items()})
            self._session.episode.judge.note(Used(ToolUse(name, arguments, told)))
            return told, self._session.episode.facts() | NO_MOVE

        return await self._answer(use)

    async def _answer(self, act: Callable[[], Answer]) -> CallToolResult:
        try:
            text, facts = await asyncio.wrap_future(self._thread.submit(act))
        except (ToolError, InputError, FatalModelError, OSError) as error:
            return CallToolResult(content=[TextContent(text=f"Error: {error}")], is_error=True)
        return CallToolResult(content=[TextContent(text=text)], _meta={FACTS: facts})
