"""Files as users bring them, and what an import made of them."""

import csv
from pathlib import Path

import openpyxl

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"


def games_in(run):
    return [(g["secret"], " ".join(g["rows"]), g["outcome"], g["date"]) for g in run.games_table()]


def played(run):
    """Each game as its entry, its secret and its guesses."""
    games = run.games_table()
    return [(g["entry"], g["secret"], " ".join(row[:-6] for row in g["rows"])) for g in games]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def as_workbook(table, folder):
    """A CSV file as a spreadsheet saves it, with its numbers as numbers."""
    rows = csv.reader(table.read_text("utf-8").splitlines())
    cells = [[int(cell) if cell.isdigit() else cell for cell in row] for row in rows]
    return save_workbook(folder / f"{table.stem}.xlsx", Sheet1=cells)
