"""Where a command's files may go. It replaces only what is recognisably its own output of the same kind."""

import csv
import io
import json
import os
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from suite.instances import InputError, NetworkOptions
from suite.instances.storage import FileKind

_SOLUTION_HEAD = re.compile(rb'{"format":\d+,"objective":[^,]+,"upper_bound":[^,]+,"schedule":\[')


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        data = json.loads(content)
    except ValueError, RecursionError:
        return {}
    return data if isinstance(data, dict) else {}


def _is_solution(content: bytes) -> bool:
    """A large one takes seconds to decode, so ours is first told by how it begins."""
    if _SOLUTION_HEAD.match(content) and b'"flows":[' in content:
        return True
    return _json_object(content).keys() >= {"format", "objective", "upper_bound", "schedule", "flows"}


def _is_converted_instance(content: bytes) -> bool:
    """Users write instance files too, so ours is also told by its layout, and by having no reference."""
    data = _json_object(content)
    header = data.get("graph")
    return (
        isinstance(header, dict)
        and header.keys() >= {"format", "name", "radio", "demands"}
        and "reference" not in header
        and content == f"{json.dumps(data)}\n".encode()
    )


def _is_numbered_table(content: bytes, columns: list[str], optional: Sequence[str], first: int) -> bool:
    """Ours has these columns and no others, and counts up in the first of them with no number left out."""
    try:
        header, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
    except ValueError, csv.Error:
        return False
    if [name for name in header if name not in optional] != columns:
        return False
    if not content.endswith(b"\r\n") or any(len(row) != len(header) for row in rows):
        return False
    numbers = [number for number, _ in groupby(row[header.index(columns[0])] for row in rows)]
    return numbers == [str(first + place) for place in range(len(numbers))]


def _is_frame_table(content: bytes) -> bool:
    return _is_numbered_table(content, ["slot", "source", "target"], ["channel", "mbps"], 0)


ROUTE_COLUMNS = ["demand", "source", "target", "node", "next_hop", "mbps", "share"]
SOLUTION = FileKind("a solution", _is_solution)
SOLUTION_PAGE = FileKind("a solution's page", lambda content: b'id="drawing:solution"' in content)
FRAME_TABLE = FileKind("a frame's table", _is_frame_table)
ROUTES_TABLE = FileKind(
    "a table of routes", lambda content: _is_numbered_table(content, ROUTE_COLUMNS, [], 1)
)
CONVERTED_INSTANCE = FileKind("a converted instance", _is_converted_instance)
REPRODUCTION_PAGE = FileKind("a reproduction", lambda content: "Reproduction · linksched".encode() in content)
LEARNING_CURVE = FileKind(
    "a learning curve", lambda content: b"<!-- Iterations to target, validation -->" in content
)


def input_files(source: object, options: NetworkOptions | None) -> list[Path]:
    """The files that a network is read from."""
    own = [Path(source)] if isinstance(source, str | os.PathLike) else []
    return own + (options.files if options else [])


def output_files(out: Path, frame: bool) -> list[Path]:
    """The solution, its page, and with a frame its table, its routes and its solution."""
    endings = (".html", ".frame.csv", ".routes.csv", ".frame.json") if frame else (".html",)
    return [out, *(out.parent / (out.stem + ending) for ending in endings)]


def old_frame_files(out: Path) -> list[Path]:
    """The files of a frame that was made for an earlier solution at `out`."""
    table, routes, solution = output_files(out, frame=True)[2:]
    found = [path for path, kind in ((table, FRAME_TABLE), (routes, ROUTES_TABLE)) if kind.matches(path)]
    if SOLUTION.matches(solution) and not _has_page(solution):
        found.append(solution)
    return found


def _has_page(solution: Path) -> bool:
    """A solution with a page of its own is no frame, though the user may have named it like one."""
    return SOLUTION_PAGE.matches(output_files(solution, frame=False)[1])


def require_room_for_answer(out: Path, frame: bool, inputs: Sequence[Path] = ()) -> None:
    """Refuses if writing a solution to `out`, with its page and any frame, could fail or lose a file."""
    paths = output_files(out, frame)
    require_writable(paths if frame else paths + old_frame_files(out), inputs)
    for path, kind in zip(
        paths, (SOLUTION, SOLUTION_PAGE, FRAME_TABLE, ROUTES_TABLE, SOLUTION), strict=False
    ):
        kind.require_replaceable(path)
    if frame and paths[-1].exists() and _has_page(paths[-1]):
        raise InputError(f"The frame would overwrite the solution {paths[-1]}; choose another --out.")


def require_writable(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuses, before any work is done, an output that is an input or that could not be written."""
    for place, path in enumerate(outputs):
        if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
            raise InputError(f"{path} is an input, and would be overwritten; choose another --out.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file; give --out the name of a file.")
        if path in outputs[:place]:
            raise InputError(f"Two outputs would both be {path}; give --out a name that ends in .json.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{path} cannot be written, as {folder} is not a writable folder; change --out.")
