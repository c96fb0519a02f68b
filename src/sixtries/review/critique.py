"""A game's review in plain sentences, for a model that rewrites the player's prompt."""

from collections import Counter
from collections.abc import Sequence

from sixtries.engine import Engine
from sixtries.formatting import counted, number
from sixtries.game.board import Board
from sixtries.game.rules import Rejection
from sixtries.game.tasks import Task, is_held_out
from sixtries.review.grades import Cause, GradedGame, GradedMove, Label, grade_game
from sixtries.review.knowable import knowable

REASONS_TOLD = 3  # of the clues that a guess breaks, and of the rejections
WORDS_TOLD = 6  # when more answers than this were possible, only their number is told

_VERDICTS = {
    Label.BEST: "was a best move",
    Label.GOOD: "was a good move",
    Label.INACCURACY: "was an inaccuracy",
    Label.MISTAKE: "was a mistake",
    Label.BLUNDER: "was a blunder",
}


def critique(engine: Engine, task: Task, end: Board, rejections: Sequence[Rejection]) -> str:
    """Review a task that ended on this board: a line for the whole, and one for each guess.

    The review of a train task names no test word, but for one that the player guessed.
    """
    given, forfeited = len(task.given), not task.kind.is_done(task.board, end)
    game = grade_game(engine, end.rows, forfeited=forfeited, given=given, kind=task.kind)
    lines = [_summary(task, end, game, forfeited)]
    for played, move in enumerate(game.moves, given):
        lines.append(_review_of(move, Board(end.rules, end.rows[:played]), task))
    if rejections:
        lines.append(_rejections(rejections))
    return "\n".join(lines)


def _summary(task: Task, end: Board, game: GradedGame, forfeited: bool) -> str:
    guesses = counted(len(game.moves), "guess", "guesses")
    word = f"The word was {end.rules.alphabet.capitals(task.secret)}."
    if forfeited:
        cost = (
            f"That cost {_guesses(game.forfeit_loss)}, and any legal word would have cost no more."
        )
        return f"The {task.kind.name} was forfeited after {guesses}. {cost} {word}"
    if not task.kind.has_luck:
        return "One move was asked for. It is judged before its colours are seen."
    outcome = f"won in {guesses}" if end.won else f"lost after {guesses}"
    cost = f"Beside perfect play, the moves cost {_guesses(game.loss)} on average."
    return f"The game was {outcome}. {word} {cost}"


def _guesses(loss: float) -> str:
    return "under 0.01 guesses" if 0 < loss < 0.01 else f"{number(loss)} guesses"


def _review_of(move: GradedMove, board: Board, task: Task) -> str:
    capitals = board.rules.alphabet.capitals
    verdict = f"Guess {len(board.rows) + 1}, {capitals(move.guess)}, {_VERDICTS[move.label]}"
    if move.loss <= 0:
        return f"{verdict}."
    if move.label is Label.BEST:
        return f"{verdict}. Not knowing the answer list cost {_guesses(move.loss)}."
    said = [f"{verdict}, and cost {_guesses(move.fair_loss if move.excused else move.loss)}."]
    if move.label is not Label.GOOD:
        said.append(_why(move, board))
    best = capitals(move.better) if _can_name(move.better, task) else "another word"
    if move.excused:
        rest = _guesses(move.loss - move.fair_loss)
        said.append(f"{_possible(knowable(board), task, 'everyday word')}, and {best} was best.")
        said.append(f"Not knowing the answer list cost {rest} more.")
    else:
        said.append(f"{_possible(board, task, 'answer')}, and {best} was best.")
    return " ".join(said)


def _why(move: GradedMove, board: Board) -> str:
    if not board.rows:
        return "Other openers test commoner letters."
    if board.rules.is_plain and any(row.word == move.guess for row in board.rows):
        return "It had been played before."
    objections = board.objections(move.guess)[:REASONS_TOLD]
    if board.objections(move.better):  # so to set clues aside was right
        if objections:
            return "A word that cannot win was right here, but one that tests more open letters."
        return "A word that cannot win, but tests more of the open letters, was worth more."
    if objections:
        reasons = "; ".join(each[0].lower() + each[1:] for each in objections)
        return f"It could not be the secret: {reasons}."
    if move.cause is Cause.OFF_LIST:
        return "It fits the clues, but is not among the common words that can be answers."
    if move.rare:
        return "It fits the clues, but so does a commoner word."
    return "Another word tells the possible answers apart better."


def _possible(board: Board, task: Task, noun: str) -> str:
    words = board.candidates().words
    if len(words) == 1:
        return f"One {noun} was possible"
    listed = ""
    if len(words) <= WORDS_TOLD and all(_can_name(word, task) for word in words):
        listed = f" ({', '.join(map(board.rules.alphabet.capitals, words))})"
    return f"{len(words):,} {noun}s were possible{listed}"


def _can_name(word: str, task: Task) -> bool:
    is_test_word = is_held_out(word) and task.variant.rules.lexicon.is_answer(word)
    return is_held_out(task.secret) or not is_test_word


def _rejections(rejections: Sequence[Rejection]) -> str:
    were = "reply was" if len(rejections) == 1 else "replies were"
    said = [f"{len(rejections)} {were} rejected."]
    for rejection, times in Counter(rejections).most_common(REASONS_TOLD):
        told = str(rejection) if rejection.read else rejection.reason
        said.append(f"{told}." if times == 1 else f"{told} ({times} times).")
    return " ".join(said)
