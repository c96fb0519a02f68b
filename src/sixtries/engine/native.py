"""The kernels as machine code: compiled by a child process, kept on disk, and called by ctypes.

A process that searches never imports Numba. While the child works it holds no lock of ours and
not the GIL, so games go on beside it, and a wait for it can be given up at any moment.
"""

# llvmlite is untyped.
# mypy: disable-error-code="import-untyped"

import atexit
import ctypes
import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
from llvmlite import binding as llvm

from sixtries.engine.kernels.layout import ENTRIES
from sixtries.engine.kernels.target import processor, target_machine
from sixtries.engine.store import cache_folder
from sixtries.engine.threads import POLL_SECONDS, after_fork
from sixtries.engine.values import SearchStoppedError
from sixtries.errors import warn

SOURCES = Path(__file__).with_name("kernels")
CHECK_BYTES = 32  # a file starts with the SHA-256 of its code


class Kernels:
    """The entries of `kernels.entries`. Each releases the GIL while it runs."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.tabulate, self.least_floor = self._entry("tabulate"), self._entry("least_floor")
        self.order_moves, self.try_moves = self._entry("order_moves"), self._entry("try_moves")
        self.begin_table = self._entry("begin_table")
        self.answer_batch = self._entry("answer_batch")
        self.crowding, self.spread = self._entry("crowding"), self._entry("spread")

    def _entry(self, name: str) -> Callable[..., int]:
        # Numba's convention: where to put the result and an exception, and then the arguments.
        number, pointer = ctypes.c_int64, ctypes.POINTER(ctypes.c_int64)
        prototype = ctypes.CFUNCTYPE(ctypes.c_int32, pointer, pointer, *[number] * ENTRIES[name])
        function = prototype(self._engine.get_function_address(f"sixtries_{name}"))

        def call(*arguments: int) -> int:
            result = number()
            function(result, number(), *arguments)
            return result.value

        return call


class _Loader:
    """One attempt at a time to get the kernels, which any number of threads can wait for."""

    def __init__(self) -> None:
        self._attempt: Future[Kernels] | None = None
        self._compiler: subprocess.Popen[bytes] | None = None
        self._lock, self._announced = threading.Lock(), False

    def begin(self) -> Future[Kernels]:
        with self._lock:
            if self._attempt is None or (self._attempt.done() and self._attempt.exception()):
                attempt: Future[Kernels] = Future()
                if code := _read():
                    attempt.set_result(Kernels(code))
                else:
                    self._compiler = _start_compiler()
                    job = (self._compiler, attempt)
                    threading.Thread(target=_collect, args=job, daemon=True).start()
                self._attempt = attempt
            return self._attempt

    def announce(self) -> None:
        if not self._announced:
            self._announced = True
            warn("Compiling the engine, once: about 15 seconds.")

    def end(self) -> None:
        if self._compiler:
            self._compiler.kill()

    def forked(self) -> None:
        """The child keeps kernels that are loaded. A compile that is under way is its parent's."""
        self._lock, self._compiler = threading.Lock(), None
        if self._attempt and not self._attempt.done():
            self._attempt = None


_loader = _Loader()
atexit.register(_loader.end)
after_fork(lambda: _loader.forked())


def begin_loading() -> None:
    """Have the kernels compiled in the background, unless they are on disk."""
    _loader.begin()


def load_kernels(stopped: Callable[[], bool] = lambda: False) -> Kernels:
    """The kernels, after a wait if they must be compiled. `stopped()` or Ctrl-C ends the wait."""
    attempt = _loader.begin()
    while not attempt.done():
        _loader.announce()
        if stopped():
            raise SearchStoppedError
        wait([attempt], POLL_SECONDS)
    return attempt.result()


@cache
def _file_name() -> str:
    """It changes with the kernels' source and with the processor, so machines can share a disk."""
    machine = repr((llvmlite.__version__, llvm.get_process_triple(), processor())).encode()
    sources = b"".join(path.read_bytes() for path in sorted(SOURCES.glob("*.py")))
    return f"kernels-{hashlib.sha256(machine + sources).hexdigest()[:16]}.bin"


def _files() -> list[Path]:
    """Where the code may be kept, in order of choice."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folders = [Path(chosen) if chosen else SOURCES / "__pycache__", cache_folder()]
    return [folder / _file_name() for folder in folders]


def _read() -> bytes | None:
    for path in _files():
        with suppress(OSError):
            content = path.read_bytes()
            if content[:CHECK_BYTES] == hashlib.sha256(content[CHECK_BYTES:]).digest():
                return content[CHECK_BYTES:]
    return None


def _write(code: bytes) -> None:
    """Keep the code in the first folder that takes it. A torn file fails its check."""
    for path in _files():
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(hashlib.sha256(code).digest() + code)
            return
    warn("No folder can keep the compiled engine: set SIXTRIES_CACHE to one that can be written.")


def _start_compiler() -> subprocess.Popen[bytes]:
    # A user's settings for Numba, such as NUMBA_DISABLE_JIT, are meant for other code.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("NUMBA_")}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "sixtries.engine.kernels.build"],
        env=environment | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,  # so that a Ctrl-C which a notebook survives does not waste it
    )


def _collect(compiler: subprocess.Popen[bytes], attempt: Future[Kernels]) -> None:
    try:
        code, complaint = compiler.communicate()
        if compiler.returncode:
            last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            cause = last_line or f"exit status {compiler.returncode}"
            raise OSError(f"the engine could not be compiled: {cause}")
        _write(code)
        attempt.set_result(Kernels(code))
    except Exception as error:  # whatever it is, those who wait must hear of it
        attempt.set_exception(error)
