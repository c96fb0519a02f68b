"""Tables for other programs, in which a model's text stays text."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any, TextIO

import msgspec

from sixtries.report.commentary import listed, place
from sixtries.report.screen import one_line, plain
from sixtries.review.standings import Leaderboard
from sixtries.review.tally import COLUMNS

# What could start markup. An underscore inside a word cannot.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$!#]|(?<![^\W_])_|_(?![^\W_])")


def write_csv(file: TextIO, kind: type[Any], rows: Iterable[object]) -> None:
    """Dataclasses of one kind, under a header. A list is joined by spaces, and None is empty."""
    names = [field.name for field in fields(kind)]
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_cell(getattr(row, name)) for name in names] for row in rows)


def write_json_lines(file: TextIO, rows: Iterable[object]) -> None:
    """Exact. All that is not ASCII is escaped, so that it is safe on any terminal."""
    file.writelines(json.dumps(msgspec.to_builtins(row)) + "\n" for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = plain(value)
    start = unicodedata.normalize("NFKC", text.lstrip()[:1])  # a full-width = is a formula too
    return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text


def markdown(boards: Sequence[Leaderboard]) -> str:
    return "\n\n".join("\n".join(_leaderboard(board)) for board in boards)


def _leaderboard(board: Leaderboard) -> Iterator[str]:
    yield f"### {_text(board.name)}\n"
    yield _line(["place", "player", *COLUMNS, "notes"])
    yield _line(["---", "---", *["---:"] * len(COLUMNS), "---"])
    for each in board.standings:
        ties = [f"cannot be told from {listed(each.tied_with, board)}"] if each.tied_with else []
        notes = _text("; ".join([*each.cautions, *ties, *each.warnings]))
        figures = [cell.replace("~", "\\~") for cell in each.cells()]
        yield _line([place(each), _text(each.entry), *figures, notes])
    order = "adjusted score" if board.ranked_by == "adjusted_score" else "score"
    yield "\n" + _text(" ".join([f"By {order}; lower is better.", *board.notes]))


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))
