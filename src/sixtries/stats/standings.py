"""Leaderboards: who stands where under one set of rules, and which places the games can back."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from sixtries.formatting import Interval
from sixtries.game.splits import DRAWN
from sixtries.models.protocol import NOTHING_USED
from sixtries.players.baselines import BASELINES
from sixtries.records.manifest import ROLLOUTS
from sixtries.review.clue_faults import ClueFault
from sixtries.review.games import NamedRun
from sixtries.review.summary import GameSummary, in_fixed_order
from sixtries.stats.comparison import Comparison, Side, compare_sides
from sixtries.stats.effects import Effect, Entrant, pooled_effects
from sixtries.stats.intervals import mean_interval
from sixtries.stats.metrics import Metrics, by_secret, ratio
from sixtries.stats.results import Result, cautions, luck_is_suspect

REACH = 15  # places; entries further apart are not tested, so that the work stays linear
LEVELS = {"workflow": 0, "chat": 0, "router": 1, "explorer": 4}
TOOLSET_LEVELS = {"guess": 2, "keypad": 3}


@dataclass(frozen=True)
class RunEntry:
    """An entry of one run, with its games by their numbers."""

    run: NamedRun
    result: Result
    games: dict[int, GameSummary]

    @property
    def name(self) -> str:
        return self.run.entries[self.result.entry]

    @property
    def adjustable(self) -> bool:
        return self.run.folder.manifest.settings.split in DRAWN and not luck_is_suspect(self.result)

    def entrant(self, variants: Container[str] | None = None) -> Entrant:
        """As it enters a comparison, with its games of these variants, or of all."""
        manifest, name = self.run.folder.manifest, self.result.entry
        settings, info = manifest.settings, manifest.entries[name]
        games = (g for g in self.games.values() if variants is None or g.variant in variants)
        side = Side(
            self.name,
            in_fixed_order(games),
            settings.repeats,
            self.adjustable,
            settings.limits,
            info.prompt_version,
        )
        return Entrant(side, name, info)


@dataclass(frozen=True)
class WorstMove:
    game: int
    turn: int
    loss: float


@dataclass(frozen=True, kw_only=True)
class Standing(Metrics):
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
    faults_per_game: dict[str, float]  # clue faults are among them only if it is graded
    loss_by_turn: list[float]  # of its own guesses; but for lies, `forfeit_loss` is the rest
    forfeit_loss: float | None
    worst: WorstMove | None
    solved_rate: float | None = None  # this and the next three are of all its puzzles, once graded
    solved_rate_ci: Interval | None = None
    mean_loss: float | None = None
    mean_loss_ci: Interval | None = None
    places: tuple[int, int] | None = None  # the first and last that it may hold
    tied_with: tuple[str, ...] = ()  # the entries that the games cannot put above or below it


@dataclass(frozen=True)
class Leaderboard:
    name: str
    variants: list[str]
    # adjusted_score, or mean_score if that is missing or untrusted for any; for puzzles, mean_loss
    ranked_by: str
    par: float | None
    notes: list[str]
    standings: list[Standing]
    comparisons: list[Comparison]
    effects: list[Effect]
    stages: bool = False  # its entries are stages of training, in their order and with no places

    @property
    def of_puzzles(self) -> bool:
        return self.ranked_by == "mean_loss"

    @property
    def rate(self) -> str:
        """The field of a standing that holds its share of successes."""
        return "solved_rate" if self.of_puzzles else "win_rate"


class _Row(NamedTuple):
    standing: Standing
    entrant: Entrant
    problems: frozenset[object]

    @property
    def side(self) -> Side:
        return self.entrant.side

    @property
    def has_figures(self) -> bool:
        """Puzzles give none until they are graded."""
        return bool(self.problems) and self.standing.puzzles != {}


def leaderboards(entries: Sequence[RunEntry]) -> list[Leaderboard]:
    """One for each mix of variants that a run played, one for each variant, and one of puzzles.

    Entries meet only under the same rules, since scores under other rules do not mix.
    """
    mixes: defaultdict[tuple[tuple[str, str], ...], list[RunEntry]] = defaultdict(list)
    puzzled = [entry for entry in entries if entry.result.puzzles is not None]
    for entry in (each for each in entries if each.result.puzzles is None):
        variants = entry.run.folder.manifest.variants
        rules = [(name, info.words) for name, info in variants.items()]
        for mix in dict.fromkeys([tuple(sorted(rules)), *((each,) for each in rules)]):
            mixes[mix].append(entry)
    ordered = sorted(mixes, key=lambda mix: len(mix) == 1)
    titles = Counter(map(_title, ordered))
    boards = []
    for mix in ordered:
        apart = f" ({mixes[mix][0].run.name})" if titles[_title(mix)] > 1 else ""
        boards.append(_leaderboard(_title(mix) + apart, [name for name, _ in mix], mixes[mix]))
    if puzzled:
        names = dict.fromkeys(name for each in puzzled for name in each.result.variants)
        boards.append(_leaderboard("Puzzles", list(names), puzzled))
    return boards


def _title(mix: Sequence[tuple[str, str]]) -> str:
    return mix[0][0] if len(mix) == 1 else f"All {len(mix)} variants"


def _leaderboard(name: str, variants: list[str], entries: Sequence[RunEntry]) -> Leaderboard:
    rows = [_row(entry, variants, alone=len(entries) == 1) for entry in entries]
    puzzles = entries[0].result.puzzles is not None
    graded = all(row.standing.loss_per_game is not None for row in rows if row.problems)
    idle = [row.standing for row in rows if not row.has_figures]
    rows = [row for row in rows if row.has_figures]
    trusted = graded and all(row.side.adjustable for row in rows)
    measure = "mean_loss" if puzzles else "adjusted_score" if trusted else "mean_score"
    pars = [row.standing.par for row in rows if row.standing.par is not None]
    par = pars[0] if pars and max(pars) - min(pars) < 0.005 else None
    if all(entry.run.folder.manifest.settings.host == ROLLOUTS for entry in entries):
        notes = ["Stages need not share their secrets, so they are neither tested nor ranked."]
        standings = [*(row.standing for row in rows), *idle]
        return Leaderboard(name, variants, measure, par, notes, standings, [], [], stages=True)
    effects = list(pooled_effects([row.entrant for row in rows]))
    rows.sort(
        key=lambda s: (
            getattr(s.standing, measure),
            -(s.standing.win_rate or s.standing.solved_rate or 0),
        )
    )
    pairs = [
        (upper.side, lower.side)
        for place, upper in enumerate(rows, 1)
        for lower in rows[place : place + REACH]
        if not upper.problems.isdisjoint(lower.problems)
    ]
    comparisons = list(compare_sides(pairs, faults=False))
    return Leaderboard(
        name,
        variants,
        measure,
        par,
        [*_order_notes(measure, len(variants), graded), *_notes(rows), *_upsets(comparisons)],
        [*_placed([row.standing for row in rows], comparisons), *idle],
        comparisons,
        effects,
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


def _order_notes(measure: str, variants: int, graded: bool) -> Iterator[str]:
    if measure == "mean_loss":
        yield "A puzzle is one move, and is solved by one that is graded good or best."
        if not graded:
            yield "An entry has no figures until it is graded. See sixtries grade."
        return
    if not graded:
        yield "Not every game is graded, so the order is by raw score. See sixtries grade."
    elif measure == "mean_score":
        yield "The adjusted score cannot be trusted for every entry, so the order is by raw score."
    if variants > 1:
        yield "These means are over different rules. Each variant has a leaderboard of its own."


def _notes(rows: Sequence[_Row]) -> Iterator[str]:
    if len({row.problems for row in rows}) > 1:
        yield (
            "The entries did not all play the same secrets. Each row is of its own games, and two "
            "entries are tested only on the secrets that both played."
        )
    if len({row.side.limits for row in rows}) > 1:
        yield "The runs differ in --max-rejections or --max-steps, which decide what is forfeited."
    if len({row.side.prompt_version for row in rows} - {None}) > 1:
        yield "The entries read different versions of the prompts."
    if any(row.standing.unproven for row in rows):
        yield "~ marks a figure with grades that are estimates, which the work limit left unproven."
    if len(rows) > REACH + 1:
        yield f"Entries more than {REACH} places apart were not tested against each other."


def _row(entry: RunEntry, variants: Sequence[str], alone: bool) -> _Row:
    result = entry.result
    one_variant = len(variants) == 1 and result.puzzles is None
    figures = result.variants[variants[0]] if one_variant else result
    games = {n: game for n, game in entry.games.items() if game.played and game.variant in variants}
    summaries = in_fixed_order(games.values())
    grades = [
        game.grades for game in summaries if game.grades and figures.loss_per_game is not None
    ]
    # A model that played through MCP made its calls elsewhere: what they used is unknown, not zero.
    metered = [] if result.model and not figures.calls else summaries
    usage = sum((game.usage for game in metered), NOTHING_USED)
    tokens = None if result.model and not (figures.calls or figures.tokens) else figures.tokens
    # A lone entry with no grades has no other use for scipy, which is slow to load.
    scored = figures.mean_score is not None and bool(grades or not alone)
    scores = by_secret(summaries, lambda game: game.score) if scored else []
    interval = mean_interval(scores)  # which on a few games can reach past any possible score
    worst = max(rules.max_guesses for rules in entry.run.folder.manifest.variants.values())
    standing = Standing(
        **{name: getattr(figures, name) for name in Metrics.__dataclass_fields__},
        entry=entry.name,
        player=result.player,
        model=result.model,
        level=_level(result),
        baseline=result.player in BASELINES and result.model is None,
        assists=result.assists,
        cautions=cautions(figures, result.assists),
        warnings=result.warnings,
        mean_score_ci=interval and (max(1, interval[0]), min(worst + 1, interval[1])),
        tokens_per_game=None if tokens is None else ratio(tokens, len(summaries)),
        cost_per_game=None if usage.cost is None else ratio(usage.cost, len(metered)),
        faults_per_game=_faults_per_game(figures, len(grades)),
        loss_by_turn=list(map(fmean, zip_longest(*(m.losses for m in grades), fillvalue=0.0))),
        forfeit_loss=figures.stopping_loss,
        worst=_worst(games),
    )
    if solved := (figures.puzzles or {}).get("all"):
        standing = replace(
            standing,
            solved_rate=solved.solved_rate,
            solved_rate_ci=solved.solved_ci,
            mean_loss=solved.mean_loss,
            mean_loss_ci=solved.mean_loss_ci,
        )
    return _Row(standing, entry.entrant(variants), frozenset(game.problem for game in summaries))


def _faults_per_game(figures: Metrics, graded: int) -> dict[str, float]:
    """Only grading finds clue faults, so their rates are of the graded games, or not given."""
    games = dict.fromkeys(figures.faults, figures.played) | dict.fromkeys(ClueFault, graded)
    return {name: count / games[name] for name, count in figures.faults.items() if games[name]}


def _level(result: Result) -> int | None:
    """A preset's toolset can be changed, and then decides how much the model controls."""
    return LEVELS.get(result.player, TOOLSET_LEVELS.get(result.settings.get("toolset", "")))


def _worst(games: dict[int, GameSummary]) -> WorstMove | None:
    moves = (
        (loss, -number, game.given + turn)
        for number, game in games.items()
        for turn, loss in enumerate(game.grades.losses if game.grades else (), 1)
    )
    loss, number, turn = max(moves, default=(0.0, 0, 0))
    return WorstMove(-number, turn, loss) if loss > 0 else None
