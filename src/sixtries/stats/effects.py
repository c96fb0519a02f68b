"""The effect of one factor of a study, such as the player, pooled over the other factors.

Two entries are matched if they differ in that factor alone. The games of all matched entries are
paired, and tested with the secret as the unit. So an interval says what other secrets would give,
and nothing of models or players that the study does not have.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.formatting import counted, in_series, in_words, number
from sixtries.models.settings import SAMPLING
from sixtries.players.presets import OPTIONS, PRESETS, options_of
from sixtries.records.entries import EntryInfo
from sixtries.stats.comparison import PLAY, WORDS, Comparison, Side, compare_sides
from sixtries.stats.differences import Difference

MODEL_SETTINGS = (*SAMPLING, "extra_body")
MEASURES = ("mean_loss", "adjusted_score", "mean_score")  # the first is of puzzles
FACTORS = ("player", "model", *OPTIONS, *MODEL_SETTINGS)
# A manifest leaves these values out, or holds checksums where a name would be.
_USUAL = {"prompt": "default", "tools": "none", "shots": 0, "verbatim": False}
_UNSTORED = {"prompt_version": 1, "example": True}

Traits = dict[str, str]


class Entrant(NamedTuple):
    """An entry's games, with what its run's manifest says of it."""

    side: Side
    name: str  # in its run
    info: EntryInfo


@dataclass(frozen=True)
class Part:
    """Two matched entries, and the effect between them alone."""

    name: str  # what they share, such as their model
    a: str
    b: str
    difference: Difference


@dataclass(frozen=True)
class Effect:
    """What it does to the score to set the factor `by` to `a`, in place of `b`."""

    by: str
    a: str
    b: str
    over: str  # as in "3 models"
    measure: str  # the first of `MEASURES` that every matched entry has
    secrets: int
    games: int  # on each side
    measures: dict[str, Difference]
    tokens_per_game: tuple[float, float]
    cost_per_game: tuple[float | None, float | None]
    parts: list[Part]
    notes: list[str]
    sentence: str


class _Match(NamedTuple):
    shared: Traits
    a: Entrant
    b: Entrant


def effects_by(entrants: Sequence[Entrant], factor: str) -> list[Effect]:
    """One for each two values of the factor. It is an error if no entries can be matched."""
    by = factor.replace("-", "_")
    if len({game.theme is None for each in entrants for game in each.side.summaries}) > 1:
        raise InputError("puzzles are never pooled with whole games: compare each run by itself")
    if found := _effects(entrants, by, _matches(entrants, by) if by in FACTORS else {}):
        return found
    varied = [each.replace("_", "-") for each in FACTORS if _matches(entrants, each)]
    cure = f"try --by {' or '.join(varied)}" if varied else "compare two entries without --by"
    if by not in FACTORS:
        raise InputError(f"{factor!r} is no setting of a player or a model: {cure}")
    raise InputError(f"no two entries with a secret in common differ in {factor} alone: {cure}")


def pooled_effects(entrants: Sequence[Entrant]) -> Iterator[Effect]:
    """Those of each factor that has any to pool. Otherwise a plain comparison says as much."""
    for by in FACTORS:
        matches = _matches(entrants, by)
        if any(len(each) > 1 for each in matches.values()):
            yield from _effects(entrants, by, matches)


def _matches(entrants: Sequence[Entrant], by: str) -> dict[tuple[str, str], list[_Match]]:
    """For each two values of a factor, the entries that differ in it alone. The later is `a`."""
    taking = [each for each in _taking_part(entrants) if _has(each.info, by)]
    own = _set_by_the_model(taking) if by == "model" else []
    cells: defaultdict[tuple[tuple[str, str], ...], dict[str, Entrant]] = defaultdict(dict)
    seen: Counter[object] = Counter()
    for each in taking:
        value = _value(each, by)
        shared = tuple((k, v) for k, v in _traits(each, by).items() if k not in (by, *own))
        seen[shared, value] += 1  # two runs, or two servers, can have the same entry
        cells[*shared, ("copy", str(seen[shared, value]))][value] = each
    problems = {e.side.name: {g.problem for g in e.side.summaries if g.played} for e in taking}
    found = {
        (a, b): [
            _Match(dict(shared), cell[a], cell[b])
            for shared, cell in cells.items()
            if a in cell and b in cell and problems[cell[a].side.name] & problems[cell[b].side.name]
        ]
        for b, a in combinations(dict.fromkeys(_value(each, by) for each in taking), 2)
    }
    return {values: matches for values, matches in found.items() if matches}


def _taking_part(entrants: Sequence[Entrant]) -> list[Entrant]:
    """In a study of models, the baselines are only there for reference."""
    return [each for each in entrants if each.info.model] or list(entrants)


def _has(info: EntryInfo, by: str) -> bool:
    if by in OPTIONS:
        return info.player in PRESETS and by in options_of(info.player)
    return by == "player" or info.model is not None


def _changes(entrant: Entrant) -> Traits:
    """The settings in which a player departs from its preset. Its entry's name lists them."""
    label = entrant.name.partition(f"@{entrant.info.model}")[0]
    listed = label.split(",")[1:] if entrant.info.player in PRESETS else []
    return dict(sorted(each.partition("=")[::2] for each in listed))


