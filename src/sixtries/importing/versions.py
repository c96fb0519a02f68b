"""Knowing a log again, so that importing a later version of it leaves each game once.

A game is known by its words and replies, which no option changes. Equal games are common, though,
so they are the same game only in versions of the same log.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sixtries.game.letters import Alphabet
from sixtries.importing.logs import Game, Log
from sixtries.importing.matching import (
    Matching,
    Stored,
    Version,
    differ_by_a_typo,
    differ_in_a_word,
    play_of,
)
from sixtries.models.encoding import encode
from sixtries.records.events import Asked, Event, Guessed, Overran, Rejected
from sixtries.records.games import GameRecord, Source

_bare = Alphabet(ignore_accents=True).fold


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
                self._by_first_game[play_of(version)].append(log)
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
            for play in dict.fromkeys(map(play_of, new)):
                found += self._by_first_game.get(play, [])
        found = list(dict.fromkeys(found))
        return [each for each in found if each not in self._taken or not each.has_marks]

    def _pairing(self, earlier: EarlierLog, log: Log, new: list[Version]) -> Pairing | None:
        """Pair the games, or return None if the file is not that log."""
        matching = Matching(earlier.games, new, log)
        has_its_path = earlier in self._by_mark.get(log.path_mark, [])
        if earlier in self._by_mark.get(log.bytes_mark, []):
            matching.pair_under_other_options(by_place=has_its_path)
            if not has_its_path:
                before = set(matching.pairs)
                matching.pair_changed(lambda old, new: differ_in_a_word(new, old))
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
            matching.pair_changed(differ_by_a_typo)
            if len(matching.old) == 1 and not any(each.model for each in new):
                matching.pair_changed(differ_in_a_word)
            is_that_log = len(new) > 1 and not matching.has_replayed_secrets()
            is_that_log = is_that_log and (equal > 1 or not matching.old)
        else:
            is_named = all(game.is_named for game in log.games)
            is_telling = (is_named and equal > 1) or (equal > 0 and not earlier.has_marks)
            is_that_log = is_telling and not matching.old
        return Pairing(earlier.id, matching.pairs) if is_that_log else None


def _first_word(name: str) -> str:
    return Path(name).stem.partition(" ")[0]
