"""A transformers model in this process. Requests that arrive together are run as one batch."""

import asyncio
import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sixtries.errors import needs_extra
from sixtries.models.protocol import ModelError, Reply, Request
from sixtries.models.settings import ModelSettings
from sixtries.paths import expanded

if TYPE_CHECKING:
    from sixtries.models.generation import Generator

MAX_BATCH = 32
GATHER_SECONDS = 0.02  # for the games that the last batch answered to ask again

MODEL_FILES = ("*.safetensors", "pytorch_model*.bin", "*config.json", "*.jinja")
SAMPLES, SAMPLE_BYTES = 1024, 4096  # of each file, since weights can take minutes to read


class LocalModel:
    def __init__(self, source: str, settings: ModelSettings) -> None:
        self.name = f"hf:{source}"
        self.settings = settings
        self.priced = settings.price is not None
        self.largest_batch = 0
        with needs_extra("local", f"model {self.name}"):
            if not all(map(find_spec, ("torch", "transformers", "llguidance"))):
                raise ImportError
        self._source = source
        self.weights = _checksum(expanded(source))
        self._generator: Generator | None = None
        self._thread = ThreadPoolExecutor(1)  # all torch work, one batch at a time
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._server: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await asyncio.wrap_future(self._thread.submit(self._load))
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._server is not None:
            self._server.cancel()
            await asyncio.wait([self._server])

    async def complete(self, request: Request) -> Reply:
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return await reply

    def _load(self) -> "Generator":
        if self._generator is None:
            from sixtries.models.checkpoint import load_checkpoint
            from sixtries.models.generation import Generator

            self._generator = Generator(*load_checkpoint(self._source), self.settings)
        return self._generator

    def _generate(self, requests: list[Request], stop: threading.Event) -> list[Reply | Exception]:
        samples = self._load().sample(requests, stop)
        return [each if isinstance(each, Exception) else each.reply for each in samples]

    async def _serve(self) -> None:
        while self._waiting:
            await asyncio.sleep(GATHER_SECONDS)
            if batch := self._next_batch():
                results = await self._run([request for request, _ in batch])
                for (_, reply), result in zip(batch, results, strict=True):
                    if reply.done():
                        continue
                    if isinstance(result, Exception):
                        reply.set_exception(result)
                    else:
                        reply.set_result(result)

    def _next_batch(self) -> list[tuple[Request, asyncio.Future[Reply]]]:
        """The oldest request and those that open as it does, which can share its prefix."""
        waiting = [item for item in self._waiting if not item[1].done()]
        alike = [item for item in waiting if item[0].messages[:1] == waiting[0][0].messages[:1]]
        batch = (alike if len(alike) > 1 else waiting)[:MAX_BATCH]
        taken = {reply for _, reply in batch}
        self._waiting = [item for item in waiting if item[1] not in taken]
        self.largest_batch = max(self.largest_batch, len(batch))
        return batch

    async def _run(self, requests: list[Request]) -> list[Reply | Exception]:
        stop = threading.Event()
        try:
            async with asyncio.timeout(self.settings.timeout):
                return await asyncio.wrap_future(
                    self._thread.submit(self._generate, requests, stop)
                )
        except TimeoutError:
            return [ModelError(f"no reply in {self.settings.timeout:g} s")] * len(requests)
        except Exception as error:
            return [error] * len(requests)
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
