"""The rows of a table, or the attributes of a graph's nodes or edges, in one shape."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.description import NodeId
from suite.instances.errors import InputError
from suite.instances.readers import columns
from suite.instances.readers.columns import Column

_BLANK = {"", "-", "na", "n/a", "null", "none"}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?\d*,\d+(e[+-]?\d+)?", re.IGNORECASE)
"""A number whose comma cannot be a thousands separator."""


@dataclass(frozen=True)
class Records:
    """Named columns of equal length. `where(row)` is how a message points to a row."""

    names: Sequence[str]
    cells: Sequence[Sequence[Any]]
    size: int
    where: Callable[[int], str]
    _read: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, items: Sequence[Mapping[str, Any]], where: Callable[[int], str]) -> "Records":
        """The records of objects that need not all have the same attributes."""
        names = list(dict.fromkeys(key for item in items for key in item))
        return cls(names, [_Attribute(items, name) for name in names], len(items), where)

    def find(self, role: str) -> Column | None:
        """The column of this role, if there is one."""
        return columns.find(self.names, role)

    def require(self, role: str) -> Column:
        """The column of this role."""
        if column := self.find(role):
            return column
        raise InputError(f"{self.where(0)} has no {role}.")

    def values(self, column: Column) -> list[Any]:
        """A column as it is."""
        self._read.add(column.place)
        return list(self.cells[column.place])

    def ids(self, column: Column) -> list[NodeId]:
        """A column of node ids, as they were typed."""
        values = self.values(column)
        for row, value in enumerate(values):
            if value is None or value == "":
                name = self.names[column.place] or "id"
                raise InputError(f"{self.where(row)} has no {name}; fill it in, or remove a row of units.")
        return [node_id(value) for value in values]

    def numbers(self, wanted: Sequence[Column]) -> Floats:
        """Finite numbers with a column for each wanted, and NaN for a blank cell."""
        table = [self.values(column) for column in wanted]
        comma = any(isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell) for c in table for cell in c)
        found = np.empty((self.size, len(wanted)))
        for k, (column, cells) in enumerate(zip(wanted, table, strict=True)):
            for row, cell in enumerate(cells):
                try:
                    found[row, k] = _number(cell, comma) * column.scale
                except InputError as error:
                    name = self.names[column.place]
                    raise InputError(f"{self.where(row)}: {name} is {cell!r:.40}, {error}.") from None
        return found

    def unread(self) -> list[str]:
        """The names of the columns that nothing has been taken from."""
        unread = [(k, name) for k, name in enumerate(self.names) if k not in self._read]
        return [name or f"column {k + 1}" for k, name in unread if name or any(self.cells[k])]


class _Attribute(Sequence[Any]):
    """One attribute of every item. It is a view, as items may have thousands that nobody reads."""

    def __init__(self, items: Sequence[Mapping[str, Any]], name: str) -> None:
        self._items, self._name = items, name

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, row: Any) -> Any:
        return self._items[row].get(self._name)


def node_id(value: Any) -> NodeId:
    """An id that a JSON file can hold: whole numbers stay numbers, and the rest is text."""
    if isinstance(value, float) and value.is_integer():  # as pandas leaves ids in a table of floats
        return int(value)
    if isinstance(value, str | bool) or not isinstance(value, Integral):
        return str(tuple(value) if isinstance(value, list) else value)
    return int(value)


def _number(cell: Any, decimal_comma: bool) -> float:
    if cell is None or (isinstance(cell, str) and cell.strip().lower() in _BLANK):
        return math.nan
    text = str(cell).strip().replace("\N{MINUS SIGN}", "-")
    if decimal_comma and isinstance(cell, str):
        if "." in text:
            raise InputError("but other numbers have a decimal comma; use one mark, and none for thousands")
        text = text.replace(",", ".")
    if _PLAIN.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    if "," in text:
        raise InputError("whose comma is ambiguous; write it with a decimal point and no thousands separator")
    raise InputError("which is not a finite number; write a plain one, such as 1234.5, with no unit")
