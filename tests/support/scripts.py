"""Short ways to script a model and to get the record of its game."""

import json
import re
import tempfile

import sixtries
from sixtries import Board, Reply, Row, Rules, ScriptedModel, ToolCall
from sixtries.records.events import Noted, Used
from sixtries.review.protocol_faults import protocol_faults


def play(player, script, secret="abide", **options):
    """One game's record, and the requests that the model got."""
    model = ScriptedModel(script)
    with tempfile.TemporaryDirectory() as out:
        run = sixtries.evaluate(player, model, secrets=[secret], out=out, grade=False, **options)
        (record,) = run.games()
    return record, model.requests


def faults(record):
    return [tuple(fault) for fault in protocol_faults(record)]


def notes(record):
    return "\n".join(event.text for event in record.events if isinstance(event, Noted))


def tool_results(record):
    return [event.use.result for event in record.events if isinstance(event, Used)]


def call(tool, **arguments):
    return Reply(calls=(ToolCall(tool, json.dumps(arguments), f"id_{tool}"),))


def click(word):
    return call("click_word", word=word)


def guess(word):
    return call("guess_word", word=word)


READ, CLEAR = call("read_game_board"), call("clear_word")
WON, LOST = call("end_game", status="won"), call("end_game", status="lost")


def together(*replies):
    calls = [each for reply in replies for each in reply.calls]
    return Reply(calls=tuple(ToolCall(c.name, c.arguments, f"id{i}") for i, c in enumerate(calls)))


def as_json(reply):
    (made,) = reply.calls
    action = {"tool": made.name, "args": json.loads(made.arguments)}
    return Reply(json.dumps({"reasoning": "Because.", "action": action}))


def solve(text):
    """The first answer that fits the history in a workflow prompt."""
    rows = re.findall(r"Round \d+: (\w+) -> ([cpa]+)", text)
    board = Board(Rules(), tuple(Row(word.lower(), marks) for word, marks in rows))
    return f"ANSWER: {board.candidates().words[0] if rows else 'crane'}"
