"""The few changes that an agent's request may need before it goes to the entry's server.

It must name the entry's model, carry the settings that the user gave that model, keep within a
spending cap, and be answered with its usage. A request that does so already is not touched.
"""

from collections.abc import Set
from typing import Any

from sixtries.agents.call import AgentCall
from sixtries.agents.formats import CHAT, MESSAGES
from sixtries.models.hosted.answers import part_of
from sixtries.models.hosted.library import merge
from sixtries.models.hosted.model import HostedModel
from sixtries.models.hosted.negotiation import ROOM_TO_ANSWER
from sixtries.models.protocol import NoRoom

MOST_SHOWN = 60  # characters of a name that the agent chose


class Amended:
    """The request of one attempt. `refused` names what the server would not take of us before."""

    def __init__(
        self, call: AgentCall, model: HostedModel, cap_limit: int | None, refused: Set[str]
    ) -> None:
        self._wire, self._refused = call.wire, refused
        self.body: dict[str, Any] = {**call.body, "model": model.id}
        self.added: set[str] = set()  # by the names that `failures` gives to refused settings
        self.dropped = other_model(call, model.id)
        if self.body.pop("models", None):  # OpenRouter would fall back on them
            self.dropped.append("the agent's other models")
        self._set_sampling(model)
        merge(self.body, model.settings.extra_body or {})
        limits = [each for each in (model.info.reply_limit, cap_limit) if each is not None]
        own = [each for each in (model.info.reply_limit, call.own_limit) if each is not None]
        self.limit = min([*limits, *own]) if limits else None
        self.imposed = self.limit is not None and self.limit not in own  # by a cap
        if self.limit is not None:
            self._set_limit(self.limit, model)
        budget = part_of(self.body, "thinking", "budget_tokens")
        if self.imposed and isinstance(budget, int) and budget >= (self.limit or 0):
            raise NoRoom(budget + ROOM_TO_ANSWER)
        self._ask_for_usage()

    def _set_sampling(self, model: HostedModel) -> None:
        for name in ("temperature", "top_p", "reasoning_effort"):
            value = getattr(model.settings, name)
            if value is None:
                continue
            # How Claude is told an effort differs from model to model.
            if name in self._refused or (name == "reasoning_effort" and self._wire is MESSAGES):
                self.dropped.append(name)
                continue
            self.added.add(name)
            if name == "reasoning_effort" and self._wire is not CHAT:
                merge(self.body, {"reasoning": {"effort": value}})
            else:
                self.body[name] = value

    def _set_limit(self, limit: int, model: HostedModel) -> None:
        """Put it into each field that the request has for it, and one that the server heeds."""
        given = [name for name in self._wire.limit_fields if self.body.get(name) is not None]
        self.body |= dict.fromkeys(given, limit)
        # OpenAI refuses the older name for a model that reasons, and others ignore the newer.
        is_openai = model.endpoint.prefix.startswith(("openai", "azure"))
        if self._wire is CHAT and not (is_openai or "max_tokens" in (*given, *self._refused)):
            self.body["max_tokens"] = limit
            self.added.add("max_tokens")
        elif not given:
            self.body[self._wire.limit_fields[0]] = limit

    def _ask_for_usage(self) -> None:
        """A streamed chat completion tells its usage only on request."""
        if self._wire is not CHAT or not self.body.get("stream") or "stream" in self._refused:
            return
        if not part_of(self.body, "stream_options", "include_usage"):
            merge(self.body, {"stream_options": {"include_usage": True}})
            self.added.add("stream")


def other_model(call: AgentCall, name: str) -> list[str]:
    """Name, for the results, the model that the agent asked for in place of the entry's."""
    asked = call.body.get("model")
    if not asked or asked == name:
        return []
    return [f"the agent's own choice of a model ({str(asked)[:MOST_SHOWN]})"]
