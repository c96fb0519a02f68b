"""The keys of views, and how a tab that is open passes from one view of a folder to the next.

A view tells its pages the key that the next one will have, and leaves that key with its port in a
file that only the user can read, and that only a kill leaves behind.

No key serves twice: a tab goes on asking at the old address, so whoever takes the port in between
learns the old key. For that reason too, a page sends the next key only to a server that shows that
key's mark.
"""

import hashlib
import os
import re
import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from sixtries.engine.store import cache_folder
from sixtries.records.storage import UNREADABLE

KEPT_SECONDS = 7 * 24 * 3600  # after which no tab is taken to be waiting


def new_key() -> str:
    return secrets.token_hex(16)


def mark_of(key: str) -> str:
    """Give what shows that a server has a key, and tells nothing of the key."""
    return hashlib.sha256(key.encode()).hexdigest()


class Keys(NamedTuple):
    own: str
    following: str  # that of the next view on this port


class _Left(NamedTuple):
    port: int
    key: str


class Handover:
    """What one command's last view of a folder left for the next. It may be nothing."""

    def __init__(self, command: str, folder: Path) -> None:
        name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
        self._path = cache_folder() / "views" / f"{command}-{name}.json"
        self._left = self._read()

    @property
    def port(self) -> int | None:
        """The port at which tabs of the last view are asking."""
        return self._left.port if self._left else None

    def keys_at(self, port: int) -> Keys:
        """Give the keys of a view that listens on this port, and leave the next view its own."""
        following = new_key()
        with suppress(OSError):
            self._leave(_Left(port, following))
            if self._left and self._left.port == port:
                return Keys(self._left.key, following)
        return Keys(new_key(), following)

    def withdraw(self) -> None:
        """Leave the next view nothing, so that whoever had this one's address loses access."""
        with suppress(OSError):
            self._path.unlink()

    def _read(self) -> _Left | None:
        with suppress(OSError, *UNREADABLE), self._path.open("rb") as file:
            left = msgspec.json.decode(file.read(), type=_Left)
            sound = 0 < left.port < 2**16 and re.fullmatch("[0-9a-f]{32}", left.key)
            if sound and _is_private(os.fstat(file.fileno())):
                return left
        return None

    def _leave(self, left: _Left) -> None:
        folder = self._path.parent
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                    path.unlink()
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:  # which is private
            draft.write(msgspec.json.encode(left))
        Path(draft.name).replace(self._path)


def _is_private(status: os.stat_result) -> bool:
    """Tell whether a file is this user's alone, since several users can share one cache."""
    if not hasattr(os, "getuid"):
        return True
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
