"""The table of measures. Results, comparisons, places and effects are all computed from it.

To add a figure, give `GameRow` a field and `MEASURES` a row. The terminal, the page, `compare` and
the exports then show it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from sixtries.formatting import Interval, dollars, number, number_range, percent, percent_range
from sixtries.game.kinds import KINDS, Position, Puzzle, Riddle, TaskKind, WholeGame
from sixtries.review.tables import GameRow
from sixtries.stats.forms import (
    AdjustedMean,
    Figure,
    Mean,
    MeanWithInterval,
    Ratio,
    Share,
    ShareEveryTime,
    ShareWithInterval,
)
from sixtries.stats.rungs import PlaceOnLadder, rung_name

Kind = type[TaskKind]
GRADED_KINDS = tuple(kind for kind in KINDS.values() if kind.is_graded)


class Unit(StrEnum):
    SHARE = "share"
    GUESSES = "guesses"
    SECONDS = "seconds"
    TOKENS = "tokens"
    DOLLARS = "dollars"
    RUNG = "rung"  # a place on the ladder of riddles, whose first rung is at 1

    @property
    def is_spent(self) -> bool:
        """Whether it counts what play costs. Such a figure is not shown where nobody has any."""
        return self in (Unit.SECONDS, Unit.TOKENS, Unit.DOLLARS)

    @property
    def needs_model(self) -> bool:
        return self in (Unit.TOKENS, Unit.DOLLARS)

    def written(self, value: float | None) -> str:
        if self is Unit.SHARE:
            return percent(value)
        if self is Unit.DOLLARS:
            return dollars(value)
        if self is Unit.TOKENS:
            return "unknown" if value is None else f"{value:,.0f}"
        if self is Unit.SECONDS:
            return number(value or None)  # a game that was not timed has exactly 0
        if self is Unit.RUNG and value is not None:
            return f"{rung_name(value)} ({number(value)})"
        return number(value)

    def written_range(self, interval: Interval | None) -> str:
        return percent_range(interval) if self is Unit.SHARE else number_range(interval)

    def written_gap(self, gap: float) -> str:
        return f"{gap:+.1%}" if self is Unit.SHARE else f"{gap:+.2f}"


class Over(Enum):
    """The games that a figure is made of."""

    PLAYED = auto()
    GRADED = auto()  # the played, less those that were shown wrong colours and so have no grades
    ENDED = auto()  # the errored too

    def among(self, rows: Sequence[GameRow]) -> Sequence[GameRow]:
        if self is Over.ENDED:
            return rows
        played = [row for row in rows if row.played]
        return played if self is Over.PLAYED else [row for row in played if not row.wrong_feedback]


class Shown(Enum):
    HEADLINE_AND_INTERVAL = auto()  # in every table
    HEADLINE = auto()
    PLAY = auto()  # in the fuller tables, among how well it played
    EFFORT = auto()  # in the fuller tables, among what that took
    DATA = auto()  # in JSON and CSV, and in a sentence where it matters


class Tested(Enum):
    NO = auto()  # `compare` sets the two figures side by side
    FOR_VERDICT = auto()  # a difference makes one player better
    FOR_REMARK = auto()


@dataclass(frozen=True, eq=False)
class Measure:
    """In its words, `{task}` stands for the name of the kind of task."""

    name: str  # in JSON
    label: str  # in a sentence
    heading: str  # over a column
    meaning: str
    form: Ratio
    unit: Unit
    higher_is_better: bool = False
    kinds: tuple[Kind, ...] = tuple(KINDS.values())
    over: Over = Over.PLAYED
    shown: Shown = Shown.EFFORT
    tested: Tested = Tested.NO
    needs_even_draw: bool = False  # it is unbiased only on a fair sample of the answers
    may_be_unproven: bool = False  # it is marked where the work limit left grades unproven
    goes_by_labels: bool = False  # it cannot be tested between games that were labelled differently
    interval_name: str = ""  # in JSON, if it is not the name with _ci

    def figure(self, rows: Sequence[GameRow], repeats: int = 1) -> Figure:
        return self.form.figure(self.over.among(rows), repeats)

    def merit(self, value: float | None) -> float:
        """Give what sorts the best figure first, and a missing one last."""
        if value is None:
            return math.inf
        return -value if self.higher_is_better else value

    def label_for(self, kind: Kind) -> str:
        return self.label.format(task=kind.name)

    def heading_for(self, kind: Kind) -> str:
        return self.heading.format(task=kind.name)

    def meaning_for(self, kind: Kind) -> str:
        return self.meaning.format(task=kind.name)


def _reasoning_tokens(row: GameRow) -> int | None:
    """A log that has only the sum of a game's tokens does not say how many were reasoning."""
    return row.reasoning_tokens if row.tokens == row.input_tokens + row.output_tokens else None


