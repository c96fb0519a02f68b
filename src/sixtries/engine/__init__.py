"""The exact engine: what a position is worth under perfect play, and which move keeps that value.

Importing this is cheap. NumPy and Numba load when an engine first has to search.
"""

from sixtries.engine.engine import DEFAULT_EFFORT, Engine
from sixtries.engine.values import Move, Progress, SearchStoppedError

__all__ = ["DEFAULT_EFFORT", "Engine", "Move", "Progress", "SearchStoppedError"]
