"""The environment in TextArena. Importing this registers `sixtries/Wordle-v0` and the others."""

from typing import Any

from sixtries.environment.config import EnvConfig
from sixtries.environment.dealing import Dealer, Deck
from sixtries.environment.reporting import NO_MOVE, final_facts
from sixtries.environment.wording import BRACKETS, OVER
from sixtries.errors import InputError, needs_extra
from sixtries.game.endings import Ending
from sixtries.game.rules import Rejection
from sixtries.game.variants import DEFAULT, NAMED, Variant
from sixtries.players.parsing import bracketed_answer

with needs_extra("textarena", "the TextArena environment"):
    import textarena as ta
    from textarena.envs.registration import register_with_versions
    from textarena.wrappers import ActionFormattingWrapper, LLMObservationWrapper

__all__ = ["WordleEnv"]

_DEALER = Dealer()  # one for all, since trainers make an environment for each rollout


class WordleEnv(ta.Env):  # type: ignore[misc]
    """The raw reward is twice ours less one: -1 or 1 by default. `options` are `EnvConfig`'s."""

    def __init__(
        self,
        variant: str | Variant = DEFAULT,
        reward: str = "win",
        split: str | None = None,
        **options: Any,
    ) -> None:
        self._config = EnvConfig(variant, reward=reward, **options)
        self._deck = Deck(self._config.catalogue, split)

    def reset(self, num_players: int = 1, seed: int | None = None) -> None:
        if num_players != 1:
            raise InputError(f"Wordle has one player, not {num_players}")
        task = self._deck.deal(seed)
        if seed is not None:  # a dataset of seeds comes round again
            task = _DEALER.deal(task)
        self._episode = self._config.episode(task)
        prompt = self._config.prompt(BRACKETS, self._episode.task)
        self.state = ta.SinglePlayerState(1)  # given the seed, it would set the global one
        self.state.reset(self._episode.facts(), lambda **_: prompt, {0: "Player"})

    def step(self, action: str) -> tuple[bool, dict[str, Any]]:
        episode, state = self._episode, self.state
        if episode.finished:
            state.add_observation(OVER, ta.ObservationType.GAME_ADMIN)
            return True, episode.facts() | NO_MOVE | {"error": OVER}
        step = episode.guess(bracketed_answer(action))
        state.add_observation(action, ta.ObservationType.PLAYER_ACTION, from_id=0)
        state.add_observation(BRACKETS.tell(episode, step.result), ta.ObservationType.GAME_MESSAGE)
        state.game_state = episode.facts(step.result)
        state.step_info = state.game_state.copy()
        state.made_invalid_move = isinstance(step.result, Rejection)
        if step.finished:
            self._settle()
        return state.step()  # type: ignore[no-any-return]

    def close(self) -> tuple[dict[int, float], dict[int, Any]]:
        """A game that is closed before its end is forfeited."""
        self._settle()
        return self.state.close()  # type: ignore[no-any-return]

    def get_board_str(self) -> str:
        board = self._episode.board
        rows = (BRACKETS.show(row, board.rules.alphabet).partition("\n")[2] for row in board.rows)
        return "\n\n".join(rows) or "No guesses yet."

    def _settle(self) -> None:
        episode = self._episode
        facts = final_facts(episode)
        _DEALER.ended(episode.task)
        self.state.set_outcome(2 * episode.total - 1, str(episode.outcome))
        self.state.game_state = episode.facts()
        if episode.judge.ending is not Ending.GAVE_UP:  # then a step has told the last credit
            facts |= NO_MOVE
        self.state.game_info[0] |= facts | {"invalid_move": not episode.rejections_left}


class _Transcript(LLMObservationWrapper):  # type: ignore[misc]
    """TextArena's agents remember nothing, so this shows the game so far, but no earlier game."""

    def reset(self, num_players: int = 1, seed: int | None = None) -> None:
        self.full_observations.clear()
        self.env.reset(num_players, seed)


for _name in NAMED:  # each also with -raw, whose observations hold only what is new
    register_with_versions(
        f"sixtries/{_name}",
        f"{__name__}:WordleEnv",
        {"default": [_Transcript, ActionFormattingWrapper]},
        variant=_name,
    )
