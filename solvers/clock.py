"""The clock of every deadline in the solvers. It stands still while numba compiles."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event


class _Pauses(event.Listener):
    """Adds up the pauses. They nest, and those of several threads may overlap."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._ended = 0.0
        self._own = threading.local()

    def on_start(self, _: event.Event | None = None) -> None:
        self._own.__dict__.setdefault("starts", []).append(time.perf_counter())

    def on_end(self, _: event.Event | None = None) -> None:
        starts = getattr(self._own, "starts", None)
        if starts:  # There is none if this module was first imported during the compilation.
            began = starts.pop()
            if not starts:
                now = time.perf_counter()
                self.seconds += now - max(began, self._ended)
                self._ended = now


_pauses = _Pauses()
event.register("numba:compile", _pauses)


def perf_counter() -> float:
    """`time.perf_counter`, less the pauses so far. Never compare the readings of the two."""
    return time.perf_counter() - _pauses.seconds


@contextmanager
def paused() -> Iterator[None]:
    """Takes the time within it off the clock, when it ends."""
    _pauses.on_start()
    try:
        yield
    finally:
        _pauses.on_end()
