"""Comparing two runs, or the entries of one."""

import logging
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from sixtries.errors import InputError
from sixtries.paths import expanded
from sixtries.review.archive import matching, scorecards
from sixtries.review.comparison import Comparison, Side, compare_sides
from sixtries.review.results import luck_is_suspect
from sixtries.review.scorecard import in_fixed_order
from sixtries.review.tally import tally
from sixtries.runs.folder import MANIFEST, RunFolder

Named = str | Path


def compare(a: Named, b: Named | None = None) -> list[Comparison]:
    """Compare on common tasks. Each side is a run folder, or `FOLDER:ENTRY`.

    One folder alone gives every pair of its entries. Two give the entries of the same name, and
    every pair of the others across them. A unique part of an entry's name is enough.
    """
    folder, left = _sides(a)
    if b is None:
        if len(left) < 2:
            raise InputError(
                f"{a} has only one entry that played: name a second run to compare it with"
            )
        return compare_sides(list(combinations(left, 2)))
    other, right = _sides(b)
    pairs = [(x, y) for x in left for y in right]
    if folder.resolve() == other.resolve():
        if not (pairs := [(x, y) for x, y in pairs if x.name != y.name]):
            raise InputError("both sides are the same entry: name two, as FOLDER:ENTRY")
        return compare_sides(pairs)
    both = {x.name for x in left} & {y.name for y in right}
    pairs = [(x, y) for x, y in pairs if x.name == y.name or not both & {x.name, y.name}]
    return compare_sides([(_in(folder, x), _in(other, y)) for x, y in pairs])


def _in(folder: Path, side: Side) -> Side:
    return replace(side, name=f"{folder}:{side.name}")


def _sides(named: Named) -> tuple[Path, list[Side]]:
    # Both a Windows path and an entry's name can hold a colon.
    text = str(named)
    cuts = [len(text), *(i for i, char in enumerate(text) if char == ":")]
    cut = next((i for i in cuts if (expanded(text[:i]) / MANIFEST).is_file()), len(text))
    folder = RunFolder.open(text[:cut])
    settings, cards = folder.manifest.settings, in_fixed_order(scorecards(folder))
    sides = []
    for name in matching(list(folder.manifest.entries), text[cut + 1 :]):
        own = [card for card in cards if card.key.entry == name]
        if not any(card.played for card in own):
            logging.getLogger("sixtries").warning("%s has no played games, and is left out", name)
            continue
        trusted = settings.drawn_evenly and not luck_is_suspect(tally(own, len(own), 1))
        sides.append(Side(name, own, settings.repeats, trusted, settings.limits))
    if not sides:
        raise InputError(f"{text} has no played games: resume its run first")
    return folder.path, sides
