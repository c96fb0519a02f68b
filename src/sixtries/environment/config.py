"""The one set of options that every adapter takes."""

import hashlib
import reprlib
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from sixtries.environment.catalogue import Catalogue, Variants
from sixtries.environment.episode import Episode
from sixtries.environment.rewards import check_reward
from sixtries.environment.wording import TOOL, Dialect, read_template
from sixtries.errors import InputError, check_at_least, unknown
from sixtries.game.endings import Limits
from sixtries.game.rules import REJECTION_LIMIT
from sixtries.game.tasks import Task
from sixtries.players.settings import PROMPT_VERSION
from sixtries.reading.selection import RuleOptions


@dataclass(frozen=True, kw_only=True)
class EpisodeOptions:
    reward: str = "win"
    """win (the default), efficiency or skill."""
    rejection_penalty: float = 0.0
    """What a rejected word costs. A forfeit pays it for every rejection that was allowed."""
    max_rejections: int = REJECTION_LIMIT
    """The rejection that forfeits a game; by default 10."""
    prompt: Path | None = None
    """A template of your own instructions, which can use {{ rules }} and {{ how_to_guess }}."""
    critique: bool = False
    """Review each game in plain sentences, in its last facts. The reward skill always does."""

    def __post_init__(self) -> None:
        check_reward(self.reward)
        for name, kind in (("max_rejections", int), ("rejection_penalty", int | float)):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, kind):
                wanted = "an integer" if kind is int else "a number"
                raise InputError(f"{name} must be {wanted}, not {reprlib.repr(value)}")
        if not isinstance(self.critique, bool):
            raise InputError(f"critique must be true or false, not {reprlib.repr(self.critique)}")
        check_at_least(0, rejection_penalty=self.rejection_penalty)
        Limits(self.max_rejections)


EPISODE_OPTIONS = tuple(each.name for each in fields(EpisodeOptions))
RULE_OPTIONS = tuple(each.name for each in fields(RuleOptions) if each.name != "variant")
OPTIONS = (*EPISODE_OPTIONS, *RULE_OPTIONS, "salt", "theme", "puzzles", "positions")


class EnvConfig:
    """It says which tasks there are, what their episodes pay, and what the model is told.

    `variant` is one variant or several. `options` are those of `EpisodeOptions`, the rule options,
    `salt`, and `Catalogue`'s `theme`, `puzzles` and `positions`. With no variant and no rule
    option, the tasks are of the four standard variants.
    `for_models` is false for an agent that picks from the word list, and so knows it.

    >>> config = EnvConfig(mode="hard", rejection_penalty=0.1)
    >>> config.episode(config.catalogue.split("train")[0]).guess("zzzzz").reward
    -0.1
    """

    def __init__(self, variant: Variants = (), *, for_models: bool = True, **options: Any) -> None:
        strange = options.keys() - OPTIONS
        if strange:
            raise unknown("option", min(strange), OPTIONS)
        self.options = EpisodeOptions(**{k: options[k] for k in EPISODE_OPTIONS if k in options})
        rules = {k: options[k] for k in RULE_OPTIONS if k in options}
        rules["variant"] = variant or None
        given, salt = RuleOptions(**rules), options.get("salt", "")
        self.catalogue = Catalogue(
            given.variants(salt),
            options.get("theme"),
            options.get("puzzles"),
            options.get("positions"),
            partial(given.ladder, salt),
        )
        if for_models:
            for each in self.catalogue.variants.values():
                each.check_fair_to_models()
        self.template = read_template(self.options.prompt)
        if self.options.prompt is not None:  # meet a misspelt name now, and not in a rollout
            for each in self.catalogue.variants.values():
                TOOL.prompt(each.rules, template=self.template)

    def own_prompt(self) -> dict[str, str]:
        """Return the setting by which a run knows a user's prompt, if there is one."""
        checksum = hashlib.sha256(self.template.encode()).hexdigest()[:16]
        return {} if self.options.prompt is None else {"instructions": checksum}

    def episode(self, task: Task, max_rejections: int | None = None) -> Episode:
        own = self.options
        limit = own.max_rejections if max_rejections is None else max_rejections
        return Episode(task, own.reward, limit, own.rejection_penalty, own.critique)

    def prompt(
        self,
        dialect: Dialect,
        task: Task,
        max_rejections: int | None = None,
        version: int = PROMPT_VERSION,
    ) -> str:
        """Return all that a model reads before its first guess."""
        instructions = self.instructions(dialect, task, max_rejections, version)
        return instructions + dialect.position(task.board, task.kind)

    def instructions(
        self,
        dialect: Dialect,
        task: Task,
        max_rejections: int | None = None,
        version: int = PROMPT_VERSION,
    ) -> str:
        """Return the prompt without the rows that the task begins with."""
        limit = max_rejections or self.options.max_rejections
        return dialect.prompt(task.variant.rules, limit, version, self.template, task.kind)
