"""The one way to read a table, whether it is text, a workbook or a JSON list of objects."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from suite.instances.errors import InputError, counted
from suite.instances.limits import require_small_file
from suite.instances.readers.formats import refuse_other_format
from suite.instances.readers.layouts import Layout, require_few_rows
from suite.instances.readers.records import Records
from suite.instances.readers.text_tables import text_sheet
from suite.instances.readers.workbooks import workbook_sheet
from suite.instances.storage import load_json

WORKBOOKS = (".xlsx", ".xlsm")


def read_table(path: Path, layouts: Sequence[Layout], notes: list[str]) -> Records:
    """The rows of a table that has one of the layouts."""
    require_small_file(path)
    refuse_other_format(path)
    if path.suffix.lower() == ".json":
        return listed_objects(load_json(path), layouts)
    sheet = (workbook_sheet if path.suffix.lower() in WORKBOOKS else text_sheet)(path, layouts)
    rows = {number: row for number, row in sheet.rows.items() if row != sheet.names}
    if not rows:
        raise InputError("The table has a header, but no rows.")
    notes += [f"{path.name}: {note}" for note in sheet.notes]
    if repeats := len(sheet.rows) - len(rows):
        notes.append(f"{path.name}: Skipped, as repeating the header: {counted(repeats, 'row')}.")
    columns = list(zip_longest(sheet.names, *rows.values(), fillvalue=""))
    numbers = list(rows)
    return Records(
        [column[0] for column in columns],
        [column[1:] for column in columns],
        len(rows),
        lambda row: f"{sheet.row_word} {numbers[row]}",
    )


def listed_objects(data: Any, layouts: Sequence[Layout]) -> Records:
    """The records of a decoded JSON list of objects."""
    wanted = "; or ".join(layout.columns for layout in layouts)
    if not (isinstance(data, list) and data and all(isinstance(item, dict) for item in data)):
        raise InputError(f"Expected a JSON object for each row, in a list, with {wanted}.")
    require_few_rows(len(data), layouts)
    records = Records.of(data, lambda row: f"Item {row + 1}")
    if not any(layout.fits(records.names) for layout in layouts):
        raise InputError(f"The objects need {wanted}; they have {', '.join(records.names[:12])}.")
    return records
