"""The HTTP client under every provider's library: it logs in, and reports to the exchange."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

import aiohttp
import httpx2
from openai import DefaultAioHttpClient

from sixtries.models.hosted.answers import document_in
from sixtries.models.hosted.endpoints import Endpoint, openai_headers
from sixtries.models.hosted.exchange import MOST_TIMEOUTS, Exchange, current
from sixtries.models.hosted.joining import Joiner

NO_KEY = "no-key"  # the SDKs insist on one
# The exchange keeps the time, and some libraries would set a limit of their own.
_PATIENT = httpx2.Timeout(None, connect=30).as_dict()
_NEVER_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)


class Connection(DefaultAioHttpClient):  # on aiohttp a call takes less CPU than on httpx's own
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        super().__init__(
            timeout=httpx2.Timeout(MOST_TIMEOUTS * timeout + 10),  # Google's server is told of it
            limits=httpx2.Limits(max_connections=1 << 16),  # unset, it would be 100
            follow_redirects=False,
            event_hooks={"request": [self._log_in]},
        )
        self._endpoint = endpoint

    async def send(
        self, request: httpx2.Request, *, stream: bool = False, **options: Any
    ) -> httpx2.Response:
        exchange = current.get()
        if exchange.replay is not None:
            kind = {"Content-Type": "application/json"}
            return httpx2.Response(200, headers=kind, content=exchange.replay, request=request)
        body = document_in(request.content)
        if body and exchange.amend and exchange.amend(body):
            headers = request.headers.copy()
            headers.pop("Content-Length", None)
            content = json.dumps(body).encode()
            request = httpx2.Request(request.method, request.url, headers=headers, content=content)
        request.extensions = {**request.extensions, "timeout": _PATIENT}
        exchange.leave()
        try:
            answer = await super().send(request, stream=True, **options)
        except httpx2.TransportError as error:
            exchange.sent = not isinstance(error.__cause__, _NEVER_CONNECTED)
            raise
        exchange.status = answer.status_code
        watched = _watched(answer, exchange)
        # A client that waits for a stream may not read JSON to its end.
        if not stream or answer.headers.get("Content-Type", "").startswith("application/json"):
            async with aclosing(watched):
                await watched.aread()
        return watched

    async def _log_in(self, sent: httpx2.Request) -> None:
        """Send this server's own credentials, and no others."""
        endpoint = self._endpoint
        if not endpoint.prefix.startswith("openai"):
            # OpenAI's client also speaks to the other servers, and adds its account's headers.
            if endpoint.provider.client not in ("anthropic", "google"):
                for name in ("OpenAI-Organization", "OpenAI-Project", *openai_headers()):
                    if name.lower() != "authorization":
                        sent.headers.pop(name, None)
            if endpoint.provider.client in ("openai", "compatible"):
                sent.headers["Authorization"] = f"Bearer {endpoint.key or NO_KEY}"
        if query := endpoint.query:  # a client would add its path after it
            sent.url = sent.url.copy_merge_params(query)
        # aiohttp refuses a login in the URL beside the key's header, so it takes that header.
        if login := endpoint.login:
            sent.url = sent.url.copy_with(userinfo=b"")
            sent.headers["Authorization"] = f"Basic {login}"
        sent.headers.update(dict(endpoint.headers))


def _watched(answer: httpx2.Response, exchange: Exchange) -> httpx2.Response:
    """Return the answer with a body that is already decompressed, and that the exchange sees."""
    headers = answer.headers.copy()
    headers.pop("Content-Encoding", None)
    headers.pop("Content-Length", None)
    return httpx2.Response(
        answer.status_code,
        headers=headers,
        stream=_WatchedBody(answer, exchange),
        request=answer.request,
        extensions=answer.extensions,
    )


class _WatchedBody(httpx2.AsyncByteStream):
    """The exchange gets each piece after any gzip is undone, so its limit is on the true size."""

    def __init__(self, answer: httpx2.Response, exchange: Exchange) -> None:
        self._answer, self._exchange = answer, exchange

    async def __aiter__(self) -> AsyncIterator[bytes]:
        answer = self._answer
        has_events = answer.headers.get("Content-Type", "").startswith("text/event-stream")
        joiner = Joiner() if answer.is_success and has_events and self._exchange.joins else None
        async with aclosing(answer.aiter_bytes()) as chunks:
            async for chunk in chunks:
                self._exchange.receive(chunk)
                yield joiner.take(chunk) if joiner else chunk
        self._exchange.read_whole = True
        if joiner:
            yield joiner.finish()

    async def aclose(self) -> None:
        await self._answer.aclose()
