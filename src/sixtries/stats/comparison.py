"""Two entries on the same secrets: which is better, if the games can tell.

The p-values are corrected by Holm's method for all the measures and pairs compared together.
The pairs that have no baseline are a family of their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from sixtries.errors import InputError
from sixtries.formatting import counted, html_table, in_series
from sixtries.review.clue_faults import ClueFault
from sixtries.stats.columns import tells_anything
from sixtries.stats.differences import (
    Difference,
    correct_by_holm,
    greatest_gap,
    ratio_differences,
    share_differences,
)
from sixtries.stats.forms import Mean, Ratio, Share, grouped
from sixtries.stats.looks import Looks
from sixtries.stats.measures import (
    LEGAL_RATE,
    SCORINGS,
    Kind,
    Measure,
    Shown,
    Tested,
    Unit,
    measures_of,
)
from sixtries.stats.prospects import Prospect, prospect
from sixtries.stats.sides import LABELLED_APART, Partnered, Side, Sums, labelled_alike

BATCH_CELLS = 1 << 18  # pairs times secrets, in the arrays of one test
HEADINGS = ("A", "B", "A - B", "95% CI", "corrected p")

Finding = Literal["better", "worse", "mixed", "equal", "cannot_tell"]

SURPRISES = {Unit.GUESSES: 2.0, Unit.SHARE: 1.0}  # see `greatest_gap`
LOOKED_AGAIN = (
    "A run has fewer or more games than were first planned, so the test is a stricter one, which"
    " holds however often you look."
)


class TableRow(NamedTuple):
    """One row of a comparison's table, under `HEADINGS`."""

    label: str
    cells: list[str]
    significant: bool = False


@dataclass
class Comparison:
    """Each field of its JSON is an attribute too."""

    a: str
    b: str
    kind: Kind
    secrets: int
    games: int  # that both played
    side_by_side: dict[str, tuple[float | None, float | None]]  # the measures that are not tested
    notes: list[str]  # what was left out, or was not the same for both
    looks: Looks = Looks.ONE
    measures: dict[str, Difference] = field(default_factory=dict)
    faults: dict[str, Difference] = field(default_factory=dict)  # a game, most different first
    verdict: Finding = "cannot_tell"  # on a
    more_games: int | None = None
    sentence: str = ""
    advice: str = ""  # on how to play `more_games`
    options: dict[str, str | int] | None = None  # that play them, in the user's own command

    @property
    def is_known(self) -> bool:
        """Whether the games have settled it."""
        return self.verdict != "cannot_tell"

    def tested(self, *how: Tested) -> Iterator[tuple[Measure, Difference]]:
        """Its measures with their differences: all, or those that are tested so."""
        for measure in measures_of(self.kind):
            if measure.name in self.measures and (not how or measure.tested in how):
                yield measure, self.measures[measure.name]

    def lines(self, *, brief: bool = False) -> list[TableRow]:
        """Its table: what was tested, the faults that differ, and what else the two have.

        Of the last, a brief one keeps only what play cost.
        """
        lines = [
            TableRow(measure.label_for(self.kind), found.cells(measure.unit), found.significant)
            for measure, found in self.tested()
        ]
        for name, found in self.faults.items():
            if found.significant:
                lines.append(TableRow(f"{name} a {self.kind.name}", found.cells(Unit.GUESSES)))
        for measure in _untested(self.kind):
            both = self.side_by_side[measure.name]
            if tells_anything(measure, both) and (measure.shown is Shown.EFFORT or not brief):
                cells = [*map(measure.unit.written, both), "", "", ""]
                lines.append(TableRow(measure.label_for(self.kind), cells))
        return lines

    def fields(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "kind": self.kind.name,
            "secrets": self.secrets,
            "games": self.games,
            "measures": self.measures,
            "faults": self.faults,
            "pass_k": (None, None),  # for a kind of task that has none
            **self.side_by_side,
            "notes": self.notes,
            "sequential": self.looks is not Looks.ONE,
            "verdict": self.verdict,
            "more_games": self.more_games,
            "sentence": self.sentence,
            "advice": self.advice,
            "options": self.options,
            "command": None,  # JSON loses no field
        }

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.fields():
            raise AttributeError(f"a comparison has no {name}")
        return self.fields()[name]

    def _repr_html_(self) -> str:
        return html_table(
            ["", self.a, self.b, "difference", *HEADINGS[3:]],
            [[line.label, *line.cells] for line in self.lines()],
            filter(None, [self.sentence, *self.notes, self.advice]),
        )


