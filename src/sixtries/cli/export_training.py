"""`sixtries export conversations` and `preferences`: data to train on."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, group, print_json
from sixtries.cli.train import ANY_LEVEL, TRAIN_POOL, LevelOptions, TrainingTasks
from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import InputError, check_at_least
from sixtries.formatting import counted
from sixtries.game.letters import fold
from sixtries.players.teacher import Method, Teacher
from sixtries.report.terminal.progress import Bar
from sixtries.report.terminal.screen import console, safe
from sixtries.review.grades import LABEL_FROM, Label
from sixtries.training.exporting import Exporter, Written
from sixtries.training.lessons import Lesson, best_of, taught

GAMES, SLIPS = 200, 0.15


@group("Games", 2)
@dataclass(frozen=True, kw_only=True)
class GameOptions:
    games: int | None = None
    """How many: by default 200 of a teacher's, or all that a run won."""
    teacher: Method | None = None
    """The engine's best move (the default), the most informative, or any train word that fits."""
    openers: str | None = None
    """Words to open every game with, joined by commas; by default one of 100 good words."""
    openers_until: int = 0
    """Drop the rest of the openers once at most so many training secrets fit; by default never."""
    replies: int = 1
    """With the fitting teacher, teach up to so many words in a position; by default 1."""
    slips: float | None = None
    """The chance of a bad move, which is played but not taught; by default 0.15."""
    run: Path | None = None
    """In place of a teacher, the games that this run won on train words, best first."""
    entry: str | None = None
    """Only this entry of the run. A unique part of its name is enough."""
    effort: float = DEFAULT_EFFORT
    """The engine's work on one position; by default 10."""
    seed: int = 0
    """Fixes every random choice; by default 0."""

    def lessons(
        self, chosen: TrainingTasks, rules: RuleOptions, own_words: bool
    ) -> Iterable[Lesson]:
        check_at_least(1, games=self.games)
        if self.run is not None:
            names = ("teacher", "openers", "openers_until", "replies", "slips")
            of_teacher = [(name, self) for name in names]
            for name, options in [
                *of_teacher,
                *((x.name, of) for of in (chosen, rules) for x in fields(of)),
            ]:
                if getattr(options, name) is not getattr(type(options), name):
                    raise InputError(f"the run's games are played: drop --{name.replace('_', '-')}")
            return best_of(self.run, self.entry, self.games, own_words, self.effort)
        if self.entry is not None:
            raise InputError("--entry names an entry of a run: add --run")
        games = self.games or GAMES
        pool = chosen.resolve(rules, games, self.seed)
        teacher = Teacher(
            self.teacher or Method.OPTIMAL,
            tuple(map(fold, (self.openers or "").replace(",", " ").split())),
            (SLIPS if pool[0].moves > 1 else 0.0) if self.slips is None else self.slips,
            self.effort,
            self.openers_until,
            self.replies,
        )
        return _with_progress(taught(teacher, pool, games, self.seed), games)


ANY_GAMES = GameOptions()


def conversations(
    *,
    out: Path,
    level: LevelOptions = ANY_LEVEL,
    source: GameOptions = ANY_GAMES,
    chosen: TrainingTasks = TRAIN_POOL,
    rules: RuleOptions = NO_RULES,
    opener_share: float = 1.0,
    no_reasoning: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Supervised conversations in the chat messages format, in the prompts that eval uses.

    A model's games from --run keep their own prompts and words, unless a level is given.

    For example:
      sixtries export conversations --player chat --games 500 --out chat.jsonl
      sixtries export conversations --run runs/luna --games 50 --out best.jsonl

    Args:
        out: The JSON Lines file to write.
        opener_share: The share of the replies with fixed --openers to teach; by default all.
        no_reasoning: Replies hold the guess alone, and no generated reasoning.
    """
    exporter = Exporter(level.resolve(), not no_reasoning, out, source.seed)
    lessons = source.lessons(chosen, rules, own_words=level == ANY_LEVEL and not no_reasoning)
    _show(exporter.conversations(lessons, opener_share), "conversation", as_json)


def preferences(
    *,
    out: Path,
    level: LevelOptions = ANY_LEVEL,
    source: GameOptions = ANY_GAMES,
    chosen: TrainingTasks = TRAIN_POOL,
    rules: RuleOptions = NO_RULES,
    min_gap: float = LABEL_FROM[Label.INACCURACY],
    no_reasoning: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Preference pairs, ranked by loss: in each position, the best move and a worse one.

    For example:
      sixtries export preferences --games 100 --out pairs.jsonl
      sixtries export preferences --run runs/luna --player chat --min-gap 0.4 --out pairs.jsonl

    Args:
        out: The JSON Lines file to write.
        min_gap: The guesses that the worse move must lose; by default 0.15.
        no_reasoning: Replies hold the guess alone, and no generated reasoning.
    """
    exporter = Exporter(level.resolve(), not no_reasoning, out, source.seed)
    lessons = source.lessons(chosen, rules, own_words=False)
    _show(exporter.preferences(lessons, min_gap, source.effort), "pair", as_json)


def _with_progress(lessons: Iterable[Lesson], total: int) -> Iterator[Lesson]:
    with Bar(console(stderr=True)) as bar:
        for number, lesson in enumerate(lessons):
            bar.show("writing", number, total)
            yield lesson


def _show(done: Written, noun: str, as_json: bool) -> None:
    if as_json:
        print_json(asdict(done))
        return
    said = f"Wrote {counted(done.lines, noun)} from {counted(done.games, 'game')} to {done.out}."
    console().print(safe(said), soft_wrap=True)
