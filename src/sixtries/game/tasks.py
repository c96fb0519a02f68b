"""Tasks, pools and seeds: choices that are the same on every platform."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, TypeVar, get_args

from sixtries.errors import InputError, unknown
from sixtries.game.board import Board
from sixtries.game.draws import WeightedRound
from sixtries.game.feedback import Row
from sixtries.game.kinds import POSITION, WHOLE_GAME, TaskKind
from sixtries.game.lexicon import Lexicon
from sixtries.game.plausible import Vocabulary, plausible_rows
from sixtries.game.variants import DEFAULT, Variant, as_variant
from sixtries.game.wordle import Wordle

FIRST_TEST_SEED = 10_000
LISTED_DRAWS = 1_000  # at most, of a weighted list that has fewer words than this

Pool = Literal["train", "test"]
T = TypeVar("T")


@dataclass(frozen=True)
class Task:
    """One secret under one variant, with all that is needed to play it."""

    id: str
    variant: Variant
    seed: int | None  # None if the secret was named, not drawn
    secret: str = field(repr=False)  # empty if a web page chooses it
    given: tuple[Row, ...] = ()  # on the board from the start, and nobody's guesses
    kind: TaskKind = WHOLE_GAME
    deal: int = 0  # which draw of its lies and its given rows this is: see `redeal`
    kept_seed: int | None = None  # its `chance_seed`, if it has been given another id since

    @property
    def board(self) -> Board:
        """The position before the first guess."""
        return Board(self.variant.rules, self.given)

    @property
    def moves(self) -> int:
        """The most guesses that a player makes."""
        return self.kind.moves(self.board)

    @property
    def chance_seed(self) -> int:
        """The seed of all that its rules leave to chance, such as lies."""
        if self.kept_seed is not None:
            return self.kept_seed
        return 0 if self.variant.rules.is_plain else derive_seed(*_seed_parts(self))

    def renamed(self, new_id: str) -> "Task":
        """The same game under another id."""
        return replace(self, id=new_id, deal=0, kept_seed=self.chance_seed or None)

    def start(self) -> Wordle:
        game = Wordle(self.secret, self.variant.rules, self.chance_seed)
        for row in self.given:
            if game.guess(row.word) != row or game.over:
                raise InputError(f"no game under way on this secret has the row {row}: remove it")
        return game


def task(of: Variant | str = DEFAULT, seed: int = 0, split: Pool = "train") -> Task:
    """The task of a seed. Trainers make their seeds up, so only `split="test"` gives a test word.

    A listed task's own seed gives that task, and any other seed goes round the pool.
    """
    if split not in get_args(Pool):
        raise unknown("split", split, get_args(Pool))
    of = as_variant(of)
    test_seeds = seeds_of(of, "test")
    if split == "test":
        if not test_seeds:
            raise InputError("the answer list is too short to have a test pool: use split all")
        return numbered_task(of, test_seeds[(seed - FIRST_TEST_SEED) % len(test_seeds)])
    if seed not in test_seeds:
        return numbered_task(of, seed)
    seeds = seeds_of(of, "train")
    return redeal_game(numbered_task(of, seeds[seed % len(seeds)] if seeds else 0), seed)


def numbered_task(of: Variant, seed: int) -> Task:
    """The task whose id ends in this seed. Those of test words are from 10000 on."""
    if seed >= FIRST_TEST_SEED and seed in seeds_of(of, "test"):
        words, place = _round_of(of.rules.lexicon, of.salt, "test"), seed - FIRST_TEST_SEED
    else:
        words, place = _round_of(of.rules.lexicon, of.salt, "train"), seed
    if not words:
        raise InputError("the answer list is too short to have a train pool: use split all")
    secret = words[(int(of.offset * len(words)) + place) % len(words)]
    drawn = Task(f"{of.id}_seed{seed}", of, seed, secret)
    return _with_opener(drawn) if of.opener else drawn


def position(of: Variant | str = DEFAULT, seed: int = 0, deal: int = 0) -> Task:
    """Give a seed's task in the split `positions-train`, which has one for every integer.

    Its secret and its rows are train words.
    """
    return _position(as_variant(of), seed, deal)


def position_id(of: Variant, seed: int) -> str:
    return f"{of.id}_position{seed}"


def is_position_id(task_id: str) -> bool:
    """Tell whether an id that a client or a log gives is a position's."""
    return re.search(r"_position-?\d+$", task_id) is not None


def check_has_positions(of: Variant) -> None:
    if not of.rules.is_plain:
        raise InputError(
            f"positions-train needs exact values of single moves, and under {of.rules.mechanic} "
            "there are none: use --split train-full"
        )
    if not _words_of(of.rules.lexicon, of.salt, "train"):
        raise InputError("the answer list is too short to have a train pool: use split all")


@lru_cache(maxsize=1024)  # each rollout of a group asks for the same one
def _position(of: Variant, seed: int, deal: int) -> Task:
    check_has_positions(of)
    name, lexicon = position_id(of, seed), of.rules.lexicon
    words = _round_of(lexicon, of.salt, "train")
    secret = words[derive_seed("secret", name, deal) % len(words)]
    dice = derive_seed("rows", name, deal)
    given = plausible_rows(of.rules, _vocabulary(lexicon), secret, dice, needs_a_row=of.opener)
    return Task(name, of, seed, secret, given, POSITION, deal)


@lru_cache(maxsize=8)
def _vocabulary(lexicon: Lexicon) -> Vocabulary:
    return Vocabulary(lexicon, barred=is_held_out)


