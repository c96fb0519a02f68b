"""Jinja templates whose blocks are filled in one at a time: ours, and a user's.

Jinja has no high-level way to render one block, or to learn whether an `if` passes one over. This
module alone uses its low-level API for that, which is why pyproject.toml bounds its version.
"""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.sandbox import SandboxedEnvironment

from sixtries.errors import InputError
from sixtries.game.rules import Rules
from sixtries.players.wording import PROMPTS

BLOCKS = ("system", "example_turn", "example_reply", "turn", "reply")
_NO_EXAMPLE = "{% block example_reply %}{% endblock %}"
_AS_IS = "if it is no template, add --verbatim yes"


def render_shipped(file: Path, block: str, rules_template: Path, known: Mapping[str, Any]) -> str:
    """Fill in one block of a template of ours."""
    template = _environment(rules_template, file.parent).get_template(file.name)
    return "".join(template.blocks[block](template.new_context(dict(known)))).strip()


class UserTemplate:
    """It holds the blocks with which a user's file replaces ours. With no source it has none."""

    def __init__(self, source: str = "", file: str | Path | None = None) -> None:
        self._source, self._file = source, file

    @classmethod
    def checked(cls, source: str, file: str | Path) -> "UserTemplate":
        """Refuse a file that cannot work. One with no blocks becomes the `system` block."""
        if not source.strip():
            raise InputError(f"the prompt {file} is empty: write the instructions in it")
        try:
            blocks = set(_compiled(source, Rules.template).blocks)
            if not blocks:
                source = "{% block system %}" + source + "{% endblock %}" + _NO_EXAMPLE
                _compiled(source, Rules.template)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{file}, line {error.lineno}: {error.message}; {_AS_IS}") from error
        line = next(_text_outside_blocks(_parsed(source)), None)
        if line is not None:
            cure = "move it into one, or make it a {# comment #}"
            raise InputError(f"{file}, line {line} is in no block, so is never sent: {cure}")
        strange = blocks.difference(BLOCKS)
        if strange:
            raise InputError(f"{file} has a block {min(strange)}: use {', '.join(BLOCKS)}")
        return cls(source, file)

    def has(self, block: str) -> bool:
        return block in _compiled(self._source, Rules.template).blocks

    def render(self, block: str, rules_template: Path, known: Mapping[str, Any]) -> str | None:
        """Fill in the block, or return None if the file has none or its `if` passes it over."""
        template = _compiled(self._source, rules_template)
        if block not in template.blocks:
            return None
        context = template.new_context(dict(known))
        reached: dict[str, Any] = {}

        def reach(name: str, scope: object) -> Iterator[str]:
            reached[name] = scope
            return iter(())

        try:
            # Run what stands between the blocks, such as `if`, `set` and `macro`, and no block.
            real = dict(context.blocks)
            context.blocks.update({name: [partial(reach, name)] for name in real})
            list(template.root_render_func(context))
            context.blocks.update(real)
            if block not in reached and block not in _inner_blocks(self._source):
                return None
            return "".join(template.blocks[block](reached.get(block, context))).strip()
        except Exception as error:  # a template is a program, and can raise anything
            raise InputError(
                f"the prompt {self._file} cannot be filled in: {error}; {_AS_IS}"
            ) from error


@cache
def _environment(rules_template: Path, folder: Path) -> jinja2.Environment:
    """Return an environment in which "rules.jinja" is that statement of the rules.

    It is sandboxed, because people pass prompt files around.
    """
    stated = jinja2.DictLoader({"rules.jinja": rules_template.read_text("utf-8")})
    return SandboxedEnvironment(
        loader=jinja2.ChoiceLoader([stated, jinja2.FileSystemLoader(folder)]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _parsed(source: str) -> nodes.Template:
    return _environment(Rules.template, PROMPTS).parse(source)


@lru_cache(maxsize=64)
def _compiled(source: str, rules_template: Path) -> jinja2.Template:
    return _environment(rules_template, PROMPTS).from_string(source)


@lru_cache(maxsize=64)
def _inner_blocks(source: str) -> frozenset[str]:
    """Return the names of the blocks that stand within another."""
    blocks = _parsed(source).find_all(nodes.Block)
    return frozenset(inner.name for outer in blocks for inner in outer.find_all(nodes.Block))


def _text_outside_blocks(parent: nodes.Node) -> Iterator[int]:
    """Yield the number of each line that would be printed. A macro or a `set` prints nothing."""
    for node in parent.iter_child_nodes():
        if isinstance(node, nodes.TemplateData):
            text = node.data.lstrip()
            if text:
                yield node.lineno + node.data.removesuffix(text).count("\n")
        elif isinstance(parent, nodes.Output) or isinstance(node, nodes.Include):
            yield node.lineno
        elif not isinstance(node, nodes.Block | nodes.Macro | nodes.AssignBlock):
            yield from _text_outside_blocks(node)
