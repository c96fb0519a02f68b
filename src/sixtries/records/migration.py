"""Runs of formats 1 and 2, as today's.

A manifest is migrated in memory whenever its folder is opened, and on disk by the first command
that adds to the run. That is one step, the replacing of the manifest: every line of the older
formats is also a line of today's. The values here describe past releases, so they never change.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from sixtries.errors import InputError
from sixtries.game.feedback import Row
from sixtries.game.kinds import Puzzle, WholeGame
from sixtries.game.tasks import Task, checksum_of
from sixtries.records.entries import EntryInfo, Evaluated, Imported, Origin, OverMcp, Stage
from sixtries.records.events import Event, Miscoloured, Noted
from sixtries.records.games import GameRecord
from sixtries.records.lines import GameHead, GameLine, TaskLine, kind_of
from sixtries.records.manifest import ROLLOUTS, Manifest, RunSettings, TaskSet, VariantInfo
from sixtries.records.storage import read_lines

_LIES_STATEMENT = "ec0f080d0f00363d"
_WRONG_COLOURS = "The player was shown wrong colours: "  # and then the row, as in crane:apaac


class _OldManifest(Struct):
    format: int
    version: str
    created: str
    settings: RunSettings
    variants: dict[str, VariantInfo]
    entries: dict[str, EntryInfo]


def migrated(raw: bytes, tasks_file: Path, games_file: Path) -> Manifest:
    """An older manifest in today's form. Its `format` still says what the folder holds."""
    old = msgspec.json.decode(raw, type=_OldManifest)
    variants = {name: _with_mechanic(info) for name, info in old.variants.items()}
    entries = {name: _entry(name, info) for name, info in old.entries.items()}
    planned = [name for name, info in entries.items() if info.origin.planned]
    split, limit, repeats = old.settings.split, old.settings.limit, old.settings.repeats
    task_sets = {
        kind: TaskSet(split=split, limit=limit, repeats=repeats, tasks=tasks, entries=planned)
        for kind, tasks in _tasks_by_kind(old, tasks_file).items()
    }
    if len(task_sets) > 1:
        task_sets = _due_as_begun(task_sets, tasks_file, games_file)
    return Manifest(
        old.format, old.version, old.created, old.settings, variants, entries, task_sets
    )


def completed(player: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with those that older releases left out, at the values that they played with."""
    left_out: dict[str, Any] = {}
    if "prompt" in settings:  # one of our levels
        left_out |= {"prompt_version": 1, "example": True}
        if player == "explorer":
            left_out |= {"sight": "snapshot"}
        else:
            left_out |= {"verbatim": False, "shots": 0}
    elif player == "mcp":
        left_out |= {"prompt_version": 1}
    if "reasoning_effort" in settings:  # a model of ours
        left_out |= {"top_p": None, "extra_body": None}
    return dict(settings) | {k: value for k, value in left_out.items() if k not in settings}


def with_miscoloured_rows(line: GameLine) -> GameLine:
    """Format 2 told of an imported game's wrong colours in notes, which become events here.

    A run that has grown since keeps those lines, so the format of its manifest does not tell.
    """
    if line.source is None or not line.source.wrong_feedback:
        return line
    events: list[Event] = []
    for event in line.events:
        if isinstance(event, Noted) and event.text.startswith(_WRONG_COLOURS):
            word, _, colours = event.text.removeprefix(_WRONG_COLOURS).rpartition(":")
            events.append(Miscoloured(Row(word, colours)))
        else:
            events.append(event)
    return structs.replace(line, events=tuple(events))


def tasks_of_format_1(
    manifest: Manifest, games: Iterable[GameRecord], likely: Sequence[Task]
) -> list[Task] | None:
    """Format 1 stores only a checksum of its tasks. `likely` may match it, or the games have all.

    None says that they cannot be known.
    """
    count = manifest.task_count
    if checksum_of(likely[:count]) == manifest.settings.secrets:
        return list(likely[:count])
    played = {game.task.id: game.task for game in games}
    return list(played.values()) if len(played) == count else None


def places_in_format_1(task_ids: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Each task's kind and variant. Each is a whole game, whose id begins with its variant."""
    return {task: (WholeGame.name, task.rpartition("_")[0]) for task in task_ids}


def _with_mechanic(info: VariantInfo) -> VariantInfo:
    if not info.lies:
        return info
    options = {"lies": info.lies}
    return structs.replace(info, mechanic="lies", options=options, statement=_LIES_STATEMENT)


def _entry(name: str, old: EntryInfo) -> EntryInfo:
    """The entry with the facts that only its name or its player's told."""
    settings = dict(old.settings)
    source = settings.pop("imported", None)
    origin: Origin
    if source == ROLLOUTS:
        stage, *marks = name.split(",")
        origin = Stage(stage, "test" if "test" in marks else "", served=old.player == "client")
    elif source is not None:
        origin = Imported(str(source))
    else:
        origin = OverMcp() if old.player == "mcp" else Evaluated()
    changes = {}
    if origin.planned:
        label = name.partition(f"@{old.model}")[0]
        changes = dict(each.split("=", 1) for each in label.split(",") if "=" in each)
    if not isinstance(origin, Imported):
        settings = completed(old.player, settings)
    return structs.replace(old, settings=settings, origin=origin, changes=changes)


def _tasks_by_kind(old: _OldManifest, tasks_file: Path) -> dict[str, dict[str, int]]:
    """How many tasks of each variant there are of each kind."""
    counts = {name: info.tasks for name, info in old.variants.items()}
    if str(old.settings.split).startswith("puzzles"):
        return {Puzzle.name: counts}
    if old.format > 1 and (old.settings.split is None or old.settings.host == ROLLOUTS):
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        with suppress(InputError):  # damage is named by whatever needs the tasks themselves
            lines = list(read_lines(tasks_file, TaskLine))[: sum(counts.values())]
            for line in lines:
                found[kind_of(line.kind, line.theme).name][line.variant] += 1
        if Puzzle.name in found:
            return {kind: dict(tasks) for kind, tasks in found.items()}
    return {WholeGame.name: counts} if counts else {}


def _due_as_begun(
    task_sets: dict[str, TaskSet], tasks_file: Path, games_file: Path
) -> dict[str, TaskSet]:
    """Of several kinds, an entry was asked only for those that it has begun."""
    kinds = {line.id: kind_of(line.kind, line.theme) for line in read_lines(tasks_file, TaskLine)}
    games = (game for game in read_lines(games_file, GameHead) if game.task in kinds)
    begun = {(game.entry, kinds[game.task].name) for game in games}
    return {
        kind: structs.replace(own, entries=[name for name in own.entries if (name, kind) in begun])
        for kind, own in task_sets.items()
    }
