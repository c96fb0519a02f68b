"""Wrappers that pay each move its own credit, for trainers that read only a step's reward.

The reward of `skill` ends with a constant, which hides the last move's loss from such a trainer.
A credit is its move's alone, so set the trainer's discount to 0.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from sixtries.adapters.gymnasium.arrays import Array
from sixtries.adapters.gymnasium.wrapping import KeepsTheGame, check_kind
from sixtries.errors import InputError

_NEEDS_SKILL = 'only skill credits each move: make the environment with reward="skill"'


class MoveReward(
    KeepsTheGame, gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """A step of one game pays the `move_reward` of its info."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        check_kind(env, gymnasium.Env, "MoveReward", "VectorMoveReward")
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        if info["move_reward"] is None:
            raise InputError(_NEEDS_SKILL)
        return observation, info["move_reward"], terminated, truncated, info


class VectorMoveReward(KeepsTheGame, VectorWrapper):
    """A step of a vector pays each game its `move_reward`, and 0 to one that only starts anew."""

    def __init__(self, env: VectorEnv[Any, Array, Array]) -> None:
        check_kind(env, VectorEnv, "VectorMoveReward", "MoveReward")
        if env.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            raise InputError("VectorMoveReward takes no same-step resets: drop autoreset_mode")
        super().__init__(env)

    def step(self, actions: Array) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        observations, _, terminated, truncated, info = self.env.step(actions)
        credits = np.array(info["move_reward"], float)
        if np.isnan(credits).any():
            raise InputError(_NEEDS_SKILL)
        return observations, credits, terminated, truncated, info
