"""The two shapes in which a file's rows come: under column names, or not yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from sixtries.errors import InputError
from sixtries.limits import MAX_COLUMNS

PADDING = " \t\n\xa0\u200b\u200e\u200f"


class MalformedError(InputError):
    """A file is not what its form demands."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file} is malformed: {cause}")
        self.cause = cause


class Record(NamedTuple):
    place: str  # such as "line 3"
    fields: MutableMapping[str, Any]  # by column; an empty cell is left out


@dataclass(frozen=True)
class Table:
    """A table is rows whose columns have names."""

    file: str
    part: str  # the sheet or the array, if the file can have several
    columns: Sequence[str]
    records: Sequence[Record]
    nameless: frozenset[str] = frozenset()  # the columns that had no header, such as "column 3"
    inherited: frozenset[str] = frozenset()  # those that come from the JSON around the rows

    def __str__(self) -> str:
        return f"{self.file}, {self.part}" if self.part else self.file

    def values(self, column: str) -> Iterator[Any]:
        """Yield the column's cells that are not empty."""
        records = self.records if column in self.filled else ()
        return (each.fields[column] for each in records if column in each.fields)

    @cached_property
    def filled(self) -> frozenset[str]:
        """These columns have something in them."""
        wanted, found = set(self.columns), set(self.inherited)
        for record in self.records:
            if found == wanted:
                break
            found.update(record.fields)
        return frozenset(found)


class Line(NamedTuple):
    number: int  # from 1
    cells: Sequence[str]

    @classmethod
    def trimmed(cls, number: int, cells: Iterable[str]) -> "Line":
        """Make a line with no padding around its cells, and no empty ones at its end."""
        kept = [cell.strip(PADDING) for cell in cells]
        while kept and not kept[-1]:
            kept.pop()
        return cls(number, kept)


@dataclass(frozen=True)
class Grid:
    """A grid is rows of text, none of them blank. One of the first may be a header."""

    file: str
    part: str
    unit: str  # what the user calls a row: "line", "row" or "item"
    lines: Sequence[Line]

    def __str__(self) -> str:
        return f"{self.file}, {self.part}" if self.part else self.file

    def place(self, line: Line) -> str:
        return f"{self.unit} {line.number}"

    def below(self, header: int | None) -> Table:
        """Return the table under the line of this index, or with None all lines under no names."""
        labels = [] if header is None else self.lines[header].cells
        body = self.lines if header is None else self.lines[header + 1 :]
        width = max(len(line.cells) for line in self.lines)
        if width > MAX_COLUMNS:
            raise InputError(f"{self} has {width:,} columns: a table may have {MAX_COLUMNS:,}")
        names = _told_apart([*labels, *[""] * (width - len(labels))])
        columns = [name or f"column {number}" for number, name in enumerate(names, 1)]
        records = [
            Record(self.place(line), {k: v for k, v in zip(columns, line.cells, strict=False) if v})
            for line in body
            if line.cells != labels  # files that were joined repeat their header
        ]
        return Table(self.file, self.part, columns, records, frozenset(columns).difference(names))

    def labelled(self) -> Table | None:
        """Return the table of lines such as `Word: saucy, Guess: crane`, if they are like that."""
        top = self.lines[:20]
        if not all(len(line.cells) > 1 and ": " in line.cells[0] for line in top):
            return None
        records, columns = [], dict[str, None]()
        for line in self.lines:
            parts = (cell.partition(": ") for cell in line.cells)
            fields = {label: value.strip() for label, _, value in parts if value}
            columns.update(dict.fromkeys(fields))
            if len(columns) > MAX_COLUMNS:
                return None
            records.append(Record(self.place(line), fields))
        return Table(self.file, self.part, list(columns), records)


def _told_apart(labels: Sequence[str]) -> list[str]:
    """Number the labels that occur twice, so that `Guess, Guess` is `Guess 1, Guess 2`."""
    counts, seen = Counter(labels), Counter[str]()
    names = []
    for label in labels:
        seen[label] += 1
        names.append(f"{label} {seen[label]}" if label and counts[label] > 1 else label)
    return names
