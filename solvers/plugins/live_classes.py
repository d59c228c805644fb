"""Classes that have no file of their own, such as those of a notebook.

Such a class has no source to hash, and its pickle differs from one Python process to the next. So its runs
are keyed by a hash of its bytecode, and of every function and value that it refers to.
"""

import dis
import hashlib
import io
import pickle
import sys
from annotationlib import Format, get_annotations
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from suite.instances.errors import InputError
from suite.solvers.plugins.borrowing import names_in_package
from suite.solvers.plugins.parameters import annotations_of
from suite.solvers.plugins.sources import Source

_BOOKKEEPING = {
    *("_abc_impl", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__"),
    *("__annotations__", "__annotations_cache__", "__annotate_func__"),
}


def live_source(solver: type) -> Source:
    """The class by value, and a hash of its code and all that it refers to, the same in every session."""
    buffer = io.BytesIO()
    describer = _Describer(buffer)
    try:
        describer.dump(solver)
        pickled = cloudpickle.dumps(solver)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{solver.__name__} refers to something that cannot be sent to a worker process ({error}). "
            "Create that in its load() method."
        ) from None
    digest = hashlib.sha256(buffer.getvalue()).hexdigest()
    return Source(
        pickled=pickled, attribute=solver.__qualname__, digest=digest, uses=tuple(sorted(describer.uses))
    )


class _Describer(cloudpickle.Pickler):
    """A pickler for hashing only. It leaves out file names, line numbers and memory addresses.

    On its way it evaluates deferred annotations and lazy imports, which cloudpickle would lose or refuse.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.uses: set[str] = set()
        """The dotted names of what the code may take from libraries, which is described by name only."""
        self._seen: set[object] = set()
        self._strings: dict[str, str] = {}

    def persistent_id(self, found: Any) -> object:
        if isinstance(found, str):  # Pickle would otherwise tell equal strings from identical ones.
            return self._strings.setdefault(found, found)
        if isinstance(found, set | frozenset):
            return sorted(found, key=repr)
        if isinstance(found, CodeType):
            self.uses |= {*found.co_names, *names_in_package(found.co_names)}
            return [found.co_code, list(found.co_consts), list(found.co_names), list(found.co_varnames)]
        if isinstance(found, ModuleType):
            self.uses.add(found.__name__)
            return found.__name__
        if type(found).__module__.startswith("numba.") and hasattr(found, "py_func"):
            return [found.py_func, found.targetoptions]
        if type(found).__module__.startswith("torch") and hasattr(found, "numpy"):
            return found.detach().cpu().numpy()  # Its own pickle holds an address.
        if not isinstance(found, type | FunctionType):
            return None
        if _importable(found):
            self.uses.add(found.__module__)
            return None
        if found in self._seen:
            return found.__qualname__
        self._seen.add(found)
        if isinstance(found, type):
            if annotations := annotations_of(found):
                found.__annotations__ = annotations
            members = [item for item in vars(found).items() if item[0] not in _BOOKKEEPING]
            return [found.__bases__, members, list(annotations.items())]
        try:
            get_annotations(found)
        except NameError:
            found.__annotations__ = get_annotations(found, format=Format.STRING)
        names = sorted(_global_names(found.__code__) & found.__globals__.keys())
        used = {name: eval(name, found.__globals__) for name in names}
        cells = [cell.cell_contents for cell in found.__closure__ or ()]
        return [found.__code__, found.__defaults__, found.__kwdefaults__, used, cells]


def _importable(found: type | FunctionType) -> bool:
    return (
        found.__module__ != "__main__" and found.__module__ in sys.modules and "<" not in found.__qualname__
    )


def _global_names(code: CodeType) -> set[str]:
    names = {
        step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    }
    return names.union(*(_global_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
