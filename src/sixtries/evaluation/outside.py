"""Outside agents among a run's entries."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from msgspec import structs

from sixtries.agents.command import Command
from sixtries.environment.player import ADAPTERS
from sixtries.errors import InputError, needs_extra
from sixtries.evaluation.entries import Entry, info_of
from sixtries.evaluation.plan import Plan
from sixtries.game.notation import FeedbackFormat
from sixtries.game.tasks import Task
from sixtries.models.protocol import Model
from sixtries.players.baselines import BASELINES
from sixtries.players.presets import PRESETS, ModelPlayer
from sixtries.players.settings import Assist
from sixtries.records.entries import Outside

# These change what an agent reads. How it calls and what it remembers are its own affair.
AGENT_OPTIONS = (
    "toolset", "feedback", "assist", "prompt", "verbatim", "prompt_version", "shots", "strategy",
    "board_summary", "tools",
)  # fmt: skip
_TAKEN = (*BASELINES, "human", "mcp", *PRESETS, *ADAPTERS)


@dataclass(frozen=True)
class OutsideAgent:
    """A command, with the settings of the level whose prompt and tools it gets."""

    command: Command
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class AgentEntry(Entry):
    """Its `player` is that level, which stands in for it in a dry run. `seated` replaces it."""

    player: ModelPlayer
    command: Command


def agent_grid(given: Sequence[str], grid: Mapping[str, Sequence[Any]]) -> list[OutsideAgent]:
    """Return each `NAME=COMMAND` under every combination of the settings that agents have."""
    commands = [Command.read(str(each), Path()) for each in dict.fromkeys(given)]
    names = [command.name for command in commands]
    for command in commands:
        if command.name in _TAKEN or names.count(command.name) > 1:
            raise InputError(f"there is another player called {command.name}: rename the agent")
        command.check_program()
    axes = {axis: values for axis, values in grid.items() if axis in AGENT_OPTIONS}
    if given and FeedbackFormat.IMAGE in axes.get("feedback", ()):
        raise InputError("an outside agent reads its task as text: drop --feedback image")
    if given and Assist.CHOICES in axes.get("assist", ()):
        raise InputError("an outside agent's decoding cannot be held: use --assist candidates")
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return [OutsideAgent(command, point) for command in commands for point in points]


def agent_entries(
    agents: Sequence[OutsideAgent],
    models: Sequence[Model],
    tasks: Sequence[Task],
    seed: int,
    prompt_version: int,
) -> list[Entry]:
    """Pair each agent with each model. With no model, it plays by its own means."""
    if agents:
        with needs_extra("llm,mcp", "--agent"):
            import psutil  # noqa: F401

            import sixtries.agents.player  # noqa: F401
    entries: list[Entry] = []
    for agent in agents:
        level, examples = ModelPlayer("tools", agent.settings, prompt_version).for_run(tasks, seed)
        settings = {name: level.info.settings[name] for name in AGENT_OPTIONS}
        who = replace(level.info, name=agent.command.name, settings=settings)
        who.settings["code"] = agent.command.checksum
        for model in models if models else [None]:
            info = structs.replace(info_of(who, model, examples), origin=Outside())
            if not any(info.plays_like(each.info) for each in entries if each.model is model):
                entries.append(AgentEntry(info.label, info, level, model, agent.command))
    return entries


@asynccontextmanager
async def seated(plan: Plan, folder: Path, timeout: float) -> AsyncIterator[Plan]:
    """Serve the plan's agents, and give the plan in which they play."""
    from sixtries.agents.player import OutsidePlayer, Venue

    models = {id(each.model): each.model for each in plan.entries if each.model is not None}
    venue, entries = Venue(list(models.values()), folder, plan.limits, timeout), []
    for entry in plan.entries:
        if isinstance(entry, AgentEntry):
            player = OutsidePlayer(venue, entry.command, entry.player, entry.model)
            entry = Entry(entry.name, entry.info, player, entry.model)
        entries.append(entry)
    async with venue.open():
        yield replace(plan, entries=entries)
