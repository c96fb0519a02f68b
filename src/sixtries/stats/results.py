"""A run's results, with the cautions that a reader needs in order to trust them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from sixtries.formatting import counted, html_table, number, percent, percent_range
from sixtries.game.board import Outcome
from sixtries.game.puzzles import PUZZLE_SPLITS
from sixtries.game.splits import DRAWN
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.records.entries import EntryInfo
from sixtries.records.folder import FAULTS, JOURNAL, RESULTS, RunFolder
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.journal import UNCOUNTED, read_journal
from sixtries.records.storage import write_json, write_lines
from sixtries.review.games import games_of, open_runs, summaries_of
from sixtries.review.protocol_faults import protocol_faults
from sixtries.review.summary import GameSummary, in_fixed_order
from sixtries.review.tables import as_records, game_row, move_rows
from sixtries.stats.intervals import wilson
from sixtries.stats.metrics import COLUMNS, PUZZLE_COLUMNS, Metrics, grouped, metrics_of

COMMONLY_TRUNCATED = 0.1  # of all replies
PUBLISHED = {  # by the prompts in `evaluation/experiments`
    "gpt4-2023": f"gpt-4 won 1 of 10 (95% CI {percent_range(wilson([[True], *[[False]] * 9]))})",
    "agency-2025-workflow": "gpt-4.1-mini won steadily, in 3 to 4 guesses",
    "agency-2025-agent": "gpt-4.1-mini won about 1 game in 5",
}
SUSPECT_LUCK = 1.75  # half-widths of the 95% interval: by chance about once in 1,000 runs


@dataclass(frozen=True, kw_only=True)
class Result(Metrics):
    """One entry's figures, overall and for each variant."""

    entry: str
    player: str
    model: str | None
    settings: dict[str, Any]
    assists: list[str]
    dropped: list[str]
    served_models: list[str]  # the ids that the server gave
    warnings: list[str]
    published: str | None  # for a shipped experiment, its published figure beside this one
    variants: dict[str, Metrics]

    def rows(self) -> tuple[list[str], dict[str, list[str]]]:
        """The headline figures, and those of each theme of puzzles, or of several variants."""
        if self.puzzles is None:
            several = self.variants if len(self.variants) > 1 else {}
            return self.cells(), {name: each.cells() for name, each in several.items()}
        themes = {theme: each.cells() for theme, each in self.puzzles.items()}
        return themes.pop("all", [f"{self.played:,}", *"----"]), themes

    def _repr_html_(self) -> str:
        return _table([self])


@dataclass(frozen=True)
class Run:
    """`stopped` says why this command ended before the plan did, if it did."""

    folder: Path
    results: list[Result]
    stopped: str | None = None

    @property
    def partial(self) -> bool:
        return any(result.partial for result in self.results)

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
            for name, step in protocol_faults(record) if record.outcome != Outcome.ERRORED else ():
                yield {**record.key._asdict(), "fault": name, "step": step}

    def to_json(self) -> dict[str, Any]:
        results = msgspec.to_builtins(self.results, str_keys=True)
        extra = {"out": str(self.folder), "partial": self.partial, "stopped": self.stopped}
        return {"results": results, **extra}

    def _repr_html_(self) -> str:
        return _table(self.results)


def _table(results: Sequence[Result]) -> str:
    rows, notes = [], []
    for result in results:
        whole, parts = result.rows()
        rows += [[result.entry, *whole], *([f"\N{EM SPACE}{k}", *v] for k, v in parts.items())]
        notes += [
            f"{result.entry}: {note}"
            for note in (
                *cautions(result, result.assists),
                *result.warnings,
                *filter(None, [result.published]),
            )
        ]
    return html_table(["player", *columns(results)], rows, notes)


def columns(results: Sequence[Result]) -> tuple[str, ...]:
    """The headings of `Result.rows`."""
    return PUZZLE_COLUMNS if any(each.puzzles is not None for each in results) else COLUMNS


def cautions(figures: Metrics, assists: Sequence[str]) -> list[str]:
    """What must stand beside these figures wherever they are shown."""
    floor = percent(figures.win_rate_if_errors_lost)
    as_losses = f": as losses they would make it {floor} won" * (figures.puzzles is None)
    found = {
        f"assisted: {', '.join(assists)}": bool(assists),
        f"partial: {figures.played:,} of {figures.planned:,} played": figures.partial,
        f"{figures.errored:,} errored{as_losses}": bool(figures.errored),
    }
    return [caution for caution, holds in found.items() if holds]


