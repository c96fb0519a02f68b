"""The environment for TRL's GRPOTrainer, as an `environment_factory` with its dataset."""

from collections.abc import Sequence
from typing import Any

from sixtries.environment.catalogue import Catalogue, Variants, spec_of
from sixtries.environment.episode import Episode
from sixtries.environment.rewards import check_reward
from sixtries.environment.wording import OVER, TOOL
from sixtries.errors import needs_extra

with needs_extra("trl", "the TRL environment"):
    from datasets import Dataset

__all__ = ["WordleEnv", "dataset", "won"]


def dataset(split: str = "train-full", variants: Variants = ()) -> Dataset:
    """A row for each task. The row fixes the secret, so all rollouts of a group play the same."""
    return Dataset.from_list(
        [
            {"prompt": [{"role": "user", "content": TOOL.prompt(each.variant.rules)}]}
            | spec_of(each)
            for each in Catalogue(variants).split(split)
        ]
    )


class WordleEnv:
    """TRL passes no arguments: choose them with `partial(WordleEnv, reward="skill")`."""

    episode: Episode

    def __init__(self, reward: str = "win", variants: Variants = ()) -> None:
        self._reward, self._catalogue = check_reward(reward), Catalogue(variants)

    def reset(self, **row: Any) -> None:
        self.episode = Episode(self._catalogue.find(row), self._reward)

    def guess_word(self, word: str) -> str:
        """Play one guess and get its feedback.

        Args:
            word: The word to guess.
        """
        if self.episode.finished:
            return OVER
        # TRL hands on whatever JSON the model wrote.
        return TOOL.tell(self.episode, self.episode.guess(str(word) if word else "").result)

    def get_reward(self) -> float:
        """A rollout that stopped before the end has forfeited."""
        return self.episode.total


def won(environments: Sequence[WordleEnv], **_: Any) -> list[float]:
    """The win flag, to log beside any reward: add it to `reward_funcs` with weight 0."""
    return [float(each.episode.board.won) for each in environments]
