"""Spreads a training's episodes and validation runs over processes.

loky starts fresh interpreters, which is safe beside CUDA and threads. Unlike `multiprocessing`, it does not
run the user's script again in them, and it can send functions that were defined in a script or a notebook.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from importlib import import_module
from time import process_time, sleep
from typing import Any, Self

import psutil
lazy from loky import ProcessPoolExecutor
lazy from loky.process_executor import TerminatedWorkerError

_WORTH_STARTING = 5.0
"""About the CPU seconds that a worker takes to load torch and the kernels. Less work starts none."""
_WORKER_BYTES = 500 << 20
_SECONDS_BETWEEN_LOOKS = 0.5
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "PYTHONSAFEPATH": "1",  # A file in the user's folder must not shadow a module that a worker starts with.
}


class WorkerDied(RuntimeError):
    """A worker process crashed or was killed."""


class Workers:
    """Up to `jobs` processes. This one does the work until they are worth starting, and until they are up."""

    def __init__(self, jobs: int = 1, modules: Sequence[str] = ()) -> None:
        """A worker is up once it has imported the `modules`."""
        self._modules = modules
        # A daemon, such as a member of a multiprocessing.Pool, may have no children.
        self._jobs = 1 if multiprocessing.current_process().daemon else jobs
        self._executor: Any = None
        self._first_answer: Future | None = None
        self._seconds_alone = 0.0
        self._seconds_by_pid: dict[int, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Workers, ()  # A checkpoint holds no processes.

    def cpu_seconds(self) -> float:
        """As `process_time`, with that of the workers."""
        return process_time() + sum(self._seconds_by_pid.values())

    def map[Item, Result](self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The task's result for each item, in order. A result must depend on nothing else than its item."""
        results: list[Result] = []
        waiting = list(items)
        while waiting and not (self._first_answer and self._first_answer.done()):
            if self._jobs > 1 and not self._executor and self._seconds_alone >= _WORTH_STARTING:
                self._start()
                continue
            began = process_time()
            results.append(task(waiting.pop(0)))
            if len(results) > 1:  # The first may have compiled kernels, which happens only once.
                self._seconds_alone += process_time() - began
        return results + self._shared_out(task, waiting) if waiting else results

    def _start(self) -> None:
        self._jobs = min(self._jobs, psutil.virtual_memory().available // _WORKER_BYTES)
        if self._jobs > 1:
            self._executor = ProcessPoolExecutor(
                self._jobs, initializer=_prepare, initargs=(os.getpid(), self._modules), env=_ENVIRONMENT
            )
            self._first_answer = self._executor.submit(os.getpid)

    def _shared_out[Item, Result](self, task: Callable[[Item], Result], items: list[Item]) -> list[Result]:
        results = []
        try:
            for future in [self._executor.submit(_work, task, item) for item in items]:
                result, pid, seconds = future.result()
                self._seconds_by_pid[pid] = seconds
                results.append(result)
        except TerminatedWorkerError as error:
            raise WorkerDied(
                "A worker process crashed, or was killed; the machine may have run out of memory. The same "
                "command carries on from the last checkpoint, and needs less memory with fewer --jobs."
            ) from error
        return results


def _prepare(parent: int, modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends its workers.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    for module in modules:
        import_module(module)


def _end_with(parent: int) -> None:
    """Ends this worker if its parent has gone without a word, as after `kill -9`."""
    while os.getppid() == parent:
        sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)


def _work[Item, Result](task: Callable[[Item], Result], item: Item) -> tuple[Result, int, float]:
    return task(item), os.getpid(), process_time()
