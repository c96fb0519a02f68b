"""Feedback, clues and boards as text for models and people."""

from datetime import date
from enum import StrEnum

from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, FalseGreens, Row
from sixtries.game.letters import PLAIN, Alphabet, ordinal, times
from sixtries.game.rules import Mode

SQUARES = {CORRECT: "🟩", PRESENT: "🟨", ABSENT: "⬜"}
NAMES = {CORRECT: "correct", PRESENT: "present", ABSENT: "absent"}
COLOURS = {CORRECT: "green", PRESENT: "yellow", ABSENT: "grey"}
NOT_THE_SECRET = "but it is not the secret"
FIRST_PUZZLE = date(2021, 6, 19)  # number 0


class FeedbackFormat(StrEnum):
    LETTERS = "letters"  # cpaaa
    EMOJI = "emoji"  # a row of squares
    SQUARES = "squares"  # the same with spaces between, and black for absent
    WORDS = "words"  # C correct, R present, ...
    IMAGE = "image"  # a picture of the board, whose colours are spoken of by name

    def mark(self, mark: str) -> str:
        """How one tile's colour is written."""
        if self is FeedbackFormat.SQUARES:
            return SQUARES[mark].replace("⬜", "⬛")
        written = {self.EMOJI: SQUARES, self.WORDS: NAMES, self.IMAGE: COLOURS}.get(self)
        return written[mark] if written else mark

    def show(self, row: Row, alphabet: Alphabet = PLAIN) -> str:
        marks = self.marks(row, alphabet)
        return f"{marks} ({NOT_THE_SECRET})" if isinstance(row, FalseGreens) else marks

    def marks(self, row: Row, alphabet: Alphabet = PLAIN) -> str:
        marks = map(self.mark, row.feedback)
        if self is FeedbackFormat.WORDS:
            letters = alphabet.capitals(row.word)
            return ", ".join(f"{c} {m}" for c, m in zip(letters, marks, strict=True))
        return (" " if self in (FeedbackFormat.SQUARES, FeedbackFormat.IMAGE) else "").join(marks)

    def beside(self, row: Row, alphabet: Alphabet) -> str:
        """The word beside its marks, as in `CRANE -> apaac`."""
        return f"{alphabet.capitals(row.word)} -> {self.show(row, alphabet)}"


def share_text(board: Board, title: str = "sixtries") -> str:
    """The result without its letters: `X/6` is a loss, and `*` marks hard or strict mode."""
    used = len(board.rows) if board.won else "X"
    star = "" if board.rules.mode is Mode.NORMAL else "*"
    squares = [FeedbackFormat.EMOJI.marks(row) for row in board.rows]
    return "\n".join([f"{title} {used}/{board.rules.max_guesses}{star}", "", *squares])


def daily_title(day: date) -> str:
    """The title of a daily puzzle's share text, as in `Wordle 1,959`."""
    return f"Wordle {(day - FIRST_PUZZLE).days:,}"


def clue_summary(board: Board) -> str:
    """All that is known of the secret, a fact a line."""
    clues, fixed, capitals = board.clues, dict(board.clues.correct), board.rules.alphabet.capitals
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
