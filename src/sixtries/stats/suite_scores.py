"""One entry's scores on the tests of a suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sixtries.formatting import dollars
from sixtries.game.kinds import find_kind
from sixtries.game.tasks import Task
from sixtries.models.protocol import NOTHING_USED
from sixtries.players.baselines import BASELINES
from sixtries.records.entries import EntryInfo
from sixtries.records.suites import Suite, SuiteTest
from sixtries.review.games import NamedRun
from sixtries.review.tables import GameRow
from sixtries.stats.figures import Figures, figures_of
from sixtries.stats.forms import Figure
from sixtries.stats.measures import SCORINGS, Measure

STAND_IN = "*"  # marks a figure that stands in for its column's own


class EntryResult(Protocol):
    """This is what a suite needs of a `Result`, whose run holds the suite's table in turn."""

    @property
    def entry(self) -> str: ...
    @property
    def figures(self) -> Figures: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def adjustable(self) -> bool: ...


def headline_of(test: SuiteTest) -> Measure:
    return SCORINGS[find_kind(test.kind)].rankings[0]


@dataclass(frozen=True)
class Score:
    """A score is one cell of a suite's table."""

    test: SuiteTest
    figures: Figures
    measure: Measure  # the test's headline, or else the raw score, which has the same mean

    @classmethod
    def of(cls, test: SuiteTest, rows: Sequence[GameRow], adjustable: bool) -> "Score":
        """Score those of an entry's games that are first attempts at the test's own tasks."""
        wanted, kind = set(map(_facts_of_task, test.tasks)), find_kind(test.kind)
        own = [row for row in rows if row.repeat == 0 and _facts_of_row(row) in wanted]
        figures = figures_of(kind, sorted(own, key=lambda row: row.key), test.size)
        headline = headline_of(test)
        for measure in SCORINGS[kind].rankings:
            trusted = adjustable or not measure.needs_even_draw
            if trusted and measure.unit is headline.unit and figures[measure].value is not None:
                return cls(test, figures, measure)
        return cls(test, figures, headline)

    @property
    def figure(self) -> Figure:
        return self.figures[self.measure]

    @property
    def stands_in(self) -> bool:
        return self.measure is not headline_of(self.test)

    @property
    def text(self) -> str:
        return self.figures.written(self.measure) + (STAND_IN if self.stands_in else "")

    @property
    def interval_text(self) -> str:
        return self.measure.unit.written_range(self.figure.interval)

    def fields(self) -> dict[str, Any]:
        value, interval = self.figure
        headline = {"measure": self.measure.name, "value": value, "value_ci": interval}
        return headline | self.figures.fields()


@dataclass(frozen=True, kw_only=True)
class SuiteRow:
    """A row has one entry's score on each test."""

    run: NamedRun
    entry: str
    source: str  # its run's name, in a table of several runs
    info: EntryInfo
    scores: list[Score]
    served_models: list[str]
    dropped: list[str]  # the settings that the model did not take
    warnings: list[str]

    @classmethod
    def of(
        cls,
        suite: Suite,
        run: NamedRun,
        results: Sequence[EntryResult],
        rows: Sequence[GameRow],
        source: str,
    ) -> "SuiteRow":
        """Make the row of the one entry that has these results and these games."""
        adjustable = {each.figures.kind.name: each.adjustable for each in results}
        kinds = {test.kind for test in suite.tests}
        warnings = (each.warnings for each in results if each.figures.kind.name in kinds)
        return cls(
            run=run,
            entry=run.entries[results[0].entry],
            source=source,
            info=run.folder.manifest.entries[results[0].entry],
            scores=[Score.of(test, rows, adjustable.get(test.kind, True)) for test in suite.tests],
            served_models=sorted({model for row in rows for model in row.served_models}),
            dropped=sorted({setting for row in rows for setting in row.dropped}),
            warnings=list(dict.fromkeys(warning for own in warnings for warning in own)),
        )

    @property
    def name(self) -> str:
        """This is its entry's name without its run, and without the level that all models have."""
        name, model = self.entry.removeprefix(f"{self.run.name}:"), self.info.model
        if model is None or model in BASELINES:
            return name
        return name.removeprefix(f"{self.info.label}@")

    def called(self, *facts: str) -> str:
        """Give a name that no other row has, with any of these facts beside it."""
        said = ", ".join(filter(None, [self.source, *facts]))
        return f"{self.name} ({said})" if said else self.name

    @property
    def played(self) -> int:
        return sum(each.figures.played for each in self.scores)

    @property
    def planned(self) -> int:
        return sum(each.test.size for each in self.scores)

    @property
    def partial(self) -> bool:
        return self.played < self.planned

    @property
    def tokens(self) -> int | None:
        counts = [each.figures.tokens for each in self.scores]
        return None if None in counts else sum(filter(None, counts))

    @property
    def cost(self) -> float | None:
        return NOTHING_USED.plus_all(each.figures.usage for each in self.scores).cost

    @property
    def tokens_text(self) -> str:
        if self.info.model is None:
            return "-"
        return "unknown" if self.tokens is None else f"{self.tokens:,}"

    @property
    def cost_text(self) -> str:
        return "-" if self.info.model is None else dollars(self.cost)

    @property
    def shortfall(self) -> str:
        return f"partial: {self.played:,} of {self.planned:,}" if self.partial else ""

    @property
    def remarks(self) -> list[str]:
        """These must stand with its figures wherever they are shown, as must any `shortfall`."""
        extra = self.info.settings.get("extra_body")  # which could switch on a provider's own tools
        said = [f"its requests had further fields: {', '.join(map(str, extra))}"] if extra else []
        return said + self.warnings

    def fields(self) -> dict[str, Any]:
        return {
            "entry": self.entry,
            "run": self.run.name,
            "player": self.info.player,
            "model": self.info.model,
            "settings": self.info.settings,
            "served_models": self.served_models,
            "planned": self.planned,
            "played": self.played,
            "partial": self.partial,
            "tokens": self.tokens,
            "cost": self.cost,
            "remarks": self.remarks,
            "tests": {each.test.name: each.fields() for each in self.scores},
        }


def _facts_of_task(task: Task) -> tuple[object, ...]:
    return task.id, task.kind.name, task.secret, tuple(map(str, task.given))


def _facts_of_row(row: GameRow) -> tuple[object, ...]:
    return row.task, row.kind, row.secret, row.rows[: row.given]
