"""OpenAI's Responses API, in which a conversation and an answer are both lists of items."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_ai.usage import RequestUsage

from sixtries.agents.formats import fields
from sixtries.agents.formats.fields import count_in, object_in, objects_in, string_in, text_in
from sixtries.agents.formats.protocol import Question
from sixtries.models.protocol import Json, Message, Reply, Request

# This is the `state` of a turn of `instructions`, which alone do not carry over to a later request.
_INSTRUCTIONS = "instructions"
_DELTAS = frozenset(
    f"response.{kind}.delta"
    for kind in (
        "output_text",
        "refusal",
        "reasoning_text",
        "reasoning_summary_text",
        "function_call_arguments",
    )
)


class ResponsesFormat:
    name = "Responses"
    path = "responses"
    limit_fields: tuple[str, ...] = ("max_output_tokens",)

    def read_request(self, body: Json, earlier: Request) -> Question:
        unread = fields.unread_settings(body, read=("input", "instructions", "tools", "text"))
        turns = []
        if instructions := text_in(body.get("instructions"), unread):
            turns.append(Message("system", instructions, state=_INSTRUCTIONS))
        if earlier.messages:
            turns += [turn for turn in earlier.messages if turn.state != _INSTRUCTIONS]
            unread.discard("previous_response_id")
        turns += _turns(body.get("input"), unread)
        tools = map(fields.tool_of, fields.functions_in(body.get("tools"), "function", unread))
        text = object_in(body.get("text"))
        schema = object_in(object_in(text.get("format")).get("schema")) or None
        of_text = fields.unread_settings(text, read=["format"] if schema else [])
        unread.update(f"text.{name}" for name in of_text)
        request = Request(fields.with_calls_answered(turns), tuple(tools), schema)
        return Question(request, unread=tuple(sorted(unread)))

    def read_answer(self, document: Json) -> Reply:
        reason = object_in(document.get("incomplete_details")).get("reason")
        return replace(
            _reply(objects_in(document.get("output")), set()),
            truncated=document.get("status") == "incomplete" and reason != "content_filter",
            served_model=string_in(document.get("model")) or None,
        )

    def read_events(self, events: Sequence[Json]) -> Reply:
        document: dict[str, Any] = {}
        for event in events:
            if "response" in event:
                document |= object_in(event["response"])
        # The last event repeats the whole answer, unless the stream was cut off.
        return self.read_answer(document | {"output": document.get("output") or _items(events)})

    def read_usage(self, usage: Json) -> RequestUsage:
        return fields.openai_usage(usage, "input_tokens", "output_tokens")

    def write_answer(self, reply: Reply, model: str, answer_id: str) -> Json:
        used = reply.usage
        return {
            "id": answer_id,
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "incomplete" if reply.truncated else "completed",
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if reply.truncated else None,
            "output": list(_written_items(reply, answer_id)),
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": used.input_tokens,
                "input_tokens_details": {
                    "cached_tokens": used.cached_tokens,
                    "cache_write_tokens": 0,
                },
                "output_tokens": used.output_tokens,
                "output_tokens_details": {"reasoning_tokens": used.reasoning_tokens},
                "total_tokens": used.tokens,
            },
        }

    def write_stream(self, reply: Reply, model: str, answer_id: str, body: Json) -> bytes:
        whole = self.write_answer(reply, model, answer_id)
        blank: Json = {"output": [], "usage": None, "incomplete_details": None}
        begun = {"response": {**whole, **blank, "status": "in_progress"}}
        events: list[tuple[str, Json]] = [("created", begun), ("in_progress", begun)]
        for index, item in enumerate(whole["output"]):
            events += [(kind, {**event, "output_index": index}) for kind, event in _events(item)]
        events.append((whole["status"], {"response": whole}))
        return fields.named_events(
            {"type": f"response.{kind}", "sequence_number": number, **event}
            for number, (kind, event) in enumerate(events)
        )

    def write_error(self, message: str, code: str) -> Json:
        return fields.openai_error(message, code)


def _turns(given: object, unread: set[str]) -> list[Message]:
    if isinstance(given, str):
        return [Message("user", given)]
    turns = []
    for by_assistant, items in groupby(objects_in(given), _is_by_assistant):
        if by_assistant:
            turns.append(_reply(items, unread).as_message())
        else:
            turns += [_other_turn(item, unread) for item in items]
    return turns


def _is_by_assistant(item: Json) -> bool:
    if "role" in item:
        return bool(item["role"] == "assistant")
    return not string_in(item.get("type")).endswith("_output")


def _other_turn(item: Json, unread: set[str]) -> Message:
    if "role" in item:
        return fields.said_by(item["role"], text_in(item.get("content"), unread))
    return fields.result_of(item.get("call_id"), text_in(item.get("output"), unread))


def _reply(items: Iterable[Json], unread: set[str]) -> Reply:
    texts, thoughts, calls = [], [], []
    for item in items:
        kind = string_in(item.get("type"))
        if kind == "message" or "role" in item:
            texts.append(text_in(item.get("content"), unread))
        elif kind == "reasoning":
            thoughts.append(text_in(item.get("content") or item.get("summary"), unread))
        elif kind in ("function_call", "custom_tool_call"):
            arguments = item.get("arguments", item.get("input"))
            calls.append(fields.call_of(item.get("name"), arguments, item.get("call_id")))
        else:
            name = kind or "item_reference"  # the one item that may leave its type out
            unread.add(name)
            texts.append(f"[{name}]")
    return fields.reply_of(fields.joined(texts), fields.joined(thoughts), calls)


def _items(events: Sequence[Json]) -> list[Json]:
    """Put together the items of a stream that does not repeat them at its end."""
    begun: list[tuple[Json, list[str]]] = []
    done: list[Json] = []
    for event in events:
        kind = string_in(event.get("type"))
        if kind == "response.output_item.added":
            begun.append((object_in(event.get("item")), []))
        elif kind == "response.output_item.done":
            done.append(object_in(event.get("item")))
        elif kind in _DELTAS and begun:
            index = event.get("output_index")  # which llama.cpp leaves out
            is_known = isinstance(index, int) and 0 <= index < len(begun)
            _, pieces = begun[count_in(index) if is_known else -1]
            pieces.append(string_in(event.get("delta")))
    if len(done) >= len(begun):
        return done
    return [
        {**item, "arguments" if item.get("type") == "function_call" else "content": "".join(pieces)}
        for item, pieces in begun
    ]


def _written_items(reply: Reply, answer_id: str) -> Iterator[Json]:
    status = "incomplete" if reply.truncated else "completed"
    if reply.reasoning:
        summary = {"type": "summary_text", "text": reply.reasoning}
        yield {"type": "reasoning", "id": f"rs_{answer_id}", "summary": [summary]}
    if reply.text or not reply.calls:
        yield {
            "type": "message",
            "id": f"msg_{answer_id}",
            "status": status,
            "role": "assistant",
            "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
        }
    for number, call in enumerate(fields.calls_with_ids(reply, answer_id)):
        yield {
            "type": "function_call",
            "id": f"fc_{answer_id}_{number}",
            "status": status,
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }


def _events(item: Json) -> Iterator[tuple[str, Json]]:
    """Yield the kind and the fields of each event that streams this item."""
    place = {"item_id": item["id"]}
    if item["type"] == "function_call":
        yield "output_item.added", {"item": {**item, "status": "in_progress", "arguments": ""}}
        yield "function_call_arguments.delta", {**place, "delta": item["arguments"]}
        whole = {"name": item["name"], "arguments": item["arguments"]}
        yield "function_call_arguments.done", place | whole
    elif item["type"] == "message":
        [part], place["content_index"] = item["content"], 0
        yield "output_item.added", {"item": {**item, "status": "in_progress", "content": []}}
        yield "content_part.added", {**place, "part": {**part, "text": ""}}
        yield "output_text.delta", {**place, "delta": part["text"], "logprobs": []}
        yield "output_text.done", {**place, "text": part["text"], "logprobs": []}
        yield "content_part.done", {**place, "part": part}
    else:
        [part], place["summary_index"] = item["summary"], 0
        yield "output_item.added", {"item": {**item, "summary": []}}
        yield "reasoning_summary_part.added", {**place, "part": {**part, "text": ""}}
        yield "reasoning_summary_text.delta", {**place, "delta": part["text"]}
        yield "reasoning_summary_text.done", {**place, "text": part["text"]}
        yield "reasoning_summary_part.done", {**place, "part": part}
    yield "output_item.done", {"item": item}
