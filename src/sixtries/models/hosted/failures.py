"""Whose failure it was. The model's counts against it, and the server's never does."""

import json
import re
from collections.abc import Container
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

import httpx2
from pydantic_ai import exceptions as ai

from sixtries.models.hosted.answers import document_in
from sixtries.models.hosted.endpoints import Endpoint
from sixtries.models.protocol import (
    NO_PICTURES,
    CallError,
    ContextOverflowError,
    FatalModelError,
    ModelError,
)
from sixtries.models.retries import TransientError
from sixtries.redaction import redact


class Kind(Enum):
    GARBLED = auto()  # the model wrote a call that the server could not read: it is its reply
    OVERFLOW = auto()  # the model outgrew its context: a forfeit
    SETTING = auto()  # the server refuses a setting: ask again without it
    PASSING = auto()  # ask again
    FINAL = auto()  # stop the run
    REFUSED = auto()  # this game is errored


class LimitRefusal(Enum):
    """What a server has against a limit on the reply."""

    NO_ROOM_TO_THINK = auto()
    BEYOND_MODEL = auto()  # the model never writes so much
    BEYOND_REQUEST = auto()  # it cannot after this prompt
    BEYOND_RATE = auto()  # it could, but the server counts the limit towards a minute's tokens


class Failure(NamedTuple):
    kind: Kind
    words: str = ""  # a pattern, in lower case, for anywhere in the error
    raised: type[Exception] | None = None  # or pydantic-ai has recognised it as this
    statuses: Container[int | None] | None = None  # only under these
    detail: str = ""  # the setting that is refused, or the cure

    @property
    def of_any_request(self) -> bool:
        """Whether it lies in the account or the model's name, so that no other request would do."""
        return self.detail in (_ADD_CREDIT, _CHECK_KEY, _SET_KEY, _CHECK_NAME)


NO_SUCH_PATH = (404, 405, 501)
_BY_STATUS: dict[int, type[ai.ModelRequestRejectedError | ai.ModelQuotaExceededError]] = {
    401: ai.ModelAuthenticationError,
    402: ai.ModelQuotaExceededError,
    403: ai.ModelAuthenticationError,
    404: ai.ModelNotFoundError,
}
_ADD_CREDIT, _CHECK_NAME = (
    "add credit or raise the limit",
    "check the model's name and the base URL",
)
_CHECK_KEY, _SET_KEY = "check the key", "set the provider's key"
_BAD_REQUEST = (400, 413, 422, None)
_NO = "unsupported|not support|unrecognized|not permitted|not allowed|deprecated|invalid|only"
_NO += "|must be one of|must be verified|unknown (param|field|name)|cannot use|n't support"
_NO_SCHEMA = "the server enforces no schema: use --calling native or prompt, or --assist candidates"
_TOO_LONG = (
    r"exceed_context_size|prompt is too long|input is too long|maximum (context|prompt) length"
    r"|longer than the (model.{0,3}s )?context length|too large for model|greater than the context"
    r"|exceeds? (the )?(available context|max\w* number of tokens)"
    r"|(tokens?|input|prompt)\b.{0,60}exceeds? (the )?max\w* allowed"
    r"|(exceed|overflow|beyond|(long|larg|great)er than|not fit).{0,40}"
    r"context[ _](length|size|window)"
    r"|context\b.{0,20}(overflow|exceeded|is full|too (small|short))"
)
_RATE = r"rate.?limit|(tokens|requests) per (second|min|hour|day)|too many requests|throttl"
_NO_CHAT = r"use /v1/responses|only supported in /?v1/responses"
_BUSY = r"capacity|overloaded|server (is )?busy"
_BAD_KEY = r"api.?key (is )?(not valid|invalid|expired)|(incorrect|invalid|wrong)[ _](x-)?api.?key"
_NO_SYSTEM = r"system (role|message|prompt)s? (is |are )?not supported|developer instruction is not"
_NO_SYSTEM += "|roles must alternate|no user query found"
_TEXT_ONLY = (
    r"(not|n't|that) supports? (the )?(image|vision|multi-?modal)|not an? (multi-?modal|vision)"
    r"|image(_url)?( input| content)?\W+(is )?(not|only) supported|unknown variant .image_url"
    r"|text-only (server|model)|required for image input"
)
_SPENT = r"insufficient_quota|spend(ing)?[ _](limit|cap)|credits are depleted|credit balance is too"


