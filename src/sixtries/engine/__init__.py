"""The exact engine: what a position is worth under perfect play, and which move keeps that value.

Importing this is cheap. NumPy and the kernels load when an engine first has to search.
"""

from sixtries.engine.engine import DEFAULT_EFFORT, Engine, check_effort
from sixtries.engine.mechanics import can_grade, check_gradable, engine_for
from sixtries.engine.values import Move, OnProgress, Progress, SearchStoppedError, book_advice

__all__ = [
    "DEFAULT_EFFORT",
    "Engine",
    "Move",
    "OnProgress",
    "Progress",
    "SearchStoppedError",
    "book_advice",
    "can_grade",
    "check_effort",
    "check_gradable",
    "engine_for",
]
