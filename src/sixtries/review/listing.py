"""Games and moves as flat rows: what the page lists, the terminal prints and an export holds."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from sixtries.game.board import Outcome
from sixtries.review.archive import Played
from sixtries.review.grades import Label
from sixtries.runs.records import Asked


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


def game_row(game: Played) -> GameRow:
    record, card = game.record, game.card
    return GameRow(
        **_identity(game),
        player=record.player,
        model=record.model,
        outcome=record.outcome,
        ending=record.ending,
        error=record.error,
        score=card.score if card.played else None,
        rows=tuple(map(str, record.rows)),
        rejected=card.failed,
        faults=card.faults if card.played else (),
        calls=card.calls,
        input_tokens=card.usage.input_tokens,
        output_tokens=card.usage.output_tokens,
        cost=card.usage.cost,
        seconds=card.seconds,
        **_grades(game),
    )


def move_rows(game: Played) -> Iterator[MoveRow]:
    replies = {
        step: event.reply
        for step, events in enumerate(game.record.steps(), 1)
        for event in events
        if isinstance(event, Asked)
    }
    for attempt in game.attempts():
        reply = replies.get(attempt.step or 0)
        played: dict[str, Any] = {"guess": attempt.word, "feedback": attempt.feedback}
        played |= asdict(attempt.grade) if attempt.grade else {}
        yield MoveRow(
            **_identity(game),
            **played,
            turn=attempt.turn,
            step=attempt.step,
            status=attempt.status,
            rejection=attempt.rejection,
            broke="; ".join(attempt.broke) or None,
            reasoning=reply.reasoning if reply else None,
            reply=reply.text if reply else None,
        )


def _identity(game: Played) -> dict[str, Any]:
    own = {name: getattr(game.record, name) for name in ("variant", "task", "repeat", "secret")}
    return {"game": game.number, "run": game.source.name, "entry": game.entry, **own}


def _grades(game: Played) -> dict[str, Any]:
    if game.graded is None:
        return {}
    graded = game.graded.game
    names = ("par", "loss", "luck", "forfeit_loss", "adjusted_score", "exact", "off_list")
    found = {name: getattr(graded, name) for name in names}
    worst = max(graded.moves, key=lambda move: move.loss, default=None)
    if worst and worst.loss > 0:
        turn = graded.moves.index(worst) + 1
        found |= {"worst_turn": turn, "worst_loss": worst.loss, "worst_label": worst.label}
    return found
