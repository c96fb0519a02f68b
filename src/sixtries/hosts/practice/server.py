"""The practice page's server. It listens on loopback alone, and the secrets stay in it."""

import random
import secrets
import socket
import threading
from pathlib import Path
from typing import Self

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from sixtries.errors import InputError
from sixtries.game.letters import fold
from sixtries.game.rules import Rules
from sixtries.hosts.practice.settings import Obstacle, PageSettings
from sixtries.hosts.practice.table import Table

PAGE = Path(__file__).parent / "page"
LOOPBACK = "127.0.0.1"
MOST_TABLES = 10_000
MOST_BYTES = 1024  # in a request
HEADERS = {"Content-Security-Policy": "default-src 'self'", "Cache-Control": "no-store"}
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Move(msgspec.Struct):
    word: str | None = None
    hard: bool = False


class PracticeServer:
    """Serves from a thread of its own while it is entered.

    A visitor to `address` gets a game of `rules`, with `secret` or else a random one.
    """

    def __init__(
        self,
        rules: Rules | None = None,
        secret: str | None = None,
        settings: PageSettings | None = None,
        port: int = 0,
    ) -> None:
        if not 0 <= port < 2**16:
            raise InputError(f"the port must be 0 to 65535, not {port}")
        self.rules, self.settings = rules or Rules(), settings or PageSettings()
        self.tables: dict[str, Table] = {}
        self._secret, self._port = None if secret is None else fold(secret), port
        self._for_visitor()  # refuses a secret that could never be guessed

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self._port}/"

    def seat(self, table: Table) -> str:
        """Keep a game, and return its token. It is played at `address` + `play/` + the token."""
        if len(self.tables) >= MOST_TABLES:
            del self.tables[next(iter(self.tables))]
        token = secrets.token_hex(8)
        self.tables[token] = table
        return token

    def __enter__(self) -> Self:
        try:
            listener = socket.create_server((LOOPBACK, self._port))
        except OSError as error:
            raise InputError(f"port {self._port} cannot be used: give another --port") from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._port = listener.getsockname()[1]
        config = uvicorn.Config(
            self._app(), log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=1
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()  # the socket listens already, so an early visitor only waits
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()

    def _app(self) -> Starlette:
        pages = ("/", "/games/wordle/{day}", "/play/{token}")
        routes = [
            *(Route(path, self._page) for path in pages),
            Route("/api/games", self._new_game, methods=["POST"]),
            Route("/api/games/{token}", self._game, methods=["GET", "POST"]),
            Route("/assets/{name}", _asset),
        ]
        # Another site must not reach us through a name of its own that points at loopback.
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
        return Starlette(routes=routes, middleware=[hosts])

    async def _page(self, request: Request) -> Response:
        settings = (
            self._table(request).settings if "token" in request.path_params else self.settings
        )
        if Obstacle.BLOCKED in settings.obstacles:
            return FileResponse(PAGE / "blocked.html", 403, HEADERS)
        name = "paywall" if Obstacle.PAYWALL in settings.obstacles else "index"
        return FileResponse(PAGE / f"{name}.html", headers=HEADERS)

    async def _new_game(self, request: Request) -> Response:
        await _move(request)
        return JSONResponse({"token": self.seat(self._for_visitor())})

    async def _game(self, request: Request) -> Response:
        table = self._table(request)
        if request.method != "POST":
            return JSONResponse(table.state(), headers=HEADERS)
        move = await _move(request)
        return JSONResponse(
            table.set_hard(move.hard) if move.word is None else table.guess(move.word)
        )

    def _table(self, request: Request) -> Table:
        if (table := self.tables.get(request.path_params["token"])) is None:
            raise HTTPException(404, "There is no such game.")
        return table

    def _for_visitor(self) -> Table:
        secret = random.choice(self.rules.lexicon.answers) if self._secret is None else self._secret
        return Table(secret, self.rules, self.settings)


async def _asset(request: Request) -> Response:
    """With types of our own, since the Windows registry may call a script plain text."""
    for file in PAGE.iterdir():
        if file.name == request.path_params["name"] and file.suffix in TYPES:
            return FileResponse(file, media_type=TYPES[file.suffix])
    raise HTTPException(404)


async def _move(request: Request) -> _Move:
    if request.headers.get("content-type") != "application/json":  # which no other site can send
        raise HTTPException(415, "Send application/json.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BYTES:
            raise HTTPException(413)
    try:
        return msgspec.json.decode(body, type=_Move)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(400, str(error)) from None
