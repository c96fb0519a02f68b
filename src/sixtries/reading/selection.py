"""The options that choose rules and tasks, which mean the same in every command."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from sixtries.errors import InputError, check_at_least, warn
from sixtries.formatting import counted, in_series
from sixtries.game.lexicon import EVERYDAY
from sixtries.game.puzzles import read_puzzles
from sixtries.game.riddles import MAX_RIDDLES, RIDDLE_SPLITS, RIDDLES, Ladder
from sixtries.game.rules import Mode
from sixtries.game.splits import FULLER, POSITIONS, USUAL_POSITIONS, positions, tasks
from sixtries.game.tasks import Task, tasks_for
from sixtries.game.variants import DEFAULT, Variant
from sixtries.limits import check_at_most
from sixtries.reading.columns import Named
from sixtries.reading.variants import variant

DEFAULT_SPLIT = "test"


@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    variant: str | None = None
    """Wordle-v0, or that with -hardcore, -long, -long-hardcore or -lying."""
    length: int | None = None
    """Letters in a word, 4 to 11. From your own lists it picks the words of that length."""
    max_guesses: int | None = None
    """The guess limit."""
    mode: Mode | None = None
    """hard is the NYT rule; in strict a guess must fit all feedback."""
    lexicon: str | None = None
    """nyt, original, english, or everyday, in which rarer words are less likely."""
    answers: Path | None = None
    """Your own list of possible secrets."""
    guesses: Path | None = None
    """Your own list of accepted guesses. A model needs it if the answers are not English."""
    weights: Path | None = None
    """Your own secrets with how likely each is: a table of word and weight."""
    past: Path | None = None
    """A list of the answers that were already used, which are then less likely."""
    ignore_accents: bool = False
    """Take é for e and ç for c, as French and Portuguese games do."""
    keep_letters: str | None = None
    """Accented letters that stay letters of their own, such as ñ."""
    lies: int | None = None
    """So many tiles of each row show a wrong colour."""
    column: tuple[str, ...] = ()
    """Which column of your file is what, as ROLE=NAME: word=Lemma, or secret=Target. Repeatable."""

    def resolve(self, salt: str = "") -> Variant:
        """The one variant that these options name."""
        return variant(
            self.variant or DEFAULT,
            length=self.length,
            max_guesses=self.max_guesses,
            mode=self.mode,
            lexicon=self.lexicon,
            answers=self.answers,
            guesses=self.guesses,
            weights=self.weights,
            past=self.past,
            ignore_accents=self.ignore_accents,
            keep_letters=self.keep_letters or "",
            salt=salt,
            lies=self.lies,
            column=self.column,
        )

    def for_people(self) -> Self:
        """Give the options of a person's game: `everyday`, unless they name a variant or a list."""
        named = (self.variant, self.lexicon, self.answers, self.guesses, self.weights)
        if any(each is not None for each in named):
            return self
        return replace(self, lexicon=EVERYDAY)

    def variants(self, salt: str = "") -> list[Variant]:
        """The variants that the options name, which may be none. Python can give several."""
        changes_rules = bool(salt or self._rules_changed())
        named = listed(self.variant)
        if changes_rules and not named:
            named = [DEFAULT]
        found: dict[str, Variant] = {}
        for each in named:
            if not isinstance(each, Variant):
                each = replace(self, variant=each).resolve(salt)
            elif changes_rules:
                cure = "give the rule options to sixtries.variant"
                raise InputError(f"a Variant has its rules: {cure}")
            found[each.id] = each
        return list(found.values())

    def _rules_changed(self) -> list[str]:
        """Name the options that were given, and that change the rules of a variant."""
        given = (o.name for o in fields(RuleOptions) if getattr(self, o.name) is not o.default)
        return [name for name in given if name not in ("variant", "column")]

    def ladder(self, salt: str = "") -> Ladder:
        """Give the rungs that the length and the lies choose. Riddles take no other rule."""
        named = [each for each in listed(self.variant) if each != DEFAULT]
        if named and all(isinstance(each, Variant) for each in named):
            return Ladder.of(self.variants(salt))
        others = ["variant"] if named else []
        others += (name for name in self._rules_changed() if name not in ("length", "lies"))
        if others:
            flags = in_series([f"--{name.replace('_', '-')}" for name in others])
            cure = f"drop {flags}, and choose rungs with --length and --lies"
            raise InputError(f"riddles have rules of their own: {cure}")
        return Ladder.chosen(self.length, self.lies, salt)


