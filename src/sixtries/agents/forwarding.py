"""An agent's call passed on to the entry's server, and what the answer says of its usage."""

import asyncio
from collections import defaultdict
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import httpx2
from pydantic_ai.messages import ModelResponse

from sixtries.agents.amending import Amended
from sixtries.agents.call import EVENTS, JSON, AgentCall, Head
from sixtries.agents.formats import MESSAGES
from sixtries.agents.formats.protocol import WireFormat
from sixtries.agents.streaming import Stream, error_in
from sixtries.models.encoding import encode
from sixtries.models.hosted import failures
from sixtries.models.hosted.answers import Body, document_in, part_of, read_events
from sixtries.models.hosted.call import NO_ROOM_TO_REPLY, limit_after
from sixtries.models.hosted.connection import Connection
from sixtries.models.hosted.endings import interruption
from sixtries.models.hosted.exchange import Exchange
from sixtries.models.hosted.failures import Kind, LimitRefusal
from sixtries.models.hosted.model import HostedModel
from sixtries.models.hosted.negotiation import AskAgain
from sixtries.models.protocol import CallError, Declined, ModelError, Reply, Usage
from sixtries.models.retries import TransientError, pacer_for
from sixtries.redaction import SHORTEST_KEY, SURELY_A_KEY

GATHERING = 0.05  # seconds between reads of a stream, so that its tokens are handled in batches


class NotSpoken(Exception):
    """The server does not take requests in this format."""


class Forwarder:
    """The way to one hosted model's server, for all the games of a run."""

    def __init__(self, model: HostedModel) -> None:
        self.model = model
        self.http = Connection(model.endpoint, model.settings.timeout)
        self.refused = defaultdict[WireFormat, set[str]](set)  # of the fields that we add
        self.speaks: dict[WireFormat, bool] = {}  # as far as its answers have shown

    @staticmethod
    def can_reach(model: HostedModel) -> bool:
        """Ollama's compatible API cuts long prompts unseen, and the others have their own APIs."""
        endpoint = model.endpoint
        return endpoint.prefix != "ollama" and endpoint.provider.client not in ("google", "own")

    async def send(self, call: AgentCall, cap_limit: int | None) -> Reply:
        """Make one attempt. The answer is left with the call."""
        pacer = pacer_for(asyncio.get_running_loop(), self.model.address, self.model.id)
        attempt = _Attempt(self, call, cap_limit)
        try:
            async with pacer.turn(self.model.settings.max_rate):
                reply = await attempt.run()
        except CallError as error:
            if call.begun and isinstance(error, TransientError):  # the agent has had a part of it
                error = ModelError(str(error))
            error.wasted = tuple(attempt.wasted)
            raise error from None
        self.speaks[call.wire] = True
        # Only now is it clear that the server refused these, and not something else in the request.
        self.refused[call.wire] |= attempt.refused
        return reply

    def request(self, call: AgentCall, body: dict[str, Any]) -> httpx2.Request:
        endpoint = self.model.endpoint
        headers = {**call.headers, **endpoint.account_headers, "Content-Type": JSON}
        if endpoint.key and call.wire is MESSAGES:
            headers["x-api-key"] = endpoint.key
        if endpoint.key and not (call.wire is MESSAGES and endpoint.prefix == "anthropic"):
            headers["Authorization"] = f"Bearer {endpoint.key}"
        content = call.raw if body == call.body else encode(body)
        url = f"{endpoint.versioned_base}/{call.wire.path}"
        return self.http.build_request("POST", url, headers=headers, content=content)

    def without_keys(self, answer: bytes, shortest: int = SURELY_A_KEY) -> bytes:
        """Some gateways quote the key that they were sent."""
        for key in self.model.endpoint.keys:
            if len(key) >= shortest:
                answer = answer.replace(key.encode(), b"***")
        return answer


