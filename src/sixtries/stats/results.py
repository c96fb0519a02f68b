"""A run's results, with the cautions that a reader needs in order to trust them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sixtries.errors import warn
from sixtries.files import NoRoomError
from sixtries.formatting import counted, html_table, in_series, number, percent, percent_range
from sixtries.game.kinds import find_kind
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.records.entries import EntryInfo, Outside
from sixtries.records.folder import FAULTS, JOURNAL, RESULTS, RunFolder
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.journal import UNCOUNTED, read_journal
from sixtries.records.manifest import TaskSet
from sixtries.records.storage import write_json, write_lines
from sixtries.review.games import NamedRun, games_of, open_runs
from sixtries.review.protocol_faults import protocol_faults
from sixtries.review.tables import GameRow, as_records, game_row, move_rows
from sixtries.stats.columns import headline_columns
from sixtries.stats.figures import Figures, figures_of
from sixtries.stats.forms import grouped
from sixtries.stats.intervals import wilson
from sixtries.stats.measures import (
    ADJUSTED_SCORE,
    CUT_OFF_RATE,
    LUCK,
    RUNG,
    SCORINGS,
    WIN_RATE,
    WIN_RATE_IF_ERRORS_LOST,
)
from sixtries.stats.suite_table import SuiteTable, suite_tables

COMMONLY_TRUNCATED = 0.1  # of all replies
PUBLISHED = {  # by the prompts in `evaluation/experiments`
    "gpt4-2023.jinja": (
        f"gpt-4 won 1 of 10 (95% CI {percent_range(wilson([[True], *[[False]] * 9]))})"
    ),
    "agency-2025-workflow.jinja": "gpt-4.1-mini won steadily, in 3 to 4 guesses",
    "agency-2025-agent.jinja": "gpt-4.1-mini won about 1 game in 5",
}
SUSPECT_LUCK = 1.75  # half-widths of the 95% interval: by chance about once in 1,000 runs


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """One entry's figures on one kind of task. Each field of its JSON is an attribute too."""

    entry: str
    info: EntryInfo
    figures: Figures
    by_variant: dict[str, Figures]
    dropped: list[str]  # the settings that the model did not take
    served_models: list[str]  # the ids that the server gave
    warnings: list[str]
    adjustable: bool  # whether its adjusted score can be trusted

    @property
    def published(self) -> str | None:
        """For a shipped experiment, its published figure beside this one."""
        then, now = PUBLISHED.get(self.info.changes.get("prompt", "")), self.figures
        if then is None or WIN_RATE.name not in now.measured:
            return None
        won, (rate, interval) = now.successes or 0, now[WIN_RATE]
        said = f"published: {then}; here: {won:,} of {now.played:,} won, {percent(rate)}"
        said += f" (95% CI {percent_range(interval)})"
        guesses = sum(used * count for used, count in now.distribution.items())
        return f"{said}, in {number(guesses / won)} guesses each" if won else said

    def fields(self) -> dict[str, Any]:
        return self.figures.fields() | {
            "entry": self.entry,
            "player": self.info.player,
            "model": self.info.model,
            "settings": self.info.shown_settings,
            "assists": self.info.assists,
            "dropped": self.dropped,
            "served_models": self.served_models,
            "warnings": self.warnings,
            "published": self.published,
            "variants": {name: _Fields(own.fields()) for name, own in self.by_variant.items()},
        }

    def __getattr__(self, name: str) -> Any:
        return getattr(_Fields({} if name.startswith("_") else self.fields()), name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.fields()]

    def __repr__(self) -> str:
        return f"Result({self.fields()})"

    def _repr_html_(self) -> str:
        return _tables([self])


