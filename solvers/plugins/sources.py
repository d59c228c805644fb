"""Where a solver's class is, in a form that another process can load."""

import importlib
import importlib.util
import inspect
import pickle
import sys
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from types import ModuleType

from suite.instances.errors import InputError
from suite.solvers.base import Method, Pricer, Solver
from suite.solvers.plugins.builtin import BUILTINS


@dataclass(frozen=True)
class Source:
    """A module by its name, a plugin file, or a pickled class that has no file."""

    module: str = ""
    file: Path | None = None
    pickled: bytes = b""
    attribute: str = ""
    """The class in the module or file; without it, every solver that is defined there."""
    name: str = ""
    """The name that it is registered under, if any."""
    search_path: tuple[str, ...] = ()
    """Folders to import from, before the usual ones."""
    digest: str = ""
    """For a pickled class: a hash of its code."""
    uses: tuple[str, ...] = ()
    """For a pickled class: the dotted names of what it may take from libraries."""

    def __str__(self) -> str:
        place = str(self.file or self.module or "a class from this session")
        return f"{place}:{self.attribute}" if self.attribute else place

    @property
    def builtin(self) -> bool:
        """Whether it comes with linksched."""
        return self.name in BUILTINS and BUILTINS[self.name].reference == f"{self.module}:{self.attribute}"

    def classes(self) -> dict[str, type[Method]]:
        """Imports the solvers. That runs their code and extends `sys.path`: give it a process of its own."""
        sys.path[:0] = self.search_path
        if self.pickled:
            return {self.attribute: solver_class(pickle.loads(self.pickled))}
        module = _import_file(self.file) if self.file else importlib.import_module(self.module)
        if not self.attribute:
            return _defined_in(module, self)
        try:
            return {self.attribute: solver_class(reduce(getattr, self.attribute.split("."), module))}
        except AttributeError:
            raise InputError(f"There is no class {self}. A parameter is written key=value.") from None


def solver_class(found: object) -> type[Method]:
    """The object itself, or an InputError unless it is a solver's class that can be run."""
    if not (isinstance(found, type) and issubclass(found, Pricer | Solver)):
        raise InputError(f"{found!r} is not a subclass of suite.solvers.Pricer or suite.solvers.Solver.")
    if inspect.isabstract(found):
        raise InputError(f"{found.__name__} lacks the method {', '.join(sorted(found.__abstractmethods__))}.")
    return found


def import_root(file: Path, module: str) -> Path:
    """The folder from which `file` is imported under the name `module`."""
    return file.parents[module.count(".") + (file.stem == "__init__")]


def _import_file(file: Path) -> ModuleType:
    root = file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    sys.path.insert(0, str(file.parent))
    package = ".".join(file.parent.relative_to(root).parts)
    if package:
        sys.path.insert(1, str(root))
    # A plugin may be called random.py, and must not replace that module.
    stem = f"plugin_{file.stem}" if not package and file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(f"{package}.{stem.replace('.', '_')}".lstrip("."), file)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # The usual loader's cache would miss an edit made within the same second that keeps the file's size.
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def _defined_in(module: ModuleType, source: Source) -> dict[str, type[Method]]:
    own = {
        found: attribute
        for attribute, found in vars(module).items()
        if isinstance(found, type) and issubclass(found, Method) and found.__module__ == module.__name__
    }
    # A base class is for its subclasses to use, unless it is a whole solver with a name of its own.
    chosen = [
        found
        for found in own
        if not own.keys() & found.__subclasses__()
        or ("name" in vars(found) and not inspect.isabstract(found))
    ]
    if not chosen:
        raise InputError(f"{source} defines no Pricer or Solver. `suite new NAME` writes one to start from.")
    return {own[found]: solver_class(found) for found in chosen}
