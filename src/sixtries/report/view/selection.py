"""The runs that one page shows together, and all that it asks about them."""

import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.records.folder import GAMES, GRADES, REPORT, RunFolder
from sixtries.records.games import GameKey
from sixtries.records.live import SILENT_SECONDS, Live, read_live
from sixtries.records.manifest import ROLLOUTS
from sixtries.report.html.page import stored_data
from sixtries.report.html.plays import play_of
from sixtries.report.html.template import Chunks, Json, for_the_page, sections, stamp_of
from sixtries.report.view.reading import Review, RunReader
from sixtries.review.games import NamedRun, open_runs
from sixtries.stats.overview import Overview, run_entries
from sixtries.stats.standings import leaderboards

REST = 19  # times the work that an update took, before the next while games are being played
LONGEST_REST = 60  # seconds
TRAINER_SECONDS = 60  # that a trainer may take between two games


class Activity(NamedTuple):
    state: Literal["playing", "grading"] | None  # None if nothing is being added to the run
    live: Live | None = None


def activity(folder: RunFolder) -> Activity:
    """Grading, and a trainer, tell nothing as they go. They are known by what they just wrote."""
    if live := read_live(folder.path):
        return Activity("playing", live)
    games, grades, report = (_changed(folder.path / name) for name in (GAMES, GRADES, REPORT))
    if folder.manifest.settings.host == ROLLOUTS and time.time() - games < TRAINER_SECONDS:
        return Activity("playing")
    return Activity("grading" if grades > max(report, time.time() - SILENT_SECONDS) else None)


class Selection:
    def __init__(self, readers: Mapping[Path, RunReader]) -> None:
        self._readers, self._lock = readers, threading.Lock()
        self._figures: Json | None = None
        self._stamp, self._rested = "", -math.inf

    def status(self) -> Json:
        """Cheap enough to ask every second. The figures have changed if `stamp` has."""
        runs = open_runs(list(self._readers))
        doing = [activity(run.folder) for run in runs]
        told = [
            {"name": run.name, "entries": run.entries, "planned": planned_games(run.folder)}
            | now._asdict()
            for run, now in zip(runs, doing, strict=True)
        ]
        return {"stamp": _stamp(runs, doing), "runs": told}

    def figures(self, known: str | None) -> Json | None:
        """The overview and the list of games, or None if the page knows the latest.

        While games are played, a rest follows each update, so that the run keeps the processor.
        A page that knows nothing yet gets the last update at once.
        """
        if self._figures is None or known is not None:
            with self._lock:
                self._update()
        return None if known == self._stamp else self._figures

    def game(self, name: str, entry: str, task: str, repeat: int) -> Json:
        """One game's attempts and its whole transcript. The names are those that the page shows."""
        for run, reader in zip(open_runs(list(self._readers)), self._readers.values(), strict=True):
            for own, shown in run.entries.items():
                wanted = (run.name, shown) == (name, entry)
                if wanted and (game := reader.game(run, GameKey(own, task, repeat))):
                    return {"play": play_of(game), "transcript": game.record.steps()}
        raise InputError("the run no longer has this game")

    def _update(self) -> None:
        runs, started = open_runs(list(self._readers)), time.thread_time()
        doing = [activity(run.folder) for run in runs]
        stamp, busy = _stamp(runs, doing), any(now.state for now in doing)
        if stamp == self._stamp or (busy and time.monotonic() < self._rested):
            return
        figures = (self._figures is None and _from_report(runs)) or self._read(runs, doing)
        self._figures, self._stamp = figures | {"stamp": stamp}, stamp
        self._rested = time.monotonic() + min(REST * (time.thread_time() - started), LONGEST_REST)

    def _read(self, runs: list[NamedRun], doing: list[Activity]) -> Json:
        rows, counted, number = Chunks(), [], 0
        for run, now, reader in zip(runs, doing, self._readers.values(), strict=True):
            reviews = reader.reviews(run)
            waits = (now.live.grading if now.live else now.state == "grading") and _mostly_graded(
                reviews
            )
            for summary, row, _ in reviews:
                number, entry = number + 1, run.entries[summary.key.entry]
                rows.add(replace(row, game=number, run=run.name, entry=entry))
                # One game that awaits its grade would take its entry's grades off the page.
                if summary.grades or not summary.played or not waits:
                    counted.append((entry, number, summary))
        entries = run_entries(runs, counted)
        found = Overview(runs, entries, leaderboards(entries))
        earlier = [entry for entry, _ in self._figures["summary"]["keys"]] if self._figures else []
        shown = found.to_json() | for_the_page(found, "", earlier)
        shown |= {"games": number, "waiting": number - len(counted)}
        return {"summary": shown, "rows": rows.lines(), "sections": sections(runs, shown)}


def _from_report(runs: list[NamedRun]) -> Json | None:
    """A run's own report has the figures ready, unless the run has changed since."""
    with suppress(OSError, ValueError, KeyError):
        summary, rows = stored_data(runs[0].folder.path / REPORT)
        if summary["stamp"] == stamp_of(runs):
            return {"summary": summary, "rows": rows, "sections": sections(runs, summary)}
    return None


def _stamp(runs: list[NamedRun], doing: list[Activity]) -> str:
    """When a run stops, what its unfinished games spent comes into the figures."""
    return stamp_of(runs) + "".join(str(now.state) for now in doing)


def _changed(path: Path) -> float:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return -math.inf


def _mostly_graded(reviews: list[Review]) -> bool:
    return 2 * sum(each.summary.grades is not None for each in reviews) >= len(reviews)


def planned_games(folder: RunFolder) -> int:
    """For each entry."""
    manifest = folder.manifest
    return manifest.task_count * manifest.settings.repeats


def listed(folder: RunFolder, reader: RunReader) -> Json:
    """A run as the list of runs shows it."""
    manifest, outcomes = folder.manifest, reader.outcomes()
    imported = [name for name, entry in manifest.entries.items() if not entry.origin.planned]
    planned = planned_games(folder) * (len(manifest.entries) - len(imported))
    errored = sum(outcome is Outcome.ERRORED for outcome in outcomes.values())
    return {
        "created": manifest.created,
        "entries": list(manifest.entries),
        "variants": list(manifest.variants),
        "planned": planned + sum(key.entry in imported for key in outcomes),
        "played": len(outcomes) - errored,
        "errored": errored,
        "state": activity(folder).state,
    }
