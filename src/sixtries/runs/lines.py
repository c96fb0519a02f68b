"""JSON Lines files that only grow, and that a killed process leaves readable."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from sixtries.errors import InputError
from sixtries.models.encoding import encode

T = TypeVar("T")

UNREADABLE = (ValueError, RecursionError)  # what decoding damaged JSON raises


def as_read_back(value: T, what: str) -> T:
    """Refuses a value with a field of the wrong type, which once written could not be read."""
    try:
        return msgspec.json.decode(encode(value), type=type(value))
    except (TypeError, *UNREADABLE) as error:
        raise InputError(f"{what} cannot be stored: {error}") from error


def read_lines(path: Path, kind: type[T]) -> Iterator[T]:
    """The values in a file, if there is one. A last line that was cut off is passed over."""
    if not path.exists():
        return
    decoder = msgspec.json.Decoder(kind)
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield decoder.decode(line)
            except UNREADABLE as error:
                if line.endswith(b"\n"):
                    cure = "delete that line, and a resume will make it again"
                    raise InputError(f"{path}, line {number} is damaged: {error}; {cure}") from None


class Appender:
    """Each value reaches the operating system before `append` returns."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        self._mend_end()

    def append(self, value: object) -> None:
        rest = memoryview(encode(value) + b"\n")
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            self._mend_end()  # a full disk: the next line must not be glued to half of this one
            raise

    def close(self) -> None:
        with self._file:
            os.fsync(self._file.fileno())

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
