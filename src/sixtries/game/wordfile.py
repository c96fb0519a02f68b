"""Word lists and secrets as people save them: lines, tables, JSON, or an array in source code."""

import ast
import csv
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import mode

from sixtries.errors import InputError, warn
from sixtries.files import read_text, refuse_spreadsheet
from sixtries.formatting import counted
from sixtries.game.letters import PLAIN, Alphabet, fold, is_letters
from sixtries.limits import MAX_WORDS

HEADERS = ("secret", "answer", "solution", "word", "guess", "target")  # the best first
_HEADER = re.compile(rf"(?:^|[\W_])({'|'.join(HEADERS)})(?:e?s|list)?(?:$|[\W_])")
_COMMENT = re.compile(r"""(?:^|\s)(?:#(?![\d,;\t])|//)(?![^"]*"[^"]*$).*|^```.*""")
_FIGURE = re.compile(r"\W*\d[\d\W]*(?:e[+-]?\d+)?|-?(?:nan|inf)", re.I)  # a count or a date
_CODE = re.compile(r"""(?:^|[=:(]|default) *[\[{](?:\s|//.*\n|#.*\n)*+["'{]|\A\s*[\[{]""", re.M)
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+\'"""
_TOKEN = re.compile(rf"({_STRING})|(?://|#).*|/\*(?s:.*?)\*/")
_NESTED = rf"[\[{{](?:{_STRING}|[^][{{}}]|" * 4 + "(?!)" + ")*+[]}]?" * 4  # brackets, four deep
_ARRAY = re.compile(rf"""(?:^|[=:(,+]|default) *(?=.\s*["'{{.*])(\A\[(?s:.*)\]|{_NESTED})""", re.M)
_ASSIGNED = re.compile(r"""^[\w :\[\]]++=[\s(]*+([`"'])\1*+((?:(?!\1).)*+)\1""", re.M | re.S)
_PADDING = " \t\xa0\u200b\u200e\u200f\"'“”‘’"


def read_list(path: str | Path, length: int | None = None, spelling: Alphabet = PLAIN) -> list[str]:
    """The words of `length`, or else of the usual length, as they are written."""
    entries = _entries(path)
    sizes = [len(word) * is_letters(word) for word in map(spelling.fold, entries)]
    wanted = length or mode([*filter(None, sizes), 5])
    words = [entry for entry, size in zip(entries, sizes, strict=True) if size == wanted]
    others = [entry for entry, size in zip(entries, sizes, strict=True) if size != wanted]
    named = ", ".join(repr(entry[:20]) for entry in others[:5])
    if len(others) > 5:
        named += ", ..."
    told = f"{len(others):,} of {counted(len(entries), 'entry', 'entries')}"
    if (junk := 2 * sizes.count(0) > len(sizes)) or len(words) < (1 if length else len(others)):
        cure = "put one word on each line, or under 'word'" if junk else "give --length to pick one"
        raise InputError(f"{path}: {told} are no words of {wanted} letters ({named}): {cure}")
    if others:
        warn(f"{path}: left out {told}, as no words of {wanted} letters: {named}")
    return words


def read_words(
    path: str | Path,
    length: int | None = None,
    objection: Callable[[str], object] = lambda word: None,
    alphabet: Alphabet = PLAIN,
) -> list[str]:
    """In lower case, with none left out: the places of secrets number their tasks."""
    words = list(map(alphabet.fold, entries := _entries(path)))
    length = length or mode(map(len, words))
    for entry, word in zip(entries, words, strict=True):
        why = len(word) != length and f"has {len(word)} letters, not {length}: remove it"
        why = why if is_letters(word) else "is not made of letters alone: correct or remove it"
        if cause := why or objection(word):
            raise InputError(f"{_place(path, entry)}: {word[:40]!r} {cause}")
    return words


def _entries(path: str | Path) -> list[str]:
    refuse_spreadsheet(path)
    if (text := read_text(path)).count("\n") > 2 * MAX_WORDS:
        raise InputError(f"{path} is too long: a list may have {MAX_WORDS:,} words")
    try:
        if _CODE.search(text):
            found = _items(_parsed(text))
        else:
            found = _split_string(text) or _table(_rows(text), path)
    except (ValueError, TypeError, SyntaxError, csv.Error, RecursionError, MemoryError) as error:
        raise InputError(f"{path} cannot be read as a list: {str(error)[:200]}") from error
    if not 0 < len(entries := [each.strip() for each in found if each.strip()]) <= MAX_WORDS:
        cure = f"a list may have {MAX_WORDS:,}" if entries else "put one on each line"
        raise InputError(f"{path} holds {len(entries) or 'no'} words: {cure}")
    return entries


def _parsed(text: str) -> object:
    """JSON, JSON Lines, or else the one literal that source code holds."""
    for document in (text, f"[{','.join(filter(str.strip, text.splitlines()))}]"):
        with suppress(json.JSONDecodeError):
            return json.loads(document)
    if len(arrays := _ARRAY.findall(_TOKEN.sub(r"\1", text).strip())) > 1:
        raise ValueError("it must hold one array, not several: save the one that you want")
    quoted = (re.sub(rf"({_STRING})|\b\w++(?=:)", lambda m: m[1] or repr(m[0]), a) for a in arrays)
    return ast.literal_eval(*quoted) if arrays else json.loads(text)  # which says what is wrong


def _split_string(text: str) -> list[str]:
    """The words of the one string that source code assigns and splits, if the text is such code."""
    strings = _ASSIGNED.findall(text) if ".split" in text else []
    parts = (re.sub(r"\\[nrt\n]|[,;|]", " ", string).split() for _, string in strings)
    if len(lists := [words for words in parts if len(words) > 1]) > 1:
        raise ValueError("it must hold one string of words, not several: save the one you want")
    return lists[0] if lists else []