class Comparisons(list[Comparison]):
    """A list that a notebook shows as tables."""

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self)


class _Pair(NamedTuple):
    found: Comparison
    left: Partnered
    right: Partnered
    a: Side
    b: Side

    @property
    def labelled_alike(self) -> bool:
        return labelled_alike((self.a, self.b))

    @property
    def has_baseline(self) -> bool:
        return self.a.baseline or self.b.baseline

    def sums(self, form: Ratio) -> tuple[Sums, Sums] | None:
        left, right = self.left.sums(form), self.right.sums(form)
        return (left, right) if left and right else None

    def can_test(self, measure: Measure) -> bool:
        if measure.needs_even_draw and not (self.a.adjustable and self.b.adjustable):
            return False
        return not measure.goes_by_labels or self.labelled_alike


def compare_sides(sides: Sequence[tuple[Side, Side]], *, faults: bool = True) -> Comparisons:
    """Compare each of these pairs. Faults bear on no verdict, and take most of the time."""
    untested = {kind: _untested(kind) for kind in {a.kind for a, _ in sides}}
    pairs = [_paired(a, b, untested[a.kind]) for a, b in sides]
    for kind, alike in grouped(pairs, lambda pair: pair.found.kind).items():
        for measure in measures_of(kind):
            if measure.tested is not Tested.NO:
                fair = [each for each in alike if each.can_test(measure)]
                for pair, found in _differences(measure.form, fair):
                    pair.found.measures[measure.name] = found
    if faults:
        _test_faults(pairs)
    comparisons = Comparisons(pair.found for pair in pairs)
    correct_by_holm(found for each in comparisons for found in each.faults.values())
    # Baselines are there for reference, and to add them takes no verdict from the others.
    rivals = [pair for pair in pairs if not pair.has_baseline]
    all_tests, rivals_tests = _correct_together(pairs), _correct_together(rivals)
    for pair in pairs:
        _conclude(pair, all_tests if pair.has_baseline else rivals_tests)
    return comparisons


def _correct_together(pairs: Sequence[_Pair]) -> int:
    """Correct the measures of these pairs as one family, and count them."""
    tests = [found for pair in pairs for found in pair.found.measures.values()]
    correct_by_holm(tests)
    return len(tests)


def _paired(a: Side, b: Side, untested: Sequence[Measure]) -> _Pair:
    slots = a.slots if a.slots == b.slots else a.slots & b.slots  # a set keeps its hash
    if not slots:
        raise InputError(f"{a.name} and {b.name} played no task in common: use the same secrets")
    left, right, repeats = a.sample(slots), b.sample(slots), min(a.repeats, b.repeats)
    side_by_side = {
        measure.name: (left.value(measure, repeats), right.value(measure, repeats))
        for measure in untested
    }
    notes, looks = list(_notes(a, b, len(slots))), Looks.of((a, b))
    found = Comparison(a.name, b.name, a.kind, left.secrets, len(slots), side_by_side, notes, looks)
    return _Pair(found, left, right, a, b)


def _untested(kind: Kind) -> list[Measure]:
    shown = measures_of(kind, Shown.PLAY, Shown.EFFORT)
    return [measure for measure in shown if measure.tested is Tested.NO]


