"""The figures of a set of games, which are all of one kind."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean
from typing import Any

from sixtries.formatting import Interval, in_series, number
from sixtries.game.board import Outcome
from sixtries.game.kinds import Puzzle, Riddle
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.review.clue_faults import ClueFault
from sixtries.review.seeing import Seeing
from sixtries.review.tables import GameRow
from sixtries.stats.forms import Figure, grouped
from sixtries.stats.measures import (
    CAUSES,
    COST,
    CUT_OFF_RATE,
    EXACT_RATE,
    LOSS,
    MEASURES,
    PUZZLE_LOSS,
    REASONING_TOKENS,
    RUNG,
    SCORINGS,
    SOLVED_RATE,
    TOKENS,
    Kind,
    Measure,
    Over,
    Scoring,
    measures_of,
)
from sixtries.stats.rungs import rung_name


@dataclass(frozen=True, kw_only=True)
class Figures:
    """`figures[measure]` is that measure's figure. The rest are counts."""

    kind: Kind
    planned: int
    outcomes: Counter[Outcome]
    measured: dict[str, Figure]  # by the names of the measures
    graded: int  # games. It is 0 until all are, but those that were shown wrong colours
    misled: int  # played games that were shown wrong colours
    distribution: dict[int, int]  # games won, by guesses used
    faults: dict[str, int]
    loss_by_turn: list[float]  # of the player's own guesses
    has_model: bool
    calls: int
    usage: Usage  # of unfinished games too
    tokens: int | None  # in and out, of the played games; None if a game's are unknown
    seeing: Seeing | None  # if the board was shown as a picture
    themes: dict[str, "Figures"]

    def __getitem__(self, measure: Measure) -> Figure:
        return self.measured.get(measure.name, Figure())

    @property
    def scoring(self) -> Scoring:
        return SCORINGS[self.kind]

    @property
    def errored(self) -> int:
        return self.outcomes[Outcome.ERRORED]

    @property
    def played(self) -> int:
        return self.outcomes.total() - self.errored

    @property
    def unplayed(self) -> int:
        return self.planned - self.outcomes.total()

    @property
    def partial(self) -> bool:
        return self.played < self.planned

    @property
    def successes(self) -> int | None:
        """The games that were won, or the like. It is None while only the engine can tell."""
        share = self[self.scoring.success].value
        return None if share is None else round(share * self.played)

    @property
    def awaits_grades(self) -> bool:
        """Whether it has games, and nothing can be said of them until they are graded."""
        return self.played > 0 and self.successes is None

    @property
    def always_misled(self) -> bool:
        """Whether every game that it played was shown wrong colours, so that none can be graded."""
        return 0 < self.played == self.misled

    @property
    def unproven(self) -> bool:
        """Whether it rests on grades that the work limit left unproven."""
        return self[EXACT_RATE].value not in (None, 1)

    @property
    def faults_per_game(self) -> dict[str, float]:
        """Only grading finds clue faults, so their rates are of the graded games, or not given."""
        games = dict.fromkeys(self.faults, self.played) | dict.fromkeys(ClueFault, self.graded)
        return {name: count / games[name] for name, count in self.faults.items() if games[name]}

    def written(self, measure: Measure) -> str:
        """A figure as a table shows it. With no model, nothing was spent on one."""
        value = self[measure].value
        if measure.unit.needs_model and not (self.has_model and self.played):
            return "-"
        mark = "~" if measure.may_be_unproven and self.unproven and value is not None else ""
        return mark + measure.unit.written(value)

    def causes(self) -> str:
        """Where the loss comes from, as in `0.31 to slips of logic and 0.12 by stopping early`."""
        parts = sorted(((self[cause].value or 0, cause.meaning) for cause in CAUSES), reverse=True)
        # Only the grades of an older release leave the corrections under lies out of the causes.
        rest = (self[self.scoring.loss].value or 0) - sum(loss for loss, _ in parts)
        parts.append((rest, "in corrections of estimates"))
        return in_series([f"{number(loss)} {said}" for loss, said in parts if abs(loss) >= 0.005])

    def fields(self) -> dict[str, Any]:
        """Its fields in JSON. Every measure has one, which is null for another kind of task."""
        found: dict[str, Any] = {"kind": self.kind.name, "planned": self.planned}
        found |= {outcome.value: self.outcomes[outcome] for outcome in Outcome}
        found |= {"unplayed": self.unplayed, "played": self.played, "partial": self.partial}
        for measure in MEASURES:
            found[measure.name] = self[measure].value
            if measure.form.has_interval:
                found[measure.interval_name or f"{measure.name}_ci"] = self[measure].interval
        found[LOSS.name] = self[self.scoring.loss].value
        return found | {
            "distribution": self.distribution,
            "faults": self.faults,
            "calls": self.calls,
            "input_tokens": self.usage.input_tokens,
            "output_tokens": self.usage.output_tokens,
            "reasoning_tokens": self.usage.reasoning_tokens,
            "cached_tokens": self.usage.cached_tokens,
            "tokens": self.tokens,
            "cost": self.usage.cost,
            "seeing": self.seeing,
            "puzzles": _puzzle_scores(self) if self.kind is Puzzle else None,
            "rung_name": rung_name(self[RUNG].value),
            "rungs": _rung_scores(self) if self.kind is Riddle else None,
        }


