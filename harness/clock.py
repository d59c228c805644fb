"""A run's clock. It stands still while numba compiles and while a solution is being verified."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from numba.core import event

from suite.harness.messages import Compiling, Line


class Clock(event.Listener):
    """Runs from its creation. A warm-up cannot reach every kernel, hence the ear on numba's compiler."""

    def __init__(self, line: Line) -> None:
        self.compiling_seconds = 0.0
        self._line = line
        self._depth = 0
        self._zero = self._compiling_since = perf_counter()
        event.register("numba:compiler_lock", self)

    def __enter__(self) -> "Clock":
        return self

    def __exit__(self, *details: object) -> None:
        event.unregister("numba:compiler_lock", self)

    def read(self) -> float:
        """Seconds on the clock."""
        return perf_counter() - self._zero

    @contextmanager
    def paused(self, pause: bool = True) -> Iterator[float]:
        """Gives the reading, and keeps what follows off the clock."""
        began = perf_counter()
        try:
            yield began - self._zero
        finally:
            self._zero += (perf_counter() - began) * pause

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._depth += 1
            if self._depth == 1:
                self._compiling_since = perf_counter()
                self._line.tell(Compiling(True))

    def on_end(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._depth -= 1
            if self._depth == 0:
                self._line.tell(Compiling(False))
                spent = perf_counter() - self._compiling_since
                self.compiling_seconds += spent
                self._zero += spent
