"""A mixed-integer program on HiGHS."""

from time import perf_counter

import numpy as np
from highspy import HighsModelStatus, HighsVarType, kSolutionStatusFeasible
from scipy.sparse import csc_array, sparray

from suite.instances.arrays import Floats
from suite.solvers.engine.lp import GrowingLP

GAP = 1e-7


class IntegerProgram(GrowingLP):
    """Maximises the first column.

    The last rows have `limits`, and the others are 0. The last `whole_columns` take whole numbers.
    """

    def __init__(self, matrix: sparray, limits: Floats, whole_columns: int) -> None:
        super().__init__()
        zeros, matrix = np.zeros(matrix.shape[0] - len(limits)), csc_array(matrix)
        self.add_rows(0, 0, zeros, [], [])
        self.add_rows(-np.inf, limits, np.zeros(len(limits)), [], [])
        for cost, part in ((-1, matrix[:, :1]), (0, matrix[:, 1:])):
            self.add_columns(cost, part.indptr[:-1], part.indices, part.data)
        whole = np.arange(self.columns - whole_columns, self.columns, dtype=np.int32)
        self._highs.changeColsIntegrality(len(whole), whole, np.full(len(whole), HighsVarType.kInteger))
        self._set(mip_rel_gap=GAP, mip_abs_gap=0.0, mip_feasibility_tolerance=1e-8)
        self._highs.cbMipInterrupt += lambda _: None  # Python only notices Ctrl-C while it runs.

    def best(self, deadline: float, most_nodes: int) -> tuple[Floats | None, bool]:
        """The best values that were found, if any, and whether it is proven that none are better."""
        self._set(time_limit=max(deadline - perf_counter(), 0.0), mip_max_nodes=most_nodes)
        proven = self._run() in (HighsModelStatus.kOptimal, HighsModelStatus.kInfeasible)
        found = self._highs.getInfo().primal_solution_status == kSolutionStatusFeasible
        return self.values() if found else None, proven
