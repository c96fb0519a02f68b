"""Leaderboards: who stands where under one set of rules, and which places the games can back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from sixtries.models.protocol import NOTHING_USED
from sixtries.players.baselines import BASELINES
from sixtries.review.archive import Source
from sixtries.review.comparison import Comparison, Side, compare_sides
from sixtries.review.intervals import Interval, mean_interval
from sixtries.review.results import Result, cautions, luck_is_suspect
from sixtries.review.scorecard import Scorecard, in_fixed_order
from sixtries.review.tally import Tally, by_secret, ratio

REACH = 15  # places; entries further apart are not tested, so that the work stays linear
LEVELS = {"workflow": 0, "chat": 0, "router": 1, "explorer": 4}
TOOLSET_LEVELS = {"guess": 2, "keypad": 3}


@dataclass(frozen=True)
class Entrant:
    """An entry of one run, with its games by their numbers."""

    source: Source
    result: Result
    games: dict[int, Scorecard]

    @property
    def name(self) -> str:
        return self.source.entries[self.result.entry]

    @property
    def adjustable(self) -> bool:
        return self.source.folder.manifest.settings.drawn_evenly and not luck_is_suspect(
            self.result
        )


@dataclass(frozen=True)
class WorstMove:
    game: int
    turn: int
    loss: float


@dataclass(frozen=True, kw_only=True)
class Standing(Tally):
    """An entry's figures on one leaderboard. Those that say `per_game` are of played games."""

    entry: str
    player: str
    model: str | None
    level: int | None  # of autonomy
    baseline: bool
    assists: list[str]
    cautions: list[str]
    warnings: list[str]
    mean_score_ci: Interval | None
    tokens_per_game: float | None
    cost_per_game: float | None
    faults_per_game: dict[str, float]
    loss_by_turn: list[float]  # with `forfeit_loss` it adds up to `loss_per_game`
    forfeit_loss: float | None
    worst: WorstMove | None
    places: tuple[int, int] | None = None  # the first and last that it may hold
    tied_with: tuple[str, ...] = ()  # the entries that the games cannot put above or below it


@dataclass(frozen=True)
class Leaderboard:
    name: str
    variants: list[str]
    ranked_by: str  # adjusted_score, or mean_score if that is missing or untrusted for any entry
    par: float | None
    notes: list[str]
    standings: list[Standing]
    comparisons: list[Comparison]


class _Seat(NamedTuple):
    standing: Standing
    side: Side
    puzzles: frozenset[object]


def leaderboards(entrants: Sequence[Entrant]) -> list[Leaderboard]:
    """One for each mix of variants that a run played, then one for each variant.

    Entries meet only under the same rules, since scores under other rules do not mix.
    """
    mixes: defaultdict[tuple[tuple[str, str], ...], list[Entrant]] = defaultdict(list)
    for entrant in entrants:
        variants = entrant.source.folder.manifest.variants
        rules = [(name, info.words) for name, info in variants.items()]
        for mix in dict.fromkeys([tuple(sorted(rules)), *((each,) for each in rules)]):
            mixes[mix].append(entrant)
    ordered = sorted(mixes, key=lambda mix: len(mix) == 1)
    titles = Counter(map(_title, ordered))
    boards = []
    for mix in ordered:
        apart = f" ({mixes[mix][0].source.name})" if titles[_title(mix)] > 1 else ""
        boards.append(_leaderboard(_title(mix) + apart, [name for name, _ in mix], mixes[mix]))
    return boards


def _title(mix: Sequence[tuple[str, str]]) -> str:
    return mix[0][0] if len(mix) == 1 else f"All {len(mix)} variants"


