"""Hashes of code, which decide whether a stored run still stands."""

import ast
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
_PACKAGE = "suite.solvers"
_INERT = {HOME / "base.py", HOME / "plugins" / "builtin.py", HOME / "__init__.py"}
"""These declare names and compute nothing, so a new solver or hook outdates no run."""


def digest(*parts: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """A hash of a file's bytes; empty if it is gone."""
    try:
        status = path.stat()
        return _file_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except FileNotFoundError:
        return ""


@cache
def engine_id() -> str:
    """Changes with the code of the loop, the master and the initial sets, but not with its comments."""
    from suite import instances

    filling = Path(instances.__file__).with_name("rules") / "conflicts.py"
    return digest(builtin_code([f"{_PACKAGE}.engine.loop"]), syntax_digest(filling))[:12]


def builtin_code(modules: Iterable[str]) -> str:
    """A hash of these modules of `suite.solvers`, and of those of its modules that they import."""
    files = closure({file for module in modules for file in _own_files(module)}, _own_imports)
    return digest(sorted(map(syntax_digest, files)))


@cache
def syntax_digest(path: Path) -> str:
    """A hash of what a module does: the same whatever its comments, docstrings, layout or Python version."""
    return digest(_plain(ast.parse(path.read_bytes())))


def closure(files: Iterable[Path], imported_by: Callable[[Path], Iterable[Path]]) -> set[Path]:
    """The files, and all that they import, directly or not."""
    found, waiting = set(), list(files)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += imported_by(file)
    return found


def imports(path: Path) -> Iterator[str]:
    """The dotted names that a file imports, in functions too. Relative ones keep their dots."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, OSError):  # If it is ever imported, that will say what is wrong.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (prefix + alias.name for alias in node.names)


def files_of(name: str, root: Path) -> list[Path]:
    """The files under `root` that importing a dotted name runs."""
    parts = name.split(".")
    stems = [root.joinpath(*parts[: k + 1]) for k in range(len(parts))]
    return [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file()]


def _own_files(name: str) -> list[Path]:
    if not name.startswith(f"{_PACKAGE}."):
        return []
    inner = name.removeprefix(f"{_PACKAGE}.")
    exported = [full[1:] for full in imports(HOME / "__init__.pyi") if full.endswith(f".{inner}")]
    files = [file for each in (inner, *exported) for file in files_of(each, HOME)]
    # A file system that ignores case would take the class Master for master.py.
    return [file for file in files if file not in _INERT and file in file.parent.iterdir()]


@cache
def _own_imports(path: Path) -> list[Path]:
    return [file for name in imports(path) for file in _own_files(name)]


@lru_cache(maxsize=4096)
def _file_digest(path: Path, *signature: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plain(node: object) -> object:
    # `ast.dump` differs between Python versions, mostly by fields that are empty.
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return [_plain(part) for part in node.values if getattr(part, "value", None) != ""]
    if isinstance(node, ast.AST):
        fields = {name: _plain(value) for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {name: value for name, value in fields.items() if value != []}]
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_docstring(item)]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
