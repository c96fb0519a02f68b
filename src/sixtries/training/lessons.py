"""Games to train on, from a teacher or a run, in a level's prompts. No secret is a test word."""

import asyncio
import random
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, takewhile
from pathlib import Path

from sixtries.engine import DEFAULT_EFFORT, engine_for
from sixtries.errors import InputError, warn
from sixtries.evaluation.referee import Referee
from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Limits
from sixtries.game.feedback import Row
from sixtries.game.notation import FeedbackFormat
from sixtries.game.puzzles import read_puzzles
from sixtries.game.riddles import MAX_RIDDLES, RIDDLES_TRAIN, Ladder
from sixtries.game.rules import Rejection, RejectionKind
from sixtries.game.splits import positions, tasks
from sixtries.game.tasks import Task, derive_seed, is_held_out, tasks_for
from sixtries.game.variants import Variant
from sixtries.limits import check_at_most
from sixtries.models.protocol import Message, Reply, Request, ToolSpec
from sixtries.players.presets import ModelPlayer
from sixtries.players.protocol import Player
from sixtries.players.settings import Assist
from sixtries.players.teacher import MoveKind, Teacher, Turn, held_out, held_out_answers
from sixtries.reading.columns import NO_NAMES, Named
from sixtries.reading.words import read_words
from sixtries.records.events import Event, Guessed, Rejected, by_step, exchanges
from sixtries.records.games import GameRecord
from sixtries.review.games import ReviewedGame, games_of, matching, open_runs
from sixtries.review.grades import Label, label_for, weigh_fairly
from sixtries.review.protocol_faults import failed_attempts, protocol_faults

NO_PICTURES = "training reads text, and no pictures: choose another --feedback"
TRIES = 10  # games played on one secret in search of one that guesses no test word


@dataclass(frozen=True)
class Lesson:
    """A game to learn from. `record` is set if a model's own words are to be kept.

    Its turns stop short of the game's end in a puzzle, and where a test word would come next.
    """

    task: Task
    source: str  # the teacher, or the entry of a run
    turns: Sequence[Turn]
    record: GameRecord | None = None


@dataclass(frozen=True)
class Call:
    """A model call, and the turn that it belongs to."""

    prompt: tuple[Message, ...]
    tools: tuple[ToolSpec, ...]
    reply: Reply
    turn: int
    kind: MoveKind
    opening: int  # how many of the prompt's messages come before the game: instructions, examples


class _Replay:
    """A lesson's game, which shows the colours that it showed then, lies and all."""

    def __init__(self, lesson: Lesson) -> None:
        self.rules = lesson.task.variant.rules
        self._board = lesson.task.board
        self._rows = {turn.board: turn.row for turn in lesson.turns}

    async def board(self) -> Board:
        return self._board

    async def guess(self, word: str) -> Row | Rejection:
        row = self._rows.get(self._board)
        if row is None or row.word != self.rules.alphabet.fold(word):
            return Rejection(RejectionKind.UNPARSABLE, word, "It is not the lesson's guess")
        self._board = self._board.after(row)
        return row


def trainable(player: Player) -> ModelPlayer:
    """Refuse a player whose prompts cannot be made here, or whose replies are not free."""
    if not isinstance(player, ModelPlayer) or player.info.explores:
        raise InputError("train at one of the levels chat, workflow, router, tools or agent")
    if Assist.CHOICES in player.info.assists:
        raise InputError("constrained decoding leaves no reply to learn: use --assist candidates")
    if player.info.settings.get("feedback") == FeedbackFormat.IMAGE:
        raise InputError(NO_PICTURES)
    if player.shots:
        raise InputError("shots stand in for training, and could hold a secret: drop them")
    return player


