"""What a solver's process tells its supervisor. Only plain data, so that no plugin code runs outside it."""

import errno
import os
import pickle
import resource
import threading
from dataclasses import dataclass
from itertools import accumulate
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suite.harness.record import Status
from suite.instances.arrays import Floats
from suite.instances.errors import InputError, InvalidSolution
from suite.instances.flows import PackedFlows, SparseFlows
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution
lazy from suite.harness.locations import where_raised
lazy from suite.solvers.plugins.checker import own_traceback

GO, STOP = b"+", b"."
"""The answers to a Point."""
_OUT_OF_MEMORY = (
    "bad_alloc",
    "can't allocate memory",
    "cannot allocate memory",
    "memory allocation",
    "out of memory",
)


@dataclass(frozen=True)
class Compiling:
    """numba has begun, or ceased, to compile."""

    busy: bool


@dataclass(frozen=True)
class Opened:
    """A plugin opened a file."""

    path: Path
    writing: bool


@dataclass(frozen=True)
class Started:
    """The clock has started."""


class Claim(NamedTuple):
    """A solution on its way to the verifier. Tuples and bytes pickle several times faster than arrays."""

    objective: float
    sets: list[bytes]
    shares: tuple[tuple[int, ...], bytes]
    """The shape, and the float64 contents."""
    flows: tuple[bytes, bytes, bytes, tuple[int, int]]
    """The fields of `PackedFlows`."""

    def unpacked(self) -> tuple[Ragged, Floats, PackedFlows]:
        """Its sets, shares and flows, as the verifier takes them."""
        ends = np.fromiter(accumulate(map(len, self.sets), initial=0), np.int64, len(self.sets) + 1)
        sets = Ragged(ends // np.int32().itemsize, _array(b"".join(self.sets), np.int32))
        starts, links, rates, shape = self.flows
        flows = PackedFlows(_array(starts, np.int64), _array(links, np.int64), _array(rates, float), shape)
        return sets, _array(self.shares[1], float).reshape(self.shares[0]), flows

    def solution(self, upper_bound: float | None = None) -> Solution:
        """The solution that is claimed."""
        sets, shares, flows = self.unpacked()
        return Solution(self.objective, sets.rows(), shares, SparseFlows.of(flows.matrix()), upper_bound)


def _array(content: bytes, kind: type) -> np.ndarray:
    """It is writable, since numba would compile the verifier once more for read-only arrays."""
    return np.frombuffer(bytearray(content), kind)


class Point(NamedTuple):
    """An iteration or a report. The solver waits for the answer, which says whether to go on."""

    seconds: float
    claim: Claim | None
    """None if the master's objective did not improve."""
    bound: float | None
    master_seconds: float = 0.0
    pricing_seconds: float = 0.0
    repeats: int = 0
    exact_calls: int = 0
    sets_added: int = 0
    on_the_clock: bool = False
    """Whether the clock runs on while it waits."""


class Ended(Exception):
    """A solver's process is done, or has to go."""

    def __init__(self, status: Status, reason: str = "", seconds: float | None = None) -> None:
        super().__init__(status, reason, seconds)
        self.status, self.reason, self.seconds = status, reason, seconds


class Line:
    """The solver's end of the channel. Its threads may share it; processes that it forks may not."""

    def __init__(self, channel: Connection) -> None:
        self.channel = channel
        self._pid, self._lock = os.getpid(), threading.RLock()

    @property
    def ours(self) -> bool:
        """Whether this is the process that the supervisor listens to."""
        return os.getpid() == self._pid

    def tell(self, message: object) -> None:
        """Sends a message."""
        if self.ours:
            with self._lock:
                self.channel.send(message)

    def ask(self, point: Point) -> bool:
        """Sends a point, and waits to hear whether to go on."""
        if not self.ours:
            raise RuntimeError("Solutions must be reported from the solver's own process, not a child of it.")
        with self._lock:
            self.channel.send_bytes(pickle.dumps(point))
            return os.read(self.channel.fileno(), 1) == GO


def ending_of(error: BaseException, seconds: float | None = None) -> Ended:
    """What an exception in a solver's process means for its run. The traceback goes to its output."""
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))  # Even a traceback needs memory.
    if isinstance(error, InvalidSolution):
        return Ended("invalid", str(error), seconds)
    if not isinstance(error, InputError):
        os.write(2, f"{own_traceback(error)}\n".encode(errors="replace"))
    if isinstance(error, SystemExit):
        return Ended("crashed", f"It called sys.exit({error.code!r:.200}){where_raised(error)}.", seconds)
    reason = f"{type(error).__name__}: {error}".strip().partition("\n")[0][:500]
    reason = (reason + where_raised(error)).encode(errors="replace").decode()
    exhausted = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    return Ended("memory-limit" if exhausted or out_of_memory(reason) else "crashed", reason, seconds)


def out_of_memory(text: str) -> bool:
    """Whether this is how some native library says that an allocation failed."""
    return any(sign in text.lower() for sign in _OUT_OF_MEMORY)
