"""Hosted providers and OpenAI-compatible servers, through pydantic-ai."""

import asyncio
import re
import warnings
from dataclasses import astuple, replace
from functools import partial
from typing import Self

import genai_prices
import httpx2
from openai import DefaultAioHttpClient
from pydantic_ai import exceptions as ai
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model as Client
from pydantic_ai.settings import ModelSettings as ClientSettings

from sixtries.limits import MAX_BODY_BYTES
from sixtries.models import wire
from sixtries.models.billing import report_wasted
from sixtries.models.body_limit import limit_size, was_too_large
from sixtries.models.clients import NO_KEY, client_for
from sixtries.models.endpoints import PROVIDERS, Endpoint, openai_headers
from sixtries.models.failures import classify
from sixtries.models.pacing import pacer_for
from sixtries.models.protocol import Json, ModelError, Reply, Request, ToolCall, Usage
from sixtries.models.retries import TransientError, with_retries
from sixtries.models.settings import ModelSettings
from sixtries.sampling import spread

# How each setting shows in a request's body, on any provider, and in a refusal of it.
_SENT_AS = {
    "temperature": re.compile(rb'"temperature":'),
    "reasoning_effort": re.compile(rb'"(reasoning(_effort)?|thinking(Config)?)":'),
}
_THINKING_OFF = re.compile(rb'": ?"(none|disabled)"|"enabled": ?false|[bB]udget": ?0\b')
_REFUSED_AS = {"temperature": "temperature", "reasoning_effort": "reasoning.effort|thinking"}
_UNSUPPORTED = re.compile(r"unsupported|not support|unrecognized|not permitted|deprecated")


