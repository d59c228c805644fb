"""How far each link lies from the demands' shortest paths."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from suite.instances.arrays import Floats
from suite.instances.instance import Instance


class Detours:
    """Call it with a positive length per link."""

    def __init__(self, instance: Instance) -> None:
        self._demands, (self._tails, self._heads) = instance.demands, instance.links.T
        numbers, nodes = np.arange(1.0, len(instance.links) + 1), len(instance.nodes)
        self._graphs = [
            csr_array((numbers, ends), (nodes, nodes))
            for ends in ((self._tails, self._heads), (self._heads, self._tails))
        ]
        self._orders = [graph.data.astype(np.int64) - 1 for graph in self._graphs]

    def __call__(self, lengths: Floats) -> tuple[Floats, Floats]:
        """By how much a demand's path grows if it must use a link (a row per demand), and its distance."""
        for graph, order in zip(self._graphs, self._orders, strict=True):
            graph.data[:] = lengths[order]
        ahead, behind = (dijkstra(self._graphs[end], indices=self._demands[:, end]) for end in (0, 1))
        distances = ahead[np.arange(len(ahead)), self._demands[:, 1]]
        through = ahead[:, self._tails] + lengths + behind[:, self._heads]
        return np.maximum(through - distances[:, None], 0), distances
