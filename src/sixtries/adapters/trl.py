"""The environment for TRL's GRPOTrainer, as an `environment_factory` with its dataset."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, ClassVar

from sixtries.environment.catalogue import Variants
from sixtries.environment.config import EnvConfig
from sixtries.environment.course import Course
from sixtries.environment.episode import Episode
from sixtries.environment.reporting import final_facts
from sixtries.environment.searching import SHARED
from sixtries.environment.wording import OVER, TOOL
from sixtries.errors import InputError, needs_extra
from sixtries.game.deals import redeal
from sixtries.game.tasks import Task, can_redeal

with needs_extra("trl", "the TRL environment"):
    from datasets import Dataset

__all__ = ["WordleEnv", "dataset", "facts", "won"]


def dataset(split: str = "train-full", variants: Variants = (), **options: Any) -> Dataset:
    """A row for each task. The row fixes the secret, so all rollouts of a group play the same.

    Give it the same `options` as `WordleEnv`: those of `EnvConfig`, and `variant`, which takes
    the place of `variants`.
    """
    variant = options.pop("variant", None)
    config = EnvConfig(variant or variants, **options)
    course = config.catalogue.course(split)
    return Dataset.from_list(
        [
            {"prompt": [{"role": "user", "content": prompt}]}
            | spec
            | {"max_rejections": config.options.max_rejections}
            for spec, prompt in _specs_and_prompts(config, course)
        ]
    )


def _specs_and_prompts(config: EnvConfig, course: Course) -> Iterator[tuple[dict[str, Any], str]]:
    """Leave it to `reset` to add the rows that are drawn: a task's own, or a group's opener."""
    for number, spec in enumerate(course.specs()):
        outline = course.outline(number)
        if outline is not None:
            yield spec, config.instructions(TOOL, outline)
        elif can_redeal(course[number]):
            yield spec, config.instructions(TOOL, course[number])
        else:
            yield spec, config.prompt(TOOL, course[number])


class WordleEnv:
    """TRL passes no arguments: choose them with `partial(WordleEnv, reward="efficiency")`.

    With no dataset, every instance plays the tasks of `split` in the same order. So a group shares
    its secret, but so does the whole batch.
    """

    episode: Episode
    _latest: ClassVar[Task | None] = None  # the last that any instance dealt anew

    def __init__(
        self,
        reward: str = "win",
        variant: Variants = (),
        *,
        split: str = "train-full",
        **options: Any,
    ) -> None:
        self._config, self._split = EnvConfig(variant, reward=reward, **options), split
        self._own_tasks: Iterator[Task] | None = None
        self._deals = 0

    def reset(self, **row: Any) -> str | None:
        """Begin the row's task, or with no such row the next. Give TRL what the prompt lacks."""
        config = self._config
        if not row.keys() & {"id", "env_id", "variant", "seed"}:
            if self._own_tasks is None:
                self._own_tasks = map(config.catalogue.course(self._split).task, count())
            self.episode = config.episode(self._deal(next(self._own_tasks)))
            return config.prompt(TOOL, self.episode.task)
        if row.get("max_rejections") not in (None, config.options.max_rejections):
            cure = "give dataset and WordleEnv the same options"
            raise InputError(f"the prompts tell of another max_rejections: {cure}")
        task = config.catalogue.find(row)
        if task.given and _shows(row.get("prompt"), task):
            if can_redeal(task):
                cure = "leave it for reset to add, as the prompts of dataset() do"
                raise InputError(f"the prompt holds an opener, which gives its secret away: {cure}")
            self.episode = config.episode(task)
            return None
        self.episode = config.episode(self._deal(task))
        return TOOL.position(self.episode.board, task.kind) or None

    def _deal(self, task: Task) -> Task:
        """Give each group its own lies and opener.

        TRL resets a group's instances one after another. It resets each instance once a batch, so
        processes that share a group have counted alike.
        """
        if not can_redeal(task):
            return task
        self._deals += 1
        latest = WordleEnv._latest
        if latest is None or latest.id != task.id:
            latest = WordleEnv._latest = redeal(task, self._deals)
        return latest

    def guess_word(self, word: str) -> str:
        """Play one guess and get its feedback.

        Args:
            word: The word to guess.
        """
        if self.episode.finished:
            return OVER
        result = self.episode.play(str(word) if word else "")  # any JSON that the model wrote
        # TRL calls the tools of a batch one by one, so searches go on beside it until `get_reward`.
        SHARED.begin(self.episode)
        return TOOL.tell(self.episode, result)

    def get_reward(self) -> float:
        """A rollout that stopped before the end has forfeited."""
        return self.episode.total


def _shows(prompt: Any, task: Task) -> bool:
    """Whether a row's prompt already has the rows that the task begins with."""
    return TOOL.show(task.given[-1], task.variant.rules.alphabet) in str(prompt)


def facts(environments: Sequence[WordleEnv]) -> list[dict[str, Any]]:
    """Give each rollout's last facts, with the credits of all its moves as `move_rewards`.

    Call it from a reward function, since it ends the games that were left open. It is no method,
    because TRL would offer that to the model as a tool.
    """
    for each in environments:
        each.episode.stop()
    for searching in [SHARED.begin(each.episode) for each in environments]:
        if searching is not None:
            searching.result()
    return [final_facts(each.episode) for each in environments]


def won(environments: Sequence[WordleEnv], **_: Any) -> list[float]:
    """The win flag, to log beside any reward: add it to `reward_funcs` with weight 0."""
    return [float(each.episode.won) for each in environments]
