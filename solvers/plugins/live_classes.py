"""Classes that have no file of their own, such as those of a notebook."""

import dis
import hashlib
import io
import pickle
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from suite.instances.errors import InputError

_BOOKKEEPING = {"_abc_impl", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__"}


def pickled_with_digest(solver: type) -> tuple[bytes, str]:
    """The class by value, and a hash of its code and all that it refers to, the same in every session."""
    try:
        pickled = cloudpickle.dumps(solver)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{solver.__name__} refers to something that cannot be sent to a worker process ({error}). "
            "Create that in its load() method."
        ) from None
    buffer = io.BytesIO()
    _Describer(buffer).dump(solver)
    return pickled, hashlib.sha256(buffer.getvalue()).hexdigest()


class _Describer(cloudpickle.Pickler):
    """Writes what code does in place of where it was typed. The result is for hashing only."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._seen: set[object] = set()
        self._strings: dict[str, str] = {}

    def persistent_id(self, found: Any) -> object:
        if isinstance(found, str):  # Pickle would otherwise tell equal strings from identical ones.
            return self._strings.setdefault(found, found)
        if isinstance(found, set | frozenset):
            return sorted(found, key=repr)
        if isinstance(found, CodeType):
            return [found.co_code, list(found.co_consts), list(found.co_names), list(found.co_varnames)]
        if isinstance(found, ModuleType):
            return found.__name__
        if type(found).__module__.startswith("numba.") and hasattr(found, "py_func"):
            return [found.py_func, found.targetoptions]
        if type(found).__module__.startswith("torch") and hasattr(found, "numpy"):
            return found.detach().cpu().numpy()  # Its own pickle holds an address.
        if not isinstance(found, type | FunctionType) or _importable(found):
            return None
        if found in self._seen:
            return found.__qualname__
        self._seen.add(found)
        if isinstance(found, type):
            return [found.__bases__, [item for item in vars(found).items() if item[0] not in _BOOKKEEPING]]
        used = {name: found.__globals__.get(name) for name in sorted(_global_names(found.__code__))}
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
