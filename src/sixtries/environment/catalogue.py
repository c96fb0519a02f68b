"""Tasks as the JSON that frameworks pass around: an id, a variant and a seed, never the secret."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from sixtries.errors import InputError, unknown
from sixtries.game.tasks import Task, task, tasks
from sixtries.game.variants import STANDARD, Variant, variant

SPLITS = ("train", "test", "train-full", "test-full")
MAX_SEED = 2**63

Variants = str | Variant | Sequence[str | Variant]


def spec_of(chosen: Task) -> dict[str, Any]:
    name = chosen.variant.id
    return {"id": chosen.id, "env_id": name, "variant": name, "seed": chosen.seed}


def resolve(of: str | Variant) -> Variant:
    return variant(of) if isinstance(of, str) else of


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
        self.variants = {each.id: each for each in map(resolve, listed or STANDARD)}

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
        self.variant, self._closed = resolve(of), split is not None
        self.tasks = Catalogue(self.variant).split(split or "train-full")

    def deal(self, seed: object) -> Task:
        number = check_seed(seed)
        if not self._closed:
            return task(self.variant, number)
        return self.tasks[(number - (self.tasks[0].seed or 0)) % len(self.tasks)]
