"""Leaderboards: who stands where under one set of rules, and which places the games can back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sixtries.players.baselines import BASELINES
from sixtries.records.entries import EntryInfo, Stage
from sixtries.review.tables import GameRow
from sixtries.stats.columns import worth_showing
from sixtries.stats.comparison import Comparison, compare_sides
from sixtries.stats.effects import Effect, pooled_effects
from sixtries.stats.entries import RunEntry
from sixtries.stats.factors import Entrant
from sixtries.stats.figures import Figures
from sixtries.stats.measures import (
    PAR,
    SCORINGS,
    STOPPING_LOSS,
    Kind,
    Measure,
    Scoring,
    Shown,
    measures_of,
)
from sixtries.stats.results import cautions
from sixtries.stats.sides import LABELLED_APART, Side, labelled_alike

REACH = 15  # places; entries further apart are not tested, so that the work stays linear
LEVELS = {"workflow": 0, "chat": 0, "router": 1, "explorer": 4}
TOOLSET_LEVELS = {"guess": 2, "keypad": 3}


@dataclass(frozen=True)
class WorstMove:
    game: int
    task: str
    repeat: int
    turn: int
    loss: float


@dataclass(frozen=True, kw_only=True)
class Standing:
    """An entry on one leaderboard."""

    entry: str
    info: EntryInfo
    figures: Figures
    side: Side
    warnings: list[str]
    worst: WorstMove | None
    places: tuple[int, int] | None = None  # the first and last that it may hold
    tied_with: tuple[str, ...] = ()  # the entries that the games cannot put above or below it

    @property
    def model(self) -> str | None:
        return self.info.model

    @property
    def baseline(self) -> bool:
        return self.info.player in BASELINES and self.info.model is None

    @property
    def level(self) -> int | None:
        """Its level of autonomy. A preset's toolset can be changed, and then decides that."""
        by_toolset = TOOLSET_LEVELS.get(self.info.settings.get("toolset", ""))
        return LEVELS.get(self.info.player, by_toolset)

    @property
    def stage(self) -> Stage | None:
        return self.info.origin if isinstance(self.info.origin, Stage) else None

    @property
    def cautions(self) -> list[str]:
        return cautions(self.figures, self.info)

    def fields(self) -> dict[str, Any]:
        return self.figures.fields() | {
            "entry": self.entry,
            "player": self.info.player,
            "model": self.model,
            "level": self.level,
            "baseline": self.baseline,
            "stage": self.stage and self.stage.name,
            "series": self.stage and self.stage.series,
            "assists": self.info.assists,
            "cautions": self.cautions,
            "warnings": self.warnings,
            "faults_per_game": self.figures.faults_per_game,
            "loss_by_turn": self.figures.loss_by_turn,
            "forfeit_loss": self.figures[STOPPING_LOSS].value,  # as a game's row calls it
            "worst": self.worst,
            "places": self.places,
            "tied_with": self.tied_with,
        }


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    name: str
    kind: Kind
    variants: list[str]
    ranked_by: Measure
    par: float | None
    notes: list[str]
    standings: list[Standing]
    comparisons: Sequence[Comparison] = ()
    effects: Sequence[Effect] = ()
    stages: bool = False  # its entries are stages of training, in their order and with no places

    @property
    def scoring(self) -> Scoring:
        return SCORINGS[self.kind]

    @property
    def measures(self) -> list[Measure]:
        """Those that have a column of their own, and that any of its entries has a figure for."""
        shown = (each for each in measures_of(self.kind) if each.shown is not Shown.DATA)
        return worth_showing(shown, [each.figures for each in self.standings])

    def fields(self) -> dict[str, Any]:
        measures = {
            each.name: {
                "label": each.label_for(self.kind),
                "meaning": each.meaning_for(self.kind),
                "unit": each.unit,
                "higher_is_better": each.higher_is_better,
            }
            for each in self.measures
        }
        return {
            "name": self.name,
            "kind": self.kind.name,
            "variants": self.variants,
            "ranked_by": self.ranked_by.name,
            "success": self.scoring.success.name,
            "measures": measures,
            "par": self.par,
            "notes": self.notes,
            "standings": [each.fields() for each in self.standings],
            "comparisons": [each.fields() for each in self.comparisons],
            "effects": [each.fields() for each in self.effects],
            "stages": self.stages,
        }


