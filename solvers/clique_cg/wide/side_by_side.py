"""Runs two searches in turns, or on two cores."""

import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue


def side_by_side[Step](main: Iterator[Step], other: Iterator[Step], jobs: int, turn: int) -> Generator[Step]:
    """The steps of both until `main` ends. `other` can be resumed afterwards, and has no thread by then.

    With one job, `other` takes `turn` steps after each of `main`. The two may share nothing that changes.
    They gain from a second thread only in kernels marked `nogil`.
    """
    if jobs == 1:
        for step in main:
            yield step
            yield from islice(other, turn)
        return
    steps: SimpleQueue[Step] = SimpleQueue()
    stop = threading.Event()

    def work() -> None:
        for step in other:
            steps.put(step)
            if stop.is_set():
                return

    def waiting() -> list[Step]:
        return [steps.get() for _ in range(steps.qsize())]

    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(work)
        try:
            for step in main:
                yield from [step, *waiting()]
                if worker.done():
                    worker.result()  # raises what it raised
        finally:
            stop.set()
    worker.result()
    yield from waiting()