def tasks_for(
    secrets: Iterable[str], of: Variant | str = DEFAULT, label: str = "line"
) -> list[Task]:
    """A task for each of your own secrets, numbered from 1."""
    of = as_variant(of)
    found = [
        Task(f"{of.id}_{label}{number}", of, None, of.rules.alphabet.fold(secret))
        for number, secret in enumerate(secrets, 1)
    ]
    for each in found:
        each.start()  # refuses a secret that could never be guessed
    return list(map(_with_opener, found)) if of.opener else found


def can_redeal(chosen: Task) -> bool:
    """Whether it is a whole game on a train word that leaves more than its secret to chance."""
    of = chosen.variant
    by_chance = of.opener or (of.rules.lies > 0 and not chosen.given)
    return by_chance and chosen.kind == WHOLE_GAME and not is_held_out(chosen.secret)


def redeal_game(chosen: Task, number: int) -> Task:
    """The same secret with the lies and the opener of another deal. Deal 0 is the listed task.

    An opener and its lies are nearly unique, so a policy that met them twice would be paid for
    remembering their secret. Test tasks, and tasks that leave nothing to chance, have one deal.
    """
    if number == chosen.deal or not can_redeal(chosen):
        return chosen
    dealt = replace(chosen, given=(), deal=number, kept_seed=None)
    return _with_opener(dealt) if chosen.variant.opener else dealt


def _seed_parts(chosen: Task) -> tuple[object, ...]:
    """What a task's lies and opener are drawn from."""
    return (chosen.id, chosen.deal) if chosen.deal else (chosen.id,)


def _with_opener(drawn: Task) -> Task:
    """The task with its first row given. That is a train word, so that none shows a test word."""
    of = drawn.variant
    words = [word for word in _words_of(of.rules.lexicon, of.salt, "train") if word != drawn.secret]
    if not words:
        raise InputError("the answer list is too short to draw an opener from: add words")
    game = drawn.start()
    game.guess(words[derive_seed("opener", *_seed_parts(drawn)) % len(words)])
    return replace(drawn, given=game.board.rows)


def checksum_of(chosen: Iterable[Task]) -> str:
    """A checksum of every task's id and secret. Folders hold it, so it must never change."""
    secrets = " ".join(f"{each.id}={each.secret}" for each in chosen)
    return hashlib.sha256(secrets.encode()).hexdigest()[:16]


def is_held_out(word: str) -> bool:
    """Whether the word is in the test pool, or would be if it were an answer."""
    return _digest(word) % 5 == 0


def pool_of(chosen: Task) -> Pool:
    return "test" if is_held_out(chosen.secret) else "train"


def seeds_of(of: Variant, pool: Pool) -> Sequence[int]:
    """Give the seeds of a pool's listed tasks. With even weights there is one for each word."""
    size = _listed(of.rules.lexicon, of.salt, pool)
    if pool == "test":
        return range(FIRST_TEST_SEED, FIRST_TEST_SEED + size)
    # A train pool with more words than there are train seeds goes on below zero.
    return [*range(min(size, FIRST_TEST_SEED)), *range(FIRST_TEST_SEED - size, 0)]


@lru_cache(maxsize=32)
def _listed(lexicon: Lexicon, salt: str, pool: Pool) -> int:
    """Count a pool's listed tasks: its whole round, unless that would make the list far longer.

    The pools share the tasks as they share the weight, so that both together are a fair draw too.
    """
    own, total = len(_round_of(lexicon, salt, pool)), sum(lexicon.weights)
    listed = min(total, max(len(lexicon.answers), LISTED_DRAWS))
    return max(1, (2 * own * listed + total) // (2 * total)) if own else 0


def words_of_pool(of: Variant, pool: Pool) -> tuple[str, ...]:
    """Give each word of a pool once, whatever its weight."""
    return _words_of(of.rules.lexicon, of.salt, pool)


@lru_cache(maxsize=32)
def _round_of(lexicon: Lexicon, salt: str, pool: Pool) -> Sequence[str]:
    """Give the secrets that seeds go round: a pool's words, each as often as its weight says."""
    words = _words_of(lexicon, salt, pool)
    if not (words and lexicon.is_weighted):
        return words
    return WeightedRound(words, lexicon.weights_of(words), derive_seed("round", salt, pool))


@lru_cache(maxsize=32)
def _words_of(lexicon: Lexicon, salt: str, pool: Pool) -> tuple[str, ...]:
    """A pool's words. A salt changes their order alone, so no train word becomes a test word."""
    words = [word for word in lexicon.answers if is_held_out(word) == (pool == "test")]
    return tuple(sorted(words, key=lambda word: _digest(salt + word)))


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest())


def derive_seed(*parts: object) -> int:
    """A 63-bit seed that depends on the parts and on nothing else."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


def spread(words: tuple[T, ...], most: int | None) -> tuple[T, ...]:
    """At most so many of the words, evenly spaced: the first so many would all start with A."""
    if most is None or len(words) <= most:
        return words
    return tuple(words[i * len(words) // most] for i in range(most))


def likeliest(words: Sequence[str], lexicon: Lexicon, most: int) -> tuple[str, ...]:
    """Give at most so many of the words, the likeliest first. Equal ones are taken by `spread`."""
    by_weight: defaultdict[int, list[str]] = defaultdict(list)
    for word, weight in zip(words, lexicon.weights_of(words), strict=True):
        by_weight[weight].append(word)
    found: list[str] = []
    for weight in sorted(by_weight, reverse=True):
        found += spread(tuple(by_weight[weight]), most - len(found))
    return tuple(found)
