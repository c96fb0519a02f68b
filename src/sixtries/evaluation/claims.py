"""The most that a model call can use, which a spending cap must hold back before it is made.

A prompt has at most a token for each byte. A reply is bounded by its token limit, so under a cap
every call has one: the model's own `--max-tokens`, or else one that is chosen here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sixtries.models.encoding import picture_tokens, size_of
from sixtries.models.protocol import Relayed, Reply, Request, Usage
from sixtries.models.settings import ModelInfo, ModelSettings

FRAMING = 1000  # tokens that a provider may add, as for its instructions on tools
PICTURE_SURCHARGE = 2500  # tokens; some providers count any picture as a large one

# A reply that our limit cuts is paid for and asked again, so the limit stays well above them all.
HEADROOM = 4  # times an entry's longest reply so far
ROOMY_REPLY, ENOUGH_REPLY = 8192, 1024  # tokens; few models refuse a limit of the first
SHORTEST_LIMIT = 16  # OpenAI takes none below this

# For a model with no list price, until a bill has shown one: US dollars a million tokens.
DEAREST_PRICE = (150.0, 600.0)
WIDEST_PRICE_RATIO = 10  # of a token written to one read


@dataclass(frozen=True)
class Claim:
    """A call uses no more than `most` if it is sent with this `reply_limit`."""

    most: Usage
    reply_limit: int | None  # None leaves the reply to the model's own limit
    imposed: bool = True  # false if the limit only repeats one that the request has already

    def cut(self, reply: Reply) -> bool:
        """Whether this limit ended the reply. A lower one of the model's own is not our doing."""
        if self.reply_limit is None or not (self.imposed and reply.truncated):
            return False
        return reply.usage.output_tokens >= 0.9 * self.reply_limit


class Appetite:
    """What one entry's calls have shown of its replies' length and its price."""

    def __init__(self, model: ModelInfo) -> None:
        self.model = model
        self.longest = 0  # tokens in a reply
        self._longest_prompt = 0
        self.least_limit = 0  # under which its calls cannot be made
        self._billed: tuple[float, float] | None = None  # no bill has had a higher price
        self._has_price = model.usage(1, 1).cost is not None
        self._listed = lru_cache(maxsize=1024)(model.usage)  # a waiting call asks again and again

    def observe(self, usage: Usage) -> None:
        self.longest = max(self.longest, usage.output_tokens)
        self._longest_prompt = max(self._longest_prompt, usage.input_tokens)
        read, written = max(0, usage.input_tokens - usage.cached_tokens), usage.output_tokens
        stated = usage.billed or not self._has_price  # as a user's own model does
        if stated and usage.cost is not None and read + written > 0:
            # A bill is one sum. Each price is at its highest when the other is at its lowest.
            of_reading = 1e6 * usage.cost / (read + written)
            of_writing = 1e6 * usage.cost / (read / WIDEST_PRICE_RATIO + written)
            before = self._billed or (0.0, 0.0)
            self._billed = (max(before[0], of_reading), max(before[1], of_writing))
        self._listed.cache_clear()  # the answer may have named a dearer service tier

    def outgrew(self, claim: Claim) -> None:
        """A reply needed more than this claim's limit."""
        self.longest = max(self.longest, claim.reply_limit or 0)

    def needs(self, tokens: int) -> None:
        self.least_limit = max(self.least_limit, tokens)

    def at_most(self, read: int, written: int) -> Usage:
        """These tokens, at the highest price that they may have."""
        listed = self._listed(read, written)
        if self.model.states_cost and (self._billed or listed.cost is None):
            # A router can bill more than the list says, or serve a model that is on no list.
            price = self._billed or DEAREST_PRICE
        elif self._billed and listed.cost is None:
            # A user's own model may charge by the call, which no bound in bytes would suit.
            price, read = self._billed, min(read, 2 * self._longest_prompt)
        else:
            return listed
        billed = ModelSettings(price=price).cost(read, written)
        return replace(listed, cost=max(billed or 0.0, listed.cost or 0.0))


class Claims:
    """The claims with which one call could be made. They grow as its entry's replies do."""

    def __init__(self, appetite: Appetite, request: Request, written_before: int) -> None:
        """`written_before` counts the tokens of the game's earlier replies."""
        self._appetite, self._own_limit = appetite, _sure_limit(appetite.model)
        self._request, self._written_before = request, written_before

    @cached_property
    def _read(self) -> int:
        """The most tokens in the prompt. Most calls have no cap, and never ask."""
        request = self._request
        read = size_of(request) + FRAMING
        read += picture_tokens(request) + PICTURE_SURCHARGE * len(request.pictures)
        if any(message.state is not None for message in request.messages):
            read += self._written_before  # a provider can count reasoning that we do not hold
        return read

    def roomy(self) -> Claim:
        """The claim to make while money is plentiful."""
        return self._with_limit(max(ROOMY_REPLY, self._enough_tokens()))

    def enough(self) -> Claim:
        """The claim that is worth waiting for."""
        return self._with_limit(self._enough_tokens())

    def modest(self) -> Claim:
        """The claim that a game's last call should have room for."""
        longest = max(self._appetite.longest, SHORTEST_LIMIT)
        return self._with_limit(max(2 * longest, self._appetite.least_limit))

    def scant(self) -> Iterator[Claim]:
        """Ever smaller claims for the last of the money, while any reply so far would fit."""
        limit = self._enough_tokens() // 2
        too_low = max(self._appetite.longest, self._appetite.least_limit - 1, SHORTEST_LIMIT)
        while self._own_limit is None and limit > too_low:
            yield self._with_limit(limit)
            limit //= 2

    def uncapped(self) -> Claim:
        """The claim of a call that no cap limits. Without a limit of its own it is unknown."""
        return Claim(Usage(), None) if self._own_limit is None else self.enough()

    def _enough_tokens(self) -> int:
        return max(ENOUGH_REPLY, HEADROOM * self._appetite.longest, self._appetite.least_limit)

    def _with_limit(self, limit: int) -> Claim:
        written = (self._own_limit or limit) + self._appetite.model.beyond_limit
        most = self._appetite.at_most(self._read, written)
        return Claim(most, limit if self._own_limit is None else None)


class _RelayedClaims(Claims):
    """An outside agent's request may have a limit of its own, which stays if the money allows."""

    _request: Relayed

    def roomy(self) -> Claim:
        own = self._request.own_limit
        return super().roomy() if own is None else self._with_limit(own)

    def _with_limit(self, limit: int) -> Claim:
        request, appetite = self._request, self._appetite
        own = [each for each in (self._own_limit, request.own_limit) if each is not None]
        tokens = min([self._own_limit or limit, *own])
        written = request.replies * (tokens + appetite.model.beyond_limit)
        most = appetite.at_most(request.most_read + FRAMING, written)
        return Claim(most, tokens, imposed=tokens not in own)


def claims_for(appetite: Appetite, request: Request, written_before: int) -> Claims:
    kind = _RelayedClaims if isinstance(request, Relayed) else Claims
    return kind(appetite, request, written_before)


def _sure_limit(model: ModelInfo) -> int | None:
    """Its `--max-tokens`. A limit in the extra body may never reach the server, or be heeded."""
    own = model.settings.max_tokens if model.settings else None
    return own if own == model.reply_limit else None
