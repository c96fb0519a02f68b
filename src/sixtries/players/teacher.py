"""Games to learn from: for training data, and as the shots in a prompt.

A teacher chooses from the board alone. It is handed the secret only to colour its guesses.
"""

import random
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import islice

from sixtries.engine import DEFAULT_EFFORT, engine_for
from sixtries.errors import InputError, check_at_least
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.ladder import Rung, rung_of
from sixtries.game.lexicon import EVERYDAY, SHIPPED, Lexicon, load_lexicon
from sixtries.game.riddles import RIDDLES_TRAIN, RiddleName
from sixtries.game.rules import Rules
from sixtries.game.tasks import Task, derive_seed, is_held_out
from sixtries.game.variants import Variant
from sixtries.players.wording import is_one_move

GOOD_OPENERS = 100
TRIES = 30  # games played in search of each shot


class Method(StrEnum):
    OPTIMAL = "optimal"  # the engine's best move
    ENTROPY = "entropy"  # the most informative
    FITTING = "fitting"  # any training secret that fits the clues


class MoveKind(StrEnum):
    CHOSEN = "chosen"
    FIXED = "fixed"  # an opener that is played whatever the clues
    BAD = "bad"  # there for the position that follows it, and not to be imitated


@dataclass(frozen=True)
class Turn:
    board: Board  # before the guess
    row: Row
    kind: MoveKind = MoveKind.CHOSEN
    others: tuple[str, ...] = ()  # words that the teacher might as well have played


@dataclass(frozen=True)
class Teacher:
    """`openers` are played in order; with none, each game draws one of a hundred good words.

    The openers after the first are dropped once at most `openers_until` training secrets fit. Each
    other move is, with the chance `slips`, a bad one. `fitting` has up to `replies` words a move.
    """

    method: Method = Method.OPTIMAL
    openers: tuple[str, ...] = ()
    slips: float = 0.0
    effort: float = DEFAULT_EFFORT
    openers_until: int = 0
    replies: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.slips < 1:
            raise InputError(f"slips must be from 0 to under 1, not {self.slips}")
        check_at_least(0, openers_until=self.openers_until)
        check_at_least(1, replies=self.replies)
        if self.openers_until and len(self.openers) < 2:
            raise InputError("--openers-until ends a series of openers: give two or more --openers")
        if self.replies > 1 and self.method is not Method.FITTING:
            raise InputError(f"{self.method} has one reply to a position: use --teacher fitting")

    def play(
        self, rules: Rules, secret: str, known: Sequence[str], chance: random.Random
    ) -> list[Turn]:
        """A whole game. `known` is the training secrets, which include this one."""
        return self.play_task(Task(secret, Variant("", rules), None, secret), known, chance)

    def play_task(self, task: Task, known: Sequence[str], chance: random.Random) -> list[Turn]:
        """The moves that the task asks for, after any rows that it gives."""
        game, turns, known = task.start(), list[Turn](), tuple(known)
        strays = self.method is not Method.OPTIMAL or self.openers or self.slips
        if strays and is_one_move(task.kind):
            cure = "drop --teacher, --openers and --slips"
            raise InputError(f"a {task.kind.name} has a best move: {cure}")
        for word in self.openers:
            if refusal := Board(game.rules).refusal(word):
                raise InputError(f"the opener {refusal}; choose another")
        while not task.kind.is_done(task.board, game.board):
            board = game.board
            if board.rows and (self.method is Method.FITTING or self.openers_until):
                known = _fitting(board, known)
            word, kind = self._move(board, len(turns), known, chance)
            others = (
                self._others(word, known, chance) if board.rows and kind is MoveKind.CHOSEN else ()
            )
            game.guess(word)
            turns.append(Turn(board, game.board.rows[-1], kind, others))
        return turns

    def _move(
        self, board: Board, made: int, known: Sequence[str], chance: random.Random
    ) -> tuple[str, MoveKind]:
        narrow = made and self.openers_until and len(set(known)) <= self.openers_until
        # In hard mode the clues can rule an opener out, and the teacher then thinks for itself.
        for opener in self.openers[made : made + 1]:
            if not narrow and not board.refusal(opener):
                return opener, MoveKind.FIXED
        if board.guesses_left > 1 and chance.random() < self.slips and (bad := slip(board, chance)):
            return bad, MoveKind.BAD
        if not board.rows:
            return chance.choice(good_openers(board.rules.lexicon)), MoveKind.CHOSEN
        if self.method is Method.FITTING:
            return chance.choice(known), MoveKind.CHOSEN
        solution = board.rules.solution(board)
        if solution is not None:
            return solution, MoveKind.CHOSEN
        engine = engine_for(board.rules, effort=self.effort)
        ask = engine.best_guess if self.method is Method.OPTIMAL else engine.entropy_guess
        return ask(board), MoveKind.CHOSEN

    def _others(self, word: str, fit: Sequence[str], chance: random.Random) -> tuple[str, ...]:
        if self.replies == 1:
            return ()
        drawn = dict.fromkeys([word, *chance.sample(fit, len(fit))])
        return tuple(drawn)[1 : self.replies]


