"""Boards as arrays of word numbers, which is all that the search needs to know of them."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixtries.engine.values import Move
from sixtries.game.board import Board
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rules

Numbers = NDArray[np.int32]
Bits = NDArray[np.unsignedinteger[Any]]


class Vocabulary:
    """The accepted words, numbered in order, with the features that `kernels.table` describes."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.words = lexicon.guesses
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.all: Numbers = np.arange(len(self.words), dtype=np.int32)
        self.weights: Numbers = np.array(lexicon.weights_of(self.words), np.int32)
        length = lexicon.length
        points = np.frombuffer("".join(self.words).encode("utf-32-le"), "<u4")
        alphabet = np.flatnonzero(np.bincount(points))
        letters = np.searchsorted(alphabet, points).reshape(-1, length)
        earlier = np.stack(
            [(letters[:, :i] == letters[:, [i]]).sum(axis=1) for i in range(length)], axis=1
        )
        places = 2 * length * letters + np.arange(length)
        counts = 2 * length * letters + length + earlier
        self.features: Numbers = np.hstack([places, counts]).astype(np.int32)
        self.feature_count = 2 * length * len(alphabet)
        self._codes = {chr(point): code for code, point in enumerate(alphabet.tolist())}
        # By place and then by word, and in narrow types, which NumPy compares many at a time.
        self._letters = letters.T.astype(np.min_scalar_type(len(alphabet)), order="C")
        self._bits = (1 << np.arange(2 * length)).astype(np.min_scalar_type(4**length - 1))

    def shared(self, guess: str, words: Numbers) -> Bits:
        """For each word, which of the guess's features it has, as bits: its feedback, in effect.

        The guess can be any string of the right length.
        """
        codes = [self._codes.get(letter, len(self._codes)) for letter in guess]
        earlier = np.array([guess[:i].count(letter) for i, letter in enumerate(guess)], np.uint8)
        theirs = self._letters if words is self.all else self._letters.take(words, axis=1)
        same = theirs == np.array(codes, theirs.dtype)[:, None, None]  # by its place, theirs, word
        copies = same.view(np.uint8).sum(axis=1, dtype=np.uint8)
        has = np.concatenate([same.diagonal().T, copies > earlier[:, None]])
        return np.asarray((has * self._bits[:, None]).sum(axis=0, dtype=self._bits.dtype))

    def patterns(self, secret: str) -> Numbers:
        """The colours that each word gets as a guess, in base 3: absent, present, correct."""
        letters = self._letters
        own = letters[:, self.numbers[secret], None]
        loose, found = letters != own, np.zeros(len(self.words), np.int32)
        for place, letter in enumerate(letters):
            spare = ((own == letter) & loose).sum(axis=0, dtype=np.uint8)
            used = ((letters[:place] == letter) & loose[:place]).sum(axis=0, dtype=np.uint8)
            found *= 3
            found += np.where(loose[place], spare > used, np.uint8(2))
        return found


@lru_cache(maxsize=16)
def vocabulary(lexicon: Lexicon) -> Vocabulary:
    return Vocabulary(lexicon)


@lru_cache(maxsize=16)
def numbers_of(lexicon: Lexicon, words: tuple[str, ...]) -> Numbers:
    """The numbers of those of the words that are accepted."""
    numbers = vocabulary(lexicon).numbers
    return np.array([numbers[word] for word in words if word in numbers], np.int32)


@dataclass(frozen=True, eq=False)
class Position:
    rules: Rules
    candidates: Numbers  # sorted, and all legal
    legal: Numbers
    left: int

    @classmethod
    def of(cls, board: Board, candidates: tuple[str, ...]) -> "Position":
        words = vocabulary(board.rules.lexicon)
        numbers, legal = np.array([words.numbers[word] for word in candidates], np.int32), words.all
        if board.rules.mode is not Mode.NORMAL:
            for row in board.rows:
                feedback = words.shared(row.word, numbers[:1])[0]
                legal = legal[_allowed(board.rules.mode, words.shared(row.word, legal), feedback)]
        return cls(board.rules, numbers, legal, board.guesses_left)

    @cached_property
    def weights(self) -> list[int]:
        """The weight of each candidate."""
        return list(vocabulary(self.rules.lexicon).weights[self.candidates].tolist())

    @property
    def weight(self) -> int:
        return sum(self.weights) if self.rules.lexicon.is_weighted else len(self.candidates)

    def move(self, word: str, total: float | None, exact: bool) -> Move:
        return Move(word, total, len(self.candidates), exact, self.weight)

    def after(self, word: str) -> list["Position"]:
        """The positions that a guess can lead to, but for the win, smallest first.

        One of two candidates or fewer has only those as legal guesses: it has no use for others.
        """
        words, mode = vocabulary(self.rules.lexicon), self.rules.mode
        others = self.candidates[self.candidates != words.numbers.get(word, -1)]
        feedbacks = words.shared(word, others)
        on_legal = None if mode is Mode.NORMAL else words.shared(word, self.legal)
        order = feedbacks.argsort(kind="stable")
        others, start, parts = others[order], 0, []
        for feedback, size in Counter(feedbacks[order].tolist()).items():
            part = others[start : (start := start + size)]
            legal = part if size <= 2 else self.legal
            if size > 2 and on_legal is not None:
                legal = legal[_allowed(mode, on_legal, feedback)]
            parts.append(Position(self.rules, part, legal, self.left - 1))
        return sorted(parts, key=lambda part: len(part.candidates))

    def columns(self) -> Numbers:
        """The legal guesses, candidates first."""
        others = np.ones(len(self.legal), bool)
        others[self.legal.searchsorted(self.candidates)] = False
        return np.concatenate([self.candidates, self.legal[others]])

    @property
    def key(self) -> str:
        """The same for two positions of one game exactly when their values must be."""
        legal = b"" if self.rules.mode is Mode.NORMAL else self.legal.astype("<i4").tobytes()
        head = f"{self.left} {len(self.candidates)} ".encode()
        return hashlib.sha256(head + self.candidates.astype("<i4").tobytes() + legal).hexdigest()


def _allowed(mode: Mode, shared: Bits, feedback: int) -> NDArray[np.bool_]:
    return np.asarray((shared & feedback if mode is Mode.HARD else shared) == feedback)
