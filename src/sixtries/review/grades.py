"""What each guess of a game cost, and how kind its feedback was.

With V the mean guesses that a position still needs under perfect play, and Q the same when a
given guess comes first:

    loss = Q - V               what the decision cost; 0 for a best move
    luck = Q - 1 - V(next)     positive when the feedback was kind; its mean is zero

Each V is used once in a loss and once in a luck, so par + loss - luck adds up to the score.

Under lies, Q may rest on a rougher V(next) than the next move is measured against. Luck keeps the
rough one, since its mean is zero only if all the feedback that could have come is valued alike. The
difference is a `correction`, which is part of the game's loss and counts under the move's cause.

No player sees a shipped answer list. So a move's label goes by its fair loss: the lesser of its
loss and of what it loses among everyday words. The rest is put down to not knowing the list.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from sixtries.engine import Engine, Move
from sixtries.errors import InputError
from sixtries.game.board import Board, WordList
from sixtries.game.feedback import Row
from sixtries.game.kinds import SOLVED_BELOW, WHOLE_GAME, TaskKind
from sixtries.review.clue_faults import clue_faults
from sixtries.review.knowable import knowable, knowable_rules
from sixtries.review.probes import is_probe

LABELLING = 2  # rises when a label, a fault or a cause could change; stored grades carry it
# Candidates. Among more, a second search takes seconds, and excuses a hundredth of a guess.
WEIGHED_TWICE_UP_TO = 300


class Label(StrEnum):
    BEST = "best"
    GOOD = "good"
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


# The fair loss from which a move has each label. A puzzle is solved by one that has none.
LABEL_FROM = {Label.BLUNDER: 0.75, Label.MISTAKE: 0.4, Label.INACCURACY: SOLVED_BELOW}


def label_for(loss: float) -> Label:
    if loss <= 0:
        return Label.BEST
    return next((label for label, least in LABEL_FROM.items() if loss >= least), Label.GOOD)


class Cause(StrEnum):
    """Why guesses were lost."""

    LOGIC = "logic"  # the guess breaks a clue, and is no probe
    OFF_LIST = "off_list"  # the player does not know the answer list
    WEAK = "weak"  # it is sound, but another needs fewer guesses on average
    STOPPING = "stopping"  # the player gave up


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
    off_list: bool = False  # it fits every clue, but is no answer
    probe: bool = False  # it breaks a clue, and tells enough to make sense
    cause: Cause | None = None  # of its fair loss; `off_list` if it has only the other kind
    fair_loss: float = 0.0  # the part of the loss that a player could avoid, and the label's
    fair_best: str = ""  # the move that this is measured against, or the guess itself
    fair_candidates: int = 0  # that it is measured on
    fair_exact: bool = True  # false if the work limit left the weighing on everyday words unproven
    excused: bool = False  # the fair loss has a milder label than the loss, or is much smaller
    rare: bool = False  # it could win, and lost mostly because another candidate is likelier
    correction: float = 0.0  # under lies, of the estimate of the position that it led to

    @property
    def won(self) -> bool:
        """Whether the guess was the secret. Five lying greens leave candidates."""
        return self.remaining == 0 and Row(self.guess, self.feedback).won

    @property
    def better(self) -> str:
        """The word to show beside the label. It is the guess itself, if that is labelled best."""
        return self.fair_best if self.excused else self.best

    def parts(self) -> Iterator[tuple[Cause, float]]:
        """Yield what it adds to the game's loss, by cause."""
        yield Cause.OFF_LIST, self.loss - self.fair_loss
        cause = self.cause if self.cause and self.fair_loss > 0 else Cause.WEAK
        yield cause, self.fair_loss + self.correction

    def explained(self, board: Board, known: Board) -> "GradedMove":
        """Give this move with its faults and its cause. `known` is its board as a player has it."""
        word = self.guess
        won = board.rules.is_plain and Row(word, self.feedback).won
        faults = () if won or word in board.candidates().words else clue_faults(known, word)
        is_best = self.label is Label.BEST and board.guesses_left > 1
        probe = bool(faults) and (is_best or is_probe(board, known, word))
        if self.loss <= 0:
            cause = None
        elif self.fair_loss <= 0:
            cause = Cause.OFF_LIST
        elif faults:
            cause = Cause.WEAK if probe else Cause.LOGIC
        elif board.rows and not known.rules.lexicon.is_answer(word):
            cause = Cause.OFF_LIST  # an opener loses next to nothing by being no answer
        else:
            cause = Cause.WEAK
        return replace(
            self,
            faults=() if probe else faults,
            off_list=not faults and not board.rules.lexicon.is_answer(word),
            probe=probe,
            cause=cause,
            rare=cause is Cause.WEAK
            and not faults
            and _chance_forgone(known, word) > self.fair_loss / 2,
        )


