"""An agent's call answered by a model that has no server for its format, as one in process."""

import secrets
from dataclasses import replace

from sixtries.agents.amending import other_model
from sixtries.agents.call import EVENTS, JSON, AgentCall, Head
from sixtries.agents.formats.protocol import Question
from sixtries.models.encoding import encode, mended
from sixtries.models.protocol import (
    UNNAMED,
    ContextOverflowError,
    Declined,
    Message,
    Model,
    ModelError,
    NoRoom,
    Relayed,
    Reply,
    Request,
)


class Translator:
    """It serves one game. No format carries another provider's state, so it keeps that."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._turns: dict[object, Message] = {}
        self._ids: set[str] = set()  # of the tool calls so far

    async def send(
        self, model: Model, call: AgentCall, question: Question, request: Relayed
    ) -> Reply:
        """Make one attempt. The answer is left with the call."""
        messages = tuple(self._turns.get(_key(turn), turn) for turn in request.messages)
        limit = request.reply_limit or request.own_limit
        plain = Request(messages, request.tools, request.schema, (), request.seed, request.step)
        call.leave()
        call.troubled |= bool(call.body.get("stream"))
        try:
            reply = await model.complete(replace(plain, retry=request.retry, reply_limit=limit))
        except ContextOverflowError as error:
            said = f"the prompt is too long, and exceeds the maximum context length: {error}"
            body = encode(call.wire.write_error(said, "context_length_exceeded"))
            declined = Declined(400, body, error)
            declined.wasted = error.wasted
            raise declined from None
        except NoRoom as lack:
            if request.own_limit is None or lack.tokens <= request.own_limit:
                raise
            raise ModelError("the agent's limit on a reply leaves no room to think") from None
        lost = [f"the agent's {name}" for name in question.unread] + other_model(call, self._name)
        reply = _until_stop(_without_unread_calls(mended(reply)), question)
        return self._written(call, replace(reply, dropped=(*reply.dropped, *lost)))

    def _written(self, call: AgentCall, reply: Reply) -> Reply:
        """Answer the call, and return the reply as the agent will send it back."""
        call.answer_id = secrets.token_hex(12)
        # Some servers number the calls of each reply anew, which some frameworks refuse.
        if reply.state is None and any(each.id in self._ids for each in reply.calls):
            reply = replace(reply, calls=tuple(replace(each, id="") for each in reply.calls))
        self._ids.update(each.id for each in reply.calls)
        document = call.wire.write_answer(reply, self._name, call.answer_id)
        if call.body.get("stream"):
            stream = call.wire.write_stream(reply, self._name, call.answer_id, call.body)
            call.hold(Head(200, EVENTS), stream)
        else:
            call.hold(Head(200, JSON), encode(document))
        reply = replace(reply, calls=call.wire.read_answer(document).calls)
        if reply.state is not None:
            self._turns[_key(reply.as_message())] = reply.as_message()
        return reply


def _key(turn: Message) -> object:
    """An agent may respace a turn's text and arguments before it sends them back."""
    return turn.role, turn.text.strip(), tuple((call.id, call.name) for call in turn.calls)


def _without_unread_calls(reply: Reply) -> Reply:
    """Give a call that could not be read as the text that it is, as a server would."""
    unread = [call.arguments for call in reply.calls if call.name == UNNAMED]
    if not unread:
        return reply
    calls = tuple(call for call in reply.calls if call.name != UNNAMED)
    return replace(reply, text="\n".join([reply.text, *unread]).strip(), calls=calls)


def _until_stop(reply: Reply, question: Question) -> Reply:
    ends = [reply.text.index(stop) for stop in question.stop if stop in reply.text]
    if not ends:
        return reply
    return replace(reply, text=reply.text[: min(ends)], truncated=False, state=None)