@dataclass
class _Attempt:
    to: Forwarder
    call: AgentCall
    cap_limit: int | None
    lowered: bool = False  # the limit, to get under the server's limit on one request
    refused: set[str] = field(default_factory=set)
    wasted: list[Usage | None] = field(default_factory=list)

    async def run(self) -> Reply:
        """Ask again for as long as the server refuses something that we have added."""
        while True:
            refused = self.refused | self.to.refused[self.call.wire]
            with suppress(AskAgain):
                return await self._ask(Amended(self.call, self.to.model, self.cap_limit, refused))

    async def _ask(self, sent: Amended) -> Reply:
        call, model = self.call, self.to.model
        exchange = Exchange(model.endpoint.server, model.settings.timeout)
        exchange.joins = False
        # A reply that a cap's limit cuts is asked for again, so none of it may go out early.
        stream = Stream(None if sent.imposed else self._pass_on, "stream" in sent.added)
        call.leave()
        try:
            async with exchange.open():
                request = self.to.request(call, sent.body)
                async with aclosing(await self.to.http.send(request, stream=True)) as answer:
                    kind = answer.headers.get("Content-Type", JSON)
                    if answer.is_success and kind.startswith(EVENTS):
                        async for chunk in answer.aiter_bytes():
                            stream.take(chunk)
                            if sent.imposed and not stream.ended:
                                call.keep_alive()
                            await asyncio.sleep(0 if stream.ended else GATHERING)
                        return self._streamed(sent, stream)
                    raw = await answer.aread()
        except TimeoutError:
            self.wasted.append(None)
            timeout = model.settings.timeout
            raise TransientError(f"no reply in {timeout:g} s", throttled=True) from None
        except (AskAgain, CallError, NotSpoken):
            raise
        except Exception as error:  # each layer under the client has errors of its own
            raise self._broken(error, exchange) from None
        if answer.is_success:
            return self._whole(sent, raw, kind)
        if exchange.unanswered:
            self.wasted.append(None)
        if answer.status_code in failures.NO_SUCH_PATH and not self.to.speaks.get(call.wire):
            raise NotSpoken
        raise self._refusal(sent, answer.status_code, raw, answer.headers)

    def _pass_on(self, events: bytes) -> None:
        self.call.send_now(self.to.without_keys(events))

    def _streamed(self, sent: Amended, stream: Stream) -> Reply:
        rest = stream.rest()
        body = read_events(stream.events)
        body.cut = body.cut or not stream.events
        reply = self._counted(sent, self.call.wire.read_events(stream.events), stream.events, body)
        self.call.hold(Head(200, EVENTS), self.to.without_keys(rest))
        return reply

    def _whole(self, sent: Amended, raw: bytes, kind: str) -> Reply:
        document = document_in(raw)
        if not document:
            raise TransientError("the server's answer is no JSON")
        body = replace(read_events([document]), cut=False)
        reply = self._counted(sent, self.call.wire.read_answer(document), [document], body)
        self.call.hold(Head(200, kind), self.to.without_keys(raw))
        return reply

    def _counted(
        self, sent: Amended, reply: Reply, events: list[dict[str, Any]], body: Body
    ) -> Reply:
        """Return the reply with its usage, or raise if the answer is no whole reply."""
        counts = self.call.wire.read_usage(body.usage)
        used = self.to.model.billing.usage(body, ModelResponse([], usage=counts))
        last = events[-1].get("response", events[-1]) if events else {}
        reason = body.finish_reason or part_of(last, "incomplete_details", "reason") or ""
        error = next(filter(None, map(error_in, events)), None)
        problem = interruption(str(reason), body, filtered=False, broken=False)
        # llama.cpp's Responses do not say that a limit ended them.
        truncated = reply.truncated or (sent.limit is not None and used.output_tokens >= sent.limit)
        if truncated and self.lowered:
            problem = ModelError(NO_ROOM_TO_REPLY)
        if error or problem:
            if body.cut or used.tokens:
                self.wasted.append(None if body.cut else used)
            raise problem if problem and not error else self._refusal(sent, 200, encode(error))
        ids = (part_of(event, "response", "id") or event.get("id") for event in events)
        self.call.answer_id = str(next(filter(None, ids), ""))
        return replace(reply, usage=used, truncated=truncated, dropped=tuple(sent.dropped))

    def _broken(self, error: Exception, exchange: Exchange) -> Exception:
        """Say what it means that the answer broke off."""
        if exchange.met_ollama and not self.call.begun:
            return NotSpoken()
        if exchange.unanswered or exchange.accepted:
            self.wasted.append(None)
        if exchange.refused:
            return ModelError(exchange.refused)
        return failures.as_error(failures.FAILURES[-1], error, self.to.model.endpoint)

    def _refusal(
        self, sent: Amended, status: int, raw: bytes, headers: httpx2.Headers | None = None
    ) -> CallError:
        """Tell whose failure an error is. What the agent's request may have caused goes to it."""
        model, can_ask_again = self.to.model, not self.call.begun
        error = failures.http_error(status, model.id, raw, headers or httpx2.Headers())
        rows = failures.failures_like(error)
        if can_ask_again and sent.imposed and sent.limit:
            self._heed_limit(failures.limit_refusal(error), sent.limit)
        for row in takewhile(lambda row: row.kind is Kind.SETTING, rows):
            if can_ask_again and row.detail == "chat":
                raise NotSpoken
            if can_ask_again and row.detail in sent.added:
                self.refused.add(row.detail)
                raise AskAgain
        row = next(row for row in rows if row.kind is not Kind.SETTING)
        # Another request may do better. So may one after a 404, as the model has answered before.
        if row.kind is Kind.FINAL and (status == 404 or not row.of_any_request):
            row = row._replace(kind=Kind.REFUSED)
        cause = failures.as_error(row, error, model.endpoint)
        if row.kind in (Kind.PASSING, Kind.FINAL) or not can_ask_again:
            return cause
        if row.kind is Kind.GARBLED:
            cause = CallError(str(cause))  # neither the server's failure nor a full context
        return Declined(max(status, 400), self.to.without_keys(raw, SHORTEST_KEY), cause)

    def _heed_limit(self, refusal: LimitRefusal | None, limit: int) -> None:
        other = limit_after(refusal, limit)
        if other != limit:
            self.cap_limit = other
            self.lowered |= other is not None
            raise AskAgain
