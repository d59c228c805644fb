"""The best frame of a small network, by an integer program over how many slots each link gets.

At first only cliques and radios limit these counts, which makes it a relaxation. If its counts can be packed
into the slots, they are optimal. If not, their links become *exact*: the program has to cover them by whole
numbers of their maximal sets, and is solved again.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array, eye_array

from suite.instances.arrays import Floats, Indices, Ints
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.channels import Channels
from suite.solvers.frames.flow_columns import FlowColumns
from suite.solvers.frames.integer_program import IntegerProgram
from suite.solvers.frames.maximal_sets import maximal_sets
from suite.solvers.frames.packing import slots_for
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan
from suite.solvers.frames.rerouting import rerouted
from suite.solvers.search.bitsets import clique_cover

_MOST_SETS_AT_FIRST, _MOST_SETS = 300, 30_000


class ExactSearch:
    """Counts are for the radio links of one channel's network, as channels are interchangeable."""

    def __init__(self, pairs: Pairs, size: int, bound: float) -> None:
        self._pairs, self._size, self._columns = pairs, size, FlowColumns(pairs)
        self._channels, self._unit = Channels(pairs.instance), bound
        self._links = np.flatnonzero(~self._channels.network.wired).astype(np.int32)
        self._exact, self._sets = self._links[:0], Ragged.of([])
        self._make_exact(self._links, _MOST_SETS_AT_FIRST)
        self.bound = bound
        """No frame gives more than this."""

    def plans(self, least: float, deadline: float, most_nodes: int) -> Iterator[Plan]:
        """Frames that it finds while it looks for the best one of a throughput of at least `least`."""
        pairs, rng, first_count = self._pairs, np.random.default_rng(0), len(self._columns)
        while True:
            values, proven = self._program(least).best(deadline, most_nodes)
            if proven:
                self.bound = least if values is None else values[0] * self._unit
            if values is None:
                return
            counts, repeats = np.split(
                np.rint(values[first_count:]), np.cumsum([len(self._links), len(self._sets.starts) - 1])
            )[:2]
            flows = self._columns.flows(values)
            slots = self._sets.taken(np.repeat(np.arange(len(repeats)), repeats.astype(int))).rows()
            slots += [self._links[:0]] * (self._size - len(slots))
            load = flows.sum(axis=0) * values[0] * self._unit
            needs = np.minimum(load, pairs.wired + self._rates() @ counts)
            used = self._links[(counts > 0) & (load > pairs.wired)[self._channels.network.pairs[self._links]]]
            packed = (
                slots
                if np.isin(used, self._exact).all()
                else slots_for(pairs, slots, needs * self._size / pairs.unit, rng)
            )
            if packed:
                flows[:, pairs.supply(packed) == 0] = 0
                if plan := self._plan(packed, flows):
                    yield plan
                return
            if not self._make_exact(np.union1d(self._exact, used), _MOST_SETS):
                return

    def _plan(self, slots: list[Ints], flows: Floats) -> Plan | None:
        """The program's flows hold only within its tolerance, so they are found again."""
        if self._pairs.single_path:
            return Plan.of(self._pairs, slots, self._pairs.heaviest_trees(flows))
        return rerouted(self._pairs, slots)

    def _make_exact(self, links: Ints, most: int) -> bool:
        """Says whether the links have few enough sets. Of those that differ only in channels, one is kept."""
        channels = self._channels
        copies = channels.copies(links)
        found = maximal_sets(channels.instance.conflicts.subgraph(copies), most)
        if found is not None:
            distinct = {
                np.sort(channels.original[copies[each]]).tobytes(): np.sort(copies[each]) for each in found
            }
            self._exact, self._sets = links, Ragged.of(list(distinct.values()))
        return found is not None

    def _rates(self) -> csr_array:
        """What one slot of each link carries for each pair, in Mbit/s."""
        network, links = self._channels.network, self._links
        entries = network.capacities[links] / self._size, (network.pairs[links], np.arange(len(links)))
        return csr_array(entries, shape=(len(self._pairs), len(links)))

    def _program(self, least: float) -> IntegerProgram:
        """The columns are the objective and flows, the counts, each set's repeats, and any next hops."""
        pairs, columns, size = self._pairs, self._columns, self._size
        unit = self._unit * columns.mean_weight
        rates, flows = self._rates() / unit, eye_array(len(columns) - 1, len(columns), k=1, format="csr")
        weights = np.bincount(pairs.network.commodities.of_demand, pairs.network.demand_weights)
        most_flow = weights[columns.commodity] * self.bound / unit

        # Two kinds of rows only tighten the relaxation. A flow needs a whole slot, however little it is.
        own_rates = rates[columns.pair]
        own_rates.data = np.minimum(own_rates.data, np.repeat(most_flow, np.diff(own_rates.indptr)))
        # And each demand needs a slot on a link at its leaf, unless a cable is there.
        leaving = _incidence(columns.near_rows, columns.balances.shape[0])
        at_leaves = leaving[np.unique(columns.leaf_rows)]
        at_leaves = at_leaves[at_leaves @ pairs.wired[columns.pair] == 0]

        cliques, clique_sizes = self._cliques()
        exact = _incidence(np.searchsorted(self._links, self._exact), len(self._links)).T
        served = np.searchsorted(self._exact, self._channels.original[self._sets.members])
        sets = len(self._sets.starts) - 1
        covers = _incidence(served, len(self._exact)) @ _incidence(self._sets.owners(), sets).T
        objective = eye_array(1, len(columns))
        blocks = [
            ([columns.loads, -rates, None], pairs.wired / unit),
            ([flows, -own_rates, None], pairs.wired[columns.pair] / unit),
            ([None, -(at_leaves @ own_rates).sign(), None], -1),
            ([None, cliques, None], clique_sizes * size),
            ([None, exact, -covers], 0),
            ([None, None, csr_array(np.ones((1, sets)))], size),
            ([objective, None, None], self.bound / self._unit),
            ([-objective, None, None], -least / self._unit),
        ]
        if pairs.single_path:
            blocks = [([*row, None], limit) for row, limit in blocks]
            blocks += [([flows, None, None, -diags_array(most_flow)], 0), ([None, None, None, leaving], 1)]
        heights = [next(part for part in row if part is not None).shape[0] for row, _ in blocks]
        limits = np.concatenate(
            [np.broadcast_to(limit, height) for (_, limit), height in zip(blocks, heights, strict=True)]
        )
        balances = [columns.balances] + [None] * (len(blocks[0][0]) - 1)
        matrix = block_array([balances, *(row for row, _ in blocks)])
        return IntegerProgram(matrix, limits.astype(np.float64), matrix.shape[1] - len(columns))

    def _cliques(self) -> tuple[csr_array, Floats]:
        """A row for each clique and each node that lacks radios, and how many of its links a slot holds."""
        graph = self._channels.network.conflicts.subgraph(self._links)
        alone = np.flatnonzero(graph.degrees() == 0).astype(np.int32)
        cliques = Ragged(*clique_cover(graph.indptr, graph.indices)).joined(
            Ragged(np.arange(len(alone) + 1), alone)
        )
        nodes, radios = self._channels.scarce_radios()
        sizes = np.append(np.full(len(cliques.starts) - 1, self._channels.count), radios)
        rows = cliques.joined(Ragged(nodes.starts, np.searchsorted(self._links, nodes.members)))
        return csr_array(
            (np.ones(len(rows.members)), rows.members, rows.starts), (len(sizes), len(graph))
        ), sizes


def _incidence(rows: Indices, count: int) -> csr_array:
    """A matrix of `count` rows, in which each column has a 1 in the row that is named for it."""
    return csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), shape=(count, len(rows)))
