"""One game's proxy. Each call of the agent goes through the referee, as any player's does.

So it is counted, journalled, retried and held under the caps. The agent never sees a failure of
the provider: that ends the game as errored. It does see a refusal of its own request.
"""

from dataclasses import replace
from functools import partial

from sixtries.agents.call import JSON, AgentCall, Head
from sixtries.agents.formats.protocol import Question
from sixtries.agents.forwarding import Forwarder, NotSpoken
from sixtries.agents.translating import Translator
from sixtries.errors import warn
from sixtries.models.protocol import (
    CallError,
    ContextOverflowError,
    Declined,
    Model,
    ModelError,
    Relayed,
    Reply,
    Request,
    rewritten,
)
from sixtries.players.protocol import RefereedGame

MOST_DECLINED = 3  # calls in a row, after which the agent is taken to have no way round
NOTICEABLE_DELAY = 1.0  # seconds


class Proxy:
    def __init__(self, game: RefereedGame, name: str, forwarder: Forwarder | None) -> None:
        """`name` is that of the entry's model. With no `forwarder`, every call is translated."""
        self._game, self._forwarder, self._translator = game, forwarder, Translator(name)
        self._kept: dict[str, Request] = {}  # the turns up to each answer, by its id
        self._written = self._largest = 0  # tokens, of all its replies and of one call
        self._declined = 0
        # Why the agent's last call came to nothing. If it stops now, that is the cause.
        self.setback: CallError | None = None

    async def answer(self, call: AgentCall) -> None:
        if call.body.get("background"):
            call.refuse(400, "sixtries cannot meter a call in the background", "unsupported")
            return
        earlier = self._kept.get(str(call.body.get("previous_response_id")), Request(()))
        question = call.wire.read_request(call.body, earlier)
        try:
            reply = await self._game.model.complete(self._relayed(call, question))
        except Declined as declined:
            self._pass_on(call, declined)
            return
        turns = (*question.request.messages, replace(reply.as_message(), state=None))
        self._kept[call.answer_id] = Request(turns)
        self._written += reply.usage.output_tokens
        self._largest = max(self._largest, reply.usage.tokens)
        self._declined, self.setback = 0, None
        if call.abandoned and call.delay > NOTICEABLE_DELAY:
            cause = "the provider's failures, the rate or a cap"
            self.setback = ModelError(f"the agent gave up on a call that was held up by {cause}")
        call.release()

    def _relayed(self, call: AgentCall, question: Question) -> Relayed:
        """A server can hold earlier turns or reasoning, which count as read though not sent."""
        body, asked = call.body, question.request
        goes_on = body.get("previous_response_id") or body.get("conversation")
        replies = body.get("n")
        return Relayed(
            asked.messages,
            asked.tools,
            asked.schema,
            send=partial(self._send, call, question),
            most_read=len(call.raw) + (self._largest if goes_on else self._written),
            own_limit=call.own_limit,
            replies=replies if type(replies) is int and replies > 1 else 1,
        )

    async def _send(
        self, call: AgentCall, question: Question, model: Model, request: Relayed
    ) -> Reply:
        forwarder = self._forwarder
        if forwarder is None or forwarder.speaks.get(call.wire) is False:
            return await self._translator.send(model, call, question, request)
        try:
            reply = await forwarder.send(call, request.reply_limit)
        except NotSpoken:
            # If it is the model's name that the server does not know, this call will say so.
            reply = await self._translator.send(model, call, question, request)
            if call.wire not in forwarder.speaks:
                forwarder.speaks[call.wire] = False
                warn(
                    f"{forwarder.model.name}: the agent's calls in {call.wire.name} are translated"
                )
            return reply
        served = reply.served_model and forwarder.model.without_key(reply.served_model)
        return replace(rewritten(reply, forwarder.model.without_key), served_model=served)

    def _pass_on(self, call: AgentCall, declined: Declined) -> None:
        self._game.note(f"The agent's call was refused: {declined}")
        self._declined, self.setback = self._declined + 1, declined.cause
        if isinstance(self.setback, ContextOverflowError) and not self._kept:
            self.setback = self.setback.on_the_first_call()
        if self._declined >= MOST_DECLINED and isinstance(self.setback, ModelError):
            raise self.setback
        call.hold(Head(declined.status, JSON), declined.body)
        call.release()
