"""A move written as a model should write it, with reasoning generated from the true clues."""

import json

from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.letters import capitals
from sixtries.game.notation import clue_summary
from sixtries.models.protocol import Reply, ToolCall
from sixtries.players.settings import Calling, Settings, Toolset


def reasoning(board: Board, word: str) -> str:
    """What the board shows, and how the word stands to it. It draws on no list of answers."""
    name = capitals(word)
    tried = {letter for row in board.rows for letter in row.word}
    new = ", ".join(capitals(letter) for letter in dict.fromkeys(word) if letter not in tried)
    if not board.rows:
        return f"Nothing is known yet. {name} tests {new}."
    if not any(board.clues.breaches(word)):
        verdict = f"{name} fits every clue."
    elif new:
        verdict = f"{name} cannot be the secret, but it tests {new}."
    else:
        verdict = f"{name} cannot be the secret, and it tests no new letter."
    return f"{_summary(board)}\n{verdict}"


def _summary(board: Board) -> str:
    played = ", ".join(capitals(row.word) for row in board.rows) or "nothing"
    return f"Played: {played}. Guesses left: {board.guesses_left}.\n{clue_summary(board)}"


def in_text(level: str, word: str, why: str) -> str:
    """The reply that the shipped prompt of a text level asks for."""
    answer = capitals(word) if level == "chat" else f"ANSWER: {word}"
    return f"{why}\n{answer}".strip()


def in_calls(settings: Settings, board: Board, row: Row, why: str) -> list[Reply]:
    """The steps by which a level with tools plays this row. With no `why`, none has reasoning."""
    word, after = {"word": row.word}, board.after(row)
    steps: list[tuple[str, str, dict[str, str]]] = [(why, "guess_word", word)]
    if settings.toolset is Toolset.KEYPAD:
        unread = f"{_summary(board)}\nI have entered {capitals(row.word)}, and must read its marks."
        steps = [(why, "click_word", word), (why and unread, "read_game_board", {})]
        if after.over:
            status = "won" if after.won else "lost"
            ended = f"{_summary(after)}\nThe game is {status}."
            steps.append((why and ended, "end_game", {"status": status}))
    replies = []
    for number, (said, tool, arguments) in enumerate(steps):
        if settings.calling is Calling.NATIVE:
            call = ToolCall(tool, _json(arguments), f"call_{len(after.rows)}_{number}")
            replies.append(Reply(said, calls=(call,)))
        else:
            action = {"tool": tool, "args": arguments}
            replies.append(Reply(_json({"reasoning": said, "action": action})))
    return replies


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
