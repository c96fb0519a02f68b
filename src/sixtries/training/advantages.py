"""Each reply's advantage under `skill`, from the credit for the move that it made or prepared."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sixtries.environment.credit import credits_of
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection
from sixtries.game.tasks import Task
from sixtries.records.events import Event, by_step, results_of


class Decision(NamedTuple):
    """A reply that played, together with those before it that only looked or were malformed."""

    rows: tuple[Row, ...]  # on the board when it began
    reward: float
    replies: int


def decisions_of(
    task: Task, events: Sequence[Event], max_rejections: int, penalty: float
) -> list[Decision]:
    """Divide a game's replies into decisions, in order. Replies after its end belong to none.

    A reply with several guesses earns the credit of them all. A game that stopped early, by giving
    up or at a limit, charges the forfeit to its last decision.
    """
    results, done = _results_by_reply(task, events)
    max_rejections = task.kind.rejections(max_rejections)
    played = [result for each in results for result in each]
    rejections = sum(isinstance(result, Rejection) for result in played)
    stopped = not done and rejections < max_rejections  # the last rejection pays its own forfeit
    credits = credits_of(task.board, played, stopped, max_rejections, penalty)
    counts = [len(each) for each in results]
    if stopped:
        counts[-1] += 1

    decisions, replies = [], 0
    for count in counts:
        replies += 1
        if count:
            own, credits = credits[:count], credits[count:]
            decisions.append(Decision(own[0].board.rows, sum(x.reward for x in own), replies))
            replies = 0
    return decisions


def _results_by_reply(
    task: Task, events: Sequence[Event]
) -> tuple[list[list[Row | Rejection]], bool]:
    """Give what came of each reply until the task was done, and whether it ever was."""
    board: Board = task.board
    found: list[list[Row | Rejection]] = []
    for step in by_step(events):
        found.append([])
        for result in results_of(step):
            found[-1].append(result)
            if isinstance(result, Row):
                board = board.after(result)
            if task.kind.is_done(task.board, board):
                return found, True
    return found, False


def advantages_of(games: Sequence[Sequence[Decision]]) -> list[list[float]]:
    """Give each decision's reward, less the mean reward of like decisions in the other games.

    Those are the ones in the same position; failing any, on the same turn; and failing any, all.
    A game's own decisions never count, since a baseline that depends on the reply is biased. Nor
    is the result scaled, so a blunder weighs more than a slip.
    """
    everyone = _Totals([decision for game in games for decision in game])
    advantages = []
    for game in games:
        own = _Totals(game)
        advantages.append([each.reward - _baseline(each, everyone, own) for each in game])
    return advantages


def for_each_token(
    decisions: Sequence[Decision], advantages: Sequence[float], reply_lengths: Sequence[int]
) -> list[float]:
    """Give every token of a game's replies its decision's advantage, and 0 after the end."""
    by_reply: list[float] = []
    for decision, advantage in zip(decisions, advantages, strict=True):
        by_reply += [advantage] * decision.replies
    by_reply += [0.0] * (len(reply_lengths) - len(by_reply))
    by_token: list[float] = []
    for advantage, length in zip(by_reply, reply_lengths, strict=True):
        by_token += [advantage] * length
    return by_token


class _Totals:
    """The number of decisions, and the sum of their rewards, in each class of like ones."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        self.counts: dict[Hashable, int] = defaultdict(int)
        self.rewards: dict[Hashable, float] = defaultdict(float)
        for decision in decisions:
            for like in _classes(decision):
                self.counts[like] += 1
                self.rewards[like] += decision.reward


def _classes(decision: Decision) -> list[Hashable]:
    """Name the classes that a decision is in, from the narrowest to the widest."""
    return [decision.rows, len(decision.rows), "all"]


def _baseline(decision: Decision, everyone: _Totals, own: _Totals) -> float:
    for like in _classes(decision):
        others = everyone.counts[like] - own.counts[like]
        if others:
            return (everyone.rewards[like] - own.rewards[like]) / others
    return 0.0
