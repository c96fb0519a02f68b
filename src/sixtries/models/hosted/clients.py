"""A pydantic-ai model for each provider, with the SDK's own retries off.

Each SDK takes up to a second to import, so only the one in use is imported.
"""

import inspect
import re
from dataclasses import replace
from typing import Any, cast

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import infer_provider_class

from sixtries.errors import InputError
from sixtries.models.hosted.connection import NO_KEY
from sixtries.models.hosted.endpoints import Endpoint
from sixtries.models.hosted.exchange import current
from sixtries.redaction import redact

# Azure's deployments have any names. One that is named otherwise says when it wants Responses.
_REASONS = re.compile(r"gpt-[5-9]|o\d", re.IGNORECASE)


def client_for(endpoint: Endpoint, name: str, http: httpx2.AsyncClient, chat: bool = True) -> Model:
    """`chat` is false once the server has asked for the Responses API."""
    builders = {"anthropic": _anthropic, "google": _google, "mistral": _mistral, "own": _own}
    if endpoint.prefix == "azure" and (_REASONS.match(name) or not chat):
        endpoint = replace(endpoint, prefix="azure-responses")
    try:
        return builders.get(endpoint.provider.client, _openai_like)(endpoint, name, http)
    except (UserError, ImportError) as error:  # as for a variable or a library that is missing
        raise InputError(" ".join(redact(str(error), endpoint.keys).split())) from None


def _anthropic(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    base_url = endpoint.base.removesuffix("/v1")  # the SDK adds it
    sdk = AsyncAnthropic(
        api_key=endpoint.key or NO_KEY, base_url=base_url, http_client=http, max_retries=0
    )
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=sdk))


def _google(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(
        api_key=endpoint.key or NO_KEY,
        base_url=endpoint.base.removesuffix("/v1beta"),
        http_client=http,
        retry_options=HttpRetryOptions(attempts=1),
    )
    return GoogleModel(name, provider=provider)


def _mistral(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    """Its API is nearly OpenAI's, but reasoning comes in a form of its own."""
    from pydantic_ai.models.mistral import MistralModel
    from pydantic_ai.providers.mistral import MistralProvider

    key, base_url = endpoint.key or NO_KEY, endpoint.base.removesuffix("/v1")
    provider = MistralProvider(api_key=key, base_url=base_url, http_client=http)
    # The API takes a schema. This client leaves it out, so `Library` adds it.
    return MistralModel(name, provider=provider, profile={"supports_json_schema_output": True})


def _own(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    def provider(prefix: str) -> Any:
        given = {"api_key": endpoint.key or (endpoint.url and NO_KEY), "base_url": endpoint.base}
        given = {option: value for option, value in given.items() if value}
        if prefix.startswith("gateway/"):
            from pydantic_ai.providers.gateway import gateway_provider

            routed: Any = gateway_provider
            upstream = prefix.removeprefix("gateway/")
            return routed(upstream, **given, http_client=None if upstream == "groq" else http)
        kind = infer_provider_class(prefix)
        taken = inspect.signature(kind).parameters
        offered: dict[str, Any] = {**given, "token": given.get("api_key"), "http_client": http}
        offered["aws_read_timeout"] = http.timeout.read
        return kind(**{option: value for option, value in offered.items() if option in taken})

    model = infer_model(f"{endpoint.prefix}:{name}", provider)
    if type(model).__name__ == "BedrockConverseModel":
        events = cast(Any, model).client.meta.events
        events.register("before-parameter-build.bedrock-runtime", _leave_for_bedrock)
        events.unregister("needs-retry.bedrock-runtime", unique_id="retry-config-bedrock-runtime")
    return model


def _leave_for_bedrock(params: dict[str, Any], **_: object) -> None:
    """Its library has a connection of its own, so here it reports to the exchange."""
    exchange = current.get()
    if exchange.amend:
        exchange.amend(params)
    exchange.leave()


def _openai_like(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    base = endpoint.versioned_base
    sdk = AsyncOpenAI(
        api_key=endpoint.key or NO_KEY, base_url=base, http_client=http, max_retries=0
    )
    if endpoint.provider.client == "openai":
        kind: Any = infer_provider_class(endpoint.prefix)
        if endpoint.prefix == "ollama":
            # Any model may think: Ollama refuses an effort for one that does not.
            thinks = OpenAIModelProfile(supports_thinking=True)
            return OllamaModel(name, provider=kind(openai_client=sdk), profile=thinks)
        provider = kind(openai_client=sdk)
        usual: Any = type(infer_model(f"{endpoint.prefix}:{name}", lambda _: provider))
        # Its list of the models that take a schema is short, and a server says if one does not.
        known = OpenAIModelProfile(
            supports_json_schema_output=True, openai_chat_streaming_repeats_usage_totals=True
        )
        if endpoint.prefix.startswith("azure"):  # a deployment's name says nothing of its model
            known["supports_thinking"] = True
        return cast(Model, usual(name, provider=provider, profile=known))
    # The model can have any name, so nothing is guessed from it, and the server says what it lacks.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True,
        supports_thinking=True,
        openai_supports_strict_tool_definition=False,
        openai_chat_streaming_repeats_usage_totals=True,  # so the last count stands
        openai_chat_supports_max_completion_tokens=False,  # Ollama ignores it
    )
    provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=lambda _: profile)
    return OpenAIChatModel(name, provider=provider)
