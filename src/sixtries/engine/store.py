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
from sixtries.errors import warn
from sixtries.files import expanded

BEST_OPENERS_KEY = "best openers"
BUSY_SECONDS = 5  # how long to wait for another process that is writing
LIMIT_MB = 256  # for all games together, unless SIXTRIES_CACHE_MB says otherwise
CHECK_EVERY = 1 << 17  # bytes that a file grows by between two looks at the limit


def cache_folder() -> Path:
    return expanded(os.environ.get("SIXTRIES_CACHE") or platformdirs.user_cache_path("sixtries"))


class DiskCache:
    """JSON values by key, in one SQLite file for each game, for any threads and processes.

    A damaged value reads as missing, a damaged file is started afresh, and in a folder that
    cannot be written nothing is kept. Past the size limit the oldest results make way.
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
        order = f"ORDER BY key = '{BEST_OPENERS_KEY}' DESC, rowid DESC LIMIT ?"
        return self._read(order, most)

    def put_all(self, items: Iterable[tuple[str, object]]) -> None:
        texts = [(key, json.dumps(value).encode()) for key, value in items]
        if rows := [(key, text, zlib.crc32(key.encode() + text)) for key, text in texts]:
            before = _stat(self.path)[1]
            self._run(lambda db: db.executemany("REPLACE INTO t VALUES (?, ?, ?)", rows))
            if not before or _stat(self.path)[1] // CHECK_EVERY > before // CHECK_EVERY:
                self._keep_to_limit()

    def _keep_to_limit(self) -> None:
        """Shrink the folder to three quarters of the limit, from the file longest left alone."""
        files, limit = (
            sorted((*_stat(p), p.stem) for p in self.path.parent.glob("*.sqlite")),
            _limit(),
        )
        total = sum(size for _, size, _ in files)
        excess = total - limit * 3 // 4 if total > limit else 0
        for _, size, game in files:
            if excess > 0 and size:
                excess -= size - DiskCache(game)._drop_oldest(excess / size)

    def _drop_oldest(self, share: float) -> int:
        """Drop that share of the results, but never the best openers. Returns the file's size."""
        drop = """DELETE FROM t WHERE rowid IN (SELECT rowid FROM t WHERE key != ? ORDER BY rowid
            LIMIT (SELECT CAST(COUNT(*) * ? AS INTEGER) + 1 FROM t))"""
        self._run(lambda db: db.execute(drop, [BEST_OPENERS_KEY, share]))
        if self._run(lambda db: db.execute("SELECT COUNT(*) FROM t")) == [(0,)]:
            with suppress(OSError):
                self.path.unlink()
        else:
            self._run(lambda db: db.execute("VACUUM"))
        return _stat(self.path)[1]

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


def _limit() -> int:
    """In bytes."""
    text = os.environ.get("SIXTRIES_CACHE_MB", "").strip() or str(LIMIT_MB)
    if text.isdecimal():
        return int(text) << 20
    warn(f"SIXTRIES_CACHE_MB must be a whole number, not {text[:20]!r}: using {LIMIT_MB}")
    return LIMIT_MB << 20


def _stat(path: Path) -> tuple[float, int]:
    """When a file was written and its size, or zeros if it is missing."""
    try:
        found = path.stat()
    except OSError:
        return 0, 0
    return found.st_mtime, found.st_size


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
