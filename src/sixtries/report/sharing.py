"""What is left out of a file that is made to be sent to others."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from urllib.parse import urlsplit

from sixtries.review.games import NamedRun, ReviewedGame

LEFT_OUT = "[address]"
_URL = re.compile(r"\b[a-z]+://[^\s\"'<>]*[^\s\"'<>.,:;)]", re.IGNORECASE)
_SERVER = re.compile(r"(?<=,server=).+")  # it ends an entry's name
_NUMBERED = re.compile(r"\d+(#\d+)?")


def with_servers_numbered(runs: Sequence[NamedRun]) -> list[NamedRun]:
    """The runs, with a number for each address that a stored entry's name has in it."""
    names = (name for run in runs for name in run.entries.values())
    servers = dict.fromkeys(found[0] for name in names if (found := _SERVER.search(name)))
    addresses = [server for server in servers if not _NUMBERED.fullmatch(server)]
    free = (number for number in map(str, count(1)) if number not in servers)
    numbers = dict(zip(addresses, free, strict=False))

    def renamed(name: str) -> str:
        return _SERVER.sub(lambda found: numbers.get(found[0], found[0]), name)

    return [
        replace(run, entries={own: renamed(name) for own, name in run.entries.items()})
        for run in runs
    ]


def without_addresses(game: ReviewedGame) -> ReviewedGame:
    """The game with no URL in its error message, nor the name of its model's host."""
    if not game.record.error:
        return game
    error = _URL.sub(LEFT_OUT, game.record.error)
    host = urlsplit(game.record.info.address or "").hostname
    if host:
        alone = rf"(?<![\w.-]){re.escape(host)}(?![\w-])(:\d+)?"
        error = re.sub(alone, LEFT_OUT, error, flags=re.IGNORECASE)
    return replace(game, record=replace(game.record, error=error))
