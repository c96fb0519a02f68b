"""Players with no model: a person, and baselines, which unlike a model know the answer list."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from sixtries.engine import Engine, engine_for
from sixtries.engine.threads import after_fork
from sixtries.game.board import Board
from sixtries.game.draws import draw
from sixtries.game.feedback import score
from sixtries.game.rules import Rejection, RejectionKind
from sixtries.game.tasks import likeliest
from sixtries.players.protocol import PlayerInfo, RefereedGame

SAMPLE = 150  # words that are tried against each other for a second choice
Ask = Callable[[Board, Rejection | None], str | None]


@cache
def _thread() -> ThreadPoolExecutor:
    # One is enough: a search uses all cores, and games that share a position then share its result.
    return ThreadPoolExecutor(1, "sixtries-advice")


after_fork(_thread.cache_clear)  # the child has the pool, but not its thread


async def advice(board: Board, ask: Callable[[Engine, Board], str]) -> str:
    """Ask the engine for a word, unless the rules leave no choice."""
    solution = board.rules.solution(board)
    if solution is not None:
        return solution
    engine = engine_for(board.rules)
    try:
        return await asyncio.wrap_future(_thread().submit(ask, engine, board))
    finally:
        engine.stop()  # if we were cancelled, the search ends too


class Baseline:
    def __init__(self, name: str, choose: Callable[[RefereedGame, Board], Awaitable[str]]) -> None:
        self.info = PlayerInfo(name=name, uses_model=False)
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
        if fitting := [word for word in board.fitting(pool) if word not in refused]:
            sample = likeliest(fitting, lexicon, SAMPLE)
            weights = dict(zip(sample, lexicon.weights_of(sample), strict=True))
            return max(sample, key=lambda word: _won_soon(word, weights))
    return None


def _won_soon(word: str, weights: Mapping[str, int]) -> int:
    """Add the weight that a guess wins at once to the most that is won within two guesses."""
    heaviest: dict[str, int] = {}
    for other, weight in weights.items():  # the likeliest come first
        heaviest.setdefault(score(word, other), weight)
    return weights[word] + sum(heaviest.values())


async def any_candidate(game: RefereedGame, board: Board) -> str:
    return draw(board.candidates().words, board.rules.lexicon, game.random)


async def most_informative(game: RefereedGame, board: Board) -> str:
    return await advice(board, lambda engine, asked: engine.entropy_guess(asked))


async def best(game: RefereedGame, board: Board) -> str:
    return await advice(board, Engine.best_guess)


_CHOOSERS = {"random": any_candidate, "entropy": most_informative, "optimal": best}
BASELINES = {name: Baseline(name, choose) for name, choose in _CHOOSERS.items()}


class Human:
    """`ask` shows the board and returns a guess, or None to give up or when the game is over."""

    info = PlayerInfo(name="human", uses_model=False)

    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    async def play(self, game: RefereedGame) -> None:
        rejection = None
        while (word := self._ask(await game.board(), rejection)) is not None:
            result = await game.guess(word)
            rejection = result if isinstance(result, Rejection) else None
        if not (await game.board()).over:
            game.resign()
