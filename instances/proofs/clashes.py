"""Which links of a channel exclude each other, worked out from the network for just the links at hand.

Links that leave one node at one power disturb the same listeners. So the rules are applied to kinds of
senders and listeners, which are few even where the links are a hundred thousand.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from suite.instances.arrays import Bits, Bools, Floats, Indices, Ints
from suite.instances.instance import Instance
from suite.instances.proofs.bits import to_bits
from suite.instances.ragged import Ragged
from suite.instances.set_verifier import SLACK, rules_of

_ENTRIES_AT_ONCE = 1 << 22


class Clashes:
    """All links that a method is given are taken to be on one channel. A link clashes with itself."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self._rules = instance, rules_of(instance)
        self.is_sinr = instance.radio.interference == "sinr"
        lengths = self._distances(*instance.links.T)
        self._boosts = np.fmax(lengths / self._rules.reach, 1.0)
        self._rooms = np.zeros(len(lengths))
        if self.is_sinr:
            signals = self._signals(1.0, np.fmin(lengths, self._rules.reach)) * SLACK
            self._rooms = np.maximum(signals / np.where(instance.wired, 1.0, instance.thresholds) - 1, 1e-200)

    def rows(self, links: Ints) -> Bits:
        """For each link, the bits of those that it clashes with."""
        return np.concatenate(list(self.blocks_of_rows(links)))

    def blocks_of_rows(self, links: Ints) -> Iterator[Bits]:
        """As `rows`, a block at a time, since all the rows of a large clique would not fit in memory."""
        tables = [*self._by_node(links), *self._by_jamming(links), *self._by_listing(links)]
        for block in _blocks(len(links), len(links) // 64):
            yield np.bitwise_or.reduce([table[kinds[block]] for table, kinds in tables])

    def surely_clique(self, links: Ints) -> bool:
        """A test that takes no look at pairs of links, and that most cliques pass.

        Two links can be on together only if each one's sender spares the other's listener.
        """
        ends = self.instance.links[links]
        senders, boosts, sender_of = _kinds(ends[:, 0], self._boosts[links])
        listeners, rooms, listener_of = _kinds(ends[:, 1], self._rooms[links])
        if max(len(senders), len(listeners)) ** 2 > _ENTRIES_AT_ONCE:
            return False
        linked = np.zeros((len(senders), len(listeners)), np.float32)
        linked[sender_of, listener_of] = 1
        spared = ~self._jams(senders, boosts, listeners, rooms) & (senders[:, None] != listeners)
        spares_a_link_of = spared.astype(np.float32) @ linked.T > 0
        return not (spares_a_link_of & spares_a_link_of.T & (senders[:, None] != senders)).any()

    def loads(self, links: Ints) -> Floats:
        """Under SINR, the share of the interference that each link (row) bears which another one causes."""
        ends = self.instance.links[links]
        heard = self._signals(self._boosts[links], self._distances(ends[:, 1, None], ends[:, 0]))
        np.fill_diagonal(heard, 0.0)
        return np.minimum(heard / self._rooms[links, None], 2.0)

    # Each of these gives tables of bits, with the row of the table that applies to each link.

    def _by_node(self, links: Ints) -> list[tuple[Bits, Indices]]:
        nodes, places = np.unique(self.instance.links[links].ravel(), return_inverse=True)
        table, link = np.zeros((len(nodes), len(links) // 64 + 1), np.uint64), np.arange(len(places)) // 2
        np.bitwise_or.at(table, (places, link // 64), np.uint64(1) << (link % 64).astype(np.uint64))
        return [(table, places[0::2]), (table, places[1::2])]

    def _by_jamming(self, links: Ints) -> Iterator[tuple[Bits, Indices]]:
        ends, acks = self.instance.links[links], self._rules.acks
        for sending_end in (0, 1) if acks else (0,):
            for listening_end in (0, 1) if acks else (1,):
                senders, boosts, sender_of = _kinds(ends[:, sending_end], self._boosts[links])
                listeners, rooms, listener_of = _kinds(ends[:, listening_end], self._rooms[links])
                blocks = _blocks(len(senders), len(listeners))
                jams = np.concatenate([self._jams(senders[k], boosts[k], listeners, rooms) for k in blocks])
                yield _by_link(jams, listener_of), sender_of
                yield _by_link(jams.T, sender_of), listener_of

    def _by_listing(self, links: Ints) -> list[tuple[Bits, Indices]]:
        if not len(self._rules.listed.members):
            return []
        pairs, pair_of = np.unique(self.instance.pairs[links], return_inverse=True)
        return [(_by_link(self._listed[pairs][:, pairs].toarray(), pair_of), pair_of)]

    def _jams(self, senders: Ints, boosts: Floats, listeners: Ints, rooms: Floats) -> Bools:
        """Whether each sender (row) is too much for each listener, with no other on the air."""
        if self.instance.radio.interference == "hops":
            return self._within_hops[senders][:, listeners].toarray()
        distances = self._distances(senders[:, None], listeners)
        if self.is_sinr:
            return self._signals(boosts[:, None], distances) > rooms
        return distances <= self._rules.radius * boosts[:, None]

    def _distances(self, nodes: Indices, others: Indices) -> Floats:
        return np.sqrt(sum((axis[nodes] - axis[others]) ** 2 for axis in self.instance.positions.T))

    def _signals(self, boosts: Floats | float, distances: Floats) -> Floats:
        rules = self._rules
        return rules.edge_snr * (boosts * rules.reach / np.maximum(distances, 1.0)) ** rules.exponent

    @cached_property
    def _within_hops(self) -> csr_array:
        near, step = eye_array(len(self.instance.nodes), dtype=bool, format="csr"), self._rules.neighbours
        for _ in range(self._rules.hops):
            known, near = near.nnz, near + near @ _matrix(step)
            if near.nnz == known:
                break
        return near

    @cached_property
    def _listed(self) -> csr_array:
        one_way = _matrix(self._rules.listed)
        return csr_array(one_way + one_way.T)


def _kinds(nodes: Ints, values: Floats) -> tuple[Ints, Floats, Indices]:
    """The distinct pairs of a node and a value, and the number of each entry's pair."""
    _, first, kind_of = np.unique(nodes + 1j * values, return_index=True, return_inverse=True)
    return nodes[first], values[first], kind_of


def _by_link(marks: Bools, kind_of: Indices) -> Bits:
    """From a column for each kind to a bit for each link."""
    return np.concatenate(
        [to_bits(marks[k].take(kind_of, axis=1)) for k in _blocks(len(marks), len(kind_of))]
    )


def _blocks(rows: int, columns: int) -> list[slice]:
    step = _ENTRIES_AT_ONCE // (columns + 1) + 1
    return [slice(start, start + step) for start in range(0, rows, step)]


def _matrix(rows: Ragged) -> csr_array:
    size = len(rows.starts) - 1
    return csr_array((np.ones(len(rows.members), bool), (rows.owners(), rows.members)), shape=(size, size))