def _refuses(name: str, words: str) -> Failure:
    pattern = rf"^(?=.*({words}))(?=.*({_NO}))"
    return Failure(Kind.SETTING, pattern, statuses=(400, 422), detail=name)


UNSENT = Failure(Kind.FINAL, detail="use another model or setting")  # the client would not send it

# The first row that fits decides. To teach it another server's words, add a row.
FAILURES = (
    Failure(Kind.GARBLED, "tool_use_failed|json_validate_failed|output_parse_failed"),  # Groq
    Failure(Kind.GARBLED, "error parsing tool call|tool call parsing failed"),  # Ollama, as a 500
    Failure(Kind.GARBLED, "token repeat limit reached"),  # Ollama, when the model loops
    Failure(Kind.GARBLED, "invalid sequence as part of tooluse"),  # Bedrock
    Failure(Kind.PASSING, "in_flight_budget_exhausted"),  # OpenRouter, as a 402
    Failure(Kind.FINAL, _SPENT, ai.ModelQuotaExceededError, detail=_ADD_CREDIT),
    Failure(Kind.PASSING, ".", statuses=(429,)),  # a limit on tokens a minute reads as an overflow
    Failure(Kind.REFUSED, _RATE, statuses=(413,)),  # Groq: no minute allows this one request
    Failure(Kind.PASSING, _RATE),
    Failure(Kind.FINAL, _BAD_KEY, detail=_CHECK_KEY),  # Gemini and xAI, as a 400
    # As a 500 these are llama-server's words for all its slots at once, which is not the model's.
    Failure(Kind.OVERFLOW, "context size has been exceeded", statuses=_BAD_REQUEST),  # LM Studio
    Failure(Kind.PASSING, "context size has been exceeded"),
    # Go's servers call a time-out a context's, and one that lacks memory advises a shorter context.
    Failure(Kind.PASSING, r"context (deadline|cancel)|(available|out of|enough|system) memory"),
    Failure(Kind.OVERFLOW, _TOO_LONG, ai.ModelContextWindowExceededError),
    Failure(Kind.FINAL, _TEXT_ONLY, detail=NO_PICTURES),
    Failure(Kind.SETTING, _NO_CHAT, detail="chat"),
    Failure(Kind.FINAL, _NO_CHAT, detail="use openai:NAME or azure:NAME"),
    # What we ask for unbidden goes before what the user asked for.
    _refuses("summary", r"summar|include_?thoughts|\bdisplay\b"),
    _refuses("store", r"\bstore\b"),
    Failure(Kind.SETTING, "not authorized.*withresponsestream|tools with stream", detail="stream"),
    _refuses("stream", r"\bstream(ing|_options)?\b"),
    Failure(Kind.SETTING, _NO_SYSTEM, detail="system"),  # Gemma's template
    Failure(
        Kind.SETTING, "reasoning is mandatory|thinking.budget_tokens", detail="reasoning_effort"
    ),
    _refuses("max_tokens", "max_completion_tokens"),
    _refuses("temperature", "temperature"),
    _refuses("top_p", "top_p"),
    _refuses("reasoning_effort", "reasoning.?effort|thinking|think value"),
    _refuses("summary", "reasoning|thinking"),
    Failure(Kind.FINAL, "response_format type is unavailable", detail=_NO_SCHEMA),  # DeepSeek
    Failure(
        Kind.FINAL, "(structured outputs?|json_schema)\\W+(is |are )?not sup", detail=_NO_SCHEMA
    ),
    Failure(Kind.FINAL, "not support\\w* (response.format|structured output)", detail=_NO_SCHEMA),
    Failure(Kind.FINAL, "authentication failed", ai.ModelAuthenticationError, detail=_CHECK_KEY),
    Failure(Kind.FINAL, "unable to locate credentials", detail=_SET_KEY),
    Failure(
        Kind.FINAL,
        "not a valid model|model identifier is invalid",
        ai.ModelNotFoundError,
        detail=_CHECK_NAME,
    ),
    Failure(
        Kind.FINAL, "does not support tools", ai.UserError, detail="use another model or setting"
    ),
    Failure(Kind.PASSING, _BUSY),  # Groq, as a 498
    Failure(Kind.REFUSED, ".", statuses={*range(400, 500)} - {408, 409, 498}),
    # All else: 5xx, a dropped connection, a 200 whose body is an error or is not JSON.
    Failure(Kind.PASSING, ""),
)

