"""Word lists and secrets as people save them: plain lines, CSV, or JSON."""

import csv
import json
import logging
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.game.letters import fold, is_letters
from sixtries.limits import MAX_WORDS

# A column is found by these names, the first that a file has.
HEADERS = ("secret", "answer", "solution", "word", "guess", "target")
_HEADER = re.compile(rf"(?:^|[\W_])({'|'.join(HEADERS)})(?:e?s|list)?(?:$|[\W_])")
# A comment or a code fence. A # inside a quoted cell is neither.
_COMMENT = re.compile(r"""(?:^|[ \t])(?:#(?![,;\t])|//)(?![^"\n]*"[^"\n]*$).*|^```.*""", re.M)
_FIGURE = re.compile(r"\W*\d[\d\W]*(?:e[+-]?\d+)?|-?(?:nan|inf)")  # a count or a date
_PADDING = " \t\xa0\u200b\u200e\u200f\"'“”‘’"
_log = logging.getLogger(__name__)


class Cell(NamedTuple):
    line: int
    text: str


def read_words(
    path: str | Path,
    length: int | None = None,
    objection: Callable[[str], object] = lambda word: None,
) -> list[str]:
    """The words of a file in lower case, in their order.

    They must have `length` letters, or else as many as most of them have, and meet no `objection`.
    """
    text = read_text(path)
    if text.count("\n") > 2 * MAX_WORDS:
        raise InputError(f"{path} is too long: a list may have {MAX_WORDS:,} words")
    text = _COMMENT.sub("", text)
    try:
        cells = _json_cells(text) if text.lstrip()[:1] in ("[", "{") else _table_cells(text, path)
    except (json.JSONDecodeError, csv.Error, RecursionError) as error:
        raise InputError(f"{path} cannot be read as a list: {error}") from error
    if not cells:
        raise InputError(f"{path} holds no words: put one on each line")
    if len(cells) > MAX_WORDS:
        raise InputError(f"{path} has {len(cells):,} words: a list may have {MAX_WORDS:,}")
    length = length or _usual_length(cells)
    for line, word in cells:
        if not is_letters(word):
            why: object = "is not made of letters alone: correct or remove it"
        elif len(word) != length:
            why = f"has {len(word)} letters, not {length}: remove it, or change the word length"
        else:
            why = objection(word)
        if why:
            raise InputError(f"{path}, line {line}: {word[:40]!r} {why}")
    return [cell.text for cell in cells]


def _usual_length(cells: list[Cell]) -> int:
    return Counter(len(cell.text) for cell in cells).most_common(1)[0][0]


def _json_cells(text: str) -> list[Cell]:
    """An array of words or of objects, bare or inside an object."""
    items = json.loads(text)
    if isinstance(items, dict):
        lists = [key for key, value in items.items() if isinstance(value, list)]
        if len(lists) != 1:
            raise json.JSONDecodeError(f"it must hold one array, not {len(lists)}", text, 0)
        items = items[lists[0]]
    cells, position, line = [], 0, 1
    for item in items:
        if isinstance(item, dict) and (column := _named_column(list(map(fold, item)))) is not None:
            item = list(item.values())[column]
        written = json.dumps(item, ensure_ascii=False)
        found = max(text.find(written, position), position)
        line, position = line + text.count("\n", position, found), found
        if word := fold(item) if isinstance(item, str) else f"<{written}>":
            cells.append(Cell(line, word))
    return cells


