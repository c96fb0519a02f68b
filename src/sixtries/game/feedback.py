"""The colours that a guess gets."""

from typing import NamedTuple

CORRECT, PRESENT, ABSENT = "c", "p", "a"


class Row(NamedTuple):
    """An accepted guess with its feedback, written `crane:apaac`."""

    word: str
    feedback: str

    @property
    def won(self) -> bool:
        return not self.feedback.strip(CORRECT)

    def __str__(self) -> str:
        return f"{self.word}:{self.feedback}"


class FalseGreens(Row):
    """A wrong guess that lies have coloured all green. It is not equal to the row of a win."""

    __slots__ = ()

    @property
    def won(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FalseGreens) and self.word == other.word

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.word)


def not_winning(row: Row) -> Row:
    """The row of a guess that is known not to be the secret."""
    return FalseGreens(*row) if row.won else row


def score(guess: str, secret: str) -> str:
    """The feedback for a guess: `c` (correct), `p` (present) or `a` (absent) for each letter.

    Greens are matched first. Each remaining letter of the secret then makes at most one yellow,
    left to right. Case does not matter.

    >>> score("speed", "abide")
    'aapap'
    """
    guess, secret = guess.lower(), secret.lower()
    if len(guess) != len(secret):
        raise ValueError(f"the guess has {len(guess)} letters and the secret {len(secret)}")
    feedback = ""
    unmatched = None  # the secret's letters that are not green; most guesses never need them
    for position, letter in enumerate(guess):
        if letter not in secret:
            feedback += ABSENT
        elif letter == secret[position]:
            feedback += CORRECT
        else:
            if unmatched is None:
                unmatched = [each for place, each in enumerate(secret) if each != guess[place]]
            if letter in unmatched:
                unmatched.remove(letter)
                feedback += PRESENT
            else:
                feedback += ABSENT
    return feedback
