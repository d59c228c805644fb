"""Tables in text files: finds the header and the separator, and keeps every cell as it was typed."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from suite.instances.errors import InputError
from suite.instances.limits import require_small_file
from suite.instances.readers.columns import matches
from suite.instances.readers.records import Records

_SEPARATORS = ("\t", ";", ",", "|", " ")
_HEADER_WITHIN = 100
_SPARE_COLUMNS = 8
"""Room to see cells beyond the header, which are empty unless a row has gone wrong."""

Roles = Sequence[tuple[str, str]]


def read_table(path: Path, required: Roles, most_rows: int, bare_pairs: bool = False) -> Records:
    """The rows below the first line that names one of the `required` pairs of columns.

    With `bare_pairs`, a table of just two columns needs no header.
    """
    import pandas as pd

    lines = _lines(path)
    header, separator = _header(lines, required) or (-1, "")
    if header >= 0:
        names = _cells(lines[header], separator)
    elif bare_pairs and (separator := _pair_separator(lines)):
        names = list(required[0])
    else:
        wanted = ", or ".join(" and ".join(pair) for pair in required)
        first = next(line for line in lines if line.strip())
        raise InputError(f"No header names the columns {wanted}; add one. The first line is {first!r:.80}.")
    body = lines[header + 1 :]
    if sum(bool(line.strip(separator + " ")) for line in body) > most_rows:
        raise InputError(f"The table has more rows than the limit of {most_rows:,}; take a part of it.")
    width = len(names) + _SPARE_COLUMNS
    try:
        # A first row of full width fixes the number of columns. Blank lines stay, to keep the numbering.
        frame = pd.read_csv(
            io.StringIO("\n".join([separator.join("-" * width), *body])),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        cause = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + header), str(error).strip())
        raise InputError(f"A row has too many cells, or a quote is not closed ({cause}).") from None
    rows = {header + k + 1: [cell.strip() for cell in row] for k, row in enumerate(frame.values) if k}
    rows = {line: row for line, row in rows.items() if any(row) and not re.match(r"#( |$)|```", row[0])}
    if not rows:
        raise InputError("The table has a header, but no rows.")
    _require_aligned(rows, names, separator)
    numbers = list(rows)
    return Records(names, list(zip(*rows.values(), strict=True)), len(rows), lambda k: f"Line {numbers[k]}")


def _require_aligned(rows: dict[int, list[str]], names: list[str], separator: str) -> None:
    """Refuses a row whose cells may have slipped into the wrong columns."""
    named = [place for place, name in enumerate(names) if name]
    gaps = [place for place in range(named[0], named[-1]) if not names[place]]
    for line, row in rows.items():
        filled = max(place for place, cell in enumerate(row) if cell) + 1
        if filled > len(names) or (separator == " " and 1 < filled < len(names)):
            raise InputError(
                f"Line {line} has {filled} cells, but the header has {len(names)}. Put quotes round a cell "
                "that contains the separator, and fill in any that is missing."
            )
        if separator == "\t" and any(row[place] for place in gaps):
            raise InputError(f"Line {line} has a cell under no name; put exactly one tab between columns.")


def _lines(path: Path) -> list[str]:
    require_small_file(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("This is not UTF-8 text; save the table as CSV UTF-8.") from None
    if not text.strip():
        raise InputError("The file is empty.")
    if "\0" in text:  # pandas would cut a cell short there
        raise InputError("The text contains NUL characters; save the table as CSV UTF-8.")
    return text.split("\n")


def _cells(line: str, separator: str) -> list[str]:
    line = line[:100_000].lstrip("# ")
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _header(lines: list[str], required: Roles) -> tuple[int, str] | None:
    """The header's line and separator. Of two such lines in a row, the first is a title."""
    found = None
    for place, line in enumerate(lines[:_HEADER_WITHIN]):
        fitting = [mark for mark in _SEPARATORS if _names_any(_cells(line, mark), required)]
        if fitting:
            found = place, fitting[0]
        elif found and line.strip("".join(_SEPARATORS)):
            break
    return found


def _names_any(names: list[str], required: Roles) -> bool:
    return any(all(matches(names, role) for role in pair) for pair in required)


def _pair_separator(lines: list[str]) -> str:
    first = next(line for line in lines if line.strip())
    return next((mark for mark in _SEPARATORS if len(list(filter(None, _cells(first, mark)))) == 2), "")
