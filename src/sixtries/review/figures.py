"""Numbers as they stand in tables. A dash is a figure that no game gives."""

from collections.abc import Sequence

from sixtries.review.intervals import Interval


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


def percent_range(interval: Interval | None) -> str:
    return "-" if interval is None else f"{percent(interval[0])[:-1]}-{percent(interval[1])}"


def number_range(interval: Interval | None) -> str:
    return "-" if interval is None else f"{interval[0]:.2f}-{interval[1]:.2f}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or cost == 0 else f"${cost:.4f}"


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
