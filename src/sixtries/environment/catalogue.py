"""Tasks as the JSON that frameworks pass around: an id, a variant and a seed, never the secret."""

import reprlib
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from sixtries.environment.course import Course, Drawn, Listed, spec_of
from sixtries.errors import InputError, choice, unknown
from sixtries.files import expanded
from sixtries.game.kinds import Theme
from sixtries.game.puzzles import PUZZLE_SPLITS, is_puzzle_id, read_puzzles
from sixtries.game.puzzles import VARIANTS as WITH_PUZZLES
from sixtries.game.splits import POSITIONS, check_position_count, tasks
from sixtries.game.tasks import (
    Task,
    check_has_positions,
    is_held_out,
    is_position_id,
    numbered_task,
    pool_of,
    position,
    task,
)
from sixtries.game.variants import NAMED, STANDARD, Variant, as_variant

SPLITS = ("train", "test", "train-full", "test-full")
MAX_SEED = 2**63
LISTED_POSITIONS = 50_000  # by default, in a list for a trainer

Variants = str | Variant | Sequence[str | Variant]


def check_seed(seed: object) -> int:
    """Any integer will do, NumPy's too. True, 1.0 and "1" are mistakes that would pass for one."""
    if isinstance(seed, bool) or not hasattr(seed, "__index__"):
        raise InputError(f"the seed must be an integer, not {reprlib.repr(seed)}")
    number: int = seed.__index__()
    if abs(number) > MAX_SEED:
        raise InputError("the seed must fit in 64 bits")
    return number


