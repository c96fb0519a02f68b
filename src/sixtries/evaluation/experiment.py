"""An experiment file holds options of `eval` in TOML, each read by its type in `EvalSettings`."""

import json
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from datetime import date, time
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from sixtries.agents.command import Command
from sixtries.errors import InputError, unknown
from sixtries.evaluation.settings import EvalSettings, Switch
from sixtries.files import expanded, read_text
from sixtries.limits import MAX_EXPERIMENT_CHARACTERS, MAX_KEY_PARTS, MAX_NESTING, shallow
from sixtries.models.names import split_settings, with_settings
from sixtries.reading.selection import listed
from sixtries.records.suites import SUITES
from sixtries.redaction import redact

SHIPPED = Path(__file__).with_name("experiments")
TERMINAL_FLAGS = ("json", "live", "details")  # the command has these, and `evaluate` does not
_TYPES = get_type_hints(EvalSettings) | dict.fromkeys(TERMINAL_FLAGS, bool)
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", Path: "one path"}
_FILE_IN_NAME = re.compile(r"[^+=,]+\.py(?=:)|(?<=,prompt=)[^,]+")  # of a player or a tool

# The TOML reader needs memory by the square of a key's parts, and a kilobyte for each part.
# Each also matches if it is never closed, so that nothing is searched twice.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*"{0,5}'
    r"|'''(?:[^']|'(?!''))*'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*"?'
    r"|'[^'\n]*'?"
    r"|#[^\n]*",
    re.DOTALL,
)


def options_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `EvalSettings` that the file `given["experiment"]` adds to these."""
    if given.get("experiment") is None:
        return {}
    return read_experiment(given["experiment"], overridden=[*given, *TERMINAL_FLAGS])


def read_experiment(name: str | Path, overridden: Collection[str] = ()) -> dict[str, Any]:
    """Return the options of a file or a shipped experiment, but for those that are overridden.

    The keys are fields of `EvalSettings` or `TERMINAL_FLAGS`. Paths are taken from the file's
    folder. An error names the file and the key. A suite has no options, and a file can name one.
    """
    if str(name) in SUITES:
        return {}
    path = _find(name)
    values = _read_toml(path)
    options: dict[str, Any] = {}
    if "experiment" in values:
        options["experiment"] = _suite_named(values.pop("experiment"), path)
    for option, value in values.items():
        if option in overridden:
            continue
        try:
            options[option] = _read_option(option, value, path.parent)
        except InputError as error:
            raise InputError(redact(f"{path}, {option.replace('_', '-')}: {error}")) from None
    return options


def _find(name: str | Path) -> Path:
    path = expanded(name)
    if path.is_file():
        return path
    shipped = {each.stem: each for each in SHIPPED.glob("*.toml")}
    if str(path) in shipped:
        return shipped[str(path)]
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise unknown("experiment", str(name), [*SUITES, *sorted(shipped), "FILE.toml"])
    return path


def _suite_named(name: object, path: Path) -> Path:
    if not isinstance(name, str) or name not in SUITES:
        cure = f"copy that one's options into it, or name a suite: {', '.join(SUITES)}"
        raise InputError(f"{path} names another experiment file: {cure}")
    return Path(name)


def _read_toml(path: Path) -> dict[str, Any]:
    """Return the file's values by the names of their fields, with `[[models]]` among `model`."""
    written = _parse(read_text(path), path)
    if not written:
        raise InputError(f"{path} sets no option: write them as in limit = 20")
    values: dict[str, Any] = {}
    for key, value in written.items():
        option = key.lower().replace("-", "_")
        if option in values:
            raise InputError(f"{path} sets {key} twice: keep one")
        values[option] = value
    tables = values.pop("models", [])
    if not isinstance(tables, list):
        raise InputError(f"{path}: write each of the models as a [[models]] table")
    if tables:
        values["model"] = listed(values.get("model")) + [_model(each, path) for each in tables]
    return values


def _parse(text: str, path: Path) -> dict[str, Any]:
    """Parse TOML, but first refuse what would take the parser too much time or memory."""
    if len(text) > MAX_EXPERIMENT_CHARACTERS:
        limit = f"an experiment can have at most {MAX_EXPERIMENT_CHARACTERS:,}"
        raise InputError(f"{path} has {len(text):,} characters, and {limit}: check the path")
    # Outside strings and comments, only a key has more than one dot between two of these signs.
    pieces = re.split(r"[=,\n]", _STRING_OR_COMMENT.sub("", text))
    parts = max(piece.count(".") for piece in pieces) + 1
    if parts > MAX_KEY_PARTS:
        limit = f"the limit is {MAX_KEY_PARTS}"
        raise InputError(f"{path} has a key of {parts:,} parts, and {limit}: use fewer dots")
    try:
        written = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a number can have too many digits for Python
        raise InputError(f"{path} is not valid TOML: {error}") from error
    try:
        shallow(written)
    except ValueError:
        raise InputError(f"{path} is nested more than {MAX_NESTING} deep: flatten it") from None
    return written


