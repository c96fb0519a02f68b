"""How fast one hosted model is called: within the user's rate, and more gently after a 429."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache

from sixtries.models.retries import LONGEST_RETRY_AFTER, TransientError


class Pacer:
    """Every attempt takes a turn, a retry too, since the provider counts them all.

    As in TCP, a refusal halves the calls allowed at once, and each round of successes adds one.
    """

    def __init__(self) -> None:
        self._allowed = math.inf
        self._flying = 0
        self._cuts = 0
        self._not_before = 0.0
        self._queue = asyncio.Lock()  # first come, first served
        self._landed = asyncio.Event()

    @asynccontextmanager
    async def turn(self, per_minute: float | None) -> AsyncIterator[None]:
        async with self._queue:
            await self._wait()
            self._not_before = time.monotonic() + (60 / per_minute if per_minute else 0)
            self._flying += 1
        cuts = self._cuts
        try:
            yield
        except TransientError as error:
            if error.throttled:
                self._slow_down(error.retry_after, is_news=cuts == self._cuts)
            raise
        else:
            self._allowed += 1 / self._allowed
        finally:
            self._flying -= 1
            self._landed.set()

    async def _wait(self) -> None:
        while True:
            if (early := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(early)
            elif self._flying + 1 > self._allowed:
                self._landed.clear()
                await self._landed.wait()
            else:
                return

    def _slow_down(self, retry_after: float, is_news: bool) -> None:
        if is_news:  # a call that left before the last cut says nothing of the new limit
            self._allowed = max(1.0, min(self._allowed, self._flying) / 2)
            self._cuts += 1
        if retry_after <= LONGEST_RETRY_AFTER:
            self._not_before = max(self._not_before, time.monotonic() + retry_after)


@lru_cache(maxsize=256)
def pacer_for(loop: asyncio.AbstractEventLoop, address: str, model: str) -> Pacer:
    """A grid opens one model several times, and its provider counts their calls together."""
    return Pacer()
