"""The review that the practice page shows after a game."""

from dataclasses import replace
from typing import Any

from sixtries.engine import DEFAULT_EFFORT, engine_for
from sixtries.game.board import Board
from sixtries.game.rules import Mode, Rules
from sixtries.review.alternatives import WORDS_KEPT
from sixtries.review.analysis import reviewed
from sixtries.review.familiar import moves_as_json, substitutes_in
from sixtries.review.grades import LABEL_FROM


class PageReviewer:
    """Grades finished games of these rules, from any thread, until it is closed."""

    def __init__(self, rules: Rules, effort: float = DEFAULT_EFFORT) -> None:
        # A visitor can turn on hard mode, but not under lies.
        modes = {rules.mode, Mode.HARD} if rules.is_plain else {rules.mode}
        self._engines = {
            mode: engine_for(replace(rules, mode=mode), effort=effort) for mode in modes
        }

    def __call__(self, board: Board, secret: str, given: int = 0) -> dict[str, Any]:
        """The JSON of `sixtries review`, with each row's lies and, where few, each move's words."""
        engine = self._engines[board.rules.mode]
        game = reviewed(engine, board, secret, given)
        moves = moves_as_json(game, substitutes_in(engine, board, game))
        for number, move in enumerate(game.moves):
            words = replace(board, rows=board.rows[: given + number]).candidates().words
            moves[number] |= {"words": words if len(words) <= WORDS_KEPT else (), "won": move.won}
        totals = {"outcome": board.outcome, "score": game.score, **game.totals()}
        lied = [board.rules.false_tiles(row, secret) for row in board.rows]
        return totals | {"moves": moves, "lied": lied, "label_from": LABEL_FROM}

    def close(self) -> None:
        """End the searches that are under way: their callers get `SearchStoppedError`."""
        for engine in self._engines.values():
            engine.stop()
