"""Knowing a log again, so that importing a later version of it leaves each game once.

A game is known by its words and replies, which no option changes. Equal games are common, though,
so they are the same game only in versions of the same log.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sixtries.game.letters import Alphabet
from sixtries.importing.logs import Game, Log
from sixtries.models.encoding import encode
from sixtries.records.events import Asked, Event, Guessed, Overran, Rejected
from sixtries.records.games import GameKey, GameRecord, Source

TYPO = 2  # letters
MOST_COMPARED = 2_000_000  # pairs of games; where more have changed, they were not mended by hand

_bare = Alphabet(ignore_accents=True).fold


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


@dataclass(eq=False)
class EarlierLog:
    """The games that a run has from one log."""

    id: str
    name: str
    games: list[Stored] = field(default_factory=list)
    has_marks: bool = True  # a run of format 2 has none that we can use


class Pairing(NamedTuple):
    log_id: str
    stored: dict[int, Stored]  # by the index of the game in the new version


def checksum_of(game: Game | GameRecord, source: Source) -> bytes:
    if isinstance(game, Game):
        played = game.variant.id, game.verdict.outcome, game.verdict.events
    else:
        played = game.variant, game.outcome, game.events
    facts = game.player, game.model, game.secret, played, source.date, source.tokens
    return hashlib.blake2b(encode(facts), digest_size=12).digest()


def version_of(game: Game) -> Version:
    return _version(game, game.verdict.events, game.source)


def _version(game: Game | GameRecord, events: Sequence[Event], source: Source) -> Version:
    words, said = [game.secret], []
    for event in events:
        if isinstance(event, Guessed):
            words.append(event.row.word)
        elif isinstance(event, Rejected):
            words.append(event.rejection.read)
        elif isinstance(event, Overran):
            words.append(event.word)
        elif isinstance(event, Asked):
            said.append(event.reply.text)
    replies = hashlib.blake2b(encode(said), digest_size=8).digest() if said else b""
    return Version(tuple(map(_bare, words)), replies, game.player, game.model, source.date)


class EarlierLogs:
    """The logs that a run has imported."""

    def __init__(self, records: Iterable[GameRecord]) -> None:
        self._by_mark: dict[str, list[EarlierLog]] = defaultdict(list)
        self._by_name: dict[str, list[EarlierLog]] = defaultdict(list)
        self._by_first_game: dict[Hashable, list[EarlierLog]] = defaultdict(list)
        self._taken: set[EarlierLog] = set()  # by a file of this import
        logs: dict[str, EarlierLog] = {}
        for record in records:
            source = record.source
            if source is None:
                continue
            name = re.split(r", (?:line|row|item|game|sample) ", source.where)[0]
            version = _version(record, record.events, source)
            log = logs.get(source.log or name)
            if log is None:
                log = logs[source.log or name] = EarlierLog(source.log or name, name)
                log.has_marks = bool(source.log)
                self._by_name[Path(name).stem].append(log)
                self._by_first_game[_play(version)].append(log)
            log.games.append(Stored(record.key, version, checksum_of(record, source)))
            for mark in source.marks if source.log else ():
                if log not in self._by_mark[mark][-1:]:
                    self._by_mark[mark].append(log)

    def has_path_of(self, log: Log) -> bool:
        return bool(self._by_mark.get(log.path_mark))

    def is_copy_of_one_taken(self, log: Log) -> bool:
        """Tell whether a file is an earlier version of one that this import has read already."""
        alike = self._by_mark.get(log.bytes_mark, [])
        return not self.has_path_of(log) and any(each in self._taken for each in alike)

    def pair(self, log: Log) -> Pairing:
        """Find the stored games that are earlier versions of this log's."""
        if not self._by_name:
            return Pairing(log.path_mark, {})
        new = [version_of(game) for game in log.games]
        for earlier in self._candidates(log, new):
            pairs = self._pairs(earlier, log, new)
            if pairs is not None:
                self._taken.add(earlier)
                paired = {each.key for each in pairs.values()}
                earlier.games = [each for each in earlier.games if each.key not in paired]
                return Pairing(earlier.id, pairs)
        return Pairing(log.path_mark, {})

    def _candidates(self, log: Log, new: Sequence[Version]) -> list[EarlierLog]:
        found = [*self._by_mark.get(log.path_mark, []), *self._by_mark.get(log.bytes_mark, [])]
        if not found:
            found += self._by_name.get(Path(log.name).stem, []) if len(new) > 1 else []
            for play in dict.fromkeys(map(_play, new)):
                found += self._by_first_game.get(play, [])
        found = list(dict.fromkeys(found))
        return [each for each in found if each not in self._taken or not each.has_marks]

    def _pairs(self, earlier: EarlierLog, log: Log, new: list[Version]) -> dict[int, Stored] | None:
        """Pair the games, or return None if the file is not that log."""
        matching = _Matching(earlier.games, new, log)
        matching.pair_equal()
        equal, old = len(matching.pairs), len(earlier.games)
        has_its_name = Path(earlier.name).stem == Path(log.name).stem
        is_mostly_intact = equal > 0 and 2 * equal >= min(old, len(new))

        if earlier in self._by_mark.get(log.bytes_mark, []):  # only the options can differ
            matching.pair_by(lambda each: each.words)
            if not matching.pairs and not self.has_path_of(log):
                return None  # as when two episodes differ only in the file beside them
        is_at_its_path = earlier in self._by_mark.get(log.path_mark, [])
        if is_at_its_path or (not earlier.has_marks and has_its_name and is_mostly_intact):
            if is_mostly_intact:
                matching.pair_changed(_differ_in_a_word)
            elif old <= TYPO:  # with more, and none intact, another run was saved over the file
                matching.pair_changed(_differ_by_a_typo)
            return matching.pairs
        if earlier in self._by_mark.get(log.bytes_mark, []):
            matching.pair_changed(_differ_by_a_typo)
            return matching.pairs

        # Elsewhere, a file is that log only if it has all of its games, and they are no accident.
        if has_its_name and is_mostly_intact:
            matching.pair_changed(_differ_by_a_typo)
        is_telling = equal > 1 or (has_its_name and len(new) > 1) or not earlier.has_marks
        return matching.pairs if equal and is_telling and len(matching.pairs) == old else None


