"""Where the files of `suite solve` and `suite convert` may go."""

import os
from collections.abc import Sequence
from pathlib import Path

from suite.instances import InputError, NetworkOptions


def input_files(source: object, options: NetworkOptions | None) -> list[Path]:
    """The files that a network is read from."""
    own = [Path(source)] if isinstance(source, str | os.PathLike) else []
    return own + (options.files if options else [])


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
