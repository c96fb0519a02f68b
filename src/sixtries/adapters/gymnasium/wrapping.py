"""How a wrapper reaches the game that it wraps, which Gymnasium's wrappers do not do themselves."""

from typing import Any

from sixtries.adapters.gymnasium.arrays import Array
from sixtries.errors import InputError
from sixtries.game.rules import Rules


def owner_of(env: Any, name: str) -> Any:
    """Find the outermost of an environment's layers that has this attribute."""
    while not hasattr(env, name):
        if env is env.unwrapped:
            raise AttributeError(f"the environment has no attribute {name!r}")
        env = env.env
    return env


def check_kind(env: object, kind: type, wrapper: str, other: str) -> None:
    """Refuse a vector where one game is wanted, or the reverse, and any other game than ours."""
    if not isinstance(env, kind):
        raise InputError(f"{wrapper} cannot wrap a {type(env).__name__}: try {other}")
    try:
        owner_of(env, "alphabet")
    except AttributeError:
        raise InputError(
            f"{wrapper} needs a sixtries game from gymnasium.make, or from gymnasium.make_vec with "
            "no vectorization_mode"
        ) from None


class KeepsTheGame:
    """A wrapper with this mixin has the game's `rules`, `words`, `alphabet` and `action_masks`."""

    env: Any

    @property
    def rules(self) -> Rules:
        rules: Rules = owner_of(self.env, "rules").rules
        return rules

    @property
    def words(self) -> tuple[str, ...]:
        words: tuple[str, ...] = owner_of(self.env, "words").words
        return words

    @property
    def alphabet(self) -> str:
        alphabet: str = owner_of(self.env, "alphabet").alphabet
        return alphabet

    def action_masks(self) -> Array:
        masks: Array = owner_of(self.env, "action_masks").action_masks()
        return masks
