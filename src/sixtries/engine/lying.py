"""The engine under lies: exact in small positions, and an estimate in the others."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from sixtries.engine.engine import Engine
from sixtries.engine.lying_search import (
    ExactSearch,
    Splitter,
    Totals,
    Words,
    WorkSpentError,
    is_trivial,
    splitter,
)
from sixtries.engine.position import numbers_of, vocabulary
from sixtries.engine.results import MAX_REMEMBERED, Moves
from sixtries.engine.values import Move, Progress
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.lies import LyingRules
from sixtries.game.rules import Rules

STEPS_PER_EFFORT = 1e5  # about a hundredth of a second
DIGITS = 4  # of an estimated total
WORDS_PER_EFFORT = 2  # a larger position than this allows is not worth trying to solve


class LyingEngine(Engine):
    """The engine for rules with lies. It keeps nothing on disk.

    An inexact total is an estimate that may err either way, and no strategy stands behind it.
    """

    solves = LyingRules

    def __init__(self, rules: Rules, **options: Any) -> None:
        super().__init__(rules, **options)
        if self.must_win:
            raise InputError("under lies the engine seeks no sure win: drop --must-win")

    def best_moves(self, board: Board, count: int) -> Moves:
        words, left = self._candidates(board), board.guesses_left
        self._check_count(count)
        if len(words) == 1:  # which needs no table, so that a riddle of any rung has its hint
            return (self._exact(words[0], self.rules.lexicon.weight_of(words), words),)
        if is_trivial(len(words), left) and count == 1:
            return (
                self._exact(self._likeliest(words), self._split.least_total(words, left), words),
            )
        if solved := self._solved(board, count):
            return solved
        ranked = self._ranked(_estimates(self._split, words, left), words, count)
        return tuple(self._estimated(word, total, words) for word, total in ranked)

    def best_among(self, board: Board, words: tuple[str, ...]) -> Move | None:
        """The guess is chosen by its estimate, and so is never marked exact."""
        candidates = self._candidates(board)
        known = vocabulary(self.rules.lexicon).numbers
        numbers = [*numbers_of(self.rules.lexicon, words), *(known[word] for word in candidates)]
        totals = np.full(len(self.rules.lexicon.guesses), math.inf)
        totals[numbers] = _estimates(self._split, candidates, board.guesses_left)[numbers]
        word, _ = self._ranked(totals, candidates, 1)[0]
        return replace(self.evaluate(board, word), exact=False)

    def evaluate(self, board: Board, word: str, *, as_played: bool = False) -> Move:
        """Exact where the best move is, so that the two can always be compared."""
        words, left, split = self._candidates(board), board.guesses_left, self._split
        self._check_guess(board, word, as_played)
        if self.best_move(board).exact:
            total = ExactSearch(split, math.inf, self._is_stopped).total_after(words, word, left)
            return self._exact(word, round(total, 9), words)
        parts = split.parts(words, word)
        rest = sum(n * split.estimated_total(part, left - 1) for part, n in parts.items())
        total = self.rules.lexicon.weight_of(words) + rest / split.ways
        return self._estimated(word, round(total, DIGITS), words)

    def value_after(self, before: Board, board: Board) -> float:
        if self.best_move(before).exact:
            return self._solved(board, 1, math.inf)[0].expected or 0
        words = self._candidates(board)
        total = self._split.estimated_total(words, board.guesses_left)
        return total / self.rules.lexicon.weight_of(words)

    def worst_loss(self, board: Board) -> float:
        """An estimate can put a poor guess more than one guess behind the best."""
        best = self.best_move(board)
        if best.exact or best.total is None:
            return super().worst_loss(board)
        worst = _estimates(self._split, self._candidates(board), board.guesses_left).max()
        return max(1.0, (round(float(worst), DIGITS) - best.total) / best.weight)

    def entropy_guess(self, board: Board) -> str:
        """With two words left, or one guess, it plays a word that can win."""
        words = self._candidates(board)
        if is_trivial(len(words), board.guesses_left):
            return self._likeliest(words)
        return self._ranked(self._split.crowding(words, self._is_stopped), words, 1)[0][0]

    def prove_openers(
        self, count: int, on_progress: Callable[[Progress], None] | None = None
    ) -> Moves:
        raise InputError("no opener can be proven under lies, so there is no book: drop the lies")

    @property
    def _split(self) -> Splitter:
        return splitter(self.rules.lexicon, self.rules.lies)

    def _estimated(self, word: str, total: float, candidates: Words) -> Move:
        return replace(self._exact(word, total, candidates), exact=False)

    def _is_stopped(self) -> bool:
        return self._stopped

    def _solved(self, board: Board, count: int, effort: float | None = None) -> Moves:
        """The exact best moves, or none if the effort is too little to find them."""
        words, effort = self._candidates(board), self.effort if effort is None else effort
        key = (self._split, words, board.guesses_left, count, effort)
        if (leaders := _solutions.get(key)) is None:
            leaders = []
            if len(words) <= effort * WORDS_PER_EFFORT or board.guesses_left == 1:
                search = ExactSearch(self._split, effort * STEPS_PER_EFFORT, self._is_stopped)
                with suppress(WorkSpentError):
                    leaders = search.best(words, board.guesses_left, count)
            if len(_solutions) > MAX_REMEMBERED:
                _solutions.clear()
            _solutions[key] = leaders
        return tuple(self._exact(word, total, words) for total, word in leaders)

    def _ranked(self, totals: Totals, words: Words, count: int) -> list[tuple[str, float]]:
        """The guesses with the lowest totals. Ties go to a candidate, then by the alphabet."""
        known = vocabulary(self.rules.lexicon)
        cannot_win = np.ones(len(totals), bool)
        cannot_win[[known.numbers[word] for word in words]] = False
        order = np.lexsort((cannot_win, totals))[:count].tolist()
        return [(known.words[number], round(float(totals[number]), DIGITS)) for number in order]


_solutions: dict[object, list[tuple[float, str]]] = {}


@lru_cache(maxsize=64)
def _estimates(split: Splitter, words: Words, left: int) -> Totals:
    """Of the total after each accepted guess."""
    rest = split.sums(words, split.estimates_by_size(left - 1), lambda: False)
    return split.lexicon.weight_of(words) + rest
