"""The rows of a riddle: random words, each with its lies, that only the secret fits.

Runs and datasets name riddles by seed, so nothing here may change what a seed gives.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count, islice

from sixtries.game.board import Board
from sixtries.game.feedback import FalseGreens, Row
from sixtries.game.ladder import Rung
from sixtries.game.lexicon import Lexicon
from sixtries.game.lies import lying_tiles
from sixtries.game.tasks import derive_seed, is_held_out
from sixtries.game.word_sets import WordIndex, WordSet

LAST_WORDS_TRIED = 30  # before the rows are begun again
ATTEMPTS_A_CHOICE = 4  # after so many attempts, each row has one more word to choose from


def riddle_rows(rung: Rung, secret: str, lies_seed: int, words_seed: int) -> tuple[Row, ...]:
    """Draw as many rows as the rung has. Up to the last of them, several accepted words fit.

    Their words are train answers. A secret with many near neighbours, such as CATCH, is seldom
    singled out by random words. So the longer it takes, the more words each row is chosen from.
    """
    rules = rung.rules
    pool = _row_words(rules.lexicon)
    words = (pool[derive_seed(words_seed, number) % len(pool)] for number in count())

    def next_rows(board: Board) -> Iterator[Row]:
        taken = {secret, *(row.word for row in board.rows)}
        rows = (rules.row(board, word, secret, lies_seed) for word in words if word not in taken)
        return (row for row in rows if not isinstance(row, FalseGreens))

    index, attempts = _index_of(rules.lexicon), 0
    while True:
        board, fitting = Board(rules), index.all
        while len(board.rows) < rung.rows - 1 and fitting.bit_count() > 1:
            choices = islice(next_rows(board), 1 + attempts // ATTEMPTS_A_CHOICE)
            leaves = {row: fitting & index.fitting_with_lies(row, rung.lies) for row in choices}
            row, fitting = min(leaves.items(), key=_badness)
            board = board.after(row)
        rivals = [word for word in index.words_in(fitting) if word != secret]
        for row in islice(next_rows(board), LAST_WORDS_TRIED if rivals else 0):
            if all(len(lying_tiles(row, word)) != rung.lies for word in rivals):
                return (*board.rows, row)
        attempts += 1


def _badness(choice: tuple[Row, WordSet]) -> tuple[bool, int]:
    """The best row before the last leaves the fewest words, but more than the secret."""
    left = choice[1].bit_count()
    return left == 1, left


@cache
def _row_words(lexicon: Lexicon) -> tuple[str, ...]:
    return tuple(word for word in lexicon.answers if not is_held_out(word))


@cache
def _index_of(lexicon: Lexicon) -> WordIndex:
    return WordIndex(lexicon.guesses)
