"""A game as another harness logged it, and its audit against the secret and the log's own word."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.formatting import counted
from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.feedback import Row
from sixtries.game.kinds import POSITION, WHOLE_GAME, Position, Puzzle, Riddle, TaskKind
from sixtries.game.puzzles import is_puzzle_id
from sixtries.game.riddles import is_riddle_id, rung_in
from sixtries.game.rules import MAX_ECHO, Rejection, RejectionKind, Rules
from sixtries.game.tasks import Task, is_position_id
from sixtries.game.variants import Variant
from sixtries.limits import MAX_ATTEMPTS
from sixtries.models.encoding import mended
from sixtries.models.protocol import Message, Reply
from sixtries.records.events import Asked, Event, Guessed, Miscoloured, Overran, Rejected
from sixtries.records.games import Verdict


class Taken(Enum):
    """What the other harness did with a guess."""

    ACCEPTED = auto()
    REFUSED = auto()
    UNKNOWN = auto()  # so our rules decide


class LoggedTurn(NamedTuple):
    """One attempt. A second guess in one reply has no reply of its own."""

    guess: str | None  # empty if none could be read, and None if none was meant
    shown: str | None = None  # the colours, in c, p and a
    taken: Taken = Taken.ACCEPTED
    reply: Reply | None = None
    told: tuple[Message, ...] = ()  # since the last reply


class Claim(NamedTuple):
    """How a log says that a game went, in one of its fields."""

    field: str  # the log's name for it
    written: object
    won: bool | None = None
    guesses: int | None = None  # a score that may count refusals, and may be a loss's


class LoggedTask(NamedTuple):
    """This is what a game asked for. Only the logs of our own adapters say so."""

    id: str = ""
    kind: TaskKind = WHOLE_GAME
    given: Sequence[str] = ()  # the words that were on the board from the start


@dataclass(frozen=True, kw_only=True)
class Logged:
    secret: str
    turns: Sequence[LoggedTurn]
    task: LoggedTask = LoggedTask()  # noqa: RUF009
    model: str | None = None
    player: str | None = None
    variant: str | None = None  # if it is one of ours
    mode: str | None = None
    max_guesses: int | None = None
    date: str | None = None
    tokens: int | None = None
    seconds: float = 0.0
    error: str | None = None  # of the harness or the provider
    claims: Sequence[Claim] = ()


# A reader yields each game's place and a function that reads it, so that a bad one stops no other.
Games = Iterator[tuple[str, Callable[[], Logged]]]


class OtherGameError(InputError):
    """The log is of another game, such as Taboo. The message is that game's name."""


class ContradictedError(InputError):
    """The log's own outcome or score is not that of the guesses that were read."""


def check_attempts(count: int) -> None:
    if count > MAX_ATTEMPTS:
        raise InputError(f"it has too many guesses: a game may have {MAX_ATTEMPTS:,}")


def check_is_wordle(name: str) -> None:
    """Refuse another game, and the Wordle in which clembench gives a clue or a critic."""
    lower = name.lower()
    if "wordle" not in lower or "withclue" in lower or "withcritic" in lower:
        raise OtherGameError(name[:40])


def check_is_whole_game(task: str, kind: object = None) -> None:
    """Refuse one of our tasks of another kind, whose first guesses were not the player's."""
    if kind == Puzzle.name or is_puzzle_id(task):
        raise InputError("it is a puzzle, and import takes only whole games")
    if kind == Position.name or is_position_id(task):
        raise InputError("it is a position, which import takes only from Inspect and verifiers")
    if kind == Riddle.name or is_riddle_id(task):
        raise InputError("it is a riddle, which import takes only from Inspect and verifiers")


def task_and_own_rows(
    task_id: str, rows: list[tuple[str, str]], outcome: object
) -> tuple[LoggedTask, list[tuple[str, str]]]:
    """Part the rows of an adapter's log into those that its task gave and the player's."""
    if is_riddle_id(task_id):
        rung = rung_in(task_id)
        if len(rows) < rung.rows:
            raise InputError(f"it has not the {rung.rows} rows of a riddle of {rung.name}")
        words = [word for word, _ in rows[: rung.rows]]
        return LoggedTask(task_id, Riddle(rung), words), rows[rung.rows :]
    if not is_position_id(task_id):
        check_is_whole_game(task_id)
        return LoggedTask(), rows
    given = rows[:-1] if outcome == Outcome.ANSWERED else rows
    return LoggedTask(task_id, POSITION, [word for word, _ in given]), rows[len(given) :]


def replies_in(messages: Iterable[Message]) -> Iterator[tuple[tuple[Message, ...], Message]]:
    """Yield each of the model's messages, after those that it was sent since its last."""
    told: list[Message] = []
    for message in messages:
        if message.role == "assistant":
            yield tuple(told), message
            told = []
        else:
            told.append(message)