def _chance_forgone(board: Board, word: str) -> float:
    """Give how much likelier the likeliest candidate is to be the secret than this one."""
    lexicon = board.rules.lexicon
    if not (board.rows and lexicon.is_weighted):
        return 0.0
    weights = lexicon.weights_of(board.candidates().words)
    return (max(weights) - lexicon.weight_of([word])) / sum(weights)


@dataclass(frozen=True)
class GradedGame:
    """A game as par + loss - luck = score.

    `off_list` says that the secret is known not to be on the answer list. The sum still holds,
    for the surprise counts as luck, but such luck does not average zero. Given rows are no part
    of it. A puzzle has no luck, and its score is the guesses that its move is expected to need.
    """

    par: float
    score: int | float
    moves: tuple[GradedMove, ...]
    forfeit_loss: float  # what stopping cost, against playing on perfectly; 0 if played out
    value_exact: bool  # whether the value of the last position was proven
    off_list: bool
    correction: float = 0.0  # of estimates, under lies
    labelling: int = 1  # the `LABELLING` of the release that graded it

    @property
    def loss(self) -> float:
        return sum(move.loss for move in self.moves) + self.forfeit_loss + self.correction

    @property
    def fair_loss(self) -> float:
        """The loss, less what its labels excuse."""
        return sum(move.fair_loss for move in self.moves) + self.forfeit_loss + self.correction

    def causes(self) -> dict[Cause, float]:
        """Give the parts of the loss, which add up to it."""
        found = dict.fromkeys(Cause, 0.0) | {Cause.STOPPING: self.forfeit_loss}
        for move in self.moves:
            for cause, loss in move.parts():
                found[cause] += loss
        return found

    def loss_from(self, cause: Cause) -> float:
        return self.causes()[cause]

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

    @property
    def labels_exact(self) -> bool:
        return all(move.exact and move.fair_exact for move in self.moves)

    def totals(self) -> dict[str, Any]:
        names = ("par", "loss", "luck", "forfeit_loss", "adjusted_score", "exact", "off_list")
        causes = {f"{cause}_loss": loss for cause, loss in self.causes().items()}
        return {name: getattr(self, name) for name in (*names, "correction", "fair_loss")} | causes


@dataclass(frozen=True)
class Decision:
    """A guess beside the best one, before any feedback."""

    played: Move
    best: Move  # never worse than the played move

    @property
    def loss(self) -> float:
        return (_total(self.played) - _total(self.best)) / self.best.weight

    @property
    def exact(self) -> bool:
        return self.played.exact and self.best.exact


def weigh(engine: Engine, board: Board, word: str) -> Decision:
    """Compare a guess with the best. It needs no secret, so it can serve as a reward."""
    played, best = engine.evaluate(board, word, as_played=True), engine.best_move(board)
    # The played guess may beat an inexact best, and is then the best known.
    if _total(played) <= _total(best) or word == best.word:
        best = replace(played, exact=best.exact)
    return Decision(played, best)


def prepare_to_weigh(engine: Engine, moves: Sequence[tuple[Board, str]]) -> None:
    """Have the engine value these moves in one batch, so that `weigh` only looks each up."""
    engine.prepare([*moves, *((board, 1) for board, _ in moves)])


class Weighing(NamedTuple):
    """A guess under its game's own rules, and among everyday words if that could excuse it."""

    own: Decision
    everyday: Decision  # `own` again, where no second weighing is called for

    @property
    def fair(self) -> Decision:
        """The one that its label goes by. To know the list is never held against a player."""
        return self.everyday if self.everyday.loss < self.own.loss else self.own

    @property
    def excused(self) -> bool:
        """Whether the two differ enough to be worth telling a reader."""
        loss, fair = self.own.loss, self.fair.loss
        return label_for(fair) is not label_for(loss) or loss - fair >= SOLVED_BELOW


