"""From lessons to JSON Lines of conversations or preference pairs, labelled by source."""

import json
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from sixtries.engine import Engine, engine_for
from sixtries.errors import InputError, check_at_least
from sixtries.game.tasks import derive_seed
from sixtries.models.local.chat_format import chat_tools, chat_turn
from sixtries.players.presets import ModelPlayer
from sixtries.players.teacher import Turn, held_out_answers, slip
from sixtries.records.outputs import replacing
from sixtries.review.grades import weigh_fairly
from sixtries.training.conversations import conversations_of
from sixtries.training.lessons import Lesson, calls_of, other_calls, who_reasons


@dataclass
class Written:
    out: str
    lines: int = 0
    games: int = 0
    won: int = 0
    test_words_guessed: int = 0  # a test answer can be a run's own opener, or one of `--openers`


@dataclass(frozen=True)
class Exporter:
    """Writes lessons in a player's prompts. If not `reasoned`, a reply holds its guess alone."""

    player: ModelPlayer
    reasoned: bool
    out: Path
    seed: int

    def conversations(self, lessons: Iterable[Lesson], opener_share: float) -> Written:
        if not 0 <= opener_share <= 1:
            raise InputError(f"opener-share must be from 0 to 1, not {opener_share}")

        def lines(lesson: Lesson, chance: random.Random) -> Iterator[dict[str, Any]]:
            calls = calls_of(lesson, self.player, self.reasoned)
            calls += other_calls(calls, lesson, self.player, self.reasoned)
            return (each.to_json() for each in conversations_of(calls, opener_share, chance))

        return self._write(lessons, lines)

    def preferences(self, lessons: Iterable[Lesson], min_gap: float, effort: float) -> Written:
        check_at_least(0.001, min_gap=min_gap)
        return self._write(lessons, partial(pairs_of, self.player, self.reasoned, min_gap, effort))

    def _write(self, lessons: Iterable[Lesson], lines: Callable[..., Iterator[Any]]) -> Written:
        done = Written(str(self.out))
        with replacing(self.out) as file:
            for lesson in lessons:
                labels = _labels(lesson, self.player, self.reasoned)
                chance = random.Random(derive_seed(self.seed, "lines", done.games))
                for line in lines(lesson, chance):
                    file.write(json.dumps(line | labels, ensure_ascii=False) + "\n")
                    done.lines += 1
                barred = held_out_answers(lesson.turns[0].board.rules.lexicon)
                done.test_words_guessed += sum(turn.row.word in barred for turn in lesson.turns)
                done.games += 1
                done.won += lesson.turns[-1].row.won
            if not done.lines:
                raise InputError("these games hold nothing to learn from: ask for more --games")
        return done


def _labels(lesson: Lesson, player: ModelPlayer, reasoned: bool) -> dict[str, str]:
    return {
        "task": lesson.task.id,
        "secret": lesson.task.secret,
        "source": lesson.source,
        "player": lesson.record.info.label if lesson.record else player.info.label,
        "reasoning": who_reasons(lesson, player, reasoned),
    }


def pairs_of(
    player: ModelPlayer,
    reasoned: bool,
    min_gap: float,
    effort: float,
    lesson: Lesson,
    chance: Random,
) -> Iterator[dict[str, Any]]:
    """For each position, the best move over one whose fair loss is `min_gap` guesses or more."""
    calls = calls_of(lesson, player, reasoned)
    for number, turn in enumerate(lesson.turns):
        if lesson.task.kind.is_graded:
            choice = _by_the_engine(turn, min_gap, effort, chance)
        else:
            choice = _over_a_near_miss(turn, min_gap)
        if choice is None:
            continue
        # The last call of a turn is the one that guesses: an agent reads the board before it.
        call = [call for call in calls if call.turn == number][-1]
        pair: dict[str, Any] = {"prompt": [chat_turn(message) for message in call.prompt]}
        for side, word in (("chosen", choice.chosen_guess), ("rejected", choice.rejected_guess)):
            row = turn.board.rules.row(turn.board, word, lesson.task.secret)
            pair[side] = [chat_turn(player.demonstrate(turn.board, row, reasoned)[0].as_message())]
        pair |= {"tools": chat_tools(call.tools)} if call.tools else {}
        yield pair | {"rows": [list(row) for row in turn.board.rows], **choice._asdict()}


class _Choice(NamedTuple):
    chosen_guess: str
    rejected_guess: str
    loss: float
    exact: bool


def _by_the_engine(turn: Turn, min_gap: float, effort: float, chance: Random) -> _Choice | None:
    engine = engine_for(turn.board.rules, effort=effort)
    barred = held_out_answers(engine.rules.lexicon)
    rivals = (word for word in _rivals(engine, turn, chance) if word not in barred)
    weighings = (weigh_fairly(engine, [(turn.board, word)])[0] for word in rivals)
    worse = next((each.own for each in weighings if each.fair.loss >= min_gap), None)
    if worse is None or worse.best.word in barred:
        return None
    exact = worse.best.exact and worse.played.exact
    return _Choice(worse.best.word, worse.played.word, worse.loss, exact)


def _over_a_near_miss(turn: Turn, min_gap: float) -> _Choice | None:
    """Set a riddle's word against the train word that fits most of its rows, and loses a guess."""
    if min_gap > 1:
        return None
    board, lexicon = turn.board, turn.board.rules.lexicon
    barred = {turn.row.word, *(row.word for row in board.rows), *held_out_answers(lexicon)}
    others = (word for word in lexicon.answers if word not in barred)
    nearest = min(others, key=lambda word: len(board.objections(word)))
    return _Choice(turn.row.word, nearest, loss=1.0, exact=True)


def _rivals(engine: Engine, turn: Turn, chance: Random) -> list[str]:
    """The move that was played, one that fits the clues, and one that forgets a row."""
    board = turn.board
    if not board.rows:  # an opener that no book holds can take minutes to value
        valued = list(engine.book.openers) if engine.book and engine.book.best else []
        if not valued:
            return []
        own = [turn.row.word] if turn.row.word in valued else []
        return own + chance.sample(valued, 1)
    words = [turn.row.word, chance.choice(board.candidates().words), slip(board, chance)]
    return [word for word in words if word]
