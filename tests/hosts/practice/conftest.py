from contextlib import ExitStack

import pytest
import pytest_asyncio

from sixtries.hosts.practice.settings import FAST, PageSettings, obstacles_named
from tests.support.browsers import chromium_path


class Person:
    """Someone at one tab, who has a keyboard and sees what the page shows."""

    def __init__(self, page):
        self.page = page

    async def enter(self, button="Play"):
        """From the welcome to a board that takes keys. Help opens before a first guess."""
        await self.page.get_by_test_id(button).click()
        if button == "Play":
            await self.close()
        await self.page.locator("[data-key='←'][aria-disabled]").wait_for()

    async def close(self):
        await self.page.get_by_label("Close").click()
        await self.page.locator("dialog").wait_for(state="detached")

    async def type(self, word):
        await self.page.keyboard.type(f"{word}\n")

    async def play(self, *words):
        for word in words:
            await self.type(word)
            await self.at_rest()

    async def at_rest(self):
        """Wait until the row that was entered has turned, and so nothing is left to delete."""
        await self.page.locator("[data-key='←'][aria-disabled=true]").wait_for()

    async def rows(self):
        """The words that have their colours."""
        words = await self.page.locator(".board .row").evaluate_all(
            "rows => rows.map(row => [...row.children].filter(tile => tile.dataset.state != 'tbd'))"
            ".map(tiles => tiles.map(tile => tile.textContent).join(''))"
        )
        return [word for word in words if word]

    async def sees(self, text):
        await self.page.get_by_text(text).first.wait_for()

    async def statistics(self):
        """Games played, games won and the streak, once their panel is open."""
        await self.page.get_by_role("dialog", name="Statistics").wait_for()
        return [int(each) for each in await self.page.locator("dialog dd").all_inner_texts()]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    chromium_path()
    from sixtries.hosts.browser.chromium import BrowserSettings, Chromium

    async with Chromium(BrowserSettings(loopback_only=True)) as entered:
        yield entered


@pytest.fixture
def serve(chromium):
    """Starts a server whose secret is ABIDE, unless another is given."""
    from sixtries.hosts.practice.server import PracticeServer

    def start(*obstacles, variant="Wordle-v0", secret="abide", pace=FAST, **options):
        settings = PageSettings(obstacles_named(obstacles), pace)
        return stack.enter_context(PracticeServer(variant, secret, settings, **options))

    with ExitStack() as stack:
        yield start


@pytest_asyncio.fixture(loop_scope="module")
async def tab(chromium):
    """Opens tabs of one browser, which share its storage. An error in a script fails the test."""
    errors = []

    async def opened(address, button="Play", size=None):
        page = unused.pop() if unused else await context.new_page()
        if size:
            await page.set_viewport_size({"width": size[0], "height": size[1]})
        await page.goto(address)
        person = Person(page)
        if button:
            await person.enter(button)
        return person

    async with chromium.page() as first:
        context, unused = first.context, [first]
        context.set_default_timeout(60_000)
        context.on("weberror", lambda failure: errors.append(failure.error.message))
        yield opened
    assert errors == []
