"""Matching the entries of a study that differ in one factor alone.

A factor brings along the settings that belong to it. A model's are those of which no model has two
values. A player's are those in which two players never agree, such as a prompt written for each.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from sixtries.players.presets import OPTIONS
from sixtries.players.protocol import label_of
from sixtries.stats.factors import Entrant, Study, Traits
from sixtries.stats.forms import grouped

ASSISTS = ("assist", "tools", "shots")


class Match(NamedTuple):
    shared: Traits
    a: Entrant
    b: Entrant


Matches = dict[tuple[str, str], list[Match]]  # by the two values of the factor


def matches_by(study: Study, by: str) -> Matches:
    """For each two values of a factor, the entries that differ in it alone. The later is `a`."""
    taking = study.having(by)
    own = study.set_by_the_model(taking) if by == "model" else []
    found: Matches = {}
    for earlier, later in combinations(grouped(taking, lambda e: study.value(e, by)).values(), 2):
        if by == "player":
            found |= _of_players(study, later, earlier)
        else:
            found |= _matched(study, by, own, later, earlier)
    return found


def _of_players(study: Study, ours: Sequence[Entrant], theirs: Sequence[Entrant]) -> Matches:
    """Match two players in the settings that they can share, or failing that by the model alone."""
    own = [
        name
        for name in OPTIONS
        if _changed_to(study, ours, name).isdisjoint(_changed_to(study, theirs, name))
    ]
    closely = _matched(study, "player", own, ours, theirs)
    return closely or _matched(study, "player", OPTIONS, ours, theirs)


def _changed_to(study: Study, entrants: Sequence[Entrant], option: str) -> set[str | None]:
    """The values that these entries give an option. None stands for their preset's own."""
    return {study.traits(each, "player").get(option) for each in entrants}


def _matched(
    study: Study, by: str, own: Sequence[str], ours: Sequence[Entrant], theirs: Sequence[Entrant]
) -> Matches:
    """Match the entries of two values of a factor, in all but it and its `own` settings."""
    found: Matches = {}
    cells = product(_cells(study, by, own, ours).items(), _cells(study, by, own, theirs).items())
    for ((a, shared), left), ((b, other), right) in cells:
        if shared == other:
            for number, pair in enumerate(_partners(left, right), 1):
                match = Match(dict(shared) | {"copy": str(number)}, *pair)
                found.setdefault((a, b), []).append(match)
    return found


def _cells(
    study: Study, by: str, own: Sequence[str], entrants: Sequence[Entrant]
) -> dict[tuple[str, tuple[tuple[str, str], ...]], list[Entrant]]:
    """Group the entries of one value by its name, and by all that their partners must share.

    A player's name holds those of its own settings that vary or that assist it.
    """
    named = []
    if by == "player":
        named = [n for n in own if n in ASSISTS or len(_changed_to(study, entrants, n)) > 1]

    def cell(entrant: Entrant) -> tuple[str, tuple[tuple[str, str], ...]]:
        traits = study.traits(entrant, by)
        name = label_of(study.value(entrant, by), {k: v for k, v in traits.items() if k in named})
        return name, tuple((k, v) for k, v in traits.items() if k != by and k not in own)

    return grouped(entrants, cell)


def _partners(
    ours: Sequence[Entrant], theirs: Sequence[Entrant]
) -> Iterator[tuple[Entrant, Entrant]]:
    """Pair off copies, which two runs or two servers can have of one entry.

    Entries of one run pair first, and then those with the most problems in common.
    """

    def distance(pair: tuple[Entrant, Entrant]) -> tuple[bool, int]:
        a, b = pair
        return a.run != b.run, -len(a.side.problems & b.side.problems)

    offered = [(a, b) for a, b in product(ours, theirs) if a.side.meets(b.side)]
    if len(offered) > 1:
        offered.sort(key=distance)
    taken = set()
    for a, b in offered:
        if a.side not in taken and b.side not in taken:
            taken |= {a.side, b.side}
            yield a, b