class HostedModel:
    def __init__(self, name: str, endpoint: Endpoint, settings: ModelSettings) -> None:
        self.name = f"{endpoint.provider}:{name}" if endpoint.provider in PROVIDERS else name
        self.settings = settings
        self.address = endpoint.address
        self._id, self._endpoint = name, endpoint
        self._http: httpx2.AsyncClient | None = None
        self._client: Client | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._dropped: set[str] = set()  # by the client or the server
        self._refused: set[str] = set()  # by the server, and so no longer sent
        self._renamed_limit = False
        self._listed = self._has_list_price()
        self.priced = self._listed or settings.price is not None

    async def __aenter__(self) -> Self:
        await self._endpoint.check_reachable()
        self._connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        http, self._http, self._client = self._http, None, None
        if http is not None:
            await http.aclose()

    async def complete(self, request: Request) -> Reply:
        choices = spread(request.choices, self._endpoint.most_choices)
        schema = _one_of(choices) if choices else request.schema
        pacer = pacer_for(asyncio.get_running_loop(), self.address, self._id)

        async def in_turn() -> ModelResponse:
            async with pacer.turn(self.settings.max_rate):
                return await self._attempt(request, schema)

        response = await with_retries(in_turn, self.settings.retries)
        dropped, said = sorted(self._dropped), (response.text or "").lower()
        if len(choices) < len(request.choices):
            dropped.append(f"choices beyond {len(choices)}")
        if choices and response.finish_reason != "length":
            held = any(f'"{choice.lower()}"' in said for choice in choices) or "\\u" in said
            dropped += [] if held else ["choices (the server did not hold the decoding)"]
        return self._without_key(wire.reply(response, self._cost(response), tuple(dropped)))

    def cost_of(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.settings.price is None and self._listed:
            used = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
            return self._list_price(used)
        return self.settings.cost(input_tokens, output_tokens)

    def _without_key(self, reply: Reply) -> Reply:
        """Some gateways answer a bad key with a reply that quotes it."""
        hide = partial(self._endpoint.redact, shortest=16)
        calls = tuple(ToolCall(*map(hide, astuple(call))) for call in reply.calls)
        clean = replace(reply, text=hide(reply.text), reasoning=hide(reply.reasoning), calls=calls)
        return reply if clean == reply else replace(clean, state=None)

    async def _attempt(self, request: Request, schema: Json | None) -> ModelResponse:
        client, settings = self._connect(), self._client_settings()
        history, parameters = wire.history(request.messages), wire.parameters(request.tools, schema)
        try:
            async with asyncio.timeout(self.settings.timeout):
                response = await model_request(
                    client,
                    history,
                    model_settings=settings,
                    model_request_parameters=parameters,
                    instrument=False,
                )
        except TimeoutError:
            report_wasted(None)
            raise TransientError(f"no reply in {self.settings.timeout:g} s") from None
        except Exception as error:  # a mangled body can raise anything from inside an SDK
            if was_too_large(error):
                report_wasted(None)
                raise ModelError(f"the answer is over {MAX_BODY_BYTES >> 20} MB") from None
            self._learn_from(error)
            if self._client_settings() != settings:
                return await self._attempt(request, schema)
            raise classify(error, self._endpoint) from None  # the cause may show the key
        if response.finish_reason in (None, "error") and not (response.text or response.tool_calls):
            if (used := response.usage).total_tokens:
                report_wasted(Usage(used.input_tokens, used.output_tokens, self._cost(response)))
            raise TransientError("the provider sent an error in place of a reply")
        return response

    def _connect(self) -> Client:
        # Connections belong to the event loop that opened them.
        if self._client is None or self._loop is not asyncio.get_running_loop():
            self._loop = asyncio.get_running_loop()
            # We record what was dropped, so the client need not warn of it on every run.
            warnings.filterwarnings("ignore", "Sampling parameters", module="pydantic_ai")
            # On aiohttp a call takes less CPU than on httpx's own transport.
            self._http = DefaultAioHttpClient(
                timeout=httpx2.Timeout(self.settings.timeout + 10, connect=30),
                limits=httpx2.Limits(max_connections=1 << 16),  # unset, it would be 100
                follow_redirects=False,
                event_hooks={
                    "request": [self._log_in, self._note_dropped],
                    "response": [limit_size],
                },
            )
            self._client = client_for(self._endpoint, self._id, self._http)
        return self._client

    def _client_settings(self) -> ClientSettings:
        ours, theirs = self.settings, ClientSettings()
        if ours.temperature is not None and "temperature" not in self._refused:
            theirs["temperature"] = ours.temperature
        if (effort := ours.reasoning_effort) and "reasoning_effort" not in self._refused:
            theirs["thinking"] = False if effort == "none" else effort
        if ours.max_tokens is not None and self._renamed_limit:
            theirs["extra_body"] = {"max_completion_tokens": ours.max_tokens}
        elif ours.max_tokens is not None:
            theirs["max_tokens"] = ours.max_tokens
        return theirs

    async def _log_in(self, sent: httpx2.Request) -> None:
        """Send this server's own credentials, and no others."""
        if self._endpoint.provider not in ("openai", "anthropic", "google"):
            # OpenAI's client also speaks to the other servers, and adds its account's headers.
            for name in ("OpenAI-Organization", "OpenAI-Project", *openai_headers()):
                sent.headers.pop(name, None)
            sent.headers["Authorization"] = f"Bearer {self._endpoint.key or NO_KEY}"
        # aiohttp refuses a login in the URL beside the key's header, so it takes that header.
        if login := self._endpoint.login:
            sent.url = sent.url.copy_with(userinfo=b"")
            sent.headers["Authorization"] = f"Basic {login}"

    async def _note_dropped(self, sent: httpx2.Request) -> None:
        """The client leaves out some settings without a word, so look at what really goes out."""
        for name, key in _SENT_AS.items():
            value, found = getattr(self.settings, name), key.search(sent.content)
            if value == "none":
                # To say nothing is fine, since it is how some are told not to think.
                if found and not _THINKING_OFF.search(sent.content):
                    self._dropped.add(name)
            elif value is not None and not found:
                self._dropped.add(name)

    def _learn_from(self, error: Exception) -> None:
        """Stop sending a setting that the server says it does not take."""
        said = str(error).lower()
        if not isinstance(error, ai.ModelRequestRejectedError) or not _UNSUPPORTED.search(said):
            return
        self._renamed_limit |= "max_completion_tokens" in said
        for name, words in _REFUSED_AS.items():
            if getattr(self.settings, name) is not None and re.search(words, said):
                self._refused.add(name)
        self._dropped |= self._refused

    def _has_list_price(self) -> bool:
        if self._endpoint.provider not in PROVIDERS or self._endpoint.provider == "ollama":
            return False
        try:
            self._list_price(genai_prices.Usage(input_tokens=1))
        except LookupError:
            return False
        return True

    def _list_price(self, usage: genai_prices.types.AbstractUsage) -> float:
        price = genai_prices.calc_price(usage, self._id, provider_id=self._endpoint.provider)
        return float(price.total_price)

    def _cost(self, response: ModelResponse) -> float | None:
        usage = response.usage
        if not usage.total_tokens:
            return None  # the server did not count
        if self.settings.price is None and self._listed:
            return self._list_price(usage)
        return self.settings.cost(usage.input_tokens, usage.output_tokens)


def _one_of(choices: tuple[str, ...]) -> Json:
    return {
        "type": "object",
        "properties": {"guess": {"type": "string", "enum": list(choices)}},
        "required": ["guess"],
        "additionalProperties": False,
    }
