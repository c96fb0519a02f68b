"""Many games in a few array operations a step. Tests hold it equal to as many single games."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from sixtries.adapters.gymnasium.arrays import MARKS, Array, Observation, marks_for, spelling_of
from sixtries.adapters.gymnasium.single import WordleEnv, config_of
from sixtries.environment import credit
from sixtries.environment.catalogue import check_seed
from sixtries.environment.dealing import Deck
from sixtries.environment.rewards import REWARDS
from sixtries.errors import InputError, check_at_least
from sixtries.game.board import Board
from sixtries.game.feedback import CORRECT, Row
from sixtries.game.rules import Mode
from sixtries.game.tasks import Task, derive_seed
from sixtries.game.variants import DEFAULT, Variant

_MARK_NUMBERED = {number: mark for mark, number in MARKS.items()}


class WordleVectorEnv(VectorEnv[Observation, Array, Array]):
    """A game that has ended starts anew on the next step, which ignores its action.

    `options` are those of `EnvConfig`. It plays whole games with true marks: see `make_vector`.
    """

    metadata = WordleEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        variant: str | Variant = DEFAULT,
        reward: str = "win",
        split: str | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        check_at_least(1, num_envs=num_envs)
        config = config_of(variant, reward, options)
        self.num_envs, self.render_mode = num_envs, render_mode
        self._deck = Deck(config.catalogue, split)
        if config.options.critique:
            raise InputError("arrays have no room for a critique: use gymnasium.make_vec")
        if not _fits_arrays(self._deck):
            raise InputError("only whole games with no lies fit arrays: use gymnasium.make_vec")
        self._max_rejections = config.options.max_rejections
        self._penalty = config.options.rejection_penalty
        self.rules = rules = self._deck.variant.rules
        self._spelling = spelling = spelling_of(rules.lexicon)
        self.words, self.alphabet = spelling.words, spelling.alphabet
        self.single_action_space = Discrete(len(self.words))
        self.single_observation_space = spelling.observation_space(rules)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

        self._reward = REWARDS[reward]
        # The other rewards depend only on the row of a win, so they can be looked up.
        self._for_win = None if self._reward.pays_moves else np.array(self._pay_for_wins())
        secrets, weights = zip(*self._deck.odds(), strict=True)
        self._pool = np.array([spelling.action[secret] for secret in secrets])
        self._weight_up_to = np.cumsum(weights, dtype=np.int64)
        shape = (num_envs, rules.max_guesses, rules.length)
        self._letters = np.zeros(shape, spelling.letters.dtype)
        self._marks = np.zeros(shape, np.uint8)
        self._games = np.arange(num_envs)
        self._secrets, self._used, self._rejections = np.zeros((3, num_envs), np.intp)
        self._ended: Array | None = None
        normal = rules.mode is Mode.NORMAL
        self._allowed = None if normal else np.tile(spelling.every_word, (num_envs, 1))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | Array | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """With one seed, the games are its task and those of the seeds after it.

        A list has a seed, or None, for each game. `options["reset_mask"]` resets only some games.
        """
        if strange := (options or {}).keys() - {"reset_mask"}:
            raise InputError(f"reset has no option {min(strange)}: leave it out")
        games = self._masked(options["reset_mask"]) if options else self._games
        dealt: Sequence[Task | None] = ()
        if isinstance(seed, Sequence | np.ndarray):
            if len(seeds := list(seed)) != self.num_envs:
                raise InputError(f"give one seed, or {self.num_envs}, not {len(seeds)}")
            dealt = [None if each is None else self._deck.deal(each) for each in seeds]
            if given := [check_seed(each) for each in seeds if each is not None]:
                super().reset(seed=derive_seed(*given))
        elif seed is not None:
            dealt = self._deck.run_from(seed, self.num_envs)
            super().reset(seed=check_seed(seed))
        self._restart(games)
        for game in games.tolist() if dealt else ():
            if chosen := dealt[game]:
                self._secrets[game] = self._spelling.action[chosen.secret]
        self._ended = np.zeros(self.num_envs, bool) if self._ended is None else self._ended
        self._ended[games] = False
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
        credits = np.full(self.num_envs, np.nan)
        if self._reward.credits_moves:
            rewards[moving] = credit.for_guesses(self._moves(moving, actions))
            credits[:] = rewards
            for game in np.flatnonzero(rejected).tolist():
                credits[game] = self._for_rejection(game)
        elif self._reward.pays_moves:
            rewards[moving] = [
                self._reward.for_move(*move) for move in self._moves(moving, actions)
            ]
        won[moving] = self._play(moving, actions[moving])
        ended = won | (self._used == self.rules.max_guesses)
        ended |= self._rejections == self._max_rejections
        if self._for_win is None:
            for game in np.flatnonzero(ended).tolist():
                board = self._board(game)
                rewards[game] += self._reward.at_end(Board(self.rules), board, not board.over)
        else:
            rewards[won] = self._for_win[self._used[won] - 1]
        if self._penalty:
            rewards[rejected] -= self._penalty
        self._ended = ended
        info = {"won": won, "rejected": rejected, "guesses_used": self._used.copy()}
        info["move_reward"] = credits
        info |= {f"_{name}": playing.copy() for name in info}  # which games each array speaks of
        return self._observe(), rewards, ended.copy(), np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Array:
        """Which actions each game allows now. In normal mode it is a read-only view."""
        if self._allowed is None:
            return np.broadcast_to(True, (self.num_envs, len(self.words)))
        masks = np.unpackbits(self._allowed, axis=1, count=len(self.words)).view(bool)
        masks[self._ended] = True  # as their actions are ignored
        return masks

    def render(self) -> Any:
        """With `render_mode="ansi"`, each game's rows as text."""
        if self.render_mode is None:
            return None
        return tuple("\n".join(map(str, self._board(game).rows)) for game in range(self.num_envs))

    def _moves(self, games: Array, actions: Array) -> list[tuple[Board, str]]:
        return [(self._board(game), self.words[actions[game]]) for game in games.tolist()]

    def _for_rejection(self, game: int) -> float:
        if self._rejections[game] == self._max_rejections:
            return credit.for_forfeit(self._board(game), self._penalty, 1)
        return credit.for_rejection(self._board(game), self._penalty)

    def _masked(self, mask: object) -> Array:
        """The games that `reset_mask` names."""
        if not isinstance(mask, np.ndarray) or (mask.shape, mask.dtype) != ((self.num_envs,), bool):
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans")
        if self._ended is None:
            raise ResetNeeded("the games have not begun: call reset with no mask")
        return np.flatnonzero(mask)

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
        self._secrets[games] = self._draw(len(games))
        for state in (self._letters, self._marks, self._used, self._rejections):
            state[games] = 0
        if self._allowed is not None:
            self._allowed[games] = self._spelling.every_word

    def _draw(self, count: int) -> Array:
        total = int(self._weight_up_to[-1])
        drawn = self.np_random.integers(total, size=count)
        if total > len(self._pool):  # with even weights the search would change nothing
            drawn = np.searchsorted(self._weight_up_to, drawn, side="right")
        secrets: Array = self._pool[drawn]
        return secrets

    def _observe(self) -> Observation:
        return {"letters": self._letters.copy(), "marks": self._marks.copy()}

    def _board(self, game: int) -> Board:
        used = self._used[game]
        words, marks = self._letters[game, :used].tolist(), self._marks[game, :used].tolist()
        return Board(self.rules, tuple(map(self._row, words, marks)))

    def _row(self, letters: list[int], marks: list[int]) -> Row:
        word = "".join([self.alphabet[number - 1] for number in letters])
        return Row(word, "".join([_MARK_NUMBERED[number] for number in marks]))

    def _pay_for_wins(self) -> list[float]:
        win = Row(self.words[0], CORRECT * self.rules.length)
        boards = (Board(self.rules, (win,) * (n + 1)) for n in range(self.rules.max_guesses))
        return [self._reward.at_end(Board(self.rules), board, False) for board in boards]


