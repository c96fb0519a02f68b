"""Evaluation: plan the games, play those that the folder lacks, and sum up."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from sixtries.engine import DEFAULT_EFFORT, Engine
from sixtries.errors import InputError, check_at_least
from sixtries.game.variants import Variant
from sixtries.hosts.names import open_host
from sixtries.hosts.protocol import Host
from sixtries.lab.cluster.connection import connected
from sixtries.lab.event_loop import run_to_end
from sixtries.lab.grading import grade_folder
from sixtries.lab.roster import PlayerLike, entries_for
from sixtries.lab.selection import select_tasks, split_played
from sixtries.lab.summary import load_run, save_results
from sixtries.limits import MAX_CONCURRENCY, check_at_most
from sixtries.models.names import open_model
from sixtries.models.protocol import Model
from sixtries.paths import expanded
from sixtries.players.baselines import BASELINES
from sixtries.players.explorer import NEEDS_PAGE
from sixtries.review.results import Run
from sixtries.runs.budget import Budget
from sixtries.runs.folder import check_resumable, new_folder, open_for_writing
from sixtries.runs.plan import Plan
from sixtries.runs.referee import Limits
from sixtries.runs.runner import Observer, Runner
from sixtries.runs.table import Table, play_seat

CONCURRENCY = 16


def evaluate(
    player: PlayerLike | Sequence[PlayerLike] = (),
    model: str | Model | Sequence[str | Model] = (),
    *,
    split: str | None = None,
    secrets: str | Path | Sequence[str] | None = None,
    variant: str | Variant | Sequence[str | Variant] = (),
    limit: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    max_rejections: int = Limits.max_rejections,
    max_steps: int | None = None,
    concurrency: int = CONCURRENCY,
    max_cost: float | None = None,
    max_tokens_total: int | None = None,
    grade: bool = True,
    out: str | Path | None = None,
    host: str | Host = "local",
    ray: str | None = None,
) -> Run:
    """Play every player with every model on every task, as `sixtries eval` does.

    With a model the player defaults to `workflow`, and without one to the baselines. `secrets` is
    a list of words or a file. The run is kept in `out`, by default a new folder under `runs/`, and
    the same call with the same `out` resumes it. `host` is `local`, `browser` or the URL of
    `sixtries serve`, and `ray` is `local` or a cluster's address. It also works in a notebook.
    """
    limits = Limits(max_rejections, max_steps)
    plan = make_plan(player, model, split, secrets, variant, limit, repeats, seed, limits, host)
    job = Evaluation(plan, out, concurrency, max_cost, max_tokens_total, grade, ray=ray)
    return job.run(Observer())


def make_plan(
    player: PlayerLike | Sequence[PlayerLike],
    model: str | Model | Sequence[str | Model],
    split: str | None,
    secrets: str | Path | Sequence[str] | None,
    variant: str | Variant | Sequence[str | Variant],
    limit: int | None,
    repeats: int,
    seed: int,
    limits: Limits,
    host: str | Host,
) -> Plan:
    check_at_least(1, repeats=repeats)
    tasks = select_tasks(split, secrets, _listed(variant), limit)
    models = [open_model(each) if isinstance(each, str) else each for each in _listed(model)]
    entries = entries_for(_listed(player) or default_players(bool(models)), models, tasks, seed)
    split = split_played(split, secrets)
    host = open_host(host) if isinstance(host, str) else host
    if host.kind != "browser" and any(getattr(each.player, "explores", False) for each in entries):
        raise InputError(NEEDS_PAGE)
    return Plan(entries, tasks, split, limit, repeats, seed, limits, host)


def default_players(has_model: bool) -> list[str]:
    return ["workflow"] if has_model else list(BASELINES)


@dataclass
class Evaluation:
    """A plan, and the settings that a resume may change."""

    plan: Plan
    out: str | Path | None
    concurrency: int
    max_cost: float | None
    max_tokens_total: int | None
    grade: bool
    effort: float = DEFAULT_EFFORT
    ray: str | None = None

    def __post_init__(self) -> None:
        check_at_least(1, concurrency=self.concurrency)
        check_at_most(MAX_CONCURRENCY, concurrency=self.concurrency)
        check_at_least(0, max_cost=self.max_cost, max_tokens_total=self.max_tokens_total)
        Engine(self.plan.tasks[0].variant.rules, effort=self.effort)  # refuses a bad effort now
        self.folder = new_folder() if self.out is None else expanded(self.out)
        check_resumable(self.folder, self.plan.manifest())
        for entry in self.plan.entries:
            if entry.info.player == "human":
                self.concurrency = 1
                if self.ray is not None:
                    raise InputError("a human cannot play on a worker: drop --ray")
            if self.max_cost is not None and not getattr(entry.model, "priced", True):
                cure = "give --price, or use --max-tokens-total"
                raise InputError(f"--max-cost needs a price for {entry.info.model}: {cure}")

    def run(self, observer: Observer) -> Run:
        with nullcontext() if self.ray is None else connected(self.ray):
            stopped = run_to_end(self.play(observer))
            if self.grade:
                progress = observer.grading
                grade_folder(self.folder, self.effort, progress, unproven_too=False, ray=self.ray)
        return self.sum_up(stopped)

    def sum_up(self, stopped: str | None) -> Run:
        return save_results(replace(load_run(self.folder), stopped=stopped))

    async def play(self, observer: Observer) -> str | None:
        """The games alone. Returns why they had to stop, if they did."""
        async with AsyncExitStack() as stack:
            plan, place = self.plan, cast(object, self.plan.host)
            table: Table = partial(play_seat, plan)
            if self.ray is not None:
                from sixtries.lab.cluster.games import Workers

                place = workers = Workers(plan)
                plan, table = workers.plan, workers.play
            models = {id(each.model): each.model for each in plan.entries}
            for part in (place, *models.values()):
                if isinstance(part, AbstractAsyncContextManager):
                    await stack.enter_async_context(part)
            lexicons = [each.rules.lexicon for each in plan.variants()]
            with open_for_writing(self.folder, plan.manifest(), lexicons) as writer:
                budget = Budget(self.max_cost, self.max_tokens_total)
                return await Runner(plan, writer, budget, observer, table).run(self.concurrency)


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]
