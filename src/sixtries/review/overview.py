"""Every figure of a report's first page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sixtries.review.archive import Played, Source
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


def overview(sources: Sequence[Source], games: Iterable[Played]) -> Overview:
    """Of each game it keeps the scorecard alone."""
    cards: defaultdict[str, dict[int, Scorecard]] = defaultdict(dict)
    for game in games:
        cards[game.entry][game.number] = game.card
    entrants = []
    for source in sources:
        own = {entry: cards[name] for entry, name in source.entries.items()}
        results = results_of(source.folder, [c for each in own.values() for c in each.values()])
        entrants += [Entrant(source, result, own[result.entry]) for result in results]
    return Overview(sources, entrants, leaderboards(entrants))
