"""Files that are replaced in one step, so that a reader sees the old one or the new."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sixtries.models.encoding import encode


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A hidden file to write. It takes the place of `path` if the block ends without an error."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the name on an empty file
        draft.replace(path)
    finally:
        if os.path.exists(draft):  # noqa: PTH110 (Path.exists raises if access is denied)
            draft.unlink()


def write_json(path: Path, value: object) -> None:
    with drafting(path) as draft:
        draft.write_bytes(msgspec.json.format(encode(value)) + b"\n")


def write_lines(path: Path, values: Iterable[object]) -> None:
    with drafting(path) as draft, draft.open("wb") as file:
        file.writelines(encode(value) + b"\n" for value in values)
