"""The rows of a table, or the attributes of a graph's nodes or edges, in one shape."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.description import NodeId
from suite.instances.errors import InputError, unknown
from suite.instances.readers import cells, columns
from suite.instances.readers.columns import Column
from suite.instances.readers.units import LENGTH, RATE, Unit

_POINTS = ("pos", "position", "location", "coords", "coordinates")
_NESTED = {*_POINTS, "properties"}
_MOST_CHOICES = 60
_DITTO_MARKS = ('"', "''", "\N{DITTO MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}")
_seen: ContextVar[dict[str, None] | None] = ContextVar("seen", default=None)


@contextmanager
def requiring_columns(ignored: Collection[str]) -> Iterator[None]:
    """Refuses a name to ignore that is in none of the records that are made within it."""
    seen: dict[str, None] = {}
    token = _seen.set(seen)
    try:
        yield
    finally:
        _seen.reset(token)
    for name in ignored:
        if name.lower() not in seen:
            raise InputError(f"--ignore-column: {unknown('column', name, islice(seen, _MOST_CHOICES))}")


@dataclass(frozen=True)
class Records:
    """Named columns of equal length, which remember what was read. `where(row)` points to a row."""

    names: Sequence[str]
    cells: Sequence[Sequence[Any]]
    size: int
    where: Callable[[int], str]
    _read: set[int] = field(default_factory=set)
    _ignored: set[str] = field(default_factory=set)
    _units: dict[int, str] = field(default_factory=dict)
    _stated: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        if (seen := _seen.get()) is not None:
            seen.update(dict.fromkeys(filter(None, map(str.lower, self.names))))

    @classmethod
    def of(cls, items: Sequence[Mapping[str, Any]], where: Callable[[int], str]) -> Records:
        """The records of objects that need not all have the same attributes."""
        flat = [_flat(item) for item in items]
        keys = list(dict.fromkeys(key for item in flat for key in item))
        return cls([str(key) for key in keys], [_Attribute(flat, key) for key in keys], len(flat), where)

    def ignore(self, names: Collection[str]) -> None:
        """From now on, columns of these names are not found."""
        self._ignored.update(name.lower() for name in names)

    @property
    def offered(self) -> list[str]:
        """The names, with an empty one for each column that is ignored."""
        return ["" if name.lower() in self._ignored else name for name in self.names]

    def find(self, role: str) -> Column | None:
        """The column of this role, if there is one."""
        return columns.find(self.offered, role)

    def named(self, name: str) -> Column | None:
        """The column of exactly this name, if there is one."""
        return Column(self.offered.index(name)) if name in self.offered else None

    def require(self, role: str) -> Column:
        """The column of this role."""
        if column := self.find(role):
            return column
        raise InputError(f"{self.where(0)} has no {role}.")

    def name(self, column: Column) -> str:
        """A column as messages call it."""
        return self.names[column.place] or f"column {column.place + 1}"

    def unit(self, column: Column) -> str:
        """The unit, or the units, in which a column's numbers were read."""
        return self._units[column.place]

    def states_unit(self, column: Column) -> bool:
        """Whether the file gave the unit in which a column's numbers were read."""
        return column.place in self._stated

    def peek(self, column: Column) -> list[Any]:
        """A column as it is, which does not yet count as used."""
        return list(self.cells[column.place])

    def values(self, column: Column) -> list[Any]:
        """A column as it is."""
        self._read.add(column.place)
        values = self.peek(column)
        for row, value in enumerate(values):
            if isinstance(value, str) and value in _DITTO_MARKS:
                raise InputError(f"{self.where(row)}: {self.name(column)} is a ditto mark; write the value.")
        return values

    def ids(self, column: Column) -> list[NodeId]:
        """A column of node ids, as they were typed."""
        values = self.values(column)
        for row, value in enumerate(values):
            if value is None or value == "":
                raise InputError(
                    f"{self.where(row)} has no {self.names[column.place] or 'id'}; fill it in. If it is a "
                    "row of units, move them into the header, as in `x (cm)` or `rate (kbit/s)`."
                )
        return [cells.node_id(value) for value in values]

    def flags(self, column: Column) -> list[bool | None]:
        """A column of yes and no, with None for a blank cell."""
        values = self.values(column)
        flags = [cells.truth(value) for value in values]
        for row, value in enumerate(values):
            if flags[row] is None and not cells.is_blank(value):
                raise self.fault(
                    row, column, f"not true or false; correct it, or {columns.set_aside(self.name(column))}"
                )
        return flags

    def numbers(self, wanted: Sequence[Column], faults: dict[int, InputError] | None = None) -> Floats:
        """Finite numbers in our units, with a column for each wanted, and NaN for a blank cell.

        A cell that is no number is refused, or with `faults` is blank and has its error kept there.
        """
        table = [self._with_units(column) for column in wanted]
        comma = any(cells.has_decimal_comma(cell) for values, _ in table for cell in values)
        found = np.full((self.size, len(wanted)), np.nan)
        for k, (values, scales) in enumerate(table):
            for row, cell in enumerate(values):
                try:
                    found[row, k] = cells.number(cell, comma) * scales[row]
                except InputError as error:
                    if faults is None:
                        raise self.fault(row, wanted[k], str(error)) from None
                    faults.setdefault(row, self.fault(row, wanted[k], str(error)))
        return found

    def amounts(self, column: Column) -> Floats:
        """One column of `numbers`, of which none may be negative."""
        faults: dict[int, InputError] = {}
        found = self.numbers([column], faults)[:, 0]
        for fault in faults.values():
            if np.isnan(found).all():
                raise InputError(
                    f"{fault} If the column is not for this, {columns.set_aside(self.name(column))}."
                )
            raise fault
        for row in np.flatnonzero(found < 0)[:1]:
            raise InputError(
                f"{self.where(row)} has {self.name(column)} {found[row]:g}, which cannot be negative."
            )
        return found

    def fault(self, row: int, column: Column, remark: str) -> InputError:
        """The error that shows a cell, and goes on with the remark."""
        cell = self.cells[column.place][row]
        return InputError(f"{self.where(row)}: {self.name(column)} is {cell!r:.40}, {remark}.")

    def unread(self) -> list[str]:
        """The names of the columns that nothing has been taken from."""
        unread = [(k, name) for k, name in enumerate(self.names) if k not in self._read]
        return [name or f"column {k + 1}" for k, name in unread if name or any(self.cells[k])]

    def _with_units(self, column: Column) -> tuple[list[Any], list[float]]:
        """A column's cells without their units, and each one's scale.

        The unit is in the cell, in a column of units or in the header. It is assumed only if no row has one.
        """
        values, quantity = self.values(column), column.quantity
        if quantity is None:
            return values, [1.0] * self.size
        units = self._listed_units(column)
        for row, value in enumerate(values):
            bare, text = cells.split_unit(value)
            if text and (unit := quantity.unit(text)):
                values[row], units[row] = bare, unit
        filled = [row for row, value in enumerate(values) if not cells.is_blank(value)]
        stated = [row for row in filled if units[row] not in (None, quantity.default)]
        if stated and column.unit is None and not all(units[row] for row in filled):
            remark = "whose unit other rows leave open; give every row one, or put theirs in the header"
            raise self.fault(stated[0], column, remark)
        if column.unit or any(units):
            self._stated.add(column.place)
        used = [unit or column.unit or quantity.default for unit in units]
        names = dict.fromkeys(used[row].name for row in filled)
        self._units[column.place] = " and ".join(names) or quantity.default.name
        return values, [unit.scale for unit in used]

    def _listed_units(self, column: Column) -> list[Unit | None]:
        """Each row's unit according to a column of units, if there is one."""
        quantity = column.quantity
        listing = columns.find_units(self.offered, column) if quantity in (RATE, LENGTH) else None
        if quantity is None or listing is None:
            return [None] * self.size
        texts = ["" if cells.is_blank(cell) else str(cell) for cell in self.peek(listing)]
        known = {text: quantity.unit(text) for text in set(texts)}
        if quantity is LENGTH and self.name(listing).lower() == "unit" and not any(known.values()):
            return [None] * self.size  # such as the number of a flat
        self._read.add(listing.place)
        for row, text in enumerate(texts):
            if text and known[text] is None:
                raise self.fault(row, listing, f"which is no unit of {self.name(column)} that is known here")
            if text and column.unit not in (None, known[text]):
                raise self.fault(row, listing, f"but the header says {self.name(column)}; correct one")
        return [known[text] for text in texts]


class _Attribute(Sequence[Any]):
    """One attribute of every item. It is a view, as items may have thousands that nobody reads."""

    def __init__(self, items: Sequence[Mapping[str, Any]], name: str) -> None:
        self._items, self._name = items, name

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, row: Any) -> Any:
        return self._items[row].get(self._name)

    def __iter__(self) -> Iterator[Any]:
        return (item.get(self._name) for item in self._items)


def _flat(item: Mapping[str, Any]) -> Mapping[str, Any]:
    """Attributes with a nested `location` or `properties`, or a point such as `pos`, spread out."""
    if _NESTED.isdisjoint(item):
        return item
    flat: dict[str, Any] = {}
    for key, value in item.items():
        if key in _NESTED and isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": cell for inner, cell in _flat(value).items()}
        elif key in _POINTS and isinstance(value, list | tuple | np.ndarray) and len(value) in (2, 3):
            flat |= {f"{key}.{axis}": cell for axis, cell in zip("xyz", value, strict=False)}
        else:
            flat[key] = value
    return flat


def looks_commented(node: NodeId) -> bool:
    """Whether an id starts with a mark that comments a line out in some programs."""
    return isinstance(node, str) and bool(re.match(r"#|//|%|;|--|!", node))
