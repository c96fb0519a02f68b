"""Tools from plain functions."""

import inspect
import json
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Any

import docstring_parser
import msgspec

from sixtries.errors import InputError
from sixtries.models.protocol import ToolSpec
from sixtries.players.protocol import RefereedGame

SUPPLIED = ("game", "board")  # parameters that we fill in, and the model does not see


class ToolError(Exception):
    """Raise this in a tool to tell the model why the call did nothing."""


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    function: Callable[..., object]
    arguments: type[msgspec.Struct]
    supplied: tuple[str, ...]

    def __call__(self, *args: object, **kwargs: object) -> object:
        return self.function(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return tool, (self.function,)  # `arguments` is made on the fly, and cannot be pickled

    @property
    def usage(self) -> str:
        """What it takes, in a sentence for the model."""
        told = []
        for name, kind in self.spec.parameters["properties"].items():
            choices = " or ".join(map(json.dumps, kind.get("enum", ())))
            told.append(f"{name} ({choices or kind.get('type', 'JSON')})")
        return f"{self.spec.name} takes {', '.join(told) or 'no arguments'}."

    def check(self, arguments: object) -> dict[str, Any]:
        """The arguments as the function takes them. Raises msgspec.ValidationError."""
        return msgspec.structs.asdict(msgspec.convert(arguments, self.arguments, strict=False))

    async def run(self, game: RefereedGame, arguments: dict[str, Any]) -> object:
        supplied = {name: game if name == "game" else await game.board() for name in self.supplied}
        result = self.function(**supplied, **arguments)
        return await result if inspect.isawaitable(result) else result


def tool(function: Callable[..., object]) -> Tool:
    """Make a tool of a function, sync or async, from its name, annotations and docstring.

    A parameter called `board` or `game` gets the current one. The result is shown as text if it is
    a string or defines `__str__`, and otherwise as JSON. The model does not see what a
    `functools.partial` binds, and an object with `__call__` is named after its class.
    """
    if isinstance(function, Tool):
        return function
    plain, positional, keywords = unwrapped(function)
    named = function if hasattr(function, "__name__") else getattr(function, "func", function)
    name, doc = getattr(named, "__name__", type(named).__name__), plain.__doc__ or named.__doc__
    spec, arguments, supplied = _describe(plain, name, doc, len(positional), tuple(keywords))
    return Tool(spec, function, arguments, supplied)


def unwrapped(function: Any) -> tuple[Callable[..., object], tuple[object, ...], dict[str, object]]:
    """The plain function behind a partial, a method or a callable object, and what they bind."""
    if isinstance(function, partial):
        plain, positional, keywords = unwrapped(function.func)
        return plain, (*positional, *function.args), keywords | function.keywords
    if inspect.ismethod(function):
        return function.__func__, (function.__self__,), {}
    return (function, (), {}) if hasattr(function, "__name__") else unwrapped(function.__call__)


@lru_cache(maxsize=256)  # every game binds the same methods anew
def _describe(
    function: Callable[..., object], name: str, text: str | None, taken: int, bound: tuple[str, ...]
) -> tuple[ToolSpec, type[msgspec.Struct], tuple[str, ...]]:
    doc = docstring_parser.parse(inspect.cleandoc(text or "") or inspect.getdoc(function) or "")
    description = " ".join(f"{doc.short_description or ''} {doc.long_description or ''}".split())
    if not description:
        raise InputError(f"tool {name} has no docstring: the model reads it, so write one")
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError as error:
        raise InputError(f"tool {name} has an annotation that is not imported: {error}") from error
    told = {each.arg_name: each.description for each in doc.params}
    free = list(inspect.signature(function).parameters.values())[taken:]
    parameters = [each for each in free if each.name not in bound]
    fields: list[Any] = []
    for each in parameters:
        if each.name in SUPPLIED:
            continue
        if each.name not in hints or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise InputError(f"tool {name} needs a plain, annotated parameter for {each.name}")
        hint, meta = hints[each.name], msgspec.Meta(description=told.get(each.name))
        kind: Any = Annotated[hint, meta]
        default = () if each.default is each.empty else (each.default,)
        fields.append((each.name, kind, *default))
    arguments = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
    try:
        _, definitions = msgspec.json.schema_components([arguments], ref_template="{name}")
    except TypeError as error:
        raise InputError(f"tool {name} takes a type that JSON cannot hold: {error}") from error
    schema = _inline(definitions["Arguments"], definitions)
    del schema["title"]
    supplied = tuple(each.name for each in parameters if each.name in SUPPLIED)
    return ToolSpec(name, description, schema), arguments, supplied


def _inline(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without references, and with a type on each enum: some providers insist on both."""
    if isinstance(schema, list):
        return [_inline(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    merged = definitions.get(schema.get("$ref", ""), {}) | schema
    if isinstance(values := merged.get("enum"), list) and all(isinstance(v, str) for v in values):
        merged = {"type": "string"} | merged
    return {key: _inline(value, definitions) for key, value in merged.items() if key != "$ref"}
