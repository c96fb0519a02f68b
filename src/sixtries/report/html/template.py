"""The page's markup, scripts and packed data, which the report's file and `view` share.

The leaderboards are written here, so that they read even where scripts do not run. The scripts in
`assets` draw the charts, the list of games and the replay, from packed data.
"""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from sixtries import formatting
from sixtries.formatting import plain
from sixtries.game.kinds import KINDS
from sixtries.game.letters import unusual_capitals
from sixtries.models.encoding import encode
from sixtries.report import commentary, glossary
from sixtries.report.names import Names
from sixtries.stats.measures import PAR
from sixtries.stats.overview import Overview
from sixtries.stats.standings import Leaderboard
from sixtries.stats.titles import variant_titles
from sixtries.version import __version__

COLOURS = 8  # of entries. A leaderboard of more is crowded: it goes by names, and has no letters
CHUNK = 250  # games that the page unpacks together
PACKING_LEVEL = 3  # of zlib; its usual 6 takes twice as long, for a file that is a tenth smaller
LIBRARIES = ("vendor/d3.min.js", "vendor/plot.umd.min.js")
SCRIPTS = (
    "base.js", "data.js", "drawing.js", "rows.js", "charts.js", "scatter.js", "rungs.js",
    "effects.js", "duels.js", "poster.js", "saving.js", "games.js", "steps.js", "looks.js",
    "place.js", "replay.js", "live.js", "runs.js", "main.js",
)  # fmt: skip

Json = dict[str, Any]


def pack(value: object) -> str:
    """As compressed Base64, data is small, is read on demand, and cannot be markup."""
    return base64.b64encode(zlib.compress(encode(value), PACKING_LEVEL)).decode()


class Chunks:
    """A value for each game, packed as they come."""

    def __init__(self) -> None:
        self._packed: list[str] = []
        self._waiting: list[object] = []

    def add(self, value: object) -> None:
        self._waiting.append(value)
        if len(self._waiting) == CHUNK:
            self._packed.append(pack(self._waiting))
            self._waiting = []

    def lines(self) -> list[str]:
        return [*self._packed, pack(self._waiting)]


def for_the_page(found: Overview, earlier: Sequence[str] = ()) -> Json:
    """What the scripts need beside the figures. `earlier` entries keep their letters."""
    variants = (each for run in found.runs for each in run.folder.manifest.variants.items())
    return {
        "keys": _keys(found, earlier),
        "boards": list(map(_shown, found.leaderboards)),
        "titles": variant_titles(found.runs),
        "chunk": CHUNK,
        "capitals": {name: unusual_capitals(rules.alphabet) for name, rules in variants},
        "meanings": glossary.MEANINGS,
        "themes": glossary.THEMES,
        "kinds_without_luck": [name for name, kind in KINDS.items() if not kind.has_luck],
        "kinds_without_grades": [name for name, kind in KINDS.items() if not kind.is_graded],
        "clue_faults": list(glossary.CLUE_FAULTS),
    }


def sections(found: Overview, summary: Json) -> dict[str, str]:
    """The markup of the two views that need no script."""
    given = {"runs": found.runs, "boards": found.leaderboards, "keys": dict(summary["keys"])}
    given |= {"suites": found.suites, "titles": summary["titles"]}
    given |= {"licences": _asset("vendor/LICENSES.txt")}
    return {
        name: _environment().get_template(f"{name}.html.jinja").render(given)
        for name in ("overview", "about")
    }


def file_page(found: Overview, summary: Json, data: Mapping[str, list[str]]) -> Iterator[str]:
    """The page with all its data in it, piece by piece."""
    return _page(
        served=False,
        title=", ".join(run.name for run in found.runs),
        sections=sections(found, summary),
        summary=summary,
        data={"summary": [pack(summary)], **data},
    )


def served_page() -> str:
    """The page with no data in it. It asks its server for that."""
    return "".join(_page(served=True, title="Runs", sections={}, data={}))


def _page(**given: object) -> Iterator[str]:
    scripts = _scripts()
    return (_environment().get_template("page.html.jinja")).generate(
        **given,
        style=Markup(_asset("page.css") + _asset("suite.css")),
        scripts=list(map(Markup, scripts)),
        hashes=Markup(" ".join(map(_hash, scripts))),
    )


def _shown(board: Leaderboard) -> Json:
    """How the scripts show a leaderboard, in the words and figures of its table."""
    names = Names.of(board)
    rows = [
        {
            "entry": each.entry,
            "name": names[each.entry],
            "place": commentary.place(each),
            "tags": [*commentary.tags(each), *each.cautions],
            "figure": each.figures.written(board.ranked_by),
            "range": board.ranked_by.unit.written_range(each.figures[board.ranked_by].interval),
            "success": each.figures.written(board.scoring.success),
        }
        for each in board.standings
    ]
    return {
        "rows": rows,
        "themes": board.kind.themes,
        "crowded": _is_crowded(board),
        "shared": names.shared,
        "order": commentary.order(board),
        "footnotes": commentary.footnotes(board),
    }


def _is_crowded(board: Leaderboard) -> bool:
    return len(board.standings) > COLOURS and not board.stages


def _keys(found: Overview, earlier: Sequence[str]) -> list[tuple[str, tuple[str, int]]]:
    """Give each entry a letter and a colour. Among many, a family of models shares a colour."""
    models = {each.entry: each.model for board in found.leaderboards for each in board.standings}
    entries = list(dict.fromkeys([*earlier, *models]))
    families = [_family(models.get(entry)) for entry in entries]
    if len(entries) <= COLOURS or len(set(families) - {""}) < 2:
        families = entries
    colours = {family: number % COLOURS for number, family in enumerate(dict.fromkeys(families))}
    return [(entry, (_letter(n), colours[families[n]])) for n, entry in enumerate(entries)]


def _family(model: str | None) -> str:
    """The first word of a model's name after its provider and its maker, such as gpt or claude."""
    bare = (model or "").split(":", 1)[-1].rpartition("/")[2]
    return re.split(r"[\W\d_]", bare.casefold())[0]


def _letter(number: int) -> str:
    """A to Z, then A2 and so on."""
    return chr(ord("A") + number % 26) + (str(number // 26 + 1) if number >= 26 else "")


@cache
def _scripts() -> list[str]:
    """The first sets the theme, before anything is drawn."""
    ours = '"use strict";\n' + "\n".join(map(_asset, SCRIPTS))
    return [_asset("theme.js"), *map(_asset, LIBRARIES), ours]


def _hash(script: str) -> str:
    """How the content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _asset(name: str) -> str:
    return files("sixtries.report.html").joinpath("assets", *name.split("/")).read_text("utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else plain(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"f": formatting, "say": commentary, "glossary": glossary}
    environment.globals |= {"without": formatting.without, "fields": msgspec.structs.asdict}
    environment.globals |= {"version": __version__, "PAR": PAR}
    environment.globals |= {"Names": Names, "is_crowded": _is_crowded}
    return environment
