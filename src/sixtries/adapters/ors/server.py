"""The SDK's server with what it lacks: limits, and errors that name the cause."""

import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec
from fastapi.exceptions import RequestValidationError
from ors import Server
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sixtries.adapters.asgi import ServiceApp
from sixtries.adapters.ors.environment import WordleEnvironment, attempt
from sixtries.environment.catalogue import Variants
from sixtries.environment.config import EnvConfig
from sixtries.environment.serving import STAGE_GAMES, Service
from sixtries.errors import InputError, check_at_least
from sixtries.hosts.remote import ATTEMPT_HEADER, ENVIRONMENT

MAX_BODY = 16 << 10  # bytes; a call needs under 100
MAX_IDLE = 900  # seconds, after which the SDK drops a game whatever we say
MAX_SESSION_ID = 128
EXPIRED_AT_ONCE = 16  # so that no request waits for thousands of them
_OF_A_GAME = ("call", "prompt", "task_tools", "ping")


@dataclass(frozen=True)
class Capacity:
    max_games: int = 20_000
    idle_seconds: float = MAX_IDLE

    def __post_init__(self) -> None:
        check_at_least(1, max_games=self.max_games)
        if not 0 < self.idle_seconds <= MAX_IDLE:
            raise InputError(f"idle-seconds must be over 0 and at most {MAX_IDLE}")


class _Create(msgspec.Struct):
    task_spec: dict[str, Any] | None = None


class Guard:
    """ASGI middleware. `check` raises InputError for a task that cannot be played."""

    def __init__(
        self,
        app: ASGIApp,
        check: Callable[[dict[str, Any]], object],
        limits: Capacity,
    ) -> None:
        self._app, self._check, self._limits = app, check, limits
        self._limited = RequestBodyLimitMiddleware(self._serve, MAX_BODY)
        self._seen: OrderedDict[bytes, float] = OrderedDict()  # open games, longest idle first
        self._created: dict[bytes, int] = {}  # a hash of the request that opened each

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["path"], scope["method"]) == ("/health", "GET"):
            return await self._app(scope, receive, send)
        try:
            await self._limited(scope, receive, send)
        except HTTPException as refusal:  # sent from out here, or Starlette's 413 would replace it
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code)
            await answer(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(reversed(scope["headers"]))  # of two, the SDK reads the first
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return None
        except HTTPException as error:  # Starlette would answer in plain text, and not say why
            detail = f"the request is over {MAX_BODY >> 10} kB: send one word"
            raise HTTPException(error.status_code, detail) from None
        game, action = headers.get(b"x-session-id", b"").strip(), scope["path"].rpartition("/")[2]
        await self._expire(scope, game)
        if game and scope["path"] == "/create":
            return await self._create(scope, game, body, receive, send)
        if game and action in _OF_A_GAME:
            if game not in self._seen:
                gone = "no such game: it was closed, or has expired"
                raise HTTPException(HTTPStatus.NOT_FOUND, gone)
            self._seen[game] = time.monotonic()
            self._seen.move_to_end(game)
            attempt.set(_attempt_in(headers))
        elif (scope["path"], scope["method"]) == ("/delete", "POST"):
            self._forget(game)
        elif action in ("task", "task_range"):
            send = _naming_the_environment(send)
        return await self._app(scope, _replay(body, receive), send)

    async def _create(
        self, scope: Scope, game: bytes, body: bytes, receive: Receive, send: Send
    ) -> None:
        if len(game) > MAX_SESSION_ID or not game.isascii():
            raise HTTPException(HTTPStatus.BAD_REQUEST, "take the session id from /create_session")
        if game in self._seen:
            if self._created[game] != hash(body):
                raise HTTPException(HTTPStatus.CONFLICT, "this session has a game: open another")
            return await JSONResponse({"sid": game.decode()})(scope, receive, send)  # a retry
        try:
            if (spec := msgspec.json.decode(body, type=_Create).task_spec) is not None:
                self._check(spec)
        except InputError as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from None
        except (ValueError, RecursionError) as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, f"malformed body: {error}") from None
        if len(self._seen) >= self._limits.max_games:
            full = f"{self._limits.max_games} games are open: close one, or raise --max-games"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, full)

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


def _attempt_in(headers: dict[bytes, bytes]) -> int | None:
    if (given := headers.get(ATTEMPT_HEADER.lower().encode())) is None:
        return None
    if not given.isdigit() or len(given) > 10:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"{ATTEMPT_HEADER} must count the calls from 1")
    return int(given)


def _naming_the_environment(send: Send) -> Send:
    """The `openreward` client reads `env_name` from these answers, and the SDK leaves it out."""
    field = b'{"env_name":"%b",' % ENVIRONMENT.encode()

    async def amended(message: Message) -> None:
        if message["type"] == "http.response.start":
            kept = [each for each in message["headers"] if each[0] != b"content-length"]
            message["headers"] = kept
        elif message.get("body", b"").startswith(b'{"task'):
            message["body"] = field + message["body"][1:]
        await send(message)

    return amended


def _replay(body: bytes, then: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await then()

    return receive


async def _nothing() -> Message:
    return {"type": "http.request"}


async def _discard(message: Message) -> None:
    pass


def make_app(
    variant: Variants = (),
    *,
    reward: str = "win",
    token: str | None = None,
    max_games: int = Capacity.max_games,
    idle_seconds: float = Capacity.idle_seconds,
    out: str | Path | None = None,
    stage_games: int = STAGE_GAMES,
    **options: Any,
) -> ServiceApp:
    """The ASGI application of `sixtries serve`. Games live in its process, so run one worker."""
    limits = Capacity(max_games, idle_seconds)
    service = Service(EnvConfig(variant, reward=reward, **options), out, stage_games)
    environment: Any = type("Wordle", (WordleEnvironment,), {"service": service})
    app = Server([environment], return_errors="none").app
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(InputError)(_empty_split)
    return ServiceApp(Guard(app, service.check, limits), service, token)


async def _malformed(request: object, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the body, and fails on one that JSON cannot hold."""
    first = error.errors()[0]
    place = ascii(".".join(map(str, first["loc"]))[:80])
    return JSONResponse(
        {"detail": f"malformed body at {place}: {first['msg']}"}, HTTPStatus.BAD_REQUEST
    )


async def _empty_split(request: object, error: InputError) -> JSONResponse:
    """A list of very few words can have no test pool, and a file no train puzzles."""
    return JSONResponse({"detail": str(error)}, HTTPStatus.BAD_REQUEST)
