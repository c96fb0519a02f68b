"""Figures as the columns of a table, which the terminal, a notebook and the exports draw alike."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from sixtries.stats.figures import Figures
from sixtries.stats.measures import Kind, Measure, Shown, measures_of


class Column(NamedTuple):
    heading: str
    text: Callable[[Figures], str]


def headline_columns(kind: Kind, beside: Iterable[Measure] = ()) -> list[Column]:
    """The number of games, and the figures that every table has, and any that stand beside them."""
    count = Column(f"{kind.name}s", lambda figures: f"{figures.played:,}")
    headline = measures_of(kind, Shown.HEADLINE_AND_INTERVAL, Shown.HEADLINE)
    return [count, *columns_of(kind, [*headline, *beside])]


def columns_of(kind: Kind, measures: Iterable[Measure]) -> list[Column]:
    columns = []
    for measure in measures:
        columns.append(Column(measure.heading_for(kind), partial(_value, measure)))
        if measure.shown is Shown.HEADLINE_AND_INTERVAL:
            columns.append(Column("95% CI", partial(_interval, measure)))
    return columns


def worth_showing(measures: Iterable[Measure], rows: Sequence[Figures]) -> list[Measure]:
    """Those of the measures that any of these rows has a figure for."""
    return [each for each in measures if tells_anything(each, [row[each].value for row in rows])]


def tells_anything(measure: Measure, values: Sequence[float | None]) -> bool:
    if measure.unit.is_spent:
        return any(values)
    return any(value is not None for value in values)


def _value(measure: Measure, figures: Figures) -> str:
    return figures.written(measure)


def _interval(measure: Measure, figures: Figures) -> str:
    return measure.unit.written_range(figures[measure].interval)
