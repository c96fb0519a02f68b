"""Games on a `sixtries serve` server, through the Open Reward Standard's own client."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any, Self

import aiohttp
import msgspec
from ors.client import AsyncEnvironment, AsyncSession
from ors.client import Task as ServedTask
from yarl import URL

from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import MAX_ECHO, Rejection
from sixtries.game.tasks import Task, can_redeal, pool_of
from sixtries.game.wordle import GameOverError
from sixtries.hosts.protocol import HostError

ENVIRONMENT = "wordle"
TOKEN_VARIABLE = "SIXTRIES_TOKEN"
# Numbers a game's calls from 1, so that the server can tell a retry from a repeated word. It is a
# header, which no model can see or set.
ATTEMPT_HEADER = "X-Attempt"
TIMEOUT = 120  # seconds for one call, with the client's retries
CLOSING = 5  # seconds
NO_LIMIT = 2**31  # the referee counts the rejections, since it sees some that the server does not

_attempt: ContextVar[int] = ContextVar("attempt", default=0)


class _Facts(msgspec.Struct):
    row: Row | None
    rejection: Rejection | None


class RemoteHost:
    kind = "server"

    def __init__(self, address: str) -> None:
        try:
            self._url = URL(address)
        except ValueError:
            self._url = URL()
        if not self._url.host or self._url.with_user(None).origin() != self._url:
            cure = f"give only http://HOST:PORT, and any token in {TOKEN_VARIABLE}"
            raise InputError(f"the server's address cannot be used: {cure}")

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            connector = aiohttp.TCPConnector(limit=0)
            client = await stack.enter_async_context(
                aiohttp.ClientSession(self._url, connector=connector, middlewares=[_numbered])
            )
            token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
            await self._greet(client, token)
            self._environment = AsyncEnvironment(ENVIRONMENT, client, token)
            self._leave = stack.pop_all().aclose
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._leave()

    @asynccontextmanager
    async def open(self, task: Task) -> AsyncIterator["RemoteGame"]:
        if task.seed is None and task.kind.theme is None:  # a puzzle is known by its id alone
            raise InputError("a server deals tasks by seed, not by secret: use --split")
        spec: dict[str, Any] = {"id": task.id, "split": pool_of(task), "max_rejections": NO_LIMIT}
        if can_redeal(task):  # or the server would draw other lies, as it does for a trainer
            spec["deal"] = task.deal
        session = self._environment.session(ServedTask(ENVIRONMENT, spec))
        with _as_host_error():
            async with asyncio.timeout(TIMEOUT):
                await session.__aenter__()
        try:
            yield RemoteGame(session, task)
        finally:
            with suppress(TimeoutError):  # the server drops an idle game by itself
                await asyncio.wait_for(session.__aexit__(None, None, None), CLOSING)

    async def _greet(self, client: aiohttp.ClientSession, token: str | None) -> None:
        """Meet a wrong address or token before the run begins."""
        try:
            async with (
                asyncio.timeout(10),
                client.get("/list_environments", headers={"X-API-Key": token or ""}) as reply,
            ):
                if reply.status == HTTPStatus.UNAUTHORIZED:
                    raise InputError(f"{self._url} wants its token: set {TOKEN_VARIABLE} to it")
                if not reply.ok or f'"{ENVIRONMENT}"'.encode() not in await reply.read():
                    raise InputError(f"{self._url} serves no Wordle: start sixtries serve there")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise InputError(f"nothing answers at {self._url}: start sixtries serve") from error


class RemoteGame:
    def __init__(self, session: AsyncSession, task: Task) -> None:
        self.rules = task.variant.rules
        self._session = session
        self._ours = task.start()  # the same game in process, which the server's rows must match
        self._board = self._ours.board
        self._attempts = 0
        self._one_at_a_time = asyncio.Lock()

    async def board(self) -> Board:
        return self._board

    async def guess(self, word: str) -> Row | Rejection:
        async with self._one_at_a_time:
            if self._board.over:
                raise GameOverError("the game is over")
            word = self.rules.alphabet.fold(word)
            if len(word) > MAX_ECHO and (refusal := self._board.refusal(word)):
                return refusal  # the server would refuse so large a request as a whole
            facts = await self._call(word.encode(errors="replace").decode())
            if facts.rejection:
                return facts.rejection
            row = self._ours.guess(word)
            # The record will name our secret, so the server must be playing that one.
            if not isinstance(row, Row) or tuple(row) != facts.row:
                raise HostError("the server plays another secret: run one version on both sides")
            self._board = self._ours.board
            return row  # which knows, as the server's plain row does not, if its greens are lies

    async def _call(self, word: str) -> _Facts:
        self._attempts += 1
        _attempt.set(self._attempts)
        with _as_host_error():
            async with asyncio.timeout(TIMEOUT):
                output = await self._session.call_tool("guess_word", {"word": word})
            return msgspec.convert(output.metadata, _Facts)


async def _numbered(request: aiohttp.ClientRequest, send: Any) -> Any:
    if request.url.name == "call":
        request.headers[ATTEMPT_HEADER] = str(_attempt.get())
    reply = await send(request)
    if request.url.name == "create" and reply.status == HTTPStatus.BAD_REQUEST:
        # No retry and no other task of this variant can succeed.
        detail = (await reply.json())["detail"]
        raise _NotServed(f"the server says: {detail}; give it the same rule options")
    return reply


class _NotServed(InputError):
    """Keeps its class when the client adds the session's id to its message."""


@contextmanager
def _as_host_error() -> Iterator[None]:
    try:
        yield
    except _NotServed as error:
        raise InputError(str(error).partition(") ")[2]) from None
    except Exception as error:
        cause = str(error).strip().rpartition("\n")[2].strip() or type(error).__name__
        raise HostError(f"the server failed: {cause}") from error
