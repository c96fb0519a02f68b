"""Asking the engine for a move without holding up the other games."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from sixtries.engine import Engine
from sixtries.game.board import Board


@cache
def _thread() -> ThreadPoolExecutor:
    # One is enough: a search uses all cores, and games that share a position then share its result.
    return ThreadPoolExecutor(1, "sixtries-advice")


async def advice(board: Board, ask: Callable[[Engine, Board], str]) -> str:
    engine = Engine(board.rules)
    try:
        return await asyncio.wrap_future(_thread().submit(ask, engine, board))
    finally:
        engine.stop()  # if we were cancelled, the search ends too
