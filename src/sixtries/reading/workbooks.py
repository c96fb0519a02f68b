"""The sheets of Excel's and LibreOffice's files, read by calamine."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from sixtries.errors import InputError
from sixtries.files import read_bytes
from sixtries.limits import MAX_CELLS, MAX_UNPACKED_BYTES
from sixtries.reading.lines import PADDING
from sixtries.reading.tables import Grid, Line

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def sheets(path: str | Path) -> Iterator[Grid]:
    """Yield each sheet that is neither hidden nor empty. A formula gives its saved value."""
    import python_calamine as calamine

    content = BytesIO(read_bytes(path))
    _check_unpacked_size(content, path)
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


def _check_unpacked_size(content: BytesIO, path: str | Path) -> None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(content) as archive:  # .xls is no archive
        if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB: split it")
    content.seek(0)


def _lines(sheet: "CalamineSheet", path: str | Path) -> list[Line]:
    if sheet.start is None:
        return []
    if sheet.height * sheet.width > MAX_CELLS:
        limit = f"a table may have {MAX_CELLS:,} cells, with the empty ones between"
        raise InputError(f"{path}, {sheet.name} is too large: {limit}")
    lines = []
    for number, row in enumerate(sheet.to_python(), sheet.start[0] + 1):
        cells = list(map(_text, row))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            lines.append(Line(number, cells))
    return lines


def _text(cell: object) -> str:
    """Write a cell as CSV would have it. So the word FALSE, which became a truth value, is back."""
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip(PADDING)
