"""Boards as arrays of word numbers, which is all that the search needs to know of them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sixtries.game.board import Board
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rules

Numbers = NDArray[np.int32]


class Vocabulary:
    """The accepted words, numbered in order, with the features that `kernels.table` describes."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.words = lexicon.guesses
        self.numbers = {word: number for number, word in enumerate(self.words)}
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

    def shared(self, guess: int, words: Numbers) -> NDArray[np.int64]:
        """For each word, which of the guess's features it has, as bits: its feedback, in effect."""
        bits = np.zeros(self.feature_count, np.int64)
        bits[self.features[guess]] = 1 << np.arange(self.features.shape[1])
        return np.asarray(bits[self.features[words]].sum(axis=1))


@lru_cache(maxsize=16)
def vocabulary(lexicon: Lexicon) -> Vocabulary:
    return Vocabulary(lexicon)


@dataclass(frozen=True, eq=False)
class Position:
    rules: Rules
    candidates: Numbers  # sorted, and all legal
    legal: Numbers
    left: int

    @classmethod
    def of(cls, board: Board, candidates: tuple[str, ...]) -> "Position":
        words = vocabulary(board.rules.lexicon)
        numbers = np.array([words.numbers[word] for word in candidates], np.int32)
        legal = np.arange(len(words.words), dtype=np.int32)
        if board.rules.mode is not Mode.NORMAL:
            for row in board.rows:
                guess = words.numbers[row.word]
                feedback = words.shared(guess, numbers[:1])[0]
                legal = legal[_allowed(board.rules.mode, words.shared(guess, legal), feedback)]
        return cls(board.rules, numbers, legal, board.guesses_left)

    def after(self, word: str) -> list["Position"]:
        """The positions that a guess can lead to, but for the win, smallest first."""
        words, mode = vocabulary(self.rules.lexicon), self.rules.mode
        guess = words.numbers[word]
        others = self.candidates[self.candidates != guess]
        feedbacks = words.shared(guess, others)
        on_legal = None if mode is Mode.NORMAL else words.shared(guess, self.legal)
        parts = []
        for feedback in np.unique(feedbacks):
            legal = self.legal
            if on_legal is not None:
                legal = legal[_allowed(mode, on_legal, feedback)]
            parts.append(Position(self.rules, others[feedbacks == feedback], legal, self.left - 1))
        return sorted(parts, key=lambda part: len(part.candidates))

    def columns(self) -> Numbers:
        """The legal guesses, candidates first."""
        others = np.ones(len(self.rules.lexicon.guesses), bool)
        others[self.candidates] = False
        return np.concatenate([self.candidates, self.legal[others[self.legal]]])

    @cached_property
    def key(self) -> str:
        """The same for two positions of one game exactly when their values must be."""
        legal = b"" if self.rules.mode is Mode.NORMAL else self.legal.astype("<i4").tobytes()
        head = f"{self.left} {len(self.candidates)} ".encode()
        return hashlib.sha256(head + self.candidates.astype("<i4").tobytes() + legal).hexdigest()


def _allowed(mode: Mode, shared: NDArray[np.int64], feedback: np.int64) -> NDArray[np.bool_]:
    return np.asarray((shared & feedback if mode is Mode.HARD else shared) == feedback)
