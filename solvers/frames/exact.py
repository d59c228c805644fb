"""The best frame of a small network, by an integer program over how many slots each link gets.

At first only cliques and radios limit these counts, which makes it a relaxation. If its counts can be packed
into the slots, they are optimal. If not, it gets further cliques, or else has to cover those links by whole
numbers of their maximal sets, and is solved again.

The program's LP is weak where many equal demands share an end, since it fills every slot. There it is better
to fix the throughput and ask whether a frame reaches it, for loads are then mostly whole numbers of demands.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from suite.instances.arrays import Floats, Indices, Ints
from suite.solvers.frames.count_limits import CountLimits
from suite.solvers.frames.flow_columns import FlowColumns
from suite.solvers.frames.integer_program import IntegerProgram, Rows
from suite.solvers.frames.one_commodity import undominated
from suite.solvers.frames.packing import slots_for
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan
from suite.solvers.frames.rerouting import rerouted

_ROUNDING = 1e-6
_SEEDS = 3


class Span(NamedTuple):
    """For each pair, the least and most that it gets, in slots of its fastest link."""

    least: Floats
    most: Floats

    @classmethod
    def empty(cls, pairs: int) -> Span:
        return cls(np.full(pairs, np.inf), np.zeros(pairs))

    def including(self, slots: Floats) -> Span:
        return Span(np.minimum(self.least, slots), np.maximum(self.most, slots))

    def widened(self) -> Span:
        return Span(np.maximum(self.least - 1, 0), self.most + (self.most > 0))

    def opened(self) -> Span:
        """Wider, and with a slot for any pair: a few light detours can fill what the main routes leave."""
        least, most = self.widened()
        return Span(np.where(np.isinf(least), 0, least), np.maximum(most, 1))


class ExactSearch:
    """The columns are the objective and flows, the counts, each set's repeats, and any next hops and tokens.

    With `at_least`, it takes the first frame that delivers enough. That needs `has_equal_demands_on_air`.
    """

    def __init__(
        self, pairs: Pairs, size: int, bound: float, span: Span | None = None, at_least: bool = False
    ) -> None:
        self._pairs, self._size, self._unit, self._at_least = pairs, size, bound, at_least
        self._span, allowed = span, span.most > 0 if span else undominated(pairs)
        self._columns = FlowColumns(pairs, allowed | (pairs.wired > 0))
        self._limits = CountLimits(pairs.instance, allowed)
        network, links = self._limits.network, self._limits.links
        self._pair = network.pairs[links]
        # What one slot of each link carries for each pair, in Mbit/s.
        self._rates = _incidence(self._pair, len(pairs)) @ diags_array(network.capacities[links] / size)
        self._seed = 0
        self.bound = bound
        """No frame within the span gives more than this."""

    def best(self, least: float, deadline: float, most_nodes: int) -> Plan | None:
        """The best frame that it finds of a throughput of at least `least`. `bound` says what is proven."""
        pairs, limits, rng = self._pairs, self._limits, np.random.default_rng(0)
        while (values := self._solved(least, deadline, most_nodes)) is not None:
            counts, repeats = (np.rint(part).astype(int) for part in self._counts_and_repeats(values))
            flows = self._columns.flows(values)
            load = np.minimum(flows.sum(axis=0) * values[0] * self._unit, pairs.wired + self._rates @ counts)
            used = np.flatnonzero((counts > 0) & (load > pairs.wired)[self._pair]).astype(np.int32)
            slots = limits.sets.taken(np.repeat(np.arange(len(repeats)), repeats)).rows()
            slots += [used[:0]] * (self._size - len(slots))
            if np.isin(used, limits.exact).all():
                return self._plan(slots, flows)
            per_slot = pairs.unit / self._size
            needs = np.minimum(
                np.ceil(load / per_slot - _ROUNDING), (pairs.wired + self._rates @ counts) / per_slot
            )
            if packed := slots_for(pairs, slots, needs, rng):
                return self._plan(packed, flows)
            if not (limits.enforce_cliques(counts / self._size) or limits.make_exact(used)):
                # Most optima have many equals, and another seed leads to one of those.
                self._seed, least = self._seed + 1, values[0] * self._unit * (1 - _ROUNDING)
                if self._seed == _SEEDS:
                    break
        return None

    def _solved(self, least: float, deadline: float, most_nodes: int) -> Floats | None:
        """The program's best values. Its LP first gets all the cliques that it needs."""
        while (values := self._program(least, whole=False).best(deadline, most_nodes)[0]) is not None:
            if not self._limits.enforce_cliques(self._counts_and_repeats(values)[0] / self._size):
                break
        values, proven = self._program(least, whole=True).best(deadline, most_nodes, self._seed)
        if proven and (values is None or not self._at_least):
            self.bound = min(self.bound, least if values is None else values[0] * self._unit)
        return values

    def _counts_and_repeats(self, values: Floats) -> list[Floats]:
        sizes = len(self._columns), len(self._pair), len(self._limits.sets.starts) - 1
        return np.split(values, np.cumsum(sizes))[1:3]

    def _plan(self, slots: list[Ints], flows: Floats) -> Plan | None:
        """The program's flows hold only within its tolerance, so they are found again."""
        pairs = self._pairs
        if not pairs.single_path:
            return rerouted(pairs, slots)
        trees = pairs.heaviest_trees(flows * (pairs.supply(slots) > 0))
        return None if trees is None else Plan.of(pairs, slots, trees)

    def _program(self, least: float, whole: bool) -> IntegerProgram:
        pairs, columns, limits, size = self._pairs, self._columns, self._limits, self._size
        unit = self._unit * columns.mean_weight
        objective, flows = eye_array(1, len(columns)), eye_array(len(columns) - 1, len(columns), k=1)
        weights = np.bincount(pairs.network.commodities.of_demand, pairs.network.demand_weights)
        most_flow = weights[columns.commodity] * (least if self._at_least else self.bound) / unit
        (cliques, clique_sizes), covers = limits.cliques(), limits.covers()
        rows = [
            Rows([columns.balances], 0, 0),
            Rows([objective], least / self._unit, (least if self._at_least else self.bound) / self._unit),
            Rows([columns.loads, -self._rates / unit], most=pairs.wired / unit),
            Rows([None, cliques], most=clique_sizes * size),
            Rows([None, _incidence(limits.exact, len(self._pair)).T, -covers], most=0),
            Rows([None, None, csr_array(np.ones((1, covers.shape[1])))], most=size),
        ]
        if self._span:
            slots = diags_array(size / pairs.unit) @ self._rates
            rows.append(Rows([None, slots], most=self._span.most + _ROUNDING))
            rows.append(Rows([None, -slots], most=_ROUNDING - np.minimum(*self._span)))
        leaving = _incidence(columns.near_rows, columns.balances.shape[0])
        if pairs.single_path:
            rows.append(Rows([flows, None, None, -diags_array(most_flow)], most=0))
            rows.append(Rows([None, None, None, leaving], most=1))

        # The other rows only tighten the LP. A flow takes a whole slot, however little of it is filled.
        filled = csr_array(self._rates / unit)[columns.pair]
        filled.data = np.minimum(filled.data, np.repeat(most_flow, np.diff(filled.indptr)))
        rows.append(Rows([flows, -filled], most=pairs.wired[columns.pair] / unit))
        # A leaf without a cable needs one slot that carries all of its demand, or two that do not.
        sent = np.bincount(columns.leaf_rows, pairs.network.demand_weights, leaving.shape[0]) * least
        (leaves,) = np.nonzero((sent > 0) & (leaving @ pairs.wired[columns.pair] == 0))
        at_leaves = csr_array(leaving[leaves] @ csr_array(self._rates)[columns.pair])
        at_leaves.data = 1.0 + (at_leaves.data >= np.repeat(sent[leaves], np.diff(at_leaves.indptr)))
        rows.append(Rows([None, at_leaves], least=2))
        if not self._at_least:
            return IntegerProgram(rows, slice(len(columns), None) if whole else slice(0))
        rows += self._whole_loads(least, leaving[leaves], leaves)
        counts = slice(len(columns), len(columns) + len(self._pair))
        program = IntegerProgram(rows, slice(counts.start, -len(self._pair)) if whole else slice(0))
        program.stop_at_first(minimising=counts)
        return program

    def _whole_loads(self, throughput: float, leaving: csr_array, leaves: Indices) -> list[Rows]:
        """A slot carries a whole number of demands, unless a flow was split before it.

        A slot needs a *token* to use the rest of its capacity. A leaf with one slot passes on a token only
        if it gets one, and each further slot gives it two.
        """
        columns, links = self._columns, eye_array(len(self._pair))
        on_pair = _incidence(self._pair, len(self._pairs))[columns.pair]
        demands = self._rates.sum(axis=0) / (throughput * columns.mean_weight)
        whole, rest = (on_pair @ diags_array(part) for part in np.divmod(demands, 1))
        flows = eye_array(len(columns) - 1, len(columns), k=1) * (self._unit / throughput)
        passed_on = csr_array(columns.balances)[leaves][:, 1:] @ on_pair
        no_next_hops = [None] if self._pairs.single_path else []
        return [
            Rows([flows, -whole, None, *no_next_hops, -rest], most=0),
            Rows([None, -links, None, *no_next_hops, links], most=0),
            Rows([None, -2 * leaving @ on_pair, None, *no_next_hops, passed_on], most=-2),
        ]


def _incidence(rows: Indices, count: int) -> csr_array:
    """A matrix of `count` rows, in which each column has a 1 in the row that is named for it."""
    return csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), shape=(count, len(rows)))
