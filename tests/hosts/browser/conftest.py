from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import pytest
import pytest_asyncio

from sixtries import Rules
from sixtries.game.tasks import tasks_for
from sixtries.game.variants import Variant
from sixtries.hosts.practice.settings import FAST, PageSettings, obstacles_named
from tests.support.browsers import chromium_path

# Every click that reaches the page.
LOG_CLICKS = """
window.clicks = [];
document.addEventListener("click", ({target}) => clicks.push({
  on: target.dataset.key ?? target.closest("button")?.ariaLabel ?? target.textContent,
  key: "key" in target.dataset,
}), true);
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory):
    chromium_path()
    from sixtries.hosts.browser import BrowserHost

    async with BrowserHost(screenshots=tmp_path_factory.mktemp("screenshots")) as entered:
        yield entered


@dataclass
class Visit:
    """A game with all its sides in reach: the driver's, the browser's and the server's."""

    game: Any
    tab: Any
    table: Any

    @property
    def page(self):
        return self.tab.page

    @property
    def played(self):
        return [row.word for row in self.table.wordle.board.rows]

    async def clicks(self):
        return await self.page.evaluate("clicks")

    async def keys(self):
        return "".join(click["on"] for click in await self.clicks() if click["key"])

    async def after_letters(self, count, script):
        """Run a script in the page the moment that so many more keys have been clicked."""
        await self.page.evaluate(f"""() => {{
            let left = {count};
            document.addEventListener("click", (event) => {{
                if (event.target.dataset.key && --left === 0) {{ {script} }}
            }});
        }}""")


@pytest.fixture
def visit(host, tmp_path):
    """Opens the practice page for the secret ABIDE. `theirs` are the page's rules, if not ours."""
    from sixtries.hosts.browser.game import BrowserGame
    from sixtries.hosts.browser.tab import Tab
    from sixtries.hosts.practice.server import PracticeGame

    @asynccontextmanager
    async def opened(*obstacles, pace=FAST, rules=None, theirs=None, played=(), html=None, seed=0):
        settings = PageSettings(obstacles_named(obstacles), pace, seed)
        (task,) = tasks_for(["abide"], Variant("page", theirs or rules or Rules()))
        table = PracticeGame(task, settings)
        for word in played:
            table.guess(word)
        address = f"{host.server.address}play/{host.server.add(table)}"
        async with host.chromium.page() as page:
            await page.add_init_script(LOG_CLICKS)
            if html is not None:
                await page.route(
                    address,
                    lambda route: route.fulfill(body=html, content_type="text/html; charset=utf-8"),
                )
            tab = Tab(page, tmp_path)
            await tab.go(address)
            yield Visit(BrowserGame(tab, address, rules or Rules()), tab, table)

    return opened


@pytest.fixture
def impatient(host, monkeypatch):
    monkeypatch.setattr("sixtries.hosts.browser.tab.PATIENCE", 1.5)
