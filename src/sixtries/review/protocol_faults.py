"""How a player broke the protocol, read from its record. Bad guesses are the engine's business."""

from collections.abc import Iterator
from typing import NamedTuple

from sixtries.game.board import Outcome
from sixtries.game.endings import Ending
from sixtries.game.rules import RejectionKind
from sixtries.players.protocol import StepError, ToolUse
from sixtries.records.events import Asked, Claimed, Event, Guessed, Overran, Rejected, Used
from sixtries.records.games import GameRecord

# These endings are faults of the same names.
FAILURES = (Ending.CRASHED, Ending.HUNG, Ending.FLOODED)
PROTOCOL_FAULTS = (
    *RejectionKind, *StepError, "truncated", "guessed_without_reading", "left_row_uncleared",
    "played_on_after_end", "false_claim", "stopped_early", "never_ended", "context_overflow",
    *FAILURES,
)  # fmt: skip

# What a reply that was cut off comes to. The cause is reported, and not these.
_CUT_OFF = (RejectionKind.UNPARSABLE, StepError.NO_ACTION, StepError.BAD_JSON)
_CAN_PLAY = ("guess_word", "click_word", "click", "type", "press")


class Fault(NamedTuple):
    """`step` counts model calls from 1, or for a player with no model its attempts."""

    name: str
    step: int


def protocol_faults(record: GameRecord, steps: list[list[Event]] | None = None) -> list[Fault]:
    """A game's faults. A caller that has the record's `steps` can give them."""
    steps = record.steps() if steps is None else steps
    has_tools = Used in map(type, record.events)
    reading = _Reading(record.info.origin.scripts_calls) if has_tools else None
    faults = []
    for number, events in enumerate(steps, 1):
        for name in _step_faults(events, record):
            faults.append(Fault(str(name), number))
        if reading:
            faults += [Fault(name, number) for name in reading.faults(events)]
    if record.ending is Ending.STEP_LIMIT:
        faults.append(Fault("never_ended", len(steps)))
    elif record.ending is Ending.CONTEXT_OVERFLOW:
        faults.append(Fault("context_overflow", len(steps) + 1))
    elif record.ending in FAILURES:
        faults.append(Fault(str(record.ending), len(steps)))
    elif (
        record.outcome is Outcome.FORFEITED
        and record.ending is not Ending.REJECTION_LIMIT
        and all(fault.name != "false_claim" for fault in faults)  # or that is why it stopped
    ):
        faults.append(Fault("stopped_early", len(steps)))
    return faults


def failed_attempts(record: GameRecord) -> int:
    """Rejections, and their like at the tool levels: garbled steps that may have been guesses."""
    failed, rows = 0, 0
    for event in record.events:
        if rows == len(record.guesses) and record.outcome in (Outcome.WON, Outcome.LOST):
            break
        rows += isinstance(event, Guessed)
        failed += isinstance(event, Rejected) or (isinstance(event, Used) and _garbled(event.use))
    return failed


def _garbled(use: ToolUse) -> bool:
    aimed = use.tool in ("", "guess_word", "click_word") or use.error is StepError.UNKNOWN_TOOL
    return aimed and use.error is not None


def _step_faults(events: list[Event], record: GameRecord) -> Iterator[str]:
    truncated = any(isinstance(event, Asked) and event.reply.truncated for event in events)
    if truncated:
        yield "truncated"
    for event in events:
        name: str | None = None
        match event:
            case Rejected(rejection):
                name = rejection.kind
            case Used(use):
                name = use.error
            case Overran():
                name = "played_on_after_end"
            case Claimed(won) if won != (record.outcome is Outcome.WON):
                name = "false_claim"
        if name and not (truncated and name in _CUT_OFF):
            yield name


class _Reading:
    """Follows whether the model had seen the result of its last word when it played the next."""

    def __init__(self, at_once: bool) -> None:
        """`at_once` is true for a player whose own code may read a result within a step."""
        self._unseen, self._at_once = False, at_once

    def faults(self, events: list[Event]) -> Iterator[str]:
        # A result reaches the model only with the next step, however the calls are ordered.
        shown, effect = False, None
        for event in events:
            if isinstance(event, Guessed | Rejected | Overran):
                effect = event
            if not isinstance(event, Used):
                continue
            use, played, effect = event.use, _fills_a_row(effect) if effect else None, None
            if use.tool in ("read_game_board", "look") and use.error is None:
                shown = True
            elif use.tool == "click_word" and use.error is None and played is None:
                yield "left_row_uncleared"
            elif use.tool in _CAN_PLAY and played:
                if self._unseen and not (shown and self._at_once):
                    yield "guessed_without_reading"
                self._unseen, shown = True, use.tool == "guess_word"
        self._unseen &= not shown


def _fills_a_row(event: Event) -> bool:
    if isinstance(event, Rejected):
        return event.rejection.kind is not RejectionKind.WRONG_LENGTH
    return isinstance(event, Guessed)
