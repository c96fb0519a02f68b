"""What a worker needs of this machine's disk, sent along with the work."""

import pickle
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ray import cloudpickle

from sixtries.engine import Engine
from sixtries.engine.store import Store
from sixtries.errors import InputError, describe
from sixtries.game.rules import Rules
from sixtries.user_code import users_modules
from sixtries.version import __version__

MOST_RESULTS = 20_000  # of the engine's cache, for each set of rules


@dataclass(frozen=True)
class Parcel:
    """An object with the user's code that it needs, and the engine's results for its rules."""

    version: str
    pickled: bytes
    results: dict[str, list[tuple[str, Any]]]

    @classmethod
    def of(cls, thing: object, rules: Iterable[Rules], must_win: bool = False) -> "Parcel":
        modules = [sys.modules[name] for name in users_modules()]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickled = cloudpickle.dumps(thing)
        except Exception as error:  # a user's object can hold anything
            raise InputError(f"a player cannot be sent to a worker: {describe(error)}") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        games = {Engine(each, must_win=must_win).game for each in rules}
        return cls(__version__, pickled, {game: Store(game).items(MOST_RESULTS) for game in games})

    def open(self) -> Any:
        if self.version != __version__:
            raise InputError(f"a worker has sixtries {__version__}: install {self.version} there")
        for game, results in self.results.items():  # a book that was made here is among them
            Store(game).put_all(results)
        try:
            return pickle.loads(self.pickled)
        except ImportError as error:
            raise InputError(f"a worker has no module {error.name}: install it there") from error


def read_folder(folder: Path) -> Iterable[tuple[str, bytes]]:
    """A model's own files, without the checkpoints of its training."""
    return ((file.name, file.read_bytes()) for file in folder.iterdir() if file.is_file())
