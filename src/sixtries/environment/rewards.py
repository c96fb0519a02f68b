"""What an episode pays.

Every reward pays for each accepted guess and once more at the end, however that comes. So an
episode's total is known at every step: it is what stopping there pays.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from sixtries.engine import Engine, engine_for
from sixtries.errors import unknown
from sixtries.game.board import Board
from sixtries.game.kinds import SOLVED_BELOW, Position, Puzzle, Riddle, TaskKind, WholeGame
from sixtries.game.tasks import Task
from sixtries.review.grades import weigh, weigh_fairly

Search = Callable[[Engine], object]  # work that a reward needs, whose result is remembered
Moves = Sequence[tuple[Board, str]]  # words, each with the board that it was played on
_SAVING, _CORRECTION, _WORST = "(saving)", "(correction)", "(worst)"  # no word is spelt so
_FAIR = " (fair)"  # after a word


class Reward:
    """It pays 1 for a win. The other rewards override its parts."""

    pays_moves = False  # it has a `for_move` of its own, which asks the engine
    credits_moves = False  # its episodes report `move_reward`: see `credit`

    def for_move(self, board: Board, word: str) -> float:
        """What a legal guess on this board earns. It cannot see the secret, nor the feedback."""
        return 0.0

    def at_end(self, start: Board, end: Board, forfeited: bool) -> float:
        """What an episode earns for ending on this board."""
        return float(end.won)

    def searches(self, task: Task, moves: Moves, end: Board) -> list[Search]:
        """What the engine has yet to find, for these moves and for an end on this board."""
        return []

    def total(self, task: Task, end: Board) -> float:
        """All that an episode earns if it ends on this board, before any penalties."""
        start, earned = task.board, 0.0
        if self.pays_moves:
            for number in range(len(start.rows), len(end.rows)):
                earned += self.for_move(Board(end.rules, end.rows[:number]), end.rows[number].word)
        return earned + self.at_end(start, end, not task.kind.is_done(start, end))


class Efficiency(Reward):
    """It pays 1 for a win in one guess, down in even steps to 1/6 for one on the sixth of six."""

    def at_end(self, start: Board, end: Board, forfeited: bool) -> float:
        return (end.guesses_left + 1) / start.guesses_left if end.won else 0.0


class Solution(Reward):
    """It pays 1 for a move that solves a puzzle: one whose label is good or best.

    To pay for hitting the secret would teach a gamble just where a puzzle asks for a probe.
    """

    pays_moves = True

    def for_move(self, board: Board, word: str) -> float:
        return float(fair_loss_of(board, word) < SOLVED_BELOW)

    def at_end(self, start: Board, end: Board, forfeited: bool) -> float:
        return 0.0

    def searches(self, task: Task, moves: Moves, end: Board) -> list[Search]:
        return _verdicts_to_find(moves)


class Skill(Reward):
    """It pays minus each move's loss, and in all the score of a lost game less the adjusted score.

    The end pays what perfect play saves against a lost game, less what a forfeit threw away.
    Without that constant every total would be negative, and a trainer that adds up the steps would
    pay most to a rollout that makes none.
    """

    pays_moves = credits_moves = True

    def for_move(self, board: Board, word: str) -> float:
        return 0.0 - loss_of(board, word)

    def at_end(self, start: Board, end: Board, forfeited: bool) -> float:
        corrections = sum(map(_correction, _estimated(start, end)))
        return saving_of(start) - corrections - (saving_of(end) if forfeited else 0.0)

    def searches(self, task: Task, moves: Moves, end: Board) -> list[Search]:
        start, searches = task.board, _losses_to_find(moves)
        if not task.kind.has_luck:  # its facts say whether it was solved
            searches += _verdicts_to_find(moves)
        for board in {start} if task.kind.is_done(start, end) else {start, end}:
            if not _found(board, _SAVING):
                searches.append(partial(saving_of, board))
        for board in _estimated(start, end):
            if not _found(board, _CORRECTION):
                searches.append(partial(_correction, board))
        # A rejection may have come on any board.
        for board in {end, *(board for board, _ in moves)}:
            if not (board.over or _found(board, _WORST)):
                searches.append(partial(worst_loss_on, board))
        return searches


REWARDS: dict[str, Reward] = {"win": Reward(), "efficiency": Efficiency(), "skill": Skill()}
_FOR_ONE_MOVE = REWARDS | {"win": Solution(), "efficiency": Solution()}
_BY_KIND: dict[type[TaskKind], dict[str, Reward]] = {
    WholeGame: REWARDS,
    Puzzle: _FOR_ONE_MOVE,
    Position: _FOR_ONE_MOVE,
    Riddle: REWARDS,  # each comes to 1 for the right word, and 0 for all else
}


def check_reward(name: str) -> str:
    if name not in REWARDS:
        raise unknown("reward", name, REWARDS)
    return name


def find_reward(name: str, kind: TaskKind) -> Reward:
    """What the reward of this name is for this kind of task."""
    return _BY_KIND[type(kind)][check_reward(name)]


@lru_cache(maxsize=16_384)  # the rollouts of a group meet the same positions
def _found(board: Board, asked: str) -> list[float]:
    """A word's loss, or a board's saving or correction. It is empty until a search has ended.

    A riddle needs no search: its word saves one guess, and any other loses that.
    """
    solution = board.rules.solution(board)
    return [] if solution is None else [float(asked != solution)]


def _losses_to_find(moves: Moves) -> list[Search]:
    return [partial(loss_of, board, word) for board, word in moves if not _found(board, word)]


def _verdicts_to_find(moves: Moves) -> list[Search]:
    missing = [(board, word) for board, word in moves if not _found(board, word + _FAIR)]
    return [partial(fair_loss_of, board, word) for board, word in missing]


def loss_of(board: Board, word: str, engine: Engine | None = None) -> float:
    found = _found(board, word)
    if not found:
        found.append(weigh(engine or engine_for(board.rules), board, word).loss)
    return found[0]


def fair_loss_of(board: Board, word: str, engine: Engine | None = None) -> float:
    found = _found(board, word + _FAIR)
    if not found:
        (weighing,) = weigh_fairly(engine or engine_for(board.rules), [(board, word)])
        found.append(weighing.fair.loss)
    return found[0]


def saving_of(board: Board, engine: Engine | None = None) -> float:
    """The guesses that perfect play from here saves, on average, against giving up."""
    found = _found(board, _SAVING)
    if not found:
        needed = (engine or engine_for(board.rules)).best_move(board).expected
        assert needed is not None  # only an engine that must win has positions with no value
        found.append(board.guesses_left + 1 - needed)
    return found[0]


def worst_loss_on(board: Board, engine: Engine | None = None) -> float:
    """The most that a legal guess can lose here, or one guess if that is more."""
    found = _found(board, _WORST)
    if not found:
        found.append((engine or engine_for(board.rules)).worst_loss(board))
    return found[0]


def _estimated(start: Board, end: Board) -> list[Board]:
    """The open positions that the player's guesses led to, where the engine only estimates."""
    if end.rules.is_plain:
        return []
    boards = (Board(end.rules, end.rows[: n + 1]) for n in range(len(start.rows), len(end.rows)))
    return [board for board in boards if not board.over]


def _correction(board: Board, engine: Engine | None = None) -> float:
    """By how much the last guess's loss rested on too low an estimate of this position.

    Grading adds it too. Without it, a policy could profit from the engine's errors.
    """
    found = _found(board, _CORRECTION)
    if not found:
        engine = engine or engine_for(board.rules)
        rough = engine.value_after(Board(board.rules, board.rows[:-1]), board)
        needed = board.guesses_left + 1 - saving_of(board, engine)
        found.append(0.0 if rough is None else needed - rough)
    return found[0]
