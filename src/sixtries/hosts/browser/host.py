"""Games in a browser: at any address, or for any task on the practice page."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from playwright.async_api import Error

from sixtries.errors import InputError
from sixtries.game.feedback import Row
from sixtries.game.rules import Rules
from sixtries.game.tasks import Task, derive_seed
from sixtries.hosts.browser.chromium import BrowserSettings, Chromium
from sixtries.hosts.browser.game import BrowserGame
from sixtries.hosts.browser.tab import Tab
from sixtries.hosts.browser.video import Video
from sixtries.hosts.practice.server import PracticeGame, PracticeServer
from sixtries.hosts.practice.settings import FAST, PageSettings
from sixtries.hosts.protocol import HostError

OPENING_AT_ONCE = 4  # pages; more would slow each other towards the time limit
QUICK = PageSettings(pace=FAST)


@asynccontextmanager
async def visit(
    chromium: Chromium,
    address: str,
    rules: Rules,
    screenshots: Path | None = None,
    video: Video | None = None,
    given: tuple[Row, ...] = (),
) -> AsyncIterator[BrowserGame]:
    """The game at an address. Screenshots of a failure go to the temporary folder by default."""
    async with AsyncExitStack() as stack:
        try:
            tab = Tab(await stack.enter_async_context(chromium.page()), screenshots)
        except Error as error:
            raise HostError("the browser was closed or has crashed") from error
        game = BrowserGame(tab, address, rules, given)
        async with tab.reporting():
            if video is not None:
                await stack.enter_async_context(video.filming(tab.page, lambda: game.played_here))
            await tab.go(address)
        yield game


class BrowserHost:
    """Plays each task in a page of its own. Enter it for the run."""

    kind = "browser"

    def __init__(self, page: PageSettings = QUICK, screenshots: Path | None = None) -> None:
        self.page, self._screenshots = page, screenshots
        self.chromium = Chromium(BrowserSettings(loopback_only=True))

    async def __aenter__(self) -> Self:
        self._opening = asyncio.Semaphore(OPENING_AT_ONCE)
        async with AsyncExitStack() as stack:
            self.server = stack.enter_context(PracticeServer())
            await stack.enter_async_context(self.chromium)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @asynccontextmanager
    async def open(self, task: Task) -> AsyncIterator[BrowserGame]:
        rules = task.variant.rules
        if not rules.is_plain:  # five lying greens, for one, would be read as a win
            raise InputError(
                f"a page is read as plain Wordle, not {rules.mechanic}: use another --host"
            )
        page = replace(self.page, seed=derive_seed(self.page.seed, task.id))
        token = self.server.add(PracticeGame(task, page))
        address = f"{self.server.address}play/{token}"
        async with AsyncExitStack() as stack:
            stack.callback(self.server.games.pop, token, None)
            async with self._opening:
                opened = visit(self.chromium, address, rules, self._screenshots, given=task.given)
                game = await stack.enter_async_context(opened)
            yield game
