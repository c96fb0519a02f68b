"""The fields that the formats have in common. A field of the wrong type counts as missing."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from pydantic_ai.usage import RequestUsage

from sixtries.models.protocol import Json, Message, Reply, ToolCall, ToolSpec
from sixtries.models.thinking import split_thinking

# These say who answers, up to what length, and how the answer is sent, kept, cached or billed.
_HARMLESS = {
    *("model", "stream", "stream_options", "include", "service_tier"),
    *("store", "metadata", "user", "safety_identifier"),
    *("cache_control", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
}
_DEFAULTS: Json = {
    "temperature": 1,
    "top_p": 1,
    "frequency_penalty": 0,
    "presence_penalty": 0,
    "n": 1,
    "logprobs": False,
    "top_logprobs": 0,
    "modalities": ["text"],
    "verbosity": "medium",
    "parallel_tool_calls": True,
    "tool_choice": "auto",
    "truncation": "disabled",
    "background": False,
    "format": {"type": "text"},
    "response_format": {"type": "text"},
}
_READ_ELSEWHERE = ("thinking", "redacted_thinking", "tool_use", "tool_result")
_MEDIA = {"image_url": "image", "document": "file"}


def object_in(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string_in(value: object) -> str:
    return value if isinstance(value, str) else ""


def strings_in(value: object) -> tuple[str, ...]:
    """Read a field that has one string or a list of them, and leave out any that is empty."""
    listed = value if isinstance(value, list) else [value]
    return tuple(each for each in listed if isinstance(each, str) and each)


def count_in(value: object) -> int:
    return value if type(value) is int and value > 0 else 0


def text_in(content: object, unread: set[str]) -> str:
    """Read a string or a list of parts. A part that is no text leaves its name in `unread`."""
    if isinstance(content, str):
        return content
    texts = []
    for part in objects_in(content):
        kind = string_in(part.get("type")).removeprefix("input_").removeprefix("output_")
        if kind == "refusal":
            texts.append(string_in(part.get("refusal")))
        elif kind.endswith("text") or not kind:
            texts.append(string_in(part.get("text")))
        elif kind not in _READ_ELSEWHERE:
            name = _MEDIA.get(kind, kind)
            unread.add(name)
            texts.append(f"[{name}]")
    return joined(texts)


def thinking_in(content: object) -> str:
    """Read the parts that hold thinking, which Anthropic sends, and Mistral in a chat."""
    return joined(text_in(part.get("thinking"), set()) for part in objects_in(content))


def joined(texts: Iterable[str]) -> str:
    return "\n".join(text for text in texts if text)


def call_of(name: object, arguments: object, call_id: object) -> ToolCall:
    """Arguments that came as text stay as they were written, and any others are made text."""
    if arguments is None or arguments == "":
        arguments = {}
    if not isinstance(arguments, str):
        try:
            arguments = json.dumps(arguments, ensure_ascii=False)
        except RecursionError:
            arguments = "[nested too deeply]"
    return ToolCall(string_in(name), arguments, string_in(call_id))


def tool_of(function: Json, schema_field: str = "parameters") -> ToolSpec:
    schema = object_in(function.get(schema_field)) or {"type": "object", "properties": {}}
    return ToolSpec(string_in(function.get("name")), string_in(function.get("description")), schema)


def functions_in(tools: object, kind: str, unread: set[str]) -> list[dict[str, Any]]:
    """Return the tools of this `kind` or of none. Each other leaves its kind in `unread`."""
    functions = []
    for tool in objects_in(tools):
        found = string_in(tool.get("type"))
        if found in (kind, ""):
            functions.append(tool)
        else:
            unread.add(f"{found} tool")
    return functions


def reply_of(text: str, reasoning: str, calls: Iterable[ToolCall]) -> Reply:
    """An answer and the turn that repeats it are both read by this, so that they are equal."""
    inline, answer = split_thinking(text)
    return Reply(answer, joined([reasoning, inline]), tuple(calls))


def said_by(role: object, text: str) -> Message:
    """Return a turn that is neither the assistant's nor a tool's."""
    return Message("system" if role in ("system", "developer") else "user", text)


def result_of(call_id: object, text: str) -> Message:
    """The result knows only the id of its call until `with_calls_answered` has seen it."""
    return Message("tool", text, (ToolCall("", id=string_in(call_id)),))


def with_calls_answered(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Give each tool result the last call before it that has its id, as some servers reuse ids."""
    calls: dict[str, ToolCall] = {}
    answered = []
    for message in messages:
        if message.role == "tool" and message.calls and message.calls[0].id in calls:
            answered.append(Message("tool", message.text, (calls[message.calls[0].id],)))
        else:
            answered.append(message)
            calls.update((call.id, call) for call in message.calls)
    return tuple(answered)


def unread_settings(fields: Json, read: Collection[str]) -> set[str]:
    """Name the fields that may change the reply and were not read, unknown ones among them."""
    return {
        name
        for name, value in fields.items()
        if name not in read and name not in _HARMLESS and _is_set(name, value)
    }


def _is_set(name: str, value: object) -> bool:
    if isinstance(value, dict):
        value = {key: each for key, each in value.items() if each is not None}
    return value not in (None, "", [], {}, _DEFAULTS.get(name))


def calls_with_ids(reply: Reply, answer_id: str) -> list[ToolCall]:
    """An agent answers a call by its id, so one that has none gets one that no other has."""
    return [
        replace(call, id=call.id or f"call_{answer_id}_{number}")
        for number, call in enumerate(reply.calls)
    ]


def named_events(events: Iterable[Json]) -> bytes:
    """Write server-sent events, each under the name of its `type`."""
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return "".join(lines).encode()


def openai_usage(usage: Json, read: str, written: str) -> RequestUsage:
    """OpenAI's two formats differ only in the names of the tokens that are `read` and `written`."""
    of_read = object_in(usage.get(f"{read}_details"))
    of_written = object_in(usage.get(f"{written}_details"))
    return RequestUsage(
        input_tokens=count_in(usage.get(read)),
        cache_read_tokens=count_in(of_read.get("cached_tokens")),
        cache_write_tokens=count_in(of_read.get("cache_write_tokens")),
        output_tokens=count_in(usage.get(written)),
        output_reasoning_tokens=count_in(of_written.get("reasoning_tokens")),
    )


def openai_error(message: str, code: str) -> Json:
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return {"error": error}
