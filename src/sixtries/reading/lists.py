"""Word lists that are only rows of text: which row is a header, and which column has the words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import mode
from typing import Any

from dateutil.parser import parserinfo

from sixtries.errors import InputError, warn
from sixtries.game.letters import fold, is_letters
from sixtries.limits import MAX_CELLS, MAX_WORDS
from sixtries.reading.columns import SAMPLE, Role, listing, option
from sixtries.reading.tables import Grid, Line, Table

SINGULARS = ("secret", "answer", "solution", "word", "guess", "target")
PLURALS = ("secrets", "answers", "solutions", "words", "guesses", "targets")
QUOTES = "\"'“”‘’"
TOP = 8  # lines among which a header is looked for, since titles may stand above it

_FIGURE = re.compile(r"\W*\d[\d\W]*(?:e[+-]?\d+|T[\d:.+Z-]+)?|-?(?:nan|inf)", re.IGNORECASE)


def is_figure(cell: str) -> bool:
    """Tell whether a cell is a number or a date, such as `#257`, `1e-05` or `2021-06-19`."""
    return _FIGURE.fullmatch(cell[:100]) is not None


def is_word(cell: object) -> bool:
    return isinstance(cell, str) and is_letters(cell) and not is_figure(cell)


def _may_hold_words(cell: Any) -> bool:
    return isinstance(cell, list) or (isinstance(cell, str) and not is_figure(cell))


WORD = Role(
    "word",
    [name for pair in zip(SINGULARS, PLURALS, strict=True) for name in pair] + ["wordlist"],
    beside=(
        *("word", "words", "list", "the", "of", "day", "daily", "wordle", "correct", "target"),
        *("valid", "allowed", "possible", "all", "five", "5", "letter", "english", "text"),
    ),
    holds=_may_hold_words,
)


def tidied(grid: Grid) -> Grid:
    """Drop the quotes around words. If no line has a delimiter, spaces part the cells."""
    if grid.unit != "line":
        return grid
    if all(len(line.cells) == 1 for line in grid.lines):
        grid = split_at_spaces(grid)
    lines = [Line(n, [cell.strip(QUOTES) for cell in cells]) for n, cells in grid.lines]
    return replace(grid, lines=[line for line in lines if any(line.cells)])


def split_at_spaces(grid: Grid) -> Grid:
    """Among lines of one word, a phrase such as `Secret words` or `ice cream` stays whole."""
    texts = [" ".join(line.cells) for line in grid.lines]
    if sum(text.count(" ") for text in texts) > MAX_CELLS // 2:
        raise InputError(f"{grid} is too long: a list may have {MAX_WORDS:,} words")
    rows = [text.split() for text in texts]
    one_to_a_line = 2 * sum(len(row) == 1 for row in rows) >= len(rows)
    lines = []
    for line, text, row in zip(grid.lines, texts, rows, strict=True):
        are_words = len(set(map(len, row))) == 1 and not any(map(is_figure, row))
        is_phrase = one_to_a_line and not are_words
        lines.append(Line(line.number, [text] if is_phrase else row))
    return replace(grid, lines=lines)


def named_header(grid: Grid) -> int | None:
    """Return the index of the line that calls a column `word` or the like, if that is a header."""
    for index, line in enumerate(grid.lines[:TOP]):
        names = [cell for cell in line.cells if WORD.rank(cell)]
        if names:
            return index if _is_header(grid, index, names[0]) else None
        if len(line.cells) == len(grid.lines[-1].cells) == 1 and is_word(line.cells[0]):
            return None  # a title may stand above a header, but a word may not
    return None


def _is_header(grid: Grid, index: int, name: str) -> bool:
    """WORDS and GUESS are words as well as headers. Where both readings work, the user is told."""
    line, above = grid.lines[index], grid.lines[:index]
    labels = [cell for cell in line.cells if cell]
    below = grid.lines[index + 1 : index + SAMPLE]
    if not below and len(labels) > 5:
        return False  # it is a whole list on one line
    column = line.cells.index(name)
    words = [each.cells[column] for each in below if len(each.cells) > column]
    length = mode(map(len, words or [name]))

    def fits(cell: str) -> bool:
        return is_word(cell) and len(cell) == length

    if not fits(name):
        return True
    if any(map(is_figure, labels)) or any(fits(c) for each in above for c in each.cells[column:]):
        return False
    if not all(map(fits, labels)):
        return True
    if len(labels) > 1 and not all(fits(cell) for each in below for cell in each.cells if cell):
        return True
    if column == 0 and fold(name) in ("word", "wordlist", *PLURALS):
        others = " with all other columns" if len(labels) > 1 else ""
        warn(f"{grid}, {grid.place(line)}: {name!r} is read as a header, and left out{others}")
        return True
    cure = "if it is a header, put # before it"
    warn(f"{grid}, {grid.place(line)}: {name!r} is read as a word; {cure}")
    return False


def without_titles(grid: Grid) -> Grid:
    """Leave out the phrases that stand alone above a list, and say so."""
    for index, line in enumerate(grid.lines[:TOP]):
        if len(line.cells) > 1 or " " not in line.cells[0] or grid.unit == "item":
            for title in grid.lines[:index]:
                warn(f"{grid}, {grid.place(title)}: {title.cells[0][:40]!r} is read as a title")
            return replace(grid, lines=grid.lines[index:])
    return grid


def has_columns(grid: Grid) -> bool:
    """Tell a table with no known header from words that merely share their lines."""
    body = grid.lines[1:SAMPLE] or grid.lines
    wide = [line.cells for line in body if len(line.cells) > 1]
    if 2 * len(wide) <= len(body):
        return False
    columns = list(zip(*wide, strict=False))
    if len(grid.lines) == 1:
        return sum(map(is_figure, wide[0])) == len(wide[0]) - 1
    first = grid.lines[0].cells
    lengths = [mode(map(len, column)) for column in columns]
    if any(2 * sum(map(is_word, column)) < len(column) for column in columns):
        # Two lines of words with a typo in the second are no header and row.
        return len(body) > 1 or not all(map(is_word, first)) or len(set(map(len, first))) > 1
    has_labels = len(first) == len(columns) and all(len(cell) != lengths[0] for cell in first)
    return len(body) > 1 and (has_labels or len(set(lengths)) > 1)


def unnamed_table(grid: Grid) -> Table:
    """Make a table of a grid with no known header. A first line with no figure is a header."""
    first, body = grid.lines[0], grid.lines[1:SAMPLE]
    has_figures = [any(map(is_figure, line.cells)) for line in body]
    if any(map(is_figure, first.cells)) or 2 * sum(has_figures) <= len(body):
        return grid.below(None)
    labels = [cell for cell in first.cells if cell]
    if len(labels) < 2:
        return grid.below(None)
    warn(f"{grid}, {grid.place(first)}: {labels[0][:20]!r} is read as a header, and left out")
    return grid.below(0)


def columns_of_words(table: Table) -> list[str]:
    """List the columns that have a word, but for dates and those that are the same in every row."""
    found, same = [], []
    for column in table.columns:
        cells = [each.fields.get(column) for each in table.records[:SAMPLE]]
        words = [cell for cell in cells if is_word(cell)]
        if not words or column in table.inherited:
            continue
        if _are_dates(words) or (len(words) > 1 and all(each == words[0] for each in cells)):
            same.append(column)
        else:
            found.append(column)
    return found or same


def doubt(table: Table, columns: Sequence[str]) -> InputError:
    """Make the refusal of a table in which none, or several, of the columns could be the words."""
    empty = [each for each in table.columns if WORD.rank(each) and each not in table.filled]
    if empty and not columns:
        return InputError(f"{table}: its column {listing(table, empty[:1])} is empty; fill it in")
    if columns:
        cause = f"several columns could hold the words: {listing(table, columns)}"
    else:
        cause = f"no column is called word or holds single words; it has {listing(table)}"
    example = (columns or table.columns)[-1]
    if example in table.nameless:
        example = str(table.columns.index(example) + 1)
    cure = f"put them under 'word', or choose as in {option('word', example)}"
    return InputError(f"{table}: {cause}; {cure}")


def _are_dates(words: Sequence[Any]) -> bool:
    calendar = parserinfo()
    return all(calendar.month(each) or calendar.weekday(each) is not None for each in words)
