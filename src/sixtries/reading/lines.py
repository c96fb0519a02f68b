"""Text with a row on each line: CSV and its kin, plain lists, and Hunspell dictionaries."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from sixtries.errors import InputError, warn
from sixtries.formatting import counted
from sixtries.limits import MAX_CELLS, MAX_FILE_BYTES
from sixtries.reading.tables import Grid, Line

DELIMITERS = "\t;|,"  # the rarest in ordinary text first, which settles a tie
SAMPLE, LONGEST = 200, 10_000  # so many lines, up to so many characters, show the delimiter

# Before a digit or a delimiter, # is the sign of a number.
_COMMENT = re.compile(r"(?:^|(?<=[ \t]))(?:#(?![\d,;\t])|//)|^```")


def without_comments(text: str) -> str:
    """Blank out comments and Markdown's fences. Every line keeps its number."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        found = _COMMENT.search(line)
        is_quoted = (
            found is not None and '"' in line[: found.start()] and '"' in line[found.end() :]
        )
        if found and not is_quoted:
            lines[index] = line[: found.start()]
    return "\n".join(lines)


def delimited(text: str, file: str) -> Grid:
    """Read cells between tabs, semicolons, bars or commas. With none, each line is one cell."""
    csv.field_size_limit(MAX_FILE_BYTES)  # a cell can hold a whole transcript
    text = re.sub(r"\Asep=.$|^```\w*$", "", text, flags=re.MULTILINE)  # for Excel, or Markdown
    texts = text.split("\n")
    sample = [line[:LONGEST] for line in islice(filter(str.strip, texts), SAMPLE)]
    delimiter = max(DELIMITERS, key=lambda each: _fit(each, sample))
    if text.count(delimiter) > MAX_CELLS:
        raise InputError(f"{file} is too large: a table may have {MAX_CELLS:,} cells")
    lines = []
    for number, cells in _records(texts, delimiter, file):
        line = Line.trimmed(number, cells)
        if "".join(line.cells).strip("-:"):  # it is neither blank, nor a Markdown table's rule
            lines.append(line)
    return Grid(file, "", "line", lines)


def _fit(delimiter: str, sample: list[str]) -> tuple[float, int, int]:
    """The best delimiter splits the most records, into the fewest widths, and not just a title."""
    records = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
    widths = {index: len(cells) for index, cells in enumerate(records) if len(cells) > 1}
    if not widths:
        return 0, 0, delimiter == ","
    return len(widths) / len(records), -len(set(widths.values())), min(widths)


def _records(texts: list[str], delimiter: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with the number of its first line."""
    lines = (f"{text}\n" for text in texts)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    first = 1
    for cells in reader:
        last = reader.line_num
        if last > first and not _quotes_close(texts[first - 1 : last], delimiter):
            cause = "a quote opens here and swallows the lines below: close it, or remove it"
            raise InputError(f"{file}, line {first}: {cause}")
        yield first, cells
        first = last + 1


def _quotes_close(lines: list[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def hunspell(text: str, file: str) -> Grid:
    """Read the stems of a dictionary. Its count and its flags are no words, and nor are names."""
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        stem = re.split(r"[/\s]", line, maxsplit=1)[0]  # an indented line is a remark
        if stem and not stem.isdigit() and not stem.startswith("#"):
            lines.append(Line(number, [stem]))
    common = [line for line in lines if not line.cells[0][0].isupper()]
    is_a_plain_list = "/" not in text and not text.partition("\n")[0].strip().isdigit()
    if is_a_plain_list or 2 * len(common) < len(lines):  # in German, every noun has a capital
        return Grid(file, "", "line", lines)
    if len(common) < len(lines):
        warn(f"{file}: left out {counted(len(lines) - len(common), 'name')} with a capital")
    return Grid(file, "", "line", common)
