"""One game's proxy. Each call of the agent goes through the referee, as any player's does.

So it is counted, journalled, retried and held under the caps. The agent never sees a failure of
the provider: that ends the game as errored. It does see a refusal of its own request.
"""

import re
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
GAVE_UP = (
    "the agent gave up on a call that was held up by the provider's failures, the rate or a cap"
)
_BAD_REQUEST = (400, 422)
_FILTER = re.compile(r"(?i)filter|policy|flagged|moderat|safety|guardrail")


class Proxy:
    def __init__(self, game: RefereedGame, name: str, forwarder: Forwarder | None) -> None:
        """`name` is that of the entry's model. With no `forwarder`, every call is translated."""
        self._game, self._forwarder, self._translator = game, forwarder, Translator(name)
        self._kept: dict[str, Request] = {}  # the turns up to each answer, by its id
        self._written = self._largest = 0  # tokens, of all its replies and of one call
        self._answered = self._declined = 0  # calls; the latter in a row
        # Why the agent's last call came to nothing. If it stops now, that is the cause.
        self.setback: CallError | None = None

    async def answer(self, call: AgentCall) -> None:
        if call.body.get("background"):
            call.refuse(400, "sixtries cannot meter a call in the background", "unsupported")
            return
        earlier = self._kept.get(str(call.body.get("previous_response_id") or ""), Request(()))
        question = call.wire.read_request(call.body, earlier)
        try:
            reply = await self._game.model.complete(self._relayed(call, question))
        except Declined as declined:
            self._pass_on(call, declined)
            return
        turns = (*question.request.messages, replace(reply.as_message(), state=None))
        if call.answer_id:
            self._kept[call.answer_id] = Request(turns)
        self._answered += 1
        self._written += reply.usage.output_tokens
        self._largest = max(self._largest, reply.usage.tokens)
        self._declined, self.setback = 0, None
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
        """Make one attempt, unless nobody waits for it any more."""
        if call.abandoned and call.held_up:
            raise ModelError(GAVE_UP)
        try:
            return await self._attempt(call, question, model, request)
        except ModelError:
            call.troubled = True
            raise

    async def _attempt(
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
        self._declined, self.setback = self._declined + 1, self._blame(declined)
        if call.opened:  # as a success, so the agent can no longer be told
            raise ModelError(str(declined))
        if self._declined >= MOST_DECLINED and isinstance(self.setback, ModelError):
            raise self.setback
        call.hold(Head(declined.status, JSON), declined.body)
        call.release()

    def _blame(self, declined: Declined) -> CallError | None:
        """Return the cause to name if the agent stops now, or None if that is its own failure.

        Before any call has been answered, it is the setting up that is wrong. After that a bad
        request is the agent's, or a scaffold that breaks in long games would lose only those.
        """
        cause = declined.cause
        if isinstance(cause, ContextOverflowError):
            return cause if self._answered else cause.on_the_first_call()
        is_own = declined.status in _BAD_REQUEST and not _FILTER.search(str(cause))
        return None if is_own and self._answered else cause
