"""A call through pydantic-ai, as a stream wherever the server gives one."""

from functools import partial
from typing import Any, cast

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model as Client
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.settings import ModelSettings as ClientSettings

from sixtries.models.hosted import wire
from sixtries.models.hosted.endpoints import Endpoint
from sixtries.models.hosted.exchange import Exchange
from sixtries.models.hosted.negotiation import Offer
from sixtries.models.protocol import Json, NoRoom, Request
from sixtries.models.settings import LIMIT_FIELDS

# These set a limit on the reply when we give none, and fit the thinking to one that we give.
_SET_A_LIMIT = ("AnthropicModel", "BedrockConverseModel")
GEMINI_REPLY = 65_536  # the most tokens that Gemini 2.5 writes


class Library:
    def __init__(self, endpoint: Endpoint, client: Client) -> None:
        self._endpoint, self._client = endpoint, client
        self._sets_limit = any(kind.__name__ in _SET_A_LIMIT for kind in type(client).__mro__)

    async def ask(self, request: Request, offer: Offer, exchange: Exchange) -> ModelResponse:
        if offer.limit is not None and offer.limit < self._room_to_think(offer):
            raise NoRoom(self._room_to_think(offer))
        settings, additions = self._settings(offer)
        if request.schema is not None and self._endpoint.provider.client == "mistral":
            form = {"name": "reply", "schema": request.schema, "strict": True}
            additions["response_format"] = {"type": "json_schema", "json_schema": form}
        exchange.amend = partial(self._amend, offer, additions)
        history = wire.history(request.messages)
        options: dict[str, Any] = {
            "model_settings": settings,
            "model_request_parameters": wire.parameters(request.tools, request.schema),
            "instrument": False,
        }
        if "stream" not in offer.refused:
            try:
                async with model_request_stream(self._client, history, **options) as stream:
                    async for _ in stream:
                        exchange.status = 200  # Bedrock's bytes do not pass our connection
                        exchange.hear()
            except Exception:
                if exchange.document() is None:
                    raise
            # A server that ignores the wish for a stream has answered, and is not paid twice.
            exchange.replay = exchange.document()
            if exchange.replay is None:
                return stream.get()
            settings["max_tokens"] = 1  # nothing is sent, but with more Anthropic's would stream
        return await model_request(self._client, history, **options)

    def _settings(self, offer: Offer) -> tuple[ClientSettings, dict[str, Any]]:
        """The client's settings, and the parts of the extra body that are merged in afterwards."""
        settings = {"max_retries": 0, **offer.sampling}
        if self._endpoint.provider.asks_for_cache:
            settings["cache"] = True
        if effort := settings.pop("reasoning_effort", None):
            settings["thinking"] = False if effort == "none" else effort
        if effort != "none" and "summary" not in offer.refused:
            settings["thinking_summary"] = True
        keeps_answers = isinstance(self._client, OpenAIResponsesModel)
        if "store" not in offer.refused and (keeps_answers or self._client.system == "openai"):
            settings["openai_store"] = False
        extra = dict(offer.negotiation.settings.extra_body or {})
        if extra and "extra_body" in self._client.unsupported_settings:
            offer.negotiation.dropped.add("extra_body")
            extra = {}
        if not self._sets_limit:
            own = [name for name in LIMIT_FIELDS if name in extra]
            extra |= {name: offer.within_limit(extra[name]) for name in own}
            # Only the Responses API heeds `max_output_tokens`, and there it replaces ours.
            if offer.limit is not None and set(own) <= {"max_output_tokens"}:
                settings["max_tokens"] = offer.within_limit(settings.get("max_tokens"))
        if "max_tokens" in offer.refused and "max_tokens" in settings:
            extra["max_completion_tokens"] = settings.pop("max_tokens")
        # The client would put an object in the place of its own, such as the one with the effort.
        additions = {name: value for name, value in extra.items() if self._is_partial(value)}
        if whole := {name: value for name, value in extra.items() if name not in additions}:
            settings["extra_body"] = whole
        return cast(ClientSettings, settings), additions

    def _is_partial(self, value: object) -> bool:
        """An object with a `type` stands for itself. A signed request cannot be changed."""
        signed = self._endpoint.prefix == "bedrock-mantle"
        return isinstance(value, dict) and "type" not in value and not signed

    def _amend(self, offer: Offer, additions: Json, body: dict[str, Any]) -> bool:
        merge(body, additions)
        lowers = self._sets_limit and offer.limit is not None
        if lowers and "modelId" in body:  # Bedrock
            config = body.setdefault("inferenceConfig", {})
            config["maxTokens"] = offer.within_limit(config.get("maxTokens"))
        elif lowers:
            body["max_tokens"] = offer.within_limit(body.get("max_tokens"))
        offer.check(body)
        return lowers or bool(additions)

    def _room_to_think(self, offer: Offer) -> int:
        """For a model that thinks by a budget, OpenRouter takes a share of the reply's limit."""
        effort = offer.sampling.get("reasoning_effort", "none")
        if self._endpoint.prefix != "openrouter" or effort == "none":
            return 0
        profile: Json = self._client.profile
        if not profile.get("supports_thinking"):
            return 0
        if profile.get("anthropic_supports_adaptive_thinking") is False:
            return int(profile.get("anthropic_max_output_tokens") or 0)
        return GEMINI_REPLY if profile.get("google_supports_thinking_level") is False else 0


def merge(body: dict[str, Any], additions: Json) -> None:
    """Add these fields to a request's body, and to a copy of each object that it has already."""
    for name, value in additions.items():
        if isinstance(value, dict) and isinstance(body.get(name), dict):
            body[name] = dict(body[name])
            merge(body[name], value)
        else:
            body[name] = value
