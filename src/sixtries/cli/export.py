"""`sixtries export`: a run's games, moves and results in forms that other programs read."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, TextIO

import msgspec
from cyclopts import App

from sixtries.cli.games import EVERY_GAME, FilterOptions
from sixtries.cli.options import JsonFlag, print_json
from sixtries.game.notation import share_text
from sixtries.game.picture import board_svg
from sixtries.lab.browsing import find_game
from sixtries.lab.output import replacing
from sixtries.report.exports import markdown, write_csv, write_json_lines
from sixtries.review.archive import games_of, open_sources
from sixtries.review.listing import GameRow, MoveRow, game_row, move_rows
from sixtries.review.overview import overview

HELP = """Write games, results or training data for other programs.

Each command takes --out FILE, and --json for one JSON document.

For example:
  sixtries export games runs/mini --out games.csv
  sixtries export moves runs/mini --out moves.jsonl
  sixtries export leaderboard runs/before runs/after
  sixtries export svg runs/mini 17 --out board.svg
"""
export = App(name="export", help=HELP)
export.command("sixtries.cli.export_training:conversations", name="conversations")
export.command("sixtries.cli.export_training:preferences", name="preferences")


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


@export.command
def games(
    *runs: Path,
    which: FilterOptions = EVERY_GAME,
    format: Format | None = None,
    out: Path | None = None,
    as_json: JsonFlag = False,
) -> None:
    """A row for each game, as CSV or JSON Lines.

    For example:
      sixtries export games runs/mini --out games.csv
      sixtries export games runs/before runs/after --outcome lost --format jsonl

    Args:
        runs: One run folder, or several.
        format: By default jsonl for a file named so, and otherwise csv.
        out: The file to write; by default standard output.
    """
    rows = map(game_row, which.games(open_sources(runs)))
    _write_rows("games", GameRow, rows, format, out, as_json)


@export.command
def moves(
    *runs: Path,
    which: FilterOptions = EVERY_GAME,
    format: Format | None = None,
    out: Path | None = None,
    as_json: JsonFlag = False,
) -> None:
    """A row for each attempt, rejected ones too, as CSV or JSON Lines.

    For example:
      sixtries export moves runs/mini --out moves.jsonl
      sixtries export moves runs/ladder --entry agent --worst blunder

    Args:
        runs: One run folder, or several.
        format: By default jsonl for a file named so, and otherwise csv.
        out: The file to write; by default standard output.
    """
    rows = (row for game in which.games(open_sources(runs)) for row in move_rows(game))
    _write_rows("moves", MoveRow, rows, format, out, as_json)


@export.command
def leaderboard(*runs: Path, out: Path | None = None, as_json: JsonFlag = False) -> None:
    """The report's leaderboards, as Markdown.

    For example:
      sixtries export leaderboard runs/before runs/after --out results.md

    Args:
        runs: One run folder, or several.
        out: The file to write; by default standard output.
    """
    sources = open_sources(runs)
    found = overview(sources, games_of(sources))
    document = {"leaderboards": found.to_json()["leaderboards"]}
    _write_text("markdown", markdown(found.leaderboards), out, as_json, document)


@export.command
def share(
    run: Path,
    game: str,
    /,
    *,
    entry: str | None = None,
    out: Path | None = None,
    as_json: JsonFlag = False,
) -> None:
    """One game as coloured squares, without its letters.

    For example:
      sixtries export share runs/mini 17

    Args:
        run: The run folder.
        game: Its number in sixtries games, its secret, or its task id.
        entry: Whose game, where several played that secret.
        out: The file to write; by default standard output.
    """
    board = find_game(open_sources([run]), game, entry).board()
    _write_text("share", share_text(board), out, as_json)


@export.command
def svg(
    run: Path,
    game: str,
    /,
    *,
    entry: str | None = None,
    no_letters: bool = False,
    out: Path | None = None,
    as_json: JsonFlag = False,
) -> None:
    """One game's board as an SVG picture.

    For example:
      sixtries export svg runs/mini 17 --out board.svg

    Args:
        run: The run folder.
        game: Its number in sixtries games, its secret, or its task id.
        entry: Whose game, where several played that secret.
        no_letters: Leave the tiles blank, so that the picture gives nothing away.
        out: The file to write; by default standard output.
    """
    board = find_game(open_sources([run]), game, entry).board()
    _write_text("svg", board_svg(board.rows, board.rules, letters=not no_letters), out, as_json)


def _write_rows(
    name: str,
    kind: type[Any],
    rows: Iterable[object],
    form: Format | None,
    out: Path | None,
    as_json: bool,
) -> None:
    if as_json and out is None:
        print_json({name: msgspec.to_builtins(list(rows))})
        return
    by_name = out is not None and out.suffix.lower() in (".jsonl", ".ndjson")
    with _opened(out) as file:
        if form is Format.JSONL or (form is None and by_name):
            write_json_lines(file, rows)
        else:
            write_csv(file, kind, rows)
    if as_json:
        print_json({"out": str(out)})


def _write_text(
    name: str, text: str, out: Path | None, as_json: bool, more: dict[str, Any] | None = None
) -> None:
    if out or not as_json:
        with _opened(out) as file:
            file.write(text + "\n")
    if as_json:
        print_json({name: text, "out": out and str(out), **(more or {})})


@contextmanager
def _opened(out: Path | None) -> Iterator[TextIO]:
    if out is not None:
        with replacing(out) as file:
            yield file
        return
    if not sys.stdout.isatty():
        with suppress(AttributeError):  # a redirected export is UTF-8, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    yield sys.stdout
