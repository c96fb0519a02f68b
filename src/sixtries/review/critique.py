"""A game's review in plain sentences, for a model that rewrites the player's prompt."""

from collections import Counter
from collections.abc import Sequence

from sixtries.engine import Engine
from sixtries.formatting import counted, number
from sixtries.game.board import Board
from sixtries.game.rules import Rejection
from sixtries.game.tasks import Task
from sixtries.review.grades import Cause, GradedGame, GradedMove, Label, grade_game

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
    """Review a task that ended on this board: a line for the whole, and one for each guess."""
    given, forfeited = len(task.given), not task.kind.is_done(task.board, end)
    game = grade_game(engine, end.rows, forfeited=forfeited, given=given, kind=task.kind)
    lines = [_summary(task, end, game, forfeited)]
    for played, move in enumerate(game.moves, given):
        lines.append(_review_of(move, Board(end.rules, end.rows[:played])))
    if rejections:
        lines.append(_rejections(rejections))
    return "\n".join(lines)


def _summary(task: Task, end: Board, game: GradedGame, forfeited: bool) -> str:
    guesses = counted(len(game.moves), "guess", "guesses")
    word = f"The word was {end.rules.alphabet.capitals(task.secret)}."
    if forfeited:
        cost = f"Stopping cost {number(game.forfeit_loss)} guesses, so always play on."
        return f"The {task.kind.name} was forfeited after {guesses}. {word} {cost}"
    if not task.kind.has_luck:
        return "One move was asked for. It is judged before its colours are seen."
    outcome = f"won in {guesses}" if end.won else f"lost after {guesses}"
    cost = f"Beside perfect play, the moves cost {number(game.loss)} guesses on average."
    return f"The game was {outcome}. {word} {cost}"


def _review_of(move: GradedMove, board: Board) -> str:
    capitals = board.rules.alphabet.capitals
    verdict = f"Guess {len(board.rows) + 1}, {capitals(move.guess)}, {_VERDICTS[move.label]}"
    if move.label is Label.BEST:
        return f"{verdict}."
    said = [f"{verdict}, and cost {number(move.loss)} guesses."]
    if move.label is not Label.GOOD:
        said.append(_why(move, board))
    said.append(f"{_possible(board)}, and {capitals(move.best)} was best.")
    return " ".join(said)


def _why(move: GradedMove, board: Board) -> str:
    if any(row.word == move.guess for row in board.rows):
        return "It had been played before."
    if move.cause is Cause.OFF_LIST:
        return "It fits the clues, but is too rare a word, or a form of one, to be an answer."
    objections = board.objections(move.guess)[:REASONS_TOLD]
    if objections:
        reasons = "; ".join(each[0].lower() + each[1:] for each in objections)
        return f"It could not be the secret: {reasons}."
    if board.candidates().words.count(move.best):
        return "Another word tells the possible answers apart better."
    return "A word that cannot win, but tests more of the open letters, was worth more."


def _possible(board: Board) -> str:
    words = [board.rules.alphabet.capitals(word) for word in board.candidates().words]
    if len(words) == 1:
        return "One answer was possible"
    listed = f" ({', '.join(words)})" if len(words) <= WORDS_TOLD else ""
    return f"{len(words):,} answers were possible{listed}"


def _rejections(rejections: Sequence[Rejection]) -> str:
    reasons = Counter(map(str, rejections)).most_common(REASONS_TOLD)
    told = ". ".join(
        reason if times == 1 else f"{reason} ({times} times)" for reason, times in reasons
    )
    were = "reply was" if len(rejections) == 1 else "replies were"
    return f"{len(rejections)} {were} rejected. {told}."
