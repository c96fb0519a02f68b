"""Leaderboards: who stands where under one set of rules, and which places the games can back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sixtries.records.entries import EntryInfo, Outside, Stage
from sixtries.review.tables import GameRow
from sixtries.stats.columns import worth_showing
from sixtries.stats.comparison import LOOKED_AGAIN, Comparison
from sixtries.stats.effects import Effect, pooled_effects
from sixtries.stats.entries import RunEntry
from sixtries.stats.factors import Entrant
from sixtries.stats.figures import Figures
from sixtries.stats.looks import Looks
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
from sixtries.stats.places import ENOUGH_TASKS, Place, Ranking, Relation, rank, reach
from sixtries.stats.results import cautions
from sixtries.stats.sides import LABELLED_APART, Side, labelled_alike
from sixtries.stats.titles import variant_titles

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
    place: Place | None = None  # a stage has none, nor has an entry with no figures

    @property
    def places(self) -> tuple[int, int] | None:
        """The first and the last place that it may hold."""
        return self.place.span if self.place else None

    @property
    def provisional(self) -> bool:
        return self.place is not None and self.place.provisional

    @property
    def model(self) -> str | None:
        return self.info.model

    @property
    def baseline(self) -> bool:
        return self.info.is_baseline

    @property
    def level(self) -> int | None:
        """Its level of autonomy. A preset's toolset can be changed, and then decides that."""
        if isinstance(self.info.origin, Outside):  # its loop is its own
            return None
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
            "provisional": self.provisional,
            "better_than": self.place.to(Relation.ABOVE) if self.place else [],
            "tied_with": self.place.tied_with if self.place else [],
            "equal_to": self.place.to(Relation.EQUAL) if self.place else [],
            "not_compared": self.place and self.place.not_compared,
        }


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    name: str  # a variant's id, where it is of one
    title: str  # for a reader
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

    def not_compared_with(self, standing: Standing) -> list[str]:
        """List the entries that this one was not tested against, from the top down."""
        if standing.place is None:
            return []
        tested = {standing.entry, *standing.place.relations}
        return [each.entry for each in self.standings if each.place and each.entry not in tested]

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
            "title": self.title,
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
    titles = variant_titles([entry.run for entry in entries])
    for kind in SCORINGS:
        own = [entry for entry in entries if entry.kind is kind]
        if own and kind.themes:
            variants = dict.fromkeys(name for each in own for name in each.result.by_variant)
            name = f"{kind.name.title()}s"
            boards.append(_leaderboard(name, name, list(variants), own))
        else:
            boards += _by_rules(own, titles)
    return boards


def _by_rules(entries: Sequence[RunEntry], titles: Mapping[str, str]) -> list[Leaderboard]:
    mixes: defaultdict[tuple[tuple[str, str], ...], list[RunEntry]] = defaultdict(list)
    for entry in entries:
        variants = entry.run.folder.manifest.variants
        rules = [(name, str(variants[name].game)) for name in entry.result.by_variant]
        for mix in dict.fromkeys([tuple(sorted(rules)), *((each,) for each in rules)]):
            mixes[mix].append(entry)
    ordered = sorted(mixes, key=lambda mix: len(mix) == 1)
    names = Counter(map(_name, ordered))
    boards = []
    for mix in ordered:
        name, own = _name(mix), mixes[mix]
        apart = f" ({own[0].run.name})" if names[name] > 1 else ""
        kind = own[0].kind
        tasks = "" if kind.has_luck else f"{kind.name.title()}s: "  # whole games need no such word
        title = tasks + titles.get(name, name) + apart
        boards.append(_leaderboard(tasks + name + apart, title, [each for each, _ in mix], own))
    return boards


def _name(mix: Sequence[tuple[str, str]]) -> str:
    return mix[0][0] if len(mix) == 1 else f"All {len(mix)} variants"


def _leaderboard(
    name: str, title: str, variants: list[str], entries: Sequence[RunEntry]
) -> Leaderboard:
    kind, scoring = entries[0].kind, SCORINGS[entries[0].kind]
    standings = [_standing(entry, variants) for entry in entries]
    ranked = [each for each in standings if each.figures.successes is not None]
    idle = [each for each in standings if each.figures.successes is None]
    measure = _ranking_measure(kind, ranked)
    pars = [par for par in (each.figures[PAR].value for each in ranked) if par is not None]
    board = Leaderboard(
        name=name,
        title=title,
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
    entrants = [
        Entrant(each.side, each.info, entry.run.name)
        for entry, each in zip(entries, standings, strict=True)
        if each.figures.successes is not None
    ]
    ranked.sort(
        key=lambda each: [m.merit(each.figures[m].value) for m in (measure, scoring.success)]
    )
    lacking = {each.entry for each in ranked if each.figures[measure].value is None}
    ranking = rank([each.side for each in ranked], lacking)
    by_entry = {each.entry: each for each in ranked}
    placed = [replace(by_entry[entry], place=place) for entry, place in ranking.places.items()]
    return replace(
        board,
        notes=[*_order_notes(board), *_notes(ranked), *_place_notes(ranking, kind, lacking)],
        standings=[*placed, *idle],
        comparisons=ranking.comparisons,
        effects=list(pooled_effects(entrants)),
    )


def _ranking_measure(kind: Kind, ranked: Sequence[Standing]) -> Measure:
    """Choose the first of a kind's rankings that every entry has.

    Themes differ in how hard they are, so there an entry that played only some decides nothing.
    """
    rankings, enough = SCORINGS[kind].rankings, any if kind.themes else all
    usable = (measure for measure in rankings if enough(_has(each, measure) for each in ranked))
    return next(usable, rankings[-1])


def _has(standing: Standing, measure: Measure) -> bool:
    trusted = standing.side.adjustable or not measure.needs_even_draw
    return trusted and standing.figures[measure].value is not None


def _place_notes(ranking: Ranking, kind: Kind, lacking: set[str]) -> Iterator[str]:
    entries = len(ranking.places)
    if reach(entries) < entries:
        yield (
            f"With so many entries, those over {reach(entries)} apart in their figures' order were "
            "not compared, and neither counts as better."
        )
    if lacking:
        yield (
            "An entry that did not play every rung is provisional: it stands only above those that "
            "it was shown to beat."
        )
    if any(place.provisional and name not in lacking for name, place in ranking.places.items()):
        yield (
            f"A provisional entry has under {ENOUGH_TASKS} different {kind.name}s and under half "
            "as many as another, so it stands only above those that it was shown to beat."
        )
    if any(each.looks is Looks.OTHER for each in ranking.comparisons):
        yield LOOKED_AGAIN
    for each in ranking.disputes:
        yield f"A test goes against the order, so the two share their places: {each.sentence}"


def _order_notes(board: Leaderboard) -> Iterator[str]:
    played = [each.figures for each in board.standings if each.figures.played]
    if board.scoring.note:
        yield board.scoring.note
    if not board.kind.is_graded:
        if board.ranked_by is not board.scoring.rankings[0]:
            yield "No entry played every rung, so the order is by the share solved."
    elif any(figures.awaits_grades for figures in played):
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
            "entries are compared only on the secrets that both played."
        )
    if len({each.side.limits for each in ranked}) > 1:
        yield "The runs differ in --max-rejections or --max-steps, which decide what is forfeited."
    if len({each.side.prompt_version for each in ranked} - {None}) > 1:
        yield "The entries read different versions of the prompts."
    if not labelled_alike(each.side for each in ranked):
        yield LABELLED_APART
    if any(each.figures.unproven for each in ranked):
        yield "~ marks a figure with grades that are estimates, which the work limit left unproven."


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
