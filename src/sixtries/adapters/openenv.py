"""The environment as an OpenEnv server: `sixtries serve --protocol openenv`."""

import asyncio
import random
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from sixtries.environment.catalogue import Variants, check_seed
from sixtries.environment.config import EnvConfig
from sixtries.environment.dealing import DEALS
from sixtries.environment.serving import STAGE_GAMES, ServedGame, Service
from sixtries.environment.wording import THE_WORD
from sixtries.errors import InputError, check_at_least, needs_extra
from sixtries.game.splits import POSITIONS
from sixtries.version import __version__

with needs_extra("openenv", "the OpenEnv server"):
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
    from openenv.core.env_server.types import EnvironmentMetadata
    from pydantic import Field
    from starlette.responses import JSONResponse

    from sixtries.adapters.asgi import ServiceApp

__all__ = ["make_app"]

NAME = "wordle"
_DICE = random.Random()


class WordleAction(Action):
    word: str = Field(description=THE_WORD)


class WordleObservation(Observation):
    """Its `metadata` has the episode's facts, which are for programs."""

    text: str = Field(description="For the model: the prompt, or what is new after a guess.")


class WordleEnvironment(Environment):
    """OpenEnv makes one for each connection, which plays one game after another."""

    SUPPORTS_CONCURRENT_SESSIONS = True
    REQUIRES_SINGLE_THREAD_EXECUTOR = True  # or each connection would get an idle thread

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service, self._catalogue = service, service.config.catalogue
        self._game: ServedGame | None = None
        self._state = State()

    async def reset_async(
        self, seed: int | None = None, episode_id: str | None = None, **task: Any
    ) -> WordleObservation:
        """Begin a listed task, the one at `split` and `index`, or else a train task."""
        game = self._service.start(self._spec(seed, task))
        self.close()
        self._game, self._state = game, State(episode_id=episode_id or game.episode.task.id)
        return WordleObservation(text=game.prompt(), metadata=await game.facts())

    async def step_async(self, action: WordleAction, **_: Any) -> WordleObservation:
        if self._game is None:
            raise InputError("no game has begun: call reset first, over the WebSocket at /ws")
        text, facts, reward, done = await self._game.guess(action.word)
        self._state.step_count += 1
        return WordleObservation(text=text, metadata=facts, reward=reward, done=done)

    def reset(self, *arguments: Any, **task: Any) -> WordleObservation:
        return asyncio.run(self.reset_async(*arguments, **task))

    def step(self, action: WordleAction, **_: Any) -> WordleObservation:
        return asyncio.run(self.step_async(action))

    def close(self) -> None:
        if self._game is not None:
            self._game.close()

    @property
    def state(self) -> State:
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        described = "Wordle: find the secret word from the marks of your guesses."
        return EnvironmentMetadata(name=NAME, description=described, version=__version__)

    def list_splits(self) -> list[dict[str, str]]:
        names = self._catalogue.splits
        return [{"name": name, "type": "train" if "train" in name else "test"} for name in names]

    def list_tasks(self, split: str) -> list[dict[str, Any]]:
        return self._catalogue.course(split).specs()

    def num_tasks(self, split: str) -> int:
        return len(self._catalogue.course(split))

    def get_task(self, split: str, index: int) -> dict[str, Any]:
        return self._catalogue.course(split).spec_at(index)

    def get_task_range(self, split: str, start: int | None, stop: int | None) -> list[Any]:
        course = self._catalogue.course(split)
        return [course.spec(number) for number in range(len(course))[start:stop]]

    def _names_a_variant(self, task: dict[str, Any]) -> bool:
        """Tell whether a request asks for a variant that a split's list might not give it."""
        name = task.get("env_id", task.get("variant"))
        return name is not None and [name] != list(self._catalogue.variants)

    def _spec(self, seed: int | None, task: dict[str, Any]) -> dict[str, Any]:
        # Every seed has a position of its own, as it has a train word.
        by_list = task.get("split", POSITIONS) != POSITIONS and not self._names_a_variant(task)
        by_list = by_list or "index" in task
        if by_list and "id" not in task:
            course = self._catalogue.course(str(task.pop("split", "train-full")))
            if "index" not in task:
                drawn = _DICE.randrange(DEALS) if seed is None else check_seed(seed)
                return task | course.spec(drawn)
            index = task.pop("index")
            if type(index) is not int or not course.has_index(index):
                last = "on" if course.is_endless else f"to {len(course) - 1}"
                raise InputError(f"the index must be an integer from 0 {last}")
            return task | course.spec(index)
        if not task.keys() & {"id", "env_id", "variant"}:
            task["variant"] = next(iter(self._catalogue.variants))
        if seed is None and "id" not in task:
            seed = _DICE.randrange(-(2**62), 0)  # these cover the train pool evenly
        return task if seed is None else task | {"seed": seed}


def make_app(
    variant: Variants = (),
    *,
    token: str | None = None,
    max_games: int = 20_000,
    out: str | Path | None = None,
    stage_games: int = STAGE_GAMES,
    **options: Any,
) -> ServiceApp:
    """The ASGI application. Games live in its process, so run one worker."""
    check_at_least(1, max_games=max_games)
    service = Service(EnvConfig(variant, **options), out, stage_games)
    factory = partial(WordleEnvironment, service)
    app = create_fastapi_app(factory, WordleAction, WordleObservation, max_games, env_name=NAME)
    app.exception_handler(InputError)(_bad_request)
    return ServiceApp(app, service, token)


async def _bad_request(request: object, error: InputError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, HTTPStatus.BAD_REQUEST)
