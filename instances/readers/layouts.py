"""What a reader expects of a table, and a table as its file gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from suite.instances.errors import InputError
from suite.instances.readers.columns import matches

HEADER_WITHIN = 100
"""How many lines are searched for the header."""


@dataclass(frozen=True)
class Layout:
    """One kind of table."""

    contents: str
    """What the rows are, in the plural. A workbook's sheet of this name is preferred."""
    columns: str
    """The columns that it needs, as a refusal names them."""
    fits: Callable[[Sequence[str]], bool]
    """Whether a row of cells is its header."""
    most_rows: int
    bare: tuple[str, ...] = ()
    """The columns of a table with just this many and no header, if such a table is read."""


@dataclass(frozen=True)
class Sheet:
    """A header and the rows below it, by their numbers in the file. Every cell is text."""

    names: list[str]
    rows: dict[int, list[str]]
    row_word: str = "Line"
    notes: list[str] = field(default_factory=list)


class NoHeader(InputError):
    """No row of a table names the columns that are needed."""


def naming(*choices: Sequence[str]) -> Callable[[Sequence[str]], bool]:
    """The test of a header that has a column for each role of one of the choices."""
    return lambda names: any(all(matches(names, role) for role in roles) for roles in choices)


def require_few_rows(count: int, layouts: Sequence[Layout]) -> None:
    """Refuses more rows than any of the layouts may have."""
    limit = max(layout.most_rows for layout in layouts)
    if count > limit:
        raise InputError(f"The table has more rows than the limit of {limit:,}; take a part of it.")


def no_header(layouts: Sequence[Layout], first: str) -> NoHeader:
    """The refusal of a table in which no row names the columns."""
    wanted = "; or ".join(layout.columns for layout in layouts)
    return NoHeader(
        f"No header names the columns {wanted}. The first line is {first!r:.80}: if that is the header, "
        "give its columns those names, and if not, add one."
    )
