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
_SLOW_FEATURES = (
    "mip_allow_cut_separation_at_nodes",
    "mip_allow_restart",
    "mip_heuristic_run_rens",
    "mip_heuristic_run_rins",
    "mip_heuristic_run_root_reduced_cost",
)


class Rows(NamedTuple):
    """Rows with a block for each kind of column. A block that is None or left out is zero."""

    blocks: list[Any]
    least: float = -np.inf
    most: float | Floats = np.inf


class IntegerProgram(GrowingLP):
    """Maximises the first column. The columns of `whole_columns` take whole numbers."""

    def __init__(self, rows: list[Rows], whole_columns: slice) -> None:
        super().__init__()
        for blocks, least, most in rows:
            height = next(block for block in blocks if block is not None).shape[0]
            self.add_rows(least, most, np.zeros(height), [], [])
        kinds = max(len(row.blocks) for row in rows)
        matrix = block_array([row.blocks + [None] * (kinds - len(row.blocks)) for row in rows], format="csc")
        for cost, part in ((-1, matrix[:, :1]), (0, matrix[:, 1:])):
            self.add_columns(cost, part.indptr[:-1], part.indices, part.data)
        whole = np.arange(self.columns, dtype=np.int32)[whole_columns]
        self._highs.changeColsIntegrality(len(whole), whole, np.full(len(whole), HighsVarType.kInteger))
        self._set(mip_rel_gap=_GAP, mip_abs_gap=0.0, mip_feasibility_tolerance=1e-8)

    def stop_at_first(self, minimising: slice) -> None:
        """Any solution will do. The sum of these columns guides the search, which goes for quick nodes."""
        columns = np.arange(self.columns, dtype=np.int32)[minimising]
        self._highs.changeColsCost(len(columns), columns, np.ones(len(columns)))
        self._set(mip_max_improving_sols=1, mip_pscost_minreliable=1, mip_heuristic_effort=0.0)
        for option in _SLOW_FEATURES:
            self._highs.setOptionValue(option, False)  # An older HiGHS lacks some, which is harmless.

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
