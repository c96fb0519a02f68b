"""An end to reading a provider's answer that has none."""

from collections.abc import AsyncIterator

import httpx2

from sixtries.limits import MAX_BODY_BYTES


class _TooLargeError(Exception):
    pass


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_BODY_BYTES:
                raise _TooLargeError
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def limit_size(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _Limited(response.stream)


def was_too_large(error: BaseException | None) -> bool:
    """Each client wraps the error in one of its own."""
    while error is not None and not isinstance(error, _TooLargeError):
        error = error.__cause__ or error.__context__
    return error is not None
