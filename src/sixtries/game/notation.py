"""Feedback and clues as text, for models and for people."""

from datetime import date
from enum import StrEnum

from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row
from sixtries.game.letters import capitals, ordinal, times
from sixtries.game.rules import Mode

SQUARES = {CORRECT: "🟩", PRESENT: "🟨", ABSENT: "⬜"}
NAMES = {CORRECT: "correct", PRESENT: "present", ABSENT: "absent"}
FIRST_PUZZLE = date(2021, 6, 19)  # number 0


class FeedbackFormat(StrEnum):
    LETTERS = "letters"  # cpaaa
    EMOJI = "emoji"  # a row of squares
    WORDS = "words"  # C correct, R present, ...

    def mark(self, mark: str) -> str:
        """How one tile's colour is written."""
        return {self.EMOJI: SQUARES[mark], self.WORDS: NAMES[mark]}.get(self, mark)

    def show(self, row: Row) -> str:
        marks = map(self.mark, row.feedback)
        if self is FeedbackFormat.WORDS:
            return ", ".join(f"{c} {m}" for c, m in zip(capitals(row.word), marks, strict=True))
        return "".join(marks)


def share_text(board: Board, title: str = "sixtries") -> str:
    """The result without its letters: `X/6` is a loss, and `*` marks hard or strict mode."""
    used = len(board.rows) if board.won else "X"
    star = "" if board.rules.mode is Mode.NORMAL else "*"
    squares = [FeedbackFormat.EMOJI.show(row) for row in board.rows]
    return "\n".join([f"{title} {used}/{board.rules.max_guesses}{star}", "", *squares])


def daily_title(day: date) -> str:
    """The title of a daily puzzle's share text, as in `Wordle 1,959`."""
    return f"Wordle {(day - FIRST_PUZZLE).days:,}"


def clue_summary(board: Board) -> str:
    """All that is known of the secret, a fact a line."""
    clues, fixed = board.clues, dict(board.clues.correct)
    pattern = " ".join(capitals(fixed.get(i, "_")) for i in range(board.rules.length))
    lines = [f"Pattern: {pattern}"]
    for letter, count in sorted(clues.at_least.items()):
        bound = "exactly" if letter in clues.at_most else "at least"
        line = f"{capitals(letter)} occurs {bound} {times(count)}"
        ruled_out = [ordinal(i) for i, c in sorted(clues.not_here) if c == letter]
        lines.append(f"{line}, and is not {' or '.join(ruled_out)}" if ruled_out else line)
    if absent := sorted(letter for letter, count in clues.at_most.items() if count == 0):
        lines.append(f"Not in the word: {', '.join(map(capitals, absent))}")
    return "\n".join(lines)
