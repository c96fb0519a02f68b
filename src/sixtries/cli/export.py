"""`sixtries export`: a run's games, moves and results in forms that other programs read."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, TextIO

import msgspec
from cyclopts import App, Parameter

from sixtries.cli.export_training import conversations, preferences
from sixtries.cli.options import JsonFlag, print_json
from sixtries.cli.runs import (
    EVERY_GAME,
    FilterOptions,
    GameName,
    Repeat,
    RunArgument,
    Whose,
    filtered,
)
from sixtries.records.outputs import replacing
from sixtries.report.export.boards import game_as_squares, game_as_svg
from sixtries.report.export.suite import as_csv, latex, markdown
from sixtries.report.export.tables import write_csv, write_json_lines
from sixtries.report.sharing import with_servers_numbered, without_addresses
from sixtries.review.games import games_of, open_runs
from sixtries.review.search import find_game
from sixtries.review.tables import GameRow, MoveRow, game_row, move_rows
from sixtries.stats.overview import overview

HELP = """Write games, results or training data for other programs.

Each command takes --out FILE, and --json for one JSON document.

For example:
  sixtries export games runs/luna --out games.csv
  sixtries export moves runs/luna --out moves.jsonl
  sixtries export leaderboard runs/before runs/after
  sixtries export svg runs/luna 17 --out board.svg
"""
Runs = Annotated[Path, Parameter(help="One run folder, or several.")]
Out = Annotated[Path | None, Parameter(help="The file to write; by default standard output.")]
Form = Annotated[
    Literal["csv", "jsonl"] | None, Parameter(help="By default jsonl for a file named so, or csv.")
]
export = App(name="export", help=HELP)
export.command(conversations)
export.command(preferences)


@export.command
def games(
    *runs: Runs,
    which: FilterOptions = EVERY_GAME,
    format: Form = None,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """A row for each game, as CSV or JSON Lines.

    For example:
      sixtries export games runs/luna --out games.csv
      sixtries export games runs/before runs/after --outcome lost --format jsonl
    """
    rows = map(game_row, filtered(which, open_runs(runs)))
    _write_rows("games", GameRow, rows, format, out, as_json)


@export.command
def moves(
    *runs: Runs,
    which: FilterOptions = EVERY_GAME,
    format: Form = None,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """A row for each attempt, rejected ones too, as CSV or JSON Lines.

    For example:
      sixtries export moves runs/luna --out moves.jsonl
      sixtries export moves runs/ladder --entry agent --worst blunder
    """
    rows = (row for game in filtered(which, open_runs(runs)) for row in move_rows(game))
    _write_rows("moves", MoveRow, rows, format, out, as_json)


@export.command
def leaderboard(
    *runs: Runs,
    format: Literal["markdown", "csv", "latex"] | None = None,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """The report's leaderboards with cost and tokens, as Markdown, CSV or LaTeX.

    For runs of core-1, its table of models by tests comes first, with a paragraph on the methods.

    For example:
      sixtries export leaderboard runs/before runs/after --out results.md
      sixtries export leaderboard runs/ladder --format latex
      sixtries export leaderboard runs/core ada/core --out core-1.tex

    Args:
        format: By default csv for a file named .csv, latex for .tex, or else markdown.
    """
    form = format or {".csv": "csv", ".tex": "latex"}.get(out.suffix.lower() if out else "")
    written = {"csv": as_csv, "latex": latex}.get(form or "", markdown)
    opened = with_servers_numbered(open_runs(runs))
    found = overview(opened, (game_row(without_addresses(game)) for game in games_of(opened)))
    document = found.to_json()
    figures = {name: document[name] for name in ("leaderboards", "suites")}
    _write_text(form or "markdown", written(found), out, as_json, **figures)


@export.command
def share(
    run: RunArgument,
    game: GameName,
    /,
    *,
    entry: Whose = None,
    repeat: Repeat = None,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """One game as coloured squares, without its letters.

    For example:
      sixtries export share runs/luna 17
    """
    record = find_game(open_runs([run]), game, entry, repeat).record
    _write_text("share", game_as_squares(record), out, as_json)


@export.command
def svg(
    run: RunArgument,
    game: GameName,
    /,
    *,
    entry: Whose = None,
    repeat: Repeat = None,
    no_letters: bool = False,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """One game's board as an SVG picture.

    For example:
      sixtries export svg runs/luna 17 --out board.svg

    Args:
        no_letters: Leave the tiles blank, so that the picture gives nothing away.
    """
    record = find_game(open_runs([run]), game, entry, repeat).record
    _write_text("svg", game_as_svg(record, letters=not no_letters), out, as_json)


def _write_rows(
    name: str,
    kind: type[msgspec.Struct],
    rows: Iterable[object],
    form: Form,
    out: Out,
    as_json: bool,
) -> None:
    if as_json and out is None:
        print_json({name: msgspec.to_builtins(list(rows))})
        return
    by_name = out is not None and out.suffix.lower() in (".jsonl", ".ndjson")
    with _opened(out) as file:
        if form == "jsonl" or (form is None and by_name):
            write_json_lines(file, rows)
        else:
            write_csv(file, kind, rows)
    if as_json:
        print_json({"out": str(out)})


def _write_text(name: str, text: str, out: Out, as_json: bool, **more: object) -> None:
    if out or not as_json:
        with _opened(out) as file:
            file.write(text + "\n")
    if as_json:
        print_json({name: text, "out": out and str(out), **more})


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
