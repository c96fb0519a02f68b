"""What a host offers beyond a Game, if it plays on a web page."""

from typing import Protocol, runtime_checkable

from sixtries.game.rules import Rejection


class PageError(Exception):
    """An action did nothing, through no fault of the host. The message is for the player."""


class Page(Protocol):
    """What a person could do at the page, and no more: no scripts, traffic, storage or address bar.

    An action returns once the tiles that it set turning are at rest.
    """

    @property
    def address(self) -> str: ...

    async def look(self) -> str:
        """The accessibility tree, in which each element has a ref."""

    async def click(self, ref: str) -> None: ...

    async def type(self, text: str) -> None: ...

    async def press(self, key: str) -> None: ...

    async def wait(self, seconds: float) -> None: ...


@runtime_checkable
class PageGame(Protocol):
    """A Game on a page."""

    async def explore(self) -> Page:
        """Hand over the page as a visitor finds it. From now on the game only watches it."""

    def refusals(self) -> list[Rejection]:
        """The words that the page has refused its explorer since the last call."""

    def revealed(self) -> str:
        """The answer, if the page has shown it after the end, or else an empty string."""
