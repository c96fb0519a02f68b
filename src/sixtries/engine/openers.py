"""What is known of a game's first move: from its shipped book, or from a proof in the cache."""

import time
from collections.abc import Container
from dataclasses import astuple
from typing import NamedTuple

from sixtries.engine.book import Book
from sixtries.engine.store import BEST_OPENERS_KEY, DiskCache
from sixtries.engine.values import Move, Progress

SAVE_SECONDS = 1  # between saves of a long proof's progress


class Opener(NamedTuple):
    word: str
    total: float | None
    is_proven: bool  # to be the best of those that were asked about


def best_openers(book: Book | None, store: DiskCache | None) -> list[Opener]:
    """Give the openers that are proven best, in order, which may be none."""
    if book and book.best:
        return [Opener(word, total, True) for word, total in book.best.items()]
    saved = store.get(BEST_OPENERS_KEY) if store else None
    return [Opener(word, total, True) for word, total in saved or ()]


def best_opener_among(
    words: Container[str], book: Book | None, store: DiskCache | None
) -> Opener | None:
    """Give the best of these words that has been valued. The book may lack a better one."""
    for opener in best_openers(book, store):
        if opener.word in words:
            return opener
    openers = book.openers if book else {}
    valued = [(total, word) for word, total in openers.items() if total and word in words]
    if not valued:
        return None
    total, word = min(valued)
    return Opener(word, total, False)


class SavedProof:
    """A proof of the best openers is saved as it goes, so that one that was cut short resumes."""

    def __init__(self, store: DiskCache | None, count: int) -> None:
        self._store, self._key = store, f"progress to the best {count} openers"
        self._saved_at = time.monotonic()

    def so_far(self) -> Progress | None:
        saved = self._store.get(self._key) if self._store else None
        return Progress(saved[0], saved[1], tuple(map(tuple, saved[2]))) if saved else None

    def save(self, progress: Progress) -> None:
        is_due = time.monotonic() > self._saved_at + SAVE_SECONDS or progress.done == progress.moves
        if self._store and is_due:
            self._store.put(self._key, astuple(progress))
            self._saved_at = time.monotonic()

    def finish(self, best: tuple[Move, ...]) -> None:
        """Keep these as the game's best openers, unless more of them are kept already."""
        if self._store and len(best) >= len(self._store.get(BEST_OPENERS_KEY) or ()):
            self._store.put(BEST_OPENERS_KEY, [(move.word, move.total) for move in best])
