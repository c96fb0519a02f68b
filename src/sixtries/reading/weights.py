"""Words with their weights, from a table of any form."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sixtries.errors import InputError, warn
from sixtries.formatting import counted
from sixtries.game.letters import PLAIN, Alphabet, fold
from sixtries.game.weights import MAX_WEIGHT, added_up
from sixtries.limits import MAX_WORDS
from sixtries.reading import lists, words
from sixtries.reading.columns import (
    NO_NAMES,
    SAMPLE,
    Columns,
    Named,
    Role,
    listing,
    option,
    words_of,
)
from sixtries.reading.documents import VALUE, as_text
from sixtries.reading.numbers import is_number, read_numbers
from sixtries.reading.tables import Grid, Line, Record, Table

WEIGHT = Role(
    "weight",
    (
        *("weight", "weights", "probability", "prob", "prior", "likelihood"),
        *("frequency", "freq", "count", "occurrences"),
    ),
    beside=("word", "answer", "relative", "raw", "total", "per", "million", "percent"),
)
# A column of numbers with one of these in its name does not say how likely a word is.
NO_WEIGHTS = frozenset(
    ("rank", "id", "index", "number", "no", "puzzle", "day", "date", "length", "log", "zipf")
)
EXAMPLE = "give each word a number, as in crane,3"

_AFTER_A_WORD = re.compile(r"[\s:=]+")


class Weighed(NamedTuple):
    word: words.Entry
    cell: str  # its weight as it is written
    row: Record


def read_weights(
    path: str | Path,
    length: int | None = None,
    spelling: Alphabet = PLAIN,
    named: Named = NO_NAMES,
) -> dict[str, float]:
    """Return the words of `length`, or else of the usual length, as written, with their weights."""
    table, names = _table(path, named)
    word_column = _column_of_words(table, names)
    column = _column_of_weights(table, word_column, named)
    rows = _rows(table, word_column, column)
    numbers = read_numbers([each.cell for each in rows])
    if _ends_in_a_sum(rows, numbers.values):
        warn(f"{path}, {rows.pop().word.place}: 'total' is read as the sum, and left out")
    kept = set(words.of_one_length(path, [each.word.text for each in rows], length, spelling))
    found = [
        (each, _checked(path, each, value))
        for each, value in zip(rows, numbers.values, strict=False)
        if each.word.text in kept
    ]
    if not any(value for _, value in found):
        raise InputError(f"{path}: every weight is 0, so no word can be the secret: give one more")
    if numbers.doubtful is not None and _is_text(table):
        _tell_of_doubt(path, rows[numbers.doubtful], numbers.values[numbers.doubtful])
    weights = added_up((each.word.text, value) for each, value in _once(path, found, spelling))
    _warn_of_rounding(path, weights)
    return weights


def _table(path: str | Path, named: Named) -> tuple[Table, Named]:
    rows, names = words.rows_of_list(path, named, "secret", code=False)
    if isinstance(rows, Grid):
        rows, names = words.as_table(_parted_after_words(rows), names)
    if not (rows.lines if isinstance(rows, Grid) else rows.records and rows.columns):
        raise InputError(f"{path} holds no words: {EXAMPLE}")
    if isinstance(rows, Grid):
        if not any(is_number(cell) for line in rows.lines for cell in line.cells):
            raise InputError(f"{path} has no weights: {EXAMPLE}, or give the file to --answers")
        rows = rows.below(None)  # so that the line at fault is named
    if len(rows.records) > MAX_WORDS:
        raise InputError(f"{path} holds {len(rows.records):,} words: a list may have {MAX_WORDS:,}")
    return rows, names


def _parted_after_words(grid: Grid) -> Grid:
    """Part lines such as `crane: 12`, and `crane 0,5`, whose comma passed for a delimiter."""
    texts = [",".join(line.cells) for line in grid.lines[:SAMPLE]]
    if grid.unit != "line" or 2 * sum(map(_is_word_and_number, texts)) <= len(texts):
        return grid
    parted = (_AFTER_A_WORD.split(",".join(line.cells), maxsplit=1) for line in grid.lines)
    lines = [Line(line.number, cells) for line, cells in zip(grid.lines, parted, strict=True)]
    return replace(grid, lines=lines)


def _is_word_and_number(text: str) -> bool:
    word, *rest = _AFTER_A_WORD.split(text, maxsplit=1)
    return bool(rest) and lists.is_word(word.strip(lists.QUOTES)) and is_number(rest[0])


def _column_of_words(table: Table, names: Named) -> str:
    """A stray word among the weights does not make theirs a second column of words."""
    found = [each for each in lists.columns_of_words(table) if not _holds_numbers(table, each)]
    if len(found) == 1 and not names.names.get("word"):
        return Columns(table, NO_NAMES).take(lists.WORD) or found[0]
    return words.column_of_words(table, names)


def _column_of_weights(table: Table, word_column: str, named: Named) -> str:
    wanted = named.names.get("weight")
    if wanted:
        chosen = named.among("weight", table.columns)
        if not chosen:
            raise InputError(f"{table} has no column {wanted[0]!r}: it has {listing(table)}")
        return chosen[0]
    columns = Columns(table, NO_NAMES)
    columns.give(lists.WORD, [word_column])
    by_name = columns.take(WEIGHT)
    if by_name:
        return by_name
    others = [each for each in columns.free if each not in table.inherited]
    numeric = [each for each in others if _holds_numbers(table, each)]
    likely = [each for each in numeric or others if _may_weigh(table, each, word_column)]
    if len(likely) == 1 and (numeric or likely[0] == VALUE or likely[0] in table.nameless):
        if likely[0] != VALUE and likely[0] not in table.nameless:
            warn(f"{table}: {listing(table, likely)} is read as the weights")
        return likely[0]
    if numeric and likely:
        cause = f"several columns could hold the weights: {listing(table, likely)}"
    else:
        cause = f"no column is called weight or could hold the weights; it has {listing(table)}"
    example = (likely or others or table.columns)[-1]
    if example in table.nameless:
        example = str(table.columns.index(example) + 1)
    cure = f"put them under 'weight', or choose as in {option('weight', example)}"
    raise InputError(f"{table}: {cause}; {cure}")


def _holds_numbers(table: Table, column: str) -> bool:
    cells = [as_text(each) for each in islice(table.values(column), SAMPLE)]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def _may_weigh(table: Table, column: str, word_column: str) -> bool:
    """Ranks are no weights, and nor are the numbers that count the rows before their words."""
    if not NO_WEIGHTS.isdisjoint(words_of(column)):
        return False
    if table.columns.index(column) > table.columns.index(word_column):
        return True
    cells = [as_text(each).rstrip(".") for each in islice(table.values(column), SAMPLE)]
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1))
    return len(cells) < 2 or cells not in counts


def _rows(table: Table, word_column: str, column: str) -> list[Weighed]:
    found, empty = [], []
    for row in table.records:
        if word_column not in row.fields:
            empty.append(row.place)
            continue
        _check_not_split(table, row, column)
        cell = as_text(row.fields[column]) if column in row.fields else ""
        found.append(Weighed(words.Entry(as_text(row.fields[word_column]), row.place), cell, row))
    if not found:
        raise InputError(f"{table} holds no words under {listing(table, [word_column])}")
    if empty:
        warn(f"{table}: left out {counted(len(empty), 'row')} with no word, first at {empty[0]}")
    return found


def _check_not_split(table: Table, row: Record, column: str) -> None:
    """In `crane,1,234` a comma has made two cells of one number, and the row outruns its header."""
    last = table.columns[-1]
    if last not in table.nameless or column in table.nameless or not _is_text(table):
        return
    header = max(n for n, name in enumerate(table.columns) if name not in table.nameless)
    after = as_text(row.fields.get(table.columns[table.columns.index(column) + 1], ""))
    if after[:1].isdecimal() and table.columns[header + 1] in row.fields:
        cause = f"it has more cells than the header, as if {after[:20]!r} were part of its weight"
        raise InputError(f"{table}, {row.place}: {cause}; quote the number, or write it unbroken")


def _is_text(table: Table) -> bool:
    """A workbook and JSON hold numbers, but lines of text only what someone wrote for them."""
    row = table.records[0]
    return row.place.startswith("line") and all(isinstance(c, str) for c in row.fields.values())


def _ends_in_a_sum(rows: Sequence[Weighed], values: Sequence[float | None]) -> bool:
    """TOTAL is a word too, so the last row must also add the others up."""
    if len(rows) < 3 or fold(rows[-1].word.text) != "total":
        return False
    return math.isclose(values[-1] or 0, sum(filter(None, values[:-1])), rel_tol=0.01)


def _checked(path: str | Path, row: Weighed, value: float | None) -> float:
    if value is not None and value >= 0:
        return value
    if not row.cell:
        cause = "has no weight: give it a number"
    elif value is not None:
        cause = f"has the negative weight {row.cell[:40]}: give 0 or more"
    elif is_number(row.cell):
        cure = "use one decimal mark throughout"
        cause = f"has the weight {row.cell[:40]!r}, which is not written as the others are: {cure}"
    else:
        cause = f"has the weight {row.cell[:40]!r}, which is no finite number: correct it"
    raise InputError(f"{path}, {words.place_of(path, row.word)}: {row.word.text[:40]!r} {cause}")


def _once(
    path: str | Path, found: Sequence[tuple[Weighed, float]], spelling: Alphabet
) -> list[tuple[Weighed, float]]:
    """Leave out the rows that repeat another in every cell, and tell of all words that recur."""
    by_cells = {repr([*row.row.fields.items()]): (row, value) for row, value in found}
    if len(by_cells) < len(found):
        warn(f"{path}: left out {counted(len(found) - len(by_cells), 'repeated row')}")
    counts = Counter(spelling.fold(row.word.text) for row, _ in by_cells.values())
    recurring = [word for word, count in counts.items() if count > 1]
    if recurring:
        which = f"{counted(len(recurring), 'word')} with several rows, such as {recurring[0]!r}"
        warn(f"{path}: added up the weights of {which}")
    return list(by_cells.values())


def _tell_of_doubt(path: str | Path, row: Weighed, value: float | None) -> None:
    place, cure = f"{path}, {row.word.place}", "thousands with no mark"
    if row.cell.endswith("0"):  # 1.200 is as odd for a decimal as it is for English thousands
        cause = f"{row.cell!r} could be {value:.12g} or a thousand times that"
        raise InputError(f"{place}: {cause}; write decimals with no last zero, and {cure}")
    read = f"{row.cell!r} is read as {value:.12g}, and others likewise"
    warn(f"{place}: {read}; if that is wrong, write decimals with a point, and {cure}")


def _warn_of_rounding(path: str | Path, weights: dict[str, float]) -> None:
    least = max(weights.values()) / MAX_WEIGHT
    raised = sum(0 < weight < least / 2 for weight in weights.values())
    if raised:
        floor = f"1/{MAX_WEIGHT:,} of the heaviest, which is the least that a weight can be"
        warn(f"{path}: raised {counted(raised, 'weight')} to {floor}")
