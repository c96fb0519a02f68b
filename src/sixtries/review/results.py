"""A run's results, with the cautions that a reader needs in order to trust them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sixtries.game.board import Outcome
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.review.notebook import html_table
from sixtries.review.protocol_faults import protocol_faults
from sixtries.review.scorecard import Scorecard, in_fixed_order
from sixtries.review.tally import COLUMNS, Tally, tally
from sixtries.runs.folder import JOURNAL, RunFolder
from sixtries.runs.journal import UNCOUNTED, read_journal
from sixtries.runs.records import GameKey, GameRecord

COMMONLY_TRUNCATED = 0.1  # of all replies
SUSPECT_LUCK = 1.75  # half-widths of the 95% interval: by chance about once in 1,000 runs


@dataclass(frozen=True, kw_only=True)
class Result(Tally):
    """One entry's figures, overall and for each variant."""

    entry: str
    player: str
    model: str | None
    settings: dict[str, Any]
    assists: list[str]
    dropped: list[str]
    warnings: list[str]
    variants: dict[str, Tally]

    def _repr_html_(self) -> str:
        return _table([self])


@dataclass(frozen=True)
class Run:
    """`stopped` says why this sitting ended before the plan did, if it did."""

    folder: Path
    results: list[Result]
    stopped: str | None = None

    @property
    def partial(self) -> bool:
        return any(result.partial for result in self.results)

    def games(self) -> Iterator[GameRecord]:
        return RunFolder.open(self.folder).games()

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
        rows.append([result.entry, *result.cells()])
        if len(result.variants) > 1:
            rows += [[f"\N{EM SPACE}{key}", *each.cells()] for key, each in result.variants.items()]
        notes += [
            f"{result.entry}: {note}"
            for note in (*cautions(result, result.assists), *result.warnings)
        ]
    return html_table(["player", *COLUMNS], rows, notes)


def cautions(figures: Tally, assists: Sequence[str]) -> list[str]:
    """What must stand beside these figures wherever they are shown."""
    found = {
        f"assisted: {', '.join(assists)}": bool(assists),
        f"partial: {figures.played:,} of {figures.planned:,} played": figures.partial,
        f"{figures.errored:,} errored": bool(figures.errored),
    }
    return [caution for caution, holds in found.items() if holds]


def results_of(folder: RunFolder, cards: Sequence[Scorecard]) -> list[Result]:
    manifest, repeats = folder.manifest, folder.manifest.settings.repeats
    unfinished = _unfinished(folder, cards)
    by_entry = defaultdict(list)
    for card in in_fixed_order(cards):
        by_entry[card.key.entry].append(card)
    results = []
    for name, entry in manifest.entries.items():
        own = by_entry[name]
        spent = {key.task: usage for key, usage in unfinished.items() if key.entry == name}
        variants = {
            variant: tally(
                [card for card in own if card.variant == variant],
                info.tasks * repeats,
                repeats,
                [usage for task, usage in spent.items() if task.rpartition("_")[0] == variant],
            )
            for variant, info in manifest.variants.items()
        }
        planned = sum(each.planned for each in variants.values())
        overall = tally(own, planned, repeats, spent.values())
        dropped = sorted({setting for card in own for setting in card.dropped})
        results.append(
            Result(
                **vars(overall),
                entry=name,
                player=entry.player,
                model=entry.model,
                settings=entry.settings,
                assists=entry.assists,
                dropped=dropped,
                warnings=list(_warnings(overall, own, dropped, manifest.settings.drawn_evenly)),
                variants=variants,
            )
        )
    return results


def _unfinished(folder: RunFolder, cards: Sequence[Scorecard]) -> Mapping[GameKey, Usage]:
    """What was spent beside the played games' replies, summed over a task's repeats."""
    each = {card.key: card.usage for card in cards if not card.played}
    played = {card.key for card in cards if card.played}
    for key, lines in read_journal(folder.path / JOURNAL, played).items():
        counted = (line.reply.usage for line in lines if line.request != UNCOUNTED)
        each[key] = sum(counted, NOTHING_USED)
    summed: defaultdict[GameKey, Usage] = defaultdict(lambda: NOTHING_USED)
    for key, usage in sorted(each.items()):
        summed[key._replace(repeat=0)] += usage
    return summed


def luck_is_suspect(overall: Tally) -> bool:
    if overall.luck_ci is None or overall.luck_per_game is None or overall.played < 30:
        return False
    luck, (low, high) = overall.luck_per_game, overall.luck_ci
    return abs(luck) > max(0.05, SUSPECT_LUCK * (luck - low if luck > 0 else high - luck))


def _warnings(
    overall: Tally, cards: Sequence[Scorecard], dropped: Sequence[str], drawn_evenly: bool
) -> Iterator[str]:
    for error, count in Counter(card.error for card in cards if not card.played).most_common(3):
        yield f"{count} errored: {error}"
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
