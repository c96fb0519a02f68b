"""Why play stops, and the limits that can stop it."""

from dataclasses import dataclass
from enum import StrEnum

from sixtries.errors import check_at_least
from sixtries.game.rules import REJECTION_LIMIT, Rules
from sixtries.limits import MAX_REJECTIONS, MAX_STEPS, check_at_most


class Ending(StrEnum):
    """Why play stopped. With the board over, the outcome stands whatever this is."""

    RETURNED = "returned"  # the player stopped by itself
    GAVE_UP = "gave_up"
    MOVES_MADE = "moves_made"  # all that the task asked for
    REJECTION_LIMIT = "rejection_limit"
    STEP_LIMIT = "step_limit"
    CONTEXT_OVERFLOW = "context_overflow"
    CRASHED = "crashed"  # this and the next two befall only an outside agent
    HUNG = "hung"
    FLOODED = "flooded"
    ERROR = "error"


@dataclass(frozen=True)
class Limits:
    max_rejections: int = REJECTION_LIMIT
    max_steps: int | None = None  # model calls in a game

    def __post_init__(self) -> None:
        check_at_least(1, max_rejections=self.max_rejections, max_steps=self.max_steps)
        check_at_most(MAX_REJECTIONS, max_rejections=self.max_rejections)
        check_at_most(MAX_STEPS, max_steps=self.max_steps)

    def steps(self, rules: Rules) -> int:
        """By default enough to click, read and clear every allowed attempt, and then end."""
        return self.max_steps or 3 * (rules.max_guesses + self.max_rejections) + 2
