"""Riddles as tasks: the public set, private sets under a salt, and the endless set to train on."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from sixtries.errors import InputError
from sixtries.game.feedback import Row
from sixtries.game.kinds import Riddle
from sixtries.game.ladder import RUNG_NAMES, RUNGS, Rung, find_rung
from sixtries.game.riddle_rows import riddle_rows
from sixtries.game.rules import Rules
from sixtries.game.tasks import Task, derive_seed, is_held_out
from sixtries.game.variants import Variant

RIDDLES, RIDDLES_TRAIN = RIDDLE_SPLITS = ("riddles", "riddles-train")
PUBLIC_FILE = Path(__file__).with_name("positions") / "riddles.txt"
PUBLIC_A_RUNG = 25
MAX_RIDDLES = 100_000  # that one command makes
_ID = re.compile(r"(Riddle-(\d\d?x\d)(?:-\w{8})?)_(riddles|riddles-train)(-?\d{1,19})", re.ASCII)


@dataclass(frozen=True)
class Ladder:
    """Some rungs, with their riddles under a salt. Each split has the rungs take turns."""

    rungs: tuple[Rung, ...] = RUNGS
    salt: str = ""

    @classmethod
    def chosen(cls, length: int | None = None, lies: int | None = None, salt: str = "") -> Self:
        """Give the rungs that have so many letters, so many lies, or both."""
        rungs = [rung for rung in RUNGS if length in (None, rung.length)]
        rungs = [rung for rung in rungs if lies in (None, rung.lies)]
        if not rungs:
            raise InputError(f"no riddle has that --length and --lies: {_THE_RUNGS}")
        return cls(tuple(rungs), salt)

    @classmethod
    def of(cls, variants: Sequence[Variant]) -> Self:
        """Give the rungs that have the words and the lies of these variants, under their salt.

        The default rules choose every rung, so that a variant with only a salt gives a private set.
        """
        wanted = [_rungs_like(each.rules) for each in variants] or [RUNGS]
        salts = {each.salt for each in variants} or {""}
        if not all(wanted) or len(salts) > 1:
            cure = "give variants with a rung's length and lies, and with one salt"
            raise InputError(f"riddles have rules of their own: {cure}; {_THE_RUNGS}")
        return cls(tuple(rung for rung in RUNGS if any(rung in own for own in wanted)), salts.pop())

    def only(self, names: Container[str]) -> Self:
        """Keep the rungs of these names."""
        rungs = tuple(rung for rung in self.rungs if rung.name in names)
        if not rungs:
            raise InputError("no riddle has both that theme and that length and lies: drop one")
        return replace(self, rungs=rungs)

    @property
    def variants(self) -> tuple[Variant, ...]:
        return tuple(variant_of(rung, self.salt) for rung in self.rungs)

    @property
    def usual(self) -> int:
        """This is the number of riddles that the public set has on these rungs."""
        return PUBLIC_A_RUNG * len(self.rungs)

    def is_endless(self, split: str) -> bool:
        return split == RIDDLES_TRAIN or bool(self.salt)

    def size(self, split: str) -> int:
        """Count the split's riddles up to the first whose secret has come before."""
        if not self.is_endless(split):
            return self.usual
        each = (len(_secrets(split, rung, self.salt)) for rung in self.rungs)
        return min(each) * len(self.rungs)

    def name(self, split: str, number: int) -> "RiddleName":
        """Say which is the split's riddle of this number, without making it."""
        seed, turn = divmod(number, len(self.rungs))
        return RiddleName(split, self.rungs[turn], seed, self.salt)

    def tasks(self, split: str, count: int | None = None, first: int = 0) -> list[Task]:
        """Give so many of the split's riddles, or by default as many as the public set has."""
        end = first + (count or self.usual)
        numbers = range(first, end if self.is_endless(split) else min(end, self.usual))
        return [self.name(split, number).task() for number in numbers]

    def find(self, task_id: str) -> Task:
        """Give the riddle of an id, which must be of these rungs and of this salt."""
        name = name_in(task_id, self.salt)
        if name.rung not in self.rungs:
            raise InputError(f"{task_id} is not on these rungs: give other --length and --lies")
        return name.task()


class RiddleName(NamedTuple):
    """This is all that decides a riddle. Its id tells all but the salt."""

    split: str
    rung: Rung
    seed: int
    salt: str = ""

    @property
    def variant(self) -> Variant:
        return variant_of(self.rung, self.salt)

    @property
    def id(self) -> str:
        return f"{self.variant.id}_{self.split}{self.seed}"

    def task(self, deal: int = 0) -> Task:
        """Give the riddle. A train riddle's other deals are other riddles, with other secrets."""
        if self.split == RIDDLES_TRAIN:
            return _made(self, deal)
        if self.salt:
            return _made(self, 0)
        if self.id not in _public():
            cure = f"the public set has the seeds 0 to {PUBLIC_A_RUNG - 1} of each rung"
            raise InputError(f"there is no riddle {self.id}: {cure}")
        return _public()[self.id]