def _detail(name: str, meaning: str, form: Ratio, unit: Unit = Unit.GUESSES) -> Measure:
    """A figure of the engine's that no table has a column for."""
    words = name.replace("_", " ")
    return Measure(
        name,
        words,
        words,
        meaning,
        form,
        unit,
        kinds=GRADED_KINDS,
        over=Over.GRADED,
        shown=Shown.DATA,
    )


WIN_RATE = Measure(
    "win_rate",
    "win rate",
    "win rate",
    "The share of games that were won",
    ShareWithInterval(lambda row: row.won),
    Unit.SHARE,
    higher_is_better=True,
    kinds=(WholeGame,),
    shown=Shown.HEADLINE_AND_INTERVAL,
    tested=Tested.FOR_VERDICT,
)
WIN_RATE_IF_ERRORS_LOST = Measure(
    "win_rate_if_errors_lost",
    "win rate if errors lost",
    "at least",
    "The win rate if every errored game were a loss",
    Share(lambda row: row.won),
    Unit.SHARE,
    higher_is_better=True,
    kinds=(WholeGame,),
    over=Over.ENDED,
    shown=Shown.DATA,
)
PASS_K = Measure(
    "pass_k",
    "pass^k",
    "pass^k",
    "With k repeats, the share of tasks that were won every time",
    ShareEveryTime(lambda row: row.won),
    Unit.SHARE,
    higher_is_better=True,
    kinds=(WholeGame,),
    shown=Shown.PLAY,
)
SCORE = Measure(
    "mean_score",
    "score",
    "score",
    "Guesses used. A game that is not won counts the limit plus one",
    MeanWithInterval(lambda row: row.score, least=1, most=lambda row: row.allowed + 1),
    Unit.GUESSES,
    kinds=(WholeGame,),
    shown=Shown.HEADLINE,
    tested=Tested.FOR_VERDICT,
)
ADJUSTED_SCORE = Measure(
    "adjusted_score",
    "adjusted score",
    "adjusted",
    "Par plus loss: the score with the luck taken out",
    AdjustedMean(lambda row: row.adjusted_score),
    Unit.GUESSES,
    kinds=(WholeGame,),
    over=Over.GRADED,
    shown=Shown.HEADLINE_AND_INTERVAL,
    tested=Tested.FOR_VERDICT,
    needs_even_draw=True,
    may_be_unproven=True,
)
PAR = Measure(
    "par",
    "par",
    "par",
    "The mean score of perfect play",
    Mean(lambda row: row.par),
    Unit.GUESSES,
    kinds=(WholeGame,),
    over=Over.GRADED,
    shown=Shown.HEADLINE,
)
LOSS = Measure(
    "loss_per_game",
    "loss a {task}",
    "loss",
    "Guesses lost in a {task}, against perfect play",
    Mean(lambda row: row.loss),
    Unit.GUESSES,
    kinds=(WholeGame,),
    over=Over.GRADED,
    shown=Shown.PLAY,
    may_be_unproven=True,
)
LUCK = Measure(
    "luck_per_game",
    "luck a {task}",
    "luck",
    "Guesses that the colours saved in a {task}",
    MeanWithInterval(lambda row: row.luck, most=lambda row: row.allowed),
    Unit.GUESSES,
    kinds=(WholeGame,),
    over=Over.GRADED,
    shown=Shown.DATA,
    interval_name="luck_ci",
)
RUNG = Measure(
    "rung",
    "rung",
    "rung",
    "The hardest rung that it solves half the time, and its place on the ladder of eight",
    PlaceOnLadder(lambda row: row.solved),
    Unit.RUNG,
    higher_is_better=True,
    kinds=(Riddle,),
    shown=Shown.HEADLINE_AND_INTERVAL,
)
SOLVED_RATE = Measure(
    "solved_rate",
    "{task}s solved",
    "solved",
    "The share of {task}s that were solved",
    ShareWithInterval(lambda row: row.solved),
    Unit.SHARE,
    higher_is_better=True,
    kinds=(Puzzle, Position, Riddle),
    over=Over.GRADED,
    shown=Shown.HEADLINE_AND_INTERVAL,
    tested=Tested.FOR_VERDICT,
    goes_by_labels=True,
)
PUZZLE_LOSS = Measure(
    "mean_loss",
    "loss a {task}",
    "loss",
    "Guesses that the move loses. A {task} that gets no legal move loses as giving up does",
    MeanWithInterval(lambda row: row.loss, least=0.0, most=lambda row: row.guesses_left),
    Unit.GUESSES,
    kinds=(Puzzle, Position),
    over=Over.GRADED,
    shown=Shown.HEADLINE_AND_INTERVAL,
    tested=Tested.FOR_VERDICT,
    may_be_unproven=True,
)
BEST_MOVE_RATE = Measure(
    "best_move_rate",
    "best moves",
    "best",
    "The share of moves that are graded best",
    Ratio(lambda row: row.best_moves, lambda row: row.accepted),
    Unit.SHARE,
    higher_is_better=True,
    kinds=GRADED_KINDS,
    over=Over.GRADED,
    shown=Shown.PLAY,
)
LEGAL_RATE = Measure(
    "legal_rate",
    "legal guesses",
    "legal",
    "Accepted guesses among all attempts",
    Ratio(lambda row: row.accepted, lambda row: row.accepted + row.rejected),
    Unit.SHARE,
    higher_is_better=True,
    tested=Tested.FOR_REMARK,
)
CUT_OFF_RATE = Measure(
    "cut_off_rate",
    "{task}s cut off",
    "cut off",
    "The share of {task}s that were not solved after a reply ran into the token limit",
    Share(lambda row: "truncated" in row.faults and not row.solved),
    Unit.SHARE,
    kinds=(Riddle,),
)
TOKENS = Measure(
    "tokens_per_game",
    "tokens a {task}",
    "tokens a {task}",
    "Tokens in and out, in a {task}",
    Mean(lambda row: row.tokens),
    Unit.TOKENS,
)
REASONING_TOKENS = Measure(
    "reasoning_tokens_per_game",
    "reasoning tokens a {task}",
    "reasoning a {task}",
    "Tokens of reasoning in a {task}, which are among its tokens out",
    Mean(_reasoning_tokens),
    Unit.TOKENS,
)
COST = Measure(
    "cost_per_game",
    "cost a {task}",
    "cost a {task}",
    "US dollars a {task}",
    Mean(lambda row: row.cost),
    Unit.DOLLARS,
)
SECONDS = Measure(
    "seconds_per_game",
    "seconds a {task}",
    "seconds a {task}",
    "Wall time of a {task}, with the wait for others",
    Mean(lambda row: row.seconds),
    Unit.SECONDS,
)
EXACT_RATE = _detail(
    "exact_rate",
    "The share of moves whose grade is proven",
    Ratio(lambda row: row.exact_moves, lambda row: row.accepted),
    Unit.SHARE,
)
FAIR_LOSS = _detail(
    "fair_loss",
    "Guesses lost in a {task}, less what the labels excuse",
    Mean(lambda row: row.fair_loss),
)
# The parts of the loss. Each one's meaning ends the sentence "It loses so much ...".
STOPPING_LOSS = _detail("stopping_loss", "by stopping early", Mean(lambda row: row.forfeit_loss))
CAUSES = (
    _detail("logic_loss", "to slips of logic", Mean(lambda row: row.logic_loss)),
    _detail("off_list_loss", "to not knowing the answer list", Mean(lambda row: row.off_list_loss)),
    _detail("weak_loss", "to sound but weaker guesses", Mean(lambda row: row.weak_loss)),
    STOPPING_LOSS,
)

