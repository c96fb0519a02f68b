"""A pydantic-ai model for each provider, with the SDK's own retries off.

Each SDK takes up to a second to import, so only the one in use is imported.
"""

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model

from sixtries.errors import InputError
from sixtries.models.endpoints import Endpoint

NO_KEY = "no-key"  # the SDKs insist on one


def client_for(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    build = {"anthropic": _anthropic, "google": _google}.get(endpoint.provider, _openai_like)
    try:
        return build(endpoint, name, http)
    except UserError as error:  # as for a name that the provider could never have
        raise InputError(endpoint.redact(str(error))) from None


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


def _openai_like(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    sdk = AsyncOpenAI(
        api_key=endpoint.key or NO_KEY,
        base_url=endpoint.base,
        http_client=http,
        max_retries=0,
    )
    match endpoint.provider:
        case "openai":  # Chat Completions refuses tools together with reasoning
            return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=sdk))
        case "openrouter":
            return OpenRouterModel(name, provider=OpenRouterProvider(openai_client=sdk))
        case "ollama":
            # Any model may think: Ollama refuses an effort for one that does not.
            thinks = OpenAIModelProfile(supports_thinking=True)
            return OllamaModel(name, provider=OllamaProvider(openai_client=sdk), profile=thinks)
    # A local server's model can have any name, so nothing is guessed from it.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True,
        supports_thinking=True,
        openai_supports_strict_tool_definition=False,
        openai_chat_supports_max_completion_tokens=False,  # Ollama ignores it
    )
    provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=lambda _: profile)
    return OpenAIChatModel(name, provider=provider)