def _model(table: object, path: Path) -> str:
    """Return a `[[models]]` table as a name with its settings after it."""
    settings = {k.lower(): v for k, v in table.items()} if isinstance(table, dict) else {}
    name = settings.pop("name", None) or settings.pop("model", None)
    if not isinstance(name, str):
        raise InputError(f'{path}: each [[models]] table needs a name, as in name = "ollama:qwen3"')
    return with_settings(name, settings)


def _read_option(option: str, value: object, folder: Path) -> object:
    if option == "extra_body" and isinstance(value, dict):
        return json.dumps(value, default=str)
    if isinstance(value, dict):
        raise InputError("this is a table: write every option at the top level")
    if option not in _TYPES:
        raise _no_such_option(option)
    if option == "ray" and isinstance(value, bool):
        return (os.environ.get("RAY_ADDRESS") or "local") if value else None

    kind, values = _without_none(_TYPES[option]), listed(value)
    if get_origin(kind) is not tuple:
        if len(values) != 1:
            raise InputError("this option is not repeated: give one value")
        return _read_value(option, values[0], kind, folder)
    kinds = get_args(kind)
    if kinds[-1] is Ellipsis:  # the option can be repeated
        return tuple(_read_value(option, each, kinds[0], folder) for each in values)
    if len(values) != len(kinds):
        raise InputError(f"give a list of {len(kinds)} values")
    return tuple(_read_value(option, *pair, folder) for pair in zip(values, kinds, strict=True))


def _no_such_option(option: str) -> InputError:
    names = [each.replace("_", "-") for each in _TYPES]
    name = option.replace("_", "-")
    near = get_close_matches(name, names, n=1)
    cure = f"did you mean {near[0]}?" if near else "see sixtries eval --help"
    return InputError(f"eval has no option --{name}: {cure}")


def _without_none(kind: Any) -> Any:
    """Turn `X | None` into `X`, since TOML has no null."""
    if get_origin(kind) not in (Union, UnionType):
        return kind
    (kind,) = (each for each in get_args(kind) if each is not NoneType)
    return kind


def _read_value(option: str, value: object, kind: Any, folder: Path) -> object:
    if kind == Switch and isinstance(value, bool):
        return "yes" if value else "no"
    if option == "tools" and isinstance(value, list):
        value = "+".join(map(str, value)) or "none"
    if kind is Path:
        return folder / expanded(_convert(value, Path))
    if option == "model":
        return _with_checkpoint_in(folder, _convert(value, str))
    if option == "agent":
        command = Command.read(_convert(value, str), folder)
        return f"{command.name}={command.line}"
    if option in ("player", "tools"):
        return _FILE_IN_NAME.sub(lambda file: str(folder / expanded(file[0])), _convert(value, str))
    return _convert(value, kind)


def _convert(value: object, kind: Any) -> Any:
    """As on the command line, a number can be in quotes, and a text can look like a number."""
    if get_origin(kind) is Literal:
        return _choose(str(value), {str(each): each for each in get_args(kind)})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _choose(str(value).lower(), {str(each.value): each for each in kind})
    if kind in (str, Path):
        if isinstance(value, str | int | float | date | time) and not isinstance(value, bool):
            return kind(str(value))
        raise InputError(f"give {_WANTED.get(kind, 'a text')}, in quotes")
    if kind is bool and str(value).lower() in ("yes", "no"):
        return str(value).lower() == "yes"
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"give {_WANTED[kind]}" if kind in _WANTED else str(error)) from None


def _choose(name: str, choices: Mapping[str, object]) -> object:
    if name not in choices:
        raise unknown("value", name, choices)
    return choices[name]


def _with_checkpoint_in(folder: Path, model: str) -> str:
    """An `hf:` name is a path only if there is such a folder. Otherwise it is one on the hub."""
    name = split_settings(model)[0]
    checkpoint = folder / expanded(name.removeprefix("hf:"))
    if name.startswith("hf:") and checkpoint.is_dir():
        return model.replace(name, f"hf:{checkpoint}", 1)
    return model
