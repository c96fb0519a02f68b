"""Hosted providers and the servers that people run themselves."""

import asyncio
from dataclasses import replace
from typing import Any, Self

from sixtries.game.tasks import spread
from sixtries.models.hosted.billing import Billing
from sixtries.models.hosted.call import Call
from sixtries.models.hosted.endpoints import Endpoint
from sixtries.models.hosted.negotiation import Negotiation
from sixtries.models.hosted.providers import COMPATIBLE
from sixtries.models.hosted.session import Session
from sixtries.models.protocol import (
    CallError,
    NoRoom,
    Reply,
    Request,
    Usage,
    guess_schema,
    rewritten,
)
from sixtries.models.retries import Notices, pacer_for, with_retries
from sixtries.models.settings import ModelInfo, ModelSettings
from sixtries.redaction import SURELY_A_KEY, redact


class HostedModel:
    def __init__(
        self, name: str, endpoint: Endpoint, settings: ModelSettings, **facts: Any
    ) -> None:
        """`facts` are further fields of its `ModelInfo`."""
        self.name = name if endpoint.prefix == COMPATIBLE else f"{endpoint.prefix}:{name}"
        self.settings, self.address = settings, endpoint.address
        self.id, self.endpoint, self._notices = name, endpoint, Notices(self.name)
        self._session: Session | None = None
        self._negotiation = Negotiation(settings)
        self.billing = billing = Billing(endpoint, name, settings)
        self.info = ModelInfo(
            name=self.name,
            settings=settings,
            address=endpoint.server,
            priced=billing.has_list_price or bool(settings.price),
            states_cost=endpoint.provider.states_cost,
            beyond_limit=0 if "non-reasoning" in name else endpoint.provider.beyond_limit,
            list_price=billing.most_cost if billing.has_list_price else None,
            retries=settings.retries,
            **facts,
        )

    async def __aenter__(self) -> Self:
        await self.endpoint.check_reachable()
        self._connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        session, self._session = self._session, None
        if session is not None:
            await session.close()

    async def complete(self, request: Request) -> Reply:
        choices = request.choices
        if most := self.endpoint.provider.most_choices:  # a router's branches are first and last
            choices = (*spread(choices[:-1], most - 1), *choices[-1:])
        schema = guess_schema(choices, request.schema) if choices else request.schema
        wasted: list[Usage | None] = []
        try:
            reply = await self._call(replace(request, schema=schema), wasted)
            if request.pictures:
                await self._check_sight(replace(request, schema=schema), reply.usage, wasted)
        except CallError as error:
            error.wasted = tuple(wasted)
            raise
        dropped, said = sorted(self._negotiation.dropped), reply.text.lower()
        if len(choices) < len(request.choices):
            dropped.append(f"choices beyond {len(choices)}")
        if choices and not reply.truncated:
            obeyed = any(f'"{choice.lower()}"' in said for choice in choices) or "\\u" in said
            dropped += [] if obeyed else ["choices (the server did not hold the decoding)"]
        served = reply.served_model and self.without_key(reply.served_model)
        reply = rewritten(reply, self.without_key)
        return replace(reply, dropped=tuple(dropped), wasted=tuple(wasted), served_model=served)

    def without_key(self, text: str) -> str:
        """Some gateways answer a bad key with a reply that quotes it. A short one may be a word."""
        quoted = [key for key in self.endpoint.keys if len(key) >= SURELY_A_KEY and key in text]
        return redact(text, quoted) if quoted else text

    async def _call(self, request: Request, wasted: list[Usage | None]) -> Reply:
        pacer = pacer_for(asyncio.get_running_loop(), self.address, self.id)
        call = Call(request, self.endpoint, self._negotiation, self.billing, wasted)

        async def in_turn() -> Reply:
            async with pacer.turn(self.settings.max_rate):
                return await call.attempt(self._connect())

        retries = self.settings.retries * request.retry
        return await with_retries(in_turn, retries, self._notices.tell)

    async def _check_sight(self, request: Request, used: Usage, wasted: list[Usage | None]) -> None:
        """The check's own calls are paid for, and so is a reply that it rules out."""

        async def ask(probe: Request) -> Reply:
            try:
                reply = await self._call(probe, wasted)
            except NoRoom:  # so short a reply cannot be asked for, and the check learns nothing
                return Reply()
            wasted.append(reply.usage)
            return reply

        try:
            await self._connect().check_sight(replace(request, choices=()), used.input_tokens, ask)
        except CallError:
            wasted.append(used)
            raise

    def _connect(self) -> Session:
        # Connections belong to the event loop that opened them.
        if self._session is None or self._session.loop is not asyncio.get_running_loop():
            self._session = Session(self.endpoint, self.id, self.settings.timeout)
        return self._session
