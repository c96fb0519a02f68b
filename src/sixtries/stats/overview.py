"""Several runs taken together: their entries, and the leaderboards that those make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sixtries.review.games import NamedRun
from sixtries.review.tables import GameRow
from sixtries.stats.entries import RunEntry, run_entries
from sixtries.stats.standings import Leaderboard, leaderboards
from sixtries.stats.suite_table import SuiteTable, suite_tables


@dataclass(frozen=True)
class Overview:
    runs: Sequence[NamedRun]
    entries: list[RunEntry]
    leaderboards: list[Leaderboard]
    suites: list[SuiteTable]

    @property
    def games(self) -> int:
        return sum(len(entry.rows) for entry in self.entries)

    def to_json(self) -> dict[str, Any]:
        """`results` are those of `eval`, each with its run. No model's address is given."""
        document = {
            "runs": list(map(_run_fields, self.runs)),
            "games": self.games,
            "results": [
                each.result.fields() | {"entry": each.name, "run": each.run.name}
                for each in self.entries
            ],
            "leaderboards": [board.fields() for board in self.leaderboards],
            "suites": [table.fields() for table in self.suites],
        }
        return dict(msgspec.to_builtins(document, str_keys=True))


def overview(runs: Sequence[NamedRun], rows: Iterable[GameRow]) -> Overview:
    entries = run_entries(runs, rows)
    results = [(run, [each.result for each in entries if each.run is run]) for run in runs]
    suites = suite_tables(results, [row for entry in entries for row in entry.rows])
    return Overview(runs, entries, leaderboards(entries), suites)


def _run_fields(run: NamedRun) -> dict[str, object]:
    manifest = run.folder.manifest
    return {
        "name": run.name,
        "created": manifest.created,
        "settings": manifest.settings,
        "variants": manifest.variants,
    }