def calls_of(lesson: Lesson, player: ModelPlayer, reasoned: bool) -> list[Call]:
    """Those of its record, or else its moves played through the player's dialogue as by `eval`."""
    if lesson.record is not None:
        faulty = {fault.step for fault in protocol_faults(lesson.record)}
        return list(_calls(lesson.record.events, lesson.turns, faulty))
    script = [
        reply
        for turn in lesson.turns
        for reply in player.demonstrate(turn.board, turn.row, reasoned)
    ]

    async def ask(request: Request) -> tuple[Reply, float]:
        return script[request.step or 0], 0.0

    first = lesson.turns[0].board
    referee = Referee(_Replay(lesson), lesson.task, ask, Limits(1, len(script)), seed=0)
    verdict = asyncio.run(referee.run(player))
    if list(verdict.rows[len(first.rows) :]) != [turn.row for turn in lesson.turns]:
        misread = player.demonstrate(lesson.turns[0].board, lesson.turns[0].row, reasoned)[0].text
        raise InputError(
            f"{player.name} does not read its guess in a reply such as {misread[-60:]!r}: "
            "correct the prompt's reply block"
        )
    return list(_calls(verdict.events, lesson.turns))


def other_calls(
    calls: Sequence[Call], lesson: Lesson, player: ModelPlayer, reasoned: bool
) -> list[Call]:
    """The calls that guess, answered with each of the teacher's other words."""
    guessing = {call.turn: call for call in calls}  # the last: an agent reads the board before it
    return [
        replace(guessing[number], reply=player.demonstrate(turn.board, row, reasoned)[0])
        for number, turn in enumerate(lesson.turns)
        for row in (
            turn.board.rules.row(turn.board, word, lesson.task.secret) for word in turn.others
        )
    ]


def who_reasons(lesson: Lesson, player: ModelPlayer, reasoned: bool) -> str:
    """`model`, `none`, or `generated` if code wrote the reasoning from the true clues."""
    if lesson.record is not None:
        return "model"
    # A prompt's own reply block may leave the reasoning out.
    used = reasoned and any(
        player.demonstrate(turn.board, turn.row, True)
        != player.demonstrate(turn.board, turn.row, False)
        for turn in lesson.turns
    )
    return "generated" if used else "none"


def _calls(
    events: Sequence[Event], turns: Sequence[Turn], faulty: Container[int] = ()
) -> Iterator[Call]:
    """A call is as good as the guess that it makes, and bad if its step, from 1, is `faulty`.

    They end before a guess that the turns lack, and before a test word that was refused.
    """
    played, opening = 0, 0
    barred = held_out_answers(turns[0].board.rules.lexicon)
    steps = zip(exchanges(events), by_step(events), strict=True)
    for number, ((request, reply), step) in enumerate(steps, 1):
        if request.pictures:
            raise InputError(NO_PICTURES)
        guesses = sum(isinstance(each, Guessed) for each in step)
        refused = (each.rejection.read for each in step if isinstance(each, Rejected))
        if played + guesses > len(turns) or not barred.isdisjoint(refused):
            return
        kinds = [turn.kind for turn in turns[played : played + guesses]] or [MoveKind.CHOSEN]
        bad = number in faulty or MoveKind.BAD in kinds
        if number == 1:
            opening = _opening(request.messages, turns[0].board)
        kind = MoveKind.BAD if bad else kinds[0]
        yield Call(request.messages, request.tools, reply, played, kind, opening)
        played += guesses


def _opening(first_prompt: Sequence[Message], board: Board) -> int:
    """Where the game begins. `chat` shows the rows that are given as replies, after any example."""
    not_asked = [n for n, message in enumerate(first_prompt) if message.role != "user"]
    for row in reversed(board.rows):
        if not_asked and first_prompt[not_asked[-1]].text == board.rules.alphabet.capitals(
            row.word
        ):
            not_asked.pop()
    return not_asked[-1] + 1 if not_asked else 0


def before_a_test_word(turns: Sequence[Turn]) -> Sequence[Turn]:
    """The turns until the clues lead to a test word, which in its own game could be the win.

    An opener is played whatever the secret, so it tells of none.
    """
    barred = held_out_answers(turns[0].board.rules.lexicon)
    if any(row.word in barred for row in turns[0].board.rows[1:]):
        return []

    def is_clear(turn: Turn) -> bool:
        return turn.row.word not in barred or not turn.board.rows or turn.kind is MoveKind.FIXED

    return list(takewhile(is_clear, turns))


def training_tasks(of: Variant, secrets: Path | None = None, named: Named = NO_NAMES) -> list[Task]:
    """The train pool, or the words of a file."""
    if secrets is None:
        return tasks("train-full", of)

    def objection(word: str) -> str:
        if word not in of.rules.lexicon.accepted:
            return "is not an accepted guess: remove it, or add it with --answers"
        return "is kept for the test pool: remove it" if word in held_out(of.rules.lexicon) else ""

    return tasks_for(read_words(secrets, of.rules.length, objection, of.rules.alphabet, named), of)