def leaderboards(entries: Sequence[RunEntry]) -> list[Leaderboard]:
    """The leaderboards of these entries, on which they meet only under the same rules.

    A kind of task that has themes gets one. Any other gets one for each mix of variants that a run
    played, and one for each variant.
    """
    boards = []
    for kind in SCORINGS:
        own = [entry for entry in entries if entry.kind is kind]
        if own and kind.themes:
            variants = dict.fromkeys(name for each in own for name in each.result.by_variant)
            boards.append(_leaderboard(f"{kind.name.title()}s", list(variants), own))
        else:
            boards += _by_rules(own)
    return boards


def _by_rules(entries: Sequence[RunEntry]) -> list[Leaderboard]:
    mixes: defaultdict[tuple[tuple[str, str], ...], list[RunEntry]] = defaultdict(list)
    for entry in entries:
        variants = entry.run.folder.manifest.variants
        rules = [(name, str(variants[name].game)) for name in entry.result.by_variant]
        for mix in dict.fromkeys([tuple(sorted(rules)), *((each,) for each in rules)]):
            mixes[mix].append(entry)
    ordered = sorted(mixes, key=lambda mix: len(mix) == 1)
    titles = Counter(map(_title, ordered))
    boards = []
    for mix in ordered:
        apart = f" ({mixes[mix][0].run.name})" if titles[_title(mix)] > 1 else ""
        kind = mixes[mix][0].kind
        tasks = "" if kind.has_luck else f"{kind.name.title()}s: "  # whole games need no such word
        title = tasks + _title(mix) + apart
        boards.append(_leaderboard(title, [name for name, _ in mix], mixes[mix]))
    return boards


def _title(mix: Sequence[tuple[str, str]]) -> str:
    return mix[0][0] if len(mix) == 1 else f"All {len(mix)} variants"


def _leaderboard(name: str, variants: list[str], entries: Sequence[RunEntry]) -> Leaderboard:
    kind, scoring = entries[0].kind, SCORINGS[entries[0].kind]
    standings = [_standing(entry, variants) for entry in entries]
    ranked = [each for each in standings if each.figures.successes is not None]
    idle = [each for each in standings if each.figures.successes is None]
    usable = (measure for measure in scoring.rankings if all(_has(s, measure) for s in ranked))
    measure = next(usable)
    pars = [par for par in (each.figures[PAR].value for each in ranked) if par is not None]
    board = Leaderboard(
        name=name,
        kind=kind,
        variants=variants,
        ranked_by=measure,
        par=pars[0] if pars and max(pars) - min(pars) < 0.005 else None,
        notes=["Stages need not share their secrets, so they are neither tested nor ranked."],
        standings=[*ranked, *idle],
        stages=all(each.stage for each in standings),
    )
    if board.stages:
        return board
    effects = list(pooled_effects([Entrant(each.side, each.info) for each in ranked]))
    ranked.sort(key=lambda each: (_merit(each, measure), _merit(each, scoring.success)))
    pairs = [
        (upper.side, lower.side)
        for place, upper in enumerate(ranked, 1)
        for lower in ranked[place : place + REACH]
        if upper.side.meets(lower.side)
    ]
    comparisons = compare_sides(pairs, faults=False)
    return replace(
        board,
        notes=[*_order_notes(board), *_notes(ranked), *_upsets(comparisons)],
        standings=[*_placed(ranked, comparisons), *idle],
        comparisons=comparisons,
        effects=effects,
    )


