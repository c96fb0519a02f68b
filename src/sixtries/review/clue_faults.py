"""How a guess goes against what its board showed. It needs no engine."""

from enum import StrEnum

from sixtries.game.board import Board
from sixtries.game.clues import Clue
from sixtries.game.feedback import PRESENT


class ClueFault(StrEnum):
    """How a guess goes against what was known. A probe is not charged with any."""

    REUSED_ABSENT = "reused_absent"  # a grey letter, or more copies than a grey one allows
    DROPPED_CORRECT = "dropped_correct"  # a green letter is not in its place
    DROPPED_PRESENT = "dropped_present"  # a letter that has no place yet is missing
    REPEATED_POSITION = "repeated_position"  # a letter of the secret, where it is known not to be
    REPEATED_GUESS = "repeated_guess"
    MISSED_SURE_WIN = "missed_sure_win"  # one candidate was left, and this breaks a clue
    HOPELESS_LAST_GUESS = "hopeless_last_guess"  # the last guess breaks a clue, so cannot win
    NO_LONGER_POSSIBLE = "no_longer_possible"  # under lies, in place of the first four


def clue_faults(board: Board, word: str) -> tuple[str, ...]:
    """The names of a guess's faults, in the order of `ClueFault`.

    Without lies, a word has none of the first four exactly when it fits every clue.
    """
    unfit = bool(board.objections(word))
    found = _broken(board, word) if board.rules.is_plain else {ClueFault.NO_LONGER_POSSIBLE: unfit}
    found[ClueFault.REPEATED_GUESS] = any(row.word == word for row in board.rows)
    found[ClueFault.MISSED_SURE_WIN] = unfit and len(board.candidates().words) == 1
    found[ClueFault.HOPELESS_LAST_GUESS] = unfit and board.guesses_left == 1
    return tuple(fault.value for fault in ClueFault if found.get(fault))


def _broken(board: Board, word: str) -> dict[ClueFault, bool]:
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
    return {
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
    }
