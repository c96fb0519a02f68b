"""Requests to text and text to tool calls, for a model that runs in process."""

import json
import re
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError

from sixtries.models.protocol import FatalModelError, Message, Request, ToolCall, ToolSpec

_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')


def prompt_text(tokenizer: Any, request: Request, thinking: bool | None) -> str:
    """The request in the model's own chat template."""
    options: dict[str, Any] = {"tokenize": False, "add_generation_prompt": True}
    if thinking is not None:
        options["enable_thinking"] = thinking
    if request.tools:
        options["tools"] = chat_tools(request.tools)
    turns = [chat_turn(message) for message in request.messages]
    try:
        text: str = tokenizer.apply_chat_template(turns, **options)
    except TemplateError:
        if len(turns) < 2 or turns[0]["role"] != "system":
            raise
        # Some templates have no system role, so the rules open the first user turn.
        first = {"role": "user", "content": f"{turns[0]['content']}\n\n{turns[1]['content']}"}
        text = tokenizer.apply_chat_template([first, *turns[2:]], **options)
    if request.tools and text == tokenizer.apply_chat_template(turns, **options | {"tools": None}):
        raise FatalModelError(
            "this model's chat template drops tools, so it would never see them: "
            "use --calling schema, or a folder whose chat_template.jinja shows tools"
        )
    return text


def split_calls(text: str, step: int) -> tuple[str, tuple[ToolCall, ...]]:
    """The text and its calls: in `<tool_call>` tags (Qwen, SmolLM) or one bare object (Llama)."""
    bodies, rest = _CALL.findall(text), _CALL.sub("", text).strip()
    if not bodies and text.lstrip().startswith("{") and _NAME.search(text):
        bodies, rest = [text], ""
    return rest, tuple(_call(body, f"call_{step}_{i}") for i, body in enumerate(bodies))


def _call(body: str, call_id: str) -> ToolCall:
    try:
        call = json.loads(body)
        arguments = call.get("arguments", call.get("parameters", {}))
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return ToolCall(str(call["name"]), written, call_id)
    except (ValueError, KeyError, AttributeError, RecursionError):
        name = _NAME.search(body)
        return ToolCall(name[1] if name else "unnamed", body.strip(), call_id)


def chat_tools(tools: Sequence[ToolSpec]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": vars(tool)} for tool in tools]


def chat_turn(message: Message) -> dict[str, Any]:
    """A message as chat templates take it."""
    turn: dict[str, Any] = {"role": message.role, "content": message.text}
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
