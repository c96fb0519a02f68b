"""The board as a network can read it: one row of zeros and ones for each letter of the alphabet.

With words of n letters, a letter's row has these columns:

    3 * n         whether it has been absent, present and correct in the first place, and so on
    n             whether any letter has been correct in each place
    max_guesses   which guess comes next, with none set on a full board

The last two parts are the same in every row, so that one small network can read each letter alone.
Nothing is deduced from the marks: that is left for the network to learn.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector import VectorEnv, VectorObservationWrapper
from gymnasium.vector.utils import batch_space

from sixtries.adapters.gymnasium.arrays import MARKS, Array, Observation
from sixtries.adapters.gymnasium.wrapping import KeepsTheGame, check_kind
from sixtries.errors import InputError
from sixtries.game.feedback import CORRECT


class LetterFeatures(
    KeepsTheGame,
    gymnasium.ObservationWrapper[Array, Any, Observation],
    gymnasium.utils.RecordConstructorArgs,
):
    """One game's observation becomes an array of letters by features."""

    def __init__(self, env: gymnasium.Env[Observation, Any]) -> None:
        check_kind(env, gymnasium.Env, "LetterFeatures", "VectorLetterFeatures")
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.ObservationWrapper.__init__(self, env)
        self.observation_space = _space_for(env.observation_space, len(self.alphabet))

    def observation(self, observation: Observation) -> Array:
        letters, marks = observation["letters"][np.newaxis], observation["marks"][np.newaxis]
        features: Array = _features_of(letters, marks, len(self.alphabet))[0]
        return features


class VectorLetterFeatures(KeepsTheGame, VectorObservationWrapper):
    """A vector's observation becomes an array of games by letters by features."""

    def __init__(self, env: VectorEnv[Observation, Array, Array]) -> None:
        check_kind(env, VectorEnv, "VectorLetterFeatures", "LetterFeatures")
        super().__init__(env)
        self.single_observation_space = _space_for(env.single_observation_space, len(self.alphabet))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def observations(self, observations: Observation) -> Array:
        return _features_of(observations["letters"], observations["marks"], len(self.alphabet))


def _space_for(boards: gymnasium.Space[Any], alphabet_size: int) -> Box:
    if not isinstance(boards, Dict) or not {"letters", "marks"} <= boards.keys():
        raise InputError("letter features are made from the board: put this wrapper first")
    max_guesses, length = boards["letters"].shape or ()
    return Box(0, 1, (alphabet_size, len(MARKS) * length + length + max_guesses), np.float32)


def _features_of(letters: Array, marks: Array, alphabet_size: int) -> Array:
    games, max_guesses, length = letters.shape
    greens = (marks == MARKS[CORRECT]).any(axis=1)
    rows_played = np.count_nonzero(marks[:, :, 0], axis=1)
    turn = rows_played[:, np.newaxis] == np.arange(max_guesses)
    no_marks = np.zeros((games, len(MARKS) * length), bool)
    shared = np.concatenate([no_marks, greens, turn], axis=1, dtype=np.float32)
    features = np.repeat(shared[:, np.newaxis], alphabet_size, axis=1)

    tiles = np.nonzero(marks)
    game, _, place = tiles
    features[game, letters[tiles] - 1, len(MARKS) * place + marks[tiles] - 1] = 1
    return features
