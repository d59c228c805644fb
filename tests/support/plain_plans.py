"""Valid solutions and frames for any network, made without a search: fewest hops, and slots by turns."""

from types import SimpleNamespace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from suite.instances import Solution, verify


def plain_frame(instance, slots_per_link=1):
    """Stands in for a `Frame`. Every loaded radio link has at least `slots_per_link` slots."""
    flows = _fewest_hops(instance)
    load = flows.sum(axis=0)
    slots, wanted = [], np.where((load > 0) & ~instance.wired, slots_per_link, 0)
    while wanted.any():
        links = np.array(instance.conflicts.greedy(wanted))
        slots.append(links[wanted[links] > 0])
        wanted[slots[-1]] -= 1
    airtime = np.where(instance.wired, 1, slots_per_link / max(len(slots), 1))
    objective = float(1 / (load / (airtime * instance.capacities)).max())
    solution = Solution(objective, slots, np.ones(len(slots)) / len(slots), flows * objective)
    verify(instance, solution)
    return SimpleNamespace(timed_out=False, slots=slots, solution=solution)


def _fewest_hops(instance):
    """Each demand's weight on one path. Of parallel links, a pair of nodes takes one by its number."""
    size, parallel = len(instance.nodes), {}
    for link, ends in enumerate(instance.links.tolist()):
        parallel.setdefault(tuple(ends), []).append(link)
    backwards = csr_array((np.ones(len(instance.links)), instance.links.T[::-1]), shape=(size, size))
    trees, demands, links = {}, [], []
    for demand, end in enumerate(instance.demand_ends[:, 1].tolist()):
        if end not in trees:
            targets = instance.targets(demand)
            hops, ahead, _ = dijkstra(backwards, True, targets, True, unweighted=True, min_only=True)
            trees[end] = hops, ahead.tolist()
        hops, ahead = trees[end]
        node = int(min(instance.sources(demand), key=hops.__getitem__))
        while ahead[node] >= 0:
            choices = parallel[node, ahead[node]]
            demands.append(demand)
            links.append(choices[node % len(choices)])
            node = ahead[node]
    shape = len(instance.demands), len(instance.links)
    return csr_array((instance.demand_weights[demands], (demands, links)), shape=shape)