def _leaderboard(name: str, variants: list[str], entrants: Sequence[Entrant]) -> Leaderboard:
    seats = [_seat(entrant, variants, alone=len(entrants) == 1) for entrant in entrants]
    idle = [seat.standing for seat in seats if not seat.puzzles]
    seats = [seat for seat in seats if seat.puzzles]
    graded = all(seat.standing.adjusted_score is not None for seat in seats)
    trusted = graded and all(seat.side.adjustable for seat in seats)
    measure = "adjusted_score" if trusted else "mean_score"
    seats.sort(key=lambda s: (getattr(s.standing, measure), -(s.standing.win_rate or 0)))
    pairs = [
        (upper.side, lower.side)
        for place, upper in enumerate(seats, 1)
        for lower in seats[place : place + REACH]
        if not upper.puzzles.isdisjoint(lower.puzzles)
    ]
    comparisons = list(compare_sides(pairs, faults=False))
    pars = [seat.standing.par for seat in seats if seat.standing.par is not None]
    return Leaderboard(
        name,
        variants,
        measure,
        pars[0] if pars and max(pars) - min(pars) < 0.005 else None,
        [*_notes(seats, len(variants), graded, trusted), *_upsets(comparisons)],
        [*_placed([seat.standing for seat in seats], comparisons), *idle],
        comparisons,
    )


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


def _notes(seats: Sequence[_Seat], variants: int, graded: bool, trusted: bool) -> Iterator[str]:
    if not graded:
        yield "Not every game is graded, so the order is by raw score. See sixtries grade."
    elif not trusted:
        yield "The adjusted score cannot be trusted for every entry, so the order is by raw score."
    if len({seat.puzzles for seat in seats}) > 1:
        yield (
            "The entries did not all play the same secrets. Each row is of its own games, and two "
            "entries are tested only on the secrets that both played."
        )
    if len({seat.side.limits for seat in seats}) > 1:
        yield "The runs differ in --max-rejections or --max-steps, which decide what is forfeited."
    if variants > 1:
        yield "These means are over different rules. Each variant has a leaderboard of its own."
    if any(seat.standing.unproven for seat in seats):
        yield "~ marks a figure with grades that the work limit left unproven."
    if len(seats) > REACH + 1:
        yield f"Entries more than {REACH} places apart were not tested against each other."


def _seat(entrant: Entrant, variants: Sequence[str], alone: bool) -> _Seat:
    result = entrant.result
    figures = result.variants[variants[0]] if len(variants) == 1 else result
    games = {
        n: card for n, card in entrant.games.items() if card.played and card.variant in variants
    }
    cards = in_fixed_order(games.values())
    marks = [card.marks for card in cards if card.marks and figures.par is not None]
    # A model that played through MCP made its calls elsewhere: what they used is unknown, not zero.
    metered = [] if result.model and not figures.calls else cards
    usage = sum((card.usage for card in metered), NOTHING_USED)
    # A lone entry with no grades has no other use for scipy, which is slow to load.
    scores = [] if alone and not marks else by_secret(cards, lambda card: card.score)
    standing = Standing(
        **{name: getattr(figures, name) for name in Tally.__dataclass_fields__},
        entry=entrant.name,
        player=result.player,
        model=result.model,
        level=_level(result),
        baseline=result.player in BASELINES and result.model is None,
        assists=result.assists,
        cautions=cautions(figures, result.assists),
        warnings=result.warnings,
        mean_score_ci=mean_interval(scores),
        tokens_per_game=ratio(usage.tokens, len(metered)),
        cost_per_game=None if usage.cost is None else ratio(usage.cost, len(metered)),
        faults_per_game={name: count / len(cards) for name, count in figures.faults.items()},
        loss_by_turn=list(map(fmean, zip_longest(*(m.losses for m in marks), fillvalue=0.0))),
        forfeit_loss=ratio(sum(m.loss - sum(m.losses) for m in marks), len(marks)),
        worst=_worst(games),
    )
    settings = entrant.source.folder.manifest.settings
    errored = [c for c in entrant.games.values() if not c.played and c.variant in variants]
    side = Side(
        entrant.name, cards + errored, settings.repeats, entrant.adjustable, settings.limits
    )
    return _Seat(standing, side, frozenset(card.puzzle for card in cards))


def _level(result: Result) -> int | None:
    """A preset's toolset can be changed, and then decides how much the model controls."""
    return LEVELS.get(result.player, TOOLSET_LEVELS.get(result.settings.get("toolset", "")))


def _worst(games: dict[int, Scorecard]) -> WorstMove | None:
    moves = (
        (loss, -number, turn)
        for number, card in games.items()
        for turn, loss in enumerate(card.marks.losses if card.marks else (), 1)
    )
    loss, number, turn = max(moves, default=(0.0, 0, 0))
    return WorstMove(-number, turn, loss) if loss > 0 else None
