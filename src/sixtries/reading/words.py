"""Word lists and secrets, from a file of any form."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mode
from typing import Literal, NamedTuple

from sixtries.errors import InputError, warn
from sixtries.files import read_text
from sixtries.formatting import counted
from sixtries.game.letters import PLAIN, Alphabet, fold, is_letters
from sixtries.game.lexicon import Lexicon
from sixtries.limits import MAX_WORDS
from sixtries.reading import lists
from sixtries.reading.columns import NO_NAMES, Columns, Named, listing, option
from sixtries.reading.documents import KEY, VALUE, as_text
from sixtries.reading.forms import read_rows
from sixtries.reading.lists import WORD
from sixtries.reading.tables import Grid, MalformedError, Table
from sixtries.reading.workbooks import WORKBOOKS

Use = Literal["secret", "guesses"]  # the role that names a list's column, before `word` does


class Entry(NamedTuple):
    text: str
    place: str


def read_list(
    path: str | Path,
    length: int | None = None,
    spelling: Alphabet = PLAIN,
    named: Named = NO_NAMES,
    use: Use = "secret",
) -> list[str]:
    """Return the words of `length`, or else of the usual length, as they are written."""
    entries = [entry.text for entry in _some_entries(path, named, use)]
    return of_one_length(path, entries, length, spelling)


def of_one_length(
    path: str | Path, entries: Sequence[str], length: int | None, spelling: Alphabet
) -> list[str]:
    """Keep the words of `length`, or else of the usual length, and say what that leaves out."""
    sizes = [len(word) if is_letters(word) else 0 for word in map(spelling.fold, entries)]
    wanted = length or mode([*filter(None, sizes), 5])
    words = [entry for entry, size in zip(entries, sizes, strict=True) if size == wanted]
    others = [entry for entry, size in zip(entries, sizes, strict=True) if size != wanted]
    examples = ", ".join(repr(entry[:20]) for entry in others[:5])
    if len(others) > 5:
        examples += ", ..."
    share = f"{len(others):,} of {counted(len(entries), 'entry', 'entries')}"
    refusal = f"{path}: {share} are no words of {wanted} letters ({examples})"
    if 2 * sizes.count(0) > len(sizes):
        raise InputError(f"{refusal}: put one word on each line, or under 'word'")
    if not words or (length is None and len(words) < len(others)):
        raise InputError(f"{refusal}: give --length to pick one")
    if others:
        warn(f"{path}: left out {share}, as no words of {wanted} letters: {examples}")
    return words


def read_words(
    path: str | Path,
    length: int | None = None,
    objection: Callable[[str], object] = lambda word: None,
    alphabet: Alphabet = PLAIN,
    named: Named = NO_NAMES,
) -> list[str]:
    """Return secrets in lower case. None is left out, since their places number their tasks."""
    entries = _some_entries(path, named, "secret")
    words = [alphabet.fold(entry.text) for entry in entries]
    length = length or mode(map(len, words))
    for entry, word in zip(entries, words, strict=True):
        if not is_letters(word):
            cause: object = "is not made of letters alone: correct or remove it"
        elif len(word) != length:
            cause = f"has {len(word)} letters, not {length}: remove it"
        else:
            cause = objection(word)
        if cause:
            raise InputError(f"{path}, {place_of(path, entry)}: {word[:40]!r} {cause}")
    return words


def read_past(path: str | Path, lexicon: Lexicon, named: Named = NO_NAMES) -> list[str]:
    """Return the answers that were already used. There may be none yet."""
    entries = [entry.text for entry in _entries(path, named, "secret")]
    if not entries:
        return []
    length, alphabet = lexicon.length, lexicon.alphabet
    if all(len(alphabet.fold(entry)) != length for entry in entries):
        cause = f"it has no word of {length} letters, as this game's answers are"
        raise InputError(f"{path} begins with {entries[0][:40]!r}, and {cause}: check --length")
    words = of_one_length(path, entries, length, alphabet)
    if not any(lexicon.is_answer(alphabet.fold(word)) for word in words):
        warn(f"{path}: none of its words is an answer of this game, so --past changes nothing")
    return words


def _some_entries(path: str | Path, named: Named, use: Use) -> list[Entry]:
    entries = _entries(path, named, use)
    if not entries:
        raise InputError(f"{path} holds no words: put one on each line")
    return entries


def _entries(path: str | Path, named: Named, use: Use) -> list[Entry]:
    rows, names = rows_of_list(path, named, use)
    if isinstance(rows, Grid):
        rows, names = as_table(rows, names)
    if isinstance(rows, Grid):
        entries = [Entry(c, rows.place(line)) for line in rows.lines for c in line.cells if c]
    else:
        entries = list(_in_table(rows, names))
    if len(entries) > MAX_WORDS:
        raise InputError(f"{path} holds {len(entries):,} words: a list may have {MAX_WORDS:,}")
    return entries


def rows_of_list(
    path: str | Path, named: Named, use: Use, *, code: bool = True
) -> tuple[Table | Grid, Named]:
    """Return the rows that hold the list, and the names that the user gave its column of words."""
    names = Named({"word": named.names.get(use, ()) + named.names.get("word", ())})
    try:
        parts = read_rows(path, comments=True, code=code)
    except MalformedError as error:
        raise InputError(f"{path} cannot be read as a list: {error.cause}") from None
    if not parts:
        return Grid(str(path), "", "line", []), names
    rows = _one_of(parts, names, "word" if use == "secret" else use)
    if len(parts) > 1 or rows.part in names.names["word"]:  # that name has done its work
        names = Named({"word": tuple(each for each in names.names["word"] if each != rows.part)})
    return rows, names


def _one_of(parts: Sequence[Table | Grid], names: Named, role: str) -> Table | Grid:
    """Take the file's only sheet or array, or the one that the user named."""
    titles = [each.part for each in parts]
    chosen = names.among("word", titles)
    if chosen or len(parts) == 1:
        return parts[titles.index(chosen[0]) if chosen else 0]
    listed = ", ".join(repr(title[:30]) for title in titles[:5]) + (", ..." if titles[5:] else "")
    kind = "sheet" if Path(parts[0].file).suffix.lower() in WORKBOOKS else "array"
    cause = f"it must hold one {kind}, not several ({listed})"
    raise InputError(f"{parts[0].file}: {cause}; choose, as in {option(role, titles[0])}")


