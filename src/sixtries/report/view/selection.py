"""The runs that one page shows together, and all that it asks about them."""

import hashlib
import math
import threading
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.game.kinds import KINDS
from sixtries.models.encoding import encode
from sixtries.records.folder import GAMES, GRADES, MANIFEST, REPORT, RunFolder
from sixtries.records.games import GameKey
from sixtries.records.live import SILENT_SECONDS, Live, read_live, was_killed
from sixtries.records.manifest import ROLLOUTS
from sixtries.report.html.plays import play_of
from sixtries.report.html.template import Chunks, Json, for_the_page, sections
from sixtries.report.view.reading import RunReader
from sixtries.review.games import NamedRun, open_runs
from sixtries.review.tables import GameRow
from sixtries.stats.overview import overview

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
            {"name": run.name, "entries": run.entries, "due": _games_due(run.folder)}
            | _open_end(run.folder)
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
                    return {"play": play_of(game), "transcript": game.steps}
        raise InputError("the run no longer has this game")

    def _update(self) -> None:
        runs, started = open_runs(list(self._readers)), time.thread_time()
        doing = [activity(run.folder) for run in runs]
        stamp, busy = _stamp(runs, doing), any(now.state for now in doing)
        if stamp == self._stamp or (busy and time.monotonic() < self._rested):
            return
        figures = self._read(runs, doing)
        self._figures, self._stamp = figures | {"stamp": stamp}, stamp
        self._rested = time.monotonic() + min(REST * (time.thread_time() - started), LONGEST_REST)

    def _read(self, runs: list[NamedRun], doing: list[Activity]) -> Json:
        packed, counted, number = Chunks(), [], 0
        for run, now, reader in zip(runs, doing, self._readers.values(), strict=True):
            rows = reader.rows(run)
            grading = now.live.grading if now.live else now.state == "grading"
            graded = [row.loss is not None for row in rows if KINDS[row.kind].is_graded]
            waits = grading and 2 * sum(graded) >= len(graded)
            for row in rows:
                number = row.game = number + 1
                packed.add(row)
                # One game that awaits its grade would take its entry's grades off the page.
                if not (waits and _awaits_grade(row)):
                    counted.append(row)
        found = overview(runs, counted)
        earlier = [entry for entry, _ in self._figures["summary"]["keys"]] if self._figures else []
        shown = found.to_json() | for_the_page(found, earlier)
        shown |= {"games": number, "waiting": number - len(counted)}
        return {"summary": shown, "rows": packed.lines(), "sections": sections(found, shown)}


def _awaits_grade(row: GameRow) -> bool:
    return row.played and row.loss is None and KINDS[row.kind].is_graded


def _stamp(runs: list[NamedRun], doing: list[Activity]) -> str:
    """What changes with the figures. When a run stops, what it spent on open games comes in."""
    facts: list[object] = [[run.name for run in runs], [now.state for now in doing]]
    for path in (run.folder.path / name for run in runs for name in (MANIFEST, GAMES, GRADES)):
        with suppress(FileNotFoundError):
            facts += [path.name, path.stat().st_size, path.stat().st_mtime_ns]
    return hashlib.sha256(encode(facts)).hexdigest()[:16]


def _changed(path: Path) -> float:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return -math.inf


def _games_due(folder: RunFolder) -> dict[str, int]:
    return {name: folder.manifest.games_due(name) for name in folder.manifest.entries}


def _open_end(folder: RunFolder) -> Json:
    """`most` has the games that each entry may get while it plays until its verdicts are known."""
    most: Counter[str] = Counter()
    for tasks in folder.manifest.task_sets.values():
        for name, size in tasks.first_sizes.items():
            if size == 0 and name not in tasks.entries:
                most[name] += tasks.games_each
    return {"most": most, "killed": was_killed(folder.path)}


def listed(folder: RunFolder, reader: RunReader) -> Json:
    """A run as the list of runs shows it. `left` counts the games that a resume would play."""
    manifest, outcomes, due = folder.manifest, reader.outcomes(), _games_due(folder)
    played = [key for key, outcome in outcomes.items() if outcome is not Outcome.ERRORED]
    return {
        "created": manifest.created,
        "entries": list(manifest.entries),
        "variants": list(manifest.variants),
        "planned": sum(due.values()) + sum(not due.get(key.entry) for key in outcomes),
        "played": len(played),
        "errored": len(outcomes) - len(played),
        "left": sum(due.values()) - sum(bool(due.get(key.entry)) for key in played),
        "state": activity(folder).state,
        **_open_end(folder),
    }
