"""Ollama, through its own API.

Its Chat Completions cut a long prompt without a word, and set the temperature and top-p to 1 over
the model's own. They have no field that prevents either.
"""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import httpx2
from pydantic_ai import exceptions as ai
from pydantic_ai import messages as parts
from pydantic_ai.usage import RequestUsage

from sixtries.models.encoding import BYTES_A_TOKEN, size_of
from sixtries.models.hosted import wire
from sixtries.models.hosted.answers import document_in, part_of
from sixtries.models.hosted.failures import NO_SUCH_PATH, Kind, failures_like, http_error
from sixtries.models.hosted.negotiation import Offer
from sixtries.models.protocol import NO_PICTURES, FatalModelError, Json, Message, NoRoom, Request

OLDEST = (0, 13)  # the first release series that can be told not to cut
USUAL_CONTEXT = 4096  # the least that it gives a model by default
LONGEST_REPLY = 32_768  # tokens; a model that loops is given no more context after that
REPEATS = 30  # of one token in a row, after which Ollama ends a reply and gives no reason

_EFFORTS = {"none": False, "minimal": "low", "xhigh": "high"}  # the others keep their names
_FIELDS = ("format", "keep_alive", "logprobs", "think", "top_logprobs")
_OPTIONS = re.compile(
    r"temperature|seed|stop|top_[kp]|min_p|typical_p|repeat_last_n|num_\w+"
    r"|(repeat|presence|frequency)_penalty"
)


