"""One game's board for sharing, in the colours that its player saw."""

from collections.abc import Sequence
from typing import NamedTuple

from sixtries.formatting import in_series
from sixtries.game.feedback import Row
from sixtries.game.notation import FeedbackFormat, share_text
from sixtries.game.svg import MOST_EMPTY_ROWS, PITCH, TILE, board_svg
from sixtries.records.games import GameRecord
from sixtries.review.attempts import differing_tiles, shown_rows

CAPTION = ("Not graded: the crossed tiles", "were shown in wrong colours.")
CAPTION_LINE = 16  # pixels
RED = "#d93636"  # which stands out on a light page and on a dark one


class _SeenRow(NamedTuple):
    row: Row
    wrong: Sequence[int]  # the places, from 0, of the tiles that were miscoloured


def _seen(record: GameRecord) -> list[_SeenRow]:
    pairs = zip(shown_rows(record), record.rows, strict=True)
    return [_SeenRow(shown, differing_tiles(shown, true)) for shown, true in pairs]


def game_as_squares(record: GameRecord) -> str:
    """Return the game's share text. Its heading is the true result, whatever colours were shown."""
    text = share_text(record.board)
    if not record.misled:
        return text
    lines = [text.splitlines()[0], ""]
    for row, wrong in _seen(record):
        line = FeedbackFormat.EMOJI.marks(row)
        if wrong:
            numbers = in_series([str(place + 1) for place in wrong])
            line += f" wrong: {'tiles' if len(wrong) > 1 else 'tile'} {numbers}"
        lines.append(line)
    return "\n".join([*lines, "", "Not graded: the player was shown wrong colours."])


def game_as_svg(record: GameRecord, *, letters: bool = True) -> str:
    """Draw the game's board. A miscoloured tile gets a cross, which a caption explains."""
    rules = record.rules
    if not record.misled:
        return board_svg(record.rows, rules, letters=letters)
    seen = _seen(record)
    parts = [board_svg([each.row for each in seen], rules, letters=letters)]
    parts += [_cross(x, y) for y, each in enumerate(seen) for x in each.wrong]
    wide = rules.length * PITCH - (PITCH - TILE)
    high = min(rules.max_guesses, len(seen) + MOST_EMPTY_ROWS) * PITCH
    for line in CAPTION:
        high += CAPTION_LINE
        parts.append(f'<text x="0" y="{high - 4}" fill="{RED}">{line}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" '
        f'viewBox="0 0 {wide} {high}" font-family="system-ui, sans-serif" font-size="12">'
        f"{''.join(parts)}</svg>"
    )


def _cross(x: int, y: int) -> str:
    """Draw a badge in the upper right corner of the tile in this column and row."""
    return (
        f'<g class="wrong" transform="translate({x * PITCH + TILE - 8} {y * PITCH + 8})">'
        f'<circle r="8" fill="{RED}"/>'
        '<path d="M-3-3 3 3M3-3-3 3" stroke="#fff" stroke-width="2" stroke-linecap="round"/></g>'
    )
