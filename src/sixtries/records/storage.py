"""Files that a killed process leaves readable: they only grow, or are replaced in one step."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import filelock
import msgspec

from sixtries.errors import InputError
from sixtries.files import drafting, writing
from sixtries.models.encoding import encode

T = TypeVar("T")

LOCK = ".lock"
READ_BUFFER = 1 << 20  # bytes; one game's line is often longer than the usual buffer
UNREADABLE = (ValueError, RecursionError)  # what decoding damaged JSON raises


def as_read_back(value: T, what: str) -> T:
    """Refuses a value with a field of the wrong type, which once written could not be read."""
    try:
        return msgspec.json.decode(encode(value), type=type(value))
    except (TypeError, *UNREADABLE) as error:
        raise InputError(f"{what} cannot be stored: {error}") from error


def read_lines(path: Path, kind: type[T]) -> Iterator[T]:
    """The values in a file, if there is one."""
    if path.exists():
        with path.open("rb", READ_BUFFER) as file:
            yield from decode_lines(file, kind)


def decode_lines(file: BinaryIO, kind: type[T]) -> Iterator[T]:
    """From the file's start. A last line that was cut off is passed over."""
    decoder = msgspec.json.Decoder(kind)
    file.seek(0)
    for number, line in enumerate(file, 1):
        try:
            if line.strip():
                yield decoder.decode(line)
        except UNREADABLE as error:
            if line.endswith(b"\n"):
                cure = "delete that line, and a resume will make it again"
                raise InputError(
                    f"{file.name}, line {number} is damaged: {error}; {cure}"
                ) from None


class Appender:
    """Each value reaches the operating system before `append` returns."""

    def __init__(self, path: Path) -> None:
        with writing(path):
            self.path, self._file = path, path.open("a+b", buffering=0)
            self._mend_end()

    def append(self, value: object) -> None:
        line, written = memoryview(encode(value) + b"\n"), 0
        with writing(self.path):
            try:
                while written < len(line):
                    written += self._file.write(line[written:])
            except OSError:  # a full disk: the next line must not be glued to part of this one
                self._file.truncate(self._file.seek(-written, os.SEEK_END))
                raise

    @property
    def size(self) -> int:
        return self._file.tell()

    def sync(self) -> None:
        with writing(self.path):
            os.fsync(self._file.fileno())

    def rewrite(self, values: Iterable[object]) -> None:
        """Put these in place of all that it holds. They may be read from it meanwhile."""
        self._file.close()  # Windows replaces no open file
        try:
            write_lines(self.path, values)
        finally:
            self._file = self.path.open("a+b", buffering=0)

    def close(self) -> None:
        with self._file:
            self.sync()

    def _mend_end(self) -> None:
        """Cut off a torn last line, and end one that is whole."""
        start, tail = self._file.seek(0, os.SEEK_END), b""
        while start and b"\n" not in tail:
            size = min(start, max(4096, len(tail)))
            start = self._file.seek(start - size)
            tail = self._file.read(size) + tail
        last = tail.rpartition(b"\n")[2]
        if not last:
            return
        try:
            json.loads(last)
        except UNREADABLE:
            self._file.truncate(start + len(tail) - len(last))
        else:
            self._file.write(b"\n")


@contextmanager
def locked(folder: Path, name: str = LOCK, doing: str = "is using") -> Iterator[None]:
    """Hold a folder's lock of this name. The folder is made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / name, thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process {doing} {folder}: wait, or use another folder") from None
    except OSError as error:
        cure = "use another folder"
        raise InputError(f"cannot write in {folder}: {error.strerror}; {cure}") from error
    with lock:
        yield


def write_json(path: Path, value: object) -> None:
    with drafting(path) as draft:
        draft.write_bytes(msgspec.json.format(encode(value)) + b"\n")


def write_lines(path: Path, values: Iterable[object]) -> None:
    with drafting(path) as draft, draft.open("wb") as file:
        file.writelines(encode(value) + b"\n" for value in values)