# In the order of every table's columns.
MEASURES = [
    WIN_RATE,
    WIN_RATE_IF_ERRORS_LOST,
    SCORE,
    ADJUSTED_SCORE,
    PAR,
    RUNG,
    SOLVED_RATE,
    PUZZLE_LOSS,
    LOSS,
    FAIR_LOSS,
    *CAUSES,
    LUCK,
    BEST_MOVE_RATE,
    EXACT_RATE,
    PASS_K,
    LEGAL_RATE,
    CUT_OFF_RATE,
    TOKENS,
    REASONING_TOKENS,
    COST,
    SECONDS,
]


class Scoring(NamedTuple):
    """The measures that sum up a kind of task."""

    verb: str  # what a player does who succeeds
    past: str
    success: Measure
    rankings: tuple[Measure, ...]  # a leaderboard goes by the first that every entry has
    loss: Measure  # it has no figure in a kind that is not graded
    note: str = ""  # under a leaderboard
    beside: tuple[Measure, ...] = ()  # figures of effort that its headline cannot be read without


SCORINGS: dict[Kind, Scoring] = {
    WholeGame: Scoring("win", "won", WIN_RATE, (ADJUSTED_SCORE, SCORE), LOSS),
    Puzzle: Scoring(
        "solve",
        "solved",
        SOLVED_RATE,
        (PUZZLE_LOSS,),
        PUZZLE_LOSS,
        "A puzzle is one move, and is solved by one that is graded good or best.",
    ),
    Position: Scoring(
        "solve",
        "solved",
        SOLVED_RATE,
        (PUZZLE_LOSS,),
        PUZZLE_LOSS,
        "A position is one move, and is solved by one that is graded good or best.",
    ),
    Riddle: Scoring(
        "solve",
        "solved",
        SOLVED_RATE,
        (RUNG, SOLVED_RATE),
        LOSS,
        "A riddle is solved by naming, at the first attempt, the one word that fits its rows.",
        (TOKENS, CUT_OFF_RATE),
    ),
}


def measures_of(kind: Kind, *shown: Shown) -> list[Measure]:
    """The measures of a kind of task: all, or those that are shown so."""
    return [each for each in MEASURES if kind in each.kinds and (not shown or each.shown in shown)]
