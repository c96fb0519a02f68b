"""The tables in JSON, however deep they lie: arrays of objects, keyed objects, and plain arrays."""

import json
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from sixtries.errors import InputError
from sixtries.limits import MAX_CELLS, MAX_COLUMNS, MAX_LINES
from sixtries.reading.tables import Grid, Line, Record, Table

Fields = Mapping[str, Any]
Wanted = Callable[[Fields], bool]  # whether an object with these fields is a row

KEY, VALUE = "key", "value"  # the columns of an object whose keys are data
MAX_DEPTH = 8  # at which rows are looked for
MOST_AROUND = 200  # fields; an object with more is a mass of figures, and describes no rows
SAMPLE = 50  # items that show what an array holds


@dataclass(frozen=True)
class BrokenLine:
    """This stands for a line of JSON Lines that is not valid."""

    why: str


class JsonLines(list[Any]):
    """The values of a file's lines, each at the index of its line. A blank line has None."""


def loads(text: str | bytes) -> Any:
    """Read JSON. pandas and Python write NaN for what is missing, so that is null."""
    try:
        return _DECODER.decode(text if isinstance(text, str) else text.decode("utf-8-sig"))
    except json.JSONDecodeError:
        raise
    except ValueError:  # Python has a limit of its own on digits
        raise json.JSONDecodeError("a number is too long, or text is not UTF-8", "", 0) from None


_DECODER = json.JSONDecoder(parse_constant=lambda name: None)


def parse_json(text: str) -> Any:
    """Return the value of JSON, or the values of JSON Lines. Raises JSONDecodeError."""
    try:
        return loads(text)
    except json.JSONDecodeError:
        lines = JsonLines(map(_line, text.split("\n")))
        objects = sum(isinstance(each, dict | list) for each in lines)
        broken = sum(isinstance(each, BrokenLine) for each in lines)
        if objects <= broken or text.lstrip().partition("\n")[0].strip() in ("[", "{"):
            raise
        return lines


def _line(text: str) -> Any:
    try:
        return loads(text) if text.strip() else None
    except json.JSONDecodeError as error:
        return BrokenLine(f"it is not valid JSON ({error.msg}, column {error.colno})")


def tables_in(value: Any, file: str, wanted: Wanted | None) -> list[Table | Grid]:
    """Return the tables whose rows are wanted, or else the outermost collections of any kind."""
    value = _by_rows(value)
    if wanted:
        search = _Search(wanted)
        search.look(value, _Where())
        if search.found:
            return [rows.table(file, part) for part, rows in search.found.items()]
    found = list(_collections(value, _Where()))
    arrays = [(where, each) for where, each in found if isinstance(each, list)]
    return [_as_it_is(each, where, file) for where, each in arrays or found]


@dataclass(frozen=True)
class _Where:
    part: str = ""  # the keys that lead here, as in results.games
    place: str = ""  # the items that do, as in item 2, item 5
    around: dict[str, Any] = field(default_factory=dict)  # the fields of the objects that hold it

    def under(self, key: str) -> "_Where":
        return _Where(f"{self.part}.{key}" if self.part else key, self.place, self.around)

    def at(self, place: str) -> "_Where":
        return _Where(self.part, f"{self.place}, {place}" if self.place else place, self.around)


@dataclass
class _Rows:
    records: list[Record] = field(default_factory=list)
    own: dict[str, None] = field(default_factory=dict)  # the columns, in order
    around: dict[str, None] = field(default_factory=dict)
    _last_around: object = None

    def add(self, fields: Fields, where: _Where) -> None:
        self.own.update(dict.fromkeys(fields))
        if where.around is not self._last_around:
            self.around.update(dict.fromkeys(where.around))
            self._last_around = where.around
        filled = {name: value for name, value in fields.items() if value not in (None, "")}
        merged = ChainMap(filled, where.around) if where.around else filled
        self.records.append(Record(where.place, merged))

    def table(self, file: str, part: str) -> Table:
        columns = list(self.own | self.around)
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"{file} has {len(columns):,} keys: a table may have {MAX_COLUMNS:,}")
        inherited = frozenset(self.around.keys() - self.own.keys())
        return Table(file, part, columns, self.records, inherited=inherited)