def weigh_fairly(engine: Engine, moves: Sequence[tuple[Board, str]]) -> list[Weighing]:
    """Weigh each word on its board, in one batch for each list of answers."""
    prepare_to_weigh(engine, moves)
    own = [weigh(engine, board, word) for board, word in moves]
    again = {
        number: (knowable(board), word)
        for number, (board, word) in enumerate(moves)
        if own[number].loss > 0 and _list_matters(board)
    }
    everyday = list(own)
    if again:
        second = engine.under(knowable_rules(engine.rules))
        prepare_to_weigh(second, list(again.values()))
        for number, (board, word) in again.items():
            everyday[number] = weigh(second, board, word)
    return list(map(Weighing, own, everyday))


def _list_matters(board: Board) -> bool:
    """Say whether a player sees other candidates here, and few enough for that to count."""
    if not board.rows or len(board.candidates().words) > WEIGHED_TWICE_UP_TO:
        return False
    return knowable(board).candidates() != board.candidates()


def grade_game(
    engine: Engine,
    rows: Sequence[Row],
    *,
    forfeited: bool = False,
    given: int = 0,
    kind: TaskKind = WHOLE_GAME,
) -> GradedGame:
    """Grade a game that was won, lost or, if it stops short of either, `forfeited`.

    The first `given` rows were on the board from the start. In a `kind` of task with no luck, what
    the last guess showed does not count. A guess that the rules would refuse is graded as played.
    """
    boards = [Board(engine.rules)]
    for row in rows:
        if boards[-1].over:
            late = engine.rules.alphabet.capitals(row.word)
            raise InputError(f"the game was over before {late}: drop that guess")
        boards.append(boards[-1].after(row if isinstance(row, Row) else Row(*row)))
    end, boards = boards[-1], boards[given:]
    if not (forfeited or kind.is_done(boards[0], end)):
        raise InputError("the game is not over: add its other rows, or grade it as forfeited")
    played, lost = end.rows[given:], boards[0].guesses_left + 1

    made = [(board, row.word) for board, row in zip(boards, played, strict=False)]
    weighings = weigh_fairly(engine, made)
    decisions = [each.own for each in weighings]
    # The value of each position as (V, exact). Out of guesses, the one extra of a loss remains.
    values = [(_mean(decision.best), decision.best.exact) for decision in decisions]
    answered = bool(played) and not kind.has_luck
    if answered:
        values.append((_mean(decisions[-1].played) - 1, True))
    elif end.over:
        values.append((0.0 if end.won else 1.0, True))
    else:
        last = engine.best_move(end)
        values.append((_mean(last), last.exact))

    candidates, moves = [board.candidates() for board in boards], []
    for turn, (row, weighing) in enumerate(zip(played, weighings, strict=True)):
        decision, fair, correction = weighing.own, weighing.fair, 0.0
        before, after, (value, exact) = boards[turn], boards[turn + 1], values[turn + 1]
        # When no answer is left the surprise is all luck, and Q has no value for it to keep.
        foreseen = not after.over and candidates[turn + 1].source is candidates[turn].source
        if foreseen and (rough := engine.value_after(before, after)) is not None:
            correction, value = value - rough, rough
        move = GradedMove(
            guess=row.word,
            feedback=row.feedback,
            candidates=decision.best.candidates,
            best=decision.best.word,
            loss=decision.loss,
            luck=0.0 if answered else _luck(decision.played, value),
            exact=decision.played.exact and values[turn][1] and exact,
            label=label_for(fair.loss),
            faults=(),
            remaining=0 if row.won else len(candidates[turn + 1].words),
            source=candidates[turn].source,
            fair_loss=fair.loss,
            fair_best=fair.best.word,
            fair_candidates=fair.best.candidates,
            fair_exact=weighing.everyday.exact,
            excused=weighing.excused,
            correction=correction,
        )
        moves.append(move.explained(before, knowable(before)))
    score = len(played) if end.won else lost
    return GradedGame(
        par=values[0][0],
        score=_mean(decisions[0].played) if answered else score,
        moves=tuple(moves),
        forfeit_loss=0.0 if end.over or answered else lost - len(played) - values[-1][0],
        value_exact=values[-1][1],
        off_list=candidates[-1].source is not WordList.ANSWERS,
        correction=sum((move.correction for move in moves), 0.0),
        labelling=LABELLING,
    )


def _total(move: Move) -> float:
    if move.total is None:
        raise ValueError("grading needs a value for every position: drop must_win")
    return move.total


def _mean(move: Move) -> float:
    return _total(move) / move.weight


def _luck(played: Move, value_after: float) -> float:
    return (_total(played) - played.weight) / played.weight - value_after
