"""Searches one position: which moves to list, on how many threads, and within what work limit."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import numpy as np

from sixtries.engine.entropy import entropy_costs
from sixtries.engine.kernels.layout import NARROW_FROM, UNBOUNDED
from sixtries.engine.native import load_kernels
from sixtries.engine.position import Position, vocabulary
from sixtries.engine.ranking import Ranking
from sixtries.engine.threads import Call, in_order
from sixtries.engine.values import Move, Progress
from sixtries.engine.workspace import WORK_PER_EFFORT, Array, Root, Workspace, workspace

__all__ = ["Solver", "load_kernels"]

FALLBACK_BREADTH = 8  # moves tried once the work limit is reached; halved at each further guess
GLANCE_UP_TO = 30  # candidates for each five letters; more are seldom settled by one of their own
SHORTLIST_UP_TO = 200  # candidates; in a larger position most guesses have to be refuted anyway
THREADS_FROM = 20_000  # moves times candidates; fewer are refuted before a thread would start

# Tries moves in order against their betas. It gives how many were refuted, and the total of the
# next if that one was not, or else -1.
TryMoves = Callable[[Array, Array], tuple[int, int]]


class Solver:
    """Searches positions for one call. It keeps no results, beyond the memo that all share."""

    def __init__(self, must_win: bool, threads: int, call: Call) -> None:
        self._must_win, self._threads, self._call = must_win, threads, call

    def best_moves(self, position: Position, count: int, effort: float) -> tuple[Move, ...]:
        """Up to `count` moves, best first, for a position with a guess left.

        If no move forces a win that must be forced, the result is one move with no total.
        """
        size, work = len(position.candidates), effort * WORK_PER_EFFORT

        def report(progress: Progress) -> None:
            self._call.settled[position] = size * progress.done / progress.moves

        with self._workspace(position) as space:
            if count == 1 and (move := _glance(space, position)):
                return (move,)
            space.tabulate(position, position.columns())
            beta, resume = UNBOUNDED, None
            if size <= SHORTLIST_UP_TO and position.left > 1:
                # The best moves nearly always have the lowest floors, and then show how far down
                # the list to go. Most guesses are never counted exactly, nor sorted.
                beta = space.least_floor() + 1 + (count > 1) * position.weight // size
                root = space.order_moves(position, beta, UNBOUNDED)
                ranking = _ranking(root, count)
                self._search(space, root, ranking, 0, work)
                resume = ranking.progress() if ranking.complete else None
                if resume and ranking.bar <= beta:
                    return _moves(root, ranking.leaders, True)
                beta = ranking.bar if resume else UNBOUNDED
            root = space.order_moves(position, beta, NARROW_FROM // size)
            ranking = _ranking(root, count, resume, report)
            return _moves(root, *self._rank(space, root, ranking, count, work, report))

    def best_among(self, position: Position, words: Array, effort: float) -> Move:
        """The best move that is a candidate or one of these guesses."""
        columns = position.columns()
        is_wanted = np.isin(columns, words) | (np.arange(len(columns)) < len(position.candidates))
        with self._workspace(position) as space:
            space.tabulate(position, np.concatenate([columns[is_wanted], columns[~is_wanted]]))
            # The table is not narrowed, since the moves that follow may be any.
            root = space.order_moves(position, UNBOUNDED, UNBOUNDED, int(is_wanted.sum()))
            leaders, exact = self._rank(space, root, _ranking(root, 1), 1, effort * WORK_PER_EFFORT)
        return _moves(root, leaders, exact)[0]

    def prove(
        self,
        position: Position,
        count: int,
        resume: Progress | None,
        on_progress: Callable[[Progress], None],
        helpers: tuple[int, TryMoves] | None,
    ) -> tuple[Move, ...]:
        """`best_moves` with no work limit, which can be resumed and shared out.

        `helpers` is how many calls to make at once of other solvers that are `helping`.
        """
        if len(position.candidates) == 1:
            return self.best_moves(position, 1, math.inf)
        with self._workspace(position) as space:
            root = _all_moves(space, position)
            ranking = _ranking(root, count, resume, on_progress)
            if helpers:
                width, elsewhere = helpers
                list(
                    in_order(
                        lambda _: _work_through(ranking, elsewhere, False), range(width), width
                    )
                )
            else:
                self._search(space, root, ranking, 0, math.inf)
            return _moves(root, ranking.leaders, ranking.complete)

    @contextmanager
    def helping(self, position: Position) -> Iterator[TryMoves]:
        """Help another solver to `prove` the position, whose moves it numbers as this one does."""
        with self._workspace(position) as space:
            root = _all_moves(space, position)
            space.allow(math.inf)
            yield partial(space.try_moves, root, 0)

    def entropy_guess(self, position: Position) -> str:
        words, (weights, costs) = position.columns(), entropy_costs(position.weights)
        # Whole numbers add up alike in any order, so that equal splits tie exactly.
        whole = np.round(costs * 2**24).astype(np.int64)
        with self._workspace(position) as space:
            space.tabulate(position, words)
            sums = space.crowding(weights, whole, len(words))
        return vocabulary(position.rules.lexicon).words[int(words[sums.argmin()])]

    def _workspace(self, position: Position) -> AbstractContextManager[Workspace]:
        return workspace(load_kernels(self._call.stopped), position, self._must_win, self._call)

    def _rank(
        self,
        space: Workspace,
        root: Root,
        ranking: Ranking,
        count: int,
        work: float,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> tuple[list[tuple[int, int]], bool]:
        """Give the leaders and whether they are proven. Past the work, only a few are tried."""
        self._search(space, root, ranking, 0, work)
        if ranking.complete:
            return ranking.leaders, True
        fallback = _ranking(root, count, None, on_progress, max(FALLBACK_BREADTH, count))
        self._search(space, root, fallback, FALLBACK_BREADTH, math.inf)
        found = {move: total for total, move in fallback.leaders + ranking.leaders}
        return sorted((total, move) for move, total in found.items())[:count], False

    def _search(
        self, own: Workspace, root: Root, ranking: Ranking, breadth: int, work: float
    ) -> None:
        """Try moves on all threads until the ranking is complete or the work is spent."""
        worth_sharing = breadth or len(root.floors) * len(root.position.candidates) >= THREADS_FROM
        threads = self._threads if worth_sharing else 1

        def work_in(space: Workspace) -> None:
            space.allow(work / threads)
            _work_through(ranking, partial(space.try_moves, root, breadth), threads == 1)

        def share(thread: int) -> None:
            if thread == 0:
                return work_in(own)
            with self._workspace(root.position) as space:
                return work_in(space)

        list(in_order(share, range(threads), threads))
        self._call.check()


def _glance(space: Workspace, position: Position) -> Move | None:
    """The best move, if a candidate tells all the others apart, or all but one pair."""
    size = len(position.candidates)
    if size > GLANCE_UP_TO * ((position.rules.length + 4) // 5) or position.left <= 2:
        return None
    if position.rules.lexicon.is_weighted:  # a low floor then need not be met
        return None
    space.tabulate(position, position.candidates)
    # Such a floor is met, no other kind of guess goes under 2n, and candidates win ties.
    own = space.order_moves(position, 2 * size + 1, UNBOUNDED)
    return _moves(own, [(int(own.floors[0]), 0)], True)[0] if len(own.floors) else None


def _all_moves(space: Workspace, position: Position) -> Root:
    space.tabulate(position, position.columns())
    return space.order_moves(position, UNBOUNDED, 0)


def _ranking(
    root: Root,
    count: int,
    resume: Progress | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    most: int | None = None,
) -> Ranking:
    # A floor assumes that a guess can follow, so it bounds nothing on the last one.
    floors = root.floors if root.position.left > 1 else np.zeros_like(root.floors)
    is_candidate = root.columns < len(root.position.candidates)
    return Ranking(floors[:most], is_candidate[:most], count, resume, on_progress)


def _moves(root: Root, leaders: list[tuple[int, int]], exact: bool) -> tuple[Move, ...]:
    words, position = vocabulary(root.position.rules.lexicon).words, root.position
    moves = tuple(position.move(words[root.words[move]], total, exact) for total, move in leaders)
    return moves or (position.move(words[root.words[0]], None, exact),)


def _work_through(ranking: Ranking, attempt: TryMoves, alone: bool) -> None:
    """Take batches of moves until none is left, or the work is spent."""
    while len(moves := ranking.batch(alone)):
        while len(moves):
            refuted, total = attempt(moves, ranking.betas(moves))
            if total >= 0:
                ranking.settle(moves[: refuted + 1], total)
            else:
                ranking.settle(moves[:refuted])
                if refuted < len(moves):
                    return
            moves = moves[refuted + 1 :]
