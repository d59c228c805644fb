"""Tables in text files: finds the header and the separator, and keeps every cell as it was typed."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from suite.instances.errors import InputError, counted
from suite.instances.readers.layouts import HEADER_WITHIN, Layout, Sheet, no_header, require_few_rows

_SEPARATORS = ("\t", ";", ",", "|", " ")
_COMMENT = re.compile(r"\s*(#([\s,;|]|$)|```)")


def text_sheet(path: Path, layouts: Sequence[Layout]) -> Sheet:
    """The table below the first line that is the header of one of the layouts."""
    lines = _lines(path)
    notes = []
    if header := _header(lines, layouts):
        place, separator = header
        names, span = _header_cells(lines, place, separator)
        if above := [line.strip() for line in lines[:place] if _has_text(line)]:
            notes.append(f"Skipped above the header: {counted(len(above), 'line')}, from {above[0]!r:.60}.")
        start = place + span
    else:
        (names, separator), start = _bare(lines, layouts), 0
        notes.append(f"There is no header, so the columns are taken as {', '.join(names)}.")
    layouts = [layout for layout in layouts if layout.fits(names)]
    require_few_rows(sum(map(_has_text, lines[start:])), layouts)
    rows = dict(_rows(lines, start, separator, notes))
    _require_aligned(rows, names, separator)
    return Sheet(names, rows, notes=notes)


def _lines(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("This is not UTF-8 text; save the table as CSV UTF-8.") from None
    if not text.strip():
        raise InputError("The file is empty.")
    if "\0" in text:
        raise InputError("The text contains NUL characters; save the table as CSV UTF-8.")
    return text.split("\n")


def _has_text(line: str) -> bool:
    return bool(line.strip("".join(_SEPARATORS)))


def _split(line: str, separator: str) -> list[str]:
    """A line's cells, with quote marks as ordinary text."""
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


def _quoted(lines: Sequence[str], start: int, separator: str) -> tuple[list[str], int] | None:
    """The cells of the row that starts at a line, and how many lines it takes.

    None if a quote is never closed, or would swallow rows.
    """
    if '"' not in lines[start]:
        return _split(lines[start], separator), 1
    rest = (lines[place] for place in range(start, len(lines)))
    if separator == " ":
        rest = (" ".join(line.split()) for line in rest)
    reader = csv.reader(
        (f"{line}\n" for line in chain(rest, [""])), delimiter=separator, skipinitialspace=True
    )
    try:
        row = next(reader)
    except csv.Error:
        return None
    if start + reader.line_num > len(lines) or any(_holds_rows(cell, len(row), separator) for cell in row):
        return None
    return [cell.strip() for cell in row], reader.line_num


def _holds_rows(cell: str, width: int, separator: str) -> bool:
    """Whether a quoted cell is rather the rows between two ditto marks, which are valid CSV."""
    if "\n" not in cell or separator not in cell:
        return False
    opens_with_a_lone_mark = cell.lstrip(" ")[0] in ("\n", separator)
    return separator in "\t " or opens_with_a_lone_mark or cell.count(separator) >= width - 1


def _rows(lines: list[str], place: int, separator: str, notes: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row that is neither empty nor a comment, with the number of its first line."""
    comments, joined = [], []
    while place < len(lines):
        if _COMMENT.match(lines[place]):
            comments.append(place + 1)
            place += 1
            continue
        found = _quoted(lines, place, separator)
        if found is None and separator not in "\t ":
            raise InputError(
                f"On line {place + 1}, a quote is not closed, and would swallow the rows below it. Remove "
                'it, or write a cell that holds a quote mark as in "a 5"" pipe".'
            )
        row, span = found or (_split(lines[place], separator), 1)
        if span > 1:
            joined.append(place + 1)
        if row and _COMMENT.match(row[0]):  # which a spreadsheet has put in quotes
            comments.append(place + 1)
        elif any(row):
            yield place + 1, row
        place += span
    if comments:
        notes.append(f"Skipped as comments: {counted(len(comments), 'line')}, from line {comments[0]}.")
    if joined:
        notes.append(
            f"With a line break inside quotes: {counted(len(joined), 'row')}, from line {joined[0]}."
        )


def _header_cells(lines: list[str], place: int, separator: str) -> tuple[list[str], int]:
    """A header may be written as a comment, and its cells may be wrapped over a few lines."""
    near = [lines[place][:100_000].lstrip("# "), *lines[place + 1 : place + 10]]
    names, span = _quoted(near, 0, separator) or (_split(near[0], separator), 1)
    return [" ".join(name.split()) for name in names], span


def _header(lines: list[str], layouts: Sequence[Layout]) -> tuple[int, str] | None:
    """The header's line and separator. A title may name the columns too, but has no such rows below it."""
    fallback = None
    for place in range(min(len(lines), HEADER_WITHIN)):
        for separator in _SEPARATORS:
            names, span = _header_cells(lines, place, separator)
            if any(layout.fits(names) for layout in layouts):
                if _heads_rows(lines, place + span, separator, names, layouts):
                    return place, separator
                fallback = place, separator
                break
    return fallback


def _heads_rows(
    lines: list[str], start: int, separator: str, names: list[str], layouts: Sequence[Layout]
) -> bool:
    """Whether the next line with any text can be a row under these names, and is no better header."""
    for place in range(start, min(len(lines), start + HEADER_WITHIN)):
        if not _has_text(lines[place]):
            continue
        readings = {mark: _header_cells(lines, place, mark)[0] for mark in _SEPARATORS}
        alike = len(readings[separator]) == len(names)
        if not alike and any(layout.fits(cells) for layout in layouts for cells in readings.values()):
            return False
        if not _COMMENT.match(lines[place]):
            return alike or (separator != " " and len(readings[separator]) > 1)
    return False


def _bare(lines: list[str], layouts: Sequence[Layout]) -> tuple[list[str], str]:
    """The columns and the separator of a table with no header."""
    texts = [line for line in lines[:HEADER_WITHIN] if line.strip()] or [""]
    first = next((line for line in texts if not _COMMENT.match(line)), texts[0])
    for separator in _SEPARATORS:
        width = len(list(filter(None, _header_cells([first], 0, separator)[0])))
        for layout in layouts:
            if layout.bare and width == len(layout.bare):
                return list(layout.bare), separator
    raise no_header(layouts, first)


def _require_aligned(rows: dict[int, list[str]], names: list[str], separator: str) -> None:
    """Refuses a row whose cells may have slipped into the wrong columns."""
    named = [place for place, name in enumerate(names) if name]
    gaps = [place for place in range(named[0], named[-1]) if not names[place]]
    for line, row in rows.items():
        filled = len(row)
        while not row[filled - 1]:
            filled -= 1
        if filled > len(names) or (separator == " " and 1 < filled < len(names)):
            raise InputError(
                f"Line {line} has {filled} cells, but the header has {len(names)}. Put quotes round a cell "
                "that contains the separator, and fill in any that is missing."
            )
        if separator == "\t" and any(row[place] for place in gaps if place < filled):
            raise InputError(f"Line {line} has a cell under no name; put exactly one tab between columns.")
