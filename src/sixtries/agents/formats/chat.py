"""OpenAI's Chat Completions, which most other servers speak too."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai.usage import RequestUsage

from sixtries.agents.formats import fields
from sixtries.agents.formats.fields import count_in, object_in, objects_in, string_in, text_in
from sixtries.agents.formats.protocol import Question
from sixtries.models.protocol import Json, Message, Reply, Request, ToolCall


class ChatFormat:
    name = "Chat Completions"
    path = "chat/completions"
    limit_fields: tuple[str, ...] = ("max_completion_tokens", "max_tokens")

    def read_request(self, body: Json, earlier: Request) -> Question:
        unread = fields.unread_settings(body, read=("messages", "tools", "stop"))
        turns = [_turn(message, unread) for message in objects_in(body.get("messages"))]
        functions = fields.functions_in(body.get("tools"), "function", unread)
        tools = tuple(fields.tool_of(object_in(each.get("function"))) for each in functions)
        wanted = object_in(object_in(body.get("response_format")).get("json_schema"))
        schema = object_in(wanted.get("schema")) or None
        if schema:
            unread.discard("response_format")
        request = Request(fields.with_calls_answered(turns), tools, schema)
        return Question(request, fields.strings_in(body.get("stop")), tuple(sorted(unread)))

    def read_answer(self, document: Json) -> Reply:
        choice = _first_choice(document)
        message = object_in(choice.get("message"))
        return replace(
            fields.reply_of(_text(message, set()), _reasoning(message), _calls(message)),
            truncated=choice.get("finish_reason") == "length",
            served_model=string_in(document.get("model")) or None,
        )

    def read_events(self, events: Sequence[Json]) -> Reply:
        texts, thoughts, pieces = [], [], []
        model, truncated = "", False
        for event in events:
            model = model or string_in(event.get("model"))
            choice = _first_choice(event)
            truncated = truncated or choice.get("finish_reason") == "length"
            delta = object_in(choice.get("delta"))
            texts.append(_text(delta, set()))
            thoughts.append(_reasoning(delta))
            pieces += objects_in(delta.get("tool_calls"))
        reply = fields.reply_of("".join(texts), "".join(thoughts), _streamed_calls(pieces))
        return replace(reply, truncated=truncated, served_model=model or None)

    def read_usage(self, usage: Json) -> RequestUsage:
        return fields.openai_usage(usage, "prompt_tokens", "completion_tokens")

    def write_answer(self, reply: Reply, model: str, answer_id: str) -> Json:
        message: dict[str, Any] = {"role": "assistant", "content": reply.text}
        if reply.reasoning:
            message["reasoning_content"] = reply.reasoning
        finish = "stop"
        if reply.calls:
            calls = fields.calls_with_ids(reply, answer_id)
            message |= {"content": reply.text or None, "tool_calls": [*map(_written_call, calls)]}
            finish = "tool_calls"
        if reply.truncated:
            finish = "length"
        return {
            "id": answer_id,
            "object": "chat.completion",
            "created": int(time.time()),
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": reply.usage.input_tokens,
                "prompt_tokens_details": {"cached_tokens": reply.usage.cached_tokens},
                "completion_tokens": reply.usage.output_tokens,
                "completion_tokens_details": {"reasoning_tokens": reply.usage.reasoning_tokens},
                "total_tokens": reply.usage.tokens,
            },
        }

    def write_stream(self, reply: Reply, model: str, answer_id: str, body: Json) -> bytes:
        head = {**self.write_answer(reply, model, answer_id), "object": "chat.completion.chunk"}
        [choice], usage = head.pop("choices"), head.pop("usage")
        for number, call in enumerate(choice["message"].get("tool_calls", ())):
            call["index"] = number
        said = {"index": 0, "delta": choice["message"], "finish_reason": None}
        ended = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
        chunks = [head | {"choices": [said]}, head | {"choices": [ended]}]
        # A client that did not ask for this chunk may look for a choice in it.
        if object_in(body.get("stream_options")).get("include_usage"):
            chunks.append(head | {"choices": [], "usage": usage})
        lines = [*map(json.dumps, chunks), "[DONE]"]
        return "".join(f"data: {line}\n\n" for line in lines).encode()

    def write_error(self, message: str, code: str) -> Json:
        return fields.openai_error(message, code)


def _turn(message: Json, unread: set[str]) -> Message:
    role, text = message.get("role"), _text(message, unread)
    if role == "assistant":
        return fields.reply_of(text, "", _calls(message)).as_message()
    if role == "tool":
        return fields.result_of(message.get("tool_call_id"), text)
    return fields.said_by(role, text)


def _first_choice(document: Json) -> Json:
    """A stream of several choices gives each in chunks of its own, so its place says nothing."""
    for choice in objects_in(document.get("choices")):
        if not choice.get("index"):
            return choice
    return {}


def _text(message: Json, unread: set[str]) -> str:
    content = message.get("content") or message.get("refusal")
    return text_in(content, unread) if content else ""


def _reasoning(message: Json) -> str:
    """Some servers give the same text under both names."""
    if isinstance(message.get("content"), list):
        return fields.thinking_in(message["content"])
    return string_in(message.get("reasoning_content") or message.get("reasoning"))


def _calls(message: Json) -> list[ToolCall]:
    calls = []
    for call in objects_in(message.get("tool_calls")):
        function = object_in(call.get("function"))
        custom = object_in(call.get("custom"))
        name = function.get("name", custom.get("name"))
        arguments = function.get("arguments", custom.get("input"))
        calls.append(fields.call_of(name, arguments, call.get("id")))
    return calls


@dataclass
class _GrowingCall:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)


def _streamed_calls(pieces: Sequence[Json]) -> list[ToolCall]:
    """Some servers give every call the same index, so a name with a new id begins a call too."""
    calls: list[_GrowingCall] = []
    latest: dict[int, _GrowingCall] = {}
    for piece in pieces:
        function = object_in(piece.get("function"))
        index, call_id = count_in(piece.get("index")), string_in(piece.get("id"))
        name, arguments = string_in(function.get("name")), function.get("arguments")
        if index not in latest or (name and call_id not in ("", latest[index].id)):
            latest[index] = _GrowingCall(call_id)
            calls.append(latest[index])
        call = latest[index]
        call.id, call.name = call.id or call_id, call.name or name
        if arguments:
            call.arguments.append(fields.call_of(name, arguments, call_id).arguments)
    return [fields.call_of(call.name, "".join(call.arguments), call.id) for call in calls]


def _written_call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}
