"""The figures of a set of games. Rates and means are over those that were played.

The secret is the unit of each 95% interval: repeats on one secret are not independent.
"""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sixtries.formatting import Interval, in_series, number, number_range, percent, percent_range
from sixtries.game.board import Outcome
from sixtries.game.kinds import Theme
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.review.grades import Cause
from sixtries.review.seeing import Seeing
from sixtries.review.summary import GameSummary, GradeSummary
from sixtries.stats.intervals import mean_interval, wilson

T = TypeVar("T")

COLUMNS = ("games", "win rate", "95% CI", "score", "adjusted", "95% CI", "par")
PUZZLE_COLUMNS = ("puzzles", "solved", "95% CI", "loss", "95% CI")
CAUSES = {
    Cause.LOGIC: "to slips of logic",
    Cause.OFF_LIST: "to fitting words that are off the answer list",
    Cause.WEAK: "to sound guesses that told too little",
    Cause.STOPPING: "by stopping early",
}
_OF_WHOLE_GAMES = ("par", "luck_per_game", "luck_ci", "adjusted_score", "adjusted_score_ci")


@dataclass(frozen=True)
class PuzzleScore:
    """Of some puzzles. One that got no legal move is unsolved, and loses as giving up does."""

    puzzles: int
    solved: int
    solved_rate: float
    solved_ci: Interval
    mean_loss: float
    mean_loss_ci: Interval | None

    @classmethod
    def of(cls, graded: Sequence[GameSummary]) -> "PuzzleScore":
        solved = by_secret(graded, lambda game: bool(game.solved))
        losses = by_secret(graded, lambda game: game.grades.loss if game.grades else 0.0)
        count, interval = sum(map(sum, solved)), mean_interval(losses)
        return cls(
            len(graded),
            count,
            count / len(graded),
            wilson(solved),
            sum(map(sum, losses)) / len(graded),
            interval and (max(0.0, interval[0]), interval[1]),
        )

    def cells(self) -> list[str]:
        """As they stand under `PUZZLE_COLUMNS`."""
        share = percent(self.solved_rate), percent_range(self.solved_ci)
        return [
            f"{self.puzzles:,}",
            *share,
            number(self.mean_loss),
            number_range(self.mean_loss_ci),
        ]


@dataclass(frozen=True, kw_only=True)
class Metrics:
    """A figure is None if no game gives it. `planned` is the sum of the six counts after it.

    Puzzles give no win rate, score, par or luck: their figures are in `puzzles`.
    """

    planned: int
    won: int
    lost: int
    forfeited: int
    errored: int
    unplayed: int
    answered: int = 0  # puzzles whose move was made
    partial: bool
    win_rate: float | None
    win_rate_ci: Interval | None
    win_rate_if_errors_lost: float | None
    pass_k: float | None  # with repeats, the share of tasks that were won every time
    mean_score: float | None
    legal_rate: float | None
    distribution: dict[int, int]  # games won, by guesses used
    faults: dict[str, int]
    seconds_per_game: float | None
    calls: int
    input_tokens: int  # this and the next four count unfinished games as well
    output_tokens: int
    reasoning_tokens: int  # among the output
    cached_tokens: int  # among the input
    tokens: int | None  # in and out, of the played games; None if a game's are unknown
    cost: float | None
    seeing: Seeing | None = None  # if the board was shown as a picture
    # From the engine, once every played game is graded, but those that were shown wrong colours.
    par: float | None = None
    loss_per_game: float | None = None
    logic_loss: float | None = None  # this and the next three are its parts, by `Cause`
    off_list_loss: float | None = None
    weak_loss: float | None = None
    stopping_loss: float | None = None
    luck_per_game: float | None = None
    luck_ci: Interval | None = None
    adjusted_score: float | None = None
    adjusted_score_ci: Interval | None = None
    best_move_rate: float | None = None
    exact_rate: float | None = None  # the share of moves whose grade is proven
    puzzles: dict[str, PuzzleScore] | None = None  # "all", and each theme; empty until graded

    @property
    def played(self) -> int:
        return self.won + self.lost + self.forfeited + self.answered

    @property
    def unproven(self) -> str:
        """The mark of a figure that rests on grades which the work limit left unproven."""
        return "~" if self.exact_rate is not None and self.exact_rate < 1 else ""

    def causes(self) -> str:
        """Where the loss comes from, as in `0.31 to slips of logic and 0.12 to weak guesses`."""
        parts = sorted(((vars(self)[f"{cause}_loss"] or 0, said) for cause, said in CAUSES.items()))
        told = [f"{number(loss)} {said}" for loss, said in reversed(parts) if loss >= 0.005]
        return in_series(told) if told else ""

    def cells(self) -> list[str]:
        """The headline figures, as they stand under `COLUMNS`."""
        return [
            f"{self.played:,}",
            percent(self.win_rate),
            percent_range(self.win_rate_ci),
            number(self.mean_score),
            self.unproven + number(self.adjusted_score),
            number_range(self.adjusted_score_ci),
            number(self.par),
        ]


