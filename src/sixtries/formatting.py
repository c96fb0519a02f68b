"""Figures, names and others' text as they are shown. A dash is a figure that no game gives."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

Interval = tuple[float, float]

# Escapes and other controls but for tab and newline, the marks that reorder text, and surrogates.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def percent(share: float | None) -> str:
    """Rounding never turns a few failures into 100%, or a few successes into 0%."""
    if share is None:
        return "-"
    if 0.995 <= share < 1:
        return f"{min(share, 0.999):.1%}"
    return f"{max(share, 0.001):.1%}" if 0 < share < 0.005 else f"{share:.0%}"


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def signed(value: float) -> str:
    return f"{round(value, 2) + 0:+.2f}"  # the sum turns -0.0 into 0.0


def written_ends(interval: Interval, write: Callable[[float], str], step: float) -> tuple[str, str]:
    """Write both ends, rounded outwards to a `step` if they would otherwise look the same."""
    low, high = interval
    if low < high and round(low / step) == round(high / step):
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return write(low), write(high)


def percent_range(interval: Interval | None) -> str:
    if interval is None:
        return "-"
    low, high = map(percent, interval)
    if low == high:  # otherwise `percent` may have told them apart by a further digit
        low, high = written_ends(interval, percent, 0.01)
    return f"{low[:-1]}-{high}"


def number_range(interval: Interval | None) -> str:
    return "-" if interval is None else "-".join(written_ends(interval, number, 0.01))


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost >= 0.1 or cost == 0:
        return f"${cost:,.2f}"
    return f"${cost:.4f}" if cost >= 0.0001 else f"${cost:.6f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def in_series(names: Sequence[str]) -> str:
    """As in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def in_words(name: str) -> str:
    """A fault's or a field's name as it is read out."""
    return name.replace("_", " ")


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


def plain(text: object) -> str:
    return _CONTROL.sub("\ufffd", str(text).replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return " ".join(plain(text).split())


def without(model: str | None, entry: str) -> str:
    return entry.replace(f"@{model}", "") if model else entry


def short_names(models: Mapping[str, str | None]) -> tuple[str | None, dict[str, str]]:
    """From each entry's model: the only one, if there is just one, and each entry's name then."""
    named = set(models.values()) - {None}
    only = named.pop() if len(named) == 1 else None
    cut = {entry: without(only, entry) for entry in models}
    return only, {entry: entry if name in models else name for entry, name in cut.items()}
