"""Where lessons come from: a teacher, or the best games of a run. No secret is a test word."""

import logging
import random
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from sixtries.errors import InputError
from sixtries.game.board import Board, Outcome
from sixtries.game.tasks import Task, tasks, tasks_for
from sixtries.game.variants import Variant
from sixtries.game.wordfile import read_words
from sixtries.players.teacher import Kind, Teacher, Turn, held_out
from sixtries.review.archive import Played, games_of, matching, open_sources
from sixtries.review.grades import Label
from sixtries.sampling import derive_seed
from sixtries.training.lessons import Lesson


def training_tasks(of: Variant, secrets: Path | None = None) -> list[Task]:
    """The train pool, or the words of a file."""
    if secrets is None:
        return tasks("train-full", of)

    def objection(word: str) -> str:
        if word not in of.rules.lexicon.accepted:
            return "is not an accepted guess: remove it, or add it with --answers"
        return "is kept for the test pool: remove it" * (word in held_out(of.rules.lexicon))

    return tasks_for(read_words(secrets, of.rules.length, objection), of)


def taught(teacher: Teacher, pool: Sequence[Task], games: int, seed: int) -> Iterator[Lesson]:
    """Every secret comes once before any comes again."""
    known = [task.secret for task in pool]
    rounds = (random.Random(derive_seed(seed, n)).sample(pool, len(pool)) for n in count())
    for number, task in enumerate(islice((task for each in rounds for task in each), games)):
        chance = random.Random(derive_seed(seed, "game", number))
        turns = teacher.play(task.variant.rules, task.secret, known, chance)
        yield Lesson(task.id, task.secret, f"teacher:{teacher.method}", turns)


def best_of(run: Path, entry: str | None, games: int | None, own_words: bool) -> list[Lesson]:
    """The games that were won on train words: least loss first, or if ungraded fewest guesses."""
    (source,) = open_sources([run])
    entries = matching(list(source.entries), entry)
    won = [
        game
        for game in games_of([source])
        if game.record.outcome is Outcome.WON and game.record.entry in entries
    ]
    lexicons = {name: source.folder.rules(name).lexicon for name in source.folder.manifest.variants}
    usable = [g for g in won if g.record.secret not in held_out(lexicons[g.record.variant])]
    if not usable:
        raise InputError(f"{run} has no win on a train word: run eval with --split train-full")
    if skipped := len(won) - len(usable):
        logging.getLogger("sixtries").warning("wins on test words are left out: %d", skipped)
    graded = all(game.graded for game in usable)
    usable.sort(
        key=lambda game: (
            game.graded.game.loss if graded and game.graded else 0,
            game.card.score,
            game.card.failed,
            game.record.key,
        )
    )
    return [_lesson(game, own_words) for game in usable[:games]]


def _lesson(game: Played, own_words: bool) -> Lesson:
    record, rules = game.record, game.board().rules
    labels = [move.label for move in game.graded.game.moves] if game.graded else []
    bad = {number for number, label in enumerate(labels) if label in (Label.MISTAKE, Label.BLUNDER)}
    turns = [
        Turn(Board(rules, record.rows[:number]), row, Kind.BAD if number in bad else Kind.CHOSEN)
        for number, row in enumerate(record.rows)
    ]
    kept = record if own_words and record.replies else None
    return Lesson(record.task, record.secret, record.entry, turns, kept)
