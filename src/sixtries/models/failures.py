"""What a provider's failure means for a run: wait, give up the game, or stop."""

import re

from pydantic_ai import exceptions as ai
from pydantic_ai.messages import ModelResponse

from sixtries.models.endpoints import Endpoint
from sixtries.models.protocol import ContextOverflowError, FatalModelError, ModelError
from sixtries.models.retries import TransientError

# Wordings that pydantic-ai does not sort by itself: llama-server's, and those of gateways.
_OVERFLOW = re.compile(
    r"exceed_context_size|prompt is too long"
    r"|exceeds the (available context|context window|maximum number of tokens)"
)
# Gemini reports these as errors, and keeps back what the model wrote. They are the model's own.
_GARBLED = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")
# Final failures by their type, or by their words where they come under another status.
_FINAL = [
    (ai.ModelAuthenticationError, "api key not valid", "check the key"),
    (
        ai.ModelQuotaExceededError,
        "insufficient_quota|spend(ing)?[ _]limit",
        "add credit or raise the limit",
    ),
    (ai.ModelNotFoundError, "not a valid model", "check the model's name and the base URL"),
    (ai.UserError, "does not support tools", "use another model or setting"),
]


def classify(error: Exception, endpoint: Endpoint) -> Exception:
    """The error to raise in place of the client's, with the provider's message and no key."""
    status = getattr(error, "status_code", None)
    said = " ".join(endpoint.redact(_message(error)).split())[:400]
    message = f"{endpoint.address} answered {status}: {said}" if status else said
    whole = str(error).lower()
    overflows = isinstance(error, ai.ModelContextWindowExceededError) or _OVERFLOW.search(whole)
    if overflows and status != 429:  # a limit on tokens a minute is told in the same words
        return ContextOverflowError(message)
    for kind, words, cure in _FINAL:
        if isinstance(error, kind) or re.search(words, whole):
            return FatalModelError(f"{message} ({cure})")
    if status and 400 <= status < 500 and status not in (408, 409, 429):
        return ModelError(message)
    # All else may pass: 5xx, a dropped connection, a 200 whose body is an error or is not JSON.
    return TransientError(message, getattr(error, "retry_after", None), throttled=status == 429)


def failure_in(response: ModelResponse) -> ModelError | None:
    """Why an answer is no reply of the model's, if it is not."""
    reason = response.finish_reason
    given = (response.provider_details or {}).get("finish_reason")
    if given in _GARBLED:
        return None
    if reason == "content_filter":
        return ModelError(f"the provider's filter stopped the reply ({given or reason})")
    if "error" in (reason, given) or not (reason or response.text or response.tool_calls):
        return TransientError("the provider sent an error in place of a whole reply")
    return None


def _message(error: Exception) -> str:
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return body if isinstance(body, str) and body else str(error) or type(error).__name__
