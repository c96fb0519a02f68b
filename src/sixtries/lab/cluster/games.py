"""Games on workers. Every model call comes back here first, for the journal and the caps."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import ray
from ray.exceptions import ActorUnschedulableError, RayActorError

from sixtries.errors import InputError, describe
from sixtries.hosts.protocol import HostError
from sixtries.lab.cluster.shipping import Parcel, read_folder
from sixtries.lab.cluster.worker import Answer, Checkpoint, Worker
from sixtries.models.local import LocalModel
from sixtries.models.protocol import (
    ContextOverflowError,
    FatalModelError,
    Model,
    ModelError,
    Reply,
    Request,
)
from sixtries.models.settings import ModelSettings
from sixtries.paths import expanded
from sixtries.runs.plan import Plan, Seat
from sixtries.runs.records import Event
from sixtries.runs.referee import Ask, Verdict
from sixtries.runs.table import Finish

T = TypeVar("T")

TRIES = 4  # workers that may die under one game or call, before it is taken for the cause
CORES_EACH = 8  # a larger node gets several workers, since each plays on one Python thread
SET_UP_SECONDS = 1800  # to find a node, and to download and load the models


@dataclass
class _Post:
    """A worker, or its successor."""

    options: dict[str, Any]
    actor: Any = None
    ready: asyncio.Future[Any] | None = None
    busy: int = 0


@dataclass
class _RemoteModel:
    """An in-process model, of which every worker has a copy."""

    workers: "Workers"
    number: int
    settings: ModelSettings

    async def complete(self, request: Request) -> Reply:
        reply: Reply | Exception = await self.workers.on_one(
            lambda actor: actor.complete.remote(self.number, request)
        )
        if isinstance(reply, Exception):
            raise reply
        return reply


class Workers:
    """Enter it, and run `plan` in place of the one that was given.

    Hosted models and a program's own Model objects are still called from this process.
    """

    def __init__(self, plan: Plan) -> None:
        models = {id(each.model): each.model for each in plan.entries}.values()
        local = [model for model in models if isinstance(model, LocalModel)]
        remote: dict[int, Model] = {
            id(model): _RemoteModel(self, n, model.settings) for n, model in enumerate(local)
        }
        moved = [
            replace(each, model=remote.get(id(each.model), each.model)) for each in plan.entries
        ]
        self.plan = replace(plan, entries=moved)
        bare = replace(plan, entries=[replace(each, model=None) for each in plan.entries])
        self._parcel = ray.put(Parcel.of(bare, [each.rules for each in plan.variants()]))
        self._checkpoints = [_checkpoint(model) for model in local]
        self._posts = [_Post(options) for options in _places(needs_gpu=bool(local))]

    async def __aenter__(self) -> Self:
        try:
            await asyncio.gather(*(self.on_one(lambda _: asyncio.sleep(0)) for _ in self._posts))
        except BaseException as error:
            await self.__aexit__()
            if isinstance(error, HostError):
                raise InputError(f"{error}; install sixtries on every node") from error
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        actors = [post.actor for post in self._posts if post.actor]
        with suppress(TimeoutError):
            closing = asyncio.gather(
                *(each.close.remote() for each in actors), return_exceptions=True
            )
            await asyncio.wait_for(closing, 10)
        for actor in actors:
            ray.kill(actor)

    async def play(self, seat: Seat, ask: Ask | None, watch: Callable[[Event], None]) -> Finish:
        """If its worker dies the game starts again, and `ask` answers from the journal."""
        shown = 0

        async def attempt(actor: Any) -> Finish:
            nonlocal shown
            seen, pending = 0, actor.start.remote(seat.key, ask is not None)
            try:
                while True:
                    events, coming = await pending
                    for event in events[max(0, shown - seen) :]:
                        watch(event)
                    seen += len(events)
                    shown = max(shown, seen)
                    if isinstance(coming, Finish):
                        return coming
                    if isinstance(coming, InputError):
                        raise coming
                    assert ask is not None  # or the worker would have had no way to ask
                    pending = actor.answer.remote(seat.key, await _answer(ask, coming))
            except BaseException:
                actor.abandon.remote(seat.key)
                raise

        try:
            return await self.on_one(attempt)
        except HostError as error:
            return Finish(Verdict.unplayed(error), seat.task.secret)

    async def on_one(self, work: Callable[[Any], Awaitable[T]]) -> T:
        """Do the work on the least busy worker, and again on another if that one dies."""
        for _ in range(TRIES):
            post = min(self._posts, key=lambda each: each.busy)
            if post.actor is None:
                self._hire(post)
            actor, ready = post.actor, post.ready
            post.busy += 1
            try:
                assert ready is not None
                if problem := await asyncio.shield(ready):
                    raise problem
                return await work(actor)
            except (RayActorError, ActorUnschedulableError, TimeoutError) as error:
                cause = str(error).strip().rpartition("\n")[2] or "none could be set up in time"
                if post.actor is actor:
                    logging.getLogger("sixtries").warning(
                        "a Ray worker was lost; another takes over"
                    )
                    ray.kill(actor)
                    post.actor = None
            finally:
                post.busy -= 1
        raise HostError(f"{TRIES} Ray workers in a row were lost: {cause}")

    def _hire(self, post: _Post) -> None:
        # It takes no CPU from the cluster's count, so that grading need not wait for it to go.
        actor: Any = ray.remote(Worker)
        post.actor = actor.options(num_cpus=0, max_concurrency=1 << 20, **post.options).remote()
        # Ray puts an actor with no CPU on any node, unless it is bound to one. A successor is not
        # bound, since that node may be the very thing that was lost.
        post.options.pop("scheduling_strategy", None)
        setting_up = post.actor.set_up.remote(self._parcel, self._checkpoints)
        post.ready = asyncio.ensure_future(asyncio.wait_for(setting_up, SET_UP_SECONDS))


async def _answer(ask: Ask, request: Request) -> Answer:
    try:
        return await ask(request)
    except (FatalModelError, InputError):
        raise
    except ContextOverflowError as error:
        return ContextOverflowError(str(error))
    except Exception as error:  # in a form that any worker can unpickle
        return ModelError(
            str(error) if isinstance(error, ModelError | HostError) else describe(error)
        )


def _checkpoint(model: LocalModel) -> Checkpoint:
    source = model.name.removeprefix("hf:")
    folder = expanded(source)
    files = read_folder(folder) if folder.is_dir() else ()
    return Checkpoint(source, model.settings, {name: ray.put(data) for name, data in files})


def _places(needs_gpu: bool) -> list[dict[str, Any]]:
    """A worker for each GPU if a model can use one, and otherwise some for each node with CPUs."""
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    nodes = {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}
    if needs_gpu and (gpus := int(ray.available_resources().get("GPU", 0))):
        return [{"num_gpus": 1}] * gpus
    return [
        {"scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=False)}
        for node, has in nodes.items()
        for _ in range(-(-int(has.get("CPU", 0)) // CORES_EACH))
    ] or [{}]
