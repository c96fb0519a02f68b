"""From a model's name, with any settings after it, to its back end."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from sixtries.errors import InputError, needs_extra, unknown
from sixtries.models.hosted.endpoints import Endpoint
from sixtries.models.hosted.providers import ANY_SERVER, COMPATIBLE, Provider, provider_of
from sixtries.models.protocol import Json, Model
from sixtries.models.settings import Effort, ModelSettings
from sixtries.reading.selection import listed

# Ollama has a model called mistral, and its tags are no names of Mistral's API.
_OLLAMA_TAG = re.compile(r"mistral:(latest|instruct|text|v\d|\d+b\b)")


def json_object(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise InputError(f'write a JSON object, as in {{"top_k": 20}}: {error}') from None


def _price(text: str) -> tuple[float, float]:
    read, written = text.split(":")
    return float(read), float(written)


# The settings that can follow a name: how each is read, and how it is written.
INLINE: dict[str, tuple[Callable[[str], object], str]] = {
    "label": (str, "text"),
    "base_url": (str, "an address"),
    "key_env": (str, "a variable's name"),
    "temperature": (float, "a number"),
    "top_p": (float, "a number"),
    "reasoning_effort": (str, "an effort"),
    "max_tokens": (int, "a whole number"),
    "max_rate": (float, "a number"),
    "timeout": (float, "a number"),
    "retries": (int, "a whole number"),
    "price": (_price, "IN:OUT"),
    "extra_body": (json_object, "a JSON object"),
    "headers": (lambda text: msgspec.json.decode(text, type=dict[str, str]), "a JSON object"),
}


def split_settings(text: str) -> tuple[str, dict[str, Any]]:
    """`m,temperature=0` as the name and its settings. No error repeats a value: it may be a key."""
    name, *parts = re.split(r",\s*(?=[\w-]+\s*=)", text)
    settings = {}
    for key, _, value in (part.partition("=") for part in parts):
        if (option := key.strip().lower().replace("-", "_")) not in INLINE:
            raise unknown("model setting", key, (each.replace("_", "-") for each in INLINE))
        read, form = INLINE[option]
        try:
            settings[option] = read(value.strip())
        except ValueError:
            raise InputError(f"a model's {key} must be {form}") from None
    return name.strip(), settings


def prefix_of(name: str) -> str:
    """`compatible` for a bare name. Ollama's names, such as `qwen3:8b`, have a colon too."""
    prefix, colon, _ = name.partition(":")
    known = prefix == "hf" or provider_of(prefix) is not ANY_SERVER
    return prefix if colon and known and not _OLLAMA_TAG.match(name) else COMPATIBLE


def servers_for(models: Sequence[str], base_url: str | None) -> dict[str, dict[str, Any]]:
    """Arguments of `open_model` for each, such that no key goes to another model's address.

    `base_url` is for the bare names, or else for the servers that people run themselves, or else
    for the provider. A key that could be for several addresses goes to no model's own `base-url`.
    """
    own = {each: split_settings(each)[1] for each in models}
    hosted = {each: provider_of(prefix_of(each)) for each in models if prefix_of(each) != "hf"}
    waiting = {each: of for each, of in hosted.items() if "base_url" not in own[each]}
    bare = [each for each, of in waiting.items() if of is ANY_SERVER]
    takers = bare or [each for each, of in waiting.items() if not of.needs_key] or list(waiting)
    keys = {own[each].get("key_env") or hosted[each].key_variables for each in takers}
    if base_url and len(keys) > 1 and any(os.environ.get(v) for k in keys for v in listed(k)):
        cure = "write it after the names that it is for, as in NAME,base-url=URL"
        raise InputError(f"--base-url would get the keys of several providers: {cure}")
    if not bare:  # a provider with no key could not be reached at its own address
        takers += [each for each, of in waiting.items() if not _has_key(of, own[each])]
    found: dict[str, dict[str, Any]] = {each: {} for each in models}
    found |= {each: {"base_url": base_url} for each in takers}
    usual = {each: of.key_variables for each, of in hosted.items() if "key_env" not in own[each]}
    for each in usual.keys() - waiting.keys():
        sharing = (other for other in usual if usual[other] == usual[each])
        if len({(found[other] | own[other]).get("base_url") for other in sharing}) > 1:
            found[each] = {"key_env": ""}
    return found


def _has_key(provider: Provider, own: Mapping[str, Any]) -> bool:
    """One with a client of its own may find credentials in files."""
    in_variables = any(map(os.environ.get, provider.key_variables))
    return in_variables or provider.client == "own" or "key_env" in own


def open_model(
    name: str,
    *,
    base_url: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    reasoning_effort: Effort | None = None,
    timeout: float = ModelSettings.timeout,
    retries: int = ModelSettings.retries,
    price: tuple[float, float] | None = None,
    max_rate: float | None = None,
    top_p: float | None = None,
    extra_body: Json | None = None,
    headers: Mapping[str, str] | None = None,
    key_env: str | None = None,
    label: str | None = None,
) -> Model:
    """`provider:name`, `hf:ID-or-folder`, or a bare name on the Chat Completions server `base_url`.

    Settings after the name, as in `m,temperature=0`, beat the arguments. Nothing is loaded or
    contacted until the model is used. `price` is US dollars for a million tokens in and out, in
    place of any list price. `max_rate` is in requests a minute. `key_env` names the variable that
    holds the key, and `label` is what results call the model.
    """
    given = dict(locals())
    name, inline = split_settings(given.pop("name"))
    given |= inline
    base_url, key_env, headers, label = map(given.pop, ("base_url", "key_env", "headers", "label"))
    settings, prefix = ModelSettings(**given), prefix_of(name)
    if "://" in name:  # it is not repeated, since an address can hold a key
        raise InputError("a model's name is not an address: give that with --base-url")
    rest = name if prefix == COMPATIBLE else name.partition(":")[2]
    if prefix == COMPATIBLE and not base_url:
        cause = f"unknown provider in {name!r}" if ":" in name else f"{name!r} names no provider"
        known = "openai:, anthropic:, google:, openrouter:, ollama:, hf: or another of pydantic-ai"
        raise InputError(f"{cause}: start it with {known}, or give --base-url")
    if not rest.strip():
        raise InputError(f"{name!r} names no model: write it as in openai:gpt-6-luna")
    if prefix == "hf":
        from sixtries.models.local.model import LocalModel

        return LocalModel(rest, settings, label=label)
    endpoint = Endpoint.find(prefix, base_url, key_env, headers or {}, settings.extra_body)
    with needs_extra("llm", f"model {name}"):
        from sixtries.models.hosted.model import HostedModel
    return HostedModel(rest, endpoint, settings, label=label)


def with_settings(name: str, settings: Mapping[str, object]) -> str:
    """The reverse of `split_settings`."""

    def written(value: object) -> str:
        if isinstance(value, Mapping):  # with no `=`, nothing in it reads as a further setting
            return msgspec.json.encode(value).decode().replace("=", "\\u003d")
        return ":".join(map(str, value)) if isinstance(value, tuple | list) else str(value)

    return ",".join([name, *(f"{k.replace('_', '-')}={written(v)}" for k, v in settings.items())])
