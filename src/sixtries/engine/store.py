"""Results kept on disk between runs. Losing any of it costs time and nothing else."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import platformdirs

from sixtries.engine.values import VERSION
from sixtries.paths import expanded

BUSY_SECONDS = 5  # how long to wait for another process that is writing


def cache_folder() -> Path:
    return expanded(os.environ.get("SIXTRIES_CACHE") or platformdirs.user_cache_path("sixtries"))


class Store:
    """JSON values by key, in one SQLite file for each game, for any threads and processes.

    A damaged value reads as missing, a damaged file is started afresh, and in a folder that
    cannot be written nothing is kept.
    """

    def __init__(self, game: str) -> None:
        self.path = cache_folder() / f"engine-v{VERSION}" / f"{game}.sqlite"

    def get(self, key: str) -> Any:
        """The value, or None."""
        return dict(self._read("WHERE key = ?", key)).get(key)

    def put(self, key: str, value: object) -> None:
        self.put_all([(key, value)])

    def items(self, most: int) -> list[tuple[str, Any]]:
        """Keys and values: the book first, and then the latest."""
        order = "ORDER BY key = 'best openers' DESC, rowid DESC LIMIT ?"
        return self._read(order, most)

    def put_all(self, items: Iterable[tuple[str, object]]) -> None:
        texts = [(key, json.dumps(value).encode()) for key, value in items]
        if rows := [(key, text, zlib.crc32(key.encode() + text)) for key, text in texts]:
            self._run(lambda db: db.executemany("REPLACE INTO t VALUES (?, ?, ?)", rows))

    def _read(self, clause: str, value: object) -> list[tuple[str, Any]]:
        if not os.path.exists(self.path):  # noqa: PTH110 (Path.exists raises if access is denied)
            return []
        select = f"SELECT CAST(key AS BLOB), CAST(value AS BLOB), crc FROM t {clause}"
        return [
            (key.decode(), json.loads(text))
            for key, text, check in self._run(lambda db: db.execute(select, [value]))
            if key and text and check == zlib.crc32(key + text)
        ]

    def _run(self, execute: Callable[[sqlite3.Connection], sqlite3.Cursor]) -> list[Any]:
        for _ in range(2):
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # A connection for each statement: none is shared by threads or crosses a fork.
                with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as db, db:
                    db.execute("PRAGMA synchronous = OFF")
                    db.execute("CREATE TABLE IF NOT EXISTS t (key TEXT PRIMARY KEY, value, crc)")
                    return execute(db).fetchall()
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
