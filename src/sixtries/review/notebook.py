"""Tables for a notebook, which styles them itself."""

from collections.abc import Iterable, Sequence
from html import escape


def html_table(headers: Sequence[str], rows: Iterable[Sequence[str]], notes: Iterable[str]) -> str:
    """The first column holds names. All text is escaped, and kept from being read as maths."""
    body = "".join(_row("td", row) for row in rows)
    below = "".join(f"<p>{escape(note)}</p>" for note in notes)
    table = f"<table><thead>{_row('th', headers)}</thead><tbody>{body}</tbody></table>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{below}</div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    aligned = zip(["left", *["right;white-space:nowrap"] * (len(cells) - 1)], cells, strict=True)
    made = (f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>' for side, cell in aligned)
    return f"<tr>{''.join(made)}</tr>"
