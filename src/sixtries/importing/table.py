"""A table of games as people keep one: CSV, JSON or JSON Lines, with a game in each row."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from dateutil import parser

from sixtries.errors import InputError, warn
from sixtries.files import read_text, refuse_spreadsheet
from sixtries.importing.harnesses import Games
from sixtries.importing.logged import Logged, LoggedTurn

# The names that a column goes by, the best first.
COLUMNS = {
    "secret": ("secret", "secret word", "answer", "solution", "target", "target word", "word"),
    "guesses": ("guesses", "rows", "words"),
    "feedback": ("feedback", "colours", "colors"),
    "model": ("model", "model name"),
    "player": ("player", "name"),
    "mode": ("mode", "hard mode"),
    "date": ("date", "day"),
}
MODES = dict.fromkeys(("easy", "no", "false"), "normal") | dict.fromkeys(("yes", "true"), "hard")
_NUMBERED = re.compile(r"(?:guess|try|attempt|word|row|g) ?(\d+)|(\d+)(?:st|nd|rd|th)?(?: guess)?")
_ISO = re.compile(r"\d{4}\D")
_SPREADSHEET_DAY_0 = date(1899, 12, 30)


def table(path: Path) -> Games:
    refuse_spreadsheet(path)
    text = unicodedata.normalize("NFC", read_text(path))  # so that a name has one spelling
    rows = _json_rows(text) if text.lstrip()[:1] in ("[", "{") else _csv_rows(text, path)
    dates = _dates({str(_cell(row, "date")) for _, row in rows} - {""}, path)
    for place, row in rows:
        yield place, partial(_game, row, dates)


def _game(row: Mapping[str, Any], dates: Mapping[str, str]) -> Logged:
    numbered = {int(m[1] or m[2]): row[name] for name in row if (m := _NUMBERED.fullmatch(name))}
    if not numbered and not row.keys() & {*COLUMNS["guesses"]}:
        raise InputError("it has no guesses: name their column guesses, or guess 1, guess 2, ...")
    guesses = _listed([numbered[n] for n in sorted(numbered)] or _cell(row, "guesses"))
    if len(shown := _listed(_cell(row, "feedback"))) > len(guesses):
        raise InputError(f"it has {len(shown)} rows of colours for {len(guesses)} guesses")
    pairs = (
        f"{word}:{colours}".split(":")
        for word, colours in zip_longest(guesses, shown, fillvalue="")
    )
    model, player, mode = (str(_cell(row, name)).strip() for name in ("model", "player", "mode"))
    return Logged(
        secret=str(_cell(row, "secret")),
        turns=[LoggedTurn(word, colours or None) for word, colours, *_ in pairs],
        model=model or None,
        player=player or None,
        mode=MODES.get(mode.lower(), mode.lower()) or None,
        date=dates.get(str(_cell(row, "date"))),
    )


def _cell(row: Mapping[str, Any], column: str) -> Any:
    return next((row[name] for name in COLUMNS[column] if row.get(name) is not None), "")


def _listed(cell: object) -> list[str]:
    """A list, or words between spaces or commas, or a list as pandas writes one into CSV."""
    text = " ".join(str(each or "") for each in cell) if isinstance(cell, list) else str(cell)
    words = re.findall(r"""[^\s,;|/\[\]'"]+""", text.replace("\ufe0f", ""))
    return [word for word in words if word not in ("-", "–", "—")]  # which mark an empty cell


def _named(names: Iterable[object]) -> list[str]:
    return [re.sub(r"[\W_]+", " ", str(name).lower()).strip() for name in names]


def _json_rows(text: str) -> list[tuple[str, dict[str, Any]]]:
    """What is no object becomes an empty row, which is then skipped with its place."""

    def row(item: object) -> dict[str, Any]:
        return dict(zip(_named(item), item.values(), strict=True)) if isinstance(item, dict) else {}

    def line_as_row(line: str) -> dict[str, Any]:
        with suppress(ValueError):
            return row(json.loads(line))
        return {}

    try:
        found = json.loads(text)
    except ValueError:
        if text.lstrip().startswith("["):
            raise
        lines = enumerate(text.split("\n"), 1)
        return [(f"line {number}", line_as_row(line)) for number, line in lines if line.strip()]
    games = found.get("games", [found]) if isinstance(found, dict) else found
    return [(f"game {number}", row(item)) for number, item in enumerate(games, 1)]


def _csv_rows(text: str, path: Path) -> list[tuple[str, dict[str, Any]]]:
    """The header is the first row that names the secret, under whichever delimiter has one."""
    for delimiter in ",;\t|":
        reader = csv.reader(text.splitlines(True), delimiter=delimiter, skipinitialspace=True)
        for names in map(_named, islice(reader, 20)):
            if sum(map(bool, names)) > 1 and {*names} & {*COLUMNS["secret"]}:
                rows = (r for r in reader if "".join(r).strip() and _named(r) != names)
                return [
                    (
                        f"line {reader.line_num}",
                        dict(zip_longest(names, r[: len(names)], fillvalue="")),
                    )
                    for r in rows
                ]
    raise InputError(f"{path} is no log that we know, and no table with columns secret and guesses")


def _dates(written: set[str], path: Path) -> dict[str, str]:
    """Each as ISO 8601. Whether the day comes first is told by those that read only one way."""
    readings = {text: (_date(text, True), _date(text, False)) for text in sorted(written)}
    numeric = (re.match(r"\s*(\d\d?)([-/.])(\d\d?)\2", text) for text in written)
    orders = {
        int(m[3]) > 12 for m in numeric if m and (m[2] == "." or max(int(m[1]), int(m[3])) > 12)
    }
    found = {}
    for text, both in readings.items():
        if day := both[min(orders)] if len(orders) == 1 else both[0] == both[1] and both[0]:
            found[text] = day
    if unknown := sorted(written - found.keys()):
        why = "is no date" if readings[unknown[0]][0] is None else "could be two days"
        warn(f"{path}: {unknown[0][:40]!r} {why}, so such dates are unknown: write as 2024-02-01")
    return found


def _date(text: str, day_first: bool) -> str | None:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{5}", text):
            return (_SPREADSHEET_DAY_0 + timedelta(int(text))).isoformat()
        if re.search(r"\d{4}|\d+\D+\d+\D+\d+", text):  # with no year, the parser takes this one
            day: date = parser.parse(text, dayfirst=day_first and not _ISO.match(text)).date()
            return day.isoformat()
    return None
