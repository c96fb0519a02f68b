"""How sure and how quick the browser host is, on the practice page.

python benchmarks/browser.py soak --games 100
python benchmarks/browser.py timing --games 5
"""

import argparse
import asyncio
import json
import random
import statistics
import time
from contextlib import asynccontextmanager

from sixtries import Rejection, task, variant
from sixtries.hosts.browser import BrowserHost
from sixtries.hosts.browser.game import BrowserGame
from sixtries.hosts.browser.tab import Tab
from sixtries.hosts.practice.server import PracticeGame
from sixtries.hosts.practice.settings import ALL, FAST, PageSettings
from sixtries.hosts.protocol import HostError

FLIP = 1.75  # seconds from Enter until the real page takes keys again
AT_ONCE = 3
# The keys that reach the page, by the page's own count.
COUNT_KEYS = """window.keys = "";
document.addEventListener("click", ({target}) => keys += target.dataset.key ?? "", true);"""


@asynccontextmanager
async def opened(host, chosen, settings):
    table = PracticeGame(chosen, settings)
    address = f"{host.server.address}play/{host.server.add(table)}"
    async with host.chromium.page() as page:
        await page.add_init_script(COUNT_KEYS)
        tab = Tab(page, None)
        await tab.go(address)
        yield BrowserGame(tab, address, chosen.variant.rules), table, page


async def soak(host, games):
    """Each game draws its obstacles, pace and mode, and plays beside one in process."""
    figures = {"games": games, "rows": 0, "refusals": 0, "keys": 0}
    figures |= {"keys lost": 0, "misread": 0, "errors": []}

    async def play(seed):
        dice = random.Random(seed)
        obstacles = frozenset(each for each in sorted(ALL) if dice.random() < 0.6)
        settings = PageSettings(obstacles, FAST * (1 / FAST) ** (dice.random() ** 3), seed)
        chosen = task(variant(mode=dice.choice(["normal", "hard"])), seed)
        local, needed = chosen.start(), ""
        async with opened(host, chosen, settings) as (game, table, page):
            while not local.board.over:
                pools = [local.board.candidates().words, local.rules.lexicon.guesses, ["zqxjk"]]
                word = dice.choice(dice.choices(pools, [7, 2, 1])[0])
                got, expected = await game.guess(word), local.guess(word)
                refused = isinstance(expected, Rejection)
                figures["refusals" if refused else "rows"] += 1
                figures["misread"] += got != expected
                needed += f"{word}↵" + "←" * len(word) * refused
            figures["misread"] += not await game.board() == table.wordle.board == local.board
            figures["keys"] += len(needed)
            # A key that the page ignored had to be clicked again.
            figures["keys lost"] += abs(len(await page.evaluate("keys")) - len(needed))

    async def work(seeds):
        for seed in seeds:
            try:
                await play(seed)
            except HostError as error:
                figures["errors"].append(f"seed {seed}: {error}")

    seeds = iter(range(games))
    await asyncio.gather(*(work(seeds) for _ in range(AT_ONCE)))
    return figures


async def timing(host, games):
    """The seconds of `guess`, typing included, beyond the page's own, with help out of the way."""
    beyond = []
    for seed in range(games):
        chosen = task("Wordle-v0", seed)
        misses = [word for word in chosen.variant.rules.lexicon.answers if word != chosen.secret]
        async with opened(host, chosen, PageSettings()) as (game, _, page):
            await game.board()
            await page.get_by_label("Close").click()
            await page.locator("dialog").wait_for(state="detached")
            for word in random.Random(seed).sample(misses, 6):
                started = time.perf_counter()
                await game.guess(word)
                beyond.append(time.perf_counter() - started - FLIP)
    median, most = statistics.median(beyond), max(beyond)
    return {"guesses": len(beyond), "median": round(median, 3), "most": round(most, 3)}


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["soak", "timing"])
    parser.add_argument("--games", type=int, default=5)
    options = parser.parse_args()
    async with BrowserHost() as host:
        figures = await {"soak": soak, "timing": timing}[options.what](host, options.games)
    print(json.dumps(figures))


if __name__ == "__main__":
    asyncio.run(main())
