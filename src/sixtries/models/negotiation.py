"""Which of our settings a hosted model takes, learned from what goes out and what is refused."""

import re

import httpx2
from pydantic_ai import exceptions as ai
from pydantic_ai.settings import ModelSettings as ClientSettings

from sixtries.models.settings import ModelSettings

# How each setting shows in a request's body, on any provider, and in a refusal of it.
_SENT_AS = {
    "temperature": re.compile(rb'"temperature":'),
    "reasoning_effort": re.compile(rb'"(reasoning(_effort)?|thinking(Config)?)":'),
}
_THINKING_OFF = re.compile(rb'": ?"(none|disabled)"|"enabled": ?false|[bB]udget": ?0\b')
_LEVEL = re.compile(rb'"(?:(?:reasoning_)?effort|thinking_?[lL]evel)": ?"(\w+)"')
_BUDGET = re.compile(rb'"(?:budget_tokens|thinking_?[bB]udget)": ?(\d+)')
_REFUSED_AS = {"temperature": "temperature", "reasoning_effort": "reasoning.effort|thinking"}
_UNSUPPORTED = re.compile(r"unsupported|not support|unrecognized|not permitted|deprecated")


class Negotiation:
    def __init__(self, settings: ModelSettings) -> None:
        self.dropped: set[str] = set()  # by the client or the server
        self._settings = settings
        self._refused: set[str] = set()  # by the server, and so no longer sent
        self._renamed_limit = False

    def offer(self) -> ClientSettings:
        """The settings to send next."""
        ours, theirs = self._settings, ClientSettings()
        if ours.temperature is not None and "temperature" not in self._refused:
            theirs["temperature"] = ours.temperature
        if (effort := ours.reasoning_effort) and "reasoning_effort" not in self._refused:
            theirs["thinking"] = False if effort == "none" else effort
        if ours.max_tokens is not None and self._renamed_limit:
            theirs["extra_body"] = {"max_completion_tokens": ours.max_tokens}
        elif ours.max_tokens is not None:
            theirs["max_tokens"] = ours.max_tokens
        return theirs

    async def note_dropped(self, sent: httpx2.Request) -> None:
        """The client drops or changes some settings without a word, so look at what goes out."""
        for name, key in _SENT_AS.items():
            value, found = getattr(self._settings, name), key.search(sent.content)
            if value == "none":
                # To say nothing is fine, since it is how some are told not to think.
                if found and not _THINKING_OFF.search(sent.content):
                    self.dropped.add(name)
            elif value is not None and not found:
                self.dropped.add(name)
        if (effort := self._settings.reasoning_effort) not in (None, "none"):
            level, budget = _LEVEL.search(sent.content), _BUDGET.search(sent.content)
            if level and (other := level[1].decode().lower()) != effort:
                self.dropped.add(f"reasoning_effort {effort} (sent as {other})")
            elif budget and not level:  # which a low limit on the reply cuts down
                self.dropped.add(f"reasoning_effort {effort} (sent as {int(budget[1]):,} tokens)")

    def learn_from(self, error: Exception) -> None:
        """Stop sending a setting that the server says it does not take."""
        said = str(error).lower()
        if not isinstance(error, ai.ModelRequestRejectedError) or not _UNSUPPORTED.search(said):
            return
        self._renamed_limit |= "max_completion_tokens" in said
        for name, words in _REFUSED_AS.items():
            if getattr(self._settings, name) is not None and re.search(words, said):
                self._refused.add(name)
        self.dropped |= self._refused