class Catalogue:
    """The tasks of some variants, by default the four standard ones.

    `theme` keeps only the puzzles of some themes, joined by `+`. `puzzles` is a file of your own.
    Its puzzles on train words are the split `puzzles-train`, and any on test words `puzzles`.
    `positions` is how many tasks of the endless `positions-train` a list holds.
    """

    def __init__(
        self,
        variants: Variants = (),
        theme: str | None = None,
        puzzles: str | Path | None = None,
        positions: int | None = None,
    ) -> None:
        listed = [variants] if isinstance(variants, str | Variant) else variants
        self.variants = {each.id: each for each in map(as_variant, listed or STANDARD)}
        self._findable = self.variants if listed else _named()
        self._themes = (
            tuple(choice(Theme, "theme", each) for each in theme.split("+")) if theme else ()
        )
        self._file = None if puzzles is None else expanded(puzzles)
        puzzled = tuple(v for name, v in self.variants.items() if name in WITH_PUZZLES)
        self._positions = LISTED_POSITIONS if positions is None else positions
        check_position_count(self._positions)
        self.splits: tuple[str, ...] = SPLITS + PUZZLE_SPLITS if puzzled else SPLITS
        if all(each.rules.is_plain for each in self.variants.values()):
            self.splits += (POSITIONS,)
        # Asking for the puzzles of variants that have none is refused, with the reason.
        self._puzzled = puzzled or tuple(self.variants.values())
        if theme or puzzles:  # say now if there are none
            self._of_themes(self._own_puzzles() or self._puzzles("puzzles-train"))

    def split(self, name: str) -> Sequence[Task]:
        """Give the tasks of a split. Positions are drawn only as they are read."""
        course = self.course(name)
        return course if course.is_endless else list(course)

    def course(self, name: str) -> Course:
        """Give a split, or several joined by `+`, which follow one another as a curriculum."""
        return Course([self._part(each) for each in name.split("+")])

    def _part(self, name: str) -> Listed | Drawn:
        variants = tuple(self.variants.values())
        if name in SPLITS:
            return Listed(_shipped(name, variants))
        if name in PUZZLE_SPLITS:
            return Listed(self._of_themes(self._puzzles(name)))
        if name != POSITIONS:
            raise unknown("split", name, self.splits)
        for each in variants:
            check_has_positions(each)
        return Drawn(variants, self._positions)

    def _of_themes(self, puzzles: Sequence[Task]) -> Sequence[Task]:
        if not self._themes:
            return puzzles
        found = [each for each in puzzles if each.kind.theme in self._themes]
        if not found:
            raise InputError(f"none of these puzzles has the theme {self._themes[0]}: drop it")
        return found

    def _puzzles(self, name: str) -> Sequence[Task]:
        for_test = name == "puzzles"
        own = [each for each in self._own_puzzles() if is_held_out(each.secret) == for_test]
        if self._file is not None and not own and not for_test:
            cure = "mine some with sixtries puzzles --train, or evaluate on the split puzzles"
            raise InputError(f"every puzzle of {self._file.name} is on a test word: {cure}")
        return own or _shipped(name, self._puzzled)

    def _own_puzzles(self) -> Sequence[Task]:
        if self._file is None:
            return ()
        changed = self._file.exists() and self._file.stat().st_mtime_ns
        return _read(self._file, changed, self._puzzled)

    @cached_property
    def _puzzles_by_id(self) -> dict[str, Task]:
        for_training = self._own_puzzles() or _shipped("puzzles-train", self._puzzled)
        return {each.id: each for each in (*_shipped("puzzles", self._puzzled), *for_training)}

    def find(self, spec: Mapping[str, Any]) -> Task:
        """The task of an id, or of a variant and a seed. Fields that disagree are refused.

        Trainers make up their seeds and even their ids, so a test word needs `"split": "test"`.
        """
        if "id" in spec:
            found = self.dealt(spec["id"])
            if found.seed is not None and pool_of(found) == "test" and "split" not in spec:
                cure = 'to evaluate, add "split": "test"; to train, give only a variant and a seed'
                raise InputError(f"{found.id} is a test task: {cure}")
        else:
            of = self._variant(spec.get("env_id", spec.get("variant")))
            seed, split = check_seed(spec.get("seed")), spec.get("split", "train")
            found = position(of, seed) if split == POSITIONS else task(of, seed, split)
        wanted = spec_of(found)
        if spec.get("split") == pool_of(found):  # a position's pool is as true as its split
            del wanted["split"]
        for field, value in wanted.items():
            if spec.get(field, value) != value and ("id" in spec or field != "seed"):
                raise InputError(
                    f"the task's {field} does not go with the rest, which is {found.id}"
                )
        return found

    def dealt(self, task_id: object) -> Task:
        """The task of an id that we gave out, so that its split has been named already."""
        if isinstance(task_id, str) and is_puzzle_id(task_id):
            if (found := self._puzzles_by_id.get(task_id)) is None:
                raise InputError(f"unknown puzzle {reprlib.repr(task_id)}: take an id from a split")
            return found
        text = task_id if isinstance(task_id, str) else ""
        label, make = ("_position", position) if is_position_id(text) else ("_seed", numbered_task)
        name, _, seed = text.rpartition(label)
        if not (name and len(seed) <= 20 and seed.removeprefix("-").isdecimal()):
            raise InputError(f"unknown task {reprlib.repr(task_id)}: ids are like Wordle-v0_seed0")
        return make(self._variant(name), check_seed(int(seed)))

    def _variant(self, name: object) -> Variant:
        if name is None:
            raise InputError("no task is named: give its id, or its variant and seed")
        if not isinstance(name, str) or name not in self._findable:
            choices = ", ".join(self._findable)
            raise InputError(f"unknown variant {reprlib.repr(name)}: choose from {choices}")
        return self._findable[name]


# Trainers make an environment for each rollout, and none of these is to be done as often.


@lru_cache(maxsize=32)
def _shipped(split: str, variants: tuple[Variant, ...]) -> Sequence[Task]:
    return tuple(tasks(split, *variants))


@lru_cache(maxsize=4)
def _read(file: Path, changed: int, variants: tuple[Variant, ...]) -> Sequence[Task]:
    return tuple(read_puzzles(file, variants))


@lru_cache(maxsize=1)
def _named() -> dict[str, Variant]:
    return {name: as_variant(name) for name in NAMED}
