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
from sixtries.game.splits import tasks
from sixtries.game.tasks import Task, task
from sixtries.game.wordle import GameOverError, Wordle
from sixtries.reading.variants import variant
from sixtries.version import __version__

if TYPE_CHECKING:
    from sixtries.engine import Engine, engine_for
    from sixtries.environment.episode import Episode
    from sixtries.evaluation.entries import player
    from sixtries.evaluation.evaluate import evaluate
    from sixtries.evaluation.grading import grade
    from sixtries.importing.runs import import_games
    from sixtries.models.names import open_model
    from sixtries.models.protocol import (
        ContextOverflowError,
        FatalModelError,
        Message,
        Model,
        ModelError,
        Picture,
        Reply,
        Request,
        ToolCall,
        Usage,
    )
    from sixtries.models.scripted import ScriptedModel
    from sixtries.players.protocol import Dialogue, Player, RefereedGame
    from sixtries.players.toolkit.tool import ToolError, tool
    from sixtries.report.html.page import write_report
    from sixtries.review.analysis import hint, review_game
    from sixtries.stats.compare import compare
    from sixtries.stats.results import load_run

_LAZY = {
    "engine": "Engine engine_for",
    "importing.runs": "import_games",
    "review.analysis": "hint review_game",
    "environment.episode": "Episode",
    "stats.compare": "compare",
    "evaluation.evaluate": "evaluate",
    "evaluation.grading": "grade",
    "report.html.page": "write_report",
    "evaluation.entries": "player",
    "stats.results": "load_run",
    "models.names": "open_model",
    "models.protocol": "ContextOverflowError FatalModelError Message Model ModelError Picture "
    "Reply Request ToolCall Usage",
    "models.scripted": "ScriptedModel",
    "players.protocol": "Dialogue Player RefereedGame",
    "players.toolkit.tool": "ToolError tool",
}

__all__ = [
    "Board", "ContextOverflowError", "Dialogue", "Engine", "Episode", "FatalModelError",
    "GameOverError", "InputError", "Lexicon", "Message", "Mode", "Model", "ModelError", "Picture",
    "Player", "RefereedGame", "Rejection", "Reply", "Request", "Row", "Rules", "ScriptedModel",
    "Task", "ToolCall", "ToolError", "Usage", "Wordle", "__version__", "compare", "engine_for",
    "evaluate", "grade", "hint", "import_games", "load_run", "open_model", "player", "review_game",
    "score", "task", "tasks", "tool", "variant", "write_report",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names.split():
            return getattr(import_module(f"sixtries.{module}"), name)
    raise AttributeError(f"module 'sixtries' has no attribute {name!r}")