def answered_replies_in(
    messages: Iterable[Message],
) -> Iterator[tuple[tuple[Message, ...], Message, tuple[Message, ...]]]:
    """Yield what `replies_in` does, and then the messages that answered that reply."""
    for (told, said), (answers, _) in pairwise(replies_in([*messages, Message("assistant", "")])):
        yield told, said, answers


def task_of(game: Logged, variant: Variant) -> Task:
    """Give the task of a logged game. One that cannot be played raises InputError."""
    rules, asked = variant.rules, game.task
    secret, board = rules.alphabet.fold(game.secret), Board(rules)
    if not secret:
        raise InputError("it has no secret")
    refusal = board.refusal(secret)
    if refusal:
        raise InputError(f"the secret could never be guessed: {refusal}; {_cure(secret, rules)}")
    task = Task(asked.id, variant, None, secret, kind=asked.kind)  # its id seeds any lies
    for word in asked.given:
        if board.refusal(word) or word == secret or board.guesses_left == 1:
            raise InputError(f"no game under way on its secret has the row {word[:40]!r}")
        board = board.after(rules.row(board, word, secret, task.chance_seed))
    return replace(task, given=board.rows)


def audited(game: Logged, task: Task) -> Verdict:
    """Play a logged game again, in its true colours. One that cannot be used raises InputError."""
    check_attempts(len(game.turns))
    start = board = task.board
    events: list[Event] = []
    kept = 0
    for turn in game.turns:
        if turn.reply:
            events.append(Asked(kept, turn.told, mended(turn.reply), 0.0))
            kept += len(turn.told) + 1
        if turn.guess is not None:
            board = _play(turn, board, task, events)

    verdict = Verdict(error=game.error, rows=board.rows, seconds=game.seconds, events=tuple(events))
    if game.error and not task.kind.is_done(start, board):
        return verdict
    for claim in game.claims:
        _check(claim, board, events)
    if not events:
        return replace(verdict, error="the log has no guess and no reply")
    outcome = task.kind.outcome(start, board)
    ending = Ending.GAVE_UP if outcome is Outcome.FORFEITED else task.kind.ending or Ending.RETURNED
    return replace(verdict, outcome=outcome, ending=ending, error=None)


def _cure(secret: str, rules: Rules) -> str:
    if len(secret) != rules.length:
        return f"if the game had {len(secret)} letters, give --length"
    return "if the game had other words, give them with --answers"


def _play(turn: LoggedTurn, board: Board, task: Task, events: list[Event]) -> Board:
    """Add the events of one attempt, and return the board after it."""
    rules = board.rules
    word = rules.alphabet.fold(turn.guess or "")
    if task.kind.is_done(task.board, board):
        events.append(Overran(word[:MAX_ECHO]))
        return board
    if turn.taken is Taken.REFUSED or (turn.taken is Taken.UNKNOWN and board.refusal(word)):
        events.append(Rejected(_refusal(board, word)))
        return board
    if len(word) != rules.length:
        raise InputError(f"the guess {word[:40]!r} has not {rules.length} letters")
    row = rules.row(board, word, task.secret, task.chance_seed)
    events.append(Guessed(row))
    if turn.shown and turn.shown != row.feedback:
        if len(turn.shown) != rules.length:
            raise InputError(f"{word!r} has {len(turn.shown)} colours, not {rules.length}")
        events.append(Miscoloured(Row(word, turn.shown)))
    return board.after(row)


def _refusal(board: Board, word: str) -> Rejection:
    if not word:
        return Rejection(RejectionKind.UNPARSABLE, "", "No guess could be read")
    return board.refusal(word) or Rejection(RejectionKind.NOT_A_WORD, word, "Refused there")


def _check(claim: Claim, board: Board, events: Sequence[Event]) -> None:
    """Refuse a game that did not go as its log says."""
    rows = len(board.rows)
    attempts = sum(isinstance(each, Guessed | Rejected | Overran) for each in events)
    if claim.won is not None:
        agrees = claim.won == board.won
    elif claim.guesses is None or rows <= claim.guesses <= attempts:
        agrees = True
    else:  # a loss is often written as 0, or as the limit or more
        agrees = not board.won and not 0 < claim.guesses < board.rules.max_guesses
    if agrees:
        return
    read = f"it is {'won' if board.won else 'not won'} in {counted(rows, 'guess', 'guesses')}"
    role = "score" if claim.won is None else "outcome"
    cure = f"mend it, or leave that unchecked with --column {role}="
    if not board.won and any(isinstance(each, Overran) for each in events):
        cure = f"if the game allowed more than {rows}, give --max-guesses"
    written = str(claim.written)[:20]
    raise ContradictedError(f"its {claim.field!r} is {written}, but {read}: {cure}")