def _traits(entrant: Entrant, by: str) -> Traits:
    """A label may stand for a model's setting, so such settings go by the model's real name."""
    info = entrant.info
    model = info.settings.get("model", info.model) if by in MODEL_SETTINGS else info.model
    sampling = {name: _shown(info.settings.get(name)) for name in MODEL_SETTINGS}
    return {"player": info.player, "model": model or "", **_changes(entrant), **sampling}


def _value(entrant: Entrant, by: str) -> str:
    usual = (_UNSTORED | entrant.info.settings | _USUAL).get(by)
    return _traits(entrant, by).get(by, _shown(usual))


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unset" if value is None else str(value)


def _set_by_the_model(entrants: Sequence[Entrant]) -> list[str]:
    """The settings that no model has two values of. They count as part of the model."""
    models = {each.info.model for each in entrants}
    return [
        name
        for name in MODEL_SETTINGS
        if len({(each.info.model, _value(each, name)) for each in entrants}) == len(models)
    ]


def _effects(
    entrants: Sequence[Entrant], by: str, matches: dict[tuple[str, str], list[_Match]]
) -> list[Effect]:
    sides = [
        (_pooled(a, [each.a.side for each in own]), _pooled(b, [each.b.side for each in own]))
        for (a, b), own in matches.items()
    ]
    matched = {e.side.name for own in matches.values() for m in own for e in (m.a, m.b)}
    alone = [each.side.name for each in _taking_part(entrants) if each.side.name not in matched]
    left_out = [f"Left out, since no entry matches: {in_series(alone)}."] if alone else []
    return [
        _effect(by, pooled, own, left_out)
        for pooled, own in zip(compare_sides(sides, faults=False), matches.values(), strict=True)
    ]


def _pooled(name: str, sides: Sequence[Side]) -> Side:
    """One side of all the matches. A game pairs up only within its own match."""
    games = [
        replace(game, problem=(number, *game.problem))
        for number, side in enumerate(sides)
        for game in side.summaries
    ]
    return Side(name, games, 1, all(side.adjustable for side in sides))


def _effect(by: str, pooled: Comparison, matches: Sequence[_Match], left_out: list[str]) -> Effect:
    measure = next(name for name in MEASURES if name in pooled.measures)
    names = dict.fromkeys(name for match in matches for name in match.shared)
    varied = [name for name in names if len({match.shared.get(name) for match in matches}) > 1]
    if "model" in varied:
        own = _set_by_the_model([match.a for match in matches])
        varied = [name for name in varied if name not in own]
    singly = compare_sides([(match.a.side, match.b.side) for match in matches], faults=False)
    parts = [
        Part(_named(match.shared, varied, by), each.a, each.b, each.measures[measure])
        for match, each in zip(matches, singly, strict=True)
    ]
    over = _over(varied, parts)
    notes = [note for each in singly for note in each.notes]
    return Effect(
        by=by,
        a=pooled.a,
        b=pooled.b,
        over=over,
        measure=measure,
        secrets=pooled.secrets,
        games=pooled.games,
        measures=pooled.measures,
        tokens_per_game=pooled.tokens_per_game,
        cost_per_game=pooled.cost_per_game,
        parts=parts,
        notes=list(dict.fromkeys([*_cautions(by, matches, parts), *notes, *left_out])),
        sentence=_sentence(by, pooled, measure, over),
    )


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


def _cautions(by: str, matches: Sequence[_Match], parts: Sequence[Part]) -> Iterator[str]:
    if len({part.difference.difference > 0 for part in parts if part.difference.significant}) > 1:
        yield "The effect goes one way for some and the other way for others: read the parts."
    if by == "model":
        for name in MODEL_SETTINGS:
            a, b = (_value(each, name) for each in (matches[0].a, matches[0].b))
            if a != b:
                yield f"The two models also differ in {in_words(name)}: {a} and {b}."


def _sentence(by: str, pooled: Comparison, measure: str, over: str) -> str:
    a, b = _setting(by, pooled.a), _setting(by, pooled.b)
    found = pooled.measures[measure]
    if found.significant:
        does = "costs" if found.difference > 0 else "saves"
        unit = "puzzle" if measure == "mean_loss" else "game"
        said = f"{a} {does} {number(abs(found.difference))} guesses a {unit} against {b}"
    else:
        said = f"Cannot tell {a} from {b} in {WORDS[measure]}"
    others = [
        f"{'better' if (each.difference > 0) == PLAY[name] else 'worse'} in {WORDS[name]}"
        for name, each in pooled.measures.items()
        if name in PLAY and each.significant and not found.significant
    ]
    return f"{said}, over {over}" + (f"; but it is {in_series(others)}." if others else ".")
