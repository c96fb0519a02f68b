"""clembench's episodes, in the layouts of 2023 and of today."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from sixtries.files import read_text
from sixtries.importing import cells
from sixtries.importing.harnesses.shared import day_in, document_in
from sixtries.importing.logged import (
    Claim,
    Games,
    Logged,
    LoggedTurn,
    OtherGameError,
    Taken,
    check_is_wordle,
)
from sixtries.models.protocol import Message, Reply


class _ClemEvent(Struct):
    sender: str = field(name="from")
    receiver: str = field(name="to")
    action: dict[str, Any]
    timestamp: Any = None


class _ClemEpisode(Struct):
    turns: list[list[_ClemEvent]]
    players: dict[str, str | dict[str, Any]]
    meta: dict[str, Any] = {}
    success: Any = field(default=None, name="Success")


class _ClemInstance(Struct):
    target_word: str


_CLEM_ROW = re.compile(r"^guess ?[=:] *(\w+)\s*\nguess_feedback ?[=:] *(.+)", re.MULTILINE)


def games(path: Path) -> Games:
    """An episode's `interactions.json`. The game master notes each guess that it accepts."""
    yield "", partial(_clem_game, path)


def _clem_game(path: Path) -> Logged:
    episode = document_in(read_text(path), _ClemEpisode)
    events = [event for turn in episode.turns for event in turn]
    _check_clem_is_wordle(episode, events, path)
    turns: list[LoggedTurn] = []
    told: list[Message] = []
    notes = []
    for event in events:
        said = str(event.action.get("content"))
        if (event.sender, event.receiver) == ("GM", "Player 1"):
            told.append(Message("user", said))
        elif event.sender == "Player 1":
            meant = "".join(re.findall(r"(?i)guess:[ \t]*(\w+)", said)[-1:])
            turns.append(LoggedTurn(meant, None, Taken.REFUSED, Reply(said), tuple(told)))
            told = []
        elif (event.sender, event.receiver) == ("GM", "GM"):
            notes.append(said)
            row = _CLEM_ROW.search(said)
            if row and turns:
                shown = cells.colours(row[2])
                turns[-1] = turns[-1]._replace(guess=row[1], shown=shown, taken=Taken.ACCEPTED)

    player = episode.players.get("Player 1", "")  # in older logs, "Word Guesser (MODEL)"
    model = player.get("model_name") if isinstance(player, dict) else player.partition("(")[2][:-1]
    results = re.findall(r"game_result = (\w+)", "\n".join(notes))
    written = results[-1] if results else episode.success
    return Logged(
        secret=_clem_secret(path, notes),
        turns=turns,
        model=model if model and isinstance(model, str) else None,
        date=day_in(events[0].timestamp) if events else None,
        claims=[Claim("game_result", written, won=cells.won(written))],
    )


def _check_clem_is_wordle(episode: _ClemEpisode, events: list[_ClemEvent], path: Path) -> None:
    """An older episode does not name its game. Its folder does, or else its messages tell."""
    if episode.meta.get("game_name"):
        check_is_wordle(str(episode.meta["game_name"]))
        return
    folder = path.resolve().parent.parent.parent.name
    if "wordle" in folder.lower():
        check_is_wordle(folder)
        return
    said = [str(each.action.get("content")).lower() for each in events if each.sender == "GM"]
    if not any("guess_feedback" in each for each in said):
        raise OtherGameError(folder or "another game")
    if "clue:" in said[0]:
        raise OtherGameError("wordle_withclue")


def _clem_secret(path: Path, notes: list[str]) -> str:
    instance = path.with_name("instance.json")
    noted = re.search(r"^target_word = (\w+)", "\n".join(notes), re.MULTILINE)
    if noted and not instance.exists():
        return noted[1]
    return document_in(read_text(instance), _ClemInstance).target_word
