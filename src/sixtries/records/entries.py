"""An entry is one row of a run's results: who played, with what settings, and where."""

from collections.abc import Mapping
from typing import Any, ClassVar

from msgspec import Struct, structs

from sixtries.players.baselines import BASELINES
from sixtries.players.protocol import label_of
from sixtries.players.settings import FIRST_ADAPTER_VERSION
from sixtries.redaction import body_without_keys


class _Origin(Struct, frozen=True):
    planned: ClassVar[bool] = True  # the entry is due to play every task, so a game can be missing
    # Whether code between the model and the tools can read a result before the next call.
    scripts_calls: ClassVar[bool] = False

    def metered(self, calls: int) -> bool:
        """Whether a game's calls went through us. If not, what they used is unknown, not zero."""
        return False

    @property
    def facts(self) -> dict[str, str]:
        """What results show of it among the entry's settings."""
        return {}


class Evaluated(_Origin, frozen=True, tag="eval"):
    def metered(self, calls: int) -> bool:
        return True


class Outside(_Origin, frozen=True, tag="agent"):
    """A program that `eval` started. Unless it called the proxy, it may have called elsewhere."""

    scripts_calls: ClassVar[bool] = True

    def metered(self, calls: int) -> bool:
        return calls > 0


class OverMcp(_Origin, frozen=True, tag="mcp"):
    pass


class Imported(_Origin, frozen=True, tag="import"):
    format: str

    planned: ClassVar[bool] = False

    @property
    def facts(self) -> dict[str, str]:
        return {"imported": self.format}


class Stage(_Origin, frozen=True, tag="rollouts"):
    """A stretch of a trainer's games."""

    name: str  # such as "steps 1-10"
    series: str = ""  # of games that are kept apart in every stage, such as "test"
    served: bool = False  # a client played them on our server

    planned: ClassVar[bool] = False

    def metered(self, calls: int) -> bool:
        return not self.served

    @property
    def facts(self) -> dict[str, str]:
        return {"imported": "rollouts"}


Origin = Evaluated | Outside | OverMcp | Imported | Stage


class EntryInfo(Struct, frozen=True):
    """All that a run knows of an entry. Its name is for display, and nothing is read from that."""

    player: str
    model: str | None
    settings: dict[str, Any]  # all those of the player and the model; `prompt` is a checksum
    assists: list[str]
    origin: Origin = Evaluated()
    changes: dict[str, str] = {}  # the settings in which the player departs from its preset
    prompt_file: str = ""  # a checksum of the text of the user's own prompt
    address: str | None = None  # of the model's server
    examples: str | None = None  # a checksum of the example games in its prompt

    def __post_init__(self) -> None:
        """Keep the keys in a request's body from being stored or shown."""
        body = self.settings.get("extra_body")
        if isinstance(body, Mapping):
            hidden = self.settings | {"extra_body": body_without_keys(body)}
            structs.force_setattr(self, "settings", hidden)

    @property
    def label(self) -> str:
        return label_of(self.player, self.changes)

    @property
    def is_baseline(self) -> bool:
        return self.player in BASELINES and self.model is None

    @property
    def shown_settings(self) -> dict[str, Any]:
        return self.settings | self.origin.facts

    @property
    def prompt_version(self) -> int | None:
        """The version of our wording that the player reads, or None if it reads none."""
        unnumbered = FIRST_ADAPTER_VERSION if "instructions" in self.settings else None
        return self.settings.get("prompt_version", unnumbered)

    def plays_like(self, other: "EntryInfo") -> bool:
        """Whether the two are the same, but perhaps for their servers."""
        ours = (self.player, self.model, self.settings, self.assists, self.origin)
        return ours == (other.player, other.model, other.settings, other.assists, other.origin)
