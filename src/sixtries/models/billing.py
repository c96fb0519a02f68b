"""Attempts that gave no reply, but that the provider may charge for all the same."""

from collections.abc import Callable
from contextvars import ContextVar

from sixtries.models.protocol import Usage

# A run sets this around each call. It is told what the provider counted, or None if we gave up
# before it said, and may raise to prevent another attempt.
wasted: ContextVar[Callable[[Usage | None], None] | None] = ContextVar("wasted", default=None)


def report_wasted(usage: Usage | None) -> None:
    if tell := wasted.get():
        tell(usage)
