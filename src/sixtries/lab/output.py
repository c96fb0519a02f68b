"""Files that are made from runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sixtries.errors import InputError
from sixtries.review.gradebook import GRADES
from sixtries.runs.folder import GAMES, JOURNAL, MANIFEST


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` once it is whole. A run's own are refused."""
    own = path.name.lower() in (MANIFEST, GAMES, JOURNAL, GRADES) or path.match("words-*.json")
    if own and (path.parent / MANIFEST).exists():
        raise InputError(f"{path} is one of a run's own files: give another --out")
    if path.is_dir():
        raise InputError(f"{path} is a folder: give --out the name of a file")
    # A device or a pipe must be written to, not replaced.
    in_place = path.exists() and not path.is_file()
    draft = path if in_place else path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("w", encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; give another --out") from error
    try:
        with file:
            yield file
        if not in_place:
            draft.replace(path)
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
