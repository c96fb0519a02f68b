"""One game with its secret. It needs no event loop."""

from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection, Rules


class GameOverError(RuntimeError):
    """A move was made after the end. The outcome stands."""


class Wordle:
    """A single-use game. `seed` fixes what its rules leave to chance, such as lies.

    >>> game = Wordle("abide")
    >>> print(game.guess("SPEED"))
    speed:aapap
    >>> print(game.guess("zzzzz"))
    ZZZZZ was rejected: Not in word list
    """

    def __init__(self, secret: str, rules: Rules | None = None, seed: int = 0) -> None:
        self.rules = rules or Rules()
        self.board = Board(self.rules)
        self.over = False
        self._secret = self.rules.alphabet.fold(secret)
        self._seed = seed
        if self._secret not in self.rules.lexicon.accepted:
            refusal = self.board.refusal(self._secret)
            raise InputError(f"the secret could never be guessed: {refusal}")

    def guess(self, word: str) -> Row | Rejection:
        if self.over:
            raise GameOverError("the game is over")
        rules = self.rules
        if word not in rules.lexicon.accepted:
            word = rules.alphabet.fold(word)
        refusal = rules.refusal(self.board, word)
        if refusal:
            return refusal
        row = rules.row(self.board, word, self._secret, self._seed)
        self.board = self.board.after(row)
        self.over = rules.wins(row) or len(self.board.rows) == rules.max_guesses
        return row
