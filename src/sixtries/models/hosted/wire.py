"""Our requests and replies, to and from pydantic-ai's."""

import json
from collections.abc import Sequence
from itertools import groupby

from pydantic import TypeAdapter
from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from sixtries.models.hosted.answers import Body
from sixtries.models.hosted.endings import was_truncated
from sixtries.models.protocol import Json, Message, Reply, ToolCall, ToolSpec, Usage
from sixtries.models.thinking import split_thinking

_RESPONSE = TypeAdapter(ai.ModelResponse)


def history(messages: Sequence[Message]) -> list[ai.ModelMessage]:
    turns: list[ai.ModelMessage] = []
    for from_model, group in groupby(messages, key=lambda message: message.role == "assistant"):
        if from_model:
            turns += map(response_of, group)
        else:
            turns.append(ai.ModelRequest([_part(message) for message in group]))
    return turns


def parameters(tools: Sequence[ToolSpec], schema: Json | None) -> ModelRequestParameters:
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=dict(tool.parameters),
            )
            for tool in tools
        ],
        output_mode="text" if schema is None else "native",
        output_object=None
        if schema is None
        else OutputObjectDefinition(dict(schema), name="reply", strict=True),
    )


def reply(response: ai.ModelResponse, body: Body, usage: Usage) -> Reply:
    """The raw text is read, if it is known: the client takes an unclosed thought for the answer."""
    content = body.content
    thoughts: list[str] = []
    texts: list[str] = []
    calls: list[ToolCall] = []
    for part in response.parts:
        if isinstance(part, ai.ThinkingPart):
            if part.id != "content" or content is None:
                thoughts.append(part.content)
        elif isinstance(part, ai.TextPart):
            texts.append(part.content)
        elif isinstance(part, ai.ToolCallPart):
            arguments = part.args or {}  # a stream has no piece at all for a call without any
            if not isinstance(arguments, str):
                arguments = json.dumps(arguments)
            calls.append(ToolCall(part.tool_name, arguments, part.tool_call_id))
    inline, text = split_thinking("\n".join(texts) if content is None else content)
    signed = any(
        isinstance(part, ai.ThinkingPart) or getattr(part, "provider_details", None)
        for part in response.parts
    )
    return Reply(
        text=text,
        reasoning="\n\n".join(filter(None, [*thoughts, inline])),
        calls=tuple(calls),
        truncated=was_truncated(response, body),
        usage=usage,
        served_model=response.model_name,
        # The URL is left out because it can hold a key.
        state=_RESPONSE.dump_python(response, mode="json", exclude={"provider_url"})
        if signed and (text or calls)
        else None,
    )


def response_of(message: Message) -> ai.ModelResponse:
    if message.state is not None:
        return _RESPONSE.validate_python(message.state)
    calls = [ai.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    # Providers refuse an empty turn, and many chat templates refuse two user turns in a row.
    text = message.text if message.text.strip() or calls else "(no reply)"
    return ai.ModelResponse([ai.TextPart(text), *calls] if text else calls)


def _part(message: Message) -> ai.ModelRequestPart:
    if message.role == "system":
        return ai.SystemPromptPart(message.text)
    if message.role == "tool":
        return ai.ToolReturnPart(message.calls[0].name, message.text, message.calls[0].id)
    if not message.pictures:
        return ai.UserPromptPart(message.text)
    return ai.UserPromptPart(
        [
            part if isinstance(part, str) else ai.BinaryContent(part.png, media_type="image/png")
            for part in message.parts
        ]
    )
