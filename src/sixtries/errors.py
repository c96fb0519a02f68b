"""The error that users' input can cause."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

E = TypeVar("E", bound=StrEnum)


class InputError(ValueError):
    """Bad usage or input. The message is one line that names the cause and the cure."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    return InputError(f"unknown {kind} {name!r}: choose from {', '.join(known)}")


def choice(options: type[E], kind: str, name: str) -> E:
    """The member of an enum that a user named."""
    try:
        return options(name)
    except ValueError:
        raise unknown(kind, name, options) from None
