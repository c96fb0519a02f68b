"""The best moves of one position, as several threads find them."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sixtries.engine.kernels.state import UNBOUNDED
from sixtries.engine.values import Progress

Indices = NDArray[np.int64]
MAX_BATCH = 128  # moves; enough to hide the cost of a call, and few enough to share work evenly


class Ranking:
    """Hands out moves in batches, each with the total that it must beat, and keeps the leaders.

    Ties go to a candidate, and then to the earlier move. A move that would win a tie gets a beta
    one higher, so the result does not depend on which thread finishes first.
    """

    def __init__(
        self,
        floors: Indices,
        is_candidate: NDArray[np.bool_],
        places: int,
        resume: Progress | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self._floors, self._places, self._on_progress = floors, places, on_progress
        self._ranks = np.arange(len(floors)) + len(floors) * ~is_candidate
        self._lock = threading.Lock()
        self._next = resume.done if resume else 0
        self._settled = np.arange(len(floors)) < self._next
        self.leaders = list(resume.leaders) if resume else []

    @property
    def complete(self) -> bool:
        return bool(self._settled.all())

    def batch(self) -> Indices:
        """The next moves to try, or none. Early ones come singly, since they lower beta most."""
        with self._lock:
            first = self._next
            if len(self.leaders) == self._places and first < len(self._floors):
                # Floors rise along the list, so from here on none can so much as tie.
                self._settled[first:] |= self._floors[first:] > self.leaders[-1][0]
            if first >= len(self._floors) or self._settled[first]:
                return np.arange(0)
            size = 1 + first // 2 if len(self.leaders) == self._places else 1
            self._next = min(first + min(size, MAX_BATCH), len(self._floors))
            return np.arange(first, self._next)

    def betas(self, moves: Indices) -> Indices:
        with self._lock:
            if len(self.leaders) < self._places:
                return np.full(len(moves), UNBOUNDED, np.int64)
            total, last = self.leaders[-1]
        return np.where(self._ranks[moves] < self._ranks[last], total + 1, total).astype(np.int64)

    def settle(self, moves: Indices, total: int | None = None) -> None:
        """Record that these moves were refuted, but for the last if it came with a total."""
        with self._lock:
            self._settled[moves] = True
            if total is not None:
                leaders = {*self.leaders, (total, int(moves[-1]))}
                ranked = sorted(leaders, key=lambda pair: (pair[0], self._ranks[pair[1]]))
                self.leaders = ranked[: self._places]
            if self._on_progress:
                done = len(self._floors) if self.complete else int(self._settled.argmin())
                self._on_progress(Progress(done, len(self._floors), tuple(self.leaders)))
