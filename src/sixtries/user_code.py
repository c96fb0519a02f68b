"""The Python files that users bring, with players or tools of their own."""

import importlib.util
import sys
from pathlib import Path

from sixtries.errors import InputError, describe
from sixtries.paths import expanded

_USER = "sixtries_user:"  # starts the module name of a user's file


def names_code(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py") or name.endswith(".py")


def load_code(name: str) -> object:
    """Run the file of `my_file.py:Name`, and return what it calls Name."""
    file, _, attribute = name.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"name what to take from the file, as in {name}:MyName")
    path = expanded(file).resolve()
    if not path.is_file():
        raise InputError(f"cannot read {file}: no such file; check the path")
    key = f"{_USER}{path}"
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, path)
        assert spec is not None and spec.loader is not None  # true of any .py path
        sys.modules[key] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))  # so that it can import its neighbours
        try:
            spec.loader.exec_module(sys.modules[key])
        except Exception as error:
            del sys.modules[key]
            raise InputError(f"{file} failed to load: {describe(error)}") from error
    if not hasattr(sys.modules[key], attribute):
        raise InputError(f"{file} defines no {attribute}: check the name after the colon")
    return getattr(sys.modules[key], attribute)


def users_modules() -> list[str]:
    """The files that `load_code` ran, and the neighbours that they imported."""
    files = {name: getattr(each, "__file__", None) for name, each in sys.modules.copy().items()}
    folders = {Path(name.removeprefix(_USER)).parent for name in files if name.startswith(_USER)}
    return [name for name, file in files.items() if file and Path(file).parent in folders]
