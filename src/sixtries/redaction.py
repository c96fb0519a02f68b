"""Keeping keys out of messages and files."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

SHORTEST_KEY = 6  # a shorter one is a placeholder, and would match ordinary words
SURELY_A_KEY = 16  # a shorter one may be a word in a reply, or in a path

_URL = re.compile(r"(\b[a-z]+://)(?:[^/\s]*@)?([^?#\s]*)\S*", re.IGNORECASE)
# Some gateways take the key as a part of the path, and a key can look like anything. So every
# part is taken for one but these.
_USUAL_PART = re.compile(
    r"v\d+(alpha|beta)\d*|openai|anthropic|google|gemini|ollama|inference|compatible-mode"
    r"|deployments|engines|models|completions|responses|messages"
)
# Others take it in a request's body. So every text there is taken for one, but in these fields.
_USUAL_FIELDS = {
    "category", "data_collection", "effort", "ignore", "include", "model", "models", "only",
    "order", "quantizations", "reasoning_effort", "reasoning_format", "service_tier", "sort",
    "stop", "summary", "thinking_level", "threshold", "truncation", "type", "verbosity",
}  # fmt: skip
_HIDDEN = re.compile(r"\*\*\*#[0-9a-f]{8}")


def redact(text: str, keys: Iterable[str] = ()) -> str:
    """The text with `***` for each key, and each URL without its login, query and fragment."""
    text = _URL.sub(r"\1\2", text)
    for key in sorted((key for key in keys if len(key) >= SHORTEST_KEY), key=len, reverse=True):
        text = text.replace(key, "***")
    return text


def keys_in(url: str) -> set[str]:
    """Each part of a server's URL that could be a key."""
    parts = urlsplit(url)
    found = [parts.password or "", parts.username or ""]
    found += [part for part in parts.path.split("/") if not _USUAL_PART.fullmatch(part)]
    found += [field.rpartition("=")[2] or field for field in parts.query.split("&")]
    return {*found, *map(unquote, found), *dict(parse_qsl(parts.query)).values()}


def keys_in_body(body: Mapping[str, Any]) -> set[str]:
    """Each text in these fields of a request that could be a key, or could hold one."""
    found: set[str] = set()

    def collect(text: str) -> str:
        found.update([text, text.rpartition(" ")[2]])  # as in `Bearer KEY`
        return text

    _with_each_key(body, collect)
    return found


def body_without_keys(body: Mapping[str, Any]) -> dict[str, Any]:
    """These fields with a mark in place of each such text. Different texts get different marks."""

    def hide(text: str) -> str:
        if _HIDDEN.fullmatch(text):
            return text
        return f"***#{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"

    return dict(_with_each_key(body, hide))


def _with_each_key(value: Any, change: Callable[[str], str], field: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _with_each_key(each, change, name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_each_key(each, change, field) for each in value]
    if isinstance(value, str) and len(value) >= SHORTEST_KEY and field not in _USUAL_FIELDS:
        return change(value)
    return value
