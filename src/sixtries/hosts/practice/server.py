"""The practice page's server. It listens on loopback alone, and the secrets stay in it."""

import asyncio
import random
import secrets
import socket
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from sixtries.engine import SearchStoppedError
from sixtries.engine.threads import POLL_SECONDS
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.draws import draw
from sixtries.game.feedback import FalseGreens
from sixtries.game.letters import key_rows, mostly_right_to_left, spellings
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rejection, RejectionKind
from sixtries.game.tasks import Task, tasks_for
from sixtries.game.variants import DEFAULT, Variant, as_variant
from sixtries.hosts.practice.settings import Obstacle, PageSettings

PAGE = Path(__file__).parent / "page"
LOOPBACK = "127.0.0.1"
MOST_GAMES = 10_000
MOST_BYTES = 1024  # in a request
HEADERS = {"Content-Security-Policy": "default-src 'self'", "Cache-Control": "no-store"}
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

# Makes the JSON of a review from a finished board, its secret and its number of given rows.
Reviewer = Callable[[Board, str, int], dict[str, Any]]


class _Move(msgspec.Struct):
    word: str | None = None
    hard: bool = False
    row: Annotated[int, msgspec.Meta(ge=0)] | None = None  # the one that the word is for, from 0


class PracticeGame:
    """A game has its task's lies, given rows and moves. It tells no secret until the end."""

    def __init__(self, task: Task, settings: PageSettings) -> None:
        rules = task.variant.rules
        self.wordle, self.secret, self.settings = task.start(), task.secret, settings
        self._fixed = rules.mode is not Mode.NORMAL  # by the task, so that no switch undoes it
        self.given = len(task.given)
        self._last_row = self.given + task.moves

    @property
    def _finished(self) -> bool:
        return self.wordle.board.over or len(self.wordle.board.rows) == self._last_row

    def state(self) -> dict[str, Any]:
        rules = self.wordle.rules
        return {
            "length": rules.length,
            "guesses": rules.max_guesses,
            "lies": rules.lies,
            "given": self.given,
            "tries": self._last_row - self.given,
            **_keyboard(rules.lexicon),
            **self._progress(),
            "obstacles": sorted(self.settings.obstacles),
            "pace": self.settings.pace,
            "seed": self.settings.seed % 2**32,
        }

    def guess(self, word: str) -> dict[str, Any]:
        if self._finished:
            return {"refused": "The game is over"}
        if isinstance(result := self.wordle.guess(word), Rejection):
            # A word with one B cannot be refused with a bare "Guess must contain B".
            whole = result.kind is RejectionKind.BREAKS_HARD_MODE and result.detail
            return {"refused": f"{result.reason} ({result.detail})" if whole else result.reason}
        return {"feedback": result.feedback, "answer": self._answer()}

    def guess_in_row(self, word: str, row: int) -> dict[str, Any]:
        """Play the word only if that row is the open one, and tell how the game stands.

        So a guess that is sent twice is played once, and a page that has missed a row spends none.
        """
        rows = self.wordle.board.rows
        if row == len(rows):
            result = self.guess(word)
        elif row < len(rows) and rows[row].word == self.wordle.rules.alphabet.fold(word):
            result = {"feedback": rows[row].feedback}
        else:
            result = {"refused": "The board was out of date, so no guess was spent"}
        return result | self._progress()

    def set_hard(self, on: bool) -> dict[str, Any]:
        board = self.wordle.board
        if self._fixed:
            return {"refused": "This game is always played in hard mode"}
        if on and board.rules.lies:
            return {"refused": "There is no hard mode where colours lie"}
        if self._finished:
            note = "This game keeps its mode. The change holds from the next one"
            return {"mode": board.rules.mode, "note": note}
        if on and board.rows:
            return {"refused": "Hard mode can only be turned on before the first guess"}
        rules = replace(board.rules, mode=Mode.HARD if on else Mode.NORMAL)
        self.wordle.rules, self.wordle.board = rules, replace(board, rules=rules)
        return {"mode": rules.mode}

    def _progress(self) -> dict[str, Any]:
        board = self.wordle.board
        ending = {"won": board.won, "over": board.over, "answer": self._answer()}
        greens = [n for n, row in enumerate(board.rows) if isinstance(row, FalseGreens)]
        return {"rows": board.rows, "false_greens": greens, "mode": board.rules.mode, **ending}

    def _answer(self) -> str | None:
        shown = self.wordle.board.over or Obstacle.LEAK in self.settings.obstacles
        return self.wordle.rules.alphabet.capitals(self.secret) if shown else None


