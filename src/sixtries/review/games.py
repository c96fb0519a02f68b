"""The games of one run or several, numbered through, with their grades; and picking some out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path

from sixtries.errors import InputError, unknown
from sixtries.formatting import counted
from sixtries.game.board import Board, Outcome
from sixtries.game.lies import lying_tiles
from sixtries.game.rules import Rules
from sixtries.records.events import Guessed, Overran, Rejected
from sixtries.records.folder import RunFolder
from sixtries.records.games import GameRecord
from sixtries.records.manifest import VariantInfo
from sixtries.review.clue_faults import ClueFault
from sixtries.review.grades import GradedMove, Label, Option, label_for
from sixtries.review.protocol_faults import PROTOCOL_FAULTS
from sixtries.review.summary import GameSummary, GradeSummary, StoredGrade, read_grades

FAULTS = (*PROTOCOL_FAULTS, *ClueFault)


class Status(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    LATE = "late"  # after the end
    GIVEN = "given"  # a row that was on the board from the start


@dataclass(frozen=True, slots=True)
class Attempt:
    """`step` counts as a protocol fault's does, and is None for a row that no event tells of."""

    turn: int  # the row that it filled, or tried to
    step: int | None
    status: Status
    word: str
    feedback: str | None = None
    rejection: str | None = None  # its kind
    reason: str | None = None  # what the player was told
    broke: tuple[str, ...] = ()  # the clues that it goes against
    grade: GradedMove | None = None
    best: tuple[Option, ...] = ()
    expected: float | None = None  # guesses still to be made, as in `best`
    words: tuple[str, ...] = ()  # those left before it, if they were few
    lied: tuple[int, ...] = ()  # the places, from 0, of the tiles that showed a wrong colour


def attempts_of(record: GameRecord, graded: StoredGrade | None, rules: Rules) -> list[Attempt]:
    """Any given rows, and then all that the player tried."""

    def row_at(index: int, step: int | None) -> Attempt:
        row = record.rows[index]
        lied = lying_tiles(row, record.secret) if rules.lies and record.secret else ()
        if index < len(record.task.given):
            return Attempt(index + 1, None, Status.GIVEN, *row, lied=lied)
        broke = tuple(Board(rules, record.rows[:index]).objections(row.word))
        attempt = Attempt(index + 1, step, Status.ACCEPTED, *row, broke=broke, lied=lied)
        return _with_grade(attempt, graded, index - len(record.task.given)) if graded else attempt

    return list(_in_order(record, row_at))


def _in_order(
    record: GameRecord, row_at: Callable[[int, int | None], Attempt]
) -> Iterator[Attempt]:
    """The board has the last word: a page can hold rows that the referee did not see played."""
    rows, filled = record.rows, len(record.task.given)
    yield from (row_at(n, None) for n in range(filled))
    for step, events in enumerate(record.steps(), 1):
        for event in events:
            match event:
                case Guessed(row) if row in rows[filled:]:
                    place = rows.index(row, filled)
                    yield from (row_at(n, None) for n in range(filled, place))
                    yield row_at(place, step)
                    filled = place + 1
                case Rejected(refusal):
                    refused = Attempt(filled + 1, step, Status.REJECTED, refusal.read)
                    yield replace(refused, rejection=refusal.kind, reason=str(refusal))
                case Overran(word):
                    yield Attempt(filled + 1, step, Status.LATE, word, reason="The game was over")
    yield from (row_at(n, None) for n in range(filled, len(rows)))


def _with_grade(attempt: Attempt, graded: StoredGrade, move: int) -> Attempt:
    attempt = replace(attempt, grade=graded.game.moves[move])
    if not graded.alternatives:  # a run in format 1 need not have them
        return attempt
    return replace(attempt, **graded.alternatives[move]._asdict())


@dataclass(frozen=True)
class NamedRun:
    """A run under a name that no other has. An entry that two runs share carries that name."""

    name: str
    folder: RunFolder
    entries: dict[str, str]  # by their names in the run

    @cached_property
    def rules(self) -> Callable[[str], Rules]:
        """Those of a variant, read once."""
        return cache(self.folder.rules)


