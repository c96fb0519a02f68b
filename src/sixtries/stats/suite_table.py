"""A suite's table of models by tests, which the terminal, the page and the exports draw alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sixtries.formatting import Interval, html_table, in_series
from sixtries.game.kinds import find_kind
from sixtries.records.suites import SUITES, Suite, SuiteTest
from sixtries.review.games import NamedRun
from sixtries.review.tables import GameRow
from sixtries.stats.forms import grouped
from sixtries.stats.suite_methods import methods
from sixtries.stats.suite_scores import STAND_IN, EntryResult, SuiteRow, headline_of

RunResults = tuple[NamedRun, Sequence[EntryResult]]


@dataclass(frozen=True)
class SuiteTable:
    """Models come before baselines, and whole rows before partial ones."""

    suite: Suite
    rows: list[SuiteRow]
    left_out: list[str]  # a sentence on each run, or each group of entries, that is not of it

    @property
    def title(self) -> str:
        return self.suite.name if self.has_result else f"{self.suite.name} (partial)"

    @property
    def has_result(self) -> bool:
        return any(not row.partial for row in self.rows)

    @property
    def methods(self) -> str:
        return methods(self.suite, self.rows)

    @property
    def has_model(self) -> bool:
        return any(row.info.model is not None for row in self.rows)

    @property
    def headings(self) -> list[str]:
        tests = [heading for test in self.suite.tests for heading in (test.name, "95% CI")]
        return ["player", *tests, *(["tokens", "cost"] if self.has_model else [])]

    def cells(self, row: SuiteRow) -> list[str]:
        """Write a row as it stands under `headings`."""
        scores = [text for each in row.scores for text in (each.text, each.interval_text)]
        spent = [row.tokens_text, row.cost_text] if self.has_model else []
        return [row.called(row.shortfall), *scores, *spent]

    def meaning(self, test: SuiteTest) -> str:
        measure = headline_of(test)
        better = "higher" if measure.higher_is_better else "lower"
        return f"{measure.label_for(find_kind(test.kind))}, {better} is better"

    def span(self, test: SuiteTest) -> Interval:
        """Give the range that holds every figure and interval of a test, with a margin."""
        figures = (score.figure for row in self.rows for score in row.scores if score.test is test)
        ends = [end for value, ends in figures for end in (value, *(ends or ())) if end is not None]
        return min(ends, default=0) - 0.05, max(ends, default=0) + 0.05

    @property
    def key(self) -> str:
        """This says what each column holds, for a table whose headings have no room to."""
        groups = grouped(self.suite.tests, self.meaning)
        named = {said: in_series([test.name for test in own]) for said, own in groups.items()}
        return " ".join(f"{names.capitalize()}: {said}." for said, names in named.items())

    @property
    def notes(self) -> list[str]:
        """These are about the whole table. Each row has its own `remarks`."""
        return [*self._notes(), *self.left_out]

    @property
    def remarks(self) -> list[str]:
        return [f"{row.called()}: {'; '.join(row.remarks)}." for row in self.rows if row.remarks]

    def _notes(self) -> Iterator[str]:
        scores = [score for row in self.rows for score in row.scores]
        if sum(row.info.model is not None for row in self.rows) > 1:
            yield (
                f"Models are ordered by {self.suite.tests[-1].name}, which is no verdict:"
                " sixtries compare tests each pair."
            )
        if any(score.text.startswith("~") for score in scores):
            yield "~ marks a figure with grades that are estimates."
        if any(score.stands_in and not score.figures.graded for score in scores):
            yield f"{STAND_IN} marks a raw score, which is noisier: sixtries grade adjusts it."
        elif any(score.stands_in for score in scores):
            yield f"{STAND_IN} marks a raw score, where the adjusted one cannot be trusted."
        if any(row.info.model is None for row in self.rows):
            yield "Baselines know the answer lists."

    def fields(self) -> dict[str, Any]:
        tests = {
            test.name: {
                "title": test.title,
                "kind": test.kind,
                "tasks": test.size,
                "measure": headline_of(test).name,
                "higher_is_better": headline_of(test).higher_is_better,
            }
            for test in self.suite.tests
        }
        document = {
            "name": self.suite.name,
            "tests": tests,
            "rows": [row.fields() for row in self.rows],
            "notes": self.notes,
            "methods": self.methods,
        }
        return dict(msgspec.to_builtins(document, str_keys=True))

    def __repr__(self) -> str:
        return f"SuiteTable({self.title}: {', '.join(row.called() for row in self.rows)})"

    def _repr_html_(self) -> str:
        notes = [" ".join([self.key, *self.notes]), *self.remarks, f"Methods. {self.methods}"]
        return html_table([self.title, *self.headings[1:]], map(self.cells, self.rows), notes)


def suite_tables(runs: Sequence[RunResults], rows: Sequence[GameRow]) -> list[SuiteTable]:
    """Make a table for each suite that any entry of these runs has played, or is due to."""
    tables = (_table(suite, runs, rows) for suite in SUITES.values())
    return [table for table in tables if table.rows]


def _table(suite: Suite, runs: Sequence[RunResults], rows: Sequence[GameRow]) -> SuiteTable:
    of_the_suite = [each for each in runs if suite.is_planned_in(each[0].folder.manifest)]
    if not of_the_suite:
        return SuiteTable(suite, [], [])
    games = grouped(rows, lambda row: (row.run, row.entry))
    found, other_entries = [], []
    for run, results in of_the_suite:
        source = run.name if len(of_the_suite) > 1 else ""
        for entry, own in grouped(results, lambda result: result.entry).items():
            if suite.admits(run.folder.manifest.entries[entry]):
                played = games.get((run.name, run.entries[entry]), [])
                found.append(SuiteRow.of(suite, run, own, played, source))
            else:
                other_entries.append(run.entries[entry])
    names = {run.name for run, _ in of_the_suite}
    reasons = {
        "other tasks, rules or limits": [run.name for run, _ in runs if run.name not in names],
        "another level, prompt or harness": other_entries,
    }
    left_out = [f"Left out for {why}: {in_series(who)}." for why, who in reasons.items() if who]
    return SuiteTable(suite, sorted(found, key=_order), left_out)


def _order(row: SuiteRow) -> tuple[object, ...]:
    merits = [score.measure.merit(score.figure.value) for score in reversed(row.scores)]
    return row.info.model is None, row.partial, merits
