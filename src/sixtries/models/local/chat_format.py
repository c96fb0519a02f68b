"""Requests as the text of a chat template, for a model that runs in process."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from jinja2 import TemplateError

from sixtries.models.protocol import (
    FatalModelError,
    Message,
    Request,
    ToolCall,
    ToolSpec,
    without_system_role,
)


def prompt_text(tokenizer: Any, request: Request, thinking: bool | None) -> str:
    """The request in the model's own chat template."""
    return checked_prompt(tokenizer, request, thinking)[0]


def checked_prompt(tokenizer: Any, request: Request, thinking: bool | None) -> tuple[str, bool]:
    """Give what `rendered` does, but refuse a template that hides the tools from the model."""
    text, kept_role = rendered(tokenizer, request, thinking)
    if request.tools and text == rendered(tokenizer, replace(request, tools=()), thinking)[0]:
        raise FatalModelError(
            "this model's chat template drops tools, so it would never see them: "
            "use a model or folder whose template shows tools, or at our levels --calling schema"
        )
    return text, kept_role


def rendered(
    tokenizer: Any, request: Request, thinking: bool | None, reply: dict[str, Any] | None = None
) -> tuple[str, bool]:
    """The prompt, or with a reply the whole exchange; and whether it could keep its system role."""
    options: dict[str, Any] = {"tokenize": False, "add_generation_prompt": reply is None}
    if thinking is not None:
        options["enable_thinking"] = thinking
    if request.tools:
        options["tools"] = chat_tools(request.tools)

    def render(messages: Sequence[Message]) -> str:
        turns = [*map(chat_turn, messages), *filter(None, [reply])]
        if _drops_plain_text(tokenizer):
            turns = [*map(_in_parts, turns)]
        return str(tokenizer.apply_chat_template(turns, **options))

    try:
        return render(request.messages), True
    except TemplateError:
        return render(without_system_role(request.messages)), False


def _drops_plain_text(tokenizer: Any) -> bool:
    """Some seeing models' templates take content only as parts, and write nothing for a string."""
    return _template_drops_plain_text(tokenizer, str(tokenizer.chat_template))


@lru_cache(maxsize=4)  # the template is part of the key, since a tokenizer can be given another
def _template_drops_plain_text(tokenizer: Any, template: str) -> bool:
    probe = Message("user", "Your move.")
    return probe.text not in tokenizer.apply_chat_template([chat_turn(probe)], tokenize=False)


def _in_parts(turn: dict[str, Any]) -> dict[str, Any]:
    content = turn["content"]
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return turn | {"content": parts}


def chat_tools(tools: Sequence[ToolSpec]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": vars(tool)} for tool in tools]


def chat_turn(message: Message) -> dict[str, Any]:
    """A message as chat templates take it."""
    turn: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.pictures:
        turn["content"] = [
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
            for part in message.parts
        ]
    if message.role == "tool":
        turn |= {"name": message.calls[0].name, "tool_call_id": message.calls[0].id}
    elif message.calls:
        turn["tool_calls"] = [
            {"type": "function", "id": c.id, "function": {"name": c.name, "arguments": _parsed(c)}}
            for c in message.calls
        ]
    return turn


def _parsed(call: ToolCall) -> Any:
    try:
        return json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {"invalid_json": call.arguments}
