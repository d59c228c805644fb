"""A table, independent of whether it ends up in a page, a terminal or a paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from suite.harness.statistics import Estimate

MISS = "\N{DAGGER}"
"""The mark of a figure that holds a miss."""


@dataclass(frozen=True)
class Cell:
    """Plain text, which whoever shows it must escape."""

    text: str
    value: float | None = None
    """What it sorts by, and what a CSV file holds."""
    interval: tuple[float, float] | None = None
    detail: str = ""
    """A second line in small print."""
    deviation: float | None = None
    """The standard deviation, if the text gives one."""
    best: bool = False
    shade: float | None = None
    """From 0 to 1: how strongly a page tints it."""
    misses: int = 0
    """How many runs behind it count at the full budget. If any do, it is shown with `MISS`."""
    alarming: bool = False
    """Some runs behind it failed."""


@dataclass(frozen=True)
class Column:
    """A heading, and what a reader needs to know about the cells below."""

    title: str
    unit: str = ""
    numeric: bool = True
    more_is_better: bool = False
    minor: bool = False
    """Left out of LaTeX, and of a terminal that is too narrow for it."""
    about: str = ""
    """Small print that only a page has room for."""

    @property
    def lines(self) -> list[str]:
        """The title, broken after its first word to keep the column narrow."""
        return re.split(" |(?<=-)", self.title, maxsplit=1)

    @property
    def heading(self) -> str:
        """The title with its unit."""
        return f"{self.title} ({self.unit})" if self.unit else self.title


@dataclass(frozen=True)
class Row:
    """A line of cells."""

    cells: Sequence[Cell]
    solver: str | None = None
    """Whose line it is, for its colour and its description."""
    partial: bool = False
    """It lacks instances, so it stays below the others in any order."""
    quiet: bool = False
    """It is there for comparison, and a page shows it more faintly."""
    section: str = ""
    """What it measures, in a table that stacks several scores. Files give it as a heading above its rows."""


@dataclass(frozen=True)
class Table:
    """`name` is fit for a file name."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""

    def has_misses(self, column: int) -> bool:
        """Whether any figure in this column is marked."""
        return any(row.cells[column].misses for row in self.rows)

    @property
    def footnote(self) -> str:
        """What the mark means; empty if no figure has it."""
        marked = any(map(self.has_misses, range(len(self.columns))))
        return f"{MISS} Some runs missed, and count at the full budget." if marked else ""


MISSING = Cell("-")


def number(value: float) -> str:
    """Three significant digits, never with an exponent, and at most four decimals."""
    size = abs(value)
    decimals = sum(size < limit for limit in (99.95, 9.995, 0.9995, 0.09995)) if size else 0
    return f"{value:,.{decimals}f}"


def number_cell(value: float | None) -> Cell:
    """A number, or a dash."""
    return MISSING if value is None else Cell(number(value), value)


def estimate_cell(found: Estimate | None, misses: int = 0) -> Cell:
    """A value above its interval."""
    if found is None:
        return MISSING
    detail = "\N{EN DASH}".join(map(number, found.interval or ()))
    return Cell(number(found.value), found.value, found.interval, detail, misses=misses)
