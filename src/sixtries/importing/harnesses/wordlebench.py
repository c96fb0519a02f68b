"""WordleBench's one file of results."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.importing.harnesses.shared import Count, Seconds, day_in, document_in, shaped
from sixtries.importing.logged import (
    Claim,
    Games,
    Logged,
    LoggedTurn,
)


class _BenchGame(Struct, rename="camel"):
    word: str
    guesses: list[str]
    solved: bool | None = None
    tokens: Count | None = None
    time_ms: Seconds | None = None


class _BenchModel(Struct):
    id: Any
    games: list[Any]


class _Bench(Struct):
    metadata: dict[str, Any]
    models: list[_BenchModel]


def games(path: Path) -> Games:
    """It keeps no colours and no replies, and gives 0 for tokens that it does not know."""
    document = document_in(read_text(path), _Bench)

    def game(model: Any, written: Any) -> Logged:
        if not isinstance(model, str):
            raise InputError("its model has no name: give it one under 'id'")
        each = shaped(written, _BenchGame)
        return Logged(
            secret=each.word,
            turns=[LoggedTurn(word) for word in each.guesses],
            model=model,
            date=day_in(document.metadata.get("runDate")),
            tokens=each.tokens or None,
            seconds=(each.time_ms or 0) / 1000,
            claims=[Claim("solved", each.solved, won=each.solved)],
        )

    for place, model in enumerate(document.models, 1):
        name = model.id if isinstance(model.id, str) else f"model {place}"
        for number, each in enumerate(model.games, 1):
            yield f"game {number} of {name}", partial(game, model.id, each)