def results_of(folder: RunFolder, summaries: Sequence[GameSummary]) -> list[Result]:
    manifest, repeats = folder.manifest, folder.manifest.settings.repeats
    unfinished = _unfinished(folder, summaries)
    by_entry = grouped(in_fixed_order(summaries), lambda game: game.key.entry)

    def result(name: str, entry: EntryInfo) -> Result:
        own, variants = by_entry[name], {}
        spent = {key: usage for key, usage in unfinished.items() if key.entry == name}
        for variant, info in manifest.variants.items():
            games = [game for game in own if game.variant == variant]
            used = [usage for key, usage in spent.items() if key.task.rpartition("_")[0] == variant]
            due = len(games) if not entry.origin.planned else info.tasks * repeats
            variants[variant] = metrics_of(games, due, repeats, used)
        planned = sum(each.planned for each in variants.values())
        overall = metrics_of(own, planned, repeats, spent.values())
        if manifest.settings.split in PUZZLE_SPLITS and not own:
            overall = replace(overall, puzzles={})
        dropped = sorted({setting for game in own for setting in game.dropped})
        served = sorted({model for game in own for model in game.served_models})
        warnings = list(_warnings(overall, own, dropped, manifest.settings.split in DRAWN))
        warnings += [f"the served model changed: {', '.join(served)}"] * (len(served) > 1)
        facts = {key: getattr(entry, key) for key in ("player", "model", "settings", "assists")}
        facts |= vars(overall) | {
            "settings": entry.shown_settings,
            "served_models": served,
            "published": _beside_published(name, overall),
        }
        return Result(**facts, entry=name, dropped=dropped, warnings=warnings, variants=variants)

    return [result(name, entry) for name, entry in manifest.entries.items()]


def _beside_published(entry: str, now: Metrics) -> str | None:
    then = next((said for file, said in PUBLISHED.items() if f"prompt={file}.jinja" in entry), None)
    won = f"{now.won:,} of {now.played:,} won, {percent(now.win_rate)}"
    wins = sum(guesses * count for guesses, count in now.distribution.items())
    each = f", in {number(wins / now.won)} guesses each" if now.won else ""
    return (
        then and f"published: {then}; here: {won} (95% CI {percent_range(now.win_rate_ci)}){each}"
    )


def _unfinished(folder: RunFolder, summaries: Sequence[GameSummary]) -> Mapping[GameKey, Usage]:
    """What was spent beside the played games' replies."""
    played = {game.key for game in summaries if game.played}
    journalled: defaultdict[GameKey, Usage] = defaultdict(lambda: NOTHING_USED)
    for line in read_journal(folder.path / JOURNAL, played):
        journalled[line.game] += NOTHING_USED if line.request == UNCOUNTED else line.reply.usage
    errored = {game.key: game.usage for game in summaries if not game.played}
    return dict(sorted((errored | journalled).items()))


def luck_is_suspect(overall: Metrics) -> bool:
    if overall.luck_ci is None or overall.luck_per_game is None or overall.played < 30:
        return False
    luck, (low, high) = overall.luck_per_game, overall.luck_ci
    return abs(luck) > max(0.05, SUSPECT_LUCK * (luck - low if luck > 0 else high - luck))


def _warnings(
    overall: Metrics, summaries: Sequence[GameSummary], dropped: Sequence[str], drawn_evenly: bool
) -> Iterator[str]:
    for error, count in Counter(game.error for game in summaries if not game.played).most_common(3):
        yield f"{count} errored: {error}"
    if misled := sum(game.misled for game in summaries):
        yield f"shown wrong colours in {counted(misled, 'game')}, which the grades leave out"
    if overall.puzzles == {} and overall.played:
        yield "only the engine can tell whether a puzzle is solved: run sixtries grade"
    if dropped:
        yield f"the model did not take: {', '.join(dropped)}"
    cut = overall.faults.get("truncated", 0)
    if cut and cut >= COMMONLY_TRUNCATED * overall.calls:
        yield f"{cut} of {overall.calls} replies were cut off: raise --max-tokens"
    if overall.adjusted_score is not None and not drawn_evenly:
        yield "the secrets are no even draw from the answer list, so trust the raw score"
    elif luck_is_suspect(overall):
        yield (
            f"luck of {overall.luck_per_game:+.2f} a game is too far from zero for chance: "
            "the player may know the secrets or their pool, so trust the raw score"
        )


def load_run(path: str | Path) -> Run:
    """The results of a run as its folder now stands, finished or not."""
    folder = RunFolder.open(path)
    return Run(folder.path, results_of(folder, summaries_of(folder)))


def save_results(run: Run) -> Run:
    """Copies for other programs. We never read them: the records are the truth."""
    with suppress(OSError):
        write_json(run.folder / RESULTS, run.to_json())
        write_lines(run.folder / FAULTS, run.faults())
    return run
