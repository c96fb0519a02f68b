"""From a model's name to its back end."""

from sixtries.errors import InputError, needs_extra
from sixtries.models.endpoints import COMPATIBLE, PROVIDERS, Endpoint
from sixtries.models.protocol import Model
from sixtries.models.settings import Effort, ModelSettings

PREFIXES = (*PROVIDERS, "hf")


def is_bare(name: str) -> bool:
    """True without a provider's prefix. Ollama's names, such as `qwen3:8b`, have a colon too."""
    prefix, colon, _ = name.partition(":")
    return not (colon and prefix in PREFIXES)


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
) -> Model:
    """`provider:name`, `hf:ID-or-folder`, or a bare name on the Chat Completions server `base_url`.

    Nothing is loaded or contacted until the model is used. `price` is US dollars for a million
    tokens in and out, in place of any list price. `max_rate` is in requests a minute.
    """
    settings = ModelSettings(
        temperature, max_tokens, reasoning_effort, timeout, retries, price, max_rate
    )
    if "://" in name:  # it is not repeated, since an address can hold a key
        raise InputError("a model's name is not an address: give that with --base-url")
    provider, _, rest = (COMPATIBLE, "", name) if is_bare(name) else name.partition(":")
    if provider == COMPATIBLE and not base_url:
        cause = f"unknown provider in {name!r}" if ":" in name else f"{name!r} names no provider"
        known = ", ".join(f"{prefix}:" for prefix in PREFIXES)
        raise InputError(f"{cause}: start it with one of {known} or give --base-url")
    if not rest.strip():
        raise InputError(f"{name!r} names no model: write it as in openai:gpt-4.1-mini")
    if provider == "hf":
        from sixtries.models.local import LocalModel

        return LocalModel(rest, settings)
    endpoint = Endpoint.find(provider, base_url)
    with needs_extra("llm", f"model {name}"):
        from sixtries.models.hosted import HostedModel
    return HostedModel(rest, endpoint, settings)
