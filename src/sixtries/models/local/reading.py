"""Reading what an in-process model wrote: its reasoning, its text and its tool calls.

Each family of models has a syntax of its own. Before one is relied on, a perfect reply is written
with the model's chat template and read back, so that our misreading is never the model's fault.
"""

import copy
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sixtries.models.local.chat_format import chat_tools, chat_turn, rendered
from sixtries.models.protocol import (
    UNNAMED,
    FatalModelError,
    Message,
    Reply,
    Request,
    ToolCall,
    ToolSpec,
)
from sixtries.models.thinking import split_thinking

Syntax = dict[str, Any] | None  # a response template of transformers, or None for the plain one

_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')
_OPENED = re.compile(r"(<think>|\[THINK\]|<\|channel>thought|<\|START_THINKING\|>)\s*\Z")

_WORD = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
_TOOLS = (ToolSpec("guess_word", "Play one guess.", _WORD),)
_ASKED = (Message("user", "Your move."),)
_THOUGHT, _ANSWER = "Perhaps slate.", "ANSWER: crane"
_PERFECT_CALL = ToolCall("guess_word", '{"word": "crane"}', "call00001")


class Reader:
    def __init__(self, tokenizer: Any, thinking: bool | None) -> None:
        self._tokenizer, self._thinking = tokenizer, thinking
        self._syntaxes: dict[bool, Syntax] = {}  # for replies with tools on offer, and without
        self._ending = ""  # what closes the model's turn

    def check(self, with_tools: bool) -> None:
        """Find a syntax that reads a perfect reply, or raise FatalModelError."""
        if with_tools in self._syntaxes:
            return
        request = Request(_ASKED, _TOOLS * with_tools)
        what = "tool call" if with_tools else "reply"
        cure = "use --calling schema, or " * with_tools + "serve it with vLLM or llama-server"
        try:
            self._ending = self._perfect(Request(_ASKED))[1].rpartition(_ANSWER)[2].strip()
            prompt, written = self._perfect(request)
        except Exception as error:  # a chat template is a program, and can raise anything
            raise FatalModelError(
                f"the chat template cannot write a {what}: {error}; {cure}"
            ) from None
        for syntax in self._known_syntaxes():
            read = self._read(syntax, request, prompt, written)
            calls = [(call.name, call.arguments) for call in read.calls]
            if (read.text, calls) == (
                ("", [("guess_word", _PERFECT_CALL.arguments)]) if with_tools else (_ANSWER, [])
            ):
                self._syntaxes[with_tools] = syntax
                return
        raise FatalModelError(
            f"a perfect {what} of this model cannot be read, {written[-120:]!r}: {cure}"
        )

    def read(self, request: Request, prompt: str, written: str, end: str = "") -> Reply:
        """`end` is the token at which the model stopped, if it did."""
        self.check(bool(request.tools))
        return self._read(self._syntaxes[bool(request.tools)], request, prompt, written, end)

    def _perfect(self, request: Request) -> tuple[str, str]:
        """A prompt, and the reply that the template would have the model write after it."""
        said = (
            Message("assistant", "", (_PERFECT_CALL,))
            if request.tools
            else Message("assistant", _ANSWER)
        )
        turn = chat_turn(said) | dict.fromkeys(("reasoning_content", "thinking"), _THOUGHT)
        prompt, whole = (
            rendered(self._tokenizer, request, self._thinking, each)[0] for each in (None, turn)
        )
        if not whole.startswith(prompt):  # it opens a thought, say, that it does not keep later
            shared = os.path.commonprefix([prompt, whole])  # noqa: RUF071 (text, not paths)
            prompt = re.sub(r"[<\[][^<>\[\]]*\Z", "", shared)
        return prompt, whole.removeprefix(prompt)

    def _known_syntaxes(self) -> Iterator[Syntax]:
        """The model's own, the plain one, TRL's for this template, and TRL's for its relatives."""
        if own := getattr(self._tokenizer, "response_template", None):
            yield own
        yield None
        from trl import chat_template_utils as trl

        # gpt-oss names the tool before the channel in its template, and after it when it writes.
        yield _respelled(trl.gptoss_template, r"to=functions\.(?P<name>[\w.-]+).*?<\|message\|>")
        with suppress(ValueError):
            yield trl.add_response_schema(copy.copy(self._tokenizer)).response_template
        yield from (
            each for each in vars(trl).values() if isinstance(each, dict) and "start_anchor" in each
        )
        # Olmo 3 writes calls as Python, as LFM2.5 does, between other markers.
        opens = r"(?:<function_calls>\s*|(?<=\))\n)(?P<name>\w+)\("
        yield _respelled(trl.lfm2_2_5_template, opens, r"\)(?:\s*</function_calls>|(?=\n\w+\())")

    def _read(
        self, syntax: Syntax, request: Request, prompt: str, written: str, end: str = ""
    ) -> Reply:
        step, calls, thoughts, text = request.step or 0, list[ToolCall](), "", None
        if syntax is not None:
            with suppress(Exception):  # a garbled call, which is then left as text
                tools = chat_tools(request.tools) or None
                found = self._tokenizer.parse_response(
                    written + end, syntax, prefix=prompt, tools=tools
                )
                made = (
                    json.dumps(each.get("function", each)) for each in found.get("tool_calls") or ()
                )
                calls = [_call(body, f"call_{step}_{number}") for number, body in enumerate(made)]
                thoughts = found.get("reasoning_content") or found.get("thinking") or ""
                text = str(found.get("content") or "").removesuffix(end)
        if text is None:
            text = f"<think>{written}" if _OPENED.search(prompt[-40:]) else written
        inline, text = split_thinking(text.rstrip().removesuffix(self._ending))
        if request.tools and syntax is None:
            text, found_calls = split_calls(text, step)
            calls = list(found_calls)
        return Reply(text.strip(), f"{thoughts}\n{inline}".strip(), tuple(calls))


def _respelled(syntax: dict[str, Any], opens: str, closes: str | None = None) -> Syntax:
    """The same syntax with other patterns around a call."""
    calls = syntax["fields"]["tool_calls"]
    calls = calls | {"open_pattern": opens, "close_pattern": closes or calls["close_pattern"]}
    return syntax | {"fields": syntax["fields"] | {"tool_calls": calls}}


def split_calls(text: str, step: int) -> tuple[str, tuple[ToolCall, ...]]:
    """The plain syntax: JSON in `<tool_call>` tags (Qwen 3, SmolLM) or one bare object (Llama)."""
    bodies, rest = _CALL.findall(text), _CALL.sub("", text).strip()
    if not bodies and text.lstrip().startswith("{") and _NAME.search(text):
        bodies, rest = [text], ""
    return rest, tuple(_call(body, f"call_{step}_{i}") for i, body in enumerate(bodies))


def _call(body: str, call_id: str) -> ToolCall:
    try:
        call = json.loads(body)
        arguments = call.get("arguments", call.get("parameters")) or {}
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return ToolCall(str(call["name"]), written, call_id)
    except (ValueError, KeyError, AttributeError, RecursionError):
        name = _NAME.search(body)
        return ToolCall(name[1] if name else UNNAMED, body.strip(), call_id)
