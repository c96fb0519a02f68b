"""The files that a user asks for with `--out`, which never take the place of a run's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sixtries.errors import InputError
from sixtries.files import drafting, expanded, writing
from sixtries.records.folder import GAMES, GRADES, JOURNAL, MANIFEST, TASKS, WORD_LISTS


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` once it is whole. A run's own are refused."""
    path = expanded(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder: give --out the name of a file")
    if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
        with writing(path), _open(path, path) as file:
            yield file
        return
    real = path.resolve()
    own = real.name.lower() in (MANIFEST, TASKS, GAMES, JOURNAL, GRADES)
    if (own or real.match(WORD_LISTS)) and (real.parent / MANIFEST).exists():
        raise InputError(f"{path} is one of a run's own files: give another --out")
    with drafting(real) as draft, _open(draft, path) as file:
        yield file


def _open(path: Path, named: Path) -> TextIO:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("w", encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(f"cannot write {named}: {error.strerror}; give another --out") from error
