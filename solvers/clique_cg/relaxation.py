"""The clique relaxation (Jain et al., 2003): route so that the busiest clique needs the least airtime.

It is solved by the method of multipliers, with paths and cliques generated on the way. The multipliers
prove a bound at every round, long before they converge.
"""

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.balance import balance, usage_of
from suite.solvers.clique_cg.cliques import CliqueFinder
from suite.solvers.clique_cg.paths import Routing
from suite.solvers.clique_cg.proof import Proof

# A soft penalty at first spreads the prices over many cliques, so that new paths avoid them all.
_FIRST_STIFFNESS, _LAST_STIFFNESS, _STIFFENING = 0.5, 5.0, 1.06
_MANY_CLIQUES = 100
_PATIENCE = 8
_TOLL, _TRICKLE = 0.04, 0.1


class Relaxation:
    """Call `improve` again and again."""

    def __init__(self, instance: Instance, rng: np.random.Generator) -> None:
        self.routing = Routing(instance)
        self.value = self.routing.unit
        """The throughput that `routing` would give if only the cliques found so far limited it."""
        leaving = instance.links[:, 0] == instance.demands[0, 0]
        self.proof = self._proof(leaving / instance.capacities[leaving].sum())
        """The best bound so far. No set weighs more than 1 at its duals."""
        self.rounds = 0
        self._mean_duals = self.proof.duals.copy()
        self._pace, self._rng = 1 / instance.capacities, rng
        self._finder, self._cliques = CliqueFinder(instance.conflicts, rng), Ragged.of([])
        self._multipliers, self._idle = np.zeros(0), np.zeros(0, np.int64)
        self._level, self._stiffness = 0.0, _FIRST_STIFFNESS

    @property
    def gap(self) -> float:
        """How far it seems to be from its own optimum."""
        return abs(self.value / self.proof.bound - 1) if self.rounds else np.inf

    def improve(self, with_tolls: bool = False) -> None:
        """One round: new cliques, a better balance of the traffic, and new paths.

        `with_tolls` charges for the use of links with little traffic. Twenty such rounds halve the number
        of links in use, at a cost of about 1% of the value.
        """
        routing = self.routing
        traffic = routing.traffic()
        tolls = with_tolls * _TOLL / traffic.sum() / (traffic + _TRICKLE)
        self._renew_cliques(traffic * self._pace)
        usage, fees = (
            usage_of(*routing.paths, *self._cliques, self._pace * self.value),
            routing.paths.sums(tolls),
        )
        order, priced = routing.shuffled(self._rng), int(np.count_nonzero(self._multipliers))
        if priced > _MANY_CLIQUES:  # each has a small multiplier, which a stiff penalty would throw about
            self._stiffness = min(self._stiffness, _LAST_STIFFNESS * (_MANY_CLIQUES / priced) ** 2)
        level = balance(
            usage, fees, routing.parts, routing.demands, order, self._multipliers, self._stiffness
        )
        self._level, self._stiffness = level / self.value, min(self._stiffness * _STIFFENING, _LAST_STIFFNESS)
        self.rounds += 1

        # A set has at most one link of each clique, so it weighs at most the sum of the multipliers.
        duals = self._cliques.spread(self._multipliers / self._multipliers.sum(), len(traffic)) * self._pace
        if routing.renew(duals * self.value + tolls) * self.proof.bound > self.value:
            self.proof = min(self.proof, self._proof(duals))
        # Where the bottleneck is wide, some path slips between the cliques of any one round, but not of all.
        self._mean_duals += (duals - self._mean_duals) / (1 + self.rounds / 8)
        if priced > _MANY_CLIQUES:
            routing.renew(self._mean_duals * self.value + tolls)
            self.proof = min(self.proof, self._proof(self._mean_duals.copy()))

    def _proof(self, duals: Floats) -> Proof:
        return Proof(self.routing.routes.bound(duals, 1.0), duals)

    def _renew_cliques(self, loads: Floats) -> None:
        most = 12 + int(np.count_nonzero(loads)) // 30
        found = self._finder.overloaded(loads, self._level, self._cliques, most)
        self._idle = np.where(self._multipliers > 0, 0, self._idle + 1)
        keep, nothing = self._idle < _PATIENCE, np.zeros(len(found.starts) - 1, np.int64)
        self._cliques = self._cliques.kept(keep).joined(found)
        self._multipliers = np.concatenate([self._multipliers[keep], nothing])
        self._idle = np.concatenate([self._idle[keep], nothing])
        self.value = 1 / float(self._cliques.sums(loads).max())
