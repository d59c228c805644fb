"""A linear program on HiGHS that grows, and is solved again from its last basis."""

import math
from collections.abc import Sequence

import numpy as np
from highspy import Highs, HighsModelStatus, HighsStatus
from numpy.typing import ArrayLike

from suite.instances.arrays import Floats, Ints
from suite.solvers.clock import perf_counter

TOLERANCE = 1e-9
_DUAL, _PRIMAL = 1, 4
_PIVOTS_PER_ROW = 10
_MANY_COLUMNS = 1000
_NO_LIMIT = 2**31 - 1
_Numbers = Sequence[float] | np.ndarray


class GrowingLP:
    """Minimises over variables that are at least 0. Entries are given as `(starts, indices, values)`."""

    def __init__(self) -> None:
        self._highs = Highs()
        self._cold = True  # there is no basis to start from yet
        self.rows = self.columns = 0
        self._options: dict[str, float | str] = {}
        self._set(
            output_flag=False,
            threads=1,
            primal_feasibility_tolerance=TOLERANCE,
            dual_feasibility_tolerance=TOLERANCE,
        )

    def copy(self) -> GrowingLP:
        """The same LP and basis. HiGHS keeps more than it gives out, so the copy may break ties otherwise."""
        twin = GrowingLP()
        twin.rows, twin.columns, twin._cold = self.rows, self.columns, self._cold
        _checked(twin._highs.passModel(self._highs.getLp()))
        _checked(twin._highs.setBasis(self._highs.getBasis()))
        return twin

    def add_rows(
        self, lower: float, upper: float | Floats, starts: _Numbers, columns: ArrayLike, values: _Numbers
    ) -> range:
        """Adds a row for each start, and returns their indices."""
        count = len(starts)
        least, most = np.full(count, lower), np.full(count, upper)
        if count:
            _checked(self._highs.addRows(count, least, most, *_entries(starts, columns, values)))
        self.rows += count
        return range(self.rows - count, self.rows)

    def add_columns(self, cost: float, starts: _Numbers, rows: ArrayLike, values: _Numbers) -> range:
        """Adds a column for each start, and returns their indices."""
        count = len(starts)
        costs, least, most = np.full(count, cost), np.zeros(count), np.full(count, np.inf)
        _checked(self._highs.addCols(count, costs, least, most, *_entries(starts, rows, values)))
        self.columns += count
        return range(self.columns - count, self.columns)

    def solve(self, deadline: float = math.inf) -> None:
        """Finds the optimum, or raises TimeoutError when `perf_counter` passes the deadline."""
        # Warm primal simplex can stall for good on a degenerate LP: then dual simplex starts afresh.
        attempts = [("simplex", _PRIMAL, _PIVOTS_PER_ROW * self.rows), ("simplex", _DUAL, _NO_LIMIT)]
        if self._cold and self.columns > _MANY_COLUMNS:  # an interior point finds a basis ten times sooner
            attempts.insert(0, ("ipm", _DUAL, _NO_LIMIT))
        self._cold = False
        for solver, strategy, pivots in attempts:
            seconds = self._highs.getRunTime() + max(deadline - perf_counter(), 0.0)  # HiGHS adds up its runs
            self._set(
                solver=solver, simplex_strategy=strategy, simplex_iteration_limit=pivots, time_limit=seconds
            )
            status = self._run()
            if status == HighsModelStatus.kOptimal:
                return
            if status == HighsModelStatus.kTimeLimit:
                raise TimeoutError
            self._highs.clearSolver()
        raise RuntimeError(f"HiGHS did not solve the LP: {self._highs.modelStatusToString(status)}.")

    def values(self) -> Floats:
        """The optimum's value for each column."""
        return np.fromiter(self._highs.getSolution().col_value, float, self.columns)

    def duals(self) -> Floats:
        """The optimum's dual for each row."""
        return np.fromiter(self._highs.getSolution().row_dual, float, self.rows)

    def _run(self) -> HighsModelStatus:
        """Runs HiGHS without disturbing the user's own models.

        Models share one pool of threads. The first to run fixes its size, and HiGHS then refuses any model
        that asks for another size. So we leave no pool behind, and we accept one that we find.
        """
        failed = self._highs.run() == HighsStatus.kError
        if failed and self._highs.getModelStatus() == HighsModelStatus.kNotset:
            self._set(threads=0)  # any size: the methods that we use are serial, so the result is the same
            self._highs.run()
            self._set(threads=1)
        else:
            Highs.resetGlobalScheduler(True)
        return self._highs.getModelStatus()

    def _set(self, **options: float | str) -> None:
        for name, value in options.items():
            if self._options.get(name) != value:
                _checked(self._highs.setOptionValue(name, value))
                self._options[name] = value


def _entries(starts: _Numbers, indices: ArrayLike, values: _Numbers) -> tuple[int, Ints, Ints, Floats]:
    return (
        len(values),
        np.asarray(starts, np.int32),
        np.asarray(indices, np.int32),
        np.asarray(values, float),
    )


def _checked(status: HighsStatus) -> None:
    if status == HighsStatus.kError:
        raise RuntimeError("HiGHS refused a change to the LP.")