@lru_cache(maxsize=16)
def _keyboard(lexicon: Lexicon) -> dict[str, Any]:
    rows, alphabet = key_rows(lexicon.guesses), lexicon.alphabet
    return {
        "keys": list(map(list, rows)),
        "capitals": {letter: alphabet.capitals(letter) for letter in "".join(rows)},
        "finals": alphabet.final_capitals(),
        "direction": "rtl" if mostly_right_to_left(lexicon.answers) else "ltr",
        "spellings": spellings(alphabet, "".join(rows)),
    }


class PracticeServer:
    """Serves from a thread of its own while it is entered.

    A visitor to `address` gets a game of this variant, with `secret` or else a random one.
    With a `reviewer`, the page shows the grades of each game once it is over.
    """

    def __init__(
        self,
        variant: Variant | str = DEFAULT,
        secret: str | None = None,
        settings: PageSettings | None = None,
        port: int = 0,
        *,
        reviewer: Reviewer | None = None,
    ) -> None:
        if not 0 <= port < 2**16:
            raise InputError(f"the port must be 0 to 65535, not {port}")
        self._variant = as_variant(variant)
        self.rules, self.settings = self._variant.rules, settings or PageSettings()
        self.games: dict[str, PracticeGame] = {}
        self._secret, self._port = secret and self.rules.alphabet.fold(secret), port
        self._reviewer = reviewer
        self._for_visitor()  # refuses a secret that could never be guessed

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self._port}/"

    def add(self, game: PracticeGame) -> str:
        """Keep a game, and return its token. It is played at `address` + `play/` + the token."""
        if len(self.games) >= MOST_GAMES:
            del self.games[next(iter(self.games))]
        token = secrets.token_hex(8)
        self.games[token] = game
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
            Route("/api/games/{token}/review", self._review),
            Route("/assets/{name}", _asset),
        ]
        # Another site must not reach us through a name of its own that points at loopback.
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
        return Starlette(routes=routes, middleware=[hosts], max_body_size=MOST_BYTES)

    async def _page(self, request: Request) -> Response:
        settings = self._find(request).settings if "token" in request.path_params else self.settings
        if Obstacle.BLOCKED in settings.obstacles:
            return FileResponse(PAGE / "blocked.html", 403, HEADERS)
        name = "paywall" if Obstacle.PAYWALL in settings.obstacles else "index"
        return FileResponse(PAGE / f"{name}.html", headers=HEADERS)

    async def _new_game(self, request: Request) -> Response:
        move, game = await _move(request), self._for_visitor()
        if move.hard:
            game.set_hard(True)
        return JSONResponse({"token": self.add(game)})

    async def _game(self, request: Request) -> Response:
        game = self._find(request)
        if request.method != "POST":
            reviewed = self._reviewer is not None
            return JSONResponse(game.state() | {"reviewed": reviewed}, headers=HEADERS)
        move = await _move(request)
        if move.word is None:
            return JSONResponse(game.set_hard(move.hard))
        if move.row is None:
            raise HTTPException(400, "Send the word with its row, counted from 0.")
        return JSONResponse(game.guess_in_row(move.word, move.row))

    async def _review(self, request: Request) -> Response:
        game = self._find(request)
        if self._reviewer is None:
            raise HTTPException(404, "This server reviews no games")
        if not game.wordle.board.over:
            raise HTTPException(409, "A game is reviewed once it is over")
        review = asyncio.create_task(
            asyncio.to_thread(self._reviewer, game.wordle.board, game.secret, game.given)
        )
        # A search can take longer to notice a stop than uvicorn waits for its answer.
        while not (review.done() or self._server.should_exit):
            await asyncio.wait([review], timeout=POLL_SECONDS)
        if review.cancel() or isinstance(review.exception(), SearchStoppedError):
            raise HTTPException(503, "The server was stopped")
        return JSONResponse(review.result(), headers=HEADERS)

    def _find(self, request: Request) -> PracticeGame:
        if (game := self.games.get(request.path_params["token"])) is None:
            raise HTTPException(404, "There is no such game.")
        return game

    def _for_visitor(self) -> PracticeGame:
        secret, lexicon = self._secret, self.rules.lexicon
        if secret is None:
            secret = draw(lexicon.answers, lexicon, random.Random())
        label = secrets.token_hex(8)  # a task's id fixes its lies and its opener
        return PracticeGame(tasks_for([secret], self._variant, label)[0], self.settings)


async def _asset(request: Request) -> Response:
    """With types of our own, since the Windows registry may call a script plain text."""
    for file in PAGE.iterdir():
        if file.name == request.path_params["name"] and file.suffix in TYPES:
            return FileResponse(file, headers=HEADERS, media_type=TYPES[file.suffix])
    raise HTTPException(404)


async def _move(request: Request) -> _Move:
    if request.headers.get("content-type") != "application/json":  # which no other site can send
        raise HTTPException(415, "Send application/json.")
    try:
        return msgspec.json.decode(await request.body(), type=_Move)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(400, str(error)) from None
