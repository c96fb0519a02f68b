"""The searches that a reward needs, made beside the games and never in their way."""

import asyncio
import threading
from collections.abc import Callable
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
    """A searcher has threads for many episodes, and starts none until a reward needs one.

    Its owner calls `stop`. One that has no owner needs `stop_at_exit`, or the process waits for it.
    """

    def __init__(self, *, stop_at_exit: bool = False) -> None:
        self._needs_exit_watch = stop_at_exit
        self._pool = ThreadPoolExecutor(MOST_AT_ONCE, "sixtries-reward")
        self._engines: set[Engine] = set()
        self._waiting: set[asyncio.Future[None]] = set()
        self.stopped = False

    def begin(self, episode: Episode) -> Future[None] | None:
        """Start what the episode's total needs, if it needs anything."""
        searches = episode.searches()
        if not searches:
            return None
        if self._needs_exit_watch:
            self._needs_exit_watch = False
            _when_exit_begins(self.stop)
        return self._pool.submit(self._run, episode.board.rules, searches)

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


def _when_exit_begins(act: Callable[[], None]) -> None:
    """Have this called before Python waits for the work of its thread pools.

    `atexit` comes only after that wait, and the engine has pools of its own, so daemon threads here
    would not help. But an idle pool's thread ends as the wait begins, which another thread can see.
    """
    idle_pool = ThreadPoolExecutor(1, "sixtries-idle")
    idle_thread = idle_pool.submit(threading.current_thread).result()

    def watch() -> None:
        with idle_pool:  # a pool that nothing refers to would end its thread now
            idle_thread.join()
        act()

    threading.Thread(target=watch, name="sixtries-exit", daemon=True).start()


SHARED = Searcher(stop_at_exit=True)  # for adapters that live in a trainer's process
