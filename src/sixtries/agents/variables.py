"""The environment of an outside agent: ours without any key, and with the way to its game."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from sixtries.models.hosted.providers import PROVIDERS
from sixtries.redaction import SHORTEST_KEY, SURELY_A_KEY

_PROVIDERS = {name for each in PROVIDERS.values() for name in each.key_variables}
_PROVIDERS |= {each.url_variable for each in PROVIDERS.values()}
_NEVER = re.compile(r"(SIXTRIES|OPENAI|ANTHROPIC|AZURE|AWS)_.*|(OLD)?PWD|_")
_LIKE_A_KEY = re.compile(r"(?i)(KEY|TOKEN|SECRET|PASSW(OR)?D|CREDENTIAL)S?(_|$)|(^|_)AUTH(_|$)")


def inherited(asked: Collection[str], keys: Collection[str], run: Path) -> dict[str, str]:
    """Return those of our variables that an agent may have.

    One that is named like a key is among them only if the agent's command has `asked` for it. A
    provider's never is, nor one that holds any of the run's `keys` or the path of its folder.
    """
    kept = {}
    for name, value in os.environ.items():
        is_ours = name in _PROVIDERS or _NEVER.fullmatch(name)
        tells = any(_holds(value, key) for key in keys) or _names(value, run)
        if not (is_ours or tells) and (name in asked or not _LIKE_A_KEY.search(name)):
            kept[name] = value
    return kept


def _holds(value: str, key: str) -> bool:
    """A short key may be a word, such as a folder's name in `PATH`, so it must be all the value."""
    return key in value if len(key) >= SURELY_A_KEY else len(key) >= SHORTEST_KEY and key == value


def _names(value: str, run: Path) -> bool:
    return bool(value) and os.path.realpath(value) == os.path.realpath(run)


def pointing_at(origin: str, token: str, model: str) -> dict[str, str]:
    """Return the variables by which an agent's libraries find its game and its model."""
    bypass = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    bypass = bypass if bypass == "*" else f"{bypass},127.0.0.1".lstrip(",")
    return {
        "SIXTRIES_MCP_URL": f"{origin}/{token}/mcp",
        "SIXTRIES_MODEL": model,
        "OPENAI_API_KEY": token,
        "OPENAI_BASE_URL": f"{origin}/v1",
        "OPENAI_API_BASE": f"{origin}/v1",  # as LiteLLM and LlamaIndex call it
        "ANTHROPIC_API_KEY": token,
        "ANTHROPIC_BASE_URL": origin,
        "ANTHROPIC_API_BASE": origin,
        "NO_PROXY": bypass,
        "no_proxy": bypass,
        "OPENAI_AGENTS_DISABLE_TRACING": "1",  # it would send the token and the game to OpenAI
        "PYTHONUNBUFFERED": "1",  # or a kill would lose the end of its output
    }