_THE_RUNGS = f"the rungs are {', '.join(RUNG_NAMES)}, in letters x lies"


def _rungs_like(rules: Rules) -> tuple[Rung, ...]:
    if rules == Rules():
        return RUNGS
    alike = (rung for rung in RUNGS if (rung.length, rung.lies) == (rules.length, rules.lies))
    return tuple(rung for rung in alike if rung.rules.lexicon == rules.lexicon)


@lru_cache(maxsize=64)
def variant_of(rung: Rung, salt: str = "") -> Variant:
    private = "-" + hashlib.sha256(f"riddles {salt}".encode()).hexdigest()[:8] if salt else ""
    return Variant(f"Riddle-{rung.name}{private}", rung.rules, salt=salt)


def is_riddle_id(task_id: str) -> bool:
    """Tell whether an id that a client or a log gives is a riddle's."""
    return _ID.fullmatch(task_id) is not None


def name_in(task_id: str, salt: str = "") -> RiddleName:
    """Read a riddle's id. One that was made under another salt is refused."""
    found = _ID.fullmatch(task_id)
    if found is None:
        raise InputError(f"{task_id[:60]!r} is no riddle: ids are like Riddle-9x3_riddles0")
    variant, rung, split, seed = found.groups()
    name = RiddleName(split, find_rung(rung), int(seed), salt)
    if name.variant.id != variant:
        raise InputError(f"{task_id} is a riddle of another salt than this: give the same --salt")
    return name


def rung_in(task_id: str) -> Rung:
    """Give the rung that the id of a riddle or of its variant names, whatever its salt."""
    return find_rung(task_id.partition("_")[0].split("-")[1])


def logged_variant(task_id: str) -> Variant:
    """Give the variant of a riddle that was played elsewhere. As in a run, it lacks the salt."""
    return Variant(task_id.partition("_")[0], rung_in(task_id).rules)


def name_of(riddle: Task) -> RiddleName:
    return name_in(riddle.id, riddle.variant.salt)


def riddles_available(split: str, variant_ids: Iterable[str]) -> int:
    """Count the riddles with no secret twice that a split has under the variants of a run."""
    ids = list(variant_ids)
    is_private = any(each != variant_of(rung_in(each)).id for each in ids)
    # Every salt has the same number.
    return Ladder(tuple(map(rung_in, ids)), salt="any" if is_private else "").size(split)


def public_lines() -> list[str]:
    """Make the public set again, as the lines of its file: a rung, a secret and the rows."""
    names = (Ladder().name(RIDDLES, number) for number in range(Ladder().usual))
    made = (_made(name, 0) for name in names)
    return [" ".join([str(task.kind.theme), task.secret, *map(str, task.given)]) for task in made]


@cache
def _public() -> dict[str, Task]:
    found, seeds = {}, Counter[Rung]()
    for line in PUBLIC_FILE.read_text("ascii").splitlines():
        theme, secret, *rows = line.split()
        rung = find_rung(theme)
        name, given = RiddleName(RIDDLES, rung, seeds[rung]), (row.split(":") for row in rows)
        found[name.id] = _task(name, secret, tuple(Row(*row) for row in given))
        seeds[rung] += 1
    return found


@lru_cache(maxsize=1024)  # each rollout of a group asks for the same one
def _made(name: RiddleName, deal: int) -> Task:
    secrets = _secrets(name.split, name.rung, name.salt)
    place = derive_seed("secret", name.id, deal) if deal else name.seed
    bare = replace(_task(name, secrets[place % len(secrets)], ()), deal=deal)
    dice = derive_seed("rows", name.id, name.salt, deal)
    return replace(bare, given=riddle_rows(name.rung, bare.secret, bare.chance_seed, dice))


def _task(name: RiddleName, secret: str, given: tuple[Row, ...]) -> Task:
    return Task(name.id, name.variant, name.seed, secret, given, Riddle(name.rung))


@lru_cache(maxsize=64)
def _secrets(split: str, rung: Rung, salt: str) -> tuple[str, ...]:
    """Give the secrets that a rung's seeds go round. Rungs of one length share its words out.

    A private set has none of the public secrets, which a model may have read.
    """
    for_test = split == RIDDLES
    public = {task.secret for task in _public().values()} if for_test and salt else set()
    pool = [word for word in rung.rules.lexicon.answers if is_held_out(word) == for_test]
    words = sorted(set(pool) - public, key=lambda word: derive_seed("riddle", salt, word))
    alike = [each for each in RUNGS if each.length == rung.length]
    return tuple(words[alike.index(rung) :: len(alike)])
