"""Level 1, the router. The model also picks the branch: guess, ask for the clues, or give up.

Code wrote the three branches, and still keeps the history and ends the game.
"""

import re
from dataclasses import replace

from sixtries.game.letters import Alphabet
from sixtries.game.rules import Rejection
from sixtries.models.protocol import Reply, Request
from sixtries.players.parsing import answer_lines, final_answer, read_guess, submit
from sixtries.players.prompting import Prompt, choices
from sixtries.players.protocol import RefereedGame, ToolUse
from sixtries.players.settings import Settings

SHOW_CLUES, GIVE_UP = "SHOW CLUES", "GIVE UP"
NO_SUMMARY = "These rows have no summary: work from the rows themselves."
_BRANCH = re.compile(
    rf"(?![-*•] )[\W_]*(?:(?:ANSWER|ACTION):\W*)?(?:I )?({SHOW_CLUES}|{GIVE_UP})[\W_]*"
)


class Router:
    def __init__(self, settings: Settings, prompt: Prompt) -> None:
        self._settings, self._prompt = settings, prompt
        self._rejections: list[Rejection] = []  # in this round
        self._clues = ""  # once asked for, in this round

    async def start(self, game: RefereedGame) -> Request:
        board, self._prompt = await game.board(), self._prompt.for_kind(game.kind)
        turn = self._prompt.turn(board, self._rejections)
        turn = replace(turn, text=f"{self._clues}\n\n{turn.text}".strip())
        words = choices(board, self._settings.assist)
        summary = (SHOW_CLUES,) if self._prompt.framing.takes_help else ()
        allowed = (*summary, *words, GIVE_UP) if words else ()
        self._asked = self._prompt.request([*self._prompt.opening(board), turn], board, allowed)
        return self._asked

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        decision = read_guess(self._asked, reply, _branch_or_answer, game.rules)
        if decision == GIVE_UP:
            game.resign()
            return None
        if decision == SHOW_CLUES:
            self._clues = NO_SUMMARY
            if self._prompt.framing.takes_help:
                self._clues = self._prompt.display.clues(await game.board())
            game.note(ToolUse("show_clues", "{}", self._clues))
        else:
            result = await submit(game, decision)
            if isinstance(result, Rejection):
                self._rejections.append(result)
            else:
                self._rejections, self._clues = [], ""
        return None if (await game.board()).over else await self.start(game)


def _branch_or_answer(reply: Reply, alphabet: Alphabet) -> str | Rejection:
    lines = answer_lines(reply)
    if lines and not reply.truncated:
        branch = _BRANCH.fullmatch(lines[-1].upper())
        if branch:
            return branch[1]
    return final_answer(reply, alphabet)
