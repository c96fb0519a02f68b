"""What a prompt may tell of a position: the names that a template can use, and the assists."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sixtries.game.board import Board, WordList
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT
from sixtries.game.lexicon import Lexicon
from sixtries.game.notation import clue_summary
from sixtries.game.rules import Rejection
from sixtries.game.tasks import likeliest
from sixtries.players.settings import Assist, Settings

MOST_SHOWN = 100  # candidates in one prompt
# Plurals, which no shipped list has as answers.
EXAMPLES = "cats notes planes parents pictures questions characters instruments"


def facts(
    board: Board, settings: Settings, rejections: Sequence[Rejection] = (), registry: str = ""
) -> dict[str, Any]:
    """Return the names that a template can use, but for the two that a `Display` writes.

    None of them depends on the secret but through a row.
    """
    rules, written = board.rules, settings.feedback
    return {
        **rules.facts(),
        "correct": written.mark(CORRECT),
        "present": written.mark(PRESENT),
        "absent": written.mark(ABSENT),
        "example": example_word(rules.lexicon),
        "round": len(board.rows) + 1,
        "guesses_left": board.guesses_left,
        "rows": board.rows,
        "rejections": [str(rejection) for rejection in rejections],
        "assist": assistance(board, settings.assist),
        "held": settings.assist is Assist.CHOICES,
        "registry": registry,
        "settings": settings,
    }


def assistance(board: Board, assist: Assist) -> str:
    if assist is Assist.CLUES and board.rows:
        return f"What is known:\n{clue_summary(board)}"
    return candidate_list(board) if assist is Assist.CANDIDATES else ""


def candidate_list(board: Board) -> str:
    words, source = board.candidates()
    lexicon = board.rules.lexicon
    shown = likeliest(words, lexicon, MOST_SHOWN)
    count = f"{len(shown)} of {len(words)}" if len(shown) < len(words) else len(words)
    widened = "" if source is WordList.ANSWERS else f", from all {source} words"
    order = ", likeliest first" if len(set(lexicon.weights_of(words))) > 1 else ""
    return f"Words that still fit ({count}{widened}{order}): {', '.join(shown)}"


@lru_cache(maxsize=32)
def example_word(lexicon: Lexicon) -> str:
    """Return a word for the example reply: never an answer, and legal if any such word is."""
    spare = lexicon.accepted.difference(lexicon.answers)
    usual = [word for word in EXAMPLES.split() if word in spare]
    return usual[0] if usual else min(spare, default="x" * lexicon.length)
