"""What one cell holds: an id, a number with or without a unit, or yes or no."""

import math
import re
from numbers import Integral
from typing import Any

from suite.instances.description import NodeId
from suite.instances.errors import InputError

_BLANK = {"", "-", "na", "n/a", "null", "none"}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?\d*,\d+(e[+-]?\d+)?", re.IGNORECASE)
"""A number whose comma cannot be a thousands separator."""
_WITH_UNIT = re.compile(r"(.*\d)\s*([^\d\s.,]\D*)")
_TRUTH = dict.fromkeys(["true", "yes", "y", "t", "x", "1", "1.0", "on"], True)
_TRUTH |= dict.fromkeys(["false", "no", "n", "f", "0", "0.0", "off"], False)


def is_blank(cell: Any) -> bool:
    """Whether a cell says that there is no value."""
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _BLANK)


def node_id(value: Any) -> NodeId:
    """An id that a JSON file can hold: whole numbers stay numbers, and the rest is text."""
    if type(value) is str:
        return value
    if isinstance(value, float) and value.is_integer():  # as pandas leaves ids in a table of floats
        return int(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        return str(tuple(value) if isinstance(value, list) else value)
    return int(value)


def truth(cell: Any) -> bool | None:
    """Yes or no, in any common spelling; None for anything else."""
    return _TRUTH.get(str(cell).strip().lower())


def split_unit(cell: Any) -> tuple[Any, str]:
    """`54 Mbit/s` as `54` and `Mbit/s`; a cell that ends in no unit, and an empty text."""
    if isinstance(cell, str) and len(cell) < 50 and (found := _WITH_UNIT.fullmatch(cell.strip())):
        return found[1], found[2]
    return cell, ""


def has_decimal_comma(cell: Any) -> bool:
    """Whether a cell can only be a number with a decimal comma."""
    return isinstance(cell, str) and "," in cell and bool(_DECIMAL_COMMA.fullmatch(cell))


def number(cell: Any, decimal_comma: bool = False) -> float:
    """A finite number, or NaN for a blank. An error's message continues a sentence that shows the cell."""
    if type(cell) is float and math.isfinite(cell):
        return cell
    if is_blank(cell):
        return math.nan
    text = str(cell).strip().replace("\N{MINUS SIGN}", "-")
    if decimal_comma and isinstance(cell, str):
        if "." in text:
            raise InputError("but other numbers have a decimal comma; use one mark, and none for thousands")
        text = text.replace(",", ".")
    if _PLAIN.fullmatch(text) and math.isfinite(found := float(text)):
        return found
    if "," in text:
        raise InputError("whose comma is ambiguous; write it with a decimal point and no thousands separator")
    raise InputError("which is not a finite number; write a plain one, such as 1234.5")
