"""The secrets that a run could still play, so that no advice asks for more than there are."""

from functools import lru_cache

from sixtries.game.splits import DRAWN, FULLER, POSITIONS, tasks
from sixtries.game.tasks import words_of_pool
from sixtries.game.variants import Variant


def fullest(split: str) -> str:
    """Name the largest split that a run of this one is advised to grow into: it has one pool."""
    return FULLER[split] if split in ("train", "test") else split


@lru_cache(maxsize=64)
def most_secrets(split: str | None, variants: tuple[Variant, ...]) -> int:
    """Count the secrets of a split's fullest form. Named secrets can be any of the answers."""
    if split is None:
        return len(set[str]().union(*(each.rules.lexicon.answers for each in variants)))
    if split == POSITIONS:
        return len({word for each in variants for word in words_of_pool(each, "train")})
    if split in DRAWN:
        return len({task.secret for task in tasks(fullest(split), *variants)})
    return len({task.secret for task in tasks(split)})
