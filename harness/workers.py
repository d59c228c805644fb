"""Worker processes on this machine. They talk over inherited socket pairs, so nothing listens on a port."""

import io
import os
import subprocess
import sys
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any

from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Check, Finished, Inspect, Job
from suite.harness.processes import how_it_ended
from suite.instances.errors import InputError, printable

Request = Job | Inspect | Check
Outcome = tuple[Job, Finished | Exception]

_SECONDS_TO_EXIT = 5.0
_SHOWN_LINES = 20
_INSIDE = "LINKSCHED_WORKER"
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR", "RAYON")
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD} | {
    _INSIDE: "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_THREADING_LAYER": "workqueue",  # the one that survives a fork everywhere
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    # glibc would otherwise hand a run's arrays back to the system and fault them in again at each iteration.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "PYTHONHASHSEED": "0",  # so that a solver that walks a set of strings repeats
}


class Worker:
    """One supervisor process. It starts at once, and takes a second or so to warm up."""

    def __init__(self) -> None:
        if _INSIDE in os.environ:  # Each worker would import the plugin, and start another.
            raise InputError(
                'A plugin starts a benchmark when imported; put that under `if __name__ == "__main__":`.'
            )
        self._request: Request | None = None
        self._start()

    def fileno(self) -> int:
        """Readable when the answer is there."""
        return self._channel.fileno()

    def send(self, request: Request) -> None:
        """Hands over a request; `receive` has the answer."""
        self._request, self._retried = request, False
        with suppress(OSError):  # If it has died, `receive` finds out.
            self._channel.send(request)

    def receive(self) -> Any:
        """Waits for the answer. If the worker itself was killed, a new one gets the request once more."""
        try:
            return self._channel.recv()
        except EOFError, OSError:
            retried, request = self._retried, self._request
            cause = self._cause_of_death()
            self.close()
            self._start()
        if retried or request is None:
            return SolverUnavailable(cause)
        self.send(request)
        self._retried = True
        return self.receive()

    def ask(self, request: Request) -> Any:
        """The answer to a request, or its problem raised."""
        self.send(request)
        if isinstance(answer := self.receive(), Exception):
            raise answer
        return answer

    def close(self) -> None:
        """Ends it and its runs, and waits until they are gone."""
        self._channel.close()
        self._process.terminate()
        self._process.wait()
        self._errors.close()

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_EXIT)
        code = self._process.returncode
        ending = "stopped answering" if code is None else how_it_ended(code)
        lines = (self._errors.read() or b"").decode(errors="replace").strip().splitlines()[-_SHOWN_LINES:]
        return "\n    ".join(
            [f"A worker process died twice on one run. It {ending}.", *map(printable, lines)]
        )

    def _start(self) -> None:
        self._channel, theirs = Pipe()
        # Its standard error is read only if it dies, so a full pipe must not block it.
        errors, their_errors = os.pipe()
        for end in (errors, their_errors):
            os.set_blocking(end, False)
        self._errors = io.FileIO(errors)
        with theirs, io.FileIO(their_errors, "w") as stderr:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "suite.harness.supervisor", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,  # Ctrl-C is for us alone; we then close the workers in order.
            )


class Pool:
    """Workers that start when they are first needed."""

    def __init__(self) -> None:
        self._workers: list[Worker] = []

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *details: object) -> None:
        while self._workers:
            self._workers.pop().close()

    def workers(self, count: int) -> list[Worker]:
        """This many workers, of which any that are missing are started."""
        self._workers += [Worker() for _ in range(count - len(self._workers))]
        return self._workers[:count]

    def run(self, jobs: Iterable[Job], count: int) -> Generator[Outcome]:
        """Makes the runs on `count` workers. A job is drawn only when a worker is free for it."""
        waiting, idle = iter(jobs), self.workers(count)[::-1]
        busy: dict[Any, Job] = {}

        def fill() -> None:
            while idle and (job := next(waiting, None)):
                busy[idle[-1]] = job
                idle.pop().send(job)

        fill()
        while busy:
            for worker in wait(list(busy)):
                assert isinstance(worker, Worker)
                yield busy.pop(worker), worker.receive()
                idle.append(worker)
            fill()
