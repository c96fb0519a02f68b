"""Ways in which a guess goes against what the board shows.

These are facts, not grades: a probe that ignores a clue can be the best move.
"""

from enum import StrEnum

from sixtries.game.board import Board
from sixtries.game.clues import Clue
from sixtries.game.feedback import PRESENT


class ClueFault(StrEnum):
    REUSED_ABSENT = "reused_absent"  # a grey letter, or more copies than a grey one allows
    DROPPED_CORRECT = "dropped_correct"  # a green letter is not in its place
    DROPPED_PRESENT = "dropped_present"  # a letter that has no place yet is missing
    REPEATED_POSITION = "repeated_position"  # a letter of the secret, where it is known not to be
    REPEATED_GUESS = "repeated_guess"
    MISSED_SURE_WIN = "missed_sure_win"  # one candidate was left, and this is not it
    HOPELESS_LAST_GUESS = "hopeless_last_guess"  # the last guess breaks a clue, so cannot win


def clue_faults(board: Board, word: str) -> tuple[str, ...]:
    """The names of a guess's faults, in the order of `ClueFault`.

    A word has none of the first four exactly when it fits every clue.
    """
    clues = board.clues
    breaches = list(clues.breaches(word))
    too_many = {breach.letter for breach in breaches if breach.clue is Clue.AT_MOST}
    yellows = {
        (position, row.word[position])
        for row in board.rows
        for position, mark in enumerate(row.feedback)
        if mark == PRESENT
    }
    # Copies in green places are set aside on both sides, so that one slip is not two faults.
    greens = [letter for _, letter in clues.correct]
    loose = [letter for tile, letter in enumerate(word) if (tile, letter) not in clues.correct]
    candidates = board.candidates().words
    found = {
        ClueFault.REUSED_ABSENT: bool(too_many),
        ClueFault.DROPPED_CORRECT: any(breach.clue is Clue.CORRECT for breach in breaches),
        ClueFault.DROPPED_PRESENT: any(
            loose.count(letter) < count - greens.count(letter)
            for letter, count in clues.at_least.items()
        ),
        # A spare copy that came back grey rules its place out too, just as a yellow does.
        ClueFault.REPEATED_POSITION: any(
            clue is Clue.NOT_HERE and ((position, letter) in yellows or letter not in too_many)
            for clue, letter, position in breaches
        ),
        ClueFault.REPEATED_GUESS: any(row.word == word for row in board.rows),
        ClueFault.MISSED_SURE_WIN: len(candidates) == 1 and word != candidates[0],
        ClueFault.HOPELESS_LAST_GUESS: board.guesses_left == 1 and bool(breaches),
    }
    return tuple(fault.value for fault, holds in found.items() if holds)
