"""What a provider's failure means for a run: wait, give up the game, or stop."""

import re

from pydantic_ai import exceptions as ai

from sixtries.models.endpoints import Endpoint
from sixtries.models.protocol import ContextOverflowError, FatalModelError, ModelError
from sixtries.models.retries import TransientError

# Wordings that pydantic-ai does not sort by itself: llama-server's, and those of gateways.
_OVERFLOW = re.compile(
    r"exceed_context_size|prompt is too long"
    r"|exceeds the (available context|context window|maximum number of tokens)"
)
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
    if isinstance(error, ai.ModelContextWindowExceededError) or _OVERFLOW.search(whole):
        return ContextOverflowError(message)
    for kind, words, cure in _FINAL:
        if isinstance(error, kind) or re.search(words, whole):
            return FatalModelError(f"{message} ({cure})")
    if status and 400 <= status < 500 and status not in (408, 409, 429):
        return ModelError(message)
    # All else may pass: 5xx, a dropped connection, a 200 whose body is an error or is not JSON.
    return TransientError(message, getattr(error, "retry_after", None), throttled=status == 429)


def _message(error: Exception) -> str:
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return body if isinstance(body, str) and body else str(error) or type(error).__name__