def _table_cells(text: str, path: str | Path) -> list[Cell]:
    rows = _rows(text)
    # A title may stand above a header, but a word may not.
    for top, row in enumerate(rows[:5]):
        texts = [cell.text for cell in row]
        column = _named_column(texts)
        if column is not None and _is_header(rows, top, column, path):
            return _column(rows[top + 1 :], column, path)
        if sum(map(bool, texts)) == 1 and is_letters("".join(texts)) and len(rows[-1]) == 1:
            break
    # With no header, the words are the one column that is not numbers or dates, or all the cells.
    body = rows[1:] or rows
    wordy = {i for row in body for i, cell in enumerate(row) if _has_letters(cell.text)}
    if len(wordy) == 1 and all(sum(bool(cell.text) for cell in row) > 1 for row in body):
        column = wordy.pop()
        names = [c.text for c in rows[0] if is_letters(c.text) and _has_letters(c.text)]
        titled = len(set(map(len, names))) > 1
        if titled and column < len(rows[0]):
            line, name = rows[0][column]
            _log.warning("%s, line %d: %r is read as a header, and left out", path, line, name)
        if titled or len(names) == 1:
            return _column(rows[titled:], column, path)
    return [cell for row in rows for cell in row if cell.text]


def _rows(text: str) -> list[list[Cell]]:
    lines = text.removeprefix("sep=").splitlines(keepends=True)
    counts = {mark: sum(mark in line.strip() for line in lines) for mark in "\t;,|"}
    delimiter = max(counts, key=counts.__getitem__) if any(counts.values()) else None
    reader = csv.reader(lines, delimiter=delimiter or ",", skipinitialspace=True)
    rows = []
    for cells in reader:
        parts = cells if delimiter else " ".join(cells).split()
        row = [Cell(reader.line_num, fold(part.strip(_PADDING))) for part in parts]
        if any(cell.text for cell in row):
            rows.append(row)
    # Split at spaces, a header such as "Secret words" would pass for two columns.
    if delimiter is None and len(rows) > 1 and len(rows[-1]) == 1:
        phrase = " ".join(cell.text for cell in rows[0])
        if _HEADER.search(phrase):
            rows[0] = [Cell(rows[0][0].line, phrase)]
    return rows


def _named_column(names: list[str]) -> int | None:
    """The column with the best name: `word` goes before `word length`."""
    named = [
        (len(name) > len(match[0]), HEADERS.index(match[1]), column)
        for column, name in enumerate(names)
        if (match := _HEADER.search(name))
    ]
    return min(named)[2] if named else None


def _is_header(rows: list[list[Cell]], top: int, column: int, path: str | Path) -> bool:
    """WORDS and GUESS are words as well as headers, so where both readings work we say so."""
    above, row, below = rows[:top], rows[top], rows[top + 1 :]
    name = row[column]
    under = [other[column] for other in below if len(other) > column]
    if not under:
        return False
    length = _usual_length(under)
    labels = [cell.text for cell in row if cell.text]
    if _is_word(name, length) and (
        any(_FIGURE.fullmatch(text) for text in labels)
        or any(_is_word(other[column], length) for other in above if len(other) > column)
    ):
        return False  # a header holds no count or date, and no words stand above it
    if any(len(text) != length and _has_letters(text) for text in labels):
        return True
    if any(
        cell.text and not is_letters(cell.text) for other in below for cell in other[: len(row)]
    ):
        return len(labels) > 1 or name.text not in HEADERS
    header = column == 0 and (name.text == "word" or name.text not in HEADERS)
    taken = "a header, and left out" if header else "a word; if it is a header, put # before it"
    taken += " with all other columns" * (header and len(labels) > 1)
    _log.warning("%s, line %d: %r is read as %s", path, name.line, name.text, taken)
    return header


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _FIGURE.fullmatch(text)


def _is_word(cell: Cell, length: int) -> bool:
    return len(cell.text) == length and is_letters(cell.text)


def _column(rows: list[list[Cell]], column: int, path: str | Path) -> list[Cell]:
    for row in rows:
        if len(row) <= column:
            raise InputError(f"{path}, line {row[0].line}: there is no column {column + 1}; add it")
    for last in rows[-1:]:
        if last[column].text == "total" and any(_FIGURE.fullmatch(cell.text) for cell in last):
            cure = "if that row is a sum, remove it"
            _log.warning("%s, line %d: 'total' is read as a word; %s", path, last[0].line, cure)
    return [row[column] for row in rows if row[column].text]
