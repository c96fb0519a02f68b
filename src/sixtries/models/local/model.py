"""A transformers model in this process. Requests that arrive together are run as one batch."""

import asyncio
import hashlib
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from sixtries.errors import InputError, needs_extra
from sixtries.files import expanded
from sixtries.models.protocol import FatalModelError, ModelError, Reply, Request
from sixtries.models.settings import ModelInfo, ModelSettings

if TYPE_CHECKING:
    from sixtries.models.local.generation import Generator

T = TypeVar("T")

MAX_BATCH = 32
GATHER_SECONDS = 0.02  # for the games that the last batch answered to ask again

MODEL_FILES = ("*.safetensors", "pytorch_model*.bin", "*config.json", "*.jinja")
SAMPLES, SAMPLE_BYTES = 1024, 4096  # of each file, since weights can take minutes to read


class Batcher(Generic[T]):
    """Answers the requests that arrive together in one batch, and one batch at a time."""

    def __init__(
        self,
        answer: Callable[[list[Request]], Awaitable[Sequence[T | Exception]]],
        most: int,
        gather_seconds: float = GATHER_SECONDS,
    ) -> None:
        self.largest = 0
        self._answer, self._most, self._gather_seconds = answer, most, gather_seconds
        self._waiting: list[tuple[Request, asyncio.Future[T]]] = []
        self._server: asyncio.Task[None] | None = None

    async def ask(self, request: Request) -> T:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, result))
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return await result

    async def close(self) -> None:
        if self._server is not None:
            self._server.cancel()
            await asyncio.wait([self._server])

    async def _serve(self) -> None:
        while self._waiting:
            await asyncio.sleep(self._gather_seconds)
            if not (batch := self._next_batch()):
                continue
            try:
                results = await self._answer([request for request, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, future), result in zip(batch, results, strict=True):
                if future.done():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)

    def _next_batch(self) -> list[tuple[Request, asyncio.Future[T]]]:
        """The oldest request and those that open as it does, which can share its prefix."""
        waiting = [item for item in self._waiting if not item[1].done()]
        alike = [item for item in waiting if item[0].messages[:1] == waiting[0][0].messages[:1]]
        batch = (alike if len(alike) > 1 else waiting)[: self._most]
        taken = {future for _, future in batch}
        self._waiting = [item for item in waiting if item[1] not in taken]
        self.largest = max(self.largest, len(batch))
        return batch


class LocalModel:
    def __init__(self, source: str, settings: ModelSettings, **facts: Any) -> None:
        """`facts` are further fields of its `ModelInfo`."""
        self.name, self.settings, self._source = f"hf:{source}", settings, source
        with needs_extra("local", f"model {self.name}"):
            if not all(map(find_spec, ("torch", "transformers", "llguidance"))):
                raise ImportError
        weights, priced = _checksum(expanded(source)), settings.price is not None
        self.info = ModelInfo(
            name=self.name, settings=settings, weights=weights, priced=priced, **facts
        )
        self._generator: Generator | None = None
        self._thread = ThreadPoolExecutor(1)  # all torch work
        self.batcher = Batcher[Reply](self._run, MAX_BATCH)

    async def __aenter__(self) -> Self:
        generator = await asyncio.wrap_future(self._thread.submit(self._load))
        try:
            generator.reader.check(with_tools=False)
        except FatalModelError as error:
            raise InputError(f"{self.name}: {error}") from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.batcher.close()

    async def complete(self, request: Request) -> Reply:
        return await self.batcher.ask(request)

    def _load(self, seeing: bool = False) -> "Generator":
        if self._generator is None or (seeing and not self._generator.sees):
            from sixtries.models.local.checkpoint import load_checkpoint
            from sixtries.models.local.generation import Generator

            self._generator = Generator(
                *load_checkpoint(self._source, seeing=seeing), self.settings
            )
        return self._generator

    def _generate(self, requests: list[Request], stop: threading.Event) -> list[Reply | Exception]:
        samples = self._load(any(request.pictures for request in requests)).sample(requests, stop)
        return [each if isinstance(each, Exception) else each.reply for each in samples]

    async def _run(self, requests: list[Request]) -> list[Reply | Exception]:
        stop = threading.Event()
        try:
            async with asyncio.timeout(self.settings.timeout):
                return await asyncio.wrap_future(
                    self._thread.submit(self._generate, requests, stop)
                )
        except TimeoutError:
            raise ModelError(f"no reply in {self.settings.timeout:g} s") from None
        finally:
            stop.set()  # after a time-out or Ctrl-C the thread ends at its next token


def _checksum(folder: Path) -> str | None:
    """So that a resume notices when a folder was trained again. None for a name on the hub."""
    digest, paths = hashlib.sha256(), sorted(p for name in MODEL_FILES for p in folder.glob(name))
    for path in paths:
        with suppress(OSError), path.open("rb") as file:  # loading it will say what is wrong
            size = path.stat().st_size
            for start in range(0, size, max(SAMPLE_BYTES, size // SAMPLES)):
                file.seek(start)
                digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()[:16] if paths else None