@dataclass(frozen=True)
class ReviewedGame:
    """A game with all that is derived from it."""

    number: int  # from 1, in the order of the runs and of their records
    run: NamedRun
    record: GameRecord
    graded: StoredGrade | None
    summary: GameSummary

    @property
    def entry(self) -> str:
        return self.run.entries[self.record.entry]

    @property
    def rules(self) -> VariantInfo:
        return self.run.folder.manifest.variants[self.record.variant]

    def attempts(self) -> list[Attempt]:
        return attempts_of(self.record, self.graded, self.run.rules(self.record.variant))

    def is_on(self, secret: str) -> bool:
        return self.rules.alphabet.fold(secret) == self.rules.alphabet.fold(self.record.secret)

    def board(self) -> Board:
        return Board(self.run.rules(self.record.variant), self.record.rows)


def open_runs(paths: Sequence[str | Path]) -> list[NamedRun]:
    """A folder that is named twice counts once."""
    if not paths:
        raise InputError("name a run: a folder that eval wrote")
    folders = {folder.path.resolve(): folder for folder in map(RunFolder.open, paths)}
    uses = Counter(entry for folder in folders.values() for entry in folder.manifest.entries)
    return [
        NamedRun(
            name, folder, {e: f"{name}:{e}" if uses[e] > 1 else e for e in folder.manifest.entries}
        )
        for name, folder in zip(_short_names(list(folders)), folders.values(), strict=True)
    ]


def games_of(runs: Sequence[NamedRun]) -> Iterator[ReviewedGame]:
    """One at a time, so that no more than one transcript is in memory."""
    games = ((run, *game) for run in runs for game in _scored(run.folder))
    return (ReviewedGame(number, *game) for number, game in enumerate(games, 1))


def summaries_of(folder: RunFolder) -> list[GameSummary]:
    return [summary for *_, summary in _scored(folder)]


def matching(entries: Sequence[str], wanted: str | None) -> list[str]:
    """The one entry that a name, or a part of one, stands for. With no name, all of them."""
    if not wanted:
        return list(entries)
    for found in (
        [name for name in entries if name == wanted],
        [name for name in entries if wanted in name.split("@", 1)],
        [name for name in entries if wanted in name],
    ):
        if len(found) == 1:
            return found
    raise unknown("or ambiguous entry", wanted, entries)


def scored(
    folder: RunFolder,
    record: GameRecord,
    graded: StoredGrade | None,
    rules_of: Callable[[str], Rules],
) -> tuple[GameRecord, StoredGrade | None, GameSummary]:
    """A record with its grades, if these are still its own, and its summary."""
    graded = graded if graded and graded.is_of(record) else None
    if graded and not graded.explained:
        graded = graded.with_causes(record, rules_of(record.variant))
    totals = GradeSummary.of(graded.game) if graded else None
    return record, graded, GameSummary.of(record, folder.manifest.variants[record.variant], totals)


def _scored(folder: RunFolder) -> Iterator[tuple[GameRecord, StoredGrade | None, GameSummary]]:
    grades, rules_of = read_grades(folder), cache(folder.rules)
    return (scored(folder, each, grades.get(each.key), rules_of) for each in folder.games())


def _short_names(paths: Sequence[Path]) -> list[str]:
    """The fewest last parts that tell the folders apart: a mailed page needs no whole paths."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return ["/".join(path.parts[-depth:]) for path in paths]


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
        record, summary, labels = game.record, game.summary, list(Label)
        worst = label_for(max(summary.grades.losses, default=0)) if summary.grades else Label.BEST
        return (
            self.variant in (None, record.variant)
            and self.outcome in (None, record.outcome)
            and (self.secret is None or game.is_on(self.secret))
            and (self.fault is None or (summary.played and self.fault in summary.faults))
            and labels.index(worst) >= labels.index(self.worst or Label.BEST)
        )


def find_game(runs: Sequence[NamedRun], name: str, entry: str | None = None) -> ReviewedGame:
    """The one game that has this number, secret or task id."""
    wanted = name.removeprefix("#")
    found = (
        game
        for game in Filter(entry=entry).games(runs)
        if wanted in (str(game.number), game.record.task.id) or game.is_on(name)
    )
    if (first := next(found, None)) is None:
        raise InputError(f"there is no game {name!r}: give a number that sixtries games lists")
    if wanted != str(first.number) and (others := [game.number for game in found]):
        numbers = ", ".join(map(str, [first.number, *others[:9]])) + ", ..." * (len(others) > 9)
        cure = f"give --entry, or one of the numbers {numbers}"
        raise InputError(f"{name} names {counted(len(others) + 1, 'game')}: {cure}")
    return first
