"""The master LP: the best flows and shares over the known sets.

It is the arc-flow LP, but HiGHS holds only the part that has proved useful. A demand gets variables for
the links of a path once that path is shorter than the demand's dual, and a link or node gets its row with
its first variable. When no path is shorter, the optimum is that of the whole LP.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Floats, Ints, Offsets, frozen
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.engine import arcs
from suite.solvers.engine.arcs import ABSENT, IMPLIED
from suite.solvers.engine.lp import TOLERANCE, GrowingLP
from suite.solvers.routes import Routes

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Optimum:
    """Flows and shares that verify, and duals for all links that prove them best over the known sets."""

    objective: float
    duals: Floats
    flows: Floats
    shares: Floats


def scheduled(sets: Sequence[Ints], shares: Floats) -> tuple[list[Ints], Floats]:
    """The sets that have a share, and their shares."""
    (used,) = shares.nonzero()
    return [sets[k] for k in used.tolist()], shares[used]


class Master:
    """`add` sets until they cover a path for each demand; then `solve` and `add` in any order."""

    def __init__(self, instance: Instance) -> None:
        self.routes = Routes(instance)
        self._instance, self._lp = instance, GrowingLP()
        links, demands = len(instance.links), np.arange(len(instance.demands))
        # Flows are in units of what sending one link at a time would give, and link rows in airtime.
        # That keeps the numbers near 1, whatever the capacities.
        self._unit = 1 / self.routes.packed_shortest(1 / instance.capacities)[0].sum()
        self._airtime = self._unit / instance.capacities
        self._rounding = _ROUNDING * self._airtime
        self._usable = np.zeros(links, bool)
        self._known: dict[bytes, Ints] = {}
        self._sets, self._set_columns = Ragged.of([]), np.empty(0, np.int64)
        self._link_rows = np.full(links, ABSENT)
        self._flow_columns = np.full((len(demands), links), ABSENT)
        self._node_rows = np.full((len(demands), len(instance.nodes)), ABSENT)

        self._lp.add_rows(-np.inf, 1, [0], [], [])
        self._source_rows = np.array(self._lp.add_rows(0, 0, 0 * demands, [], []))
        self._node_rows[demands, instance.demands[:, 0]] = self._source_rows
        self._node_rows[demands, instance.demands[:, 1]] = IMPLIED
        self._lp.add_columns(-1, [0], self._source_rows, -np.ones(len(demands)))

    @property
    def sets(self) -> tuple[Ints, ...]:
        """The known sets, oldest first, as the shares are."""
        return tuple(self._known.values())

    def add(self, links: Ints) -> bool:
        """Makes a set known, and says whether it is new."""
        known = len(self._known)
        self._known.setdefault(links.tobytes(), frozen(links))
        return len(self._known) > known

    def expect(self, flows: Floats) -> None:
        """Saves the search for paths that these flows, with a row per demand, already take."""
        self._add_sets()
        demands, links = np.nonzero((flows > 0) & self._usable & (self._flow_columns == ABSENT))
        self._add_flows(demands.copy(), links.astype(np.int32))

    def solve(self, deadline: float = math.inf) -> Optimum:
        """The optimum; raises TimeoutError when `perf_counter` passes the deadline."""
        self._add_sets()
        while True:
            self._lp.solve(deadline)
            duals = self._lp.duals()
            prices = arcs.link_prices(duals, self._link_rows, self._airtime, self._usable)
            worth = np.maximum(duals[self._source_rows], 0)
            _, starts, paths = self.routes.packed_shortest(prices + self._rounding)
            distances, demands, links = arcs.lacking(
                starts, paths, prices, worth - TOLERANCE, self._flow_columns
            )
            if not len(links):
                return self._optimum(self.routes.lowered(prices, np.minimum(distances, worth)))
            self._add_flows(demands, links)

    def _add_sets(self) -> None:
        fresh = Ragged.of(self.sets[len(self._set_columns) :])
        columns = self._lp.add_columns(0, *arcs.set_entries(*fresh, self._link_rows))
        self._sets = self._sets.joined(fresh)
        self._set_columns = np.concatenate([self._set_columns, np.arange(columns.start, columns.stop)])
        # Slower links add less than the tolerance.
        self._usable[fresh.members] = self._airtime[fresh.members] < 1 / TOLERANCE

    def _add_flows(self, demands: Offsets, links: Ints) -> None:
        lp, link_rows = self._lp, self._link_rows
        lp.add_rows(-np.inf, 0, *arcs.link_entries(links, link_rows, lp.rows, *self._sets, self._set_columns))
        nodes, entries = arcs.flow_entries(
            demands, links, self._instance.links, self._airtime, link_rows, self._node_rows, lp.rows
        )
        lp.add_rows(0, 0, np.zeros(nodes, np.int32), [], [])
        self._flow_columns[demands, links] = lp.add_columns(0, *entries)

    def _optimum(self, duals: Floats) -> Optimum:
        values = self._lp.values()
        values[values < _ROUNDING] = 0
        (flows, traffic), shares = arcs.flows_of(values, self._flow_columns), values[self._set_columns]

        # HiGHS may leave a link short of airtime by its tolerance, which on a fast link is much flow.
        short = traffic * self._airtime - self._sets.spread(shares, len(traffic))
        for link in (short > 100 * self._rounding).nonzero()[0]:
            shares[next(k for k, links in enumerate(self.sets) if link in links)] += short[link]
        total = max(shares.sum(), 1.0)
        rate = self._unit / total
        return Optimum(float(values[0] * rate), duals, flows * rate, shares / total)
