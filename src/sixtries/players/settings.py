"""The settings of a model's player. The levels of autonomy are presets of them."""

import re
from dataclasses import dataclass
from enum import StrEnum

from sixtries.errors import InputError
from sixtries.game.notation import FeedbackFormat

PROMPT_VERSION = 3  # that of a new run; `wording.py` has every version
FIRST_ADAPTER_VERSION = 2  # the players that stand for an adapter have read no earlier one


class Assist(StrEnum):
    """Work that the harness does for the model."""

    NONE = "none"
    CLUES = "clues"  # a summary of what is known
    CANDIDATES = "candidates"  # the words that still fit
    CHOICES = "choices"  # decoding constrained to those words


class Toolset(StrEnum):
    GUESS = "guess"  # one tool, which returns the feedback; code ends the game
    KEYPAD = "keypad"  # click, read, clear and end; the model ends the game


class Calling(StrEnum):
    NATIVE = "native"  # the provider's tool calls
    SCHEMA = "schema"  # a JSON reply that the server holds to a schema
    PROMPT = "prompt"  # a JSON reply that the prompt asks for


class Context(StrEnum):
    """How tool results and remembered steps are written."""

    TEXT = "text"
    JSON = "json"


class Sight(StrEnum):
    """How the explorer sees the page."""

    SNAPSHOT = "snapshot"  # as text, in which each element has a ref to click
    SCREENSHOT = "screenshot"  # as a picture, in which it clicks by position


class Memory(str):
    """`full`, `last`, `window:N`, `summary` or `log`."""

    def __new__(cls, text: str) -> "Memory":
        if not re.fullmatch(r"full|last|summary|log|window:[1-9]\d{0,5}", text):
            raise InputError(f"unknown memory {text!r}: use full, last, window:N, summary or log")
        return super().__new__(cls, text)

    @property
    def window(self) -> int:
        """How many recent steps a shortened memory shows in full."""
        return int(self.partition(":")[2] or 1)


@dataclass(frozen=True)
class Settings:
    """Users' templates can read these, so they hold nothing that reaches a file."""

    feedback: FeedbackFormat = FeedbackFormat.LETTERS
    assist: Assist = Assist.NONE
    prompt_version: int = PROMPT_VERSION
    example: bool = False  # a one-line example turn, which tiny models need
    verbatim: bool = False  # the prompt file is no template, and nothing is added to it
    # The rest apply to the levels that call tools.
    toolset: Toolset | None = None
    calling: Calling = Calling.NATIVE
    memory: Memory = Memory("full")  # noqa: RUF009
    context: Context = Context.TEXT
    strategy: bool = False  # written advice on how to use the tools
    board_summary: bool = False  # the model must restate the board before each action
    sight: Sight = Sight.SNAPSHOT
