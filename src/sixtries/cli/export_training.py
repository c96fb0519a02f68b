"""`sixtries export conversations` and `preferences`: data to train on."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from cyclopts import Group, Parameter

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.cli.training_options import ANY_LEVEL, LevelOptions
from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import InputError, check_at_least
from sixtries.game.letters import fold
from sixtries.players.teacher import Method, Teacher
from sixtries.report.screen import Pulse, console, safe
from sixtries.review.figures import counted
from sixtries.review.grades import LABEL_FROM, Label
from sixtries.training.exporting import Written, write_conversations, write_preferences
from sixtries.training.lessons import Lesson
from sixtries.training.sources import best_of, taught, training_tasks

GAMES, SLIPS = 200, 0.15


@Parameter(name="*", group=Group("Games", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class GameOptions:
    games: int | None = None
    """How many: by default 200 of a teacher's, or all that a run won."""
    teacher: Method | None = None
    """The engine's best move (the default), the most informative, or any train word that fits."""
    openers: str | None = None
    """Words to open every game with, joined by commas; by default one of 100 good words."""
    slips: float | None = None
    """The chance of a bad move, which is played but not taught; by default 0.15."""
    secrets: Path | None = None
    """A file of secrets, in place of the train pool. Test words are refused."""
    run: Path | None = None
    """In place of a teacher, the games that this run won on train words, best first."""
    entry: str | None = None
    """Only this entry of the run. A unique part of its name is enough."""
    effort: float = DEFAULT_EFFORT
    """The engine's work on one position; by default 10."""
    seed: int = 0
    """Fixes every random choice; by default 0."""

    def lessons(self, rules: RuleOptions, own_words: bool) -> Iterable[Lesson]:
        check_at_least(1, games=self.games)
        if self.run is not None:
            of_teacher = [(name, self) for name in ("teacher", "openers", "slips", "secrets")]
            for name, options in [*of_teacher, *((each.name, rules) for each in fields(rules))]:
                if getattr(options, name) is not None:
                    raise InputError(f"the run's games are played: drop --{name.replace('_', '-')}")
            return best_of(self.run, self.entry, self.games, own_words)
        if self.entry is not None:
            raise InputError("--entry names an entry of a run: add --run")
        teacher = Teacher(
            self.teacher or Method.OPTIMAL,
            tuple(map(fold, (self.openers or "").replace(",", " ").split())),
            SLIPS if self.slips is None else self.slips,
            self.effort,
        )
        pool = training_tasks(rules.resolve(), self.secrets)
        return _with_progress(taught(teacher, pool, self.games or GAMES, self.seed))


ANY_GAMES = GameOptions()


def conversations(
    *,
    out: Path,
    level: LevelOptions = ANY_LEVEL,
    source: GameOptions = ANY_GAMES,
    rules: RuleOptions = NO_RULES,
    opener_share: float = 1.0,
    no_reasoning: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Supervised conversations in the chat messages format, in the prompts that eval uses.

    A model's games from --run keep their own prompts and words, unless a level is given.

    For example:
      sixtries export conversations --player chat --games 500 --out chat.jsonl
      sixtries export conversations --run runs/mini --games 50 --out best.jsonl

    Args:
        out: The JSON Lines file to write.
        opener_share: The share of the replies with fixed --openers to teach; by default all.
        no_reasoning: Replies hold the guess alone, and no generated reasoning.
    """
    player = level.resolve()
    lessons = source.lessons(rules, own_words=level == ANY_LEVEL and not no_reasoning)
    done = write_conversations(
        lessons, player, out, reasoned=not no_reasoning, opener_share=opener_share, seed=source.seed
    )
    _show(done, "conversation", as_json)


def preferences(
    *,
    out: Path,
    level: LevelOptions = ANY_LEVEL,
    source: GameOptions = ANY_GAMES,
    rules: RuleOptions = NO_RULES,
    min_gap: float = LABEL_FROM[Label.INACCURACY],
    no_reasoning: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Preference pairs, ranked by loss: in each position, the best move and a worse one.

    For example:
      sixtries export preferences --games 100 --out pairs.jsonl
      sixtries export preferences --run runs/mini --player chat --min-gap 0.4 --out pairs.jsonl

    Args:
        out: The JSON Lines file to write.
        min_gap: The guesses that the worse move must lose; by default 0.15.
        no_reasoning: Replies hold the guess alone, and no generated reasoning.
    """
    player = level.resolve()
    done = write_preferences(
        source.lessons(rules, own_words=False),
        player,
        out,
        reasoned=not no_reasoning,
        min_gap=min_gap,
        effort=source.effort,
        seed=source.seed,
    )
    _show(done, "pair", as_json)


def _with_progress(lessons: Iterable[Lesson]) -> Iterator[Lesson]:
    pulse = Pulse()
    for number, lesson in enumerate(lessons):
        if pulse.due():
            console(stderr=True).print(f"{counted(number, 'game')} written")
        yield lesson


def _show(done: Written, noun: str, as_json: bool) -> None:
    if as_json:
        print_json(asdict(done))
        return
    said = (
        f"Wrote {counted(done.lines, noun)} from {counted(done.games, 'game')} to {done.out}.\n"
        f"No secret is a test word; {counted(done.test_words_guessed, 'guess', 'guesses')} "
        f"{'is' if done.test_words_guessed == 1 else 'are'}."
    )
    console().print(safe(said), soft_wrap=True)
