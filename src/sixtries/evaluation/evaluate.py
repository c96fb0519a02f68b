"""Evaluation: plan the games, play those that the folder lacks, grade them, and sum up."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast, overload

from sixtries.engine import check_effort
from sixtries.errors import InputError, warn
from sixtries.evaluation.budget import Budget
from sixtries.evaluation.cluster.connection import connected
from sixtries.evaluation.dry_run import Estimate, estimate
from sixtries.evaluation.entries import PlayerLike, check_kinds, check_model_is_used, entries_for
from sixtries.evaluation.experiment import options_in
from sixtries.evaluation.grading import EarlyGrader, grade_folder, grade_locked
from sixtries.evaluation.outside import agent_entries, seated
from sixtries.evaluation.plan import Plan, PlayGame
from sixtries.evaluation.runner import Runner, Schedule, run_to_end
from sixtries.evaluation.settings import EvalSettings
from sixtries.evaluation.suite import SuiteGrowth, under_suite
from sixtries.evaluation.until_known import DEFAULT_MARGIN, UntilKnown
from sixtries.files import expanded
from sixtries.game.endings import Limits
from sixtries.game.tasks import Task
from sixtries.hosts.local import open_host
from sixtries.models.protocol import Model
from sixtries.models.settings import ModelInfo
from sixtries.players.baselines import BASELINES
from sixtries.players.explorer import NEEDS_PAGE
from sixtries.players.protocol import PlayerInfo
from sixtries.records.folder import RunFolder, new_folder
from sixtries.records.games import GameRecord
from sixtries.records.growth import Growth
from sixtries.records.store import find_run
from sixtries.report.terminal.progress import Observer, Watcher
from sixtries.report.terminal.screen import console
from sixtries.stats.results import Run, load_run, save_results

Players = PlayerLike | Sequence[PlayerLike]
Models = str | Model | Sequence[str | Model]


@overload
def evaluate(
    player: Players = (), model: Models = (), *, dry_run: Literal[True], **options: Any
) -> list[Estimate]: ...
@overload
def evaluate(player: Players = (), model: Models = (), **options: Any) -> Run: ...
def evaluate(
    player: Players = (),
    model: Models = (),
    *,
    grade: bool = True,
    on_game: Callable[[GameRecord], object] | None = None,
    **options: Any,
) -> Run | list[Estimate]:
    """Play every player with every model on every task. It takes each option of `sixtries eval`.

    With a model the player defaults to `workflow`, and without one to the baselines. The run is
    kept in `out`, by default a new folder under `runs/`; a later call with the same `out` plays
    only what that lacks. `on_game` gets each game's record once it is stored. With `dry_run` the
    result is an estimate for each entry. It also works in a notebook.
    """
    if inspect.iscoroutinefunction(on_game):
        raise InputError("on_game is not awaited: give a plain function")
    options |= {name: who for name, who in (("player", player), ("model", model)) if who != ()}
    options |= {} if grade else {"no_grade": True}
    _SIGNATURE.bind(**options)  # so that a misspelt option is reported as ours
    job = Evaluation(EvalSettings(**options | options_in(options)))
    if job.settings.dry_run:
        return job.estimate()
    observer = Watcher(console(stderr=True)) if job.settings.watch else Observer()
    observer.on_game = on_game
    return job.run(observer)


# So that `help` and a notebook's completion list the options.
_NAMED = {**inspect.signature(EvalSettings).parameters, **inspect.signature(evaluate).parameters}
_SIGNATURE = cast(Any, evaluate).__signature__ = inspect.Signature(
    sorted((each for each in _NAMED.values() if each.name != "options"), key=lambda p: p.kind)
)


class Evaluation:
    """One command's work on a run folder. Making it checks all that can be checked beforehand."""

    def __init__(self, settings: EvalSettings, tasks: Sequence[Task] = ()) -> None:
        """`tasks` take the place of those that the settings choose."""
        suite = settings.suite
        if suite is not None:
            settings, tasks = under_suite(suite, settings), suite.tasks
        agents = settings.agents()
        models = settings.models(used=["timeout"] if agents else [])
        players, selection = settings.players(bool(models)), tasks or settings.selection(settings)
        if models:
            for task in selection:
                task.variant.check_fair_to_models()
        host = open_host(settings.host) if isinstance(settings.host, str) else settings.host
        check_effort(settings.effort)
        self.folder = new_folder() if settings.out is None else expanded(settings.out)
        if suite is None:
            stored = settings.stored(settings.split if tasks else settings.split_played, host.kind)
            growth = Growth(self.folder, selection, stored)
        else:
            growth = SuiteGrowth(self.folder, suite, settings.limit)
        self._growth = growth
        entries = entries_for(players, models, growth.tasks, settings.seed, growth.prompt_version)
        entries += agent_entries(agents, models, growth.tasks, settings.seed, growth.prompt_version)
        check_model_is_used(entries, models)
        check_kinds(entries, growth.asked)
        for entry in entries:
            if PlayerInfo.of(entry.player).explores and host.kind != "browser":
                raise InputError(NEEDS_PAGE)
            if entry.info.player == "human" and settings.ray is not None:
                raise InputError("a human cannot play on a worker: drop --ray")
            model = ModelInfo.of(entry.model)
            if settings.max_cost is not None and not (model.priced or model.states_cost):
                cure = "give --price, or use --max-tokens-total"
                raise InputError(f"--max-cost needs a price for {entry.info.model}: {cure}")
        names = growth.enter([entry.info for entry in entries], settings.moved)
        self.plan = Plan(
            entries=[replace(each, name=name) for each, name in zip(entries, names, strict=True)],
            tasks=growth.asked,
            repeats=settings.repeats,
            seed=settings.seed,
            limits=Limits(settings.max_rejections, settings.max_steps),
            host=host,
        )
        self.settings, self.errored = settings, 0  # games, of those that this command played
        self._until_known = None
        if settings.until_known:
            margin, graded = settings.margin or DEFAULT_MARGIN, not settings.no_grade
            growth.leave_open(names, margin)
            self._until_known = UntilKnown(self.plan, self.folder, growth.outcomes, graded, margin)
        self.has_human = any(entry.info.player == "human" for entry in entries)
        self._has_agents = bool(agents)
        self._early: EarlyGrader | None = None

    def estimate(self) -> list[Estimate]:
        self._growth.announce()
        if self._until_known:
            warn("this is the most that --until-known plays, if no verdict comes sooner")
        if self._has_agents:
            warn("no agent is started: each is reckoned as the level tools, and may use far more")
        return run_to_end(estimate(self.plan, find_run(self.folder), self.settings.suite))

    def run(self, observer: Observer) -> Run:
        ray = self.settings.ray
        with nullcontext() if ray is None else connected(ray):
            stopped = run_to_end(self.play(observer))
            self.grade(observer)
        return self.sum_up(stopped)

    async def play(self, observer: Observer) -> str | None:
        """The games alone. Returns why they had to stop, if they did."""
        settings, plan, place = self.settings, self.plan, cast(object, self.plan.host)
        play: PlayGame = plan.play
        if settings.ray is not None:
            from sixtries.evaluation.cluster.games import Workers

            place = workers = Workers(plan)
            plan, play = workers.plan, workers.play
        async with AsyncExitStack() as stack:
            for part in (place, *{id(each.model): each.model for each in plan.entries}.values()):
                if isinstance(part, AbstractAsyncContextManager):
                    await stack.enter_async_context(part)
            if self._has_agents:
                plan = await stack.enter_async_context(seated(plan, self.folder, settings.timeout))
            writer = stack.enter_context(self._growth.open())
            budget = Budget(settings.max_cost, settings.max_tokens_total)
            if not (settings.no_grade or self.has_human) and settings.ray is None:
                rules = {task.variant.id: task.variant.rules for task in plan.tasks}
                self._early = stack.enter_context(EarlyGrader(rules, settings.effort))
            on_record = self._early.add if self._early else None
            schedule = Schedule.of(plan)
            if self._until_known:
                schedule = self._until_known.schedule(plan, self._grade_meanwhile, observer)
            runner = Runner(plan, schedule, writer, budget, observer, play, on_record)
            stopped = await runner.run(
                1 if settings.watch or self.has_human else settings.concurrency
            )
        self.errored = runner.errored
        return stopped

    def grade(self, observer: Observer) -> None:
        if not (settings := self.settings).no_grade:
            effort, progress = settings.effort, observer.grading
            early, ray = self._early.grades if self._early else None, settings.ray
            grade_folder(self.folder, effort, progress, unproven_too=False, ray=ray, early=early)

    def _grade_meanwhile(self) -> None:
        """Grade between two rounds, while the games hold the folder's lock."""
        if not (settings := self.settings).no_grade:
            grade_locked(
                RunFolder.open(self.folder),
                settings.effort,
                lambda done, total: None,
                unproven_too=False,
                ray=settings.ray,
                early=self._early.grades if self._early else None,
            )

    def sum_up(self, stopped: str | None) -> Run:
        run = replace(load_run(self.folder), stopped=stopped)
        return save_results(self._until_known.decided(run) if self._until_known else run)


