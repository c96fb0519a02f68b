"""Players with no model, to measure models against. Unlike a model they know the answer list."""

from collections.abc import Awaitable, Callable, Container

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.feedback import score
from sixtries.game.rules import Rejection, RejectionKind
from sixtries.players.advice import advice
from sixtries.players.protocol import RefereedGame
from sixtries.sampling import spread

SAMPLE = 150  # words that are tried against each other for a second choice


class Baseline:
    uses_model = False

    def __init__(self, name: str, choose: Callable[[RefereedGame, Board], Awaitable[str]]) -> None:
        self.name = name
        self._choose = choose

    async def play(self, game: RefereedGame) -> None:
        refused: dict[str, RejectionKind] = {}  # a web page has a word list of its own
        while not (board := await game.board()).over:
            if (word := await self._next(game, board, refused)) is None:
                game.resign()
                return
            if isinstance(result := await game.guess(word), Rejection):
                refused[word] = result.kind

    async def _next(
        self, game: RefereedGame, board: Board, refused: dict[str, RejectionKind]
    ) -> str | None:
        known = all(row.word in board.rules.lexicon.accepted for row in board.rows)
        stricter = RejectionKind.BREAKS_HARD_MODE in refused.values()
        if known and not stricter and board.candidates().words:
            word = await self._choose(game, board)
            if word not in refused:
                return word
        return second_choice(board, refused)


def second_choice(board: Board, refused: Container[str]) -> str | None:
    """A word that fits the clues and tells the others apart well, or None if none is left."""
    lexicon = board.rules.lexicon
    for pool in (lexicon.answers, lexicon.common, lexicon.guesses):
        if fitting := [word for word in board.clues.fitting(pool) if word not in refused]:
            sample = spread(tuple(fitting), SAMPLE)
            return max(sample, key=lambda word: len({score(word, other) for other in sample}))
    return None


async def any_candidate(game: RefereedGame, board: Board) -> str:
    return game.random.choice(board.candidates().words)


async def most_informative(game: RefereedGame, board: Board) -> str:
    return await advice(board, Engine.entropy_guess)


async def best(game: RefereedGame, board: Board) -> str:
    return await advice(board, Engine.best_guess)


BASELINES = {
    name: Baseline(name, choose)
    for name, choose in {
        "random": any_candidate,
        "entropy": most_informative,
        "optimal": best,
    }.items()
}
