"""A move written as a model should write it, with reasoning generated from the true clues."""

import json
from typing import NamedTuple

from sixtries.formatting import counted, in_series
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.letters import Alphabet, ordinal
from sixtries.game.notation import clue_summary
from sixtries.models.protocol import Json, Reply, ToolCall
from sixtries.players.settings import Calling, Settings, Toolset
from sixtries.players.wording import wording_of


def reasoning(board: Board, word: str) -> str:
    """Say what the board shows, and how the word stands to it, without any list of answers."""
    if board.rules.solution(board) is not None:
        return _check_of(board, word)
    capitals = board.rules.alphabet.capitals
    name = capitals(word)
    tried = {letter for row in board.rows for letter in row.word}
    new = ", ".join(capitals(letter) for letter in dict.fromkeys(word) if letter not in tried)
    if not board.rows:
        return f"Nothing is known yet. {name} tests {new}."
    if not board.objections(word):
        verdict = f"{name} fits every clue."
    elif new:
        verdict = f"{name} cannot be the secret, but it tests {new}."
    else:
        verdict = f"{name} cannot be the secret, and it tests no new letter."
    return f"{_summary(board)}\n{verdict}"


def _check_of(board: Board, word: str) -> str:
    """Check an answer to a riddle row by row. This does not show how one would come upon it."""
    rules, capitals = board.rules, board.rules.alphabet.capitals
    lines = [
        f"Each row has {counted(rules.lies, 'lie')}. Suppose that the word is {capitals(word)}."
    ]
    for row in board.rows:
        wrong = [ordinal(place) for place in rules.false_tiles(row, word)]
        which = f": the {in_series(wrong)}" if wrong else ""
        lines.append(f"{capitals(row.word)} then has {counted(len(wrong), 'lie')}{which}.")
    verdict = "cannot be the secret" if board.objections(word) else "fits every row"
    return "\n".join([*lines, f"{capitals(word)} {verdict}."])


def _summary(board: Board) -> str:
    played = ", ".join(board.rules.alphabet.capitals(row.word) for row in board.rows) or "nothing"
    return f"Played: {played}. Guesses left: {board.guesses_left}.\n{clue_summary(board)}"


def in_text(level: str, word: str, why: str, alphabet: Alphabet) -> str:
    """Return the reply that the shipped prompt of a text level asks for."""
    answer = alphabet.capitals(word) if level == "chat" else f"ANSWER: {word}"
    return f"{why}\n{answer}".strip()


class _Action(NamedTuple):
    said: str  # beside the call
    tool: str
    arguments: Json


def in_calls(settings: Settings, board: Board, row: Row, why: str, on_a_page: bool) -> list[Reply]:
    """Return the steps by which a level with tools plays this row.

    With no `why`, none of them has reasoning.
    """
    after = board.after(row)
    if on_a_page:
        actions = _on_a_page(settings, row.word, why) + _ending("finish", after, why)
    elif settings.toolset is Toolset.KEYPAD:
        actions = _on_the_keypad(board, row.word, why) + _ending("end_game", after, why)
    else:
        actions = [_Action(why, "guess_word", {"word": row.word})]
    return [
        as_call(settings, action.said, action.tool, action.arguments, f"call_{len(after.rows)}_{n}")
        for n, action in enumerate(actions)
    ]


def _on_a_page(settings: Settings, word: str, why: str) -> list[_Action]:
    if wording_of(settings.prompt_version).type_can_submit:
        typing = [_Action(why, "type", {"text": word, "submit": True})]
    else:
        typing = [_Action(why, "type", {"text": word}), _Action("", "press", {"key": "Enter"})]
    return [*typing, _Action("", "look", {})]


def _on_the_keypad(board: Board, word: str, why: str) -> list[_Action]:
    name = board.rules.alphabet.capitals(word)
    unread = f"{_summary(board)}\nI have entered {name}, and must read its marks." if why else ""
    return [_Action(why, "click_word", {"word": word}), _Action(unread, "read_game_board", {})]


def _ending(tool: str, board: Board, why: str) -> list[_Action]:
    if not board.over:
        return []
    status = "won" if board.won else "lost"
    said = f"{_summary(board)}\nThe game is {status}." if why else ""
    return [_Action(said, tool, {"status": status})]


def as_call(settings: Settings, said: str, tool: str, arguments: Json, call_id: str) -> Reply:
    if settings.calling is Calling.NATIVE:
        return Reply(said, calls=(ToolCall(tool, _json(arguments), call_id),))
    return Reply(_json({"reasoning": said, "action": {"tool": tool, "args": arguments}}))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
