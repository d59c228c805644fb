"""Random networks that mix the rules, and their answers by the model's definitions and by enumeration.

Nothing here uses the package's links, conflicts or solvers: it works on the plain description.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import networkx as nx
import numpy as np
from scipy.optimize import linprog

from suite.instances import Demand, Edge, Radio, build_instance

RATES = [(3, 6), (9, 12), (14, 24)]


@dataclass
class Network:
    points: list
    settings: dict
    edges: list
    demands: list
    conflicts: list
    radios: dict

    @cached_property
    def instance(self):
        nodes, radio = range(len(self.points)), Radio.of(**self.settings)
        further = {"conflicts": self.conflicts, "radios": self.radios}
        return build_instance("mixed", nodes, self.points, self.demands, radio, self.edges, **further)

    def distance(self, a, b):
        return math.dist(self.points[a], self.points[b])

    def boost(self, link):
        return max(self.distance(*link[:2]) / 30, 1)

    def heard(self, link, node):
        return 10 * (self.boost(link) * 30 / max(self.distance(link[0], node), 1)) ** 3

    @cached_property
    def radio_edges(self):
        listed = [edge for edge in self.edges if not edge.wired]
        pairs = permutations(range(len(self.points)), 2)
        return listed or [Edge(a, b) for a, b in pairs if self.distance(a, b) <= 30]

    @cached_property
    def stated(self):
        """The stated capacity, or None, of each link `(source, target, channel)`."""
        channels = range(self.settings.get("channels", 1))
        return {
            (edge.source, edge.target, channel): edge.capacity
            for edge in self.radio_edges
            for channel in channels
            if edge.channel in (None, channel)
        }

    @cached_property
    def hops(self):
        return dict(nx.all_pairs_shortest_path_length(nx.Graph([link[:2] for link in self.stated])))

    def jams(self, one, other):
        if (one[:2], other[:2]) in self.conflicts or set(one[:2]) & set(other[:2]):
            return True
        senders, listeners = (one[:2], other[:2]) if self.settings.get("acks") else (one[:1], other[1:2])
        pairs, rule = [(a, b) for a in senders for b in listeners], self.settings["interference"]
        if rule == "hops":
            return any(self.hops[a].get(b, math.inf) <= self.settings["interference_hops"] for a, b in pairs)
        radius = self.settings["interference_range_m"] * self.boost(one)
        return rule == "protocol" and any(self.distance(a, b) <= radius for a, b in pairs)

    def rates(self, links):
        """The rate of each link in this set, or None if it is no set."""
        if any(one[2] == other[2] and self.jams(one, other) for one, other in permutations(links, 2)):
            return None
        ends = [node for link in links for node in link[:2]]
        if any(ends.count(node) > self.radios.get(node, self.settings.get("radios", 1)) for node in ends):
            return None
        rates, sinr, table = [], self.settings["interference"] == "sinr", self.settings.get("rates")
        for link in links:
            others = [other for other in links if sinr and other != link and other[2] == link[2]]
            ratio = self.heard(link, link[1]) / (1 + sum(self.heard(other, link[1]) for other in others))
            rate = 20 * math.log2(1 + ratio)
            if table:
                rate = max((mbps for db, mbps in table if 10 ** (db / 10) <= ratio * (1 + 1e-9)), default=0)
            if self.stated[link] is not None:
                rate = min(rate, self.stated[link]) if sinr else self.stated[link]
            rates.append(rate)
        return rates if all(rates) else None

    def sets(self, chosen=(), rest=None):
        """Every set, with its rates."""
        rest = list(self.stated) if rest is None else rest
        for k, link in enumerate(rest):
            if rates := self.rates([*chosen, link]):
                yield [*chosen, link], rates
                yield from self.sets([*chosen, link], rest[k + 1 :])

    @cached_property
    def optimum(self):
        """The arc-flow LP over all sets, with a flow for each demand and pair of nodes."""
        cables = {edge[:2]: edge.capacity for edge in self.edges if edge.wired}
        pairs, sets = sorted({link[:2] for link in self.stated} | set(cables)), list(self.sets())
        supply = np.zeros((len(pairs), len(sets)))
        for column, (links, rates) in enumerate(sets):
            for link, rate in zip(links, rates, strict=True):
                supply[pairs.index(link[:2]), column] += rate
        supply = np.unique(supply, axis=1)
        outflow = np.array(
            [[(a == node) - (b == node) for a, b in pairs] for node in range(len(self.points))]
        )
        count, balances = len(self.demands), []
        for k, (sources, targets, weight) in enumerate(self.demands):
            between = np.delete(outflow, [*sources, *targets], axis=0)
            for row, sent in [(outflow[list(sources)].sum(axis=0), weight), *((row, 0) for row in between)]:
                balances.append(np.r_[-sent, np.kron(np.eye(count)[k], row), np.zeros(supply.shape[1])])
        loads = np.c_[np.zeros(len(pairs)), np.tile(np.eye(len(pairs)), count), -supply]
        time = np.r_[np.zeros(1 + count * len(pairs)), np.ones(supply.shape[1])]
        limits = [*(cables.get(pair, 0) for pair in pairs), 1]
        return -linprog(-np.eye(1, len(time))[0], [*loads, time], limits, balances, [0] * len(balances)).fun


def mixed_network(seed, rule=None, channels=1, nodes=8):
    """A crooked chain of nodes, with each feature of the model there or not by chance."""
    rng = np.random.default_rng(seed)

    def chance(probability=0.5):
        return rng.random() < probability

    points = (
        np.cumsum(np.c_[rng.uniform(8, 24, nodes), rng.uniform(-17, 17, nodes)], axis=0).round(1).tolist()
    )
    rule = rule or ["protocol", "hops"][seed % 2]
    settings = {"interference": rule, "channels": channels, "radios": int(rng.integers(1, channels + 1))}
    settings |= {
        "interference_hops": int(rng.integers(3)),
        "interference_range_m": float(rng.uniform(15, 55)),
    }
    settings |= {"acks": rule != "sinr" and bool(chance(0.4))}
    if rule == "sinr" or chance(0.3):
        settings["rates"] = RATES[: rng.integers(1, 4)]

    near = [(a, b) for a, b in permutations(range(nodes), 2) if math.dist(points[a], points[b]) <= 30]
    edges = []
    if chance():
        for a, b in sorted({*near, (0, nodes // 2), (nodes - 1, nodes - 4)}):
            own = [None] if chance(0.6) else rng.permutation(channels)[: rng.integers(1, 3)].tolist()
            edges += [
                Edge(a, b, None if chance() else float(10 ** rng.uniform(0, 2.5)), False, c) for c in own
            ]
    radio_pairs = sorted({edge[:2] for edge in edges}) or near
    for a, b in {tuple(rng.permutation(nodes)[:2].tolist()) for _ in range(rng.integers(4))}:
        edges.append(Edge(a, b, float(10 ** rng.uniform(0, 2.5)), wired=True))
    everything = list(combinations(radio_pairs, 2))
    conflicts = [everything[k] for k in rng.choice(len(everything), 25 * chance(0.4))]

    order, demands = rng.permutation(nodes).tolist(), []
    gateways = tuple(order[: rng.integers(1, 3)])
    if chance():
        demands += [((node,), gateways) for node in order[2:]]
    if chance(0.3):
        demands += [(gateways, (node,)) for node in order[2:7]]
    for _ in range(rng.integers(not demands, 3)):
        order = rng.permutation(nodes).tolist()
        demands.append((tuple(order[: rng.integers(1, 3)]), tuple(order[-rng.integers(1, 4) :])))
    spread = rng.choice([0, 0.5, 2])
    demands = [Demand(*ends, float(10 ** rng.uniform(-spread, spread))) for ends in demands]
    radios = {int(rng.integers(nodes)): int(rng.integers(1, 4))} if channels > 1 else {}
    return Network(points, settings, edges, demands, conflicts, radios)
