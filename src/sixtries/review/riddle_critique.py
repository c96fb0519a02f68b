"""The review of a riddle in plain sentences. It needs no engine."""

from collections.abc import Sequence

from sixtries.formatting import in_series
from sixtries.game.board import Board
from sixtries.game.letters import ordinal
from sixtries.game.rules import Rejection
from sixtries.game.tasks import Task

REASONS_TOLD = 3  # of the rows that a wrong answer does not fit


def riddle_critique(task: Task, end: Board, rejections: Sequence[Rejection]) -> str:
    """Say whether the answer was right. If not, say why, and which marks were the lies."""
    rules, start = end.rules, task.board
    secret = rules.alphabet.capitals(task.secret)
    if end.won:
        return f"The riddle was solved. The word was {secret}."
    lines = [f"The riddle was not solved. The word was {secret}."]
    if end.over:
        lines += [f"{each}." for each in start.objections(end.rows[-1].word)[:REASONS_TOLD]]
    elif rejections:
        lines.append(f"{rejections[0]}. The first attempt is the answer.")
    else:
        lines.append("No answer was given.")
    for number, row in enumerate(start.rows, 1):
        places = [ordinal(place) for place in rules.false_tiles(row, task.secret)]
        marks = "mark was a lie" if len(places) == 1 else "marks were lies"
        lines.append(f"In row {number}, the {in_series(places)} {marks}.")
    return "\n".join(lines)
