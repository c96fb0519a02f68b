"""Comparing two runs, or the entries of one, and how to play the games that would tell."""

from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

from sixtries.errors import InputError, warn
from sixtries.files import expanded
from sixtries.game.puzzles import PUZZLE_SPLITS
from sixtries.game.splits import DRAWN, FULLER, includes, tasks
from sixtries.game.variants import Variant
from sixtries.records.folder import MANIFEST, RunFolder
from sixtries.review.games import matching, summaries_of
from sixtries.review.summary import in_fixed_order
from sixtries.stats.comparison import Comparison, Side, compare_sides
from sixtries.stats.metrics import metrics_of
from sixtries.stats.results import luck_is_suspect

Named = str | Path
Options = dict[str, list[str]]  # of `eval`, with their values
GRID = ("player", "model")  # options that can be repeated


def compare(a: Named, b: Named | None = None) -> list[Comparison]:
    """Compare on common tasks. Each side is a run folder, or `FOLDER:ENTRY`.

    One folder alone gives every pair of its entries. Two give the entries of the same name, and
    every pair of the others across them. A unique part of an entry's name is enough.
    """
    folder, left = _sides(a)
    other, right = (folder, left) if b is None else _sides(b)
    pairs, apart = list(product(left, right)), folder.path.resolve() != other.path.resolve()
    if b is None and not (pairs := list(combinations(left, 2))):
        raise InputError(
            f"{a} has only one entry that played: name a second run to compare it with"
        )
    if apart:
        both = {x.name for x in left} & {y.name for y in right}
        pairs = [(x, y) for x, y in pairs if x.name == y.name or not both & {x.name, y.name}]
    elif not (pairs := [(x, y) for x, y in pairs if x.name != y.name]):
        raise InputError("both sides are the same entry: name two, as FOLDER:ENTRY")
    # Imported entries may have played other secrets. If no pair has any in common, that is said.
    problems = {
        id(side): {game.problem for game in side.summaries if game.played}
        for side in (*left, *right)
    }
    pairs = [(x, y) for x, y in pairs if problems[id(x)] & problems[id(y)]] or pairs
    found = compare_sides([(_in(folder, x), _in(other, y)) for x, y in pairs] if apart else pairs)
    for number, (each, (x, y)) in enumerate(zip(found, pairs, strict=True)):
        if each.more_games:
            runs = [(folder, [x]), (other, [y])] if apart else [(folder, [x, y])]
            advice, command = _how_to_add(each.more_games, runs)
            found[number] = replace(each, advice=advice, command=command)
    return found


def _in(folder: RunFolder, side: Side) -> Side:
    return replace(side, name=f"{folder.path}:{side.name}")


def _how_to_add(more: int, runs: list[tuple[RunFolder, list[Side]]]) -> tuple[str, str | None]:
    """A sentence, and the command by which these sides play so many more tasks in common."""
    sides = [(run, side) for run, own in runs for side in own]
    split = runs[0][0].manifest.settings.split
    drawn = split in (*FULLER, "all") and includes("all", runs[-1][0].manifest.settings.split)
    if split is None or not (drawn or split in PUZZLE_SPLITS):
        return "Name more secrets at the end of the list, and run the same command again.", None
    variants = [Variant(name, runs[0][0].rules(name)) for name in runs[0][0].manifest.variants]
    x, y = ({game.key.task for game in side.summaries if game.played} for _, side in sides)
    done = x & y
    for name in [split, FULLER[split]] if split in ("train", "test") else [split]:
        fresh = [n for n, task in enumerate(tasks(name, *variants), 1) if task.id not in done]
        if len(limits := fresh[:more]) == more:
            break
    if not limits:
        return f"Split {name} has no more secrets.", None
    what = "them" if len(limits) == more else f"the {len(limits):,} that split {name} has left"
    return f"To play {what}, run the same again with --split {name} --limit {limits[-1]}.", None


def _sides(named: Named) -> tuple[RunFolder, list[Side]]:
    # Both a Windows path and an entry's name can hold a colon.
    text = str(named)
    cuts = [len(text), *(i for i, char in enumerate(text) if char == ":")]
    cut = next((i for i in cuts if (expanded(text[:i]) / MANIFEST).is_file()), len(text))
    folder = RunFolder.open(text[:cut])
    settings, summaries = folder.manifest.settings, in_fixed_order(summaries_of(folder))
    sides = []
    for name in matching(list(folder.manifest.entries), text[cut + 1 :]):
        own = [game for game in summaries if game.key.entry == name]
        if not any(game.played for game in own):
            warn(f"{name} has no played games, and is left out")
            continue
        trusted = settings.split in DRAWN and not luck_is_suspect(metrics_of(own, len(own), 1))
        version = folder.manifest.entries[name].prompt_version
        sides.append(Side(name, own, settings.repeats, trusted, settings.limits, version))
    if not sides:
        raise InputError(f"{text} has no played games: resume its run first")
    return folder, sides