class _Search:
    """A walk down a document, which stops at the wanted rows and gathers them by their part."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self.found: dict[str, _Rows] = {}

    def look(self, value: Any, where: _Where, depth: int = 0) -> None:
        if depth > MAX_DEPTH or not isinstance(value, list | dict):
            return
        if isinstance(value, list) or _is_keyed(value):
            self._look_among(value, where, depth)
        elif self._is_row(value, where):
            self._add(_flat(value), where)
        else:
            self._look_inside(value, where, depth)

    def _look_among(self, value: list[Any] | dict[str, Any], where: _Where, depth: int) -> None:
        some = value[:SAMPLE] if isinstance(value, list) else list(value.values())[:SAMPLE]
        if any(isinstance(each, dict) and self._is_row(each, where) for each in some):
            for place, fields in _items(value):
                self._add(fields, where.at(place))
        elif isinstance(value, dict):
            self._look_inside(value, where, depth)
        elif _has_objects(some):
            for place, item in _numbered(value):
                self.look(item, where.at(place), depth + 1)

    def _look_inside(self, value: dict[str, Any], where: _Where, depth: int) -> None:
        where = replace(where, around=where.around | self._description(value, where))
        for key, child in value.items():
            if isinstance(child, dict) and self._is_row(child, where):
                self._add({KEY: key} | _flat(child), where.at(key[:40]))
            else:
                self.look(child, where.under(key), depth + 1)

    def _description(self, value: dict[str, Any], where: _Where) -> dict[str, Any]:
        """Return the fields that hold for all rows in an object, such as their model's name."""
        if _is_keyed(value):
            return {}
        beside = {key: each for key, each in value.items() if not self._rows_within([each])}
        prefix = f"{where.part.rpartition('.')[2]}." if where.part else ""
        plain = {k: v for k, v in _flat(beside, prefix).items() if _is_plain(v)}
        return plain if len(plain) <= MOST_AROUND else {}

    def _is_row(self, value: dict[str, Any], where: _Where) -> bool:
        """An object is a row if it has the wanted fields, or its inner objects make up one row."""
        if _is_keyed(value):
            return False
        if self._wanted(where.around | value):
            # A game's own guesses may look like rows. Any other rows make it a mere wrapping.
            rest = {key: each for key, each in value.items() if not self._rows_within([each])}
            return len(rest) == len(value) or not self._wanted(where.around | rest)
        return self._wanted({**where.around, **_flat(value)}) and self._rows_within(value) < 2

    def _rows_within(self, value: list[Any] | dict[str, Any], depth: int = 0) -> int:
        count = 0
        for inner in value[:2] if isinstance(value, list) else value.values():
            if isinstance(inner, dict) and self._wanted(inner):
                count += 1
            elif isinstance(inner, list | dict) and depth < MAX_DEPTH:
                count += self._rows_within(inner, depth + 1)
        return count

    def _add(self, fields: Fields, where: _Where) -> None:
        if where.part not in self.found:
            self.found[where.part] = _Rows()
        self.found[where.part].add(fields, where)


def _is_plain(value: Any) -> bool:
    return value not in (None, "") and not isinstance(value, list | dict)


def _has_objects(items: list[Any]) -> bool:
    inner = (each[:SAMPLE] for each in items if isinstance(each, list))
    return any(isinstance(each, dict) for each in chain(items, *inner))


def _flat(value: Fields, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Bring the fields of inner objects up, under names such as `game.solution`."""
    fields = {}
    for key, inner in value.items():
        if isinstance(inner, dict) and depth < 2 and not _is_keyed(inner):
            fields.update(_flat(inner, f"{prefix}{key}.", depth + 1))
        else:
            fields[prefix + key] = inner
    return fields


def _is_keyed(value: dict[str, Any]) -> bool:
    """Tell whether an object's keys are data: it has only numbers, or only objects of one kind."""
    values = list(value.values())
    if len(values) < 2 or len(values) > MAX_COLUMNS:
        return len(values) > MAX_COLUMNS
    if all(isinstance(each, int | float) for each in values):
        return True
    if not all(isinstance(each, dict) for each in values):
        return False
    shared = set(values[0]).intersection(*values)
    return 2 * len(shared) > max(map(len, values))


def _by_rows(value: Any) -> Any:
    """Turn what pandas writes by default, numbered cells for each column, into rows."""
    if not isinstance(value, dict) or not value:
        return value
    if not all(isinstance(cells, dict) and "".join(cells).isdigit() for cells in value.values()):
        return value
    numbers = next(iter(value.values()))
    if any(cells.keys() != numbers.keys() for cells in value.values()):
        return value
    return [{column: cells[number] for column, cells in value.items()} for number in numbers]


def _numbered(items: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    by_lines = isinstance(items, JsonLines)
    for number, item in enumerate(items, 1):
        if item is not None or not by_lines:
            yield f"line {number}" if by_lines else f"item {number}", item


def _items(value: list[Any] | dict[str, Any]) -> Iterator[tuple[str, Fields]]:
    """Yield the place and the fields of each item. One that is no object is a field itself."""
    if len(value) > MAX_LINES:
        raise InputError(f"it has {len(value):,} items: an array may have {MAX_LINES:,}")
    if isinstance(value, list):
        for place, item in _numbered(value):
            yield place, _flat(item) if isinstance(item, dict) else {VALUE: item}
    else:
        for key, item in value.items():
            yield key[:40], {KEY: key} | (_flat(item) if isinstance(item, dict) else {VALUE: item})


def _collections(value: Any, where: _Where, depth: int = 0) -> Iterator[tuple[_Where, Any]]:
    if isinstance(value, list) or (isinstance(value, dict) and _is_keyed(value)):
        if value:
            yield where, value
    elif isinstance(value, dict) and depth < MAX_DEPTH:
        inner = [
            each
            for key, child in value.items()
            for each in _collections(child, where.under(key), depth + 1)
        ]
        if inner:
            yield from inner
        elif len(value) == 1 and depth == 0:  # one line of JSON Lines
            yield where, [value]
        elif len(value) > 2 or (value and depth == 0):  # with fewer it may be settings
            yield where, value


def _as_it_is(value: Any, where: _Where, file: str) -> Table | Grid:
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        if len(value) > MAX_LINES:
            raise InputError(f"{file} has {len(value):,} items: an array may have {MAX_LINES:,}")
        rows = [item if isinstance(item, list) else [item] for item in value]
        if sum(map(len, rows)) > MAX_CELLS:
            raise InputError(f"{file} is too large: a table may have {MAX_CELLS:,} cells")
        lines = [Line(number, list(map(as_text, row))) for number, row in enumerate(rows, 1)]
        return Grid(file, where.part, "item", [line for line in lines if any(line.cells)])
    found = _Rows()
    for place, fields in _items(value):
        found.add(fields, where.at(place))
    return found.table(file, where.part)


def as_text(value: object) -> str:
    """Write a value as a cell. What is neither text nor a number cannot pass for a word."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    return f"<{json.dumps(value, default=lambda broken: broken.why)[:80]}>"