class _Matching:
    """It pairs stored games with new ones, each at most once, by ever weaker likenesses."""

    def __init__(self, old: Sequence[Stored], new: Sequence[Version], log: Log) -> None:
        self.pairs: dict[int, Stored] = {}
        self._old, self._new, self._log = list(old), new, log

    def pair_equal(self) -> None:
        self.pair_by(lambda each: each)
        self.pair_by(_play, self._may_be_one)

    def pair_by(
        self,
        key: Callable[[Version], Hashable],
        fits: Callable[[Version, int], bool] = lambda old, index: True,
    ) -> None:
        waiting: dict[Hashable, list[Stored]] = defaultdict(list)
        for each in reversed(self._old):
            waiting[key(each.version)].append(each)
        for index in self._unpaired():
            alike = waiting.get(key(self._new[index]), [])
            for place in reversed(range(max(0, len(alike) - 100), len(alike))):
                if fits(alike[place].version, index):
                    self.pairs[index] = alike.pop(place)
                    break
        left = {each.key for alike in waiting.values() for each in alike}
        self._old = [each for each in self._old if each.key in left]

    def pair_changed(self, are_close: Callable[[Version, Version], bool]) -> None:
        unpaired = self._unpaired()
        if len(self._old) * len(unpaired) > MOST_COMPARED:
            return
        for old in self._old[:]:
            for index in unpaired:
                new = self._new[index]
                is_mended = are_close(old.version, new) and self._may_be_one(old.version, index)
                is_relabelled = are_close is _differ_in_a_word and _play(old.version) == _play(new)
                if is_mended or is_relabelled:
                    self.pairs[index] = old
                    self._old.remove(old)
                    unpaired.remove(index)
                    break

    def _unpaired(self) -> list[int]:
        return [index for index in range(len(self._new)) if index not in self.pairs]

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


def _play(version: Version) -> Hashable:
    return version.words, version.replies


def _differ_by_a_typo(old: Version, new: Version) -> bool:
    """Tell whether a game has gone on, or has a letter or two changed in one of its words."""
    if len(old.words) < len(new.words):
        return old.words == new.words[: len(old.words)]
    changes = _changes(old, new)
    return old.replies == new.replies and len(changes) == 1 and _is_typo(*changes.pop())


def _differ_in_a_word(old: Version, new: Version) -> bool:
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
