"""One game with its secret. It needs no event loop."""

from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.letters import fold
from sixtries.game.rules import Rejection, Rules


class GameOverError(RuntimeError):
    """A move was made after the end. The outcome stands."""


class Wordle:
    """A single-use game.

    >>> game = Wordle("abide")
    >>> print(game.guess("SPEED"))
    speed:aapap
    >>> print(game.guess("zzzzz"))
    ZZZZZ was rejected: Not in word list
    """

    def __init__(self, secret: str, rules: Rules | None = None) -> None:
        self.rules = rules or Rules()
        self.board = Board(self.rules)
        self.over = False  # as the board has it, which takes longer to ask
        self._secret = fold(secret)
        if refusal := self.board.refusal(self._secret):
            raise InputError(f"the secret could never be guessed: {refusal}")

    def guess(self, word: str) -> Row | Rejection:
        if self.over:
            raise GameOverError("the game is over")
        word = fold(word)
        if refusal := self.board.refusal(word):
            return refusal
        row = Row(word, score(word, self._secret))
        self.board = board = self.board.after(row)
        self.over = word == self._secret or len(board.rows) == self.rules.max_guesses
        return row