def figures_of(
    kind: Kind,
    rows: Sequence[GameRow],
    planned: int = 0,
    repeats: int = 1,
    unfinished: Iterable[Usage] = (),
    *,
    by_theme: bool = True,
) -> Figures:
    """Sum up these games. `unfinished` is what was spent beside the played ones."""
    games = {over: over.among(rows) for over in Over}
    played = games[Over.PLAYED]
    measured = {
        each.name: each.form.figure(games[each.over], repeats) for each in measures_of(kind)
    }
    all_graded = kind.is_graded and measured[SCORINGS[kind].loss.name].value is not None
    graded = [row for row in played if row.loss is not None] if all_graded else []
    tokens = [row.tokens for row in played if row.tokens is not None]
    wins = Counter(row.accepted for row in played if row.won and row.score is not None)
    is_judged = bool(graded) or not kind.is_graded
    themes = grouped(played, lambda row: row.theme) if by_theme and is_judged else {}
    return Figures(
        kind=kind,
        planned=max(planned, len(rows)),
        outcomes=Counter(row.outcome for row in rows),
        measured=measured,
        graded=len(graded),
        misled=len(played) - len(games[Over.GRADED]),
        distribution=dict(sorted(wins.items())),
        faults=dict(Counter(name for row in played for name in row.faults).most_common()),
        loss_by_turn=list(map(fmean, zip_longest(*(row.losses for row in graded), fillvalue=0.0))),
        has_model=any(row.model or row.calls or row.tokens for row in rows),
        calls=sum(row.calls for row in played),
        usage=NOTHING_USED.plus_all([*(row.usage for row in played), *unfinished]),
        tokens=sum(tokens) if len(tokens) == len(played) else None,
        seeing=Seeing.total(row.seeing for row in played),
        themes={
            theme: figures_of(kind, themes[theme], by_theme=False)
            for theme in kind.themes
            if theme in themes
        },
    )


@dataclass(frozen=True)
class PuzzleScore:
    """Some puzzles' figures, as JSON has them under `puzzles`."""

    puzzles: int
    solved: int | None
    solved_rate: float | None
    solved_ci: Interval | None
    mean_loss: float | None
    mean_loss_ci: Interval | None


def _puzzle_scores(figures: Figures) -> dict[str, PuzzleScore]:
    """Those of all the puzzles and of each theme, once they are graded."""
    parts = {"all": figures, **figures.themes} if figures.graded else {}
    return {
        name: PuzzleScore(own.played, own.successes, *own[SOLVED_RATE], *own[PUZZLE_LOSS])
        for name, own in parts.items()
    }


@dataclass(frozen=True)
class RungScore:
    """One rung's figures, as JSON has them under `rungs`."""

    riddles: int
    solved: int | None
    solved_rate: float | None
    solved_ci: Interval | None
    cut_off_rate: float | None
    tokens_per_game: float | None
    reasoning_tokens_per_game: float | None
    cost_per_game: float | None


def _rung_scores(figures: Figures) -> dict[str, RungScore]:
    return {
        name: RungScore(
            riddles=own.played,
            solved=own.successes,
            solved_rate=own[SOLVED_RATE].value,
            solved_ci=own[SOLVED_RATE].interval,
            cut_off_rate=own[CUT_OFF_RATE].value,
            tokens_per_game=own[TOKENS].value,
            reasoning_tokens_per_game=own[REASONING_TOKENS].value,
            cost_per_game=own[COST].value,
        )
        for name, own in figures.themes.items()
    }
