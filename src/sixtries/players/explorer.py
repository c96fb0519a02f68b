"""Level 4, the explorer. The model gets a goal and an address, and tools that know no Wordle.

It must find the game, learn the rules from the page, play, and stop by itself. Code only keeps it
on the site. The referee reads the outcome from the page.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, cast

from sixtries.errors import InputError
from sixtries.hosts.protocol import Page, PageError
from sixtries.models.protocol import Picture, Reply, Request
from sixtries.players.prompting import Prompt
from sixtries.players.protocol import BrowsingGame, RefereedGame
from sixtries.players.settings import Settings, Sight
from sixtries.players.toolkit.conversation import ToolConversation
from sixtries.players.toolkit.snapshot import Item, changes, items_of, written
from sixtries.players.toolkit.tool import Tool, ToolError, tool
from sixtries.players.toolkit.toolsets import DONE
from sixtries.players.views import Pictured

TOOLS = ("look", "click", "type", "press", "wait", "finish")
NEEDS_PAGE = "explorer plays on a web page: add --host browser, or use sixtries daily"


class Explorer:
    def __init__(self, settings: Settings, prompt: Prompt, extra: Sequence[Tool] = ()) -> None:
        self._settings, self._prompt = settings, prompt
        functions = {name: getattr(self, name) for name in TOOLS}
        if prompt.wording.look_tells_changes:
            functions["look"] = _Eyes(remembers=settings.memory == "full").look
        if prompt.wording.type_can_submit:
            functions["type"] = _Hands().type
        if settings.sight is Sight.SCREENSHOT:
            screen = _Screen()
            functions["look"], functions["click"] = screen.look, screen.click
        self._tools = [*map(tool, functions.values()), *extra]
        self._finished = False

    async def start(self, game: RefereedGame) -> Request:
        address = getattr(game, "address", None)
        if not address:
            raise InputError(NEEDS_PAGE)
        self._conversation = ToolConversation(self._settings, self._prompt, self._tools, address)
        return await self._conversation.request(game)

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        await self._conversation.act(game, reply)
        return None if self._finished else await self._conversation.request(game)

    async def look(self, game: RefereedGame) -> str:
        """See the page as an accessibility snapshot, with a ref for each element."""
        return _quoted(await _browse(game, lambda page: page.look()))

    async def click(self, game: RefereedGame, ref: str) -> str:
        """Click an element.

        Args:
            ref: Its ref in the latest snapshot, such as e12.
        """
        return await _browse(game, lambda page: page.click(ref))

    async def type(self, game: RefereedGame, text: str) -> str:
        """Type on the keyboard, into whatever has the focus.

        Args:
            text: The characters to type.
        """
        return await _browse(game, lambda page: page.type(text))

    async def press(self, game: RefereedGame, key: str) -> str:
        """Press one key.

        Args:
            key: A character, or a name such as Enter, Backspace, Escape or Tab.
        """
        return await _browse(game, lambda page: page.press(key))

    async def wait(self, game: RefereedGame, seconds: float) -> str:
        """Let time pass.

        Args:
            seconds: How long, up to 10.
        """
        return await _browse(game, lambda page: page.wait(seconds))

    def finish(self, game: RefereedGame, status: Literal["won", "lost"]) -> str:
        """Stop, once the goal is reached or cannot be.

        Args:
            status: How it ended.
        """
        game.claim(won=status == "won")
        game.resign()  # which changes nothing if the board is over
        self._finished = True
        return DONE


class _Eyes:
    """Every snapshot is read again at every later step, so each tells only what is news."""

    def __init__(self, remembers: bool) -> None:
        self._remembers = remembers
        self._seen: list[Item] = []

    async def look(self, game: RefereedGame, whole: bool = False) -> str:
        """See the page's elements, with refs such as e12; after the first look, what changed."""
        before = self._seen
        self._seen = items_of(await _browse(game, lambda page: page.look()))
        everything = written(self._seen)
        if whole or not before or not self._remembers:
            return _quoted(everything)
        news = changes(before, self._seen) or "Nothing has changed."
        return _quoted(news if len(news) < len(everything) else everything)


class _Screen:
    """These tools give the page as a computer-use agent has it: pixels, and a mouse."""

    async def look(self, game: RefereedGame) -> Pictured:
        """Take a screenshot of the page."""
        taken: list[bytes] = []

        async def take(page: Page) -> str:
            png, messages = await page.screenshot()
            taken.append(png)
            return messages

        messages, picture = await _browse(game, take), Picture(taken[0])
        said = "The screenshot is {} pixels wide and {} high.".format(*picture.size)
        return Pictured(said if messages == DONE else f"{said}\n{_quoted(messages)}", picture)

    async def click(self, game: RefereedGame, x: int, y: int) -> str:
        """Click at a place in the screenshot.

        Args:
            x: Pixels from its left edge.
            y: Pixels from its top edge.
        """
        return await _browse(game, lambda page: page.click_at(x, y))


class _Hands:
    """Every step reads the whole conversation again, so typing and Enter can be one."""

    async def type(self, game: RefereedGame, text: str, submit: bool = False) -> str:
        """Type on the keyboard, into whatever has the focus, and with submit press Enter."""
        told = await _browse(game, lambda page: page.type(text))
        return await _browse(game, lambda page: page.press("Enter")) if submit else told


def _quoted(snapshot: str) -> str:
    """With no < of its own, the page cannot close the tag and go on in our voice."""
    return f"<page>\n{snapshot.replace('<', '&lt;')}\n</page>"


async def _browse(game: RefereedGame, action: Callable[[Page], Awaitable[str | None]]) -> str:
    try:
        return await cast(BrowsingGame, game).browse(action) or DONE
    except PageError as error:
        raise ToolError(str(error)) from None
