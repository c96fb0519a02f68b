"""Hosted providers and OpenAI-compatible servers, through pydantic-ai."""

import asyncio
import warnings
from functools import partial
from typing import Self

import httpx2
from openai import DefaultAioHttpClient
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model as Client

from sixtries.limits import MAX_BODY_BYTES
from sixtries.models import answers, wire
from sixtries.models.billing import report_wasted
from sixtries.models.body_limit import limit_size, was_too_large
from sixtries.models.clients import NO_KEY, client_for
from sixtries.models.endpoints import PROVIDERS, Endpoint, openai_headers
from sixtries.models.failures import classify, failure_in
from sixtries.models.negotiation import Negotiation
from sixtries.models.pacing import pacer_for
from sixtries.models.prices import Price
from sixtries.models.protocol import Json, ModelError, Reply, Request, Usage, rewritten
from sixtries.models.retries import TransientError, with_retries
from sixtries.models.settings import ModelSettings
from sixtries.sampling import spread


class HostedModel:
    def __init__(self, name: str, endpoint: Endpoint, settings: ModelSettings) -> None:
        self.name = f"{endpoint.provider}:{name}" if endpoint.provider in PROVIDERS else name
        self.settings = settings
        self.address = endpoint.address
        self._id, self._endpoint = name, endpoint
        self._http: httpx2.AsyncClient | None = None
        self._client: Client | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._negotiation = Negotiation(settings)
        self._price = Price(endpoint.provider, name, settings)
        self.priced, self.cost_of = self._price.known, self._price.of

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
        dropped, said = sorted(self._negotiation.dropped), (response.text or "").lower()
        if len(choices) < len(request.choices):
            dropped.append(f"choices beyond {len(choices)}")
        if choices and response.finish_reason != "length":
            held = any(f'"{choice.lower()}"' in said for choice in choices) or "\\u" in said
            dropped += [] if held else ["choices (the server did not hold the decoding)"]
        return self._without_key(wire.reply(response, self._cost(response), tuple(dropped)))

    def _without_key(self, reply: Reply) -> Reply:
        """Some gateways answer a bad key with a reply that quotes it."""
        return rewritten(reply, partial(self._endpoint.redact, shortest=16))

    async def _attempt(self, request: Request, schema: Json | None) -> ModelResponse:
        client, settings = self._connect(), self._negotiation.offer()
        history, parameters = wire.history(request.messages), wire.parameters(request.tools, schema)
        answered = answers.watch()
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
            for tokens in map(answers.tokens_in, answered):
                if tokens != (0, 0):
                    report_wasted(tokens and Usage(*tokens, self.cost_of(*tokens)))
            self._negotiation.learn_from(error)
            if self._negotiation.offer() != settings:
                return await self._attempt(request, schema)
            raise classify(error, self._endpoint) from None  # the cause may show the key
        if failure := failure_in(response):
            if (used := response.usage).total_tokens:
                report_wasted(Usage(used.input_tokens, used.output_tokens, self._cost(response)))
            raise failure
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
                    "request": [self._log_in, self._negotiation.note_dropped],
                    "response": [limit_size, answers.keep],
                },
            )
            self._client = client_for(self._endpoint, self._id, self._http)
        return self._client

    async def _log_in(self, sent: httpx2.Request) -> None:
        """Send this server's own credentials, and no others."""
        if self._endpoint.provider not in ("openai", "anthropic", "google"):
            # OpenAI's client also speaks to the other servers, and adds its account's headers.
            for name in ("OpenAI-Organization", "OpenAI-Project", *openai_headers()):
                sent.headers.pop(name, None)
            sent.headers["Authorization"] = f"Bearer {self._endpoint.key or NO_KEY}"
        if query := self._endpoint.query:  # a client would add its path after it
            sent.url = sent.url.copy_merge_params(query)
        # aiohttp refuses a login in the URL beside the key's header, so it takes that header.
        if login := self._endpoint.login:
            sent.url = sent.url.copy_with(userinfo=b"")
            sent.headers["Authorization"] = f"Basic {login}"

    def _cost(self, response: ModelResponse) -> float | None:
        """None if the server counted no tokens."""
        return self._price.of_usage(response.usage) if response.usage.total_tokens else None


def _one_of(choices: tuple[str, ...]) -> Json:
    return {
        "type": "object",
        "properties": {"guess": {"type": "string", "enum": list(choices)}},
        "required": ["guess"],
        "additionalProperties": False,
    }
