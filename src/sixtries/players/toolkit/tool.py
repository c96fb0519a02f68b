"""Tools from plain functions."""

import inspect
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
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
    a string or defines `__str__`, and otherwise as JSON.
    """
    spec, arguments, supplied = _describe(
        getattr(function, "__func__", function), inspect.ismethod(function)
    )
    return Tool(spec, function, arguments, supplied)


@lru_cache(maxsize=256)  # every game binds the same methods anew
def _describe(
    function: Callable[..., object], is_method: bool
) -> tuple[ToolSpec, type[msgspec.Struct], tuple[str, ...]]:
    name, doc = function.__name__, docstring_parser.parse(inspect.getdoc(function) or "")
    description = " ".join(f"{doc.short_description or ''} {doc.long_description or ''}".split())
    if not description:
        raise InputError(f"tool {name} has no docstring: the model reads it, so write one")
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError as error:
        raise InputError(f"tool {name} has an annotation that is not imported: {error}") from error
    told = {each.arg_name: each.description for each in doc.params}
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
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
