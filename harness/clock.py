"""A run's clock. It stands still while numba compiles and while a solution is being verified.

Only the thread that waits gets that time free. Whatever CPU time the solver's other threads and its child
processes use meanwhile goes on the clock.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import perf_counter, process_time, thread_time

import psutil
from numba.core import event

from suite.harness.messages import Compiling, Line


class Clock(event.Listener):
    """Runs from its creation. It listens to numba's compiler, as a warm-up cannot reach every kernel."""

    def __init__(self, line: Line) -> None:
        self.compiling_seconds = 0.0
        self._line = line
        self._turn = threading.RLock()
        self._helpers = _Helpers()
        self._is_paused = False
        self._compilations = 0
        self._compiling = ExitStack()
        self._zero = self._compiling_since = perf_counter()
        event.register("numba:compiler_lock", self)

    def __enter__(self) -> Clock:
        return self

    def __exit__(self, *details: object) -> None:
        event.unregister("numba:compiler_lock", self)

    def read(self) -> float:
        """Seconds on the clock."""
        return perf_counter() - self._zero

    @contextmanager
    def paused(self, pause: bool = True) -> Iterator[float]:
        """Gives the reading, and keeps what follows off the clock. Threads take turns to pause."""
        if not self._line.ours:  # A forked child may have inherited the lock in its locked state.
            yield self.read()
            return
        with self._turn:
            if self._is_paused or not pause:
                yield self.read()
                return
            self._is_paused = True
            began, used = perf_counter(), self._helpers.cpu_seconds(list_first=False)
            try:
                yield began - self._zero
            finally:
                worked = max(self._helpers.cpu_seconds(list_first=True) - used, 0.0)
                self._zero += perf_counter() - began - worked
                self._is_paused = False

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._compilations += 1  # They nest.
            if self._compilations == 1:
                self._compiling.enter_context(self.paused())
                self._compiling_since = perf_counter()
                self._line.tell(Compiling(True))

    def on_end(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._compilations -= 1
            if self._compilations == 0:
                self._line.tell(Compiling(False))
                self.compiling_seconds += perf_counter() - self._compiling_since
                self._compiling.close()


class _Helpers:
    """All of a run but the calling thread: its other threads, and its child processes."""

    def __init__(self) -> None:
        self._children: set[psutil.Process] = set()

    def cpu_seconds(self, list_first: bool) -> float:
        """The CPU time that they have used so far.

        Listing the children takes a walk through all the machine's processes, while they work on. To count
        that work, a pause's first reading is taken before the walk and its last one after it.
        """
        if list_first:
            self._children = _descendants()
        ended = os.times()
        seconds = process_time() - thread_time() + ended.children_user + ended.children_system
        seconds += sum(map(_cpu_seconds, self._children))
        if not list_first:
            seconds += sum(map(_cpu_seconds, _descendants() - self._children))
        return seconds


def _cpu_seconds(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        times = process.cpu_times()
        return times.user + times.system + times.children_user + times.children_system
    return 0.0


def _descendants() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True)) if _has_children() else set()


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
