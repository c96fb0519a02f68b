"""Preference pairs: one prompt, and two replies that the engine ranks by loss."""

import random
from collections.abc import Iterator
from typing import Any

from sixtries.engine import Engine
from sixtries.game.feedback import Row, score
from sixtries.models.chat_format import chat_tools, chat_turn
from sixtries.players.presets import ModelPlayer
from sixtries.players.teacher import Turn, slip
from sixtries.review.grades import Decision, weigh
from sixtries.training.lessons import Lesson, staged_calls


def pairs_of(
    lesson: Lesson,
    player: ModelPlayer,
    reasoned: bool,
    min_gap: float,
    effort: float,
    chance: random.Random,
) -> Iterator[dict[str, Any]]:
    """For each position, the best move over one that loses `min_gap` guesses or more."""
    calls = staged_calls(lesson, player, reasoned)
    engine = Engine(lesson.turns[0].board.rules, effort=effort)
    for number, turn in enumerate(lesson.turns):
        decisions = (weigh(engine, turn.board, word) for word in _rivals(engine, turn, chance))
        worse: Decision | None = next((each for each in decisions if each.loss >= min_gap), None)
        if worse is None:
            continue
        # The last call of a turn is the one that guesses: an agent reads the board before it.
        call = [call for call in calls if call.turn == number][-1]
        pair: dict[str, Any] = {"prompt": [chat_turn(message) for message in call.prompt]}
        for side, word in (("chosen", worse.best.word), ("rejected", worse.played.word)):
            row = Row(word, score(word, lesson.secret))
            pair[side] = [chat_turn(player.demonstrate(turn.board, row, reasoned)[0].as_message())]
        yield (
            pair
            | ({"tools": chat_tools(call.tools)} if call.tools else {})
            | {
                "rows": [list(row) for row in turn.board.rows],
                "chosen_guess": worse.best.word,
                "rejected_guess": worse.played.word,
                "loss": worse.loss,
                "exact": worse.best.exact and worse.played.exact,
            }
        )


def _rivals(engine: Engine, turn: Turn, chance: random.Random) -> list[str]:
    """The move that was played, one that fits the clues, and one that forgets a row."""
    board = turn.board
    if not board.rows:  # an opener that no book holds can take minutes to value
        valued = list(engine.book.openers) if engine.book and engine.book.best else []
        return [turn.row.word] * (turn.row.word in valued) + chance.sample(valued, bool(valued))
    words = [turn.row.word, chance.choice(board.candidates().words), slip(board, chance)]
    return [word for word in words if word]
