"""A board as an SVG picture."""

from collections.abc import Sequence
from html import escape

from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row
from sixtries.game.rules import Rules

TILE, PITCH = 44, 49
MOST_EMPTY_ROWS = 9
# Fill, letter and corner radius: a letter in its place is a square, one elsewhere is a disc.
LOOKS = {
    CORRECT: ("#2e7d46", "#fff", 5),
    PRESENT: ("#e8bf3c", "#1c1a12", TILE // 2),
    ABSENT: ("#c9cdd3", "#3d434b", 5),
}


def board_svg(rows: Sequence[Row], rules: Rules, *, letters: bool = True) -> str:
    """Draw the rows. Without `letters` the picture gives nothing away, like share text."""
    height = min(rules.max_guesses, len(rows) + MOST_EMPTY_ROWS)
    tiles = [
        _tile(x, y, rules.alphabet.capitals(letter) if letters else "", mark)
        for y, row in enumerate(rows)
        for x, (letter, mark) in enumerate(zip(*row, strict=True))
    ]
    tiles += [_empty(x, y) for y in range(len(rows), height) for x in range(rules.length)]
    told = " ".join(str(row) if letters else row.feedback for row in rows) or "An empty board"
    wide, high = (count * PITCH - (PITCH - TILE) for count in (rules.length, height))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" '
        f'viewBox="0 0 {wide} {high}" role="img" font-family="system-ui, sans-serif" '
        f'font-size="23" font-weight="700" text-anchor="middle">'
        f"<title>{_text(told)}</title>{''.join(tiles)}</svg>"
    )


def _tile(x: int, y: int, letter: str, mark: str) -> str:
    fill, ink, radius = LOOKS[mark]
    left, top = x * PITCH, y * PITCH
    box = f'<rect x="{left}" y="{top}" width="{TILE}" height="{TILE}" rx="{radius}" fill="{fill}"/>'
    return f'{box}<text x="{left + TILE // 2}" y="{top + 30}" fill="{ink}">{_text(letter)}</text>'


def _empty(x: int, y: int) -> str:
    return (
        f'<rect x="{x * PITCH + 1}" y="{y * PITCH + 1}" width="{TILE - 2}" height="{TILE - 2}" '
        'rx="5" fill="none" stroke="#888" stroke-opacity=".45" stroke-width="2"/>'
    )


def _text(text: str) -> str:
    """XML has no way to write a control character."""
    return escape("".join(char if char.isprintable() else "\ufffd" for char in text))
