"""The master LP: the best flows and shares over the known sets.

It is the arc-flow LP, but HiGHS holds only the part that has proved useful. A commodity gets variables for
the links of a path once that path is shorter than its demand's dual, and a link or node gets its row with
its first variable. When no path is shorter, the optimum is that of the whole LP.
"""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Bools, Floats, Ints, Offsets, frozen
from suite.instances.flows import Flows, as_flows, flow_matrix
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.engine import arcs
from suite.solvers.engine.arcs import ABSENT, IMPLIED
from suite.solvers.engine.lp import TOLERANCE, GrowingLP
from suite.solvers.paths.decomposition import split_by_demand
from suite.solvers.routes import Routes

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Optimum:
    """Flows and shares that verify, and duals for all links that prove them best over the known sets."""

    objective: float
    duals: Floats
    flows: Flows
    shares: Floats


def scheduled(instance: Instance, sets: Sequence[Ints], shares: Floats) -> tuple[list[Ints], Floats]:
    """The sets that have a share, and their shares. A schedule does not list wired links."""
    used = shares.nonzero()[0].tolist()
    if not np.count_nonzero(instance.wired):
        return [sets[k] for k in used], shares[used]
    on_air = {k: sets[k][~instance.wired[sets[k]]] for k in used}
    used = [k for k in used if len(on_air[k])]
    return [on_air[k] for k in used], shares[used]


