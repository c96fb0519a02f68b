"""Answers many small questions about boards in one call of the kernels, on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sixtries.engine.kernels import layout
from sixtries.engine.native import load_kernels
from sixtries.engine.position import vocabulary
from sixtries.engine.threads import Call
from sixtries.engine.values import Move
from sixtries.engine.workspace import (
    MAX_CANDIDATES,
    WORK_PER_EFFORT,
    Array,
    batch_workspace,
    bytes_needed,
    on_a_line,
)
from sixtries.game.feedback import ABSENT, CORRECT, Row
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Rules

MAX_TABLE_BYTES = 192 << 20  # the lists that are shipped need up to 155 MB, if every row is used
MOST_EFFORT = 0.04  # for one position. One that needs more is worth all threads, and the disk cache
MOST_PLACES = 3  # best moves; a position with more than two candidates has so many to choose from
THREAD_FOR = 4  # questions; fewer are answered before a thread would start


class Question(NamedTuple):
    rows: tuple[Row, ...]
    asked: str | int  # a guess to value, or how many best moves to find
    skipped_from: int | None = None  # candidates; a position of so many is not wanted


class AnswerTable:
    """The feedback of every guess on every answer. Its memory is paged in as its rows are used."""

    def __init__(self, lexicon: Lexicon) -> None:
        known = vocabulary(lexicon)
        answers = np.array([known.numbers[word] for word in lexicon.answers], np.int32)
        self.words: Array = np.concatenate([answers, np.delete(known.all, answers)])
        self.columns = {known.words[word]: n for n, word in enumerate(self.words.tolist())}
        self.filled = np.zeros(len(answers), np.int64)
        self._memory = np.empty(_table_bytes(lexicon) + 64, np.uint8)
        self.address = on_a_line(self._memory.ctypes.data)


def can_batch(lexicon: Lexicon) -> bool:
    return _table_bytes(lexicon) <= MAX_TABLE_BYTES and len(lexicon.answers) <= MAX_CANDIDATES


def answers_to(
    questions: Sequence[Question],
    rules: Rules,
    effort: float,
    threads: int,
    call: Call,
    meanwhile: Callable[[], None] = lambda: None,
) -> list[tuple[Move, ...] | None]:
    """Give the exact moves for each question, or None where it takes an ordinary search.

    That is so for a word that the rules refuse, a board that no answer fits, and a hard position.
    This thread does `meanwhile` once the others have begun, since Python cannot be shared out.
    """
    load_kernels(call.stopped)
    table = _table_of(rules.lexicon)
    numbers: list[int] = []
    starts = [_write(question, table, numbers) for question in questions]
    written = np.array(numbers, np.int64)
    # Shallow boards take longest, so they come first and the threads end together.
    asked = sorted((n for n in starts if n is not None), key=lambda n: numbers[n + layout.DEPTH])
    batch = written, np.array([0, len(asked), *asked], np.int64)
    work = min(effort, MOST_EFFORT) * WORK_PER_EFFORT

    def work_through() -> None:
        with batch_workspace(load_kernels(), rules, call) as space:
            any_left = True
            while any_left:
                call.check()  # and Python handles any Ctrl-C
                space.allow(work)
                any_left = space.answer(table.address, table.filled, rules.max_guesses, *batch)

    helpers = min(threads, len(asked) // THREAD_FOR) - 1
    with ThreadPoolExecutor(max(helpers, 1), "sixtries-search") as pool:
        others = [pool.submit(work_through) for _ in range(helpers)]
        try:
            meanwhile()
            work_through()
            for each in others:
                each.result()
        except BaseException:
            call.stop()
            raise
    call.check()
    found, words = written.tolist(), rules.lexicon.guesses
    return [
        None if start is None else _read(question, found, start, words)
        for question, start in zip(questions, starts, strict=True)
    ]


def _write(question: Question, table: AnswerTable, numbers: list[int]) -> int | None:
    """Add the question as `layout` has it, and say where it starts. Its words must be accepted."""
    rows, asked, skipped_from = question
    if isinstance(asked, str):
        if asked not in table.columns:
            return None
        guess, places = table.columns[asked], 0
    elif 1 <= asked <= MOST_PLACES:
        guess, places = 0, asked
    else:
        return None
    steps: list[int] = []
    for row in rows:
        if row.word not in table.columns or len(row.feedback) != len(row.word):
            return None
        steps += table.columns[row.word], _shared(row)
    start = len(numbers)
    numbers += 0, 0, len(rows), guess, places, skipped_from or 0
    numbers += *steps, *[0] * (2 * max(places, 1))
    return start


def _read(
    question: Question, numbers: list[int], start: int, words: Sequence[str]
) -> tuple[Move, ...] | None:
    size, out = numbers[start + layout.SIZE], start + layout.STEPS + 2 * len(question.rows)
    if not size:
        return None
    weight = numbers[start + layout.WEIGHT]
    if isinstance(question.asked, str):
        return (Move(question.asked, numbers[out], size, True, weight),)
    places = range(out, out + 2 * min(question.asked, size), 2)
    return tuple(Move(words[numbers[at + 1]], numbers[at], size, True, weight) for at in places)


@lru_cache(maxsize=4096)
def _shared(row: Row) -> int:
    """The features of the guess that the secret has, as bits: see `kernels.table`."""
    word, bits = row.word, 0
    found = [letter for letter, mark in zip(word, row.feedback, strict=True) if mark != ABSENT]
    for place, letter in enumerate(word):
        if row.feedback[place] == CORRECT:
            bits |= 1 << place
        if found.count(letter) > word.count(letter, 0, place):
            bits |= 1 << (len(word) + place)
    return bits


@lru_cache(maxsize=4)
def _table_of(lexicon: Lexicon) -> AnswerTable:
    table = AnswerTable(lexicon)
    with batch_workspace(load_kernels(), Rules(lexicon), Call(0)) as space:
        space.begin_table(table.address, table.words, len(lexicon.answers))
    return table


def _table_bytes(lexicon: Lexicon) -> int:
    return bytes_needed(lexicon, len(lexicon.answers), len(lexicon.guesses))
