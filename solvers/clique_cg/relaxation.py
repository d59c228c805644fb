"""The clique relaxation (Jain et al., 2003): route so that the busiest clique needs the least airtime.

A clique here is any group of links of which only so many can be on at once: links that conflict pairwise
(one for each channel), the links of a node (one for each radio), or a single cable. The relaxation is solved
by the method of multipliers, with paths and cliques generated on the way. The multipliers prove a bound at
every round, long before they converge.
"""

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.proofs.parts import Cliques
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.balance import balance, usage_of
from suite.solvers.clique_cg.cliques import CliqueFinder
from suite.solvers.clique_cg.mean_cliques import MeanCliques
from suite.solvers.clique_cg.paths import Routing
from suite.solvers.clique_cg.proof import Proof
from suite.solvers.toolkit.channels import Channels

# A small penalty parameter at first spreads the prices over many cliques, so that new paths avoid them all.
_FIRST_PENALTY, _LAST_PENALTY, _PENALTY_GROWTH = 0.5, 5.0, 1.06
MANY_CLIQUES = 100
"""With more priced cliques than this, the bottleneck counts as wide."""
_PATIENCE = 8
"""A clique is dropped when it has had no multiplier for this many rounds."""
_TOLL, _LIGHT_TRAFFIC = 0.04, 0.1


class Relaxation:
    """Call `improve` again and again. All arrays are for the links of `channels.network`."""

    def __init__(self, channels: Channels, rng: np.random.Generator, searches: int | None = None) -> None:
        network = channels.network
        self.routing = Routing(network, searches)
        self.value = self.routing.unit
        """The objective that `routing` would give if only the cliques found so far limited it."""
        leaving = np.isin(network.links[:, 0], network.sources(0))
        self.proof = self._proof(leaving / network.capacities[leaving].sum() / channels.count)
        """The best bound so far. No set weighs more than 1 at its duals."""
        self.rounds = 0
        self._mean_duals, self._mean_cliques = self.proof.duals.copy(), MeanCliques()
        self._airtime, self._rng = 1 / network.capacities, rng
        self._mean_weight = float(network.demand_weights.mean())
        self._finder = CliqueFinder(channels, rng)
        self._cliques, self._sizes = Ragged.of([]), np.zeros(0)
        self._multipliers, self._idle = np.zeros(0), np.zeros(0, np.int64)
        self._level, self._penalty = 0.0, _FIRST_PENALTY

    @property
    def gap(self) -> float:
        """How far it seems to be from its own optimum."""
        return abs(self.value / self.proof.bound - 1) if self.rounds else np.inf

    @property
    def duals(self) -> Floats:
        """The link prices of the best bound."""
        return self.proof.duals

    def improve(self, with_tolls: bool = False) -> None:
        """One round: new cliques, a better balance of the traffic, and new paths.

        `with_tolls` charges for the use of links with little traffic. Twenty such rounds halve the number
        of links in use, at a cost of about 1% of the value.
        """
        routing = self.routing
        traffic = routing.traffic()
        toll = _TOLL if with_tolls else 0.0
        tolls = toll / traffic.sum() / (traffic / self._mean_weight + _LIGHT_TRAFFIC)
        self._renew_cliques(traffic * self._airtime, 12 + int(np.count_nonzero(traffic)) // 30)
        priced = int(np.count_nonzero(self._multipliers))
        if priced > MANY_CLIQUES:  # Each has a small multiplier, which a large penalty would throw about.
            self._penalty = min(self._penalty, _LAST_PENALTY * (MANY_CLIQUES / priced) ** 2)
        duals, cliques = self._balance(routing.paths.costs(tolls))
        if routing.renew(duals * self.value + tolls) * self.proof.bound > self.value:
            self.proof = min(self.proof, self._proof(duals, cliques))
        if priced > MANY_CLIQUES:
            routing.renew(self._mean_duals * self.value + tolls)
            self._prove_by_mean()

    def _balance(self, fees: Floats) -> tuple[Floats, Cliques]:
        """Moves traffic between the paths, and gives the new multipliers as link prices and as cliques."""
        routing = self.routing
        usage = usage_of(*routing.paths, *self._cliques, self._sizes, self._airtime * self.value)
        order = routing.shuffled(self._rng)
        level = balance(usage, fees, routing.parts, routing.bundles, order, self._multipliers, self._penalty)
        self._level, self._penalty = level / self.value, min(self._penalty * _PENALTY_GROWTH, _LAST_PENALTY)
        self.rounds += 1

        # A set fills each clique at most, so it weighs at most the sum of the multipliers.
        per_link = self._multipliers / self._multipliers.sum() / self._sizes
        duals = self._cliques.spread(per_link, len(self._airtime)) * self._airtime
        self._mean_duals += (duals - self._mean_duals) / (1 + self.rounds / 8)
        self._mean_cliques.mix_in(per_link, 1 / (1 + self.rounds / 8))
        return duals, Cliques(self._cliques, per_link)

    def _prove_by_mean(self) -> None:
        """At a wide bottleneck, some path slips between the cliques of any one round, but not of all."""
        parts = self._mean_cliques.parts(self._cliques)
        self.proof = min(self.proof, self._proof(self._mean_duals.copy(), *parts))

    def _proof(self, duals: Floats, *parts: Cliques) -> Proof:
        return Proof(self.routing.routes.bound(duals, 1.0), duals, parts)

    def _renew_cliques(self, loads: Floats, most: int) -> None:
        found, sizes = self._finder.overloaded(loads, self._level, self._cliques, self._sizes, most)
        self._idle = np.where(self._multipliers > 0, 0, self._idle + 1)
        keep, nothing = self._idle < _PATIENCE, np.zeros(len(sizes), np.int64)
        self._mean_cliques.renew(self._cliques, keep, len(sizes))
        self._cliques, self._sizes = (
            self._cliques.kept(keep).joined(found),
            np.append(self._sizes[keep], sizes),
        )
        self._multipliers = np.concatenate([self._multipliers[keep], nothing])
        self._idle = np.concatenate([self._idle[keep], nothing])
        self.value = 1 / float((self._cliques.sums(loads) / self._sizes).max())
