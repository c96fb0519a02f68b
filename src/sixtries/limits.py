"""Sizes far above real use, past which input is refused rather than waited for."""

import json
from typing import Any

from sixtries.errors import InputError

MAX_FILE_BYTES = 32 << 20
MAX_WORDS = 500_000  # in one list
MAX_GUESSES = 1_000  # in one game
MAX_REJECTIONS = 1_000
MAX_STEPS = 10_000  # model calls in one game
MAX_CONCURRENCY = 10_000
MAX_REPLY = 4_000_000  # characters, or about a million tokens
MAX_BODY_BYTES = 64 << 20  # of a provider's answer, which streaming makes many times its text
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
