"""The figures of a set of games. Rates and means are over those that were played."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sixtries.game.board import Outcome
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.review.figures import number, number_range, percent, percent_range
from sixtries.review.intervals import Interval, mean_interval, wilson
from sixtries.review.scorecard import Marks, Scorecard

T = TypeVar("T")

COLUMNS = ("games", "win rate", "95% CI", "score", "adjusted", "95% CI", "par")


@dataclass(frozen=True, kw_only=True)
class Tally:
    """A figure is None if no game gives it. `planned` is the sum of the five counts after it."""

    planned: int
    won: int
    lost: int
    forfeited: int
    errored: int
    unplayed: int
    partial: bool
    win_rate: float | None
    win_rate_ci: Interval | None
    pass_k: float | None  # with repeats, the share of tasks that were won every time
    mean_score: float | None
    legal_rate: float | None
    distribution: dict[int, int]  # games won, by guesses used
    faults: dict[str, int]
    seconds_per_game: float | None
    calls: int
    input_tokens: int  # this and the next two count unfinished games as well
    output_tokens: int
    cost: float | None
    # From the engine, once every played game is graded.
    par: float | None = None
    loss_per_game: float | None = None
    luck_per_game: float | None = None
    luck_ci: Interval | None = None
    adjusted_score: float | None = None
    adjusted_score_ci: Interval | None = None
    best_move_rate: float | None = None
    exact_rate: float | None = None  # the share of moves whose grade is proven

    @property
    def played(self) -> int:
        return self.won + self.lost + self.forfeited

    @property
    def unproven(self) -> str:
        """The mark of a figure that rests on grades which the work limit left unproven."""
        return "~" if self.exact_rate is not None and self.exact_rate < 1 else ""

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


def tally(
    cards: Sequence[Scorecard], planned: int, repeats: int, unfinished: Iterable[Usage] = ()
) -> Tally:
    played = [card for card in cards if card.played]
    outcomes = Counter(card.outcome for card in cards)
    wins = by_secret(played, lambda card: card.won)
    tried = Counter(card.puzzle for card in played)
    missed = {card.puzzle for card in played if not card.won}
    whole = [puzzle not in missed for puzzle, games in tried.items() if games >= repeats > 1]
    accepted = sum(card.accepted for card in played)
    usage = sum([*(card.usage for card in played), *unfinished], NOTHING_USED)
    return Tally(
        planned=planned,
        won=outcomes[Outcome.WON],
        lost=outcomes[Outcome.LOST],
        forfeited=outcomes[Outcome.FORFEITED],
        errored=outcomes[Outcome.ERRORED],
        unplayed=planned - len(cards),
        partial=len(played) < planned,
        win_rate=ratio(outcomes[Outcome.WON], len(played)),
        win_rate_ci=wilson(wins) if played else None,
        pass_k=ratio(sum(whole), len(whole)),
        mean_score=ratio(sum(card.score for card in played), len(played)),
        legal_rate=ratio(accepted, accepted + sum(card.failed for card in played)),
        distribution=dict(sorted(Counter(card.score for card in played if card.won).items())),
        faults=dict(Counter(name for card in played for name in card.faults).most_common()),
        seconds_per_game=ratio(sum(card.seconds for card in played), len(played)),
        calls=sum(card.calls for card in played),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=usage.cost,
        **_graded(played),
    )


def _graded(played: Sequence[Scorecard]) -> dict[str, Any]:
    marks = [card.marks for card in played if card.marks]
    if not played or len(marks) < len(played):
        return {}

    def total(value: Callable[[Marks], float]) -> float:
        return sum(map(value, marks))

    def interval(value: Callable[[Marks], float]) -> Interval | None:
        return mean_interval(by_secret(played, lambda card: value(card.marks) if card.marks else 0))

    moves, par = total(lambda each: each.moves), total(lambda each: each.par) / len(marks)
    # Par differs between variants, but their mix is planned, so it adds no uncertainty.
    loss_ci = interval(lambda each: each.loss)
    return {
        "par": par,
        "loss_per_game": total(lambda each: each.loss) / len(marks),
        "luck_per_game": total(lambda each: each.luck) / len(marks),
        "luck_ci": interval(lambda each: each.luck),
        "adjusted_score": total(lambda each: each.par + each.loss) / len(marks),
        "adjusted_score_ci": loss_ci and (par + max(0.0, loss_ci[0]), par + loss_ci[1]),
        "best_move_rate": ratio(total(lambda each: each.best_moves), moves),
        "exact_rate": ratio(total(lambda each: each.exact_moves), moves),
    }


def by_secret(cards: Iterable[Scorecard], value: Callable[[Scorecard], T]) -> list[list[T]]:
    """Games on one secret go together, also under other rules: a hard word is hard in all."""
    groups: defaultdict[object, list[T]] = defaultdict(list)
    for card in cards:
        groups[card.secret].append(value(card))
    return list(groups.values())


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