@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    split: str | None = None
    """test (the default), train, test-full, train-full, all, gpt4-2023, puzzles,
    puzzles-train, positions-train, riddles or riddles-train."""
    secrets: Path | None = None
    """A file of your own secrets, in place of a split."""
    puzzles: Path | None = None
    """A file that sixtries puzzles wrote, in place of a split."""
    limit: int | None = None
    """Only the first so many tasks. Of a split that has no end, by default 200."""
    salt: str = ""
    """Reshuffle the secrets into a private set."""

    @property
    def split_played(self) -> str | None:
        """The split that the options choose, or None if they name the tasks."""
        if self.split or self.secrets is not None or self.puzzles is not None:
            return self.split or None
        return DEFAULT_SPLIT

    def selection(self, rules: RuleOptions) -> list[Task]:
        """The tasks before the limit is applied. A limit above their number is warned of."""
        check_at_least(1, limit=self.limit)
        split = self.split_played
        if split in RIDDLE_SPLITS and self.secrets is None and self.puzzles is None:
            return self._riddles(split, rules.ladder(self.salt))
        chosen = rules.variants(self.salt)
        if self.puzzles is not None:
            if split is not None or self.secrets is not None:
                raise InputError("--puzzles chooses the tasks: give no --split or --secrets")
            found = read_puzzles(self.puzzles, chosen)
        elif self.secrets is None and split == POSITIONS:
            found = positions(max(self.limit or 0, USUAL_POSITIONS), *chosen)
        elif self.secrets is None:
            found = tasks(split or DEFAULT_SPLIT, *chosen)
        elif split is not None:
            raise InputError("--split and --secrets both choose the tasks: give one")
        else:
            named = Named.of(rules.column)
            groups = [_own_tasks(self.secrets, each, named) for each in chosen or [variant()]]
            found = [each for same_secret in zip(*groups, strict=True) for each in same_secret]
        if self.limit and self.limit > len(found):
            self._warn_of_limit(len(found), chosen)
        return found

    def _riddles(self, split: str, ladder: Ladder) -> list[Task]:
        limit, size = self.limit or 0, ladder.size(split)
        check_at_most(MAX_RIDDLES, limit=limit)
        if limit > size and not ladder.is_endless(split):
            more = "--salt gives a private set without end"
            warn(f"--limit is {limit}, but split {split} has only {counted(size, 'task')}; {more}")
        elif limit > size and split == RIDDLES:
            warn(f"after the first {size:,} riddles, secrets come again with other rows")
        return ladder.tasks(split, max(limit, ladder.usual))

    def _warn_of_limit(self, count: int, variants: Sequence[Variant]) -> None:
        split = self.split_played
        if split:
            source = f"split {split} has"
        else:
            source = "the file has" if self.puzzles else "the secrets make"
        said = f"--limit is {self.limit}, but {source} only {counted(count, 'task')}"
        if split in FULLER:
            said += f"; --split {FULLER[split]} has {len(tasks(FULLER[split], *variants)):,}"
        warn(said)


def listed(given: Any) -> list[Any]:
    """The values of an option that a command can repeat. Python gives one, or a sequence."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _own_tasks(secrets: str | Path | Sequence[str], of: Variant, named: Named) -> list[Task]:
    def objection(word: str) -> str:
        if word in of.rules.lexicon.accepted:
            return ""
        return "is not an accepted guess, so nobody could win: remove it, or add it with --answers"

    if isinstance(secrets, str | Path):
        from sixtries.reading.words import read_words

        secrets = read_words(secrets, of.rules.length, objection, of.rules.alphabet, named)
    if not secrets:
        raise InputError("there are no secrets: give at least one")
    return tasks_for(secrets, of)