def as_table(grid: Grid, names: Named) -> tuple[Table | Grid, Named]:
    """Return a grid's table, or its cells if it has no columns, and the names that still apply."""
    grid = lists.tidied(grid)
    if not grid.lines:
        return grid, names
    header = _header_by_name(grid, names)
    if header is None and (grid.unit != "item" or len(grid.lines[0].cells) > 1):
        header = lists.named_header(grid)
    if header is not None and len(grid.lines[header].cells) > 1:
        return grid.below(header), names

    if header is not None:
        grid = Grid(grid.file, grid.part, grid.unit, grid.lines[header + 1 :])
    grid = lists.without_titles(grid)
    if not grid.lines or not lists.has_columns(grid):
        return grid, names
    table = lists.unnamed_table(grid)
    if not lists.columns_of_words(table):  # as in "March 3, 2022 #257 MOURN"
        table = lists.unnamed_table(lists.split_at_spaces(grid))
    return table, names if names.among("word", table.columns) else NO_NAMES


def _header_by_name(grid: Grid, names: Named) -> int | None:
    wanted = {fold(name) for name in names.names["word"] if not name.isdecimal()}
    for index, line in enumerate(grid.lines[: lists.TOP]):
        if not wanted.isdisjoint(map(fold, line.cells)):
            return index
    return None


def _in_table(table: Table, names: Named) -> Iterator[Entry]:
    if not (table.records and table.columns):
        return
    column, empty = column_of_words(table, names), []
    for place, fields in table.records:
        cell = fields.get(column)
        if cell is None:
            empty.append(place)
            continue
        for each in cell if isinstance(cell, list) else [cell]:
            yield Entry(as_text(each), place)
    if empty:
        where = f"with nothing under {listing(table, [column])}, first at {empty[0]}"
        warn(f"{table}: left out {counted(len(empty), 'row')} {where}")
    place, last = table.records[-1]
    is_labelled_total = fold(as_text(last.get(column))) == "total"
    if is_labelled_total and any(lists.is_figure(as_text(cell)) for cell in last.values()):
        warn(f"{table}, {place}: 'total' is read as a word; remove it if a sum")


def column_of_words(table: Table, names: Named) -> str:
    chosen = names.among("word", table.columns)
    if chosen:
        return chosen[0]
    if names.names.get("word") and len(table.columns) > 1:
        cure = f"it has {listing(table)}; name its own with another --column word=NAME"
        raise InputError(f"{table} has no column {names.names['word'][0]!r}: {cure}")
    by_name = Columns(table, NO_NAMES).take(WORD)
    if by_name:
        return by_name
    by_contents = lists.columns_of_words(table)
    if KEY in by_contents:
        glosses = [not lists.is_word(each) for each in table.values(VALUE)]
        if 2 * sum(glosses) > len(glosses) or len(set(map(len, table.values(KEY)))) == 1:
            return KEY
    if len(by_contents) != 1:
        raise lists.doubt(table, by_contents)
    return by_contents[0]


def place_of(path: str | Path, entry: Entry) -> str:
    """JSON and source code are read without their lines, so the entry is looked for in the text."""
    if entry.place.startswith(("line", "row")):
        return entry.place
    text = read_text(path)
    found = re.search(rf"(?<!\w){re.escape(entry.text)}(?!\w)", text)
    return f"line {text.count(chr(10), 0, found.start()) + 1}" if found else entry.place
