"""The lines in which a model says what it read in a picture, in the many ways that models write."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sixtries.game.feedback import ABSENT, CORRECT, PRESENT

_NAMES = {
    CORRECT: "green correct 🟩 🟢 💚",
    PRESENT: "yellow gold amber present misplaced 🟨 🟡 💛",
    ABSENT: "grey gray black white absent ⬛ ⬜ ⚫ ⚪ 🖤 ◼ ◻",
}
_COLOURS = {name: mark for mark, names in _NAMES.items() for name in names.split()}
_GREY_SIGNS = "bxw_-."
_INITIALS = {"g": CORRECT, "y": PRESENT} | dict.fromkeys(_GREY_SIGNS, ABSENT)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"

_TOKEN = re.compile("|".join([r"[^\W\d_]+", *(name for name in _COLOURS if not name.isalpha())]))
# In small letters it is a mark only before a colon, since "read" is also a word of the reasoning.
_MARK = re.compile(r"(?<![^\W_])(?:READ(?![^\W_])|(?i:read)(?=[ *_]*(?i:\(?row )?\d*\)?[ *_]*:))")
_LINE_END = re.compile(r"\n|;(?=[ *]*(?i:row) \d)|(?=\b(?i:row) \d+ *:)(?<=[,.] )")
_ROW_NUMBER = re.compile(r"(?i)\b(?:row|line|guess|round) *#?(\d{1,3})\b")
_LABEL = re.compile(
    rf"(?i)\b(?:{'|'.join(_ORDINALS.split())}|top|last|\d+(?:st|nd|rd|th)) (?:row|line|guess)\b"
    r"|\b(?:word|letters|colou?rs|tiles|marks|feedback)[*_\" ]*[:=]"
    r"|\b(?:dark|light)(?=[ -]?(?:gr[ae]y|green|yellow))|\band\b|\bis\b"
)
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
MOST_CHARACTERS = 400  # of a line that are looked at


class Line(NamedTuple):
    word: str
    colours: str  # empty if they are not plain
    number: int | None  # of the row, from 0, if the line says it
    marked: bool  # whether it has READ before it


def lines_in(text: str, length: int) -> list[Line]:
    """Give each line of a reply that may tell of a row of so many tiles."""
    pieces = list(_pieces(text))
    # G is the initial of grey too, so it is green only in a reply that has another sign for grey.
    initials = (_initials(said, length) for said, _, _ in pieces)
    g_is_green = any(sign in each for each in initials for sign in _GREY_SIGNS)
    lines = []
    for said, number, marked in pieces:
        word, colours = _word_and_colours(_TOKEN.findall(said.lower()), length)
        if len(colours) != length:
            colours = _from_initials(_initials(said, length), g_is_green)
        if word and (marked or colours):
            lines.append(Line(word, colours, number, marked))
    return lines


def _pieces(text: str) -> Iterator[tuple[str, int | None, bool]]:
    """Yield what is said of each row without its labels, its number, and whether READ marks it."""
    # A reply in JSON has its lines and its squares escaped.
    text = _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text.replace("\\n", "\n"))
    for line in _joined(_LINE_END.split(text)):
        before, *after = _MARK.split(line)
        if len(after) > 1 and not _TOKEN.search(after[0]):  # the row's word is READ
            after[:2] = [f"read {after[1]}"]
        for said in after or [before]:
            said = said[:MOST_CHARACTERS]
            numbered = _ROW_NUMBER.search(said) or _ROW_NUMBER.search(before[-MOST_CHARACTERS:])
            number = int(numbered[1]) - 1 if numbered else None
            yield _LABEL.sub(_unless_spelt, _ROW_NUMBER.sub(" ", said)), number, bool(after)


def _unless_spelt(label: re.Match[str]) -> str:
    """Blank a label out, but keep LIGHT where it is the row's word, as in LIGHT green grey."""
    is_first = not _TOKEN.search(label.string[: label.start()])
    return label[0] if is_first and label[0].lower() in ("dark", "light") else " "


def _joined(lines: Sequence[str]) -> list[str]:
    """Add each line that has only colours and single letters to a line above that has no colour."""
    joined: list[str] = []
    is_open = False
    for line in lines:
        tokens = _TOKEN.findall(_LABEL.sub(" ", line[:MOST_CHARACTERS]).lower())
        has_colour = any(token in _COLOURS for token in tokens)
        only_tiles = all(token in _COLOURS or len(token) == 1 for token in tokens)
        if is_open and has_colour and only_tiles:
            joined[-1] += f" {line}"
            is_open = sum(token in _COLOURS for token in tokens) == 1  # a tile on each line
        else:
            joined.append(line)
            is_open = bool(tokens) and not has_colour and len(tokens) <= 3
    return joined


def _word_and_colours(tokens: Sequence[str], length: int) -> tuple[str, str]:
    """Read a word and its colours, which may stand after it or each beside its letter."""
    if not tokens:
        return "", ""
    # The first word is the row's even if it is GREEN, unless the row is spelled out.
    letters = [token for token in tokens[: 2 * length] if len(token) == 1 and token.isalpha()]
    is_spelled = len(letters) >= length and (len(tokens[0]) == 1 or tokens[0] in _COLOURS)
    if is_spelled:
        word, rest = "".join(letters[:length]), tokens
    elif tokens[0].isalpha():
        word, rest = tokens[0], tokens[1:]
    else:
        return "", ""
    if len(rest) > 1 and rest[0] == "all" and rest[1] in _COLOURS:
        has_exceptions = any(token in _COLOURS for token in rest[2:])
        return word, "" if has_exceptions else _COLOURS[rest[1]] * length
    colours = ""
    for token in rest:
        if token in _COLOURS:
            colours += _COLOURS[token]
        elif len(token) > 1:  # what follows is a remark
            break
    return word, colours


def _initials(said: str, length: int) -> str:
    """Give the signs after a line's word, if there is one for each tile, as in CRANE: BBYBG."""
    found = re.match(
        r"[\W\d_]*[^\W\d_]{2,}(?:[\s*:=|,>→`\"(\[]|->|[-–—] (?=\w))*(.*)", said.lower()
    )
    signs = re.sub(r"[\s*|,/`\"()\[\]]", "", found[1]) if found else ""
    if len(signs) == 2 * length - 1 and set(signs[1::2]) == {"-"}:
        signs = signs[::2]
    if len(signs) == length + 1:
        signs = signs.removesuffix(".")
    is_plain = set(signs) <= _INITIALS.keys() or set(signs) <= {CORRECT, PRESENT, ABSENT}
    return signs if is_plain and len(signs) == length else ""


def _from_initials(signs: str, g_is_green: bool) -> str:
    if "g" in signs and not g_is_green:
        return ""
    return "".join(_INITIALS.get(sign, sign) for sign in signs)