class Ollama:
    def __init__(self, http: httpx2.AsyncClient, root: str, name: str, facts: Json) -> None:
        """`facts` are what `/api/show` says of the model."""
        self._http, self._root, self._name = http, root, name
        self.capabilities: Sequence[str] | None = facts.get("capabilities")
        numbers = re.findall(r"^(\w+)\s+(\d+)\s*$", str(facts.get("parameters")), re.MULTILINE)
        self._own = {option: int(value) for option, value in numbers}  # from its Modelfile
        family = part_of(facts, "model_info", "general.architecture")
        self._most_context = int(part_of(facts, "model_info", f"{family}.context_length") or 0)
        self._context = 0  # that the calls so far have needed; 0 leaves it to the server

    @classmethod
    async def find(cls, http: httpx2.AsyncClient, base: str, name: str) -> Self | None:
        """The Ollama that has its Chat Completions at `base`, if its own API answers there."""
        root = base.removesuffix("/v1")
        answer = await http.get(f"{root}/api/version")
        if answer.is_error and answer.status_code not in NO_SUCH_PATH:
            raise http_error(answer.status_code, name, answer.content, answer.headers)
        version = part_of(document_in(answer.content), "version")
        if not (found := re.match(r"(\d+)\.(\d+)", str(version))):
            return None
        if (0, 0) < (int(found[1]), int(found[2])) < OLDEST:  # 0.0 is a build from source
            needed = ".".join(map(str, OLDEST))
            cure = f"install {needed} or later"
            raise FatalModelError(f"Ollama {found[0]} cuts long prompts unseen: {cure}")
        shown = await http.post(f"{root}/api/show", json={"model": name})
        if shown.is_error and shown.status_code not in NO_SUCH_PATH:
            raise http_error(shown.status_code, name, shown.content, shown.headers)
        return cls(http, root, name, document_in(shown.content) or {})

    async def ask(
        self,
        request: Request,
        offer: Offer,
        waste: Callable[[parts.ModelResponse], None],
    ) -> parts.ModelResponse:
        """The context is the server's setting, so it grows until the model's own is the limit."""
        if request.pictures and self.capabilities and "vision" not in self.capabilities:
            raise FatalModelError(NO_PICTURES)
        body = self._body(request, offer)
        offer.check(body)
        options = body["options"]
        fixed = "num_ctx" in options or "num_ctx" in self._own
        limit = options.get("num_predict") or self._own.get("num_predict") or LONGEST_REPLY
        context = self._context
        while True:
            can_grow = not fixed and context < self._most_context
            if context:
                options["num_ctx"] = context
            try:
                response = await self._chat(body, size_of(request))
            except ai.ModelHTTPError as error:
                if not can_grow or failures_like(error)[0].kind is not Kind.OVERFLOW:
                    raise
                filled = 0
            else:
                self._context = max(self._context, context)
                filled, written = response.usage.total_tokens, response.usage.output_tokens
                ran_out = part_of(response.provider_details, "finish_reason") == "length"
                no_room = ran_out and written < (limit if limit > 0 else LONGEST_REPLY)
                if not (can_grow and no_room and filled < self._most_context):
                    return response
                waste(response)
            doubled = 2 * max(context, USUAL_CONTEXT, filled // USUAL_CONTEXT * USUAL_CONTEXT)
            context = min(max(doubled, self._context), self._most_context)
            if filled and not request.retry:
                self._context = context
                raise NoRoom

    def _body(self, request: Request, offer: Offer) -> dict[str, Any]:
        # A cut prompt is refused, and a reply that fills the context ends there.
        body: dict[str, Any] = {"model": self._name, "truncate": False, "shift": False}
        body["messages"] = [_message(message) for message in request.messages]
        if request.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        if request.schema is not None:
            body["format"] = request.schema
        options: dict[str, Any] = {}
        given = {**offer.sampling, **(offer.negotiation.settings.extra_body or {})}
        for name, value in given.items():
            if name == "reasoning_effort":
                body["think"] = _EFFORTS.get(str(value), value)
            elif name == "max_tokens":
                options["num_predict"] = value
            elif name == "options" and isinstance(value, dict):
                options |= value
            elif name in _FIELDS:
                body[name] = value
            elif _OPTIONS.fullmatch(name):
                options[name] = [value] if name == "stop" and isinstance(value, str) else value
            else:
                offer.negotiation.dropped.add("extra_body")
        if offer.limit is not None:
            own = options.get("num_predict", self._own.get("num_predict"))
            options["num_predict"] = offer.within_limit(own)
        return body | {"options": options, "stream": True}

    async def _chat(self, body: Json, prompt_bytes: int) -> parts.ModelResponse:
        answer = await self._http.post(f"{self._root}/api/chat", json=body)
        if not answer.is_success:
            raise http_error(answer.status_code, self._name, answer.content, answer.headers)
        reply = _Reply()
        for line in answer.content.splitlines():
            event = document_in(line) or {}
            if "error" in event:
                raise http_error(500, self._name, line, answer.headers)
            reply.take(event)
        return reply.response(prompt_bytes)


@dataclass
class _Reply:
    """A reply, put together from the lines of a stream."""

    thoughts: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    calls: list[parts.ToolCallPart] = field(default_factory=list)
    last: Json = field(default_factory=dict)

    def take(self, event: Json) -> None:
        self.last, message = event or self.last, event.get("message") or {}
        self.thoughts.append(message.get("thinking") or "")
        self.texts.append(message.get("content") or "")
        for call in message.get("tool_calls") or ():
            part = parts.ToolCallPart(call["function"]["name"], call["function"].get("arguments"))
            part.tool_call_id = call.get("id") or part.tool_call_id
            self.calls.append(part)

    def response(self, prompt_bytes: int) -> parts.ModelResponse:
        read, written = self.last.get("prompt_eval_count", 0), self.last.get("eval_count", 0)
        reason = self.last.get("done_reason") or "stop"
        if not self.last.get("done"):
            pieces = [a + b for a, b in zip(self.thoughts, self.texts, strict=True)]
            if len(pieces) < REPEATS or len({each.strip() for each in pieces[-REPEATS:]}) > 1:
                raise ConnectionError("the stream ended before the reply did")
            read, written, reason = round(prompt_bytes / BYTES_A_TOKEN), len(pieces), "repetition"
        said: list[parts.ModelResponsePart] = []
        if thought := "".join(self.thoughts):
            said.append(parts.ThinkingPart(thought))
        if text := "".join(self.texts):
            said.append(parts.TextPart(text))
        return parts.ModelResponse(
            [*said, *self.calls],
            usage=RequestUsage(input_tokens=read, output_tokens=written),
            model_name=self.last.get("model"),
            provider_details={"finish_reason": reason},
        )


def _message(message: Message) -> Json:
    if message.role == "assistant":
        turn = wire.response_of(message)
        calls = [
            {"id": call.id, "function": {"name": call.name, "arguments": _object(call.arguments)}}
            for call in message.calls
        ]
        said = {"content": turn.text or "", "thinking": turn.thinking or "", "tool_calls": calls}
        return {"role": "assistant", **said}
    sent: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        sent |= {"tool_name": message.calls[0].name, "tool_call_id": message.calls[0].id}
    if message.pictures:
        sent["images"] = [b64encode(picture.png).decode() for picture in message.pictures]
    return sent


def _object(arguments: str) -> Json:
    return document_in(arguments.encode(errors="replace")) or {}
