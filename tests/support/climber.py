"""A scripted player for a whole suite, which knows only what each prompt shows and the riddles."""

import re
from functools import cache

from sixtries import Board, Row, ScriptedModel, tasks, variant
from sixtries.game.ladder import RUNG_NAMES
from sixtries.game.variants import LYING
from sixtries.models.protocol import Reply, Usage
from tests.support.stand_in import Say

TOKENS_IN = 300


@cache
def _riddles():
    return {tuple(map(tuple, task.given)): task for task in tasks("riddles")}


def _move(system, turn, rungs):
    """Give a word and the tokens that it took. Those grow with the rung."""
    rows = tuple((word.lower(), marks) for word, marks in re.findall(r"(\w+) -> ([cpa]+)", turn))
    if rows in _riddles():
        riddle = _riddles()[rows]
        rung = RUNG_NAMES.index(riddle.kind.theme) + 1
        return riddle.secret if rung <= rungs else rows[0][0], 1000 * rung
    rules = variant(LYING).rules if re.search(r"\blies?\b", system) else variant().rules
    words = Board(rules, tuple(Row(*row) for row in rows)).candidates().words
    return words[len(words) // 2] if rows else "crane", 100


def climber(rungs, name="climber"):
    """A model that solves so many rungs, plays words that fit, and bills a dollar a million."""

    def reply(request):
        word, tokens = _move(request.messages[0].text, request.messages[-1].text, rungs)
        return Reply(f"ANSWER: {word}", usage=Usage(TOKENS_IN, tokens, (TOKENS_IN + tokens) / 1e6))

    return ScriptedModel(reply, name)


def served_climber(rungs):
    """The same player as a stand-in's script."""

    def reply(body):
        first, *_, last = (str(message["content"]) for message in body["messages"])
        word, tokens = _move(first, last, rungs)
        return Say(f"ANSWER: {word}", tokens=(TOKENS_IN, tokens))

    return reply
