"""Games as a level would have had them: its own Dialogue makes every prompt."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sixtries.errors import InputError
from sixtries.game.wordle import Wordle
from sixtries.hosts.local import LocalGame
from sixtries.models.protocol import Message, Reply, Request, ToolSpec
from sixtries.players.presets import ModelPlayer
from sixtries.players.protocol import Player
from sixtries.players.settings import Assist
from sixtries.players.teacher import Kind, Turn
from sixtries.runs.records import Event, GameRecord, Guessed, Rejected, Used, by_step, exchanges
from sixtries.runs.referee import Limits, Referee


class Reasoning(StrEnum):
    """Who wrote the reasoning in the replies."""

    GENERATED = "generated"  # code, from the true clues
    MODEL = "model"
    NONE = "none"


@dataclass(frozen=True)
class Lesson:
    """A game to learn from. `record` is set if a model's own words are to be kept."""

    task: str
    secret: str
    source: str  # the teacher, or the entry of a run
    turns: Sequence[Turn]
    record: GameRecord | None = None


@dataclass(frozen=True)
class Call:
    """A model call, and the turn that it belongs to."""

    prompt: tuple[Message, ...]
    tools: tuple[ToolSpec, ...]
    reply: Reply
    turn: int
    kind: Kind


def trainable(player: Player) -> ModelPlayer:
    """Refuse a player whose prompts cannot be made here, or whose replies are not free."""
    if not isinstance(player, ModelPlayer) or player.explores:
        raise InputError("train at one of the levels chat, workflow, router, tools or agent")
    if Assist.CHOICES in player.assists:
        raise InputError("held decoding leaves no reply to learn: use --assist candidates")
    if player.shots:
        raise InputError("shots stand in for training, and could hold a secret: drop them")
    return player


def recorded_calls(lesson: Lesson) -> list[Call]:
    assert lesson.record is not None
    return list(_calls(lesson.record.events, lesson.turns))


def staged_calls(lesson: Lesson, player: ModelPlayer, reasoned: bool) -> list[Call]:
    """Play the lesson's moves through the player's dialogue and the referee, as `eval` would."""
    script = [
        reply
        for turn in lesson.turns
        for reply in player.demonstrate(turn.board, turn.row, reasoned)
    ]

    async def ask(request: Request) -> tuple[Reply, float]:
        return script[request.step or 0], 0.0

    game = LocalGame(Wordle(lesson.secret, lesson.turns[0].board.rules))
    verdict = asyncio.run(Referee(game, ask, Limits(1, len(script)), seed=0).run(player))
    if list(verdict.rows) != [turn.row for turn in lesson.turns]:
        misread = player.demonstrate(lesson.turns[0].board, lesson.turns[0].row, reasoned)[0].text
        raise InputError(
            f"{player.name} does not read its guess in a reply such as {misread[-60:]!r}: "
            "correct the prompt's reply block"
        )
    return list(_calls(verdict.events, lesson.turns))


def who_reasons(lesson: Lesson, player: ModelPlayer, reasoned: bool) -> Reasoning:
    if lesson.record is not None:
        return Reasoning.MODEL
    # A prompt's own reply block may leave the reasoning out.
    used = reasoned and any(
        player.demonstrate(turn.board, turn.row, True)
        != player.demonstrate(turn.board, turn.row, False)
        for turn in lesson.turns
    )
    return Reasoning.GENERATED if used else Reasoning.NONE


def _calls(events: Sequence[Event], turns: Sequence[Turn]) -> Iterator[Call]:
    """A call is as good as the guess that it makes, and bad if it was rejected or malformed."""
    played = 0
    for (request, reply), step in zip(exchanges(events), by_step(events), strict=True):
        made = turns[played : played + sum(isinstance(each, Guessed) for each in step)]
        kinds = [turn.kind for turn in made] or [Kind.CHOSEN]
        failed = reply.truncated or Kind.BAD in kinds or any(map(_is_failure, step))
        yield Call(request.messages, request.tools, reply, played, Kind.BAD if failed else kinds[0])
        played += len(made)


def _is_failure(event: Event) -> bool:
    return isinstance(event, Rejected) or (isinstance(event, Used) and event.use.error is not None)
