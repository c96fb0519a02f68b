"""Puzzles: a position and one move to find. `review/mining.py` makes the files that this reads."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from sixtries.errors import InputError, choice
from sixtries.files import read_text
from sixtries.game.feedback import Row, score
from sixtries.game.kinds import Puzzle, Theme
from sixtries.game.tasks import Task
from sixtries.game.variants import DEFAULT, Variant, variant

FOLDER = Path(__file__).with_name("positions")
PUZZLE_SPLITS = ("puzzles", "puzzles-train")
# It is in the id of each shipped puzzle, so that no id ever names two. The first has no number.
EDITION = 2
HARD = "Wordle-v0-hardcore"
VARIANTS = (DEFAULT, HARD)  # those that have puzzles
_ID = re.compile(r"_(?:puzzle|(?P<split>puzzles(?:-train)?)(?:-v(?P<edition>\d+)-)?)\d+$")


@cache
def variant_of(theme: Theme) -> Variant:
    return variant(HARD if theme is Theme.TRAP else DEFAULT)


def shipped_puzzles(split: str, variants: Sequence[Variant] = ()) -> list[Task]:
    """A split's puzzles under these variants, or all. The themes take turns."""
    return _under(variants, _shipped(split))


def first_train_puzzles() -> list[Task]:
    """Give the first edition of `puzzles-train`, which a training folder names by its checksum."""
    return _numbered("puzzles-train-v1.txt", "puzzles-train")


def read_puzzles(path: str | Path, variants: Sequence[Variant] = ()) -> list[Task]:
    """The puzzles of a file, whose lines are as `puzzle_line` writes them."""
    found: list[Task] = []
    for number, line in enumerate(read_text(path).lower().splitlines(), 1):
        words = re.findall(r"[^\s,;\"]+", line.partition("#")[0])
        if not words:
            continue
        try:
            found.append(_puzzle_of(words, f"puzzle{len(found) + 1}"))
            found[-1].start()  # refuses rows that no game can have
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not found:
        raise InputError(f"{path} has no puzzles: make some with sixtries puzzles")
    return _under(variants, found)


def puzzle_line(puzzle: Task) -> str:
    """The theme, the secret and the words that are given, whose colours follow from the secret."""
    return " ".join([str(puzzle.kind.theme), puzzle.secret, *(row.word for row in puzzle.given)])


def puzzle(theme: Theme, secret: str, played: Iterable[str], label: str) -> Task:
    given = tuple(Row(word, score(word, secret)) for word in played)
    of = variant_of(theme)
    return Task(f"{of.id}_{label}", of, None, secret, given, Puzzle(theme))


def is_puzzle_id(task_id: str) -> bool:
    """Whether an id that a client or a log gives is a puzzle's. All of those are spelt alike."""
    return _ID.search(task_id) is not None


def is_retired(task_id: str) -> bool:
    """Tell whether an id is that of a puzzle which another release shipped, and this does not."""
    found = _ID.search(task_id)
    return bool(found and found["split"] and found["edition"] != str(EDITION))


def unknown_puzzle(task_id: str) -> InputError:
    why = "is of another edition of the puzzles" if is_retired(task_id) else "is in no split"
    return InputError(f"unknown puzzle {reprlib.repr(task_id)}: it {why}; take an id from a split")


def _under(variants: Sequence[Variant], puzzles: Sequence[Task]) -> list[Task]:
    wanted = {each.id for each in variants} or set(VARIANTS)
    if not wanted.issubset(VARIANTS):
        cure = "drop the other rule options, and any salt"
        raise InputError(f"puzzles are positions of {DEFAULT} and {HARD}: {cure}")
    found = [each for each in puzzles if each.variant.id in wanted]
    if not found:
        raise InputError(f"none of the puzzles is of {min(wanted)}: drop the variant")
    return found


@cache
def _shipped(split: str) -> list[Task]:
    return _numbered(f"{split}.txt", f"{split}-v{EDITION}-")


def _numbered(file: str, label: str) -> list[Task]:
    lines = (FOLDER / file).read_text("ascii").splitlines()
    return [_puzzle_of(line.split(), f"{label}{number}") for number, line in enumerate(lines, 1)]


def _puzzle_of(words: Sequence[str], label: str) -> Task:
    if len(words) < 3:
        raise InputError("write a theme, a secret and the words that are given")
    theme, secret, *played = words
    return puzzle(choice(Theme, "theme", theme), secret, played, label)
