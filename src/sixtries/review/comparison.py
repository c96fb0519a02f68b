"""Two entries on the same secrets: which is better, if the games can tell.

The p-values are corrected by Holm's method for all the measures and pairs compared together.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from sixtries.errors import InputError
from sixtries.review.differences import (
    Difference,
    Pairs,
    holm,
    mean_difference,
    ratio_difference,
    secrets_needed,
    win_difference,
)
from sixtries.review.figures import counted, in_series
from sixtries.review.notebook import html_table
from sixtries.review.scorecard import Scorecard
from sixtries.review.tally import ratio

# The measures of play, and whether more of each is better.
PLAY = {"win_rate": True, "adjusted_score": False, "mean_score": False}
WORDS = {
    "win_rate": "win rate",
    "legal_rate": "legal guesses",
    "mean_score": "score",
    "adjusted_score": "adjusted score",
}


@dataclass(frozen=True)
class Side:
    name: str
    cards: Sequence[Scorecard]
    repeats: int
    adjustable: bool  # whether its adjusted score can be trusted
    limits: object = None  # those of its run


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    secrets: int
    games: int  # that both played
    measures: dict[str, Difference]
    faults: dict[str, Difference]  # a game, most different first
    seconds_per_game: tuple[float, float]
    tokens_per_game: tuple[float, float]
    cost_per_game: tuple[float | None, float | None]
    pass_k: tuple[float | None, float | None]
    notes: list[str]  # what was left out, or was not the same for both
    verdict: str = "cannot_tell"  # or: a is better, worse, or mixed
    more_games: int | None = None
    sentence: str = ""

    def _repr_html_(self) -> str:
        rows = [[WORDS[name], *each.cells(name)] for name, each in self.measures.items()]
        return html_table(
            ["", self.a, self.b, "difference", "95% CI", "corrected p"],
            rows,
            [self.sentence, *self.notes],
        )


class Comparisons(list[Comparison]):
    """A list that a notebook shows as tables."""

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self)


def compare_sides(sides: Sequence[tuple[Side, Side]], *, faults: bool = True) -> list[Comparison]:
    """Faults bear on no verdict, and leaving them out saves most of the time."""
    found = [_measure(a, b, faults) for a, b in sides]
    holm([each.measures for each in found])
    holm([each.faults for each in found])
    tests = sum(len(each.measures) for each in found)
    return Comparisons(_conclude(each, tests) for each in found)


def _measure(a: Side, b: Side, with_faults: bool) -> Comparison:
    by_task = _pair(a, b)
    pairs = _by_secret(by_task)
    games = [pair for group in pairs for pair in group]
    measures = {"win_rate": win_difference(pairs)}
    if legal := ratio_difference(pairs, lambda c: c.accepted, lambda c: c.accepted + c.failed):
        measures["legal_rate"] = legal
    measures["mean_score"] = mean_difference(pairs, lambda card: card.score)
    if a.adjustable and b.adjustable and all(card.marks for pair in games for card in pair):
        measures["adjusted_score"] = mean_difference(
            pairs, lambda card: card.marks.par + card.marks.loss if card.marks else 0
        )
    names = {name for pair in games for card in pair for name in card.faults}
    faults = {name: _fault_difference(pairs, name) for name in sorted(names) if with_faults}
    left, right = ([pair[side] for pair in games] for side in (0, 1))
    return Comparison(
        a.name,
        b.name,
        len(pairs),
        len(games),
        measures,
        dict(sorted(faults.items(), key=lambda item: -abs(item[1].difference))),
        (fmean(card.seconds for card in left), fmean(card.seconds for card in right)),
        (fmean(card.usage.tokens for card in left), fmean(card.usage.tokens for card in right)),
        (_mean_cost(left), _mean_cost(right)),
        _pass_k(by_task, min(a.repeats, b.repeats)),
        list(_notes(a, b, len(games))),
    )


def _pair(a: Side, b: Side) -> Pairs:
    """Games pair up by rules and secret, whatever their task ids."""
    groups: tuple[defaultdict[object, list[Scorecard]], ...] = defaultdict(list), defaultdict(list)
    for side, group in zip((a, b), groups, strict=True):
        for card in sorted(side.cards, key=lambda card: (card.key.repeat, card.key.task)):
            if card.played:
                group[card.puzzle].append(card)
    common = [puzzle for puzzle in groups[0] if puzzle in groups[1]]
    if not common:
        raise InputError(f"{a.name} and {b.name} played no task in common: use the same secrets")
    return [list(zip(groups[0][each], groups[1][each], strict=False)) for each in common]


def _by_secret(by_task: Pairs) -> Pairs:
    groups: defaultdict[object, list[tuple[Scorecard, Scorecard]]] = defaultdict(list)
    for group in by_task:
        groups[group[0][0].secret] += group
    return list(groups.values())


def _notes(a: Side, b: Side, paired: int) -> Iterator[str]:
    for side in (a, b):
        played = sum(card.played for card in side.cards)
        left_out = {"errored": len(side.cards) - played, "had no partner": played - paired}
        if told := [f"{counted(n, 'game')} that {why}" for why, n in left_out.items() if n]:
            yield f"Left out of {side.name}: {' and '.join(told)}."
    if a.limits != b.limits:
        yield "The two were run with different --max-rejections or --max-steps."


def _fault_difference(pairs: Pairs, name: str) -> Difference:
    return mean_difference(pairs, lambda card: card.faults.count(name))


def _conclude(found: Comparison, tests: int) -> Comparison:
    play = {name: found.measures[name] for name in PLAY if name in found.measures}
    told = {name: (d.difference > 0) == PLAY[name] for name, d in play.items() if d.significant}
    better, worse = (in_series([WORDS[n] for n in told if told[n] == w]) for w in (True, False))
    more = None
    if better and worse:
        verdict, said = "mixed", f"{found.a} is better in {better} but worse in {worse}"
    elif told:
        verdict = "better" if better else "worse"
        said = f"{found.a} is {verdict} than {found.b} in {better or worse}"
    else:
        needs = [secrets_needed(each, found.secrets, tests) for each in play.values()]
        least = min((need for need in needs if need), default=None)
        more = _round_up(max(least - found.secrets, found.secrets / 4, 5)) if least else None
        verdict, said = "cannot_tell", f"Cannot tell {found.a} from {found.b}"
        said += (
            f"; if the gap is real, about {more:,} more games each, on new secrets, would show it"
            if more
            else "; there is no gap to say how many more games it would take"
        )
    legal = found.measures.get("legal_rate")
    if legal and legal.significant:
        said += f". More of the guesses of {found.a if legal.difference > 0 else found.b} are legal"
    return replace(found, verdict=verdict, more_games=more, sentence=f"{said}.")


def _round_up(number: float) -> int:
    unit: int = 10 ** max(0, int(math.log10(number)) - 1)
    return math.ceil(number / unit) * unit


def _mean_cost(cards: Sequence[Scorecard]) -> float | None:
    costs = [card.usage.cost for card in cards if card.usage.cost is not None]
    return fmean(costs) if len(costs) == len(cards) else None


def _pass_k(pairs: Pairs, k: int) -> tuple[float | None, float | None]:
    whole = [group[:k] for group in pairs if len(group) >= k > 1]
    a, b = (sum(all(pair[side].won for pair in group) for group in whole) for side in (0, 1))
    return ratio(a, len(whole)), ratio(b, len(whole))
