"""Half of a surrogate pair, which a model can write but which cannot be stored or sent back."""

import re

from sixtries.models.protocol import Reply, rewritten

# As JSON escapes: a backslash and a whole pair, which stay, or else a half.
_ESCAPE = re.compile(
    r"(\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"
)


def mended(reply: Reply) -> Reply:
    """The reply with `?` for each half, whether it stands there or would come of reading JSON."""
    return rewritten(reply, _mended)


def _mended(text: str) -> str:
    if "\\u" in text:
        text = _ESCAPE.sub(lambda found: found[1] or "?", text)
    return text if text.isascii() else text.encode(errors="replace").decode()