def training_puzzles(variants: Sequence[Variant], file: Path | None = None) -> list[Task]:
    """The split puzzles-train, or the puzzles of a file; with no variants, under any."""
    found = read_puzzles(file, variants) if file else tasks("puzzles-train", *variants)
    if kept := [task.secret for task in found if is_held_out(task.secret)]:
        raise InputError(f"{file}: {kept[0]!r} is kept for the test pool: remove its puzzle")
    return found


def training_positions(of: Variant, count: int, seed: int = 0) -> list[Task]:
    """Draw so many of `positions-train`: its first, or with another seed others far along it."""
    return positions(count, of, first=derive_seed("positions", seed) >> 16 if seed else 0)


def training_riddles(ladder: Ladder, count: int, seed: int = 0) -> list[Task]:
    """Make so many of `riddles-train`: its first, or with another seed others far along it."""
    check_at_most(MAX_RIDDLES, games=count)
    return ladder.tasks(RIDDLES_TRAIN, count, derive_seed("riddles", seed) >> 16 if seed else 0)


def taught(teacher: Teacher, pool: Sequence[Task], games: int, seed: int) -> Iterator[Lesson]:
    """Every task comes once before any comes again."""
    known = [task.secret for task in pool]
    rounds = (random.Random(derive_seed(seed, n)).sample(pool, len(pool)) for n in count())
    for number, task in enumerate(islice((task for each in rounds for task in each), games)):
        chance = random.Random(derive_seed(seed, "game", number))
        for _ in range(TRIES if task.moves > 1 else 1):  # a lone move would be the same again
            played = teacher.play_task(task, known, chance)
            turns = before_a_test_word(played)
            if len(turns) == len(played):
                break
        if turns:
            yield Lesson(task, f"teacher:{teacher.method}", turns)


def best_of(
    run: Path, entry: str | None, games: int | None, own_words: bool, effort: float = DEFAULT_EFFORT
) -> list[Lesson]:
    """Its wins and solved puzzles on train words: least loss first, or else fewest guesses."""
    (opened,) = open_runs([run])
    entries = matching(list(opened.entries), entry)
    won = [
        game
        for game in games_of([opened])
        if (game.record.outcome is Outcome.WON or game.solved) and game.record.entry in entries
    ]
    usable = [g for g in won if g.record.secret not in held_out(g.record.rules.lexicon)]
    if not usable:
        raise InputError(f"{run} has no win on a train word: run eval with --split train-full")
    if skipped := len(won) - len(usable):
        warn(f"wins on test words are left out: {skipped}")
    graded = all(game.graded for game in usable)
    usable.sort(
        key=lambda game: (
            game.graded.game.loss if graded and game.graded else 0,
            len(game.record.guesses),
            failed_attempts(game.record),
            game.record.key,
        )
    )
    lessons = (_lesson(game, own_words, effort) for game in usable)
    return list(islice((each for each in lessons if each.turns), games))


def _lesson(game: ReviewedGame, own_words: bool, effort: float) -> Lesson:
    record, rules = game.record, game.record.rules
    turns = [Turn(Board(rules, record.rows[:n]), row) for n, row in enumerate(record.rows)]
    turns = list(before_a_test_word(turns[len(record.task.given) :]))
    if game.graded:
        labels = [move.label for move in game.graded.game.moves]
    elif not record.task.kind.is_graded:  # it was solved, which says all
        labels = [Label.BEST for _ in turns]
    else:  # a blunder is no better for never having been graded
        engine = engine_for(rules, effort=effort)
        weighings = weigh_fairly(engine, [(turn.board, turn.row.word) for turn in turns])
        labels = [label_for(each.fair.loss) for each in weighings]
    turns = [
        replace(turn, kind=MoveKind.BAD) if label in (Label.MISTAKE, Label.BLUNDER) else turn
        for turn, label in zip(turns, labels, strict=False)
    ]
    # What a model wrote of wrong colours does not go with the true ones.
    kept = record if own_words and record.replies and not record.misled else None
    return Lesson(record.task, record.entry, turns, kept)
