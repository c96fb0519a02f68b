"""What the cells of a table of games say: guesses, colours, outcomes, scores and modes."""

import re
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from sixtries.game.feedback import ABSENT, CORRECT, PRESENT
from sixtries.game.letters import is_letters
from sixtries.game.rules import Mode
from sixtries.game.typed_rows import read_feedback
from sixtries.limits import MAX_ATTEMPTS, MAX_GUESSES
from sixtries.reading.documents import loads
from sixtries.reading.source_code import only_literal

YES = ("true", "yes", "y", "1", "1.0", "on", "✓", "✔", "✅")
NO = ("false", "no", "n", "0", "0.0", "off", "x", "✗", "❌")
WON = (*YES, "win", "won", "w", "solved", "success", "correct", "victory")
NOT_WON = (
    *NO,
    *("loss", "lost", "lose", "l", "fail", "failed", "failure", "unsolved", "dnf"),
    *("forfeited", "abort", "aborted", "in_progress"),
)
ACCEPTED, REFUSED = (*YES, "ok", "valid", "accepted", "late"), (*NO, "invalid", "rejected")
ERRORED = ("error", "errored", "api_error", "timeout")
STATUSES = ("ok", "valid", "accepted", "invalid", "rejected")
MODES = {
    **dict.fromkeys((*NO, "easy", "normal", "regular", "standard", "default"), Mode.NORMAL),
    **dict.fromkeys((*YES, "hard"), Mode.HARD),
    "strict": Mode.STRICT,
}
TILES = {
    **dict.fromkeys(("correct", "green", "exact", "hit"), CORRECT),
    **dict.fromkeys(("present", "yellow", "misplaced", "wrong_position", "partial"), PRESENT),
    **dict.fromkeys(("absent", "gray", "grey", "black", "white", "red", "miss"), ABSENT),
    **dict.fromkeys(("wrong", "incorrect", "not_in_word"), ABSENT),
}
TILE_FIELDS = ("status", "state", "color", "colour", "result", "feedback", "evaluation")
EMPTY = ("-", "–", "—", "nan", "NaN", "None", "null", "N/A", "#N/A")  # as people and pandas mark it

LONGEST = 50 * MAX_ATTEMPTS  # characters of a cell that are split, which is enough to refuse more
LONGEST_LITERAL = 1_000_000  # characters, of which Python needs 200 bytes each to read them

_FULL_WIDTH = re.compile("[\uff01-\uff5e]+")
_ITEM = re.compile(r"""(?:(?!->)[^\s,;|/\[\]'"→>])+""")
_NUMBERING = re.compile(r"\d\d?[.):]")
_SCORE = re.compile(r"(-?\d{1,4}|x)(?:\.0)?(?: ?/ ?\d{1,4})?\*?")


def plain(cell: object) -> str:
    return typed(cell).lower() if isinstance(cell, str | int | float) else ""


def typed(cell: object) -> str:
    """Write a cell as text with one spelling, also if it was typed in full-width letters."""
    text = str(cell).strip()
    return text if text.isascii() else normalize("NFC", _FULL_WIDTH.sub(_narrow, text))


def _narrow(wide: re.Match[str]) -> str:
    return normalize("NFKC", wide[0])


def structured(cell: Any) -> Any:
    """Turn a list that was written into a cell, as JSON or as pandas does it, back into a list."""
    if not isinstance(cell, str) or not cell.startswith(('["', "[{", "[[", "[(", "[\n")):
        return cell
    with suppress(ValueError):
        return loads(cell)
    literal = only_literal(cell) if len(cell) <= LONGEST_LITERAL else None
    return cell if literal is None else literal


def items_in(cell: Any) -> list[Any]:
    """List what a cell holds: the items of a list, or words between spaces, commas or arrows."""
    cell = structured(cell)
    if isinstance(cell, list):
        return [each for each in cell if each not in (None, "", *EMPTY)]
    if cell is None or cell in EMPTY:
        return []
    found = _ITEM.findall(str(cell)[:LONGEST])
    return [each for each in found if each not in EMPTY and not _NUMBERING.fullmatch(each)]


def holds_guesses(cell: Any) -> bool:
    """Tell guesses from a count of them."""
    if isinstance(cell, list):
        return not any(isinstance(each, int | float) for each in cell[:1])
    return isinstance(cell, str) and not holds_score(cell)


def holds_word(cell: Any) -> bool:
    return isinstance(cell, str) and is_letters(cell.strip())


def colours(cell: Any, length: int = 0) -> str | None:
    """Read one row of colours in any notation, or as a list of tiles. Anything else gives None.

    Given the `length`, it restores the noughts that a spreadsheet drops from 00120.
    """
    if isinstance(cell, str):
        found = read_feedback(cell)
        if found is not None and not (cell.isdigit() and len(cell) < length):
            return found
    if isinstance(cell, str | int) and str(cell).isdigit():
        return read_feedback(str(cell).zfill(length))
    if isinstance(cell, str):
        cell = re.findall(r"<(\w+)>", cell) or _ITEM.findall(cell.replace("\ufe0f", ""))
    if not isinstance(cell, list):
        return None
    tiles = [_tile(each) for each in cell]
    if tiles and all(each in TILES for each in tiles):
        return "".join(TILES[each] for each in tiles)
    return read_feedback("".join(tiles).replace("\ufe0f", "")) if all(tiles) else None


def _tile(tile: Any) -> str:
    if isinstance(tile, dict):
        tile = next((tile[name] for name in TILE_FIELDS if name in tile), "")
    return plain(tile)


def colour_rows(cell: Any, length: int) -> list[Any]:
    """Split the colours of a whole game into rows, which are not yet read."""
    cell = structured(cell)
    rows = cell if isinstance(cell, list) else items_in(cell)
    if len(rows) >= length and all(_is_one_tile(each) for each in rows):
        return [rows[start : start + length] for start in range(0, len(rows), length)]
    while rows and not rows[-1]:
        rows = rows[:-1]
    return rows


def _is_one_tile(item: Any) -> bool:
    tile = _tile(item).replace("\ufe0f", "")
    return tile in TILES or (len(tile) == 1 and not tile.isdigit())


def holds_colours(cell: Any) -> bool:
    """Tell whether a cell has a row of colours, or begins with one. It may have lost noughts."""
    return holds_a_whole_row(cell) or re.fullmatch("[012]{1,3}", plain(cell)) is not None


def holds_a_whole_row(cell: Any) -> bool:
    return any(len(colours(each) or "") > 3 for each in (cell, *colour_rows(cell, 5)[:1]))


def won(cell: Any) -> bool | None:
    return True if plain(cell) in WON else False if plain(cell) in NOT_WON else None


def score(cell: Any) -> int | None:
    """Read a count of guesses such as `4` or `4/6`. A loss that is written `X` gives 0."""
    found = _SCORE.fullmatch(plain(cell))
    if found is None:
        return None
    return 0 if found[1] == "x" else int(found[1])


def holds_score(cell: Any) -> bool:
    return score(cell) is not None


def holds_count_of_guesses(cell: Any) -> bool:
    """Points, as in 80 or 0.5, are no such count."""
    count = score(cell)
    return count is not None and count <= 20


def holds_limit(cell: Any) -> bool:
    return 0 < (score(cell) or 0) <= MAX_GUESSES


def mode(cell: Any) -> Mode | None:
    return MODES.get(plain(cell).removesuffix("mode").rstrip(" _-"))
