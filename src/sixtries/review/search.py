"""Picking games out of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sixtries.errors import InputError, unknown
from sixtries.formatting import counted
from sixtries.game.board import Outcome
from sixtries.review.clue_faults import ClueFault
from sixtries.review.games import NamedRun, ReviewedGame, games_of, matching
from sixtries.review.grades import Label
from sixtries.review.protocol_faults import PROTOCOL_FAULTS
from sixtries.review.tables import game_row

FAULTS = (*PROTOCOL_FAULTS, *ClueFault)
MOST_LISTED = 10  # numbers of the games that a name can mean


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

    def games(self, runs: Sequence[NamedRun]) -> Iterator[ReviewedGame]:
        """Names are checked at once, and the games read as they are asked for."""
        entries = matching([e for each in runs for e in each.entries.values()], self.entry)
        variants = dict.fromkeys(name for each in runs for name in each.folder.manifest.variants)
        if self.variant is not None and self.variant not in variants:
            raise unknown("variant", self.variant, variants)
        if self.fault is not None and self.fault not in FAULTS:
            raise unknown("fault", self.fault, FAULTS)
        return (game for game in games_of(runs) if game.entry in entries and self._fits(game))

    def _fits(self, game: ReviewedGame) -> bool:
        if self.variant not in (None, game.record.variant):
            return False
        if self.outcome not in (None, game.record.outcome):
            return False
        if self.secret is not None and not _is_on(game, self.secret):
            return False
        if self.fault is None and self.worst is None:
            return True
        row, labels = game_row(game), list(Label)
        bad_enough = labels[labels.index(self.worst or Label.BEST) :]
        return self.fault in (None, *row.faults) and (row.worst_label or Label.BEST) in bad_enough


def find_game(
    runs: Sequence[NamedRun], name: str, entry: str | None = None, repeat: int | None = None
) -> ReviewedGame:
    """The one game that has this number, secret or task id."""
    wanted = name.removeprefix("#")
    found = (
        game
        for game in Filter(entry=entry).games(runs)
        if repeat in (None, game.record.repeat)
        and (wanted in (str(game.number), game.record.task.id) or _is_on(game, name))
    )
    first = next(found, None)
    if first is None:
        raise InputError(f"there is no game {name!r}: give a number that sixtries games lists")
    if wanted == str(first.number):
        return first
    numbers = [str(first.number), *(str(game.number) for game in found)]
    if len(numbers) > 1:
        shown = numbers if len(numbers) <= MOST_LISTED else [*numbers[:MOST_LISTED], "..."]
        cure = f"give --entry or --repeat, or one of the numbers {', '.join(shown)}"
        raise InputError(f"{name} names {counted(len(numbers), 'game')}: {cure}")
    return first


def _is_on(game: ReviewedGame, secret: str) -> bool:
    alphabet = game.record.rules.alphabet
    return alphabet.fold(secret) == alphabet.fold(game.record.secret)
