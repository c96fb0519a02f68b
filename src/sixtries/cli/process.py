"""What a command needs of its process: streams that cannot fail it, signals, and open files."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from types import FrameType
from typing import IO, Any, NoReturn

OPEN_FILES = 10_240  # the most that macOS grants


@contextmanager
def steady_streams() -> Iterator[None]:
    """A console without emoji shows ?, and progress that nobody reads is dropped."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before we began
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        with suppress(AttributeError):
            getattr(sys, name).reconfigure(errors="replace")
    forgiving: Any = _Forgiving(sys.stderr)
    named: Any = _Output(sys.stdout)
    with redirect_stderr(forgiving), redirect_stdout(named):
        yield
        with suppress(OSError):  # a command that failed has said why already
            named.flush()


def discard(stream: IO[str]) -> None:
    """Send all further output nowhere, with what is still in the buffer."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Output:
    """Standard output, whose errors name it. After one it takes nothing more."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            self._fail(error)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._fail(error)

    def _fail(self, error: OSError) -> NoReturn:
        discard(self._stream)  # or Python would try the rest again as it exits, and print that
        if isinstance(error, BrokenPipeError):
            raise error
        raise OSError(f"cannot write standard output: {error.strerror}") from error

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Forgiving:
    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:  # a closed pipe, or a terminal that has hung up
            discard(self._stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def ending_as_on_ctrl_c() -> Iterator[None]:
    """For SIGTERM and SIGHUP, unless they are ignored, as under nohup."""
    own = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    with ExitStack() as stack:
        for number in numbers:
            if own and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, _press_ctrl_c))
        yield


def _press_ctrl_c(number: int, frame: FrameType | None) -> None:
    if callable(handler := signal.getsignal(signal.SIGINT)):
        handler(signal.SIGINT, frame)
        return
    import asyncio  # which the quick commands do without

    try:  # a background job ignores SIGINT; stop between two steps, and not in the middle of one
        asyncio.get_running_loop().call_soon_threadsafe(signal.default_int_handler, number, None)
    except RuntimeError:
        raise KeyboardInterrupt from None


def allow_many_connections() -> None:
    """Each game at once needs one, and macOS starts a process with room for 256 files in all."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def collect_garbage_less_often() -> None:
    """Reading a run makes millions of objects with no cycles, which Python would search again."""
    gc.set_threshold(max(gc.get_threshold()[0], 20_000))


def let_idle_threads_sleep() -> None:
    """NumPy's OpenBLAS starts threads that spin for 2^28 cycles, a fifth of a hint's CPU time."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
