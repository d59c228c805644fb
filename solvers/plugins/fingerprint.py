"""Hashes of values and files, and the imports by which one source file depends on others."""

import ast
import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path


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


def closure[Item: Hashable](
    modules: Iterable[Item], imported_by: Callable[[Item], Iterable[Item]]
) -> set[Item]:
    """The modules, and all that they import, directly or not."""
    found, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += imported_by(module)
    return found


def imports(path: Path) -> Iterator[str]:
    """The dotted names that a file imports, in functions too. Relative ones keep their dots."""
    for node in _syntax_nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (prefix + alias.name for alias in node.names)


def attributes(path: Path) -> set[str]:
    """Every name that follows a dot in a file."""
    return {node.attr for node in _syntax_nodes(path) if isinstance(node, ast.Attribute)}


def _syntax_nodes(path: Path) -> Iterable[ast.AST]:
    try:
        return ast.walk(ast.parse(path.read_bytes()))
    except SyntaxError, ValueError, OSError:  # If the file is ever imported, that will say what is wrong.
        return ()


@lru_cache(maxsize=4096)
def _file_digest(path: Path, *size_and_times: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
