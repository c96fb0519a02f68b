"""Tasks as the JSON that frameworks pass around: an id, a variant and a seed, never the secret."""

import random
import reprlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from sixtries.errors import InputError, unknown
from sixtries.game.tasks import FIRST_TEST_SEED, Task, task, tasks
from sixtries.game.variants import STANDARD, Variant, as_variant

SPLITS = ("train", "test", "train-full", "test-full")
MAX_SEED = 2**63

Variants = str | Variant | Sequence[str | Variant]


def spec_of(chosen: Task) -> dict[str, Any]:
    name = chosen.variant.id
    return {"id": chosen.id, "env_id": name, "variant": name, "seed": chosen.seed}


def check_seed(seed: object) -> int:
    """Any integer will do, NumPy's too. True, 1.0 and "1" are mistakes that would pass for one."""
    if isinstance(seed, bool) or not hasattr(seed, "__index__"):
        raise InputError(f"the seed must be an integer, not {reprlib.repr(seed)}")
    number: int = seed.__index__()
    if abs(number) > MAX_SEED:
        raise InputError("the seed must fit in 64 bits")
    return number


class Catalogue:
    """The tasks of some variants, by default the four standard ones."""

    def __init__(self, variants: Variants = ()) -> None:
        listed = [variants] if isinstance(variants, str | Variant) else variants
        self.variants = {each.id: each for each in map(as_variant, listed or STANDARD)}

    def split(self, name: str) -> list[Task]:
        if name not in SPLITS:
            raise unknown("split", name, SPLITS)
        return tasks(name, *self.variants.values())

    def find(self, spec: Mapping[str, Any]) -> Task:
        """The task of an id, or of a variant and a seed. Fields that disagree are refused."""
        known = self._parts(spec["id"]) if "id" in spec else {}
        name = spec.get("env_id", spec.get("variant", known.get("variant")))
        if not isinstance(name, str) or name not in self.variants:
            choices = ", ".join(self.variants)
            raise InputError(f"unknown variant {reprlib.repr(name)}: choose from {choices}")
        found = task(self.variants[name], check_seed(spec.get("seed", known.get("seed"))))
        for field, value in spec_of(found).items():
            if spec.get(field, value) != value:
                raise InputError(
                    f"the task's {field} does not go with the rest, which is {found.id}"
                )
        return found

    @staticmethod
    def _parts(given: object) -> dict[str, Any]:
        name, _, seed = given.rpartition("_seed") if isinstance(given, str) else ("", "", "")
        if not (name and len(seed) <= 20 and seed.removeprefix("-").isdecimal()):
            raise InputError(f"unknown task {reprlib.repr(given)}: ids are like Wordle-v0_seed0")
        return {"variant": name, "seed": int(seed)}


class Deck:
    """One variant's tasks, for frameworks whose `reset` takes a seed or nothing.

    With no split, a seed is a task's own seed, so that from 10000 on it is a test task, and a reset
    without one draws from the train pool. With a split, every seed and draw stays within it.
    """

    def __init__(self, of: str | Variant, split: str | None = None) -> None:
        self.variant, self._closed = as_variant(of), split is not None
        self.tasks = _split(self.variant, split or "train-full")
        self._dice = random.Random()

    def deal(self, seed: object = None) -> Task:
        """The task of a seed, which also fixes the draws that follow it."""
        if seed is None:
            return self._dice.choice(self.tasks)
        self._dice.seed(check_seed(seed))
        return self.run_from(seed, 1)[0]

    def run_from(self, seed: object, count: int) -> list[Task]:
        """The task of a seed and the next ones, going round rather than leaving its pool."""
        number, pool = check_seed(seed), self.tasks
        if not self._closed and number >= FIRST_TEST_SEED:
            pool = _split(self.variant, "test-full")
        first = number - (pool[0].seed or 0)
        run = [pool[(first + offset) % len(pool)] for offset in range(count)]
        return run if self._closed else [task(self.variant, number), *run[1:]]


@lru_cache(maxsize=32)  # trainers make an environment for each rollout
def _split(of: Variant, name: str) -> Sequence[Task]:
    return tuple(Catalogue(of).split(name))
