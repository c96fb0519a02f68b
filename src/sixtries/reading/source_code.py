"""The arrays of quoted strings in a source file, as Pygments finds them. No code is run."""

import ast
import json
import re
from collections.abc import Container, Iterator
from enum import Enum, auto
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from sixtries.errors import InputError
from sixtries.limits import MAX_SOURCE_CHARACTERS
from sixtries.reading.tables import MalformedError

SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx")
OPENING, CLOSING = ("[", "{", "("), ("]", "}", ")")
BEFORE_A_LITERAL = ("=", "(", ",", "+", ":", "default", "return")  # others index, call or nest code

_SPLIT_NAME = re.compile(r"\b(\w{1,99})(?:\.(?:trim|strip)\(\))?\.split")
_SCRIPT = re.compile(r"^[ \t]*(?:(?:const|let|var) +\w+ *[:=]|export +\w+ |//|/\*)", re.MULTILINE)
_ASSIGNMENT = re.compile(
    r"""^\w[\w :.\[\]]{0,99}= *(?:(?:new )?\w*[\[{(]|["'`])|^export default""", re.M
)


class Kind(Enum):
    STRING = auto()
    NUMBER = auto()
    NAME = auto()
    SIGN = auto()


class Token(NamedTuple):
    kind: Kind
    text: str  # of a string, what stands between its quotes

    @property
    def sign(self) -> str:
        """This is its text, unless that was in quotes."""
        return "" if self.kind is Kind.STRING else self.text


def is_source(text: str, suffix: str) -> bool:
    """Tell source code by the name of its file, or by a line that assigns an array or a string."""
    if suffix in (".csv", ".tsv"):
        return False
    return suffix in SUFFIXES or _ASSIGNMENT.search(text) is not None


def literals(text: str, file: str) -> dict[str, Any]:
    """Return the arrays and objects that hold strings, by the names to which they are assigned.

    A string that is split counts as an array.
    """
    if len(text) > MAX_SOURCE_CHARACTERS:
        limit = f"source code may have {MAX_SOURCE_CHARACTERS:,} characters"
        raise InputError(f"{file} is too long: {limit}; save the words one to a line")
    try:
        return _assigned(_tokens(text, Path(file).suffix.lower()), set(_SPLIT_NAME.findall(text)))
    except EOFError:
        raise MalformedError(file, "it ends before its brackets are closed") from None


def only_literal(text: str) -> Any:
    """Return the value of a text that is one literal, as Python prints it, or else None."""
    if len(text) > MAX_SOURCE_CHARACTERS:
        return None
    try:
        value = ast.literal_eval(text.strip().removesuffix(";"))
        return json.loads(json.dumps(value, default=sorted))  # in the types of JSON
    except (ValueError, TypeError, SyntaxError, MemoryError):
        return None


def _assigned(tokens: Iterator[Token], split_names: Container[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    name, before, in_a_type = "", "=", False
    string = ""  # one that was just assigned, and may be split next
    for token in tokens:
        value = None
        if token.sign in OPENING and before in BEFORE_A_LITERAL:
            value = _bracketed(tokens)
        elif token.kind is Kind.STRING and before == "=":
            string = token.text
            value = _split(string) if name in split_names else None
        elif token.sign == "split":
            value = _split(string)
        elif token.sign in (":", "=", ";"):
            in_a_type = token.sign == ":"
        elif token.kind is Kind.NAME and not in_a_type and before != ".":
            name = token.text
        if _has_strings(value):
            found[f"{name} {len(found) + 1}" if name in found else name] = value
        if value or token.sign not in ("", ".", "trim", "strip", "(", ")"):
            string = ""
        before = token.sign
    return found


def _split(string: str) -> list[str]:
    words = re.findall(r"[^\s,;|]+", string)
    return words if len(words) > 1 else []


def _bracketed(tokens: Iterator[Token]) -> list[Any] | dict[str, Any]:
    """Read up to the closing bracket. What is computed, and not written out, is None."""
    items: list[Any] = []
    fields: dict[str, Any] = {}
    key, last = None, None
    value: Any = None
    for token in tokens:
        if token.sign in (":", "="):
            key, last, value = last, None, None
        elif token.sign in OPENING:
            last, value = token.text, _bracketed(tokens)
        elif token.sign != "," and token.sign not in CLOSING:
            last = token.text
            value = token.text if token.kind in (Kind.STRING, Kind.NUMBER) else None
        else:
            if key is not None:
                fields[key] = value
            elif last is not None:
                items.append(value)
            if token.sign in CLOSING:
                return fields or items
            key, last, value = None, None, None
    raise EOFError


def _has_strings(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_has_strings, value.values()))
    if isinstance(value, list):
        return any(map(_has_strings, value))
    return isinstance(value, str) and any(map(str.isalpha, value))


def _tokens(text: str, suffix: str) -> Iterator[Token]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Name, Number, String

    is_script = suffix != ".py" and (suffix in SUFFIXES or _SCRIPT.search(text))
    lexer = get_lexer_by_name("typescript" if is_script else "python")
    for quoted, parts in groupby(lexer.get_tokens(text), lambda part: part[0] in String):
        if quoted:  # a string comes in pieces: its quotes, its escapes and what lies between
            yield Token(Kind.STRING, _unquoted("".join(piece for _, piece in parts)))
            continue
        for sort, piece in parts:
            if sort in Name:
                yield Token(Kind.NAME, piece)
            elif sort in Number:
                yield Token(Kind.NUMBER, piece)
            elif piece.strip() and sort not in Comment:
                yield Token(Kind.SIGN, piece.strip())


def _unquoted(string: str) -> str:
    body = re.sub(r"\\[nrt\n]", " ", string.lstrip("rRuUbBfF").strip("\"'`"))
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), body)
