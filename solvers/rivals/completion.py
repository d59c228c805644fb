"""Completes a routing, and any schedule that serves a part of it, to a solution."""

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints
from suite.instances.flows import as_flows, spreading
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution
from suite.solvers.frames.pairs import Pairs
from suite.solvers.paths.decomposition import split_by_demand
from suite.solvers.toolkit.channels import Channels
from suite.solvers.toolkit.colouring import colouring

_TRICKLE = 1e-3


class Completion:
    """Flows are on the pairs of nodes, which pool their links. Sets hold radio links of the instance."""

    def __init__(self, pairs: Pairs, sturdy: bool = False) -> None:
        """A pair is coloured on its fastest link, or if `sturdy` on the one that bears most interference."""
        instance = pairs.instance
        self._pairs, self._channels = pairs, Channels(instance)
        thresholds = np.where(instance.wired, 0.0, instance.thresholds * sturdy)
        self._carriers = np.lexsort((-instance.capacities, thresholds, instance.pairs))[pairs.starts[:-1]]

    def by_demand(self, by_commodity: Floats, objective: float) -> csr_array:
        """Each demand's weight, on the paths that it has in flows which deliver about this objective."""
        network = self._pairs.network
        flows, missing = split_by_demand(network, csr_array(by_commodity), objective)
        delivered = objective - missing / network.demand_weights
        if (starved := delivered < _TRICKLE * objective).any():
            _, starts, members = self._pairs.routes.packed_shortest(1 / network.capacities)
            rates = np.repeat(starved * objective * network.demand_weights, np.diff(starts))
            flows = flows + csr_array((rates, members, starts), shape=flows.shape)
            delivered += starved * objective
        flows.data /= np.repeat(delivered, np.diff(flows.indptr))
        return flows

    def solution(self, flows: csr_array, sets: Ragged, durations: Floats) -> Solution:
        """The sets, followed by a weighted colouring of all that they leave unsent of the flows.

        `flows` has each demand's weight, so the objective is 1 over the time that all of this takes.
        """
        pairs, instance, channels = self._pairs, self._pairs.instance, self._channels
        traffic, links = flows.sum(axis=0), len(instance.links)
        sets = sets.renumbered(np.where(traffic[instance.pairs] > 0, np.arange(links, dtype=np.int32), -1))
        by_radio = np.bincount(instance.pairs, sets.spread(durations, links) * instance.capacities)
        unsent = np.maximum(traffic - by_radio - pairs.wired * durations.sum(), 0)
        airtimes = np.zeros(len(channels.network.links))
        airtimes[channels.original[self._carriers]] = unsent / instance.capacities[self._carriers]
        further, lengths = colouring(channels, airtimes)
        total = durations.sum() + max(lengths.sum(), airtimes[channels.network.wired].max(initial=0))

        schedule, shares = _merged(sets.joined(further), np.concatenate([durations, lengths]) / total)
        if len(pairs) < links:
            airtime = np.where(instance.wired, 1.0, Ragged.of(schedule).spread(shares, links))
            flows = flows @ spreading(instance.pairs, airtime * instance.capacities)
        return Solution(float(1 / total), schedule, shares, as_flows(flows / total))


def _merged(sets: Ragged, shares: Floats) -> tuple[list[Ints], Floats]:
    """Each set that is not empty, once, with all of its shares."""
    totals: dict[bytes, float] = {}
    for links, share in zip(sets.rows(), shares.tolist(), strict=True):
        if len(links):
            totals[links.tobytes()] = totals.get(links.tobytes(), 0.0) + share
    return [np.frombuffer(links, np.int32) for links in totals], np.array(list(totals.values()))