class _Fields(dict[str, Any]):
    """A JSON object whose fields can be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"a result has no {name}")
        return self[name]


@dataclass(frozen=True)
class Run:
    """`stopped` says why this command ended before the plan did, if it did."""

    folder: Path
    results: list[Result]
    stopped: str | None = None
    suites: Sequence[SuiteTable] = ()  # a table for each suite that it is a run of

    @property
    def partial(self) -> bool:
        return any(result.figures.partial for result in self.results)

    def games(self) -> Iterator[GameRecord]:
        return RunFolder.open(self.folder).games()

    def games_table(self) -> list[dict[str, Any]]:
        """A row for each game, with the columns of `export games`."""
        return as_records(map(game_row, games_of(open_runs([self.folder]))))

    def moves_table(self) -> list[dict[str, Any]]:
        """A row for each attempt, with the columns of `export moves`."""
        games = games_of(open_runs([self.folder]))
        return as_records(row for game in games for row in move_rows(game))

    def faults(self) -> Iterator[dict[str, Any]]:
        """Each protocol fault of a played game, with the step at which it happened."""
        for record in self.games():
            for name, step in protocol_faults(record) if record.played else ():
                yield {**record.key._asdict(), "fault": name, "step": step}

    def to_json(self) -> dict[str, Any]:
        results = msgspec.to_builtins([each.fields() for each in self.results], str_keys=True)
        extra = {"out": str(self.folder), "partial": self.partial, "stopped": self.stopped}
        return {"results": results, "suites": [each.fields() for each in self.suites], **extra}

    def _repr_html_(self) -> str:
        return "".join([*(each._repr_html_() for each in self.suites), _tables(self.results)])


def _tables(results: Sequence[Result]) -> str:
    """A table for each kind of task, with a row for each theme or else each of several variants."""
    tables = []
    for kind, own in grouped(results, lambda result: result.figures.kind).items():
        columns, rows, notes = headline_columns(kind, SCORINGS[kind].beside), [], []
        for result in own:
            several = result.by_variant if len(result.by_variant) > 1 else {}
            parts = result.figures.themes if kind.themes else several
            named = {f"\N{EM SPACE}{name}": figures for name, figures in parts.items()}
            for name, figures in ({result.entry: result.figures} | named).items():
                rows.append([name, *(column.text(figures) for column in columns)])
            said = [*cautions(result.figures, result.info), *result.warnings, result.published]
            notes += [f"{result.entry}: {note}" for note in said if note]
        tables.append(html_table(["player", *(column.heading for column in columns)], rows, notes))
    return "".join(tables)


def cautions(figures: Figures, info: EntryInfo) -> list[str]:
    """What must stand beside these figures wherever they are shown."""
    found = []
    if info.assists:
        found.append(f"assisted: {', '.join(info.assists)}")
    if figures.partial:
        found.append(f"partial: {figures.played:,} of {figures.planned:,} played")
    if figures.errored:
        floor = figures[WIN_RATE_IF_ERRORS_LOST].value
        as_losses = "" if floor is None else f": as losses they would make it {percent(floor)} won"
        found.append(f"{figures.errored:,} errored{as_losses}")
    return found


def results_of(run: NamedRun, rows: Iterable[GameRow]) -> list[Result]:
    """A result for each kind of task and each entry that has played it, or is due to."""
    manifest = run.folder.manifest
    in_order = sorted(rows, key=lambda row: row.key)  # since sums of floats depend on it
    games = grouped(in_order, lambda row: (row.kind, row.entry))
    spent = _unfinished(run, in_order)
    results = []
    for kind in dict.fromkeys([*manifest.task_sets, *(kind for kind, _ in games)]):
        asked = manifest.task_sets.get(kind, TaskSet(split=None))
        for name, info in manifest.entries.items():
            own = games.get((kind, run.entries[name]), [])
            if own or name in asked.entries:
                results.append(_result(name, info, kind, asked, own, spent.get((kind, name), {})))
    return results


def _result(
    name: str,
    info: EntryInfo,
    kind_name: str,
    asked: TaskSet,
    rows: Sequence[GameRow],
    spent: Mapping[str, Usage],
) -> Result:
    kind, due = find_kind(kind_name), asked.repeats if name in asked.entries else 0
    planned = sum(asked.tasks.values()) * due
    overall = figures_of(kind, rows, planned, asked.repeats, spent.values())
    played_under = grouped(rows, lambda row: row.variant)
    variants = dict.fromkeys([*asked.tasks, *played_under], overall)
    for variant in variants if len(variants) > 1 else ():
        own, planned = played_under.get(variant, []), asked.tasks.get(variant, 0) * due
        beside = [spent[variant]] if variant in spent else []
        variants[variant] = figures_of(kind, own, planned, asked.repeats, beside)
    dropped = sorted({setting for row in rows for setting in row.dropped})
    served = sorted({model for row in rows for model in row.served_models})
    return Result(
        entry=name,
        info=info,
        figures=overall,
        by_variant=variants,
        dropped=dropped,
        served_models=served,
        warnings=[
            *_failures(info, rows),
            *_warnings(overall, rows, dropped, served, asked.drawn_evenly),
        ],
        adjustable=asked.drawn_evenly and not _luck_is_suspect(overall, rows),
    )


def _unfinished(run: NamedRun, rows: Sequence[GameRow]) -> dict[tuple[str, str], dict[str, Usage]]:
    """What was spent beside the played games' replies, by kind and entry, and then by variant."""
    own_names = {shown: name for name, shown in run.entries.items()}
    games = {GameKey(own_names[row.entry], row.task, row.repeat): row for row in rows}
    played = {key for key, row in games.items() if row.played}
    journalled: defaultdict[GameKey, Usage] = defaultdict(lambda: NOTHING_USED)
    for line in read_journal(run.folder.path / JOURNAL, played):
        journalled[line.game] += NOTHING_USED if line.request == UNCOUNTED else line.reply.usage
    spent = {key: row.usage for key, row in games.items() if not row.played}
    for key in list(spent):  # an agent that could not start must not make its entry's cost unknown
        origin = run.folder.manifest.entries[key.entry].origin
        if isinstance(origin, Outside) and not games[key].calls:
            del spent[key]
    spent |= journalled
    places = {key.task: (row.kind, row.variant) for key, row in games.items()}
    places |= run.folder.places_of({key.task for key in spent} - places.keys())
    found: defaultdict[tuple[str, str], dict[str, Usage]] = defaultdict(dict)
    for key, usage in sorted(spent.items()):
        kind, variant = places[key.task]
        own = found[kind, key.entry]
        own[variant] = own.get(variant, NOTHING_USED) + usage
    return found


