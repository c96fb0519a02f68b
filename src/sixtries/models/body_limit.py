"""An end to reading a provider's answer that has none."""

from collections.abc import AsyncGenerator

import httpx2

from sixtries.limits import MAX_BODY_BYTES


class _TooLargeError(Exception):
    pass


async def limit_size(response: httpx2.Response) -> None:
    """Every way of reading a response goes through `aiter_bytes`, which has undone any gzip."""
    unlimited = response.aiter_bytes

    async def limited(chunk_size: int | None = None) -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in unlimited(chunk_size):
            if (size := size + len(chunk)) > MAX_BODY_BYTES:
                raise _TooLargeError
            yield chunk

    response.aiter_bytes = limited  # type: ignore[method-assign]


def was_too_large(error: BaseException | None) -> bool:
    """Each client wraps the error in one of its own."""
    while error is not None and not isinstance(error, _TooLargeError):
        error = error.__cause__ or error.__context__
    return error is not None
