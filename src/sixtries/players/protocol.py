"""What a player is, and what it is handed."""

import random
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from sixtries.game.endings import Ending
from sixtries.game.kinds import TaskKind
from sixtries.game.rules import Rejection
from sixtries.hosts.protocol import Game, Page
from sixtries.models.protocol import Model, Reply, Request


class StepError(StrEnum):
    """Why a step of a tool-using model came to nothing."""

    NO_ACTION = "no_action"
    BAD_JSON = "bad_json"
    UNKNOWN_TOOL = "unknown_tool"
    BAD_ARGUMENTS = "bad_arguments"


@dataclass(frozen=True)
class ToolUse:
    """One call and what the model was told of it. `tool` is empty if no call could be read."""

    tool: str
    arguments: str
    result: str
    error: StepError | None = None


class StopPlay(BaseException):
    """The referee raises this once play is over. It passes a player's own retry loop."""


class Forfeit(Exception):
    """A player raises this to end its game by its own fault. The record keeps the message."""

    def __init__(self, ending: Ending, message: str) -> None:
        super().__init__(message)
        self.ending = ending


class RefereedGame(Game, Protocol):
    """A Game that keeps the record and the limits. The board alone decides the outcome."""

    @property
    def kind(self) -> TaskKind:
        """What the task asks for: a whole game, or one move."""

    @property
    def model(self) -> Model:
        """The entry's model. Calls made through it are recorded, counted and resumable."""

    @property
    def random(self) -> random.Random:
        """Seeded by the run's seed, the task and the repeat."""

    @property
    def rejections_left(self) -> int:
        """The last of them forfeits the game."""

    def reject(self, rejection: Rejection) -> None:
        """Count a reply from which no guess could be read."""

    def resign(self) -> None:
        """Give up. Return from `play` next."""

    def claim(self, won: bool) -> None:
        """Say how the game ended. The claim is checked, and changes nothing."""

    def note(self, fact: str | ToolUse) -> None:
        """Add to the record."""


class BrowsingGame(RefereedGame, Protocol):
    """What a player gets that has `explores = True`. It plays on the page, and not by `guess`."""

    @property
    def address(self) -> str | None:
        """Where the page is, or None if there is none to explore."""

    async def browse(self, action: Callable[[Page], Awaitable[str | None]]) -> str | None:
        """Act on the page. The rows and refusals that follow go into the record."""


def label_of(player: str, changes: Mapping[str, str]) -> str:
    """A player's name with its changes, as in `agent,memory=last`."""
    return ",".join([player, *(f"{name}={value}" for name, value in changes.items())])


@dataclass(frozen=True, kw_only=True)
class PlayerInfo:
    """All that a run knows of a player, beside its `play`."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)  # all that decide how it plays
    assists: list[str] = field(default_factory=list)
    changes: dict[str, str] = field(default_factory=dict)  # from its preset, as its name shows them
    prompt_file: str = ""  # a checksum of the user's own prompt
    uses_model: bool = True  # it is paired with each model
    explores: bool = False  # it plays on a web page, as a BrowsingGame
    guesses_every_call: bool = False  # which bounds its calls more tightly than the step limit

    @property
    def label(self) -> str:
        return label_of(self.name, self.changes)

    @classmethod
    def of(cls, player: object) -> "PlayerInfo":
        """Its `info`. A user's player may have `name`, `uses_model` and `explores` instead."""
        if isinstance(info := getattr(player, "info", None), cls):
            return info
        kind = player if isinstance(player, type) else type(player)
        name = str(getattr(player, "name", kind.__name__))
        uses, explores = getattr(player, "uses_model", True), getattr(player, "explores", False)
        return cls(name=name, uses_model=bool(uses), explores=bool(explores))


class Player(Protocol):
    """Owns the loop, so that a solver and a free agent both fit.

    Games overlap: keep a game's state in `play`, or hand over the class to get one instance a game.
    """

    async def play(self, game: RefereedGame) -> None: ...


class Dialogue(Protocol):
    """One game's prompts, parser and tools. It never calls a model, so a trainer can drive it."""

    async def start(self, game: RefereedGame) -> Request: ...

    async def advance(self, game: RefereedGame, reply: Reply) -> Request | None:
        """Act on the reply, and return the next request, or None to stop."""


async def converse(dialogue: Dialogue, game: RefereedGame) -> None:
    """The whole agent loop."""
    request: Request | None = await dialogue.start(game)
    while request is not None:
        request = await dialogue.advance(game, await game.model.complete(request))
