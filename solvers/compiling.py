"""What happens when a kernel is neither loaded nor in numba's cache. As a rule, numba compiles it.

That takes about a second for each. A small network needs most only briefly, so they can run as Python.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from time import thread_time
from types import FunctionType
from typing import Any

import numpy as np
from numba.core import event
from numba.core.dispatcher import Dispatcher, OmittedArg

from suite.solvers.clock import paused

_SECONDS_PER_KERNEL = 1.0
"""A kernel that has run as Python for so long is worth compiling."""

_on_compile: ContextVar[Callable[[], None] | None] = ContextVar("on_compile", default=None)
_may_interpret = ContextVar("may_interpret", default=False)
_seconds_as_python: dict[Dispatcher, float] = defaultdict(float)
_numbas_own = Dispatcher._compile_for_args  # type: ignore[attr-defined]


class _NotCompiled(Exception):
    """Stops numba before it compiles."""


class _Listener(event.Listener):
    def on_start(self, _: event.Event) -> None:
        if callback := _on_compile.get():
            callback()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Listener())


@contextmanager
def before_compiling(callback: Callable[[], None]) -> Iterator[None]:
    """Within it, this thread calls `callback` whenever it is about to compile a function."""
    token = _on_compile.set(callback)
    try:
        yield
    finally:
        _on_compile.reset(token)


def runs_without_compiling(function: Callable[[], object]) -> bool:
    """Calls the function, and stops it at the first kernel that would have to be compiled."""

    def refuse() -> None:
        raise _NotCompiled

    try:
        with before_compiling(refuse):
            function()
    except _NotCompiled:
        return False
    return True


@contextmanager
def interpreting() -> Iterator[None]:
    """Within it, our kernels run as Python until they are worth compiling. That time is off the clock too.

    A call cannot be cut short, so this is only for small networks.
    """
    # numba calls this when it has no code for the arguments, and then calls what it returns.
    Dispatcher._compile_for_args = _code_for  # type: ignore[attr-defined]
    token = _may_interpret.set(True)
    try:
        yield
    finally:
        _may_interpret.reset(token)


def _code_for(kernel: Dispatcher, *arguments: Any) -> Callable:
    compiled = partial(_numbas_own, kernel, *arguments)
    if not (_may_interpret.get() and kernel.py_func.__module__.startswith("suite.")):
        return compiled()
    if kernel not in _seconds_as_python and runs_without_compiling(compiled):
        return compiled()
    return compiled() if _seconds_as_python[kernel] > _SECONDS_PER_KERNEL else partial(_interpret, kernel)


def _interpret(kernel: Dispatcher, *arguments: Any) -> Any:
    began, given = thread_time(), [a.value if isinstance(a, OmittedArg) else a for a in arguments]
    with paused(), np.errstate(all="ignore"):  # Hashes overflow on purpose.
        result = _as_python(kernel, _python_globals(kernel.py_func.__module__))(*given)
    _seconds_as_python[kernel] += thread_time() - began
    return result


@cache
def _python_globals(module: str) -> dict[str, Any]:
    """A copy of the module's names, in which the kernels are Python functions that call one another."""
    names = dict(vars(sys.modules[module]))
    for name, kernel in names.items():
        if isinstance(kernel, Dispatcher):
            home = kernel.py_func.__module__
            names[name] = _as_python(kernel, names if home == module else _python_globals(home))
    return names


def _as_python(kernel: Dispatcher, names: dict[str, Any]) -> Callable:
    source = kernel.py_func
    return FunctionType(source.__code__, names, source.__name__, source.__defaults__, source.__closure__)
