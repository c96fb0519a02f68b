"""What the readers of harnesses' logs have in common."""

import json
import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from sixtries.errors import InputError
from sixtries.importing import cells
from sixtries.importing.logged import LoggedTurn, Taken
from sixtries.reading.documents import loads

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=2**53)]
Seconds = Annotated[float, Meta(ge=0, le=1e15)]


def shaped(value: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"it is not as its harness writes it: {error}") from None


def document_in(text: str | bytes, shape: type[T]) -> T:
    try:
        return shaped(loads(text), shape)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " if error.lineno > 1 else ""
        cause = f"it is not valid JSON at {place}column {error.colno} ({error.msg})"
        raise InputError(f"it is malformed: {cause}") from None


def day_in(timestamp: object) -> str | None:
    found = re.match(r"\d{4}-\d\d-\d\d", str(timestamp))
    return found[0] if found else None


def with_rows(turns: list[LoggedTurn], rows: list[tuple[str, str]]) -> list[LoggedTurn]:
    """Accept the attempts that the rows bear out."""
    found, waiting = [], list(rows)
    for turn in turns:
        if waiting and (turn.guess or "").strip().lower() == waiting[0][0]:
            turn = turn._replace(shown=cells.colours(waiting.pop(0)[1]), taken=Taken.ACCEPTED)
        found.append(turn)
    return found + [LoggedTurn(word, cells.colours(shown)) for word, shown in waiting]
