"""Games and moves as flat rows: what the page lists, the terminal prints and an export holds."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

import msgspec

from sixtries.game.board import Outcome
from sixtries.models.encoding import encode
from sixtries.records.events import Asked
from sixtries.review.games import ReviewedGame, Status
from sixtries.review.grades import Cause, Label


@dataclass(frozen=True, slots=True, kw_only=True)
class GameRow:
    """An errored game has no score, and an ungraded one nothing from `par` on."""

    game: int
    run: str
    entry: str
    player: str
    model: str | None
    variant: str
    task: str
    repeat: int
    secret: str
    outcome: Outcome
    ending: str
    error: str | None
    score: int | None
    rows: tuple[str, ...]  # as in crane:apaac
    rejected: int
    faults: tuple[str, ...]
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float
    par: float | None = None
    loss: float | None = None
    luck: float | None = None
    forfeit_loss: float | None = None
    adjusted_score: float | None = None
    exact: bool | None = None
    off_list: bool | None = None
    worst_turn: int | None = None  # of the move that lost most, if any lost
    worst_loss: float | None = None
    worst_label: Label | None = None
    reasoning_tokens: int
    cached_tokens: int
    tokens: int | None  # in and out, if known
    logic_loss: float | None = None
    off_list_loss: float | None = None
    weak_loss: float | None = None
    imported_from: str | None
    date: str | None  # if it was imported, and its log has one
    wrong_feedback: int  # rows that the player was shown in wrong colours
    correction: float | None = None  # of estimates, under lies
    given: int = 0  # how many of the rows were on the board from the start
    theme: str | None = None  # of a puzzle, which has no score
    solved: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MoveRow:
    """One attempt. Those that were not accepted have no feedback and no grade."""

    game: int
    run: str
    entry: str
    variant: str
    task: str
    repeat: int
    secret: str
    turn: int
    step: int | None
    status: str
    guess: str
    feedback: str | None
    rejection: str | None
    broke: str | None
    candidates: int | None = None
    remaining: int | None = None
    source: str | None = None
    best: str | None = None
    loss: float | None = None
    luck: float | None = None
    label: Label | None = None
    exact: bool | None = None
    faults: tuple[str, ...] = ()
    reasoning: str | None
    reply: str | None
    off_list: bool | None = None
    probe: bool | None = None
    cause: Cause | None = None
    lied: tuple[int, ...] = ()  # the places, from 0, of the tiles that showed a wrong colour


def game_row(game: ReviewedGame) -> GameRow:
    record, summary = game.record, game.summary
    return GameRow(
        **_identity(game),
        player=record.player,
        model=record.model,
        outcome=record.outcome,
        ending=record.ending,
        error=record.error,
        score=summary.score if summary.played and not record.task.kind.theme else None,
        given=len(record.task.given),
        theme=record.task.kind.theme,
        solved=summary.solved,
        rows=tuple(map(str, record.rows)),
        rejected=summary.failed,
        faults=summary.faults if summary.played else (),
        calls=summary.calls,
        input_tokens=summary.usage.input_tokens,
        output_tokens=summary.usage.output_tokens,
        reasoning_tokens=summary.usage.reasoning_tokens,
        cached_tokens=summary.usage.cached_tokens,
        cost=summary.usage.cost,
        seconds=summary.seconds,
        tokens=summary.tokens,
        imported_from=record.source.where if record.source else None,
        date=record.source.date if record.source else None,
        wrong_feedback=record.source.wrong_feedback if record.source else 0,
        **_grades(game),
    )


def move_rows(game: ReviewedGame) -> Iterator[MoveRow]:
    replies = {
        step: event.reply
        for step, events in enumerate(game.record.steps(), 1)
        for event in events
        if isinstance(event, Asked)
    }
    for attempt in (each for each in game.attempts() if each.status is not Status.GIVEN):
        reply = replies.get(attempt.step or 0)
        played: dict[str, Any] = {"guess": attempt.word, "feedback": attempt.feedback}
        played |= asdict(attempt.grade) if attempt.grade else {}
        yield MoveRow(
            **_identity(game),
            **played,
            turn=attempt.turn,
            lied=attempt.lied,
            step=attempt.step,
            status=attempt.status,
            rejection=attempt.rejection,
            broke="; ".join(attempt.broke) or None,
            reasoning=reply.reasoning if reply else None,
            reply=reply.text if reply else None,
        )


def as_records(rows: Iterable[GameRow | MoveRow]) -> list[dict[str, Any]]:
    """In plain types, as pandas and polars take them."""
    found: list[dict[str, Any]] = msgspec.json.decode(encode(list(rows)))
    return found


def _identity(game: ReviewedGame) -> dict[str, Any]:
    own = {name: getattr(game.record, name) for name in ("variant", "repeat", "secret")}
    own["task"] = game.record.task.id
    return {"game": game.number, "run": game.run.name, "entry": game.entry, **own}


def _grades(game: ReviewedGame) -> dict[str, Any]:
    if game.graded is None:
        return {}
    graded, found = game.graded.game, game.graded.game.totals()
    if game.record.task.kind.theme:
        found |= dict.fromkeys(("par", "luck", "adjusted_score"))
    worst = max(graded.moves, key=lambda move: move.loss, default=None)
    if worst and worst.loss > 0:
        turn = len(game.record.task.given) + graded.moves.index(worst) + 1
        found |= {"worst_turn": turn, "worst_loss": worst.loss, "worst_label": worst.label}
    return found


Order = Literal["game", "score", "loss", "luck", "worst", "faults"]


def sorted_by(rows: Iterable[GameRow], order: Order) -> list[GameRow]:
    """As they were played, or from the largest figure down, with those that lack it last."""

    def size(row: GameRow) -> float | None:
        special = {"game": -row.game, "worst": row.worst_loss, "faults": len(row.faults)}
        return special[order] if order in special else getattr(row, order)

    return sorted(rows, key=lambda row: (size(row) is None, -(size(row) or 0)))