def _differences(form: Ratio, pairs: Sequence[_Pair]) -> Iterator[tuple[_Pair, Difference]]:
    """Test one figure on each of the pairs whose sides both have it."""
    having = (pair for pair in pairs if pair.sums(form))
    groups = grouped(having, lambda pair: (pair.left.secrets, pair.found.looks))
    for (secrets, looks), alike in groups.items():
        size = max(1, BATCH_CELLS // secrets)
        for start in range(0, len(alike), size):
            batch = alike[start : start + size]
            sums = list(filter(None, (pair.sums(form) for pair in batch)))
            if isinstance(form, Share):
                found = share_differences(sums, looks)
            else:
                found = ratio_differences(sums, looks, [pair.left.width(form) for pair in batch])
            yield from zip(batch, found, strict=True)


def _test_faults(pairs: Sequence[_Pair]) -> None:
    for name in sorted({name for pair in pairs for name in pair.left.faults | pair.right.faults}):
        having = [pair for pair in pairs if name in pair.left.faults or name in pair.right.faults]
        if name in tuple(ClueFault):  # which only grading finds
            having = [pair for pair in having if pair.left.graded and pair.right.graded]
            having = [pair for pair in having if pair.labelled_alike]
        for pair, found in _differences(_count_of(name), having):
            pair.found.faults[name] = found
    for pair in pairs:
        by_gap = sorted(pair.found.faults.items(), key=lambda item: -abs(item[1].difference))
        pair.found.faults = dict(by_gap)


@cache
def _count_of(fault: str) -> Mean:
    return Mean(lambda row: row.faults.count(fault))


def _notes(a: Side, b: Side, paired: int) -> Iterator[str]:
    for side in (a, b):
        played = len(side.games)
        if len(side.rows) > paired:
            left_out = {"errored": len(side.rows) - played, "had no partner": played - paired}
            told = [f"{counted(n, 'game')} that {why}" for why, n in left_out.items() if n]
            yield f"Left out of {side.name}: {' and '.join(told)}."
    if a.prompt_version and b.prompt_version and a.prompt_version != b.prompt_version:
        yield f"The two read different prompts: versions {a.prompt_version} and {b.prompt_version}."
    if a.limits != b.limits:
        yield "The two were run with different --max-rejections or --max-steps."
    if not labelled_alike((a, b)):
        yield LABELLED_APART
    if Looks.of((a, b)) is Looks.OTHER:
        yield LOOKED_AGAIN


def _conclude(pair: _Pair, tests: int) -> None:
    """Give a comparison its verdict, and the sentence that tells it."""
    found = pair.found
    play, tasks = list(found.tested(Tested.FOR_VERDICT)), f"{found.kind.name}s"
    if not play:
        raise InputError(f"{tasks} are compared by their grades: run sixtries grade first")
    better: list[str] = []
    worse: list[str] = []
    for measure, gap in play:
        if gap.significant:
            way = better if (gap.difference > 0) == measure.higher_is_better else worse
            way.append(measure.label_for(found.kind))
    if better and worse:
        found.verdict = "mixed"
        said = f"{found.a} is better in {in_series(better)} but worse in {in_series(worse)}"
    elif better or worse:
        found.verdict = "better" if better else "worse"
        said = f"{found.a} is {found.verdict} than {found.b} in {in_series(better or worse)}"
    elif margin := _equal_within(pair):
        found.verdict, said = "equal", f"{found.a} and {found.b} are equal to within {margin}"
    else:
        found.more_games, outlook = _prospect(pair, tests)
        said = f"Cannot tell {found.a} from {found.b}; {outlook}"
    legal = found.measures.get(LEGAL_RATE.name)
    if legal and legal.significant:
        said += f". More of the guesses of {found.a if legal.difference > 0 else found.b} are legal"
    found.sentence = f"{said}."


def _equal_within(pair: _Pair) -> str | None:
    """Name the margin of the pair's run, if the games show that their gap is smaller."""
    margins = [side.margin for side in (pair.a, pair.b) if side.margin is not None]
    if not margins:
        return None
    margin, kind = min(margins), pair.found.kind
    scoring = SCORINGS[kind]
    for measure in (*scoring.rankings, scoring.success):
        sums = pair.sums(measure.form) if measure.name in pair.found.measures else None
        if sums and measure.unit in SURPRISES:
            if greatest_gap(sums, SURPRISES[measure.unit]) >= margin:
                return None
            amount = f"{margin * 100:g} points" if measure.unit is Unit.SHARE else f"{margin:g}"
            return f"{amount} in {measure.label_for(kind)}"
    return None


def _prospect(pair: _Pair, tests: int) -> Prospect:
    found = pair.found
    deciding = (pair.sums(measure.form) for measure, _ in found.tested(Tested.FOR_VERDICT))
    most = min(pair.a.most_secrets, pair.b.most_secrets)
    return prospect(list(filter(None, deciding)), found.looks, tests, most, found.kind.name)
