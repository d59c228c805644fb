"""A chart as plain data. A page draws it with Observable Plot, and a paper gets it from matplotlib."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Axis:
    """A label and a scale."""

    label: str
    log: bool = False
    ticks: Sequence[float] = ()


@dataclass(frozen=True)
class Series:
    """One solver's points. A band from `low` to `high` runs along as many of them as it has values."""

    solver: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Chart:
    """`name` is fit for a file name.

    `steps` hold each value until the next, and `points` are joined by straight lines. A `histogram` has
    bin edges in `x` and counts in `y`. A `stack` is a bar per solver, with the master's and the pricer's
    parts in `y`.
    """

    name: str
    title: str
    kind: Literal["steps", "points", "histogram", "stack"]
    x: Axis
    y: Axis
    series: Sequence[Series]
    note: str = ""
    rules: Sequence[tuple[str, float]] = ()
    """Labelled horizontal lines."""


def rounded(values: Iterable[float]) -> list[float]:
    """Four significant digits: more than a chart can show, and far shorter than a float."""
    return [float(f"{value:.4g}") for value in values]
