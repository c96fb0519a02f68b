"""What a leaderboard calls its entries: no more than tells them apart, and nothing twice."""

from dataclasses import dataclass
from typing import Self

from sixtries.formatting import short_names, without
from sixtries.stats.standings import Leaderboard


@dataclass(frozen=True)
class Names:
    """`names[entry]` is an entry's name less the part that all its rivals' names have too."""

    short: dict[str, str]
    shared: str  # that part in words, if there is one

    @classmethod
    def of(cls, board: Leaderboard) -> Self:
        models = {each.entry: each.model for each in board.standings}
        only, short = short_names(models)
        if only:
            return cls(short, "" if only in models else f"Model: {only}")
        players = {without(model, entry) for entry, model in models.items() if model}
        short = {entry: model or entry for entry, model in models.items()}
        if len(players) == 1 and len(set(short.values())) == len(short):
            return cls(short, f"Player: {players.pop()}")
        return cls({entry: entry for entry in models}, "")

    def __getitem__(self, entry: str) -> str:
        return self.short[entry]
