"""Many games in a few array operations a step. Tests hold it equal to as many single games."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sixtries.adapters.gymnasium.arrays import MARKS, Array, Observation, marks_for, spelling_of
from sixtries.environment.catalogue import Deck
from sixtries.environment.rewards import REWARDS, check_reward
from sixtries.errors import InputError, check_at_least
from sixtries.game.board import Board
from sixtries.game.feedback import CORRECT, Row
from sixtries.game.rules import REJECTION_LIMIT, Mode
from sixtries.game.variants import DEFAULT, Variant

_MARK_NUMBERED = {number: mark for mark, number in MARKS.items()}


class WordleVectorEnv(VectorEnv[Observation, Array, Array]):
    """A game that has ended starts anew on the next step, which ignores its action."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        variant: str | Variant = DEFAULT,
        reward: str = "win",
        split: str | None = None,
    ) -> None:
        check_at_least(1, num_envs=num_envs)
        self.num_envs, self._deck = num_envs, Deck(variant, split)
        self.rules = rules = self._deck.variant.rules
        self._spelling = spelling = spelling_of(rules.lexicon)
        self.words, self.alphabet = spelling.words, spelling.alphabet
        self.single_action_space = Discrete(len(self.words))
        self.single_observation_space = spelling.observation_space(rules)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

        self._reward = REWARDS[check_reward(reward)]
        # The other rewards depend only on the row of a win, so they can be looked up.
        self._for_win = None if reward == "skill" else np.array(self._pay_for_wins())
        self._pool = np.array([spelling.action[each.secret] for each in self._deck.tasks])
        shape = (num_envs, rules.max_guesses, rules.length)
        self._letters = np.zeros(shape, spelling.letters.dtype)
        self._marks = np.zeros(shape, np.uint8)
        self._games = np.arange(num_envs)
        self._secrets, self._used, self._rejections = np.zeros((3, num_envs), np.intp)
        self._ended: Array | None = None
        normal = rules.mode is Mode.NORMAL
        self._allowed = None if normal else np.tile(spelling.every_word, (num_envs, 1))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the games are the task of that seed and those after it in its pool."""
        if options:
            raise InputError(f"reset has no option {next(iter(options))}: leave it out")
        super().reset(seed=seed)
        self._restart(self._games)
        if seed is not None:
            dealt = self._deck.run_from(seed, self.num_envs)
            self._secrets[:] = [self._spelling.action[each.secret] for each in dealt]
        self._ended = np.zeros(self.num_envs, bool)
        return self._observe(), {}

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        if self._ended is None:
            raise ResetNeeded("the games have not begun: call reset")
        actions, playing = self._checked(actions), ~self._ended
        self._restart(np.flatnonzero(self._ended))
        rejected = playing & ~self._legal(actions)
        self._rejections += rejected
        moving = np.flatnonzero(playing & ~rejected)
        rewards, won = np.zeros(self.num_envs), np.zeros(self.num_envs, bool)
        if self._for_win is None:
            for game in moving.tolist():
                rewards[game] = self._reward.for_move(self._board(game), self.words[actions[game]])
        won[moving] = self._play(moving, actions[moving])
        ended = won | (self._used == self.rules.max_guesses) | (self._rejections == REJECTION_LIMIT)
        if self._for_win is None:
            for game in np.flatnonzero(ended).tolist():
                rewards[game] += self._reward.at_end(self._board(game))
        else:
            rewards[won] = self._for_win[self._used[won] - 1]
        self._ended = ended
        info = {"won": won, "rejected": rejected, "guesses_used": self._used.copy()}
        info |= {f"_{name}": playing.copy() for name in info}  # which games each array speaks of
        return self._observe(), rewards, ended.copy(), np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Array:
        """Which actions each game allows now. In normal mode it is a read-only view."""
        if self._allowed is None:
            return np.broadcast_to(True, (self.num_envs, len(self.words)))
        masks = np.unpackbits(self._allowed, axis=1, count=len(self.words)).view(bool)
        masks[self._ended] = True  # as their actions are ignored
        return masks

    def _checked(self, given: Array) -> Array:
        actions, last = np.asarray(given), len(self.words) - 1
        shaped = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
        if not shaped or actions.min() < 0 or actions.max() > last:
            raise InputError(f"give {self.num_envs} actions, each an integer from 0 to {last}")
        return actions.astype(np.intp, copy=False)

    def _legal(self, actions: Array) -> Array:
        if self._allowed is None:
            return np.ones(self.num_envs, bool)
        legal: Array = (self._allowed[self._games, actions >> 3] & (128 >> (actions & 7))) > 0
        return legal

    def _play(self, games: Array, actions: Array) -> Array:
        """Put a row on each of these boards, and say which have won."""
        letters, rows = self._spelling.letters, self._used[games]
        guesses = letters.take(actions, axis=1)
        marks = marks_for(guesses, letters.take(self._secrets[games], axis=1))
        tiles = (games * self.rules.max_guesses + rows) * self.rules.length
        for position in range(self.rules.length):  # several times as fast as setting whole rows
            self._letters.reshape(-1)[position:][tiles] = guesses[position]
            self._marks.reshape(-1)[position:][tiles] = marks[position]
        self._used[games] = rows + 1
        if self._allowed is not None:
            self._allowed[games] &= self._spelling.allowed_after(guesses, marks, self.rules.mode)
        won: Array = actions == self._secrets[games]
        return won

    def _restart(self, games: Array) -> None:
        if not len(games):
            return
        self._secrets[games] = self._pool[self.np_random.integers(len(self._pool), size=len(games))]
        for state in (self._letters, self._marks, self._used, self._rejections):
            state[games] = 0
        if self._allowed is not None:
            self._allowed[games] = self._spelling.every_word

    def _observe(self) -> Observation:
        return {"letters": self._letters.copy(), "marks": self._marks.copy()}

    def _board(self, game: int) -> Board:
        used = self._used[game]
        words = ("".join(self.alphabet[n - 1] for n in row) for row in self._letters[game, :used])
        marks = ("".join(_MARK_NUMBERED[n] for n in row) for row in self._marks[game, :used])
        return Board(self.rules, tuple(map(Row, words, marks)))

    def _pay_for_wins(self) -> list[float]:
        win = Row(self.words[0], CORRECT * self.rules.length)
        boards = (Board(self.rules, (win,) * (n + 1)) for n in range(self.rules.max_guesses))
        return [self._reward.at_end(board) for board in boards]
