"""Pairing the games that a run has from a log with those of a later version of that log."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from sixtries.importing.logs import Log
from sixtries.records.games import GameKey

TYPO = 2  # letters
MOST_COMPARED = 2_000_000  # pairs of games; where more have changed, they were not mended by hand


class Version(NamedTuple):
    """What is compared of a game."""

    words: tuple[str, ...]  # the secret, and then every attempt
    replies: bytes  # a checksum
    player: str
    model: str | None
    date: str | None


class Stored(NamedTuple):
    key: GameKey
    version: Version
    checksum: bytes  # of all that an import decides
    where: str
    marks: tuple[str, ...]


class Matching:
    """It pairs stored games with new ones, each at most once, by ever weaker likenesses."""

    def __init__(self, old: Sequence[Stored], new: Sequence[Version], log: Log) -> None:
        self.pairs: dict[int, Stored] = {}
        self.old, self._new, self._log = list(old), new, log  # `old` has those without a pair
        self._fewer = min(len(old), len(new))
        self.pair_by(lambda each: each)
        self.pair_by(play_of, self._may_be_one)

    @property
    def is_mostly_intact(self) -> bool:
        return bool(self.pairs) and 2 * len(self.pairs) >= self._fewer

    @property
    def is_a_diary(self) -> bool:
        """This is true if equal games have several dates, which is neither accident nor rerun."""
        return len({each.version.date for each in self.pairs.values()} - {None}) > 1

    def has_replayed_secrets(self) -> bool:
        """Tell whether a secret of the stored games was played otherwise in the new ones."""
        secrets = {each.version.words[0] for each in self.old}
        return any(self._new[index].words[0] in secrets for index in self._unpaired())

    def pair_under_other_options(self, by_place: bool) -> None:
        """Pair the games of a file that is as it was, whatever is read of them now."""
        self.pair_by(lambda each: each.words)
        if by_place:
            places = {each.where: each for each in self.old if self._log.bytes_mark in each.marks}
            for index in self._unpaired():
                where = self._log.games[index].source.where
                if where in places:
                    self.pairs[index] = places.pop(where)
            paired = {each.key for each in self.pairs.values()}
            self.old = [each for each in self.old if each.key not in paired]

    def pair_mended(self) -> None:
        """Pair what a person changed in a file. A run that was saved over it differs in more."""
        plays = {play_of(each) for each in self._new}
        has_all_plays = self._fewer > 1 and all(play_of(each.version) in plays for each in self.old)
        if has_all_plays or self.is_mostly_intact:
            self.pair_by(play_of, self._is_relabelled)
        if self.is_mostly_intact:
            self.pair_changed(differ_by_a_typo)
            if self.is_a_diary or len(self.old) <= max(1, len(self.pairs) // 5):
                self.pair_changed(differ_in_a_word)
        elif self._fewer <= 2:
            self.pair_changed(_is_one_game_mended)

    def pair_by(
        self,
        key: Callable[[Version], Hashable],
        fits: Callable[[Version, int], bool] = lambda old, index: True,
    ) -> None:
        waiting: dict[Hashable, list[Stored]] = defaultdict(list)
        for each in reversed(self.old):
            waiting[key(each.version)].append(each)
        for index in self._unpaired():
            alike = waiting.get(key(self._new[index]), [])
            for place in reversed(range(max(0, len(alike) - 100), len(alike))):
                if fits(alike[place].version, index):
                    self.pairs[index] = alike.pop(place)
                    break
        left = {each.key for alike in waiting.values() for each in alike}
        self.old = [each for each in self.old if each.key in left]

    def pair_changed(self, are_close: Callable[[Version, Version], bool]) -> None:
        unpaired = self._unpaired()
        if len(self.old) * len(unpaired) > MOST_COMPARED:
            return
        for old in self.old[:]:
            for index in unpaired:
                new = self._new[index]
                if are_close(old.version, new) and self._may_be_one(old.version, index):
                    self.pairs[index] = old
                    self.old.remove(old)
                    unpaired.remove(index)
                    break

    def _unpaired(self) -> list[int]:
        return [index for index in range(len(self._new)) if index not in self.pairs]

    def _is_relabelled(self, old: Version, index: int) -> bool:
        """Tell whether an equal game has only another date, or a name that is spelt otherwise."""
        new = self._new[index]
        if self._may_be_one(old._replace(date=None), index):
            return True
        names = zip((old.player, old.model or ""), (new.player, new.model or ""), strict=True)
        return all(a == b or _is_misspelt(a, b) for a, b in names)

    def _may_be_one(self, old: Version, index: int) -> bool:
        """Tell whether the two agree on the date and on who played, as far as each knows those."""
        new, log = self._new[index], self._log
        if old.date and new.date and old.date != new.date:
            return False
        if not log.games[index].is_named:
            return old.model is None
        if old.model is None and old.player == Path(log.name).stem:  # it was named after the file
            return True
        return old.model == new.model and old.player in (new.player, log.format)


def play_of(version: Version) -> Hashable:
    return version.words, version.replies


def differ_by_a_typo(old: Version, new: Version) -> bool:
    """Tell whether a game has gone on, or has a letter or two changed in one of its words."""
    if len(old.words) < len(new.words):
        return old.words == new.words[: len(old.words)]
    changes = _changes(old, new)
    return old.replies == new.replies and len(changes) == 1 and _is_typo(*changes.pop())


def _is_one_game_mended(old: Version, new: Version) -> bool:
    """With no other game to go by, LIGHT in two and NIGHT in two are two games."""
    keeps_a_part = old.words[0] == new.words[0] or old.words[1:] == new.words[1:]
    return keeps_a_part and differ_by_a_typo(old, new)


def _is_misspelt(old: str, new: str) -> bool:
    """Names that differ in a digit, or have hardly more than their difference, are two names."""
    digits = [re.findall(r"\d", name) for name in (old, new)]
    return digits[0] == digits[1] and min(len(old), len(new)) > TYPO and _is_typo(old, new)


def differ_in_a_word(old: Version, new: Version) -> bool:
    """Tell whether a game has gone on, or has one guess more, less or other, or a mended secret."""
    if old.words[0] != new.words[0]:
        on_one_day = old.date is not None and old.date == new.date
        return len(_changes(old, new)) == 1 and (on_one_day or _is_typo(old.words[0], new.words[0]))
    shorter, longer = sorted((old.words, new.words), key=len)
    if len(shorter) == len(longer):
        return len(_changes(old, new)) == 1
    without_one = (longer[:place] + longer[place + 1 :] for place in range(1, len(longer)))
    return old.words == new.words[: len(old.words)] or shorter in without_one


def _changes(old: Version, new: Version) -> set[tuple[str, str]]:
    """Pair the words that differ. A secret that is also the last guess is thus one change."""
    if len(old.words) != len(new.words):
        return set()
    return {(a, b) for a, b in zip(old.words, new.words, strict=True) if a != b}


def _is_typo(old: str, new: str) -> bool:
    return sum(a != b for a, b in zip(old, new, strict=False)) + abs(len(old) - len(new)) <= TYPO
