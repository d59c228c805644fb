"""Lists the maximal sets of a small conflict graph."""

import networkx as nx
import numpy as np

from suite.instances.arrays import Ints
from suite.instances.rules.conflicts import ConflictGraph


def maximal_sets(graph: ConflictGraph, most: int) -> list[Ints] | None:
    """Sets such that every set is within one of them, or None if that means looking at over `most`."""
    found, seen = [], set()
    for independent in nx.find_cliques(nx.complement(graph.to_networkx())):
        waiting = [tuple(sorted(independent))]
        while waiting:
            if (links := waiting.pop()) in seen:
                continue
            seen.add(links)
            if len(seen) > most:
                return None
            if excess := _too_many(graph, links):
                waiting += [tuple(other for other in links if other != link) for link in excess]
            else:
                found.append(np.array(links, np.int32))
    return found


def _too_many(graph: ConflictGraph, links: tuple[int, ...]) -> list[int]:
    """Some of the links that exceed a budget together, but not without any one of them, or else none."""
    if not graph.budgets.bind or graph.clash(links) is None:
        return []
    needed = list(links)
    for link in links:
        if graph.clash(others := [other for other in needed if other != link]):
            needed = others
    return needed