def metrics_of(
    summaries: Sequence[GameSummary], planned: int, repeats: int, unfinished: Iterable[Usage] = ()
) -> Metrics:
    played = [game for game in summaries if game.played]
    outcomes = Counter(game.outcome for game in summaries)
    games = [game for game in played if game.theme is None]
    tried = Counter(game.problem for game in games)
    missed = {game.problem for game in games if not game.won}
    whole = [problem not in missed for problem, count in tried.items() if count >= repeats > 1]
    graded = _graded([game for game in played if not game.misled])
    if puzzles := any(game.theme for game in summaries):
        graded = {k: v for k, v in graded.items() if k not in _OF_WHOLE_GAMES}
        graded["puzzles"] = _by_theme(played) if graded else {}
    accepted = sum(game.accepted for game in played)
    usage = sum([*(game.usage for game in played), *unfinished], NOTHING_USED)
    counts = [game.tokens for game in played]
    return Metrics(
        planned=planned,
        won=outcomes[Outcome.WON],
        lost=outcomes[Outcome.LOST],
        forfeited=outcomes[Outcome.FORFEITED],
        errored=outcomes[Outcome.ERRORED],
        unplayed=planned - len(summaries),
        answered=outcomes[Outcome.ANSWERED],
        partial=len(played) < planned,
        win_rate=ratio(outcomes[Outcome.WON], len(games)),
        win_rate_ci=wilson(by_secret(games, lambda game: game.won)) if games else None,
        win_rate_if_errors_lost=None if puzzles else ratio(outcomes[Outcome.WON], len(summaries)),
        pass_k=ratio(sum(whole), len(whole)),
        mean_score=ratio(sum(game.score for game in games), len(games)),
        legal_rate=ratio(accepted, accepted + sum(game.failed for game in played)),
        distribution=dict(sorted(Counter(game.score for game in played if game.won).items())),
        faults=dict(Counter(name for game in played for name in game.faults).most_common()),
        seconds_per_game=ratio(sum(game.seconds for game in played), len(played)),
        calls=sum(game.calls for game in played),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        reasoning_tokens=usage.reasoning_tokens,
        cached_tokens=usage.cached_tokens,
        tokens=None if None in counts else sum(filter(None, counts)),
        cost=usage.cost,
        seeing=Seeing.total(game.seeing for game in played),
        **graded,
    )


def _by_theme(graded: Sequence[GameSummary]) -> dict[str, PuzzleScore]:
    themes = {"all": graded} | {t.value: [g for g in graded if g.theme == t] for t in Theme}
    return {theme: PuzzleScore.of(own) for theme, own in themes.items() if own}


def _graded(played: Sequence[GameSummary]) -> dict[str, Any]:
    grades = [game.grades for game in played if game.grades]
    if not played or len(grades) < len(played):
        return {}

    def total(value: Callable[[GradeSummary], float]) -> float:
        return sum(map(value, grades))

    def interval(value: Callable[[GradeSummary], float]) -> Interval | None:
        return mean_interval(
            by_secret(played, lambda game: value(game.grades) if game.grades else 0)
        )

    moves, par = total(lambda each: each.moves), total(lambda each: each.par) / len(grades)
    # Par differs between variants, but their mix is planned, so that adds no uncertainty. Within
    # one it differs only by the opener that a task gives, which is drawn.
    variants = grouped(played, lambda game: game.variant)
    usual = {
        name: statistics.mean(g.grades.par for g in own if g.grades)
        for name, own in variants.items()
    }
    loss_ci = mean_interval(
        by_secret(
            played, lambda g: g.grades.loss + (g.grades.par - usual[g.variant]) if g.grades else 0
        )
    )
    drawn = len({each.par for each in grades}) > len(variants)
    parts = zip(Cause, zip(*(each.by_cause for each in grades), strict=True), strict=True)
    return {f"{cause}_loss": sum(losses) / len(grades) for cause, losses in parts} | {
        "par": par,
        "loss_per_game": total(lambda each: each.loss) / len(grades),
        "luck_per_game": total(lambda each: each.luck) / len(grades),
        "luck_ci": interval(lambda each: each.luck),
        "adjusted_score": total(lambda each: each.par + each.loss) / len(grades),
        "adjusted_score_ci": loss_ci
        and (par + (loss_ci[0] if drawn else max(0.0, loss_ci[0])), par + loss_ci[1]),
        "best_move_rate": ratio(total(lambda each: each.best_moves), moves),
        "exact_rate": ratio(total(lambda each: each.exact_moves), moves),
    }


def by_secret(summaries: Iterable[GameSummary], value: Callable[[GameSummary], T]) -> list[list[T]]:
    """Games on one secret go together, also under other rules: a hard word is hard in all."""
    return [list(map(value, own)) for own in grouped(summaries, lambda game: game.secret).values()]


def grouped(items: Iterable[T], key: Callable[[T], object]) -> dict[object, list[T]]:
    groups: dict[object, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
