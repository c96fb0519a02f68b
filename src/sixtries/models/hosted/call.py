"""An attempt at a call, and what follows from its answer: a reply, another request, or an error."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from pydantic_ai.exceptions import ModelRequestRejectedError
from pydantic_ai.messages import ModelResponse

from sixtries.models.encoding import BYTES_A_TOKEN, size_of
from sixtries.models.hosted import failures, wire
from sixtries.models.hosted.answers import Body
from sixtries.models.hosted.billing import Billing
from sixtries.models.hosted.endings import failure_in
from sixtries.models.hosted.endpoints import Endpoint
from sixtries.models.hosted.exchange import Exchange
from sixtries.models.hosted.failures import Kind, LimitRefusal
from sixtries.models.hosted.negotiation import AskAgain, Negotiation, Offer
from sixtries.models.hosted.session import Session
from sixtries.models.protocol import (
    CallError,
    ModelError,
    NoRoom,
    Reply,
    Request,
    Usage,
    opens_with_user,
    without_system_role,
)
from sixtries.models.retries import TransientError
from sixtries.models.settings import NO_SYSTEM_ROLE
from sixtries.redaction import redact

_WAIT_FOR_A_USER = ("anthropic", "google", "mistral", "own")  # clients that will not speak first
LEAST_LIMIT = 256  # tokens; a request that is too large with so few is too large by its prompt
NO_ROOM_TO_REPLY = "the server's limit on one request leaves no room for the reply"


@dataclass
class Call:
    request: Request  # with any choices in its schema
    endpoint: Endpoint
    negotiation: Negotiation
    billing: Billing
    wasted: list[Usage | None]
    limit_was_lowered: bool = False  # to get under the server's limit on one request

    async def attempt(self, session: Session) -> Reply:
        """Ask, and ask again for as long as the server's refusals teach us a better request."""
        while True:
            with suppress(AskAgain):
                return await self._ask(session)

    async def _ask(self, session: Session) -> Reply:
        offer = self.negotiation.offer(self.request.reply_limit)
        timeout = self.negotiation.settings.timeout
        exchange = Exchange(self.endpoint.server, timeout)
        try:
            async with exchange.open():
                response = await session.ask(self._as_taken(offer), offer, exchange, self._waste)
        except TimeoutError:
            self.wasted.append(None)
            raise TransientError(f"no reply in {timeout:g} s", throttled=True) from None
        except CallError:
            raise
        except Exception as error:  # a mangled body can raise anything from inside an SDK
            if offer.withheld:
                raise offer.withheld from None
            if exchange.met_ollama:
                session.met_ollama()
                raise AskAgain from None
            return self._failed(error, offer, exchange)
        return self._answered(response, offer, exchange)

    def _as_taken(self, offer: Offer) -> Request:
        messages = self.request.messages
        if self.endpoint.provider.client in _WAIT_FOR_A_USER and not opens_with_user(messages):
            self.negotiation.dropped.add(NO_SYSTEM_ROLE)
        elif "system" not in offer.refused:
            return self.request
        return replace(self.request, messages=tuple(without_system_role(messages)))

    def _answered(self, response: ModelResponse, offer: Offer, exchange: Exchange) -> Reply:
        body = exchange.body()
        used = self.billing.usage(body, response)
        if not exchange.received:  # Bedrock's library has read the answer
            body.cut = "finish_reason" not in (response.provider_details or {})
        streamed = body.is_chat and exchange.document() is None
        if streamed and body.cut and body.signed_off:  # its streams may never give a reason
            self.negotiation.give_up("stream")
        if problem := failure_in(response, body):
            self._count(body, used)
            raise type(problem)(redact(str(problem), self.endpoint.keys)[:400])
        reply = wire.reply(response, body, used)
        if streamed and not used.tokens and offer.can_give_up("stream"):
            self.negotiation.give_up("stream")  # it may count the tokens of a whole answer
            self.wasted.append(self._estimate(reply.reasoning + reply.text))
            raise AskAgain if self.request.retry else NoRoom
        if reply.truncated and self.limit_was_lowered:
            self.wasted.append(used)
            raise ModelError(NO_ROOM_TO_REPLY)
        return reply

    def _failed(self, error: Exception, offer: Offer, exchange: Exchange) -> Reply:
        """Raises, unless the error stands for something that the model wrote."""
        body, rows = exchange.body(), failures.failures_like(error)
        used = self.billing.usage(body)
        if rows[0].kind is Kind.GARBLED:  # a reply with no call in it
            return self._garbled(error, offer, used if used.tokens and not body.cut else None)
        body.cut = body.cut or exchange.unanswered
        self._count(body, used)
        if exchange.refused:
            raise ModelError(exchange.refused) from None
        if offer.limit is not None:
            self._heed_limit(failures.limit_refusal(error), offer.limit)
        for row in takewhile(lambda row: row.kind is Kind.SETTING, rows):
            if self._can_give_up(row.detail, offer):
                self.negotiation.give_up(row.detail)
                raise AskAgain from None
        failure = next(row for row in rows if row.kind is not Kind.SETTING)
        unsent = not exchange.sent and isinstance(error, ModelRequestRejectedError)
        if unsent and failure.kind is Kind.PASSING:
            failure = failures.UNSENT
        raise failures.as_error(failure, error, self.endpoint) from None  # the cause may show a key

    def _garbled(self, error: Exception, offer: Offer, counted: Usage | None) -> Reply:
        """A call that our limit broke off is garbled too, and then the model is not to blame."""
        text = failures.garbled_text(error)
        used = counted or self._estimate(text)
        if (limit := offer.limit_sent) is not None:
            near_limit = 2 * used.output_tokens >= limit
            if near_limit or failures.names_the_limit(error):
                self.wasted.append(counted)
                raise NoRoom(2 * limit)
        return Reply(text, usage=used)

    def _can_give_up(self, name: str, offer: Offer) -> bool:
        """Only Azure is known to have the Responses API beside its Chat Completions."""
        return offer.can_give_up(name) and (name != "chat" or self.endpoint.prefix == "azure")

    def _heed_limit(self, refusal: LimitRefusal | None, limit: int) -> None:
        other = limit_after(refusal, limit)
        if other == limit:
            return
        if refusal is LimitRefusal.BEYOND_MODEL:
            self.negotiation.too_large = min(self.negotiation.too_large, limit)
        self.request = replace(self.request, reply_limit=other)
        self.limit_was_lowered |= other is not None
        raise AskAgain

    def _count(self, body: Body, used: Usage) -> None:
        """Note an answer that gave no reply."""
        if body.cut:
            self.wasted.append(None)
        elif used.tokens:
            self.wasted.append(used)

    def _waste(self, response: ModelResponse) -> None:
        self.wasted.append(self.billing.usage(Body(), response))

    def _estimate(self, written: str) -> Usage:
        """The usage of a reply for which the server counted nothing."""
        sizes = (size_of(self.request), len(written.encode(errors="replace")))
        read, wrote = (round(size / BYTES_A_TOKEN) for size in sizes)
        return self.billing.usage(Body({"input_tokens": read, "output_tokens": wrote}))


def limit_after(refusal: LimitRefusal | None, limit: int) -> int | None:
    """Return the reply limit to ask with next, which is the same if no other would help.

    One that is too large is not needed, since the server's own is lower.
    """
    if refusal is LimitRefusal.NO_ROOM_TO_THINK:
        raise NoRoom(2 * limit)
    if refusal is LimitRefusal.BEYOND_RATE:  # without a limit, the reply would be unbounded
        return limit // 2 if limit > LEAST_LIMIT else limit
    return limit if refusal is None else None
