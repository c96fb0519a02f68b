"""Another deal of a task, for a trainer that goes round a list and must not meet a game twice."""

from sixtries.game.kinds import Position, Riddle
from sixtries.game.riddles import name_of
from sixtries.game.tasks import Task, position, redeal_game


def redeal(chosen: Task, number: int) -> Task:
    """Give a deal of the task. Deal 0 is the listed one, and a test task has no other.

    Each deal of a position or a train riddle is another one, with another secret. No adapter deals
    those unasked, since a seed must give the same one everywhere.
    """
    match chosen.kind:
        case Position() if chosen.seed is not None:
            return position(chosen.variant, chosen.seed, number)
        case Riddle():
            return name_of(chosen).task(number)
    return redeal_game(chosen, number)
