"""The HTML report: one file that needs no network."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import msgspec

from sixtries.errors import InputError, describe, warn
from sixtries.files import expanded
from sixtries.models.encoding import encode
from sixtries.records.folder import REPORT
from sixtries.records.outputs import replacing
from sixtries.report.html.plays import play_of
from sixtries.report.html.template import Chunks, file_page, for_the_page, pack
from sixtries.report.sharing import with_servers_numbered, without_addresses
from sixtries.review.games import NamedRun, games_of, open_runs
from sixtries.review.tables import GameRow, game_row
from sixtries.stats.overview import Overview, overview
from sixtries.stats.results import Run

Interest = tuple[float, ...]
TRANSCRIPT_MB = 11.0  # so that a run of a few thousand games can be mailed, whatever its model said
WAITING_BYTES = 48 << 20  # of transcripts that are held unpacked, until they can be put in order
MOST_GAMES_UNASKED = 50_000


class Transcripts:
    """As many as fit in `room` bytes. Entries share it evenly, each with its most telling games."""

    def __init__(self, room: float) -> None:
        self.offered = 0
        self._room, self._used = room, 0
        self._kept: defaultdict[str, list[tuple[Interest, str]]] = defaultdict(list)
        self._sizes: Counter[str] = Counter()
        self._dropped: dict[str, Interest] = {}  # the most telling that did not fit
        self._waiting: list[tuple[Interest, int, str, bytes]] = []  # not packed yet
        self._waiting_bytes = 0

    def offer(self, game: int, entry: str, interest: Interest, transcript: object) -> None:
        self.offered += 1
        if interest >= self._dropped.get(entry, ()):
            raw = encode(transcript)
            self._waiting.append((interest, game, entry, raw))
            self._waiting_bytes += len(raw)
        if self._waiting_bytes > WAITING_BYTES:
            self._take_waiting()

    def lines(self) -> list[str]:
        """The transcripts that are kept, each as `GAME:PACKED`."""
        self._take_waiting()
        return [line for kept in self._kept.values() for _, line in kept]

    def _take_waiting(self) -> None:
        """The most telling go first, so that few are packed only to be dropped again."""
        for interest, game, entry, raw in sorted(self._waiting, reverse=True):
            if interest >= self._dropped.get(entry, ()):
                self._keep(entry, interest, f"{game}:{pack(msgspec.Raw(raw))}")
        self._waiting, self._waiting_bytes = [], 0

    def _keep(self, entry: str, interest: Interest, line: str) -> None:
        if len(line) > self._room:
            return
        heapq.heappush(self._kept[entry], (interest, line))
        self._grow(entry, len(line))
        while self._used > self._room:
            ((largest, _),) = self._sizes.most_common(1)
            self._dropped[largest], line = heapq.heappop(self._kept[largest])
            self._grow(largest, -len(line))

    def _grow(self, entry: str, size: int) -> None:
        self._sizes[entry] += size
        self._used += size


def write_report(runs: Sequence[str | Path], out: str | Path | None = None) -> Path:
    """Write one HTML file that works offline, by default `report.html` in the first run's folder.

    It needs no model and no engine: a run that has no grades is shown without them.
    """
    return Path(make_report([runs] if isinstance(runs, str | Path) else runs, out)["report"])


def make_report(
    runs: Sequence[str | Path], out: str | Path | None = None, transcripts: float = TRANSCRIPT_MB
) -> dict[str, Any]:
    """Write the report, and return its path and figures as `sixtries report --json` gives them."""
    return report_with_overview(runs, out, transcripts)[0]


def report_with_overview(
    runs: Sequence[str | Path], out: str | Path | None, transcripts: float
) -> tuple[dict[str, Any], Overview]:
    """Do as `make_report`, and also return the overview that the figures were made of."""
    if not transcripts >= 0:
        raise InputError(f"transcripts must be 0 or more megabytes, not {transcripts}")
    opened = open_runs(runs)
    path = opened[0].folder.path / REPORT if out is None else expanded(out)
    with replacing(path) as file:
        document, found = write_page(opened, file, transcripts * 1e6)
    return {"report": str(path), **document}, found


def refresh_report(run: Run) -> Path | None:
    """The report of a run that has just changed. A failure is a warning: the run is what counts."""
    if sum(result.figures.outcomes.total() for result in run.results) > MOST_GAMES_UNASKED:
        cause = f"the run has more than {MOST_GAMES_UNASKED:,} games"
    else:
        try:
            return write_report([run.folder])
        except KeyboardInterrupt:
            cause = "interrupted"
        except Exception as error:
            cause = str(error) if isinstance(error, InputError | OSError) else describe(error)
    warn(f"no new report ({cause}); to write it, run sixtries report {run.folder}")
    return None


def write_page(
    opened: Sequence[NamedRun], file: TextIO, transcript_bytes: float
) -> tuple[dict[str, Any], Overview]:
    """Read the runs once, write the page, and return its figures with their overview."""
    rows, packed_rows, plays = list[GameRow](), Chunks(), Chunks()
    opened, transcripts = with_servers_numbered(opened), Transcripts(transcript_bytes)
    for game in map(without_addresses, games_of(opened)):
        row, play = game_row(game), play_of(game)
        rows.append(row)
        packed_rows.add(row)
        plays.add(play)
        if play["told"]:
            transcripts.offer(game.number, game.entry, _interest(row), game.steps)
    found, kept = overview(opened, rows), transcripts.lines()
    counts = {"kept": len(kept), "left_out": transcripts.offered - len(kept)}
    document = found.to_json() | {"transcripts": counts}
    data = {"rows": packed_rows.lines(), "plays": plays.lines(), "transcripts": kept}
    file.writelines(file_page(found, document | for_the_page(found), data))
    return document, found


def _interest(row: GameRow) -> Interest:
    """Games that went wrong come first, and among equals the earlier."""
    return not row.won, (row.score or 0) if row.loss is None else row.loss, -row.game
