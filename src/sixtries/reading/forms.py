"""The one reader of users' lists and tables. It hands each form of file to that form's library."""

import json
import re
from contextlib import suppress
from pathlib import Path

from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.limits import MAX_LINES
from sixtries.reading import source_code
from sixtries.reading.documents import Wanted, loads, parse_json, tables_in
from sixtries.reading.lines import delimited, hunspell, without_comments
from sixtries.reading.tables import Grid, MalformedError, Table
from sixtries.reading.workbooks import WORKBOOKS, sheets

OPENING = 10_000  # characters, in which JSON shows its first bracket


def read_rows(
    path: str | Path, wanted: Wanted | None = None, *, comments: bool = False, code: bool = True
) -> list[Table | Grid]:
    """Return the rows of a file: one set of them, or one for each sheet or array.

    `wanted` tells a row from the JSON around it. With `comments`, `#` and `//` end a line of text.
    Without `code`, source code is refused: its strings can be read, but its numbers may be sums.
    """
    file, suffix = str(path), Path(path).suffix.lower()
    if suffix in WORKBOOKS:
        return [*sheets(path)]
    if suffix == ".numbers":
        raise InputError(f"{file} is a Numbers file: export it as .xlsx or CSV")

    text = read_text(path)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{file} is too long: a file may have {MAX_LINES:,} lines")
    if suffix == ".dic":
        return [hunspell(text, file)]
    try:
        if suffix not in source_code.SUFFIXES and _is_json(text, suffix):
            return tables_in(_json(text, file), file, wanted)
        if not code and source_code.is_source(text, suffix):
            raise InputError(f"{file} is source code: save its numbers as JSON or CSV")
        literals = source_code.literals(text, file) if source_code.is_source(text, suffix) else {}
        if literals or suffix in source_code.SUFFIXES:
            return tables_in(literals, file, wanted)
    except RecursionError:
        raise MalformedError(file, "its brackets are nested too deeply") from None
    return [delimited(without_comments(text) if comments else text, file)]


def _is_json(text: str, suffix: str) -> bool:
    """Under the name of a table, a bracket may also open a title, as in `[draft] My games`."""
    opening = without_comments(text[:OPENING]).lstrip()
    if suffix in (".csv", ".tsv"):
        return re.match(r'\{\s*"|\[\s*["{[]', opening) is not None
    return opening.startswith(("[", "{"))


def _json(text: str, file: str) -> object:
    """Read JSON, also with comments, or in single quotes as Python prints it."""
    with suppress(json.JSONDecodeError):
        return loads(text)
    plain = without_comments(text)
    try:
        return parse_json(plain)
    except json.JSONDecodeError as error:
        value = source_code.only_literal(plain)
        if value is None:
            place = f"line {error.lineno}, column {error.colno}"
            raise MalformedError(file, f"it is not valid JSON at {place} ({error.msg})") from None
        return value
