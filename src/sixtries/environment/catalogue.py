"""Tasks as the JSON that frameworks pass around: an id, a variant and a seed, never the secret."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from sixtries.environment.course import Course, Drawn, DrawnRiddles, Listed, Part, spec_of
from sixtries.errors import InputError, unknown
from sixtries.files import expanded
from sixtries.game.kinds import Puzzle
from sixtries.game.ladder import RUNG_NAMES
from sixtries.game.puzzles import PUZZLE_SPLITS, is_puzzle_id, read_puzzles, unknown_puzzle
from sixtries.game.puzzles import VARIANTS as WITH_PUZZLES
from sixtries.game.riddles import RIDDLE_SPLITS, RIDDLES, RIDDLES_TRAIN, Ladder, is_riddle_id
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

    `theme` keeps only the puzzles of some themes, or the riddles of some rungs, joined by `+`.
    `puzzles` is a file of your own. Its puzzles on train words are the split `puzzles-train`, and
    any on test words `puzzles`. `positions` is how many tasks a list holds of the endless
    `positions-train` and `riddles-train`. `ladder` gives the rungs, or raises why there are none.
    """

    def __init__(
        self,
        variants: Variants = (),
        theme: str | None = None,
        puzzles: str | Path | None = None,
        positions: int | None = None,
        ladder: Callable[[], Ladder] | None = None,
    ) -> None:
        listed = [variants] if isinstance(variants, str | Variant) else variants
        self.variants = {each.id: each for each in map(as_variant, listed or STANDARD)}
        self._findable = self.variants if listed else _named()
        themes = _themes_in(theme)
        self._themes = [each for each in themes if each in Puzzle.themes]
        self._rungs = [each for each in themes if each in RUNG_NAMES]
        self._whole_ladder = ladder or partial(Ladder.of, [as_variant(each) for each in listed])
        self._file = None if puzzles is None else expanded(puzzles)
        puzzled = tuple(v for name, v in self.variants.items() if name in WITH_PUZZLES)
        self._positions = LISTED_POSITIONS if positions is None else positions
        check_position_count(self._positions)
        self.splits: tuple[str, ...] = SPLITS + PUZZLE_SPLITS if puzzled else SPLITS
        if all(each.rules.is_plain for each in self.variants.values()):
            self.splits += (POSITIONS,)
        if self._has_riddles():
            self.splits += RIDDLE_SPLITS
        # Asking for the puzzles of variants that have none is refused, with the reason.
        self._puzzled = puzzled or tuple(self.variants.values())
        if self._themes or puzzles:  # say now if there are none
            self._of_themes(self._own_puzzles() or self._puzzles("puzzles-train"))

    def split(self, name: str) -> Sequence[Task]:
        """Give the tasks of a split. Those of an endless one are drawn only as they are read."""
        course = self.course(name)
        return course if course.is_endless else list(course)

    def course(self, name: str) -> Course:
        """Give a split, or several joined by `+`, which follow one another as a curriculum."""
        return Course([self._part(each) for each in name.split("+")])

    @cached_property
    def _ladder(self) -> Ladder:
        ladder = self._whole_ladder()
        return ladder.only(self._rungs) if self._rungs else ladder

    def _has_riddles(self) -> bool:
        """Other rules have none. That is an error only if a theme or a split asks for them."""
        try:
            return bool(self._ladder.rungs)
        except InputError:
            if self._rungs:
                raise
            return False

    def _riddles(self, split: str) -> Part:
        ladder = self._ladder
        if not ladder.is_endless(split):
            return Listed(ladder.tasks(split))
        return DrawnRiddles(ladder, split, ladder.usual if split == RIDDLES else self._positions)

    def _part(self, name: str) -> Part:
        variants = tuple(self.variants.values())
        if name in SPLITS:
            return Listed(_shipped(name, variants))
        if name in PUZZLE_SPLITS:
            return Listed(self._of_themes(self._puzzles(name)))
        if name in RIDDLE_SPLITS:
            return self._riddles(name)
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
            found = self._of_seed(spec)
        wanted = spec_of(found)
        if spec.get("split") == pool_of(found):  # a task's pool is as true as its split
            del wanted["split"]
        for field, value in wanted.items():
            if spec.get(field, value) != value and ("id" in spec or field != "seed"):
                raise InputError(
                    f"the task's {field} does not go with the rest, which is {found.id}"
                )
        return found

    def _of_seed(self, spec: Mapping[str, Any]) -> Task:
        name, split = spec.get("env_id", spec.get("variant")), spec.get("split", "train")
        if isinstance(name, str) and name.startswith("Riddle-"):
            own = RIDDLES if split in ("test", RIDDLES) else RIDDLES_TRAIN
            return self._ladder.find(f"{name}_{own}{check_seed(spec.get('seed'))}")
        if split in RIDDLE_SPLITS:
            raise InputError("a riddle's variant names its rung, as Riddle-9x3 does: give one")
        of, seed = self._variant(name), check_seed(spec.get("seed"))
        return position(of, seed) if split == POSITIONS else task(of, seed, split)

    def dealt(self, task_id: object) -> Task:
        """The task of an id that we gave out, so that its split has been named already."""
        if isinstance(task_id, str) and is_puzzle_id(task_id):
            if (found := self._puzzles_by_id.get(task_id)) is None:
                raise unknown_puzzle(task_id)
            return found
        text = task_id if isinstance(task_id, str) else ""
        if is_riddle_id(text):
            return self._ladder.find(text)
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


def _themes_in(theme: str | None) -> list[str]:
    themes, known = theme.split("+") if theme else [], (*Puzzle.themes, *RUNG_NAMES)
    for each in themes:
        if each not in known:
            raise unknown("theme", each, known)
    return themes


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