def _items(value: object) -> list[str]:
    """An array of words or of objects, bare or in an object; or an object whose keys are words."""
    if isinstance(value, dict):
        larger = [k for k, v in value.items() if isinstance(v, dict) and len(v) > len(value)]
        if len(lists := [k for k, v in value.items() if isinstance(v, list)] or larger) > 1:
            raise ValueError(f"it must hold one array, not {len(lists)}: {str(lists[:5])[1:-1]}")
        if lists or len(value) == 1:
            return _items(value[next(iter(lists or value))])
    return list(map(_word, value if isinstance(value, list | dict | set | tuple) else [value]))


def _word(item: object) -> str:
    for record in (item, *item.values()) if isinstance(item, dict) else ():
        if isinstance(record, dict) and (column := _named_column(list(record))) is not None:
            return _word(list(record.values())[column])
    return item if isinstance(item, str) else f"<{json.dumps(item)}>"


def _rows(text: str) -> list[list[str]]:
    lines = [_COMMENT.sub("", line) + "\n" for line in text.removeprefix("sep=").split("\n")]
    counts = {mark: sum(mark in line.strip() for line in lines) for mark in "\t;,|"}
    mark = max(counts, key=counts.__getitem__) if any(counts.values()) else None
    read = csv.reader(lines, delimiter=mark or ",", skipinitialspace=True)
    rows = [[c.strip(_PADDING) for c in (row if mark else " ".join(row).split())] for row in read]
    rows = [row for row in rows if any(row)]
    # Split at spaces, a header such as "Secret words" would pass for two columns.
    if not mark and len(rows) > 1 == len(rows[-1]) and _HEADER.search(fold(" ".join(rows[0]))):
        rows[0] = [" ".join(rows[0])]
    return rows


def _table(rows: list[list[str]], path: str | Path) -> list[str]:
    for top, row in enumerate(rows[:5]):  # a title may stand above a header, but a word may not
        if (column := _named_column(row)) is not None and _is_header(rows, top, column, path):
            return _column(rows[top + 1 :], column, path)
        if sum(map(bool, row)) == 1 and is_letters("".join(row)) and len(rows[-1]) == 1:
            break
    # With no header, the words are the one column that is neither figures nor all the same.
    body = rows[1:] or rows
    wordy = {i for row in body for i, cell in enumerate(row) if _has_letters(cell)}
    wordy = {i for i in wordy if len({tuple(row[i : i + 1]) for row in rows[-3:]}) > 1} or wordy
    sizes = {mode(map(len, c)) for i, c in enumerate(zip(*body, strict=False)) if i in wordy}
    if (wide := all(sum(map(bool, r)) > 1 for r in body)) and body[1:] and len(sizes - {0}) > 1:
        raise ValueError("several columns could hold the words: give one the header 'word'")
    if wide and len(wordy) == 1:
        column, first = wordy.pop(), rows[0]
        labels = [c for i, c in enumerate(first) if _has_letters(c) and [c] != body[-1][i : i + 1]]
        figures = all(any(map(_FIGURE.fullmatch, row)) for row in body[:2]) and len(body) > 1
        if titled := len(labels) > 1 and (figures or len(set(map(len, labels))) > 1):
            warn(f"{path}: {[*first[column:], ''][0]!r} is read as a header, and left out")
        if titled or len(labels) == 1:
            return _column(rows[titled:], column, path)
    return [cell for row in rows for cell in row]


def _named_column(names: list[str]) -> int | None:
    """The column with the best name: `word` goes before `word length`."""
    found = ((column, name, _HEADER.search(fold(str(name)))) for column, name in enumerate(names))
    named = [(len(n) > len(m[0]), HEADERS.index(m[1]), column) for column, n, m in found if m]
    return min(named)[2] if named else None


def _is_header(rows: list[list[str]], top: int, column: int, path: str | Path) -> bool:
    """WORDS and GUESS are words as well as headers, so where both readings work we say so."""
    if not (below := [row[column] for row in rows[top + 1 :] if len(row) > column]):
        return False
    name, labels = fold(rows[top][column]), [cell for cell in rows[top] if cell]
    length = mode(map(len, below))
    below_word = any(len(c) == length and is_letters(c) for r in rows[:top] for c in r[column:][:1])
    if len(name) == length and (below_word or any(map(_FIGURE.fullmatch, labels))):
        return False  # a header holds no count or date, and no words stand above it
    if any(len(label) != length and _has_letters(label) for label in labels):
        return True
    if any(c and not is_letters(c) for row in rows[top + 1 :] for c in row[: len(rows[top])]):
        return len(labels) > 1 or name not in HEADERS
    header = column == 0 and (name == "word" or name not in HEADERS)
    taken = "a header, and left out" if header else "a word; if it is a header, put # before it"
    if header and len(labels) > 1:
        taken += " with all other columns"
    warn(f"{_place(path, rows[top][column])}: {name!r} is read as {taken}")
    return header


def _column(rows: list[list[str]], column: int, path: str | Path) -> list[str]:
    if short := next((row for row in rows if len(row) <= column), None):
        raise InputError(f"{_place(path, short[0])}: there is no column {column + 1}; add it")
    if rows and fold(rows[-1][column]) == "total" and any(map(_FIGURE.fullmatch, rows[-1])):
        warn(f"{_place(path, rows[-1][column])}: 'total' is read as a word; remove it if a sum")
    return [row[column] for row in rows]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _FIGURE.fullmatch(text)


def _place(path: str | Path, entry: str) -> str:
    found = re.search(rf"(?<!\w){re.escape(entry)}(?!\w)", text := read_text(path))
    return f"{path}, line {text.count(chr(10), 0, found.start()) + 1}" if found else str(path)
