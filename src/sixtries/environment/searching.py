"""The searches that a reward needs, made beside the games and never in their way."""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from sixtries.engine import Engine, engine_for
from sixtries.engine.threads import cores
from sixtries.engine.values import SearchStoppedError
from sixtries.environment.episode import Episode
from sixtries.environment.rewards import Search
from sixtries.game.rules import Rules

# Far more than there are cores. A few searches take a hundred times as long as most, and in a
# short queue those would hold up the rest. Here they only share the cores with them.
MOST_AT_ONCE = 64


class Searcher:
    """Threads for the searches of many episodes. It starts none until a reward needs one."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(MOST_AT_ONCE, "sixtries-reward")
        self._engines: set[Engine] = set()
        self._waiting: set[asyncio.Future[None]] = set()
        self.stopped = False

    def begin(self, episode: Episode) -> Future[None] | None:
        """Start what the episode's total needs, if it needs anything."""
        searches = episode.searches()
        return self._pool.submit(self._run, episode.board.rules, searches) if searches else None

    async def finish(self, episode: Episode) -> None:
        """Wait until the episode's total is known. Raises SearchStoppedError after `stop`."""
        if under_way := self.begin(episode):
            if self.stopped:
                raise SearchStoppedError
            waiting = asyncio.wrap_future(under_way)
            self._waiting.add(waiting)
            try:
                await waiting
            except asyncio.CancelledError:
                if self.stopped:
                    raise SearchStoppedError from None
                raise
            finally:
                self._waiting.remove(waiting)

    def stop(self) -> None:
        """End every search, now and later, so that the process can exit at once."""
        self.stopped = True
        for engine in self._engines.copy():
            engine.stop()
        for waiting in self._waiting.copy():  # a thread can take a second to notice
            waiting.get_loop().call_soon_threadsafe(waiting.cancel)

    def _run(self, rules: Rules, searches: list[Search]) -> None:
        engine = engine_for(rules, threads=max(1, cores() // (1 + len(self._engines))))
        self._engines.add(engine)
        try:
            if self.stopped:
                engine.stop()
            for search in searches:
                search(engine)
        finally:
            self._engines.remove(engine)


SHARED = Searcher()  # for adapters that live in a trainer's process
# Python joins a pool's threads before it runs what `atexit` has, so only this hook is early enough.
threading._register_atexit(SHARED.stop)  # type: ignore[attr-defined]