def _has(standing: Standing, measure: Measure) -> bool:
    trusted = standing.side.adjustable or not measure.needs_even_draw
    return trusted and standing.figures[measure].value is not None


def _merit(standing: Standing, measure: Measure) -> float:
    """A figure by which the best sorts first."""
    value = standing.figures[measure].value or 0.0
    return -value if measure.higher_is_better else value


def _placed(ranked: Sequence[Standing], comparisons: Sequence[Comparison]) -> Iterator[Standing]:
    """Only a test that finds the upper entry better sets two entries apart."""
    apart = {frozenset((each.a, each.b)) for each in comparisons if each.verdict == "better"}
    for index, standing in enumerate(ranked):
        near = range(max(0, index - REACH), min(len(ranked), index + REACH + 1))
        tied = [n for n in near if frozenset((standing.entry, ranked[n].entry)) not in apart]
        # It stands below all that are found better, and above all that are found worse.
        first = index + 1 - sum(n < index for n in tied)
        others = tuple(ranked[n].entry for n in tied if n != index)
        yield replace(standing, places=(first, first + len(others)), tied_with=others)


def _upsets(comparisons: Sequence[Comparison]) -> Iterator[str]:
    for each in comparisons:
        if each.verdict in ("worse", "mixed"):
            yield f"A test goes against the order, so the two share their places: {each.sentence}"


def _order_notes(board: Leaderboard) -> Iterator[str]:
    played = [each.figures for each in board.standings if each.figures.played]
    if board.scoring.note:
        yield board.scoring.note
    if any(figures.awaits_grades for figures in played):
        yield "An entry has no figures until it is graded. See sixtries grade."
    elif not all(figures.graded or figures.always_misled for figures in played):
        yield "Not every game is graded, so the order is by raw score. See sixtries grade."
    elif any(figures.always_misled for figures in played):
        yield "Games in wrong colours cannot be graded, so the order is by raw score."
    elif board.ranked_by is not board.scoring.rankings[0]:
        yield "The adjusted score cannot be trusted for every entry, so the order is by raw score."
    if len(board.variants) > 1 and not board.kind.themes:
        yield "These means are over different rules. Each variant has a leaderboard of its own."


def _notes(ranked: Sequence[Standing]) -> Iterator[str]:
    if len({each.side.problems for each in ranked}) > 1:
        yield (
            "The entries did not all play the same secrets. Each row is of its own games, and two "
            "entries are tested only on the secrets that both played."
        )
    if len({each.side.limits for each in ranked}) > 1:
        yield "The runs differ in --max-rejections or --max-steps, which decide what is forfeited."
    if len({each.side.prompt_version for each in ranked} - {None}) > 1:
        yield "The entries read different versions of the prompts."
    if not labelled_alike(each.side for each in ranked):
        yield LABELLED_APART
    if any(each.figures.unproven for each in ranked):
        yield "~ marks a figure with grades that are estimates, which the work limit left unproven."
    if len(ranked) > REACH + 1:
        yield f"Entries more than {REACH} places apart were not tested against each other."


def _standing(entry: RunEntry, variants: Sequence[str]) -> Standing:
    result, side = entry.result, entry.side(variants)
    one_of_several = len(variants) == 1 and not entry.kind.themes
    return Standing(
        entry=entry.name,
        info=entry.info,
        figures=result.by_variant[variants[0]] if one_of_several else result.figures,
        side=side,
        warnings=result.warnings,
        worst=_worst(side.rows),
    )


def _worst(rows: Sequence[GameRow]) -> WorstMove | None:
    """The move of the greatest fair loss, and among equals the one of the earliest game."""
    row = max(rows, key=lambda row: (row.worst_loss or 0, -row.game), default=None)
    if row is None or row.worst_turn is None or row.worst_loss is None:
        return None
    return WorstMove(row.game, row.task, row.repeat, row.worst_turn, row.worst_loss)
