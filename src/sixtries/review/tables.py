"""Games and moves as flat rows: what statistics are made of, the page lists and an export holds."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

from sixtries.game.board import Outcome
from sixtries.game.tasks import Task
from sixtries.models.encoding import encode
from sixtries.models.protocol import Usage
from sixtries.records.events import Asked
from sixtries.records.games import GameKey
from sixtries.records.manifest import VariantInfo
from sixtries.review.attempts import Status, shown_rows
from sixtries.review.games import ReviewedGame
from sixtries.review.grades import Cause, GradedGame, Label
from sixtries.review.protocol_faults import failed_attempts
from sixtries.review.seeing import Seeing


class GameRow(Struct, kw_only=True, gc=False):
    """All that is counted of a game. An errored one has no score, and an ungraded one no loss."""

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
    worst_turn: int | None = None  # of the move with the greatest fair loss, if any has one
    worst_loss: float | None = None  # that fair loss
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
    given: int  # how many of the rows were on the board from the start
    theme: str | None
    solved: bool | None = None
    kind: str
    problem: str  # equal for two games that can be paired: of the same rules, start and secret
    allowed: int  # guesses
    accepted: int
    best_moves: int | None = None
    exact_moves: int | None = None
    losses: tuple[float, ...] = ()  # of each move
    dropped: tuple[str, ...]  # the settings that the model did not take
    served_models: tuple[str, ...]  # the ids that the server gave
    seeing: Seeing | None  # if the board was shown as a picture
    shown_rows: tuple[str, ...] = ()  # as the player saw them, if any was in wrong colours
    fair_loss: float | None = None
    labelling: int | None = None  # labels, clue faults and causes compare only where it is equal
    guesses_left: int  # at the start, of which a task of one move allows only the first

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    @property
    def played(self) -> bool:
        return self.outcome is not Outcome.ERRORED

    @property
    def won(self) -> bool:
        return self.outcome is Outcome.WON

    @property
    def unit(self) -> str:
        """What an interval counts it under: its secret, or its task if that was never shown."""
        return self.secret or self.task

    @property
    def usage(self) -> Usage:
        counts = self.reasoning_tokens, self.cached_tokens
        return Usage(self.input_tokens, self.output_tokens, self.cost, *counts)


class MoveRow(Struct, kw_only=True):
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
    lied: tuple[int, ...]  # the places, from 0, of the tiles that showed a wrong colour
    shown: str | None = None  # the colours that another harness gave it, if they were wrong
    miscoloured: tuple[int, ...] = ()  # the places, from 0, at which `shown` is not `feedback`
    fair_loss: float | None = None
    fair_best: str | None = None
    correction: float | None = None


def game_row(game: ReviewedGame) -> GameRow:
    record, task, source = game.record, game.record.task, game.record.source
    replies, usage = record.replies, record.usage
    row = GameRow(
        game=game.number,
        run=game.run.name,
        entry=game.entry,
        player=record.player,
        model=record.model,
        variant=record.variant,
        task=task.id,
        repeat=record.repeat,
        secret=task.secret,
        kind=task.kind.name,
        theme=task.kind.theme,
        problem=_problem(task, game.run.folder.manifest.variants[record.variant]),
        outcome=record.outcome,
        ending=record.ending,
        error=record.error,
        score=task.kind.score(task.board, record.board) if record.played else None,
        solved=game.solved,
        rows=tuple(map(str, record.rows)),
        given=len(task.given),
        allowed=task.moves,
        guesses_left=task.board.guesses_left,
        accepted=len(record.guesses),
        rejected=failed_attempts(record),
        faults=tuple(fault.name for fault in game.faults),
        calls=len(replies),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        reasoning_tokens=usage.reasoning_tokens,
        cached_tokens=usage.cached_tokens,
        tokens=record.tokens,
        cost=usage.cost,
        seconds=record.seconds,
        dropped=tuple(sorted({name for reply in replies for name in reply.dropped})),
        served_models=tuple(sorted({each.served_model for each in replies if each.served_model})),
        seeing=Seeing.total(map(Seeing.of, game.looks)) if game.looks else None,
        imported_from=source.where if source else None,
        date=source.date if source else None,
        wrong_feedback=source.wrong_feedback if source else 0,
    )
    if record.misled:
        row.shown_rows = tuple(map(str, shown_rows(record)))
    if game.graded:
        _add_grades(row, game.graded.game, task.kind.has_luck)
    return row


def _add_grades(row: GameRow, graded: GradedGame, has_luck: bool) -> None:
    moves = graded.moves
    row.loss, row.losses = graded.loss, tuple(move.loss for move in moves)
    if has_luck:
        row.par, row.luck, row.adjusted_score = graded.par, graded.luck, graded.adjusted_score
    causes = graded.causes()
    row.logic_loss, row.off_list_loss = causes[Cause.LOGIC], causes[Cause.OFF_LIST]
    row.weak_loss = causes[Cause.WEAK]
    row.fair_loss, row.labelling = graded.fair_loss, graded.labelling
    row.forfeit_loss, row.correction = graded.forfeit_loss, graded.correction
    row.exact, row.off_list = graded.exact, graded.off_list
    row.best_moves = sum(move.label is Label.BEST for move in moves)
    row.exact_moves = sum(move.exact for move in moves)
    row.faults += tuple(name for move in moves for name in move.faults)
    fair_losses = [move.fair_loss for move in moves]
    if max(fair_losses, default=0) > 0:
        worst = fair_losses.index(max(fair_losses))
        row.worst_turn = row.given + worst + 1
        row.worst_loss, row.worst_label = moves[worst].fair_loss, moves[worst].label


def _problem(task: Task, rules: VariantInfo) -> str:
    """Two games whose secrets were never shown are the same problem only if their tasks are."""
    facts = encode([rules.game, task.kind.name, task.given, task.secret or task.id])
    return hashlib.blake2b(facts, digest_size=8).hexdigest()


def move_rows(game: ReviewedGame) -> Iterator[MoveRow]:
    record = game.record
    replies = {
        step: event.reply
        for step, events in enumerate(game.steps, 1)
        for event in events
        if isinstance(event, Asked)
    }
    for attempt in game.attempts():
        if attempt.status is Status.GIVEN:
            continue
        reply, grade = replies.get(attempt.step or 0), attempt.grade
        row = MoveRow(
            game=game.number,
            run=game.run.name,
            entry=game.entry,
            variant=record.variant,
            task=record.task.id,
            repeat=record.repeat,
            secret=record.secret,
            turn=attempt.turn,
            step=attempt.step,
            status=attempt.status,
            guess=attempt.word,
            feedback=attempt.feedback,
            lied=attempt.lied,
            shown=attempt.shown,
            miscoloured=attempt.miscoloured,
            rejection=attempt.rejection,
            broke="; ".join(attempt.broke) or None,
            reasoning=reply.reasoning if reply else None,
            reply=reply.text if reply else None,
        )
        if grade:
            row.candidates, row.remaining = grade.candidates, grade.remaining
            row.source, row.best, row.exact = grade.source, grade.best, grade.exact
            row.loss, row.luck, row.label = grade.loss, grade.luck, grade.label
            row.faults, row.cause = grade.faults, grade.cause
            row.off_list, row.probe = grade.off_list, grade.probe
            row.fair_loss, row.fair_best = grade.fair_loss, grade.fair_best
            row.correction = grade.correction
        yield row


def as_records(rows: Iterable[GameRow | MoveRow]) -> list[dict[str, Any]]:
    """The rows in plain types, as pandas and polars take them."""
    found: list[dict[str, Any]] = msgspec.json.decode(encode(list(rows)))
    return found


Order = Literal["game", "score", "loss", "luck", "worst", "faults"]


def sorted_by(rows: Iterable[GameRow], order: Order) -> list[GameRow]:
    """The rows as they were played, or from the largest figure down and those without it last."""

    def size(row: GameRow) -> float | None:
        special = {"game": -row.game, "worst": row.worst_loss, "faults": len(row.faults)}
        return special[order] if order in special else getattr(row, order)

    return sorted(rows, key=lambda row: (size(row) is None, -(size(row) or 0)))
