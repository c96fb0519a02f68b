"""The effect of one factor of a study, such as the player, pooled over the other factors.

Two entries are matched if they differ in that factor alone. The games of all matched entries are
paired, and tested with the secret as the unit. So an interval says what other secrets would give,
and nothing of models or players that the study does not have.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

from msgspec.structs import replace

from sixtries.errors import InputError
from sixtries.formatting import counted, in_series, in_words, number
from sixtries.stats.comparison import Comparison, compare_sides
from sixtries.stats.differences import Difference
from sixtries.stats.factors import FACTORS, MODEL_SETTINGS, Entrant, Study, Traits
from sixtries.stats.forms import grouped
from sixtries.stats.measures import SCORINGS, Measure, Tested
from sixtries.stats.sides import Side


@dataclass(frozen=True)
class Part:
    """Two matched entries, and the effect between them alone."""

    name: str  # what they share, such as their model
    a: str
    b: str
    difference: Difference


@dataclass(frozen=True)
class Effect:
    """What it does to the score to set the factor `by` to `pooled.a`, in place of `pooled.b`."""

    by: str
    over: str  # as in "3 models"
    measure: Measure  # the first of its kind's rankings that every matched entry has
    pooled: Comparison
    parts: list[Part]
    notes: list[str]
    sentence: str

    def fields(self) -> dict[str, Any]:
        pooled = self.pooled
        return {
            "by": self.by,
            "a": pooled.a,
            "b": pooled.b,
            "kind": pooled.kind.name,
            "over": self.over,
            "measure": self.measure.name,
            "secrets": pooled.secrets,
            "games": pooled.games,
            "measures": pooled.measures,
            **pooled.side_by_side,
            "parts": self.parts,
            "notes": self.notes,
            "sentence": self.sentence,
        }


class _Match(NamedTuple):
    shared: Traits
    a: Entrant
    b: Entrant


_Matches = dict[tuple[str, str], list[_Match]]  # by the two values of the factor


def effects_by(entrants: Sequence[Entrant], factor: str) -> list[Effect]:
    """An effect for each kind of task and each two values of the factor. None is an error."""
    by = factor.replace("-", "_")
    studies = [Study(own) for own in grouped(entrants, lambda each: each.side.kind).values()]
    if by in FACTORS:
        found = [each for study in studies for each in _effects(study, by, _matches(study, by))]
        if found:
            return found
    varied = [name for name in FACTORS if any(_matches(study, name) for study in studies)]
    cure = "compare two entries without --by"
    if varied:
        cure = f"try --by {' or '.join(varied).replace('_', '-')}"
    if by not in FACTORS:
        raise InputError(f"{factor!r} is no setting of a player or a model: {cure}")
    raise InputError(f"no two entries with a secret in common differ in {factor} alone: {cure}")


def pooled_effects(entrants: Sequence[Entrant]) -> Iterator[Effect]:
    """The effects of each factor that has any to pool. Else a plain comparison says as much."""
    study = Study(entrants)
    for by in FACTORS:
        matches = _matches(study, by)
        if any(len(each) > 1 for each in matches.values()):
            yield from _effects(study, by, matches)


def _matches(study: Study, by: str) -> _Matches:
    """For each two values of a factor, the entries that differ in it alone. The later is `a`."""
    taking = study.having(by)
    own = study.set_by_the_model(taking) if by == "model" else []
    cells: defaultdict[tuple[tuple[str, str], ...], dict[str, Entrant]] = defaultdict(dict)
    seen: Counter[object] = Counter()
    for each in taking:
        value = study.value(each, by)
        shared = tuple((k, v) for k, v in study.traits(each, by).items() if k not in (by, *own))
        seen[shared, value] += 1  # two runs, or two servers, can have the same entry
        cells[*shared, ("copy", str(seen[shared, value]))][value] = each
    found: _Matches = {}
    for b, a in combinations(dict.fromkeys(study.value(each, by) for each in taking), 2):
        for shared, cell in cells.items():
            if a in cell and b in cell and cell[a].side.meets(cell[b].side):
                found.setdefault((a, b), []).append(_Match(dict(shared), cell[a], cell[b]))
    return found


def _effects(study: Study, by: str, matches: _Matches) -> list[Effect]:
    sides = [
        (_pooled(a, [each.a.side for each in own]), _pooled(b, [each.b.side for each in own]))
        for (a, b), own in matches.items()
    ]
    matched = {each.side for own in matches.values() for m in own for each in (m.a, m.b)}
    alone = [each.side.name for each in study.entrants if each.side not in matched]
    left_out = [f"Left out, since no entry matches: {in_series(alone)}."] if alone else []
    return [
        _effect(study, by, pooled, own, left_out)
        for pooled, own in zip(compare_sides(sides, faults=False), matches.values(), strict=True)
    ]


def _pooled(name: str, sides: Sequence[Side]) -> Side:
    """One side of all the matches. A game pairs up only within its own match."""
    rows = [
        replace(row, problem=f"{number} {row.problem}")
        for number, side in enumerate(sides)
        for row in side.rows
    ]
    return Side(name, sides[0].kind, rows, adjustable=all(side.adjustable for side in sides))


def _effect(
    study: Study, by: str, pooled: Comparison, matches: Sequence[_Match], left_out: list[str]
) -> Effect:
    measure = next(each for each in SCORINGS[pooled.kind].rankings if each.name in pooled.measures)
    names = dict.fromkeys(name for match in matches for name in match.shared)
    varied = [name for name in names if len({match.shared.get(name) for match in matches}) > 1]
    if "model" in varied:
        own = study.set_by_the_model([match.a for match in matches])
        varied = [name for name in varied if name not in own]
    singly = compare_sides([(match.a.side, match.b.side) for match in matches], faults=False)
    parts = [
        Part(_named(match.shared, varied, by), each.a, each.b, each.measures[measure.name])
        for match, each in zip(matches, singly, strict=True)
    ]
    over = _over(varied, parts)
    notes = [*_cautions(study, by, matches, parts), *(n for each in singly for n in each.notes)]
    sentence = _sentence(by, pooled, measure, over)
    return Effect(by, over, measure, pooled, parts, list(dict.fromkeys(notes + left_out)), sentence)


def _named(shared: Traits, varied: Sequence[str], by: str) -> str:
    shown = varied or ["player" if by == "model" else "model"]
    told = (_setting(name, shared[name]) for name in shown if shared.get(name))
    return ", ".join(told) or ("the usual settings" if varied else "no model")


def _setting(name: str, value: str) -> str:
    return value if name in ("player", "model") else f"{name}={value}"


def _over(varied: Sequence[str], parts: Sequence[Part]) -> str:
    if not varied:
        return parts[0].name
    if varied in (["model"], ["player"]):
        return counted(len(parts), varied[0])
    if varied == ["copy"]:
        return f"{len(parts)} copies of the same entries"
    kinds = in_series([in_words(name) for name in varied])
    return f"{len(parts)} {'settings' if len(varied) == 1 else 'combinations'} of {kinds}"


def _cautions(
    study: Study, by: str, matches: Sequence[_Match], parts: Sequence[Part]
) -> Iterator[str]:
    if len({part.difference.difference > 0 for part in parts if part.difference.significant}) > 1:
        yield "The effect goes one way for some and the other way for others: read the parts."
    if by == "model":
        for name in MODEL_SETTINGS:
            a, b = study.value(matches[0].a, name), study.value(matches[0].b, name)
            if a != b:
                yield f"The two models also differ in {in_words(name)}: {a} and {b}."


def _sentence(by: str, pooled: Comparison, measure: Measure, over: str) -> str:
    a, b, kind = _setting(by, pooled.a), _setting(by, pooled.b), pooled.kind
    found = pooled.measures[measure.name]
    if found.significant:
        does = "costs" if found.difference > 0 else "saves"
        amount = f"{number(abs(found.difference))} {measure.unit} a {kind.name}"
        return f"{a} {does} {amount} against {b}, over {over}."
    others = []
    for other, gap in pooled.tested(Tested.FOR_VERDICT):
        if gap.significant:
            way = "better" if (gap.difference > 0) == other.higher_is_better else "worse"
            others.append(f"{way} in {other.label_for(kind)}")
    said = f"Cannot tell {a} from {b} in {measure.label_for(kind)}, over {over}"
    return f"{said}; but it is {in_series(others)}." if others else f"{said}."
