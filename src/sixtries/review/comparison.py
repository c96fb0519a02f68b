"""Two entries on the same secrets: which is better, if the games can tell.

The secret is the unit. A test never claims more than the signs of the differences could show,
and p-values are corrected by Holm's method for all the measures and pairs compared together.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from sixtries.errors import InputError
from sixtries.review.figures import number, p_value, percent
from sixtries.review.intervals import Interval, Z, t_quantile
from sixtries.review.notebook import html_table
from sixtries.review.scorecard import Scorecard
from sixtries.review.tally import ratio

ALPHA = 0.05
Pairs = list[list[tuple[Scorecard, Scorecard]]]  # for each secret, the games that both played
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


@dataclass(frozen=True)
class Difference:
    a: float
    b: float
    difference: float  # a - b
    ci: Interval | None
    p: float
    p_corrected: float = 1.0

    @property
    def significant(self) -> bool:
        return self.p_corrected < ALPHA

    def cells(self, measure: str) -> list[str]:
        """Both sides, the difference, its interval and the corrected p, as text for a table."""
        written, signed = (percent, "{:+.1%}") if measure.endswith("_rate") else (number, "{:+.2f}")
        interval = " to ".join(map(signed.format, self.ci)) if self.ci else "-"
        gap = signed.format(self.difference)
        return [written(self.a), written(self.b), gap, interval, p_value(self.p_corrected)]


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
    verdict: str = "cannot_tell"  # or: a is better, worse, or mixed
    more_games: int | None = None
    sentence: str = ""

    def _repr_html_(self) -> str:
        rows = [[WORDS[name], *each.cells(name)] for name, each in self.measures.items()]
        return html_table(
            ["", self.a, self.b, "difference", "95% CI", "corrected p"], rows, [self.sentence]
        )


class Comparisons(list[Comparison]):
    """A list that a notebook shows as tables."""

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self)


def compare_sides(sides: Sequence[tuple[Side, Side]], *, faults: bool = True) -> list[Comparison]:
    """Faults bear on no verdict, and leaving them out saves most of the time."""
    found = [_measure(a, b, faults) for a, b in sides]
    _holm([each.measures for each in found])
    _holm([each.faults for each in found])
    tests = sum(len(each.measures) for each in found)
    return Comparisons(_conclude(each, tests) for each in found)


def _measure(a: Side, b: Side, with_faults: bool) -> Comparison:
    pairs = _pair(a, b)
    games = [pair for group in pairs for pair in group]
    measures = {"win_rate": _win_difference(pairs)}
    if legal := _difference(pairs, lambda c: c.accepted, lambda c: c.accepted + c.failed):
        measures["legal_rate"] = legal
    measures["mean_score"] = _mean_difference(pairs, lambda card: card.score)
    if a.adjustable and b.adjustable and all(card.marks for pair in games for card in pair):
        measures["adjusted_score"] = _mean_difference(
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
        _pass_k(pairs, min(a.repeats, b.repeats)),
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


def _win_difference(pairs: Pairs) -> Difference:
    """The exact McNemar test, which with repeats is the sign test on secrets.

    The interval is Bonett and Price's: it adds one secret won by each side alone, so that it keeps
    its width when both sides win nearly always.
    """
    from scipy.special import bdtr

    gaps = [fmean(x.won - y.won for x, y in group) for group in pairs]
    signs = Counter(gap > 0 for gap in gaps if gap)
    p = float(min(1.0, 2 * bdtr(min(signs[True], signs[False]), signs.total(), 0.5)))
    padded = [*gaps, 1, -1]
    centre = fmean(padded)
    half = Z * math.sqrt(fmean((gap - centre) ** 2 for gap in padded) / len(padded))
    a, b = (fmean(fmean(pair[side].won for pair in group) for group in pairs) for side in (0, 1))
    return Difference(a, b, a - b, (max(-1.0, centre - half), min(1.0, centre + half)), p)


def _fault_difference(pairs: Pairs, name: str) -> Difference:
    return _mean_difference(pairs, lambda card: card.faults.count(name))


def _mean_difference(pairs: Pairs, value: Callable[[Scorecard], float]) -> Difference:
    found = _difference(pairs, value, lambda card: 1)
    assert found is not None  # every game has weight
    return found


def _difference(
    pairs: Pairs, part: Callable[[Scorecard], float], whole: Callable[[Scorecard], float]
) -> Difference | None:
    """A paired t-test on a ratio of sums, made linear by the delta method."""
    from scipy.special import stdtr

    count, rates, residuals = len(pairs), [], []
    for side in (0, 1):
        parts = [sum(part(pair[side]) for pair in group) for group in pairs]
        wholes = [sum(whole(pair[side]) for pair in group) for group in pairs]
        if (rate := ratio(sum(parts), sum(wholes))) is None:
            return None
        rates.append(rate)
        scale = count / sum(wholes)
        residuals.append([(x - rate * w) * scale for x, w in zip(parts, wholes, strict=True)])
    gap = rates[0] - rates[1]
    if count < 2:
        return Difference(rates[0], rates[1], gap, None, 1.0)
    gaps = [gap + x - y for x, y in zip(*residuals, strict=True)]
    error = stdev(gaps) / math.sqrt(count)
    p = 2 * float(stdtr(count - 1, -abs(gap) / error)) if error else 0.0
    # With k secrets that differ, no exact test can give less than this.
    least = 2.0 ** (1 - min(1000, sum(abs(each) > 1e-9 for each in gaps)))
    half = t_quantile(count) * error
    return Difference(rates[0], rates[1], gap, (gap - half, gap + half), min(1.0, max(p, least)))


def _holm(families: Sequence[dict[str, Difference]]) -> None:
    tests = sorted(((f, name) for f in families for name in f), key=lambda t: t[0][t[1]].p)
    running = 0.0
    for rank, (family, name) in enumerate(tests):
        running = max(running, min(1.0, family[name].p * (len(tests) - rank)))
        family[name] = replace(family[name], p_corrected=running)


def _conclude(found: Comparison, tests: int) -> Comparison:
    play = {name: found.measures[name] for name in PLAY if name in found.measures}
    told = {name: (d.difference > 0) == PLAY[name] for name, d in play.items() if d.significant}
    better, worse = (" and ".join(WORDS[n] for n in told if told[n] == w) for w in (True, False))
    more = None
    if better and worse:
        verdict, said = "mixed", f"{found.a} is better in {better} but worse in {worse}"
    elif told:
        verdict = "better" if better else "worse"
        said = f"{found.a} is {verdict} than {found.b} in {better or worse}"
    else:
        needs = [_secrets_needed(each, found.secrets, tests) for each in play.values()]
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


def _secrets_needed(seen: Difference, secrets: int, tests: int) -> float | None:
    """For an 80% chance to find a gap of the size and spread seen."""
    from scipy.special import ndtri

    if seen.ci is None or abs(seen.difference) < 1e-9:
        return None
    error = (seen.ci[1] - seen.ci[0]) / (2 * Z)
    spread = float(ndtri(1 - ALPHA / (2 * tests)) + ndtri(0.8))
    return max(secrets * (spread * error / seen.difference) ** 2, 1 + math.log2(tests / ALPHA))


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
