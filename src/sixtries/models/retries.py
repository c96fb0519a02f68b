"""The one retry loop. The providers' own are off: they retry spent quotas and miss some 429s."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from sixtries.models.protocol import ModelError

T = TypeVar("T")

FIRST_WAIT = 0.5  # seconds; it doubles with each failure
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 600.0

_jitter = random.Random()  # timing alone depends on it, so it takes no seed


class TransientError(ModelError):
    """A failure that may pass. `retry_after` is how long the provider asked us to wait."""

    def __init__(
        self, message: str, retry_after: float | None = None, throttled: bool = False
    ) -> None:
        super().__init__(message)
        self.retry_after, self.throttled = retry_after or 0.0, throttled


async def with_retries(attempt: Callable[[], Awaitable[T]], retries: int) -> T:
    for failures in range(retries):
        try:
            return await attempt()
        except TransientError as error:
            if error.retry_after > LONGEST_RETRY_AFTER:
                raise ModelError(f"{error} (asked to wait {error.retry_after:.0f} s)") from error
            backoff = min(LONGEST_WAIT, FIRST_WAIT * 2 ** min(failures, 16))
            # Jitter goes on top of Retry-After, or all games would come back in one burst.
            await asyncio.sleep(error.retry_after + backoff * _jitter.uniform(0.5, 1))
    return await attempt()
