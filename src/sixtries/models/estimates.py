"""What a call will use, before it is made."""

from collections.abc import Callable

from sixtries.models.encoding import encode_request
from sixtries.models.protocol import Model, Request, Usage
from sixtries.models.settings import ModelSettings

BYTES_A_TOKEN = 3.5  # typical of these prompts; no tokenizer makes more than a token of a byte
FRAMING = 1000  # tokens that a provider may add, as for its instructions on tools


def size_of(request: Request) -> int:
    """In bytes."""
    return len(encode_request(request))


def priced(model: Model | None, input_tokens: int, output_tokens: int) -> Usage:
    cost: Callable[[int, int], float | None] | None = getattr(model, "cost_of", None)
    if cost is None and isinstance(settings := getattr(model, "settings", None), ModelSettings):
        cost = settings.cost
    return Usage(input_tokens, output_tokens, cost(input_tokens, output_tokens) if cost else None)


def has_own_price(model: Model | None) -> bool:
    """Whether the user gave its price."""
    settings = getattr(model, "settings", None)
    return isinstance(settings, ModelSettings) and settings.price is not None


def reply_limit(model: Model | None) -> int | None:
    settings = getattr(model, "settings", None)
    return settings.max_tokens if isinstance(settings, ModelSettings) else None


def most_usage(model: Model, request: Request) -> Usage | None:
    """More than the call can use, or None if its reply has no limit."""
    if (limit := reply_limit(model)) is None:
        return None
    # A provider can count the reasoning of each earlier turn again, without our holding its text.
    hidden = limit * sum(message.state is not None for message in request.messages)
    return priced(model, size_of(request) + hidden + FRAMING, limit)
