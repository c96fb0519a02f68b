"""The environment in Gymnasium. Importing this registers `sixtries/Wordle-v0` and the others."""

from sixtries.errors import needs_extra
from sixtries.game.variants import NAMED

with needs_extra("gymnasium", "the Gymnasium environment"):
    import gymnasium

from sixtries.adapters.gymnasium.features import LetterFeatures, VectorLetterFeatures
from sixtries.adapters.gymnasium.move_reward import MoveReward, VectorMoveReward
from sixtries.adapters.gymnasium.single import WordleEnv
from sixtries.adapters.gymnasium.vector import WordleVectorEnv

__all__ = [
    "LetterFeatures",
    "MoveReward",
    "VectorLetterFeatures",
    "VectorMoveReward",
    "WordleEnv",
    "WordleVectorEnv",
]

for _name in NAMED:
    gymnasium.register(
        f"sixtries/{_name}",
        entry_point=f"{__name__}:WordleEnv",
        vector_entry_point=f"{__name__}.vector:make_vector",
        kwargs={"variant": _name},
    )
