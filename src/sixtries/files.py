"""The paths, text files and Python files that users bring, and writing a file in one step."""

import errno
import importlib.util
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sixtries.errors import InputError, describe
from sixtries.limits import MAX_FILE_BYTES

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # a full disk, a quota, a cap on a file's size
_USER = "sixtries_user:"  # starts the module name of a user's file


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. `Path.expanduser` would crash on a slip such as `~runs`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: str | Path) -> bytes:
    try:
        with expanded(path).open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB: use a smaller file")
    return raw


def read_text(path: str | Path) -> str:
    """A file's text, in any Unicode encoding and with any line endings."""
    raw = read_bytes(path)
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not Unicode; save it as UTF-8") from error
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")


class NoRoomError(OSError):
    """A write found no room. The message names the file and the cause."""

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}"


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Name `path` if the block runs out of room, since the system's error names no file."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM or isinstance(error, NoRoomError):
            raise
        raise NoRoomError(error.errno, error.strerror, str(path)) from error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A hidden file to write. It takes the place of `path` if the block ends without an error."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with writing(path):
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())  # or a power cut could leave the name on an empty file
            draft.replace(path)
    finally:
        if os.path.exists(draft):  # noqa: PTH110 (Path.exists raises if access is denied)
            draft.unlink()


def names_code(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py") or name.endswith(".py")


def load_code(name: str) -> object:
    """Run the file of `my_file.py:Name`, and return what it calls Name."""
    file, _, attribute = name.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"name what to take from the file, as in {name}:MyName")
    path = expanded(file).resolve()
    if not path.is_file():
        raise InputError(f"cannot read {file}: no such file; check the path")
    key = f"{_USER}{path}"
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, path)
        assert spec is not None and spec.loader is not None  # true of any .py path
        sys.modules[key] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))  # so that it can import its neighbours
        try:
            spec.loader.exec_module(sys.modules[key])
        except Exception as error:
            del sys.modules[key]
            raise InputError(f"{file} failed to load: {describe(error)}") from error
    if not hasattr(sys.modules[key], attribute):
        raise InputError(f"{file} defines no {attribute}: check the name after the colon")
    return getattr(sys.modules[key], attribute)


def users_modules() -> list[str]:
    """The files that `load_code` ran, and the neighbours that they imported."""
    files = {name: getattr(each, "__file__", None) for name, each in sys.modules.copy().items()}
    folders = {Path(name.removeprefix(_USER)).parent for name in files if name.startswith(_USER)}
    return [name for name, file in files.items() if file and Path(file).parent in folders]
