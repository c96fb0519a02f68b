"""Picking games out of runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sixtries.errors import InputError, unknown
from sixtries.game.board import Outcome
from sixtries.game.letters import fold
from sixtries.review.archive import Played, Source, games_of, matching
from sixtries.review.clue_faults import ClueFault
from sixtries.review.figures import counted
from sixtries.review.grades import Label, label_for
from sixtries.review.listing import GameRow
from sixtries.review.protocol_faults import PROTOCOL_FAULTS

FAULTS = (*PROTOCOL_FAULTS, *ClueFault)


class Order(StrEnum):
    GAME = "game"
    SCORE = "score"
    LOSS = "loss"
    LUCK = "luck"
    WORST = "worst"
    FAULTS = "faults"


_SIZES: dict[Order, Callable[[GameRow], float | None]] = {
    Order.GAME: lambda row: -row.game,
    Order.SCORE: lambda row: row.score,
    Order.LOSS: lambda row: row.loss,
    Order.LUCK: lambda row: row.luck,
    Order.WORST: lambda row: row.worst_loss,
    Order.FAULTS: lambda row: len(row.faults),
}


@dataclass(frozen=True, kw_only=True)
class Filter:
    entry: str | None = None
    """One entry. A unique part of its name is enough."""
    variant: str | None = None
    """One variant."""
    outcome: Outcome | None = None
    """Games that ended so."""
    fault: str | None = None
    """Games with this fault, such as not_a_word."""
    worst: Label | None = None
    """Games with a move that is this bad, or worse."""
    secret: str | None = None
    """Games on this secret."""

    def games(self, sources: Sequence[Source]) -> Iterator[Played]:
        """Names are checked at once, and the games read as they are asked for."""
        entries = matching([e for each in sources for e in each.entries.values()], self.entry)
        variants = dict.fromkeys(name for each in sources for name in each.folder.manifest.variants)
        if self.variant is not None and self.variant not in variants:
            raise unknown("variant", self.variant, variants)
        if self.fault is not None and self.fault not in FAULTS:
            raise unknown("fault", self.fault, FAULTS)
        return (game for game in games_of(sources) if game.entry in entries and self._fits(game))

    def _fits(self, game: Played) -> bool:
        record, card, labels = game.record, game.card, list(Label)
        worst = label_for(max(card.marks.losses, default=0)) if card.marks else Label.BEST
        return (
            self.variant in (None, record.variant)
            and self.outcome in (None, record.outcome)
            and (self.secret is None or fold(self.secret) == record.secret)
            and (self.fault is None or (card.played and self.fault in card.faults))
            and labels.index(worst) >= labels.index(self.worst or Label.BEST)
        )


def sorted_by(rows: Iterable[GameRow], order: Order) -> list[GameRow]:
    """As they were played, or from the largest figure down, with those that lack it last."""
    size = _SIZES[order]
    return sorted(rows, key=lambda row: (size(row) is None, -(size(row) or 0)))


def find_game(sources: Sequence[Source], name: str, entry: str | None = None) -> Played:
    """The one game that has this number, secret or task id."""
    wanted = name.removeprefix("#")
    found = (
        game
        for game in Filter(entry=entry).games(sources)
        if wanted in (str(game.number), game.record.task) or fold(name) == game.record.secret
    )
    if (first := next(found, None)) is None:
        raise InputError(f"there is no game {name!r}: give a number that sixtries games lists")
    if wanted != str(first.number) and (others := [game.number for game in found]):
        numbers = ", ".join(map(str, [first.number, *others[:9]])) + ", ..." * (len(others) > 9)
        cure = f"give --entry, or one of the numbers {numbers}"
        raise InputError(f"{name} names {counted(len(others) + 1, 'game')}: {cure}")
    return first
