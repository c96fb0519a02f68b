"""The options that the commands for training data and for training have in common."""

from dataclasses import asdict, dataclass
from pathlib import Path

from cyclopts import Group, Parameter

from sixtries.game.notation import FeedbackFormat
from sixtries.lab.roster import player
from sixtries.players.presets import ModelPlayer
from sixtries.players.settings import Assist, Calling
from sixtries.training.lessons import trainable


@Parameter(name="*", group=Group("Level (as for eval)", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class LevelOptions:
    player: str | None = None
    """workflow (the default), chat, router, tools, agent or agent-json; or as agent,memory=last."""
    prompt: Path | None = None
    """A template file in place of the player's own."""
    feedback: FeedbackFormat | None = None
    """How feedback is written."""
    assist: Assist | None = None
    """Work that the harness does for the model."""
    calling: Calling | None = None
    """Native tool calls, JSON held to a schema, or JSON asked for in the prompt."""

    def resolve(self) -> ModelPlayer:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return trainable(player(given.pop("player", "workflow"), **given))


ANY_LEVEL = LevelOptions()
