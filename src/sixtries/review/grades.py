"""What each guess of a game cost, and how kind its feedback was.

With V the mean guesses that a position still needs under perfect play, and Q the same when a
given guess comes first:

    loss = Q - V               what the decision cost; 0 for a best move
    luck = Q - 1 - V(next)     positive when the feedback was kind; its mean is zero

Each V is used once in a loss and once in a luck, so par + loss - luck adds up to the score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sixtries.engine import Engine, Move
from sixtries.errors import InputError
from sixtries.game.board import Board, WordList
from sixtries.game.feedback import Row
from sixtries.review.clue_faults import clue_faults


class Label(StrEnum):
    BEST = "best"
    GOOD = "good"
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


LABEL_FROM = {Label.BLUNDER: 0.75, Label.MISTAKE: 0.4, Label.INACCURACY: 0.15}  # guesses lost


def label_for(loss: float) -> Label:
    if loss <= 0:
        return Label.BEST
    return next((label for label, least in LABEL_FROM.items() if loss >= least), Label.GOOD)


@dataclass(frozen=True)
class GradedMove:
    guess: str
    feedback: str
    candidates: int  # before the guess
    best: str  # the guess itself, if none is better
    loss: float
    luck: float
    exact: bool  # false if the work limit left the loss or the luck unproven
    label: Label
    faults: tuple[str, ...]
    remaining: int  # candidates after the guess; 0 once it is won
    source: WordList  # where the candidates came from: not the answers, once none of those fits


@dataclass(frozen=True)
class GradedGame:
    """A game as par + loss - luck = score.

    `off_list` says that the secret is known not to be on the answer list. The sum still holds,
    for the surprise counts as luck, but such luck does not average zero.
    """

    par: float
    score: int
    moves: tuple[GradedMove, ...]
    forfeit_loss: float  # what stopping cost, against playing on perfectly; 0 if played out
    value_exact: bool  # whether the value of the last position was proven
    off_list: bool

    @property
    def loss(self) -> float:
        return sum(move.loss for move in self.moves) + self.forfeit_loss

    @property
    def luck(self) -> float:
        return sum(move.luck for move in self.moves)

    @property
    def adjusted_score(self) -> float:
        """The score with the luck taken out."""
        return self.par + self.loss

    @property
    def exact(self) -> bool:
        return self.value_exact and all(move.exact for move in self.moves)


@dataclass(frozen=True)
class Decision:
    """A guess beside the best one, before any feedback."""

    played: Move
    best: Move  # never dearer than the played move

    @property
    def loss(self) -> float:
        return (_total(self.played) - _total(self.best)) / self.best.candidates


def weigh(engine: Engine, board: Board, word: str) -> Decision:
    """Compare a legal guess with the best. It needs no secret, so it can serve as a reward."""
    played, best = engine.evaluate(board, word), engine.best_move(board)
    # The played guess may beat an inexact best, and is then the best known.
    if _total(played) <= _total(best):
        best = Move(word, played.total, best.candidates, best.exact)
    return Decision(played, best)


def grade_game(engine: Engine, rows: Sequence[Row], *, forfeited: bool = False) -> GradedGame:
    """Grade a game that was won, lost or, if it stops short of either, `forfeited`."""
    boards = [Board(engine.rules)]
    for row in rows:
        if boards[-1].over:
            raise InputError(f"the game was over before {row.word.upper()}: drop that guess")
        boards.append(boards[-1].after(Row(*row)))
    end, lost = boards[-1], engine.rules.max_guesses + 1
    if not end.over and not forfeited:
        raise InputError("the game is not over: add its other rows, or grade it as forfeited")

    decisions = [weigh(engine, b, row.word) for b, row in zip(boards, end.rows, strict=False)]
    # The value of each position as (V, exact). Out of guesses, the one extra of a loss remains.
    values = [(_mean(decision.best), decision.best.exact) for decision in decisions]
    if end.over:
        values.append((0.0 if end.won else 1.0, True))
    else:
        last = engine.best_move(end)
        values.append((_mean(last), last.exact))

    candidates = [board.candidates() for board in boards]
    moves = tuple(
        GradedMove(
            guess=row.word,
            feedback=row.feedback,
            candidates=decision.best.candidates,
            best=decision.best.word,
            loss=decision.loss,
            luck=_luck(decision.played, values[turn + 1][0]),
            exact=decision.played.exact and values[turn][1] and values[turn + 1][1],
            label=label_for(decision.loss),
            faults=() if row.won else clue_faults(boards[turn], row.word),
            remaining=0 if row.won else len(candidates[turn + 1].words),
            source=candidates[turn].source,
        )
        for turn, (row, decision) in enumerate(zip(end.rows, decisions, strict=True))
    )
    return GradedGame(
        par=values[0][0],
        score=len(rows) if end.won else lost,
        moves=moves,
        forfeit_loss=0.0 if end.over else lost - len(rows) - values[-1][0],
        value_exact=values[-1][1],
        off_list=candidates[-1].source is not WordList.ANSWERS,
    )


def _total(move: Move) -> int:
    if move.total is None:
        raise ValueError("grading needs a value for every position: drop must_win")
    return move.total


def _mean(move: Move) -> float:
    return _total(move) / move.candidates


def _luck(played: Move, value_after: float) -> float:
    return (_total(played) - played.candidates) / played.candidates - value_after