def _luck_is_suspect(figures: Figures, rows: Sequence[GameRow]) -> bool:
    luck, interval = figures[LUCK]
    if luck is None or figures.played < 30:
        return False
    if len({row.unit for row in LUCK.over.among(rows)}) < 2:
        return False
    low, high = interval or (luck, luck)  # the same luck on every secret is no chance either
    return abs(luck) > max(0.05, SUSPECT_LUCK * (luck - low if luck > 0 else high - luck))


def _failures(info: EntryInfo, rows: Sequence[GameRow]) -> Iterator[str]:
    """Say why games errored, and how an outside agent failed or went unmetered."""
    for error, count in Counter(row.error for row in rows if not row.played).most_common(3):
        yield f"{count} errored: {error}"
    if not isinstance(info.origin, Outside):
        return
    played = [row for row in rows if row.played]
    for alike in grouped((row for row in played if row.error), lambda row: row.ending).values():
        one = "" if len({row.error for row in alike}) == 1 else f", as in game {alike[0].game}"
        yield f"in {counted(len(alike), 'game')}{one}: {alike[0].error}"
    if unseen := sum(not row.calls for row in played):
        games = f"{unseen:,} of {counted(len(played), 'game')}"
        yield f"in {games} it reached no model through the proxy, so its cost is unknown"


def _warnings(
    overall: Figures,
    rows: Sequence[GameRow],
    dropped: Sequence[str],
    served: Sequence[str],
    drawn_evenly: bool,
) -> Iterator[str]:
    misled = sum(row.wrong_feedback > 0 for row in rows)
    if misled:
        yield f"shown wrong colours in {counted(misled, 'game')}, which the grades leave out"
    if len({row.labelling for row in rows} - {None}) > 1:
        yield "some of its games have an older release's labels: run sixtries grade"
    if overall.awaits_grades:
        what = f"a {overall.kind.name} is {overall.scoring.past}"
        yield f"only the engine can tell whether {what}: run sixtries grade"
    if dropped:
        yield f"the model did not take: {', '.join(dropped)}"
    cut = overall.faults.get("truncated", 0)
    lost = round((overall[CUT_OFF_RATE].value or 0) * overall.played)
    if lost:
        which = f"{lost:,} of {overall.played:,} {overall.kind.name}s"
        yield f"{which} went unsolved because the reply was cut off: raise --max-tokens"
    elif cut and cut >= COMMONLY_TRUNCATED * overall.calls:
        yield f"{cut} of {overall.calls} replies were cut off: raise --max-tokens"
    if RUNG.name in overall.measured and overall.played and overall[RUNG].value is None:
        missing = [name for name in overall.kind.themes if name not in overall.themes]
        yield f"it has no rung, for lack of riddles of {in_series(missing)}"
    if overall[ADJUSTED_SCORE].value is not None and not drawn_evenly:
        yield "the secrets are no even draw from the answer list, so trust the raw score"
    elif _luck_is_suspect(overall, rows):
        yield (
            f"luck of {overall[LUCK].value:+.2f} a game is too far from zero for chance: "
            "the player may know the secrets or their pool, so trust the raw score"
        )
    if len(served) > 1:
        yield f"the served model changed: {', '.join(served)}"


def load_run(path: str | Path) -> Run:
    """The results of a run as its folder now stands, finished or not."""
    (run,) = open_runs([path])
    rows = list(map(game_row, games_of([run])))
    results = results_of(run, rows)
    return Run(run.folder.path, results, suites=suite_tables([(run, results)], rows))


def save_results(run: Run) -> Run:
    """Write copies for other programs. We never read them: the records are the truth."""
    try:
        write_json(run.folder / RESULTS, run.to_json())
        write_lines(run.folder / FAULTS, run.faults())
    except NoRoomError as error:
        warn(f"{error}; it is not up to date, but the games and grades do not need it")
    except OSError:
        pass  # a folder that is only for reading has its results shown all the same
    return run
