"""The logs of our Inspect task."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from sixtries.errors import InputError, needs_extra
from sixtries.importing.harnesses.shared import (
    day_in,
    with_rows,
)
from sixtries.importing.logged import (
    Games,
    Logged,
    LoggedTurn,
    OtherGameError,
    Taken,
    replies_in,
    task_and_own_rows,
)
from sixtries.models.protocol import Message, Reply, ToolCall, Usage


def games(path: Path) -> Games:
    """Read a log in either of Inspect's formats."""
    with needs_extra("inspect", "reading an Inspect log"):
        from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(str(path), resolve_attachments=True)
    except Exception as error:  # of its archive, its JSON or its schema, each with its own kinds
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"Inspect cannot read it ({cause}): restore it") from None
    for sample in log.samples or ():
        yield f"sample {sample.id}, epoch {sample.epoch}", partial(_inspect_game, log.eval, sample)


def _inspect_game(run: Any, sample: Any) -> Logged:
    if "env_id" not in (sample.metadata or {}):
        raise OtherGameError(run.task)
    score = (sample.scores or {}).get("outcome")
    if sample.error or score is None or "secret" not in (score.metadata or {}):
        raise InputError("it failed or was not scored, so its log holds no secret")
    board = [row.partition(":")[::2] for row in (score.answer or "").split()]
    task, rows = task_and_own_rows(str(sample.id), board, score.metadata.get("outcome"))
    outputs = (each.output for each in sample.events if each.event == "model")
    used = (output.usage for output in outputs if output.choices)  # a failed attempt has none
    messages = [Message(each.role, each.text, _calls(each)) for each in sample.messages]
    thoughts = (_reasoning(each) for each in sample.messages if each.role == "assistant")
    turns = []
    for (told, said), thought in zip(replies_in(messages), thoughts, strict=True):
        reply = Reply(said.text, thought, said.calls, usage=_inspect_usage(next(used, None)))
        words = [str(json.loads(call.arguments).get("word", "")) for call in said.calls]
        turns.append(LoggedTurn(words[0] if words else None, None, Taken.REFUSED, reply, told))
        turns += [LoggedTurn(word, None, Taken.REFUSED) for word in words[1:]]
    return Logged(
        secret=str(score.metadata["secret"]),
        turns=with_rows(turns, rows),
        task=task,
        model=run.model,
        variant=str(sample.metadata["env_id"]),
        date=day_in(run.created),
        seconds=sample.total_time or 0.0,
    )


def _inspect_usage(usage: Any) -> Usage:
    """Inspect's `input_tokens` leaves out those that were read from a cache or written to one."""
    if usage is None:
        return Usage()
    cached, written = usage.input_tokens_cache_read or 0, usage.input_tokens_cache_write or 0
    read = usage.input_tokens + cached + written
    return Usage(read, usage.output_tokens, None, usage.reasoning_tokens or 0, cached)


def _reasoning(message: Any) -> str:
    parts = [] if isinstance(message.content, str) else message.content
    thoughts = (part for part in parts if part.type == "reasoning")
    return "\n".join((part.summary or "") if part.redacted else part.reasoning for part in thoughts)


def _calls(message: Any) -> tuple[ToolCall, ...]:
    """List a message's calls, or for a tool's result the call that it answers."""
    if message.role == "tool":
        return (ToolCall(message.function or "", "{}", message.tool_call_id or ""),)
    made = getattr(message, "tool_calls", None) or ()
    return tuple(ToolCall(each.function, json.dumps(each.arguments), each.id) for each in made)
