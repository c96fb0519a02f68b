"""Near copies among puzzles: two that leave much the same words ask the same question."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

FAMILY_WORDS = 3  # the fewest that make a family
FAMILY_LETTERS = 3  # that all the words of a set must share in place, to be one


def are_near_copies(one: Collection[str], other: Collection[str]) -> bool:
    """Tell whether two sets of candidates are of one family, or have many words in common.

    Many is half of the smaller set, if that is also a quarter of the larger.
    """
    shared, (smaller, larger) = len(set(one) & set(other)), sorted([len(one), len(other)])
    if 2 * shared >= smaller and 4 * shared >= larger:
        return True
    return not families_of(one).isdisjoint(families_of(other))


def families_of(words: Collection[str]) -> set[str]:
    """Give the patterns, such as `_atch`, that mark a set of candidates.

    One is what all its words share. The others have one gap, and fit half of the words or more.
    """
    if len(words) < FAMILY_WORDS:
        return set()
    sizes = Counter(gap for word in words for gap in gaps(word))
    found = {gap for gap, size in sizes.items() if size >= max(FAMILY_WORDS, len(words) / 2)}
    places = zip(*words, strict=True)
    shared = "".join(letters[0] if len(set(letters)) == 1 else "_" for letters in places)
    if len(shared.replace("_", "")) >= FAMILY_LETTERS:
        found.add(shared)
    return found


def gaps(word: str) -> list[str]:
    """Give the word with each of its letters left open in turn."""
    return [f"{word[:place]}_{word[place + 1 :]}" for place in range(len(word))]


class Taken:
    """It holds the sets of candidates that puzzles have, and finds a near copy among them."""

    def __init__(self, sets: Iterable[tuple[str, ...]] = ()) -> None:
        # A near copy has a word or a family in common, so each set is filed under all of those.
        self._filed: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
        for words in sets:
            self.add(words)

    def add(self, words: tuple[str, ...]) -> None:
        for key in (*words, *families_of(words)):
            self._filed[key].append(words)

    def has_near_copy(self, words: tuple[str, ...]) -> bool:
        keys = (*words, *families_of(words))
        related = {other for key in keys for other in self._filed.get(key, ())}
        return any(are_near_copies(words, other) for other in related)
