"""What the SDK's server lacks: a token, limits, and errors that come at once and name the cause."""

import hmac
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import msgspec
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sixtries.adapters.ors.environment import attempt
from sixtries.errors import InputError, check_at_least
from sixtries.hosts.remote import ATTEMPT_HEADER

MAX_BODY = 16 << 10  # bytes; a call needs under 100
MAX_IDLE = 900  # seconds, after which the SDK drops a game whatever we say
MAX_SESSION_ID = 128
EXPIRED_AT_ONCE = 16  # so that no request waits for thousands of them
_OF_A_GAME = ("call", "prompt", "task_tools", "ping")


@dataclass(frozen=True)
class Limits:
    max_games: int = 20_000
    idle_seconds: float = MAX_IDLE

    def __post_init__(self) -> None:
        check_at_least(1, max_games=self.max_games)
        if not 0 < self.idle_seconds <= MAX_IDLE:
            raise InputError(f"idle-seconds must be over 0 and at most {MAX_IDLE}")


class _Create(msgspec.Struct):
    task_spec: dict[str, Any] | None = None


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, detail: str) -> None:
        self.response = JSONResponse({"detail": detail}, status)


class Guard:
    """ASGI middleware. `check` raises InputError for a task that cannot be played."""

    def __init__(
        self,
        app: ASGIApp,
        check: Callable[[dict[str, Any]], object],
        token: str | None,
        limits: Limits,
    ) -> None:
        self._app, self._check, self._limits = app, check, limits
        self._token = token.encode() if token else None
        self._seen: OrderedDict[bytes, float] = OrderedDict()  # open games, longest idle first
        self._created: dict[bytes, int] = {}  # a hash of the request that opened each

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["path"], scope["method"]) == ("/health", "GET"):
            return await self._app(scope, receive, send)
        try:
            await self._serve(scope, receive, send)
        except _Refusal as refusal:
            await refusal.response(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(reversed(scope["headers"]))  # of two, the SDK reads the first
        self._authorise(headers)
        if (body := await _read_body(receive)) is None:
            return None  # the client has gone
        game, action = headers.get(b"x-session-id", b"").strip(), scope["path"].rpartition("/")[2]
        await self._expire(scope, game)
        if game and scope["path"] == "/create":
            return await self._create(scope, game, body, receive, send)
        if game and action in _OF_A_GAME:
            if game not in self._seen:
                raise _Refusal(HTTPStatus.NOT_FOUND, "no such game: it was closed, or has expired")
            self._seen[game] = time.monotonic()
            self._seen.move_to_end(game)
            attempt.set(_attempt_in(headers))
        elif (scope["path"], scope["method"]) == ("/delete", "POST"):
            self._forget(game)
        return await self._app(scope, _replay(body, receive), send)

    def _authorise(self, headers: dict[bytes, bytes]) -> None:
        if self._token is None:
            return
        given = headers.get(b"x-api-key"), headers.get(b"authorization", b"")[len("Bearer ") :]
        if not any(hmac.compare_digest(each or b"", self._token) for each in given):
            raise _Refusal(HTTPStatus.UNAUTHORIZED, "send the server's token as the API key")

    async def _create(
        self, scope: Scope, game: bytes, body: bytes, receive: Receive, send: Send
    ) -> None:
        if len(game) > MAX_SESSION_ID or not game.isascii():
            raise _Refusal(HTTPStatus.BAD_REQUEST, "take the session id from /create_session")
        if game in self._seen:
            if self._created[game] != hash(body):
                raise _Refusal(HTTPStatus.CONFLICT, "this session has a game: open another")
            return await JSONResponse({"sid": game.decode()})(scope, receive, send)  # a retry
        try:
            if (spec := msgspec.json.decode(body, type=_Create).task_spec) is not None:
                self._check(spec)
        except InputError as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None
        except (ValueError, RecursionError) as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, f"malformed body: {error}") from None
        if len(self._seen) >= self._limits.max_games:
            full = f"{self._limits.max_games} games are open: close one, or raise --max-games"
            raise _Refusal(HTTPStatus.TOO_MANY_REQUESTS, full)

        async def watch(message: Message) -> None:
            if message.get("status", HTTPStatus.OK) != HTTPStatus.OK:
                self._forget(game)
            await send(message)

        self._seen[game], self._created[game] = time.monotonic(), hash(body)
        return await self._app(scope, _replay(body, receive), watch)

    async def _expire(self, scope: Scope, asked_for: bytes) -> None:
        """Close idle games as requests come in. With none coming, the SDK does so in the end."""
        oldest = time.monotonic() - self._limits.idle_seconds
        for _ in range(EXPIRED_AT_ONCE):
            stale = asked_for if self._seen.get(asked_for, oldest) < oldest else None
            game = stale or next(iter(self._seen), None)
            if game is None or self._seen[game] >= oldest:
                return
            self._forget(game)
            delete = {"method": "POST", "path": "/delete", "headers": [(b"x-session-id", game)]}
            await self._app({**scope, **delete}, _nothing, _discard)

    def _forget(self, game: bytes) -> None:
        self._seen.pop(game, None)
        self._created.pop(game, None)


async def _read_body(receive: Receive) -> bytes | None:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_BODY:
            detail = f"the request is over {MAX_BODY >> 10} kB: send one word"
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        if not message.get("more_body"):
            return bytes(body)
    return None


def _attempt_in(headers: dict[bytes, bytes]) -> int | None:
    if (given := headers.get(ATTEMPT_HEADER.lower().encode())) is None:
        return None
    if not given.isdigit() or len(given) > 10:
        raise _Refusal(HTTPStatus.BAD_REQUEST, f"{ATTEMPT_HEADER} must count the calls from 1")
    return int(given)


def _replay(body: bytes, then: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await then()

    return receive


async def _nothing() -> Message:
    return {"type": "http.request"}


async def _discard(message: Message) -> None:
    pass
