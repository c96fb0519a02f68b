"""The HTML report: one file that needs no network.

The leaderboards are written here, so that they read even where scripts do not run. The scripts in
`assets` draw the charts, the list of games and the replay, from data packed into the page.
"""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TextIO

import jinja2
import msgspec
from markupsafe import Markup

from sixtries.report import commentary
from sixtries.report.names import without
from sixtries.report.packing import CHUNK, Chunks, Transcripts, pack
from sixtries.report.screen import plain
from sixtries.review import figures
from sixtries.review.archive import Played, Source, games_of
from sixtries.review.listing import game_row
from sixtries.review.overview import Overview, overview
from sixtries.review.protocol_faults import protocol_faults
from sixtries.runs.records import Guessed, Rejected
from sixtries.version import __version__

LIBRARIES = ("vendor/d3.min.js", "vendor/plot.umd.min.js")
SCRIPTS = ("base.js", "charts.js", "duels.js", "games.js", "steps.js", "replay.js", "main.js")


def write_page(sources: Sequence[Source], file: TextIO, transcript_bytes: float) -> dict[str, Any]:
    """Read the runs once, write the page, and return the figures of its overview."""
    rows, stories, transcripts = Chunks(), Chunks(), Transcripts(transcript_bytes)

    def packed(game: Played) -> Played:
        rows.add(game_row(game))
        has_transcript = not all(isinstance(e, Guessed | Rejected) for e in game.record.events)
        faults = protocol_faults(game.record) if game.card.played else []
        stories.add({"attempts": game.attempts(), "faults": faults, "told": has_transcript})
        if has_transcript:
            transcripts.offer(game.number, game.entry, _interest(game), game.record.steps())
        return game

    found = overview(sources, map(packed, games_of(sources)))
    kept = transcripts.lines()
    counts = {"kept": len(kept), "left_out": transcripts.offered - len(kept)}
    document = found.to_json() | {"transcripts": counts}
    keys = _keys(found)
    data = {
        "summary": [pack(document | {"keys": list(keys.items()), "chunk": CHUNK})],
        "rows": rows.lines(),
        "stories": stories.lines(),
        "transcripts": kept,
    }
    scripts = [*map(_asset, LIBRARIES), '"use strict";\n' + "\n".join(map(_asset, SCRIPTS))]
    parts = _template().generate(
        overview=found,
        keys=keys,
        transcripts=counts,
        data=data,
        style=Markup(_asset("page.css")),
        licences=_asset("vendor/LICENSES.txt"),
        scripts=map(Markup, scripts),
        hashes=Markup(" ".join(map(_hash, scripts))),
    )
    file.writelines(parts)
    return document


def _interest(game: Played) -> tuple[float, ...]:
    """Games that went wrong come first, and among equals the earlier."""
    card = game.card
    return (not card.won, card.marks.loss if card.marks else card.score, -game.number)


def _keys(found: Overview) -> dict[str, tuple[str, int]]:
    """The letter and the colour by which charts know each entry: A to Z, then A2 and so on."""
    entries = dict.fromkeys(each.entry for board in found.leaderboards for each in board.standings)
    return {
        entry: (chr(ord("A") + n % 26) + (str(n // 26 + 1) if n >= 26 else ""), n % 8)
        for n, entry in enumerate(entries)
    }


def _hash(script: str) -> str:
    """How the content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _asset(name: str) -> str:
    return files("sixtries.report").joinpath("assets", *name.split("/")).read_text("utf-8")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else plain(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared = {
        "f": figures,
        "say": commentary,
        "without": without,
        "version": __version__,
        "fields": msgspec.structs.asdict,
    }
    return environment.get_template("page.html.jinja", globals=shared)