# Refusals of a reply limit. Those that depend on the prompt hold for that request alone.
_LIMIT = r"max_?(completion_|output_?|new_)?tokens|maximum (output )?tokens"
_BEYOND = (
    r"too (large|big|high)|exceed|at most|less than|maximum (allowed|value)|range|between|<=| > "
)
_WITH_PROMPT = r"context|prompt|input"
_BELOW_BUDGET = "greater than .{0,20}budget_tokens"


def http_error(status: int, name: str, raw: bytes, headers: httpx2.Headers) -> ai.ModelHTTPError:
    """Return the error that a client library would raise for this answer of the model `name`."""
    body = document_in(raw) or raw.decode(errors="replace")
    return ai.ModelHTTPError.for_category(
        _BY_STATUS.get(status), status_code=status, model_name=name, body=body, headers=headers
    )


def failures_like(error: Exception) -> list[Failure]:
    """The rows that fit, the deciding one first."""
    status, said = getattr(error, "status_code", None), _words(error)
    return [
        row
        for row in FAILURES
        if (row.statuses is None or status in row.statuses)
        and (re.search(row.words, said) or (row.raised and isinstance(error, row.raised)))
    ]


def limit_refusal(error: Exception) -> LimitRefusal | None:
    """Why the server may have refused a request for its limit on the reply, if it may have."""
    status, said = getattr(error, "status_code", None), _words(error)
    if status == 413 or (status in _BAD_REQUEST and re.search(_RATE, said)):
        return LimitRefusal.BEYOND_RATE
    if failures_like(error)[0].kind is Kind.OVERFLOW and not re.search(_LIMIT, said):
        return LimitRefusal.BEYOND_REQUEST
    if status not in _BAD_REQUEST or not re.search(_LIMIT, said):
        return None
    if re.search(_BELOW_BUDGET, said):
        return LimitRefusal.NO_ROOM_TO_THINK
    if not re.search(f"{_BEYOND}|{_TOO_LONG}", said):
        return None
    if re.search(_WITH_PROMPT, said):
        return LimitRefusal.BEYOND_REQUEST
    return LimitRefusal.BEYOND_MODEL


def names_the_limit(error: Exception) -> bool:
    return bool(re.search(f"{_LIMIT}|max completion tokens", _words(error)))


def as_error(failure: Failure, error: Exception, endpoint: Endpoint) -> CallError:
    """The error to raise in place of the client's, with the provider's message and no key."""
    status = getattr(error, "status_code", None)
    said = " ".join(redact(_message(error), endpoint.keys).split())[:400]
    # A final failure is for the user to mend. Any other is kept with its game, which may be shared.
    server = endpoint.address if failure.kind is Kind.FINAL else "the server"
    message = f"{server} answered {status}: {said}" if status else said
    if failure.kind is Kind.PASSING:
        wait = getattr(error, "retry_after", None)
        throttled = status in (402, 429, 498) or failure.words in (_RATE, _BUSY)
        return TransientError(message, wait, throttled=throttled)
    if failure.kind is Kind.FINAL:
        return FatalModelError(f"{message} ({failure.detail})")
    return ContextOverflowError(message) if failure.kind is Kind.OVERFLOW else ModelError(message)


def garbled_text(error: Exception) -> str:
    """What the model wrote, as far as the server's error repeats it."""
    body = getattr(error, "body", None)
    inner = body.get("error", body) if isinstance(body, dict) else None
    if isinstance(inner, dict) and isinstance(text := inner.get("failed_generation"), str):
        return text
    quoted = re.search(r"raw='(.*)'", _message(error), re.DOTALL)
    return quoted[1] if quoted else ""


def _words(error: Exception) -> str:
    # Such a label stands on every bad request, and would read as a refusal of what it names.
    return " ".join(str(error).lower().replace("invalid_request_error", "").split())[:20_000] or "?"


def _message(error: Exception) -> str:
    """The innermost one: a gateway wraps its provider's answer, as text, in its own."""
    body = getattr(error, "body", None)
    while isinstance(body, dict):
        passed_on = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
        if not (inner := passed_on or body.get("error") or body.get("message")):
            break
        body = inner
        if passed_on:
            with suppress(ValueError, TypeError, RecursionError):
                body = json.loads(passed_on)
    return body if isinstance(body, str) and body else str(error) or type(error).__name__
