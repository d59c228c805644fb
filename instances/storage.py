"""Reading and writing files so that errors name the file and a crash leaves no half of one."""

import json
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suite.instances.errors import InputError


class _FileError(InputError):
    """An error that already names its file, which may be one read on the way."""


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Puts the file's name in front of whatever is wrong with it."""
    try:
        yield
    except OSError as error:
        raise _FileError(f"{path}: {error.strerror or error}.") from None
    except _FileError:
        raise
    except InputError as error:
        raise _FileError(f"{path}: {error}") from None


def load_json(path: str | Path) -> Any:
    """The decoded contents of a JSON file."""
    try:
        return json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from None


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """Afterwards the file is whole, or as it was before. Makes the folder if needed.

    An OSError names `path`, which that of a full disk would not do by itself.
    """
    path = Path(path)
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")  # a file's name need not be valid Unicode
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        os.replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


@dataclass(frozen=True)
class FileKind:
    """A kind of file that we write, and how to tell one by its contents."""

    name: str
    recognises: Callable[[bytes], bool]

    def matches(self, path: Path) -> bool:
        """Whether a file of this kind is there."""
        return path.is_file() and self.recognises(path.read_bytes())

    def require_replaceable(self, path: Path) -> None:
        """Refuses a path that holds anything else. An empty file has nothing to lose."""
        if path.is_file() and path.stat().st_size and not self.matches(path):
            raise InputError(
                f"{path} is not {self.name} that linksched wrote, and would be overwritten; "
                "move it, or choose another --out."
            )
