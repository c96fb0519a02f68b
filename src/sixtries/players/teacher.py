"""Games to learn from, for training data and for the examples in a prompt.

A teacher chooses from the board alone. It is handed the secret only to colour its guesses.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from sixtries.engine import DEFAULT_EFFORT, Engine
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Rules
from sixtries.game.tasks import tasks
from sixtries.game.variants import Variant

GOOD_OPENERS = 100


class Method(StrEnum):
    OPTIMAL = "optimal"  # the engine's best move
    ENTROPY = "entropy"  # the most informative
    FITTING = "fitting"  # any training secret that fits the clues


class Kind(StrEnum):
    CHOSEN = "chosen"
    FIXED = "fixed"  # an opener that is played whatever the clues
    BAD = "bad"  # there for the position that follows it, and not to be imitated


@dataclass(frozen=True)
class Turn:
    board: Board  # before the guess
    row: Row
    kind: Kind = Kind.CHOSEN


@dataclass(frozen=True)
class Teacher:
    """`openers` are played in order; with none, each game draws one of a hundred good words.

    Each other move is, with the chance `slips`, a bad one.
    """

    method: Method = Method.OPTIMAL
    openers: tuple[str, ...] = ()
    slips: float = 0.0
    effort: float = DEFAULT_EFFORT

    def __post_init__(self) -> None:
        if not 0 <= self.slips < 1:
            raise InputError(f"slips must be from 0 to under 1, not {self.slips}")

    def play(
        self, rules: Rules, secret: str, known: Sequence[str], chance: random.Random
    ) -> list[Turn]:
        """A whole game. `known` is the training secrets, which include this one."""
        board, turns = Board(rules), []
        for word in self.openers:
            if refusal := board.refusal(word):
                raise InputError(f"the opener {refusal}; choose another")
        while not board.over:
            word, kind = self._move(board, known, chance)
            turns.append(Turn(board, Row(word, score(word, secret)), kind))
            board = board.after(turns[-1].row)
        return turns

    def _move(self, board: Board, known: Sequence[str], chance: random.Random) -> tuple[str, Kind]:
        # In hard mode the clues can rule an opener out, and the teacher then thinks for itself.
        for opener in self.openers[len(board.rows) :][:1]:
            if not board.refusal(opener):
                return opener, Kind.FIXED
        if board.guesses_left > 1 and chance.random() < self.slips and (bad := slip(board, chance)):
            return bad, Kind.BAD
        if not board.rows:
            return chance.choice(good_openers(board.rules.lexicon)), Kind.CHOSEN
        if self.method is Method.FITTING:
            return chance.choice(board.clues.fitting(known)), Kind.CHOSEN
        ask = Engine.best_guess if self.method is Method.OPTIMAL else Engine.entropy_guess
        return ask(Engine(board.rules, effort=self.effort), board), Kind.CHOSEN


def slip(board: Board, chance: random.Random) -> str | None:
    """A legal guess by a player who forgot one row, and with none to forget any word at all."""
    lexicon = board.rules.lexicon
    spare = _without_test_words(lexicon)
    if not board.rows:
        return chance.choice(spare) if spare else None
    for forgotten in chance.sample(range(len(board.rows)), len(board.rows)):
        rest = Board(board.rules, board.rows[:forgotten] + board.rows[forgotten + 1 :])
        near = rest.clues.fitting(spare)
        for word in chance.sample(near, min(len(near), 50)):
            if any(board.clues.breaches(word)) and not board.refusal(word):
                return word
    return None


@lru_cache(maxsize=32)
def held_out(lexicon: Lexicon) -> frozenset[str]:
    """The accepted words that are in the test pool, or would be if they were answers."""
    everything = Variant("", Rules(Lexicon(lexicon.name, lexicon.guesses, lexicon.guesses)))
    try:
        return frozenset(task.secret for task in tasks("test-full", everything))
    except InputError:  # so few words that none fell into it
        return frozenset()


@lru_cache(maxsize=32)
def good_openers(lexicon: Lexicon) -> tuple[str, ...]:
    """The train words whose letters occur in the most answers."""
    spread = Counter(letter for word in lexicon.answers for letter in set(word))
    words = [word for word in lexicon.answers if word not in held_out(lexicon)]
    words.sort(key=lambda word: -sum(spread[letter] for letter in set(word)))
    return tuple(words[:GOOD_OPENERS] or _without_test_words(lexicon))


@lru_cache(maxsize=32)
def _without_test_words(lexicon: Lexicon) -> tuple[str, ...]:
    return tuple(word for word in lexicon.common if word not in held_out(lexicon))
