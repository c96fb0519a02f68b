"""Dates as tables have them. One that could be two days is left unknown."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from dateutil import parser

from sixtries.errors import warn

SPREADSHEET_DAY_0 = date(1899, 12, 30)

_YEAR_FIRST = re.compile(r"\d{4}\D")
_HAS_YEAR = re.compile(r"\d{4}|\d+\D+\d+\D+\d+")  # without one, the parser would take this year
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([-/.])(\d\d?)\2")


def holds_date(cell: Any) -> bool:
    """Tell a date, readable or not, from the number of a day or a span of seconds."""
    text = str(cell)
    return len(text) > 4 and re.fullmatch(r"\d{1,4}(\.\d+)?|True|False", text) is None


def iso_dates(written: Iterable[str], source: str) -> dict[str, str]:
    """Map each date to ISO 8601. Those that read only one way tell whether the day comes first."""
    texts = sorted(set(written))
    orders = {order for order in map(_day_comes_first, texts) if order is not None}
    found, unknown = {}, []
    for text in texts:
        readings = {_day(text, day_first) for day_first in orders or (True, False)}
        day = readings.pop()
        if day and not readings:
            found[text] = day
        else:
            unknown.append((text, "could be two days" if readings else "is no date"))
    if unknown:
        text, why = unknown[0]
        warn(f"{source}: {text[:40]!r} {why}, so such dates are unknown: write as 2024-02-01")
    return found


def day_of(moment: float) -> str | None:
    """Return the day, in UTC, of so many seconds since 1970, or None if there is no such day."""
    try:
        return datetime.fromtimestamp(moment, UTC).date().isoformat()
    except (ValueError, OverflowError, OSError):
        return None


def _day_comes_first(text: str) -> bool | None:
    found = _DAY_AND_MONTH.match(text)
    if found is None:
        return None
    if int(found[3]) > 12:
        return False
    return True if int(found[1]) > 12 or found[2] == "." else None


def _day(text: str, day_first: bool) -> str | None:
    with suppress(ValueError):
        return date.fromisoformat(text[:10] if "-" in text else text).isoformat()
    if re.fullmatch(r"[45]\d{4}(\.\d+)?", text):  # a spreadsheet's, from 2009 to 2064
        return (SPREADSHEET_DAY_0 + timedelta(int(text[:5]))).isoformat()
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):  # seconds or milliseconds
        return day_of(int(text[:10]))
    if len(text) > 60 or text.isdigit() or not _HAS_YEAR.search(text):
        return None
    with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
        day: date = parser.parse(text, dayfirst=day_first and not _YEAR_FIRST.match(text)).date()
        return day.isoformat()
    return None
