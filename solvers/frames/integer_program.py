"""A mixed-integer program on HiGHS."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from highspy import HighsModelStatus, HighsVarType, kSolutionStatusFeasible
from scipy.sparse import block_array

from suite.instances.arrays import Floats
from suite.solvers.clock import perf_counter
from suite.solvers.engine.lp import GrowingLP

_GAP = 1e-7


class Rows(NamedTuple):
    """Rows with a block for each kind of column. A block that is None or left out is zero."""

    blocks: list[Any]
    least: float = -np.inf
    most: float | Floats = np.inf


class IntegerProgram(GrowingLP):
    """Maximises the first column. Those from `first_whole` on, if that is given, take whole numbers."""

    def __init__(self, rows: list[Rows], first_whole: int | None) -> None:
        super().__init__()
        for blocks, least, most in rows:
            height = next(block for block in blocks if block is not None).shape[0]
            self.add_rows(least, most, np.zeros(height), [], [])
        kinds = max(len(row.blocks) for row in rows)
        matrix = block_array([row.blocks + [None] * (kinds - len(row.blocks)) for row in rows], format="csc")
        for cost, part in ((-1, matrix[:, :1]), (0, matrix[:, 1:])):
            self.add_columns(cost, part.indptr[:-1], part.indices, part.data)
        whole = np.arange(first_whole or self.columns, self.columns, dtype=np.int32)
        self._highs.changeColsIntegrality(len(whole), whole, np.full(len(whole), HighsVarType.kInteger))
        self._set(mip_rel_gap=_GAP, mip_abs_gap=0.0, mip_feasibility_tolerance=1e-8)

    def best(self, deadline: float, most_nodes: int, seed: int = 0) -> tuple[Floats | None, bool]:
        """The best values that were found, if any, and whether it is proven that none are better."""
        self._set(time_limit=max(deadline - perf_counter(), 0.0), mip_max_nodes=most_nodes, random_seed=seed)
        proven = self._run_interruptibly() in (HighsModelStatus.kOptimal, HighsModelStatus.kInfeasible)
        found = self._highs.getInfo().primal_solution_status == kSolutionStatusFeasible
        return self.values() if found else None, proven

    def _run_interruptibly(self) -> HighsModelStatus:
        """HiGHS would hold Ctrl-C back until it is done, or swallow it in a callback, so it gets a thread."""
        stop = Event()
        self._highs.cbMipInterrupt += lambda event: event.interrupt(stop.is_set())
        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(self._run).result()
            finally:
                stop.set()