class _OneByOne(SyncVectorEnv):
    """Gymnasium's own vector of single games, with the attributes of ours."""

    def __init__(self, make: Callable[[], WordleEnv], count: int, mode: Any) -> None:
        self._games = [make() for _ in range(count)]
        super().__init__(
            [partial(self._games.__getitem__, n) for n in range(count)], autoreset_mode=mode
        )
        first = self._games[0]
        self.rules, self.words, self.alphabet = first.rules, first.words, first.alphabet

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        # Gymnasium takes `reset_mask` out of the options, where a wrapper then looks for it.
        return super().reset(seed=seed, options=options and dict(options))

    def action_masks(self) -> Array:
        return np.stack([each.action_masks() for each in self._games])


def make_vector(
    num_envs: int = 1,
    variant: str | Variant = DEFAULT,
    reward: str = "win",
    split: str | None = None,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> VectorEnv[Observation, Array, Array]:
    """What `gymnasium.make_vec` gives: arrays where they can play it, and else single games."""
    check_at_least(1, num_envs=num_envs)
    usual = AutoresetMode(autoreset_mode) is AutoresetMode.NEXT_STEP
    config = config_of(variant, reward, options)
    if usual and not config.options.critique and _fits_arrays(Deck(config.catalogue, split)):
        return WordleVectorEnv(num_envs, variant, reward, split, render_mode, **options)
    make = partial(WordleEnv, variant, reward, split, render_mode, **options)
    return _OneByOne(make, num_envs, autoreset_mode)


def _fits_arrays(deck: Deck) -> bool:
    if deck.tasks.is_endless:
        return False
    return deck.variant.rules.is_plain and not any(each.given for each in deck.tasks)