def play_baselines(run: RunFolder, observer: Observer) -> Path | None:
    """Play and grade the baselines that a run lacks on its secrets, as a run inside its folder.

    A second call finds them played. It gives None if the run has them all, or no known secret.
    """
    manifest, known, begun = run.manifest, dict[str, Task](), set[tuple[str, str]]()
    for game in run.games():
        begun.add((game.task.kind.name, game.entry))
        if game.secret in game.rules.lexicon.accepted:
            known[game.task.id] = game.task
    if not all(map(_can_be_dealt, known.values())):
        raise InputError(f"{run.path} does not hold the lies of its games: drop --baselines")
    # A run that has grown since has more secrets, and its baselines need a folder of their own.
    out, played = run.path / f"baselines-{len(known)}", None
    for kind, own in manifest.task_sets.items():
        tasks = [known[name] for name in sorted(known) if known[name].kind.name == kind]
        missing = tuple(name for name in BASELINES if (kind, name) not in begun)
        if tasks and missing:
            seed = manifest.settings.seed
            settings = EvalSettings(player=missing, out=out, seed=seed, split=own.split)
            played = Evaluation(settings, tasks).run(observer).folder
    return played


def _can_be_dealt(task: Task) -> bool:
    """Whether its given rows come about again. A trainer's games of format 2 lack their seeds."""
    try:
        task.start()
    except InputError:
        return False
    return True
