"""The vector for Stable-Baselines3, which has an interface of its own for many games at once."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.wrappers.vector import DictInfoToList

from sixtries.adapters.gymnasium.arrays import Array
from sixtries.adapters.gymnasium.wrapping import check_kind, owner_of
from sixtries.errors import InputError, needs_extra

with needs_extra("rl", "Stable-Baselines3"):
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

_ANSWER_FOR_EACH_GAME = ("action_masks", "render")
_SINGLE = {"observation_space": "single_observation_space", "action_space": "single_action_space"}


class SB3VecEnv(VecEnv):
    """It makes a `VecEnv` of what `gymnasium.make_vec` gives, with or without wrappers.

    A game that ends starts anew in the same step. Its info then has the last board as
    `terminal_observation`, and `is_success`, from which SB3 logs the win rate.
    """

    def __init__(self, envs: VectorEnv[Any, Array, Array]) -> None:
        check_kind(envs, VectorEnv, "SB3VecEnv", "gymnasium.make_vec")
        if envs.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            raise InputError("SB3VecEnv resets the games itself: drop autoreset_mode")
        self._envs = DictInfoToList(envs)
        self._actions = np.zeros(0, np.intp)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        seeds: Any = self._seeds
        has_options = any(self._options)
        self._reset_options()
        if has_options:
            raise InputError("reset takes no options: give them to gymnasium.make_vec")
        observations, infos = self._envs.reset(seed=seeds)
        self.reset_infos = list(infos)
        self._reset_seeds()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, infos = self._envs.step(self._actions)
        ended = terminated | truncated
        for info, cut_short in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = cut_short
        if ended.any():
            last_boards = observations
            observations, fresh = self._envs.reset(options={"reset_mask": ended})
            for game in np.flatnonzero(ended).tolist():
                infos[game]["terminal_observation"] = _of_game(last_boards, game)
                infos[game]["is_success"] = bool(infos[game]["won"])
                self.reset_infos[game] = fresh[game]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The games share their attributes, so each gives the vector's."""
        name = _SINGLE.get(attr_name, attr_name)
        value = getattr(owner_of(self._envs, name), name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._check_all_games(indices, attr_name)
        owner = owner_of(self._envs, attr_name) if self.has_attr(attr_name) else self._envs
        setattr(owner, attr_name, value)

    def env_method(
        self,
        method_name: str,
        *method_args: Any,
        indices: VecEnvIndices = None,
        **method_kwargs: Any,
    ) -> list[Any]:
        """The vector's method is called once, and not once for each game."""
        method = getattr(owner_of(self._envs, method_name), method_name)
        if method_name not in _ANSWER_FOR_EACH_GAME:
            self._check_all_games(indices, method_name)
            return [method(*method_args, **method_kwargs)] * self.num_envs
        answers = method(*method_args, **method_kwargs)
        return [None if answers is None else answers[game] for game in self._get_indices(indices)]

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """No game has a wrapper of its own. For `Monitor`, put `VecMonitor` around this."""
        return [False for _ in self._get_indices(indices)]

    def _check_all_games(self, indices: VecEnvIndices, name: str) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError(f"all games of the vector share {name}: drop the indices")


def _of_game(observations: Any, game: int) -> Any:
    """Copy one game's observation, since a view would keep the whole batch in memory."""
    if isinstance(observations, dict):
        return {name: part[game].copy() for name, part in observations.items()}
    return observations[game].copy()
