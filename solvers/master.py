"""The master LP: the best flows and shares over the known sets.

It is the arc-flow LP, but HiGHS holds only the part that has proved useful. A demand gets variables for
the links of a path once that path is shorter than the demand's dual, and a link or node gets its row with
its first variable. When no path is shorter, the optimum is that of the whole LP.
"""

import math
from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Floats, Ints, Offsets, packed
from suite.instances.instance import Instance
from suite.solvers.lp import TOLERANCE, GrowingLP
from suite.solvers.routes import Routes

_ABSENT, _IMPLIED = -1, -2
_TIME_ROW = 0
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Optimum:
    """Flows and shares that verify, and duals for all links that prove them best over the known sets."""

    objective: float
    duals: Floats
    flows: Floats
    shares: Floats


class Master:
    """`add` sets until they cover a path for each demand; then `solve` and `add` in any order."""

    def __init__(self, instance: Instance) -> None:
        self._instance, self._routes, self._lp = instance, Routes(instance), GrowingLP()
        links, demands = len(instance.links), np.arange(len(instance.demands))
        # Flows are in units of what sending one link at a time would give, and link rows in airtime.
        # That keeps the numbers near 1, whatever the capacities.
        self._unit = 1 / self._routes.shortest(1 / instance.capacities)[0].sum()
        self._airtime = self._unit / instance.capacities
        self._usable = np.zeros(links, bool)
        self._sets_with: list[list[int]] = [[] for _ in range(links)]
        self._sets: list[Ints] = []
        self._set_columns: list[int] = []
        self._link_rows = np.full(links, _ABSENT)
        self._flow_columns = np.full((len(demands), links), _ABSENT)
        self._node_rows = np.full((len(demands), len(instance.nodes)), _ABSENT)

        self._lp.add_rows(-np.inf, 1, [0], [], [])
        self._source_rows = np.array(self._lp.add_rows(0, 0, 0 * demands, [], []))
        self._node_rows[demands, instance.demands[:, 0]] = self._source_rows
        self._node_rows[demands, instance.demands[:, 1]] = _IMPLIED
        self._lp.add_columns(-1, [0], self._source_rows, -np.ones(len(demands)))

    def add(self, links: Ints) -> None:
        """Makes a set known."""
        rows = self._link_rows[links]
        rows = np.append(rows[rows >= 0], _TIME_ROW)
        (column,) = self._lp.add_columns(0, [0], rows, np.where(rows == _TIME_ROW, 1.0, -1.0))
        self._set_columns.append(column)
        self._sets.append(links)
        for link in links.tolist():
            self._sets_with[link].append(column)
        self._usable[links] = self._airtime[links] < 1 / TOLERANCE  # slower links add less than the tolerance

    def expect(self, flows: Floats) -> None:
        """Saves the search for paths that these flows, with a row per demand, already take."""
        demands, links = np.nonzero((flows > 0) & self._usable & (self._flow_columns == _ABSENT))
        self._add_flows(demands, links.astype(np.int32))

    def solve(self, deadline: float = math.inf) -> Optimum:
        """The optimum; raises TimeoutError when `perf_counter` passes the deadline."""
        barred = np.where(self._usable, 0, np.inf)
        while True:
            self._lp.solve(deadline)
            duals = self._lp.duals()
            weights = np.where(self._link_rows >= 0, np.maximum(-duals[self._link_rows], 0), 0)
            prices, worth = weights * self._airtime + barred, np.maximum(duals[self._source_rows], 0)
            _, starts, links = self._routes.packed_shortest(prices + _ROUNDING * self._airtime)
            demands = np.repeat(np.arange(len(worth)), np.diff(starts))
            distances = np.bincount(demands, prices[links], len(worth))
            wanted = (distances < worth - TOLERANCE)[demands] & (self._flow_columns[demands, links] < 0)
            if not wanted.any():
                lowered = self._routes.lowered(prices, np.minimum(distances, worth))
                return self._optimum(lowered)
            self._add_flows(demands[wanted], links[wanted])

    def _add_flows(self, demands: Offsets, links: Ints) -> None:
        fresh = np.unique(links[self._link_rows[links] == _ABSENT])
        starts, columns = packed([np.array(self._sets_with[link], np.int32) for link in fresh])
        self._link_rows[fresh] = self._lp.add_rows(-np.inf, 0, starts[:-1], columns, -np.ones(len(columns)))

        node_rows = self._node_rows.reshape(-1)
        ends = self._instance.links[links] + len(self._instance.nodes) * demands[:, None]
        fresh = np.unique(ends[node_rows[ends] == _ABSENT])
        node_rows[fresh] = self._lp.add_rows(0, 0, 0 * fresh, [], [])

        rows = np.column_stack([self._link_rows[links], node_rows[ends]])
        values = np.column_stack([self._airtime[links], np.tile([1.0, -1.0], (len(links), 1))])
        held = rows >= 0
        starts = np.cumsum(held.sum(axis=1)) - held.sum(axis=1)
        self._flow_columns[demands, links] = self._lp.add_columns(0, starts, rows[held], values[held])

    def _optimum(self, duals: Floats) -> Optimum:
        values = self._lp.values()
        values[values < _ROUNDING] = 0
        flows = np.where(self._flow_columns >= 0, values[self._flow_columns], 0)
        shares = values[self._set_columns]

        # HiGHS may leave a link short of airtime by its tolerance, which on a fast link is much flow.
        used = np.flatnonzero(shares)
        starts, members = packed([self._sets[k] for k in used])
        given = np.bincount(members, np.repeat(shares[used], np.diff(starts)), len(self._airtime))
        short = flows.sum(axis=0) * self._airtime - given
        for link in np.flatnonzero(short > 100 * _ROUNDING * self._airtime):
            shares[self._set_columns.index(self._sets_with[link][0])] += short[link]
        total = max(shares.sum(), 1.0)
        rate = self._unit / total
        return Optimum(float(values[0] * rate), duals, flows * rate, shares / total)
