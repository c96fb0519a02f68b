"""Every figure of a report's first page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sixtries.review.archive import Source
from sixtries.review.results import results_of
from sixtries.review.scorecard import Scorecard
from sixtries.review.standings import Entrant, Leaderboard, leaderboards


@dataclass(frozen=True)
class Overview:
    sources: Sequence[Source]
    entrants: list[Entrant]
    leaderboards: list[Leaderboard]

    @property
    def games(self) -> int:
        return sum(len(entrant.games) for entrant in self.entrants)

    def to_json(self) -> dict[str, Any]:
        """`results` are those of `eval`, each with its run. No model's address is given."""
        runs = [
            {"name": source.name}
            | {
                key: getattr(source.folder.manifest, key)
                for key in ("created", "settings", "variants")
            }
            for source in self.sources
        ]
        results = [vars(e.result) | {"entry": e.name, "run": e.source.name} for e in self.entrants]
        document = {"runs": runs, "games": self.games, "results": results}
        return dict(
            msgspec.to_builtins(document | {"leaderboards": self.leaderboards}, str_keys=True)
        )


def overview(sources: Sequence[Source], cards: Mapping[str, dict[int, Scorecard]]) -> Overview:
    """`cards` holds each entry's games by their numbers."""
    entrants = []
    for source in sources:
        own = {entry: cards.get(name, {}) for entry, name in source.entries.items()}
        results = results_of(source.folder, [c for games in own.values() for c in games.values()])
        entrants += [Entrant(source, result, own[result.entry]) for result in results]
    return Overview(sources, entrants, leaderboards(entrants))
