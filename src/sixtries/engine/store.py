"""Results kept on disk between runs. Losing any of it costs time and nothing else."""

import json
import os
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import platformdirs

from sixtries.engine.values import VERSION

BUSY_SECONDS = 5  # how long to wait for another process that is writing


def cache_folder() -> Path:
    return Path(os.environ.get("SIXTRIES_CACHE") or platformdirs.user_cache_path("sixtries"))


class Store:
    """JSON values by key, in one SQLite file for each game, for any threads and processes.

    A damaged value reads as missing, a damaged file is started afresh, and in a folder that
    cannot be written nothing is kept.
    """

    def __init__(self, game: str) -> None:
        self.path = cache_folder() / f"engine-v{VERSION}" / f"{game}.sqlite"

    def get(self, key: str) -> Any:
        """The value, or None."""
        if not os.path.exists(self.path):  # noqa: PTH110 (Path.exists raises if access is denied)
            return None
        for text, check in self._run("SELECT CAST(value AS BLOB), crc FROM t WHERE key = ?", key):
            if isinstance(text, bytes) and check == zlib.crc32(key.encode() + text):
                return json.loads(text)
        return None

    def put(self, key: str, value: object) -> None:
        text = json.dumps(value).encode()
        self._run("REPLACE INTO t VALUES (?, ?, ?)", key, text, zlib.crc32(key.encode() + text))

    def _run(self, statement: str, *values: object) -> list[Any]:
        for _ in range(2):
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # A connection for each statement: none is shared by threads or crosses a fork.
                with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as db, db:
                    db.execute("PRAGMA synchronous = OFF")
                    db.execute("CREATE TABLE IF NOT EXISTS t (key TEXT PRIMARY KEY, value, crc)")
                    return db.execute(statement, values).fetchall()
            except OSError:
                break
            except (sqlite3.Error, UnicodeError) as error:
                if not _is_damage(error):
                    break
                with suppress(OSError):
                    self.path.unlink()
        return []


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
