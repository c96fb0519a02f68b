"""A game as another harness logged it, and its audit against the secret."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection, RejectionKind, Rules
from sixtries.game.typed_rows import read_feedback
from sixtries.models.protocol import Message, Reply
from sixtries.records.events import Asked, Event, Guessed, Miscoloured, Overran, Rejected
from sixtries.records.games import Verdict


class LoggedTurn(NamedTuple):
    """One attempt. A second guess in one reply has no reply of its own."""

    guess: str | None  # empty if none could be read, and None if none was meant
    shown: str | None = None  # the colours, in any notation
    refused: bool = False
    reply: Reply | None = None
    told: tuple[Message, ...] = ()  # since the last reply


@dataclass(frozen=True, kw_only=True)
class Logged:
    secret: str
    turns: Sequence[LoggedTurn]
    model: str | None = None
    player: str | None = None
    variant: str | None = None  # if it is one of ours
    mode: str | None = None
    date: str | None = None
    tokens: int | None = None
    seconds: float = 0.0
    error: str | None = None  # of the harness or the provider


def replies_in(messages: Iterable[Message]) -> Iterator[tuple[tuple[Message, ...], Message]]:
    """Each of the model's messages, after those that it was sent since its last."""
    told: list[Message] = []
    for message in messages:
        if message.role == "assistant":
            yield tuple(told), message
            told = []
        else:
            told.append(message)


def audited(game: Logged, rules: Rules) -> tuple[Verdict, int]:
    """The game in its true colours, and how many rows were shown in others.

    Raises InputError for a game that cannot be used.
    """
    secret, board = rules.alphabet.fold(game.secret), Board(rules)
    if refusal := board.refusal(secret):
        raise InputError(f"the secret could never be guessed: {refusal}" if secret else "no secret")
    events, wrong, kept = list[Event](), 0, 0
    for turn in game.turns:
        if turn.reply:
            events.append(Asked(kept, turn.told, turn.reply, 0.0))
            kept += len(turn.told) + 1
        if turn.guess is None:
            continue
        word = rules.alphabet.fold(turn.guess)
        if board.over:
            events.append(Overran(word))
        elif turn.refused:
            events.append(Rejected(_refusal(board, word)))
        elif len(word) != rules.length:
            raise InputError(f"the guess {word[:40]!r} has not {rules.length} letters")
        else:
            row = rules.row(board, word, secret)
            board = board.after(row)
            events.append(Guessed(row))
            if turn.shown and (shown := _colours(turn.shown, rules)) != row.feedback:
                events.append(Miscoloured(Row(word, shown)))
                wrong += 1
    verdict = Verdict(error=game.error, rows=board.rows, seconds=game.seconds, events=tuple(events))
    if not events:
        return replace(verdict, error=game.error or "the log has no guess and no reply"), 0
    if game.error and not board.over:
        return verdict, wrong
    ending = Ending.GAVE_UP if board.outcome is Outcome.FORFEITED else Ending.RETURNED
    return replace(verdict, outcome=board.outcome, ending=ending, error=None), wrong


def _refusal(board: Board, word: str) -> Rejection:
    if not word:
        return Rejection(RejectionKind.UNPARSABLE, "", "No guess could be read")
    return board.refusal(word) or Rejection(RejectionKind.NOT_A_WORD, word, "Refused there")


def _colours(shown: str, rules: Rules) -> str:
    colours = read_feedback(shown)
    if colours is None or len(colours) != rules.length:
        raise InputError(f"cannot read {shown[:40]!r} as {rules.length} colours, such as apaac")
    return colours
