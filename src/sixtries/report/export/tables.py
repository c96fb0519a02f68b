"""Tables for other programs, in which a model's text stays text."""

import csv
import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass
from typing import TextIO

import msgspec

from sixtries.formatting import plain


def write_csv(file: TextIO, kind: type[msgspec.Struct], rows: Iterable[object]) -> None:
    """Write rows of one kind under a header. A list is joined by spaces, and None is empty."""
    names = kind.__struct_fields__
    write_cells(file, names, ([getattr(row, name) for name in names] for row in rows))


def write_cells(file: TextIO, names: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """CSV that is safe to open in a spreadsheet."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(map(_cell, row) for row in rows)


def write_json_lines(file: TextIO, rows: Iterable[object]) -> None:
    """Exact. All that is not ASCII is escaped, so that it is safe on any terminal."""
    file.writelines(json.dumps(msgspec.to_builtins(row)) + "\n" for row in rows)


def _cell(value: object) -> object:
    if is_dataclass(value):
        value = " ".join(f"{name}={count}" for name, count in vars(value).items())
    if isinstance(value, tuple):
        value = " ".join(map(str, value))
    if not isinstance(value, str):
        return value
    text = plain(value)
    start = unicodedata.normalize("NFKC", text.lstrip()[:1])  # a full-width = is a formula too
    return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
