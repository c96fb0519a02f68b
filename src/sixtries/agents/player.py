"""Outside agents as players: a process for each game, at a seat of the run's server."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sixtries.agents.command import Command
from sixtries.agents.forwarding import Forwarder
from sixtries.agents.process import AgentProcess
from sixtries.agents.proxy import Proxy
from sixtries.agents.seat import Seat
from sixtries.agents.server import AgentServer
from sixtries.agents.variables import inherited, pointing_at
from sixtries.game.endings import Limits
from sixtries.models.hosted.model import HostedModel
from sixtries.models.protocol import Model
from sixtries.models.settings import ModelInfo
from sixtries.players.presets import ModelPlayer
from sixtries.players.protocol import RefereedGame


class Venue:
    """What the outside agents of one run share."""

    def __init__(self, models: Sequence[Model], run: Path, limits: Limits, timeout: float) -> None:
        """`timeout` is the silence that is allowed an agent whose model has none of its own."""
        hosted = [model for model in models if isinstance(model, HostedModel)]
        self.forwarders = {
            id(each): Forwarder(each) for each in hosted if Forwarder.can_reach(each)
        }
        self.keys = {key for model in hosted for key in model.endpoint.keys}
        self.server, self.processes = AgentServer(), set[AgentProcess]()
        self.run, self.limits, self.timeout = run, limits, timeout

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """No agent's process outlives the block, even if its game was cancelled."""
        async with AsyncExitStack() as stack:
            for forwarder in self.forwarders.values():
                stack.push_async_callback(forwarder.http.aclose)
            await stack.enter_async_context(self.server.serving())
            try:
                yield
            finally:
                await asyncio.gather(*(process.gone.wait() for process in self.processes))


@dataclass(frozen=True)
class OutsidePlayer:
    venue: Venue
    command: Command
    level: ModelPlayer  # whose prompt and tools it gets
    model: Model | None

    @cached_property
    def _inherited(self) -> dict[str, str]:
        return inherited(self.command.variables, self.venue.keys, self.venue.run)

    async def play(self, game: RefereedGame) -> None:
        venue, info = self.venue, ModelInfo.of(self.model)
        name = self.model.id if isinstance(self.model, HostedModel) else info.name
        name = "none" if self.model is None else name.removeprefix("hf:")
        proxy = Proxy(game, name, venue.forwarders.get(id(self.model)))
        seat = Seat(game, self.level, proxy, venue.limits.steps(game.rules))
        task = await seat.open()
        with venue.server.admitting(seat) as token:
            variables = self._inherited | pointing_at(venue.server.origin, token, name)
            process = await AgentProcess.start(self.command.arguments, variables, task)
            venue.processes.add(process)
            try:
                timeout = info.settings.timeout if info.settings else venue.timeout
                await seat.watch(process, timeout, token)
            finally:
                process.stop()
                if process.gone.is_set():
                    venue.processes.remove(process)
