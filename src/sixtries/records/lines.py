"""Tasks and games as the lines of `tasks.jsonl` and `games.jsonl`, and the way back."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row, not_winning
from sixtries.game.kinds import WHOLE_GAME, Puzzle, TaskKind, WholeGame, find_kind
from sixtries.game.tasks import Task
from sixtries.game.variants import Variant
from sixtries.records.entries import EntryInfo
from sixtries.records.events import Event, Guessed, Miscoloured
from sixtries.records.games import GameKey, GameRecord, Source

_MARKS = CORRECT + PRESENT + ABSENT


class TaskLine(Struct, frozen=True, omit_defaults=True):
    id: str
    variant: str
    seed: int | None
    secret: str
    given: tuple[Row, ...] = ()
    moves: int | None = None  # if the task asks for less than the rest of the game
    theme: str | None = None
    kind: str | None = None
    chance_seed: int | None = None

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls(
            task.id,
            task.variant.id,
            task.seed,
            task.secret,
            task.given,
            moves=None if task.kind.ending is None else task.moves,
            theme=task.kind.theme,
            kind=task.kind.name,
            chance_seed=task.chance_seed or None,
        )

    def task(self, variant: Variant) -> Task:
        given = tuple(map(not_winning, self.given))
        kind = kind_of(self.kind, self.theme)
        return Task(
            self.id, variant, self.seed, self.secret, given, kind, kept_seed=self.chance_seed
        )


class LineKey(Struct):
    """The fields by which a line of games or of grades names its game."""

    entry: str
    task: str
    repeat: int

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)


class GameHead(LineKey):
    """What is read of a game's line where the rest is not needed."""

    outcome: Outcome


class GameLine(Struct, frozen=True, omit_defaults=True):
    """It has all of its task, so that a game can be read without the list of tasks."""

    entry: str
    task: str
    repeat: int
    player: str
    model: str | None
    variant: str
    secret: str
    outcome: Outcome
    rows: tuple[Row, ...]
    ending: Ending
    error: str | None
    seconds: float
    events: tuple[Event, ...]
    source: Source | None = None
    given: int = 0  # how many of the rows were on the board from the start
    theme: str | None = None
    kind: str | None = None
    seed: int | None = None
    chance_seed: int | None = None

    @classmethod
    def of(cls, record: GameRecord) -> Self:
        task = record.task
        return cls(
            entry=record.entry,
            task=task.id,
            repeat=record.repeat,
            player=record.player,
            model=record.model,
            variant=task.variant.id,
            secret=task.secret,
            outcome=record.outcome,
            rows=record.rows,
            ending=record.ending,
            error=record.error,
            seconds=record.seconds,
            events=record.events,
            source=record.source,
            given=len(task.given),
            theme=task.kind.theme,
            kind=task.kind.name,
            seed=task.seed,
            chance_seed=task.chance_seed or None,
        )

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    def record(self, info: EntryInfo, variant: Variant) -> GameRecord:
        """The game of this line. Raises ValueError if its rules could not have led to it."""
        rules, rows, events = variant.rules, self.rows, self.events
        if not rules.is_plain:  # five greens may lie
            rows = tuple(self._as_shown(row) for row in rows)
            events = tuple(
                Guessed(self._as_shown(each.row)) if isinstance(each, Guessed) else each
                for each in events
            )
        count, kind = self.given, kind_of(self.kind, self.theme)
        if self.source and self.kind is None:  # format 2 could file an import under a puzzle
            count, kind = 0, WHOLE_GAME
        given = rows[:count]
        task = Task(
            self.task, variant, self.seed, self.secret, given, kind, kept_seed=self.chance_seed
        )
        if not (0 <= count <= len(rows) and self._could_be_played(task, rows)):
            raise ValueError("its rows do not go with its rules or its outcome")
        return GameRecord(
            entry=self.entry,
            info=info,
            task=task,
            repeat=self.repeat,
            outcome=self.outcome,
            guesses=rows[count:],
            ending=self.ending,
            error=self.error,
            seconds=self.seconds,
            events=events,
            source=self.source,
        )

    def _as_shown(self, row: Row) -> Row:
        won = row.word == self.secret or (self.outcome is Outcome.WON and row == self.rows[-1])
        return row if won else not_winning(row)

    def _could_be_played(self, task: Task, rows: Sequence[Row]) -> bool:
        rules = task.variant.rules
        if len(rows) > rules.max_guesses:
            return False
        length, drawn = rules.length, list(rows)
        if self.source and self.source.wrong_feedback:
            drawn += [each.shown for each in self.events if isinstance(each, Miscoloured)]
        for word, feedback in drawn:
            if not len(word) == len(feedback) == length or feedback.strip(_MARKS):
                return False
        if any(map(rules.wins, rows[:-1])):
            return False
        outcome = task.kind.outcome(task.board, Board(rules, tuple(rows)))
        if self.outcome is Outcome.ERRORED:
            return outcome is not Outcome.WON
        return outcome is self.outcome


def kind_of(name: str | None, theme: str | None) -> TaskKind:
    """The kind that a line names. One that names none is a puzzle if it has a theme."""
    if name is None:
        name = Puzzle.name if theme else WholeGame.name
    return find_kind(name).of_theme(theme)