class Master:
    """`add` sets until they cover a path for each demand; then `solve` and `add` in any order."""

    def __init__(self, instance: Instance) -> None:
        self.routes = Routes(instance)
        self._instance, self._lp = instance, GrowingLP()
        links, commodities = len(instance.links), instance.commodities
        # The objective is in units of what sending one link at a time would give, flows in units of what the
        # mean demand then gets, and link rows in airtime. That keeps the numbers near 1.
        self._unit = 1 / self.routes.total_distance(1 / instance.capacities)
        self._mean_weight = float(instance.demand_weights.mean())
        self._airtime = self._unit * self._mean_weight / instance.capacities
        self._rounding = _ROUNDING * self._airtime
        self._needs_split = commodities.shared or bool((instance.demand_weights != 1).any())
        self._wired = np.flatnonzero(instance.wired).astype(np.int32)
        self._usable = np.zeros(links, bool)
        self._known: dict[bytes, Ints] = {}
        self._sets, self._set_columns = Ragged.of([]), np.empty(0, np.int64)
        self._link_rows = np.full(links, ABSENT)
        self._flow_columns = np.full((len(commodities.roots), links), ABSENT, np.int32)
        self._node_rows = np.full((len(commodities.roots), len(instance.nodes)), ABSENT)
        self._lp.add_rows(-np.inf, 1, [0], [], [])
        self._add_demands()

    @property
    def sets(self) -> tuple[Ints, ...]:
        """The known sets, oldest first, as the shares are."""
        return tuple(self._known.values())

    def copy(self) -> Master:
        """A master that goes on from the basis of this one's latest solve, and leaves this one alone."""
        twin = copy(self)
        for changing in ("_lp", "_known", "_usable", "_link_rows", "_node_rows", "_flow_columns"):
            setattr(twin, changing, getattr(self, changing).copy())
        return twin

    def add(self, links: Ints) -> Ints | None:
        """Makes a sorted set known. If it is new, gives it with the wired links, which are always on."""
        links = np.union1d(links, self._wired) if len(self._wired) else links
        if links.tobytes() in self._known:
            return None
        self._known[links.tobytes()] = frozen(links)
        return links

    def expect(self, flows: Flows | csr_array) -> None:
        """Saves the search for paths that these flows, with a row per demand, already take."""
        self._add_sets()
        matrix = flow_matrix(flows)
        usable = self._usable[matrix.indices] & (matrix.data > 0)
        starts = np.append(0, np.cumsum(usable))[matrix.indptr]
        self._add_paths(
            Ragged(starts, matrix.indices[usable].astype(np.int32)), np.ones(matrix.shape[0], bool)
        )

    def solve(self, deadline: float = math.inf) -> Optimum:
        """The optimum; raises TimeoutError when `perf_counter` passes the deadline."""
        self._add_sets()
        if self._needs_split and not (self._link_rows >= 0).any():
            # The first duals single out one demand at a time, which would take a solve for each.
            self.expect(self._quickest_paths(self._instance.demand_weights))
        while True:
            self._lp.solve(deadline)
            duals = self._lp.duals()
            prices = arcs.link_prices(duals, self._link_rows, self._airtime, self._usable)
            worth = np.maximum(duals[self._demand_rows], 0)
            paths = Ragged(*self.routes.packed_shortest(prices + self._rounding)[1:])
            distances = paths.sums(prices)
            if not self._add_paths(paths, distances < worth - TOLERANCE):
                lowered = self.routes.lowered(prices, np.minimum(distances, worth))
                return self._optimum(lowered / self._mean_weight)

    def _add_demands(self) -> None:
        """Adds the objective's column, and a row for the end at which each demand's flow is counted.

        That is its source, unless it shares that with others. The row of its other end follows from the rest.
        The nodes of one end share a row, so that any of them will do.
        """
        instance, terminals = self._instance, self._instance.terminals
        commodities, of_demand = instance.commodities, instance.commodities.of_demand
        fans_out = ~commodities.inward & (np.diff(commodities.demands.starts) > 1)
        self._signs = np.where(fans_out, -1.0, 1.0)
        counted, implied = np.where(fans_out[of_demand], instance.demand_ends.T[::-1], instance.demand_ends.T)

        keys = of_demand.astype(np.int64) * len(terminals.starts) + counted
        _, one_of_row, row_of_demand = np.unique(keys, return_index=True, return_inverse=True)
        rows = np.array(self._lp.add_rows(0, 0, 0 * one_of_row, [], []))
        self._demand_rows = rows[row_of_demand]
        nodes = terminals.taken(counted[one_of_row])
        self._node_rows[of_demand[one_of_row][nodes.owners()], nodes.members] = rows[nodes.owners()]
        nodes = terminals.taken(implied[commodities.demands.members[commodities.demands.starts[:-1]]])
        self._node_rows[nodes.owners(), nodes.members] = IMPLIED
        sent = np.bincount(row_of_demand, instance.demand_weights / self._mean_weight)
        self._lp.add_columns(-1, [0], rows, -sent)

    def _add_sets(self) -> None:
        fresh = Ragged.of(self.sets[len(self._set_columns) :])
        columns = self._lp.add_columns(0, *arcs.set_entries(*fresh, self._link_rows))
        self._sets = self._sets.joined(fresh)
        self._set_columns = np.concatenate([self._set_columns, np.arange(columns.start, columns.stop)])
        # Slower links add less than the tolerance.
        self._usable[fresh.members] = self._airtime[fresh.members] < 1 / TOLERANCE

    def _add_paths(self, paths: Ragged, wanted: Bools) -> bool:
        """Gives variables to the paths of the wanted demands. Says whether any lacked one."""
        of_demand = self._instance.commodities.of_demand
        commodities, links = arcs.lacking(*paths, wanted, of_demand, self._flow_columns)
        if len(links):
            self._add_flows(commodities, links)
        return len(links) > 0

    def _add_flows(self, commodities: Offsets, links: Ints) -> None:
        lp, link_rows, ends = self._lp, self._link_rows, self._instance.links
        lp.add_rows(-np.inf, 0, *arcs.link_entries(links, link_rows, lp.rows, *self._sets, self._set_columns))
        nodes, entries = arcs.flow_entries(
            commodities, links, ends, self._signs, self._airtime, link_rows, self._node_rows, lp.rows
        )
        lp.add_rows(0, 0, np.zeros(nodes, np.int32), [], [])
        self._flow_columns[commodities, links] = lp.add_columns(0, *entries)

    def _quickest_paths(self, amounts: Floats) -> csr_array:
        """Each demand's amount on its path of least airtime over the links of the known sets."""
        _, starts, links = self.routes.packed_shortest(np.where(self._usable, self._airtime, np.inf))
        shape = len(amounts), len(self._airtime)
        return csr_array((np.repeat(amounts, np.diff(starts)), links, starts), shape=shape)

    def _optimum(self, duals: Floats) -> Optimum:
        values = self._lp.values()
        values[values < _ROUNDING] = 0
        (flows, traffic), shares = arcs.flows_of(values, self._flow_columns), values[self._set_columns]
        negligible = 100 * self._rounding
        if self._needs_split:
            flows = self._by_demand(flows, values[0] / self._mean_weight)
            traffic, negligible = flows.sum(axis=0), np.zeros(len(traffic))

        # HiGHS may leave a link short of airtime by its tolerance, which on a fast link is much flow.
        short = traffic * self._airtime - self._sets.spread(shares, len(traffic))
        if (lacking := (short > negligible).nonzero()[0]).size:
            first_set = np.zeros(len(short), np.int64)
            first_set[self._sets.members[::-1]] = self._sets.owners()[::-1]
            np.add.at(shares, first_set[lacking], short[lacking])
        total = max(shares.sum(), 1.0)
        rate = self._unit / total
        held = as_flows(flows * (rate * self._mean_weight))
        return Optimum(float(values[0] * rate), duals, held, shares / total)

    def _by_demand(self, by_commodity: Floats, objective: float) -> csr_array:
        flows, missing = split_by_demand(self._instance, flow_matrix(by_commodity), objective)
        if (missing > 10 * _ROUNDING * objective * self._instance.demand_weights).any():
            # A very light demand was lost in the tolerance. Sending it afterwards costs next to nothing.
            return flows + self._quickest_paths(missing)
        return flows


class WholeMaster(Master):
    """The whole arc-flow LP from the start, with its duals as HiGHS gives them. It is the plain baseline."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._add_sets()
        # A link within one end of a demand is of no use to it.
        tails, heads = (self._node_rows[:, nodes] for nodes in instance.links.T)
        useful = ((tails != heads) | (tails == ABSENT)) & (self._airtime < 1 / TOLERANCE)
        commodities, links = np.nonzero(useful)
        self._add_flows(commodities.copy(), links.astype(np.int32))  # contiguous, as for `Master`

    def solve(self, deadline: float = math.inf) -> Optimum:
        self._add_sets()
        self._lp.solve(deadline)
        prices = arcs.link_prices(
            self._lp.duals(), self._link_rows, self._airtime, np.ones_like(self._usable)
        )
        return self._optimum(prices / self._mean_weight)
