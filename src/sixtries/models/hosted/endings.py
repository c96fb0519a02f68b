"""How an answer ended: with the model's reply, or with something that is not the model's doing."""

import re

from pydantic_ai.messages import ModelResponse

from sixtries.models.hosted.answers import Body
from sixtries.models.protocol import ModelError
from sixtries.models.retries import TransientError

# Finish reasons, in lower case. No other is taken for the model's.
_WHOLE = re.compile(
    r"stop(_sequence|_token|ped)?|end(_turn)?|eos(_token)?|completed?|finished"
    r"|tool_(calls?|use)|function_call|requires_action"
)
_TRUNCATED = re.compile(
    r"(model_)?length|max_(output_)?tokens|model_context_window_exceeded|continuation|repetition"
)
# Gemini and Bedrock keep back a garbled call, and give only these for it.
_GARBLED = re.compile("malformed|unexpected_tool_call|too_many_tool_calls")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource", "network_error")
_FILTERED = re.compile("filter|guardrail|safety|sensitive|moderat|block|prohibit")


def was_truncated(response: ModelResponse, body: Body) -> bool:
    word = _given(response, body).lower()
    return response.finish_reason == "length" or bool(_TRUNCATED.fullmatch(word))


def failure_in(response: ModelResponse, body: Body) -> ModelError | None:
    """Why an answer is no reply of the model's, if it is not."""
    reason, given = response.finish_reason, _given(response, body)
    word = given.lower()
    if _GARBLED.search(word):
        return None
    empty = not (reason or given or response.text or response.tool_calls)
    filtered, broken = reason == "content_filter", empty or reason == "error"
    if problem := interruption(given or reason or "", body, filtered=filtered, broken=broken):
        return problem
    if given and not _WHOLE.fullmatch(word) and not was_truncated(response, body):
        return ModelError(f"the provider ended the reply for a reason that is not known ({given})")
    return None


def interruption(reason: str, body: Body, *, filtered: bool, broken: bool) -> ModelError | None:
    """Tell how the provider kept back the rest of a reply, if its reason or the caller says so."""
    if filtered or _FILTERED.search(reason.lower()):
        return ModelError(f"the provider's filter stopped the reply ({reason})")
    if body.cut:
        return TransientError("the stream ended before the reply did")
    if broken or reason.lower() in _BROKEN_OFF:
        return TransientError("the provider sent an error in place of a whole reply")
    return None


def _given(response: ModelResponse, body: Body) -> str:
    """The server's own word. The client knows few of them, and supplies one where none came."""
    given = body.finish_reason or (response.provider_details or {}).get("finish_reason") or ""
    return str(given)
