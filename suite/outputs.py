"""Where the files of `suite solve` and `suite convert` may go."""

import os
from collections.abc import Sequence
from pathlib import Path

from suite.instances import InputError, NetworkOptions

_SOLUTION_PAGE = b'id="drawing:solution"'


def input_files(source: object, options: NetworkOptions | None) -> list[Path]:
    """The files that a network is read from."""
    own = [Path(source)] if isinstance(source, str | os.PathLike) else []
    return own + (options.files if options else [])


def output_files(out: Path, frame: bool) -> list[Path]:
    """The solution, its page, and with a frame its table and solution."""
    endings = (".html", ".frame.csv", ".frame.json") if frame else (".html",)
    return [out, *(out.parent / (out.stem + ending) for ending in endings)]


def require_no_other_page(out: Path) -> None:
    """The user names the solution only, and may not expect a page of the same name to be replaced."""
    page = output_files(out, frame=False)[1]
    if page.exists() and _SOLUTION_PAGE not in page.read_bytes():
        raise InputError(f"The page would overwrite {page}, which is not a solution's; choose another --out.")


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
