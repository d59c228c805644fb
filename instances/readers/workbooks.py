"""Tables in Excel workbooks."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

lazy from openpyxl import load_workbook

from suite.instances.errors import InputError, counted
from suite.instances.limits import MOST_BYTES
from suite.instances.readers.layouts import HEADER_WITHIN, Layout, Sheet, no_header, require_few_rows

_ALSO_CALLED = {
    "nodes": ("site", "position"),
    "links": ("edge",),
    "demands": ("traffic", "load", "flow", "matrix"),
}


def workbook_sheet(path: Path, layouts: Sequence[Layout]) -> Sheet:
    """The sheet that holds a table of the first layout that any sheet has."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise InputError(f"Unpacked, the workbook is over {MOST_BYTES // 10**6} MB; save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no cells
            return _read(path, layouts)
    except InputError, OSError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"This is not a valid .xlsx workbook ({error}); save its sheet as CSV UTF-8."
        ) from None


def _read(path: Path, layouts: Sequence[Layout]) -> Sheet:
    with (
        closing(load_workbook(path, read_only=True, data_only=True)) as values,
        closing(load_workbook(path, read_only=True)) as formulas,
    ):
        tops = {
            page.title: list(islice(_rows(page, formulas[page.title]), HEADER_WITHIN))
            for page in values.worksheets
        }
        title, layout, header, names = _chosen(tops, layouts)
        rows: dict[int, list[str]] = {}
        for number, row in _rows(values[title], formulas[title]):
            if number > header:
                rows[number] = row
                require_few_rows(len(rows), [layout])
    notes = []
    if others := [repr(other) for other, top in tops.items() if top and other != title]:
        notes.append(f"The {layout.contents} are from sheet {title!r}, not from {', '.join(others)}.")
    if above := [" ".join(row).strip() for number, row in tops[title] if number < header]:
        notes.append(f"Skipped above the header: {counted(len(above), 'row')}, from {above[0]!r:.60}.")
    if not header:
        notes.append(f"There is no header, so the columns are taken as {', '.join(names)}.")
    return Sheet(names, rows, f"Sheet {title!r}, row", notes)


def _rows(values: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty. A formula that was never calculated is its text, and not a blank."""
    values.reset_dimensions()  # some programs store wrong ones
    formulas.reset_dimensions()
    for number, (row, typed) in enumerate(zip(values.iter_rows(), formulas.values, strict=True), 1):
        texts = [_text(cell, entry) for cell, entry in zip(row, typed, strict=True)]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            yield number, texts


def _text(cell: Any, typed: Any) -> str:
    value = cell.value
    if value is None:
        calculated_as_empty = cell.data_type == "str"
        return "" if typed is None or calculated_as_empty else str(typed)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and set(cell.number_format) == {"0"}:  # an id that is shown as 007
        return str(value).zfill(len(cell.number_format))
    return str(value).strip()


def _chosen(
    tops: dict[str, list[tuple[int, list[str]]]], layouts: Sequence[Layout]
) -> tuple[str, Layout, int, list[str]]:
    """A sheet's title, its layout, and its header's number, which is 0 if it has none, and names."""
    for contents in dict.fromkeys(layout.contents for layout in layouts):
        found = {}
        for title, top in tops.items():
            for number, row in top:
                names = [" ".join(cell.split()) for cell in row]
                for layout in layouts:
                    if layout.contents == contents and title not in found and layout.fits(names):
                        found[title] = title, layout, number, names
        hints = (contents.removesuffix("s"), *_ALSO_CALLED.get(contents, ()))
        titles = [title for title in found if title.lower() == contents]
        titles = titles or [title for title in found if any(hint in title.lower() for hint in hints)]
        titles = titles or list(found)
        if len(titles) > 1:
            raise InputError(
                f"Sheets {titles[0]!r} and {titles[1]!r} could both hold the {contents}; call the right one "
                f"{contents!r}."
            )
        if titles:
            return found[titles[0]]
    filled = [(title, top[0][1]) for title, top in tops.items() if top]
    if not filled:
        raise InputError("The workbook is empty.")
    for layout in layouts:
        if len(filled) == 1 and len(filled[0][1]) == len(layout.bare):
            return filled[0][0], layout, 0, list(layout.bare)
    raise no_header(layouts, ", ".join(filled[0][1]))
