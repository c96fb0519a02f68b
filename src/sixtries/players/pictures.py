"""The board as a picture, and the form in which a model says what it read in one."""

import io
from collections.abc import Sequence
from functools import lru_cache

from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row
from sixtries.game.notation import FeedbackFormat
from sixtries.game.rules import Rules
from sixtries.models.protocol import Json, Picture

TILE, GAP = 62, 6  # pixels
MOST_EMPTY_ROWS = 6
FILLS = {CORRECT: "#6aaa64", PRESENT: "#c9b458", ABSENT: "#787c7e"}  # as players know them


def check_drawable(rules: Rules) -> None:
    if not all(map(str.isascii, rules.lexicon.guesses)):
        raise InputError("a picture has only the letters A to Z: use another --feedback or list")


@lru_cache(maxsize=64)
def board_picture(board: Board, refused: str = "") -> Picture:
    """Draw the board as a page shows it. A `refused` word stands in the next row, uncoloured."""
    from PIL import Image, ImageDraw, ImageFont  # few runs draw any

    rules, font = board.rules, ImageFont.load_default(TILE * 0.6)
    height = min(rules.max_guesses, len(board.rows) + MOST_EMPTY_ROWS)
    image = Image.new("RGB", [n * (TILE + GAP) + GAP for n in (rules.length, height)], "white")
    draw = ImageDraw.Draw(image)
    words = [*(row.word for row in board.rows), refused, *[""] * height]
    for y in range(height):
        for x, letter in enumerate(words[y].upper().ljust(rules.length)[: rules.length]):
            fill = FILLS[board.rows[y].feedback[x]] if y < len(board.rows) else None
            left, top = GAP + x * (TILE + GAP), GAP + y * (TILE + GAP)
            draw.rectangle((left, top, left + TILE, top + TILE), fill, fill or "#d3d6da", 2)
            centre, ink = (left + TILE / 2, top + TILE / 2), "white" if fill else "black"
            draw.text(centre, letter, ink, font, "mm", stroke_width=1, stroke_fill=ink)
    file = io.BytesIO()
    image.quantize(64).save(file, "PNG")  # a palette keeps records small
    return Picture(file.getvalue(), len(board.rows))


def written_reading(rows: Sequence[Row]) -> str:
    """Write the rows down as a model that sees perfectly would."""
    return "\n".join(f"READ: {row.word.upper()} {FeedbackFormat.IMAGE.marks(row)}" for row in rows)


def reading_schema(board: Board) -> Json:
    """Return the schema by which a reply that is held to some words still says what it read."""
    length, rows = board.rules.length, len(board.rows)
    line = f"^READ: [A-Z]{{{length}}}( (green|yellow|grey)){{{length}}}$"
    lines = {"type": "array", "items": {"type": "string", "pattern": line}}
    return {"type": "object", "properties": {"read": lines | {"minItems": rows, "maxItems": rows}}}
