"""The SDK's server, put together with our environment and guard."""

from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from ors import Server
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from sixtries.adapters.ors.environment import WordleEnvironment
from sixtries.adapters.ors.guard import Guard, Limits
from sixtries.environment.catalogue import Catalogue, Variants
from sixtries.environment.rewards import check_reward
from sixtries.errors import InputError


def make_app(
    variants: Variants = (),
    *,
    reward: str = "win",
    token: str | None = None,
    max_games: int = Limits.max_games,
    idle_seconds: float = Limits.idle_seconds,
) -> ASGIApp:
    """The ASGI application of `sixtries serve`. Games live in its process, so run one worker."""
    settings = {"catalogue": Catalogue(variants), "reward": check_reward(reward)}
    environment: Any = type("Wordle", (WordleEnvironment,), settings)
    app = Server([environment], return_errors="none").app
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(InputError)(_empty_split)
    return Guard(app, environment.start, token, Limits(max_games, idle_seconds))


async def _malformed(request: object, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the body, and fails on one that JSON cannot hold."""
    first = error.errors()[0]
    place = ascii(".".join(map(str, first["loc"]))[:80])
    return JSONResponse(
        {"detail": f"malformed body at {place}: {first['msg']}"}, HTTPStatus.BAD_REQUEST
    )


async def _empty_split(request: object, error: InputError) -> JSONResponse:
    """A list of very few words can have no test pool."""
    return JSONResponse({"detail": str(error)}, HTTPStatus.BAD_REQUEST)
