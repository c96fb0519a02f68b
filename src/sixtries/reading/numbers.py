"""Numbers as people and spreadsheets write them: 1,234.5 and 1.234,5, 1 234, 12% and 1.2E-05."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

LONGEST = 400  # characters of a number
_SPACERS = " '’_\xa0\u2009\u202f"  # which part thousands whatever the decimal mark is


class Notation:
    """A notation is a decimal mark. The other of point and comma then parts thousands."""

    def __init__(self, mark: str, grouping: str) -> None:
        gap = f"[{grouping}{_SPACERS}]"
        grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"  # or lakhs
        self._pattern = re.compile(
            rf"(?P<sign>[-−+]?)(?=[{mark}]?\d)(?P<whole>{grouped}|\d*)(?:[{mark}](?P<part>\d*))?"
            r"(?:[eE](?P<power>[-+]?\d+))?\s?(?P<percent>%?)"
        )

    def read(self, cell: str) -> float | None:
        """Give a cell's value, or None if it is no finite number in this notation."""
        found = self._pattern.fullmatch(cell) if len(cell) <= LONGEST else None
        if found is None:
            return None
        whole = "".join(filter(str.isdecimal, found["whole"]))
        power = int(found["power"] or 0) - (2 if found["percent"] else 0)
        value = float(f"0{whole}.{found['part'] or ''}e{power}")
        if not math.isfinite(value):
            return None
        return -value if found["sign"] in ("-", "−") else value


POINT, COMMA = Notation(".", ","), Notation(",", ".")


class Numbers(NamedTuple):
    values: list[float | None]  # None for a cell that is no number
    doubtful: int | None  # the first cell that may mean something else, as 1,234 may beside 56


def is_number(cell: str) -> bool:
    return POINT.read(cell) is not None or COMMA.read(cell) is not None


def read_numbers(cells: Sequence[str]) -> Numbers:
    """Read a column in the one notation that fits most of it. If both do, that is the point's.

    There is no doubt if the two readings are in the same proportions. Nor is there about 1,200
    beside 5, since it has thousands in the point's notation, and needless zeros in the other.

    >>> read_numbers(["1,234", "0,5"]), read_numbers(["1,234", "5"])
    (Numbers(values=[1.234, 0.5], doubtful=None), Numbers(values=[1234.0, 5.0], doubtful=0))
    """
    by_point = list(map(POINT.read, cells))
    if not any("," in cell or "." in cell for cell in cells):
        return Numbers(by_point, None)
    by_comma = list(map(COMMA.read, cells))
    if by_point.count(None) != by_comma.count(None):
        return Numbers(min(by_point, by_comma, key=lambda values: values.count(None)), None)
    pairs = list(zip(by_point, by_comma, strict=True))
    if len({round(math.log10(abs(one / other))) for one, other in pairs if one and other}) < 2:
        return Numbers(by_point, None)
    marked = [n for n, (one, other) in enumerate(pairs) if one != other]
    padded = next((n for n in marked if cells[n].endswith("0")), None)
    if padded is None:
        return Numbers(by_point, marked[0])
    return Numbers(by_point, padded if "." in cells[padded] else None)
