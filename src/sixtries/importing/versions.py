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
    where: str
    marks: tuple[str, ...]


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
    outdated: frozenset[int] = frozenset()  # those of an old copy, which were mended since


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
                self._by_name[_first_word(name)].append(log)
                self._by_first_game[_play(version)].append(log)
            log.games.append(
                Stored(record.key, version, checksum_of(record, source), source.where, source.marks)
            )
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
            pairing = self._pairing(earlier, log, new)
            if pairing is not None:
                self._taken.add(earlier)
                paired = {each.key for each in pairing.stored.values()}
                earlier.games = [each for each in earlier.games if each.key not in paired]
                return pairing
        return Pairing(log.path_mark, {})

    def _candidates(self, log: Log, new: Sequence[Version]) -> list[EarlierLog]:
        found = [*self._by_mark.get(log.path_mark, []), *self._by_mark.get(log.bytes_mark, [])]
        if not found:
            found += self._by_name.get(_first_word(log.name), []) if len(new) > 1 else []
            for play in dict.fromkeys(map(_play, new)):
                found += self._by_first_game.get(play, [])
        found = list(dict.fromkeys(found))
        return [each for each in found if each not in self._taken or not each.has_marks]

    def _pairing(self, earlier: EarlierLog, log: Log, new: list[Version]) -> Pairing | None:
        """Pair the games, or return None if the file is not that log."""
        matching = _Matching(earlier.games, new, log)
        has_its_path = earlier in self._by_mark.get(log.path_mark, [])
        if earlier in self._by_mark.get(log.bytes_mark, []):
            matching.pair_under_other_options(by_place=has_its_path)
            if not has_its_path:
                before = set(matching.pairs)
                matching.pair_changed(lambda old, new: _differ_in_a_word(new, old))
                outdated = frozenset(matching.pairs.keys() - before)
                # With no pair, two episodes differ only in the file beside them.
                return Pairing(earlier.id, matching.pairs, outdated) if matching.pairs else None

        stem, old_stem = Path(log.name).stem, Path(earlier.name).stem
        has_its_name = re.match(rf"{re.escape(old_stem)}($| )", stem) is not None  # as in "a (1)"
        is_of_format_2 = has_its_name and not earlier.has_marks and matching.is_mostly_intact
        if has_its_path or is_of_format_2 or (has_its_name and matching.is_a_diary):
            matching.pair_mended()
            return Pairing(earlier.id, matching.pairs)

        # Elsewhere, what two files share may be an accident, or a second run of the same model.
        equal = len(matching.pairs)
        if has_its_name and matching.is_mostly_intact:
            matching.pair_changed(_differ_by_a_typo)
            if len(matching.old) == 1 and not any(each.model for each in new):
                matching.pair_changed(_differ_in_a_word)
            is_that_log = len(new) > 1 and not matching.has_replayed_secrets()
            is_that_log = is_that_log and (equal > 1 or not matching.old)
        else:
            is_named = all(game.is_named for game in log.games)
            is_telling = (is_named and equal > 1) or (equal > 0 and not earlier.has_marks)
            is_that_log = is_telling and not matching.old
        return Pairing(earlier.id, matching.pairs) if is_that_log else None


class _Matching:
    """It pairs stored games with new ones, each at most once, by ever weaker likenesses."""

    def __init__(self, old: Sequence[Stored], new: Sequence[Version], log: Log) -> None:
        self.pairs: dict[int, Stored] = {}
        self.old, self._new, self._log = list(old), new, log  # `old` has those without a pair
        self._fewer = min(len(old), len(new))
        self.pair_by(lambda each: each)
        self.pair_by(_play, self._may_be_one)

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
        plays = {_play(each) for each in self._new}
        has_all_plays = self._fewer > 1 and all(_play(each.version) in plays for each in self.old)
        if has_all_plays or self.is_mostly_intact:
            self.pair_by(_play, self._is_relabelled)
        if self.is_mostly_intact:
            self.pair_changed(_differ_by_a_typo)
            if self.is_a_diary or len(self.old) <= max(1, len(self.pairs) // 5):
                self.pair_changed(_differ_in_a_word)
        elif len(self.old) <= 2:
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


def _first_word(name: str) -> str:
    return Path(name).stem.partition(" ")[0]


def _play(version: Version) -> Hashable:
    return version.words, version.replies


def _differ_by_a_typo(old: Version, new: Version) -> bool:
    """Tell whether a game has gone on, or has a letter or two changed in one of its words."""
    if len(old.words) < len(new.words):
        return old.words == new.words[: len(old.words)]
    changes = _changes(old, new)
    return old.replies == new.replies and len(changes) == 1 and _is_typo(*changes.pop())


def _is_one_game_mended(old: Version, new: Version) -> bool:
    """With no other game to go by, LIGHT in two and NIGHT in two are two games."""
    keeps_a_part = old.words[0] == new.words[0] or old.words[1:] == new.words[1:]
    return keeps_a_part and _differ_by_a_typo(old, new)


def _is_misspelt(old: str, new: str) -> bool:
    """Names that differ in a digit, or have hardly more than their difference, are two names."""
    digits = [re.findall(r"\d", name) for name in (old, new)]
    return digits[0] == digits[1] and min(len(old), len(new)) > TYPO and _is_typo(old, new)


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