@lru_cache(maxsize=4096)
def _fitting(board: Board, words: tuple[str, ...]) -> tuple[str, ...]:
    """Kept, because games that open alike meet the same boards."""
    return tuple(board.fitting(words))


def slip(board: Board, chance: random.Random) -> str | None:
    """A legal guess by a player who forgot one row, and with none to forget any word at all."""
    lexicon = board.rules.lexicon
    spare = _without_test_words(lexicon)
    if not board.rows:
        return chance.choice(spare) if spare else None
    for forgotten in chance.sample(range(len(board.rows)), len(board.rows)):
        near = _spare_fitting(
            Board(board.rules, board.rows[:forgotten] + board.rows[forgotten + 1 :])
        )
        for word in chance.sample(near, min(len(near), 50)):
            if board.objections(word) and not board.refusal(word):
                return word
    return None


@lru_cache(maxsize=4096)
def _spare_fitting(board: Board) -> tuple[str, ...]:
    """The common words that fit, but for test words. Each row narrows what the others left."""
    if not board.rows:
        return _without_test_words(board.rules.lexicon)
    return tuple(board.fitting(_spare_fitting(Board(board.rules, board.rows[:-1]))))


@lru_cache(maxsize=32)
def held_out(lexicon: Lexicon) -> frozenset[str]:
    """The accepted words that are in the test pool, or would be if they were answers."""
    return frozenset(filter(is_held_out, lexicon.guesses))


@lru_cache(maxsize=32)
def held_out_answers(lexicon: Lexicon) -> frozenset[str]:
    """The accepted words that are secrets of a test pool: this lexicon's, or a shipped one's.

    The rarer words of `everyday` count only under that lexicon, since no standard task has them.
    """
    names = {name for name, lengths in SHIPPED.items() if lexicon.length in lengths} - {EVERYDAY}
    shipped = (word for name in names for word in load_lexicon(name, lexicon.length).answers)
    return held_out(lexicon).intersection([*lexicon.answers, *shipped])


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


@dataclass(frozen=True)
class Shots:
    """Chosen before a run, clear of all its secrets, so that every game of it opens alike."""

    count: int = 0
    seed: int = 0
    secrets: frozenset[str] = frozenset()  # of the run

    def games(self, rules: Rules) -> list[list[Turn]]:
        """The engine's wins on train words. None guesses a test word or a secret of the run.

        Under a riddle's rules they are solved riddles of its rung, each of one turn.
        """
        return _games(self, rules) if self.count else []


@lru_cache(maxsize=64)
def _games(shots: Shots, rules: Rules) -> list[list[Turn]]:
    barred = shots.secrets | held_out(rules.lexicon)
    rung = rung_of(rules)
    played = _solved_riddles(shots, rung) if rung else _whole_games(shots, rules, barred)
    clean = (game for game in played if barred.isdisjoint(_words_shown(game)))
    found = list(islice((game for game in clean if game[-1].row.won), shots.count))
    if len(found) < shots.count:
        raise InputError(
            f"this run's secrets leave too few train words for {shots.count} shots: "
            "play a test split, or lower --limit or --shots"
        )
    return found


def _whole_games(shots: Shots, rules: Rules, barred: Container[str]) -> Iterator[list[Turn]]:
    pool = [word for word in rules.lexicon.answers if word not in barred]
    pool.sort(key=lambda word: derive_seed(shots.seed, word) // rules.lexicon.weight_of([word]))
    for word in pool[: TRIES * shots.count]:
        yield Teacher().play(rules, word, pool, random.Random(derive_seed(shots.seed, word)))


def _solved_riddles(shots: Shots, rung: Rung) -> Iterator[list[Turn]]:
    first = derive_seed("shots", shots.seed) >> 16
    for seed in range(first, first + TRIES * shots.count):
        riddle = RiddleName(RIDDLES_TRAIN, rung, seed).task()
        yield Teacher().play_task(riddle, (), random.Random(0))


def _words_shown(game: Sequence[Turn]) -> list[str]:
    return [row.word for row in (*game[-1].board.rows, game[-1].row)]
