"""From lessons to a JSON Lines file, each line labelled with where it came from."""

import json
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sixtries.errors import InputError, check_at_least
from sixtries.lab.output import replacing
from sixtries.players.presets import ModelPlayer
from sixtries.players.teacher import held_out
from sixtries.sampling import derive_seed
from sixtries.training.conversations import conversations_of
from sixtries.training.lessons import Lesson, recorded_calls, staged_calls, who_reasons
from sixtries.training.preferences import pairs_of

Lines = Callable[[Lesson, random.Random], Iterator[dict[str, Any]]]


@dataclass
class Written:
    out: str
    lines: int = 0
    games: int = 0
    won: int = 0
    test_words_guessed: int = 0  # how often a test answer was played, though never as the secret


def write_conversations(
    lessons: Iterable[Lesson],
    player: ModelPlayer,
    out: Path,
    *,
    reasoned: bool = True,
    opener_share: float = 1.0,
    seed: int = 0,
) -> Written:
    if not 0 <= opener_share <= 1:
        raise InputError(f"opener-share must be from 0 to 1, not {opener_share}")

    def lines(lesson: Lesson, chance: random.Random) -> Iterator[dict[str, Any]]:
        calls = recorded_calls(lesson) if lesson.record else staged_calls(lesson, player, reasoned)
        labels = _labels(lesson, player, reasoned)
        return (each.to_json() | labels for each in conversations_of(calls, opener_share, chance))

    return _write(lessons, lines, out, seed)


def write_preferences(
    lessons: Iterable[Lesson],
    player: ModelPlayer,
    out: Path,
    *,
    reasoned: bool = True,
    min_gap: float,
    effort: float,
    seed: int = 0,
) -> Written:
    check_at_least(0.001, min_gap=min_gap)

    def lines(lesson: Lesson, chance: random.Random) -> Iterator[dict[str, Any]]:
        labels = _labels(lesson, player, reasoned)
        return (
            each | labels for each in pairs_of(lesson, player, reasoned, min_gap, effort, chance)
        )

    return _write(lessons, lines, out, seed)


def _labels(lesson: Lesson, player: ModelPlayer, reasoned: bool) -> dict[str, str]:
    return {
        "task": lesson.task,
        "secret": lesson.secret,
        "source": lesson.source,
        "player": lesson.record.entry.partition("@")[0] if lesson.record else player.label,
        "reasoning": who_reasons(lesson, player, reasoned),
    }


def _write(lessons: Iterable[Lesson], lines: Lines, out: Path, seed: int) -> Written:
    done = Written(str(out))
    with replacing(out) as file:
        for lesson in lessons:
            for line in lines(lesson, random.Random(derive_seed(seed, "lines", done.games))):
                file.write(json.dumps(line, ensure_ascii=False) + "\n")
                done.lines += 1
            lexicon = lesson.turns[0].board.rules.lexicon
            guessed = [turn.row.word for turn in lesson.turns if turn.row.word in held_out(lexicon)]
            done.test_words_guessed += sum(word in lexicon.answers for word in guessed)
            done.games += 1
            done.won += lesson.turns[-1].row.won
        if not done.lines:
            raise InputError("these games hold nothing to learn from: ask for more --games")
    return done
