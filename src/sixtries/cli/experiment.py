"""Experiment files: the options of `eval` in TOML, read as if they had been typed."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.paths import expanded

OPTION = "--experiment"
FILES = ("out", "secrets", "answers", "guesses", "prompt")  # relative to the experiment file
_NAMED_FILE = re.compile(r"[^+=,]+\.py(?=:)|(?<=,prompt=)[^,]+")
SWITCHES = ("strategy", "board-summary")


def expand(tokens: list[str]) -> list[str]:
    """The command line, with the file's options added where it does not give them itself."""
    flat = [part for t in tokens for part in (t.split("=", 1) if t.startswith("--") else [t])]
    if OPTION not in flat[:-1]:
        return tokens
    path = expanded(flat[flat.index(OPTION) + 1])
    try:
        options = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    if not options:
        raise InputError(f"{path} sets no option: write them as in limit = 20")
    if "experiment" in map(str.lower, options):
        raise InputError(f"{path} names another experiment file: copy that one's options into it")
    given = {token.replace("_", "-") for token in flat}
    added = [
        token
        for key, value in options.items()
        if f"--{(name := key.lower().replace('_', '-'))}" not in given
        for token in _tokens(name, value, path)
    ]
    return [*tokens, *added]


def _tokens(name: str, value: object, path: Path) -> Iterator[str]:
    if isinstance(value, dict):
        raise InputError(f"{path} has a table [{name}]: write every option at the top level")
    values = value if isinstance(value, list) else [value]
    if name == "price":
        yield from ["--price", *map(str, values)]
        return
    for each in values:
        if isinstance(each, bool) and name not in SWITCHES:
            # False is spelled out, so that a misspelt name is refused.
            yield from [f"--{name}"] if each else [f"--{name}=false"] * (name != "ray")
            continue
        if isinstance(each, bool):
            each = "yes" if each else "no"
        text = "+".join(map(str, each)) or "none" if isinstance(each, list) else str(each)
        if name in FILES:
            text = _beside(path, text)
        elif name == "model" and text.startswith("hf:") and (path.parent / text[3:]).is_dir():
            text = f"hf:{_beside(path, text[3:])}"
        elif name in ("player", "tools"):
            text = _NAMED_FILE.sub(lambda file: _beside(path, file[0]), text)
        yield f"--{name}={text}"


def _beside(experiment: Path, file: str) -> str:
    return str(experiment.parent / expanded(file))
