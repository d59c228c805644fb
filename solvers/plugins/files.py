"""Finds the files that a plugin is made of: its local modules, and the weights and data that it opens."""

import importlib.util
import os
import re
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

lazy import safetensors

from suite.solvers.plugins.fingerprint import closure, imports

_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_DERIVED = re.compile(r"/__pycache__/|\.(egg|dist)-info/|\.nb[ic]$")
"""The caches of Python and numba, and package metadata."""


class OpenedFiles:
    """Calls `on_open(path, writing)` for the files that this process opens from now until `stop`."""

    def __init__(self, on_open: Callable[[Path, bool], None]) -> None:
        self._on_open: Callable[[Path, bool], None] | None = on_open
        sys.addaudithook(self._on_audit_event)
        self._watch_safetensors()

    def stop(self) -> None:
        """An audit hook cannot be removed, only silenced."""
        self._on_open = None

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], writing=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "os.rename":
            self._note(arguments[1], writing=True)
        elif event == "ctypes.dlopen":
            self._note(arguments[0])
        elif event == "import":
            self._note(arguments[1])  # The file, which is given only for an extension module.

    def _watch_safetensors(self) -> None:
        # safetensors opens files in native code, which raises no audit event. Without this wrapper, a plugin
        # that loads its weights with it would keep its old runs after the weights were trained again.
        safe_open = safetensors.safe_open

        def noting_open(filename: Any, *arguments: Any, **options: Any) -> Any:
            self._note(filename)
            return safe_open(filename, *arguments, **options)

        safetensors.safe_open = noting_open  # type: ignore[misc,assignment]

    def _note(self, name: object, writing: bool = False) -> None:
        if self._on_open and isinstance(name, str | bytes | os.PathLike):
            path = os.path.abspath(os.fsdecode(name))
            if path.endswith(f".{sys.implementation.cache_tag}.pyc") and not writing:
                with suppress(ValueError):  # Python reads this in place of the source.
                    path = importlib.util.source_from_cache(path)
            if not (_DERIVED.search(path) or is_installed(path)):
                self._on_open(Path(path), writing)


def is_installed(path: str | Path) -> bool:
    """Whether a file belongs to the system, Python, an installed library or linksched, not to a user."""
    return f"{path}/".startswith(_installed_folders())


def is_in_library(path: Path) -> bool:
    """Whether a path lies among the installed packages of some environment."""
    return not set(path.parts).isdisjoint(_LIBRARY_FOLDERS)


def with_local_imports(sources: Iterable[Path], roots: Iterable[Path]) -> set[Path]:
    """The sources, and the files under `roots` that they import, even if only inside a function."""
    roots = list(roots)

    def imported_by(file: Path) -> Iterable[Path]:
        for name in imports(file):
            dots = len(name) - len(name.lstrip("."))
            if dots:  # A relative import starts so many folders up.
                for root in file.parents[dots - 1 : dots]:
                    yield from _files_of(name[dots:], root)
                continue
            for root in roots:
                # An installed plugin's own package counts, but not the libraries beside it.
                is_own_package = file.is_relative_to(root / name.partition(".")[0])
                is_library = is_installed(root) or name.startswith("suite.")
                if is_own_package or not is_library:
                    yield from _files_of(name, root)

    return closure(sources, imported_by)


def _files_of(name: str, root: Path) -> list[Path]:
    """The files under `root` that importing a dotted name runs."""
    parts = name.split(".")
    stems = [root.joinpath(*parts[: k + 1]) for k in range(len(parts))]
    return [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file()]


@cache
def _installed_folders() -> tuple[str, ...]:
    ours = [importlib.util.find_spec(f"suite{part}") for part in ("", ".instances", ".solvers", ".harness")]
    folders = [
        *(folder for spec in ours if spec for folder in spec.submodule_search_locations or ()),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        # A cluster's modules, or a .pth file, add the libraries of other environments to the path.
        *(folder for folder in sys.path if Path(folder).name in _LIBRARY_FOLDERS),
        *(f"{sys.prefix}/{name}" for name in ("lib", "share")),
        *("/proc", "/sys", "/etc", "/lib", "/usr/lib", "/usr/share", "/System", "/dev/null", "/dev/urandom"),
    ]
    return tuple(f"{form}/" for folder in folders for form in (folder, os.path.realpath(folder)))
