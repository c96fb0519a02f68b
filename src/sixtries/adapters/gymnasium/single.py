"""One game. An action is the index of a word, and an observation is the board."""

from typing import Any

import gymnasium
import numpy as np

from sixtries.adapters.gymnasium.arrays import MARKS, Array, Observation, spelling_of
from sixtries.environment.config import EnvConfig
from sixtries.environment.dealing import Deck
from sixtries.environment.episode import Episode
from sixtries.environment.rewards import REWARDS
from sixtries.errors import InputError
from sixtries.game.feedback import Row
from sixtries.game.rules import Mode
from sixtries.game.variants import DEFAULT, Variant


class Info(dict[str, Any]):
    """An episode's facts, in a form that Gymnasium's own vectors can batch.

    They read `items()`, and take each key's type from the first game. So there alone, a step that
    was not rejected has an empty `rejection`.
    """

    def items(self) -> Any:
        return (self | {"rejection": self.get("rejection") or {}}).items()


class CreditedInfo(Info):
    """Under a reward that credits moves, a null credit is 0 there, so that all are numbers."""

    def items(self) -> Any:
        credits = {name: self.get(name) or 0.0 for name in ("move_reward", "stop_reward")}
        return (dict(super().items()) | credits).items()


def config_of(variant: str | Variant, reward: str, options: dict[str, Any]) -> EnvConfig:
    if options.get("prompt") is not None:
        raise InputError("a Gymnasium agent reads no text: drop the prompt")
    return EnvConfig(variant, for_models=False, reward=reward, **options)


class WordleEnv(gymnasium.Env[Observation, np.integer[Any]]):
    """`words[action]` is the word of an action, and `alphabet[n - 1]` the letter numbered n.

    `options` are those of `EnvConfig`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        variant: str | Variant = DEFAULT,
        reward: str = "win",
        split: str | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._config = config_of(variant, reward, options)
        self._deck = Deck(self._config.catalogue, split)
        played, *others = self._deck.tasks.variants
        if others:
            raise InputError("an observation has one shape: choose one rung, as in theme='9x3'")
        self.rules, self.render_mode = played.rules, render_mode
        self._spelling = spelling_of(self.rules.lexicon)
        self.words, self.alphabet = self._spelling.words, self._spelling.alphabet
        self.action_space = gymnasium.spaces.Discrete(len(self.words))
        self.observation_space = self._spelling.observation_space(self.rules)
        shape = (self.rules.max_guesses, self.rules.length)
        self._letters = np.zeros(shape, self._spelling.letters.dtype)
        self._marks = np.zeros(shape, np.uint8)
        self._episode: Episode | None = None
        self._info = CreditedInfo if REWARDS[reward].credits_moves else Info

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        drawn = self._deck.draw(lambda limit: int(self.np_random.integers(limit)))
        self._episode = self._config.episode(drawn if seed is None else self._deck.deal(seed))
        self._letters[:] = self._marks[:] = 0
        for number, row in enumerate(self._episode.board.rows):
            self._letters[number] = self._spelling.letters[:, self._spelling.action[row.word]]
            self._marks[number] = [MARKS[mark] for mark in row.feedback]
        return self._observe(), self._info(self._episode.facts())

    def step(
        self, action: np.integer[Any]
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode is None or episode.finished:
            raise gymnasium.error.ResetNeeded("the game is over, or has not begun: call reset")
        if not hasattr(action, "__index__") or not 0 <= action < len(self.words):
            raise InputError(f"an action is an integer from 0 to {len(self.words) - 1}")
        result, reward, finished = episode.guess(self.words[action])
        if isinstance(result, Row):
            row = len(episode.board.rows) - 1
            self._letters[row] = self._spelling.letters[:, action]
            self._marks[row] = [MARKS[mark] for mark in result.feedback]
        return self._observe(), reward, finished, False, self._info(episode.facts(result))

    def action_masks(self) -> Array:
        """Which actions the mode allows now. The name is the one that sb3-contrib looks for."""
        rows = self._letters[:, 0] > 0
        if self.rules.mode is Mode.NORMAL or not rows.any():
            return np.ones(len(self.words), bool)
        each = self._spelling.allowed_after(
            self._letters[rows].T, self._marks[rows].T, self.rules.mode
        )
        return np.unpackbits(np.bitwise_and.reduce(each), count=len(self.words)).view(bool)

    def render(self) -> Any:
        if self.render_mode is None or self._episode is None:
            return None
        return "\n".join(map(str, self._episode.board.rows))

    def _observe(self) -> Observation:
        return {"letters": self._letters.copy(), "marks": self._marks.copy()}
