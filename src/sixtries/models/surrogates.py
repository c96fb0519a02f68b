"""Half of a surrogate pair, which a model can write but which cannot be stored or sent back."""

import re
from dataclasses import astuple, replace

from sixtries.models.protocol import Reply, ToolCall

# As JSON escapes: a backslash and a whole pair, which stay, or else a half.
_ESCAPE = re.compile(
    r"(\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"
)


def mended(reply: Reply) -> Reply:
    """The reply with `?` for each half, whether it stands there or would come of reading JSON."""
    calls = tuple(ToolCall(*map(_mended, astuple(call))) for call in reply.calls)
    text, reasoning = _mended(reply.text), _mended(reply.reasoning)
    if (text, reasoning, calls) == (reply.text, reply.reasoning, reply.calls):
        return reply
    # The provider's own copy of the turn would bring the half back.
    return replace(reply, text=text, reasoning=reasoning, calls=calls, state=None)


def _mended(text: str | None) -> str:
    text = text or ""
    if "\\u" in text:
        text = _ESCAPE.sub(lambda found: found[1] or "?", text)
    return text if text.isascii() else text.encode(errors="replace").decode()
