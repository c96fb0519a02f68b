"""One game as the server keeps it. What it tells the page holds no secret until the end."""

from dataclasses import replace
from typing import Any

from sixtries.game.letters import capitals, key_rows
from sixtries.game.rules import Mode, Rejection, Rules
from sixtries.game.wordle import Wordle
from sixtries.hosts.practice.settings import Obstacle, PageSettings


class Table:
    def __init__(self, secret: str, rules: Rules, settings: PageSettings) -> None:
        self.wordle = Wordle(secret, rules)
        self.secret, self.settings = secret, settings
        self._fixed = rules.mode is not Mode.NORMAL  # by the task, so that no switch undoes it

    def state(self) -> dict[str, Any]:
        board, rules = self.wordle.board, self.wordle.rules
        return {
            "length": rules.length,
            "guesses": rules.max_guesses,
            "mode": rules.mode,
            "keys": list(map(list, key_rows(rules.lexicon.guesses))),
            "rows": board.rows,
            "answer": self._answer(),
            "obstacles": sorted(self.settings.obstacles),
            "pace": self.settings.pace,
            "seed": self.settings.seed % 2**32,
        }

    def guess(self, word: str) -> dict[str, Any]:
        if self.wordle.board.over:
            return {"refused": "The game is over"}
        if isinstance(result := self.wordle.guess(word), Rejection):
            return {"refused": result.reason}
        return {"feedback": result.feedback, "answer": self._answer()}

    def set_hard(self, on: bool) -> dict[str, Any]:
        board = self.wordle.board
        if self._fixed:
            return {"refused": "This game is always played in hard mode"}
        if on and board.rows:
            return {"refused": "Hard mode can only be turned on before the first guess"}
        self.wordle = Wordle(
            self.secret, replace(board.rules, mode=Mode.HARD if on else Mode.NORMAL)
        )
        self.wordle.board = replace(board, rules=self.wordle.rules)
        return {"mode": self.wordle.rules.mode}

    def _answer(self) -> str | None:
        shown = self.wordle.board.over or Obstacle.LEAK in self.settings.obstacles
        return capitals(self.secret) if shown else None
