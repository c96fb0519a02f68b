"""A lab in which language models play Wordle.

The names in `__all__` are the public API. The game is imported at once, and all else on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rejection, Rules
from sixtries.game.tasks import Task, task, tasks
from sixtries.game.variants import variant
from sixtries.game.wordle import GameOverError, Wordle
from sixtries.version import __version__

if TYPE_CHECKING:
    from sixtries.environment.episode import Episode
    from sixtries.lab.compare import compare
    from sixtries.lab.evaluate import evaluate
    from sixtries.lab.grading import grade
    from sixtries.lab.reporting import write_report
    from sixtries.lab.roster import player
    from sixtries.lab.summary import load_run
    from sixtries.models.names import open_model
    from sixtries.models.protocol import (
        ContextOverflowError,
        FatalModelError,
        Message,
        Model,
        ModelError,
        Reply,
        Request,
        ToolCall,
        Usage,
    )
    from sixtries.models.scripted import ScriptedModel
    from sixtries.players.protocol import Dialogue, Player, RefereedGame
    from sixtries.players.toolkit.tool import ToolError, tool

_LAZY = {
    "environment.episode": "Episode",
    "lab.compare": "compare",
    "lab.evaluate": "evaluate",
    "lab.grading": "grade",
    "lab.reporting": "write_report",
    "lab.roster": "player",
    "lab.summary": "load_run",
    "models.names": "open_model",
    "models.protocol": "ContextOverflowError FatalModelError Message Model ModelError Reply "
    "Request ToolCall Usage",
    "models.scripted": "ScriptedModel",
    "players.protocol": "Dialogue Player RefereedGame",
    "players.toolkit.tool": "ToolError tool",
}

__all__ = [
    "Board", "ContextOverflowError", "Dialogue", "Episode", "FatalModelError", "GameOverError",
    "InputError", "Lexicon", "Message", "Mode", "Model", "ModelError", "Player", "RefereedGame",
    "Rejection", "Reply", "Request", "Row", "Rules", "ScriptedModel", "Task", "ToolCall",
    "ToolError", "Usage", "Wordle", "__version__", "compare", "evaluate", "grade", "load_run",
    "open_model", "player", "score", "task", "tasks", "tool", "variant", "write_report",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names.split():
            return getattr(import_module(f"sixtries.{module}"), name)
    raise AttributeError(f"module 'sixtries' has no attribute {name!r}")
