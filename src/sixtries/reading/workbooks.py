"""The sheets of Excel's and LibreOffice's files, read by calamine."""

import fnmatch
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from sixtries.errors import InputError
from sixtries.files import read_bytes
from sixtries.limits import MAX_CELLS, MAX_UNPACKED_BYTES
from sixtries.reading.tables import Grid, Line

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]{0,200}>')


def sheets(path: str | Path) -> Iterator[Grid]:
    """Yield each sheet that is neither hidden nor empty. A formula gives its saved value."""
    import python_calamine as calamine

    content = BytesIO(read_bytes(path))
    _check_size(content, path)
    try:
        book = calamine.CalamineWorkbook.from_filelike(content)
        for each in book.sheets_metadata:
            has_cells = each.typ == calamine.SheetTypeEnum.WorkSheet
            if has_cells and each.visible == calamine.SheetVisibleEnum.Visible:
                lines = _lines(book.get_sheet_by_name(each.name, load_merged_cells=False), path)
                if lines:
                    yield Grid(str(path), each.name, "row", lines)
    except calamine.CalamineError as error:
        cure = "open it, and save it as CSV"
        raise InputError(f"{path} cannot be read as a workbook ({error}): {cure}") from None


def _check_size(content: BytesIO, path: str | Path) -> None:
    """Refuse what would fill the memory. calamine makes room for every cell up to the last one."""
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(content) as archive:
        if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB: split it")
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            filled = {}
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                filled[cell[1]] = int(cell[2])  # the last row of each column
            if filled:
                _check_cells(max(filled.values()) * max(map(_column_number, filled)), path)
    content.seek(0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _check_cells(count: int, path: str | Path) -> None:
    if count > MAX_CELLS:
        limit = f"a sheet may have {MAX_CELLS:,} cells, with the empty ones up to its last"
        raise InputError(f"{path} is too large: {limit}")


def _lines(sheet: "CalamineSheet", path: str | Path) -> list[Line]:
    if sheet.start is None:
        return []
    _check_cells(sheet.height * sheet.width, path)
    rows = enumerate(sheet.to_python(), sheet.start[0] + 1)
    lines = (Line.trimmed(number, map(_text, row)) for number, row in rows)
    return [line for line in lines if line.cells]


def _text(cell: object) -> str:
    """Write a cell as CSV would have it. So the word FALSE, which became a truth value, is back."""
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)
