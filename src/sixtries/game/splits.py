"""The named sets of tasks."""

from collections.abc import Iterable, Sequence

from sixtries.errors import InputError, unknown
from sixtries.game.puzzles import PUZZLE_SPLITS, shipped_puzzles
from sixtries.game.riddles import RIDDLE_SPLITS, Ladder
from sixtries.game.tasks import Pool, Task, numbered_task, position, seeds_of, tasks_for
from sixtries.game.variants import DEFAULT, STANDARD, Variant, as_variant

SPLIT_SIZE = 50  # tasks of each variant in `train` and in `test`
# The splits that are drawn by the answers' weights: their pools, and the most tasks of each.
DRAWN: dict[str, tuple[tuple[Pool, ...], int | None]] = {
    "train": (("train",), SPLIT_SIZE),
    "test": (("test",), SPLIT_SIZE),
    "train-full": (("train",), None),
    "test-full": (("test",), None),
    "all": (("train", "test"), None),
}
POSITIONS = "positions-train"  # it has no end, so a list of it is only its beginning
USUAL_POSITIONS = 200  # as many as `test` has tasks
MAX_POSITIONS = 1_000_000  # in one list
SPLITS = (*DRAWN, "gpt4-2023", *PUZZLE_SPLITS, POSITIONS, *RIDDLE_SPLITS)
# Without a limit these give 200 tasks, and a higher limit can give more.
OPEN_ENDED = (POSITIONS, *RIDDLE_SPLITS)
FULLER = {"train": "train-full", "test": "test-full", "train-full": "all", "test-full": "all"}
GPT4_2023 = "chunk amber heron gloom forge crave chant third brine using"


def tasks(split: str = "test", *variants: Variant | str) -> list[Task]:
    """A split of these variants, or of the four standard ones. Any prefix is a fair sample.

    Of `positions-train` it gives the first 200, and `positions` gives any number. Riddles have
    variants of their own, and those that are given choose the rungs by their length and lies.
    """
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if split in PUZZLE_SPLITS:
        return shipped_puzzles(split, [as_variant(of) for of in variants])
    if split == POSITIONS:
        return positions(USUAL_POSITIONS, *variants)
    if split in RIDDLE_SPLITS:
        return Ladder.of([as_variant(of) for of in variants]).tasks(split)
    if split == "gpt4-2023":
        secrets = GPT4_2023.split()
        return _interleave(tasks_for(secrets, of, "gpt4-2023-") for of in variants or [DEFAULT])
    chosen = [as_variant(of) for of in variants or STANDARD]
    pools, most = DRAWN[split]
    found = _interleave(
        [numbered_task(of, seed) for seed in seeds_of(of, pool)[:most]]
        for pool in pools
        for of in chosen
    )
    if not found:
        raise InputError(f"the answer list is too short to have a {split} split: use split all")
    return found


def positions(count: int, *variants: Variant | str, first: int = 0) -> list[Task]:
    """Draw so many tasks of `positions-train`, from its task number `first` on."""
    check_position_count(count)
    chosen = [as_variant(of) for of in variants or STANDARD]
    return [position(*variant_and_seed(number, chosen)) for number in range(first, first + count)]


def variant_and_seed(number: int, variants: Sequence[Variant]) -> tuple[Variant, int]:
    """Say which position is the split's task of this number. The variants take turns."""
    seed, turn = divmod(number, len(variants))
    return variants[turn], seed


def check_position_count(count: object) -> None:
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MAX_POSITIONS:
        raise InputError(f"a list can have 1 to {MAX_POSITIONS:,} positions, not {count!r:.40}")


def includes(split: str | None, other: str | None) -> bool:
    """Whether the split has every task of the other. None stands for named secrets."""
    return split == other or (other in FULLER and includes(split, FULLER[other]))


def _interleave(groups: Iterable[list[Task]]) -> list[Task]:
    """Spread each group evenly over the whole, however their sizes differ."""
    placed = [((i + 0.5) / len(group), each) for group in groups for i, each in enumerate(group)]
    return [each for _, each in sorted(placed, key=lambda pair: pair[0])]
