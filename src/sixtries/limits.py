"""Sizes far above real use, past which input is refused rather than waited for."""

import json
from typing import Any

from sixtries.errors import InputError

MAX_FILE_BYTES = 32 << 20
MAX_UNPACKED_BYTES = 256 << 20  # of a workbook
MAX_SOURCE_CHARACTERS = 4_000_000  # of source code that holds a list, which is slow to read
MAX_LINES = 1_000_000  # of a list or a table, or items of an array
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_WORDS = 500_000  # in one list
MAX_ATTEMPTS = 2_000  # in one imported game, with the refused ones
MAX_NAME = 200  # characters, of an imported model or player
MAX_GUESSES = 1_000  # in one game
MAX_REJECTIONS = 1_000
MAX_STEPS = 10_000  # model calls in one game
MAX_CONCURRENCY = 10_000
MAX_ENTRIES = 1_000  # of one command: its players, under each setting, with each model
MAX_EXPERIMENT_CHARACTERS = 250_000
MAX_KEY_PARTS = 32
MAX_GAMES = 10_000_000  # in the plan of one command
MAX_REPLY = 4_000_000  # characters, or about a million tokens
MAX_BODY_BYTES = 64 << 20  # of a provider's answer, which streaming makes many times its text
MAX_COMMAND = 10_000  # characters, of an outside agent's command
MAX_REQUEST_BYTES = 32 << 20  # of an outside agent's call to its model
MAX_TOOL_CALL_BYTES = 64 << 10  # of its call to a tool
MAX_OUTPUT_BYTES = 32 << 20  # that an outside agent prints in one game
MAX_NESTING = 64  # of the JSON that a model writes


def check_at_most(most: int, **values: int | None) -> None:
    for name, value in values.items():
        if value is not None and value > most:
            raise InputError(f"{name.replace('_', '-')} must be at most {most:,}, not {value:,}")


def shallow(value: Any) -> Any:
    """The JSON value, or ValueError. Libraries further on each fail at a depth of their own."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nests = [each for each in level if isinstance(each, list | dict)]
        if not nests:
            return value
        level = [
            item for each in nests for item in (each.values() if isinstance(each, dict) else each)
        ]
    raise ValueError(f"nested more than {MAX_NESTING} deep")


def read_json(text: str) -> Any:
    """What a model wrote, or ValueError."""
    try:
        return shallow(json.loads(text))
    except RecursionError:
        raise ValueError(f"nested more than {MAX_NESTING} deep") from None
