"""The effect of one factor of a study, such as the player, pooled over the other factors.

Two entries are matched if they differ in that factor alone. The games of all matched entries are
paired, and tested with the secret as the unit. So an interval says what other secrets would give,
and nothing of models or players that the study does not have.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from sixtries.errors import InputError
from sixtries.formatting import counted, in_series, in_words, number
from sixtries.players.presets import OPTIONS
from sixtries.stats.comparison import Comparison, compare_sides
from sixtries.stats.differences import Difference
from sixtries.stats.factors import FACTORS, MODEL_SETTINGS, Entrant, Study, Traits
from sixtries.stats.forms import grouped
from sixtries.stats.looks import Looks
from sixtries.stats.matching import Match, Matches, matches_by
from sixtries.stats.measures import SCORINGS, Measure, Tested, Unit
from sixtries.stats.sides import Side

MOST_MODELS = 6  # in a study of a factor; a run with more asks which of them is best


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
    measure: Measure  # the first of its kind's rankings that can be tested, or else its success
    pooled: Comparison
    parts: list[Part]
    notes: list[str]
    sentence: str
    leads: bool = False  # it is the question of its leaderboard, which tells it first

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
            "leads": self.leads,
        }


def effects_by(entrants: Sequence[Entrant], factor: str) -> list[Effect]:
    """An effect for each kind of task and each two values of the factor. None is an error."""
    by = factor.replace("-", "_")
    studies = [Study(own) for own in grouped(entrants, lambda each: each.side.kind).values()]
    if by in FACTORS:
        found = [each for study in studies for each in _effects(study, by, matches_by(study, by))]
        if found:
            return found
    varied = [name for name in FACTORS if any(matches_by(study, name) for study in studies)]
    cure = "compare two entries without --by"
    if varied:
        cure = f"try --by {' or '.join(varied).replace('_', '-')}"
    if by not in FACTORS:
        raise InputError(f"{factor!r} is no setting of a player or a model: {cure}")
    raise InputError(f"no two entries with a secret in common differ in {factor} alone: {cure}")


def pooled_effects(entrants: Sequence[Entrant]) -> list[Effect]:
    """The effects that a leaderboard of these entries shows, which are those of `effects_by`.

    The leaderboard itself sets models against each other, and players that use none. So their
    effects are left out unless there is more than one pair to pool.
    """
    study = Study(entrants)
    playing = study.having("player")
    models = {each.info.model for each in playing} - {None}
    found = {by: matches_by(study, by) for by in FACTORS}
    asked = [by for by in FACTORS if by != "model"] if 0 < len(models) <= MOST_MODELS else []
    covered = _sides_in(found[by] for by in asked)
    is_the_question = all(each.side in covered for each in playing)
    effects = []
    for by, matches in found.items():
        pools = any(len(each) > 1 for each in matches.values())
        if pools or (models and by != "model"):
            leads = is_the_question and by in asked
            effects += [replace(each, leads=leads) for each in _effects(study, by, matches)]
    return effects


def leading(effects: Sequence[Effect]) -> list[Effect]:
    """The effects that are their run's question, in the order in which to tell them.

    Factors keep their order, since each is corrected only within itself. Within one, the clearest
    effect comes first, and among equally clear ones the largest.
    """

    def order(effect: Effect) -> tuple[int, bool, float]:
        found = effect.pooled.measures[effect.measure.name]
        return FACTORS.index(effect.by), not found.significant, -abs(found.difference)

    return sorted((each for each in effects if each.leads), key=order)


def _sides_in(found: Iterable[Matches]) -> set[Side]:
    matches = (match for each in found for own in each.values() for match in own)
    return {entrant.side for match in matches for entrant in (match.a, match.b)}


def _effects(study: Study, by: str, matches: Matches) -> list[Effect]:
    sides = [
        (_pooled(a, [each.a.side for each in own]), _pooled(b, [each.b.side for each in own]))
        for (a, b), own in matches.items()
    ]
    matched = _sides_in([matches])
    alone = [each.side.name for each in study.entrants if each.side not in matched]
    left_out = [f"Left out, since no entry matches: {in_series(alone)}."] if alone else []
    return [
        _effect(study, by, pooled, own, left_out)
        for pooled, own in zip(compare_sides(sides, faults=False), matches.values(), strict=True)
    ]


def _pooled(name: str, sides: Sequence[Side]) -> Side:
    """One side of all the matches. A game pairs up only within its own match."""
    rows = [
        structs.replace(row, problem=f"{number} {row.problem}")
        for number, side in enumerate(sides)
        for row in side.rows
    ]
    margins = {side.margin for side in sides}
    return replace(
        sides[0],
        name=name,
        rows=rows,
        repeats=1,
        adjustable=all(side.adjustable for side in sides),
        looks=Looks.of(sides),
        margin=margins.pop() if len(margins) == 1 else None,
    )


def _effect(
    study: Study, by: str, pooled: Comparison, matches: Sequence[Match], left_out: list[str]
) -> Effect:
    scoring = SCORINGS[pooled.kind]
    offered = (*scoring.rankings, scoring.success)
    measure = next(each for each in offered if each.name in pooled.measures)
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
    scope = f", over {over}"
    if len(parts) == 1:
        scope = f", with {over}" if matches[0].a.info.model else ""
    sentence = _sentence(by, pooled, measure, scope)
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
    study: Study, by: str, matches: Sequence[Match], parts: Sequence[Part]
) -> Iterator[str]:
    if len({part.difference.difference > 0 for part in parts if part.difference.significant}) > 1:
        yield "The effect goes one way for some and the other way for others: read the parts."
    if by == "model":
        for name in MODEL_SETTINGS:
            a, b = study.value(matches[0].a, name), study.value(matches[0].b, name)
            if a != b:
                yield f"The two models also differ in {in_words(name)}: {a} and {b}."
    if by == "player":
        first = study.traits(matches[0].a, by), study.traits(matches[0].b, by)
        for name in OPTIONS:
            if first[0].get(name) != first[1].get(name):
                a, b = study.value(matches[0].a, name), study.value(matches[0].b, name)
                yield f"The two players also differ in {in_words(name)}: {a} and {b}."


def _sentence(by: str, pooled: Comparison, measure: Measure, scope: str) -> str:
    a, b, kind = _setting(by, pooled.a), _setting(by, pooled.b), pooled.kind
    found = pooled.measures[measure.name]
    if found.significant and measure.unit is Unit.SHARE:
        ours, theirs = measure.unit.written(found.a), measure.unit.written(found.b)
        does = f"{SCORINGS[kind].verb}s {ours} of the {kind.name}s"
        return f"{a} {does} against {theirs} for {b}{scope}."
    if found.significant:
        does = "costs" if found.difference > 0 else "saves"
        amount = f"{number(abs(found.difference))} {measure.unit} a {kind.name}"
        return f"{a} {does} {amount} against {b}{scope}."
    if pooled.verdict == "equal":
        return f"{a} and {b} are equal to within the run's margin{scope}."
    others = []
    for other, gap in pooled.tested(Tested.FOR_VERDICT):
        if gap.significant:
            way = "better" if (gap.difference > 0) == other.higher_is_better else "worse"
            others.append(f"{way} in {other.label_for(kind)}")
    said = f"Cannot tell {a} from {b} in {measure.label_for(kind)}{scope}"
    return f"{said}; but it is {in_series(others)}." if others else f"{said}."
