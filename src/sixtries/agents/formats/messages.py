"""Anthropic's Messages API, in which a turn is a list of blocks."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.usage import RequestUsage

from sixtries.agents.formats import fields
from sixtries.agents.formats.fields import count_in, object_in, objects_in, string_in, text_in
from sixtries.agents.formats.protocol import Question
from sixtries.models.protocol import Json, Message, Reply, Request

_READ = ("system", "messages", "tools", "stop_sequences", "output_config", "output_format")
_OUT_OF_ROOM = ("max_tokens", "model_context_window_exceeded")


class MessagesFormat:
    name = "Anthropic Messages"
    path = "messages"
    limit_fields: tuple[str, ...] = ("max_tokens",)

    def read_request(self, body: Json, earlier: Request) -> Question:
        unread = fields.unread_settings(body, _READ)
        choice = object_in(body.get("tool_choice"))
        if choice.get("type") == "auto" and not choice.get("disable_parallel_tool_use"):
            unread.discard("tool_choice")
        turns = []
        if system := text_in(body.get("system"), unread):
            turns.append(Message("system", system))
        for message in objects_in(body.get("messages")):
            turns += _turns(message, unread)
        functions = fields.functions_in(body.get("tools"), "custom", unread)
        tools = tuple(fields.tool_of(function, "input_schema") for function in functions)
        config = object_in(body.get("output_config"))
        unread.update(
            f"output_config.{name}" for name in fields.unread_settings(config, ["format"])
        )
        wanted = object_in(config.get("format") or body.get("output_format"))
        schema = object_in(wanted.get("schema")) or None
        request = Request(fields.with_calls_answered(turns), tools, schema)
        stop = fields.strings_in(body.get("stop_sequences"))
        return Question(request, stop, tuple(sorted(unread)))

    def read_answer(self, document: Json) -> Reply:
        return replace(
            _reply(document.get("content"), set()),
            truncated=document.get("stop_reason") in _OUT_OF_ROOM,
            served_model=string_in(document.get("model")) or None,
        )

    def read_events(self, events: Sequence[Json]) -> Reply:
        document: dict[str, Any] = {}
        blocks: dict[int, tuple[Json, list[str]]] = {}
        for event in events:
            kind, index = event.get("type"), count_in(event.get("index"))
            delta = object_in(event.get("delta"))
            if kind == "content_block_delta" and index in blocks:
                piece = delta.get("text") or delta.get("thinking") or delta.get("partial_json")
                blocks[index][1].append(string_in(piece))
            elif kind == "content_block_start":
                blocks[index] = object_in(event.get("content_block")), []
            elif kind == "message_start":
                document |= object_in(event.get("message"))
            elif kind == "message_delta":
                document |= delta
        content = [_filled(block, "".join(pieces)) for block, pieces in blocks.values()]
        return self.read_answer(document | {"content": content})

    def read_usage(self, usage: Json) -> RequestUsage:
        cached = count_in(usage.get("cache_read_input_tokens"))
        stored = count_in(usage.get("cache_creation_input_tokens"))
        by_lifetime = object_in(usage.get("cache_creation"))
        written = object_in(usage.get("output_tokens_details"))
        return RequestUsage(
            input_tokens=count_in(usage.get("input_tokens")) + cached + stored,
            cache_read_tokens=cached,
            cache_write_tokens=stored,
            cache_write_1h_tokens=count_in(by_lifetime.get("ephemeral_1h_input_tokens")),
            output_tokens=count_in(usage.get("output_tokens")),
            output_reasoning_tokens=count_in(written.get("thinking_tokens")),
        )

    def write_answer(self, reply: Reply, model: str, answer_id: str) -> Json:
        """The reasoning is left out, since a block of thinking needs Anthropic's signature."""
        content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
        for call in fields.calls_with_ids(reply, answer_id):
            given = _parsed(call.arguments) or {}
            content.append({"type": "tool_use", "id": call.id, "name": call.name, "input": given})
        finish = "tool_use" if reply.calls else "end_turn"
        used = reply.usage
        return {
            "id": answer_id,
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": content,
            "stop_reason": "max_tokens" if reply.truncated else finish,
            "stop_sequence": None,
            "usage": {
                "input_tokens": max(used.input_tokens - used.cached_tokens, 0),
                "cache_read_input_tokens": used.cached_tokens,
                "cache_creation_input_tokens": 0,
                "output_tokens": used.output_tokens,
                "output_tokens_details": {"thinking_tokens": used.reasoning_tokens},
            },
        }

    def write_stream(self, reply: Reply, model: str, answer_id: str, body: Json) -> bytes:
        return fields.named_events(_events(self.write_answer(reply, model, answer_id)))

    def write_error(self, message: str, code: str) -> Json:
        error = {"type": "invalid_request_error", "message": message, "code": code}
        return {"type": "error", "error": error}


def _turns(message: Json, unread: set[str]) -> list[Message]:
    """The results of tools come in the user's turn, before whatever else it says."""
    role, content = message.get("role"), message.get("content")
    if role == "assistant":
        return [_reply(content, unread).as_message()]
    turns = [
        fields.result_of(block.get("tool_use_id"), text_in(block.get("content"), unread))
        for block in objects_in(content)
        if block.get("type") == "tool_result"
    ]
    text = text_in(content, unread)
    if text or not turns:
        turns.append(fields.said_by(role, text))
    return turns


def _reply(content: object, unread: set[str]) -> Reply:
    calls = [
        fields.call_of(block.get("name"), block.get("input"), block.get("id"))
        for block in objects_in(content)
        if block.get("type") == "tool_use"
    ]
    return fields.reply_of(text_in(content, unread), fields.thinking_in(content), calls)


def _filled(block: Json, streamed: str) -> Json:
    """Return a block with what its deltas added."""
    kind = string_in(block.get("type"))
    if kind in ("text", "thinking"):
        return {**block, kind: string_in(block.get(kind)) + streamed}
    if not streamed:
        return block
    # An agent sends the object back, so the spacing in which it was streamed is not kept.
    parsed = _parsed(streamed)
    return {**block, "input": streamed if parsed is None else parsed}


def _parsed(arguments: str) -> Json | None:
    """Return None for all but an object, the only arguments that this format can hold."""
    try:
        parsed = json.loads(arguments)
        json.dumps(parsed, allow_nan=False)  # Python reads NaN, which is no JSON.
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _events(whole: Json) -> Iterator[Json]:
    so_far = {**whole["usage"], "output_tokens": 0, "output_tokens_details": None}
    begun: Json = {**whole, "content": [], "stop_reason": None, "usage": so_far}
    yield {"type": "message_start", "message": begun}
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": whole["usage"]}
    yield {"type": "message_stop"}
