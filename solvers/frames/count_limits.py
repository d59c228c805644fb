"""What the exact search knows of how many slots the links can have together."""

from itertools import islice

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.frames.maximal_sets import maximal_sets
from suite.solvers.search.bitsets import clique_cover
from suite.solvers.toolkit.channels import Channels

_FEW_CLIQUES, _MOST_CLIQUES, _CLIQUES_AT_ONCE = 600, 5000, 40
_MOST_SETS_AT_FIRST, _MOST_SETS = 300, 30_000


class CountLimits:
    """Cliques and radios limit the counts of all links. *Exact* links also have to be covered by sets.

    Channels are interchangeable, so there is a count for each radio link of one channel's `network`,
    on the pairs that are allowed.
    """

    def __init__(self, instance: Instance, allowed: Bools) -> None:
        self._channels = channels = Channels(instance)
        self.network = channels.network
        self.links = np.flatnonzero(~self.network.wired & allowed[self.network.pairs]).astype(np.int32)
        self.exact, self.sets = self.links[:0], Ragged.of([])
        """The places in `links` of the exact ones, and their maximal sets, which are of the instance."""
        self.make_exact(np.arange(len(self.links), dtype=np.int32), _MOST_SETS_AT_FIRST)

        graph = self.network.conflicts.subgraph(self.links)
        nodes, radios = channels.scarce_radios()
        rows = [np.flatnonzero(np.isin(self.links, links)).astype(np.int32) for links in nodes.rows()]
        rows += Ragged(*clique_cover(graph.indptr, graph.indices)).rows()
        at_first = len(rows)
        rows += islice(nx.find_cliques(graph.to_networkx()), _MOST_CLIQUES)
        starts, members = Ragged.of([np.array(row, np.int32) for row in rows])
        self._rows = csr_array((np.ones(len(members)), members, starts), (len(rows), len(graph)))
        self._sizes = np.append(radios, np.full(len(rows) - len(radios), channels.count))
        self._in_force = np.arange(len(rows)) < (len(rows) if len(rows) <= _FEW_CLIQUES else at_first)

    def cliques(self) -> tuple[csr_array, Floats]:
        """A row for each clique or node in force, and how many of its links a slot holds."""
        return self._rows[self._in_force], self._sizes[self._in_force]

    def covers(self) -> csr_array:
        """How often each set has each exact link."""
        places = np.searchsorted(self.links[self.exact], self._channels.original[self.sets.members])
        shape = len(self.exact), len(self.sets.starts) - 1
        return csr_array((np.ones(len(places)), (places, self.sets.owners())), shape)

    def enforce_cliques(self, airtime: Floats) -> bool:
        """If a further clique has more than all the time, puts the busiest in force. Says whether one has."""
        busy = np.where(self._in_force, 0.0, self._rows @ airtime / self._sizes)
        if busy.max(initial=0) <= 1 + 1e-6:
            return False
        self._in_force[np.argsort(-busy)[:_CLIQUES_AT_ONCE]] = True
        return True

    def make_exact(self, places: Ints, most_sets: int = _MOST_SETS) -> bool:
        """Makes more links exact, if they have few enough sets. Says whether they have."""
        channels, places = self._channels, np.union1d(self.exact, places).astype(np.int32)
        copies = channels.copies(self.links[places])
        found = maximal_sets(channels.instance.conflicts.subgraph(copies), most_sets)
        if found is None:
            return False
        sets = (np.sort(copies[each]) for each in found)
        by_links = {np.sort(channels.original[links]).tobytes(): links for links in sets}
        self.exact, self.sets = places, Ragged.of(list(by_links.values()))
        return True
