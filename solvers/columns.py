"""The number of sets per iteration. It stands apart so that the command line need not load numpy for it."""

from numbers import Integral

from suite.instances.errors import InputError


def checked_columns(columns: int) -> int:
    """The number of sets per iteration; raises InputError unless it is a whole number from 1."""
    if not isinstance(columns, Integral) or columns < 1:
        raise InputError(
            f"The number of columns (sets per iteration) must be 1 or more, and whole, not {columns!r}."
        )
    return int(columns)
