"""A split, or several joined by `+`, as a trainer goes through it: once, or round and round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

from sixtries.game.deals import redeal
from sixtries.game.kinds import POSITION, Position, Riddle
from sixtries.game.riddles import Ladder, name_of
from sixtries.game.splits import POSITIONS, variant_and_seed
from sixtries.game.tasks import Task, pool_of, position, position_id
from sixtries.game.variants import Variant

Spec = dict[str, Any]  # a task as JSON


def spec_of(chosen: Task) -> Spec:
    of, split = chosen.variant.id, _split_of(chosen)
    return {"id": chosen.id, "env_id": of, "variant": of, "seed": chosen.seed, "split": split}


def _split_of(chosen: Task) -> str:
    """Name the split in which the task's variant and seed give it again."""
    match chosen.kind:
        case Position():
            return POSITIONS
        case Riddle():
            return name_of(chosen).split
    return pool_of(chosen)


@dataclass(frozen=True)
class Listed:
    """These tasks come again in every lap, and only their lies and openers are new."""

    tasks: Sequence[Task]

    def __len__(self) -> int:
        return len(self.tasks)

    @property
    def variants(self) -> Sequence[Variant]:
        return list({each.variant.id: each.variant for each in self.tasks}.values())

    def task(self, lap: int, place: int) -> Task:
        return redeal(self.tasks[place], lap)

    def spec(self, lap: int, place: int) -> Spec:
        return spec_of(self.tasks[place])


@dataclass(frozen=True)
class Drawn:
    """Every lap has the next `size` positions. None is drawn before it is asked for."""

    variants: Sequence[Variant]
    size: int

    def __len__(self) -> int:
        return self.size

    def task(self, lap: int, place: int) -> Task:
        return position(*variant_and_seed(lap * self.size + place, self.variants))

    def outline(self, lap: int, place: int) -> Task:
        of, seed = variant_and_seed(lap * self.size + place, self.variants)
        return Task(position_id(of, seed), of, seed, "", kind=POSITION)

    def spec(self, lap: int, place: int) -> Spec:
        return spec_of(self.outline(lap, place))


@dataclass(frozen=True)
class DrawnRiddles:
    """Every lap has the next `size` riddles. None is made before it is asked for."""

    ladder: Ladder
    split: str
    size: int

    def __len__(self) -> int:
        return self.size

    @property
    def variants(self) -> Sequence[Variant]:
        return self.ladder.variants

    def task(self, lap: int, place: int) -> Task:
        return self.ladder.name(self.split, lap * self.size + place).task()

    def outline(self, lap: int, place: int) -> Task:
        name = self.ladder.name(self.split, lap * self.size + place)
        return Task(name.id, name.variant, name.seed, "", kind=Riddle(name.rung))

    def spec(self, lap: int, place: int) -> Spec:
        return spec_of(self.outline(lap, place))


Part = Listed | Drawn | DrawnRiddles


class Course(Sequence[Task]):
    """As a sequence it is the first lap. `task` and `spec` take a number in any lap."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts, self._size = parts, sum(map(len, parts))
        self.is_endless = not all(isinstance(part, Listed) for part in parts)

    @property
    def variants(self) -> list[Variant]:
        """These are the variants under which its tasks are played."""
        return list({each.id: each for part in self._parts for each in part.variants}.values())

    def outline(self, number: int) -> Task | None:
        """Give a task that is yet to be drawn, less its secret and rows. A listed one is None."""
        part, lap, place = self._locate(number)
        return None if isinstance(part, Listed) else part.outline(lap, place)

    def task(self, number: int) -> Task:
        part, lap, place = self._locate(number)
        return part.task(lap, place)

    def spec(self, number: int) -> Spec:
        """Name a task without drawing it."""
        part, lap, place = self._locate(number)
        return part.spec(lap, place)

    def spec_at(self, index: int) -> Spec:
        """Name the task that a client asks for. Any other index counts, or fails, as in a list."""
        return self.spec(index if self.has_index(index) else range(self._size)[index])

    def specs(self) -> list[Spec]:
        """Name the tasks of the first lap without drawing them."""
        return [part.spec(0, place) for part in self._parts for place in range(len(part))]

    def has_index(self, index: int) -> bool:
        """Tell whether a client may ask for this task. An endless list goes on after its end."""
        return 0 <= index < (2**63 if self.is_endless else self._size)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Task]:
        return map(self.task, range(self._size))

    @overload
    def __getitem__(self, index: int) -> Task: ...
    @overload
    def __getitem__(self, index: slice) -> list[Task]: ...
    def __getitem__(self, index: int | slice) -> Task | list[Task]:
        if isinstance(index, slice):
            return [self.task(number) for number in range(self._size)[index]]
        return self.task(range(self._size)[index])

    def _locate(self, number: int) -> tuple[Part, int, int]:
        lap, place = divmod(number, self._size)
        for part in self._parts[:-1]:
            if place < len(part):
                return part, lap, place
            place -= len(part)
        return self._parts[-1], lap, place
