"""Proofs under SINR, where the search for the heaviest set is too slow once the prices are spread widely.

Any prices prove a bound. These come from a twin of the timetable in which links get some airtime for free,
and the more so the lower the prices around them are. That is a reweighted L1 penalty on the prices
(Candès, Wakin and Boyd, 2008): they gather at the bottleneck and vanish elsewhere, and prove nearly as much.
The subsidy falls after each proof, so that the bounds get better as the searches get longer.
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.proof import Attempt, Proof, lowered, prove
from suite.solvers.clique_cg.timetable import Timetable
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND
from suite.solvers.search.local import heavy_set
from suite.solvers.toolkit.channels import Channels

_FIRST_EFFORT = EFFORT_PER_SECOND // 5
_EFFORT_PER_ROUND = 500_000
_TWIN_ROUNDS, _LEAST_PAUSE, _OFFER_EVERY = 100, 10, 10
_SUBSIDY_AFTER_PROOF, _SUBSIDY_AFTER_FAILURE = 0.7, 1.2
_LEAST_SUBSIDY, _MOST_FIRST_SUBSIDY = 0.005, 0.5
_LOW_WEIGHT = 0.05
"""A link gets half the subsidy where the weights around it are this share of the greatest."""
_OF_THE_LOSS, _OF_THE_GAIN = 0.4, 0.15
"""A search's tolerance is these shares of what the subsidy loses, and of what the prices could gain."""
_LEAST_TOLERANCE, _KICKS = 0.25, 5000
"""This share of the tolerance remains even if local search, with so many kicks, finds a set above it."""
_NEGLIGIBLE = 0.02
"""Prices below this share of the tolerance, times a mean distance, are dropped."""


class Focus:
    """Attempts at a proof from the timetable's own prices, and from subsidised ones when those fail."""

    def __init__(
        self, channels: Channels, timetable: Timetable, rng: np.random.Generator, deadline: float
    ) -> None:
        self._channels, self._timetable, self._rng, self._deadline = channels, timetable, rng, deadline
        self.subsidy = 0.0
        """The worth of all the free airtime at the timetable's prices, at which a set is worth about 1."""
        self.pause = float(_LEAST_PAUSE)
        """How many rounds the timetable should get before the next attempt."""
        self._twin: Timetable | None = None
        self._found = Ragged.of([])
        """The searches' heaviest sets. Local search misses those in which every link is at its limit."""
        self._effort, self._has_succeeded = _FIRST_EFFORT, False

    def attempt(self, bound: float, objective: float) -> Iterator[Proof | None]:
        """Tries to better the bound. None marks a moment at which to look at the clock."""
        source, best_promise = self._timetable, self._timetable.promise()
        rounds, self.pause = max(_TWIN_ROUNDS, int(self.pause)) if self.subsidy else 0, _LEAST_PAUSE
        if bound / best_promise < best_promise / objective:
            return  # The schedule has more to gain.
        if self.subsidy:
            source = self._twin = self._twin or self._timetable.twin()
        for done in range(rounds):
            if done % _OFFER_EVERY == 0:
                source.offer(self._found)
            source.subsidies = self._subsidies(source)
            source.improve(all_priced=True)
            yield None

        promise = source.promise()
        loss, gain = max(promise / best_promise - 1, 0), bound / promise - 1
        tolerance = _OF_THE_LOSS * loss + _OF_THE_GAIN * gain
        if gain <= 2 * tolerance:
            self._lower_subsidy()
            return
        # A search may take about as long as all the searches and rounds before it.
        self._effort += 2 * rounds * _EFFORT_PER_ROUND
        attempt = self._searched(source, tolerance)
        self._effort += attempt.effort
        self.pause += (rounds + attempt.effort / _EFFORT_PER_ROUND) / 2
        self._timetable.offer(attempt.heavy_sets)
        self._found = self._found.joined(attempt.heavy_sets)

        if attempt.proof.bound == inf:
            self._raise_subsidy(gain)
        else:
            self._has_succeeded |= self.subsidy > 0
            # A set that local search had missed spoils the proof. The twin then goes on, with that set.
            if attempt.proof.bound <= promise * (1 + 2 * tolerance):
                self._lower_subsidy()
        yield attempt.proof

    def _searched(self, source: Timetable, tolerance: float) -> Attempt:
        """Tries to prove that no set weighs over 1 plus the tolerance, or much more than the heaviest."""
        channels, routes, prices = self._channels, source.routing.routes, source.prices()
        mean_distance = routes.total_distance(prices) / channels.network.demand_weights.sum()
        prices[prices < _NEGLIGIBLE * tolerance * mean_distance] = 0.0
        weights = lowered(routes, prices)[channels.original] * channels.instance.capacities
        heaviest = weights[heavy_set(channels.instance.conflicts, weights, self._rng, _KICKS)].sum()
        tolerance = float(np.clip((1 + tolerance) / heaviest - 1, _LEAST_TOLERANCE * tolerance, tolerance))
        return prove(channels, routes, prices, source.sets_in_use(), tolerance, self._effort, self._deadline)

    def _raise_subsidy(self, gain: float) -> None:
        if self.subsidy:
            self.subsidy *= _SUBSIDY_AFTER_FAILURE if self._has_succeeded else 2
        else:
            self.subsidy = min(2 * gain, _MOST_FIRST_SUBSIDY)

    def _lower_subsidy(self) -> None:
        self.subsidy, self._twin = self.subsidy * _SUBSIDY_AFTER_PROOF, None
        if self.subsidy < _LEAST_SUBSIDY:
            self.subsidy = 0.0

    def _subsidies(self, twin: Timetable) -> Floats:
        """Each link's free airtime, by the heaviest of the twin's links that it shares a node with."""
        network = self._channels.network
        at_node = np.zeros(len(network.nodes))
        for end in network.links.T:
            np.maximum.at(at_node, end, twin.weights() * ~network.wired)
        around = at_node[network.links].max(axis=1) / (at_node.max() + 1e-300)
        shares = ~network.wired / (1 + around / _LOW_WEIGHT)
        return self.subsidy * shares / (shares @ self._timetable.weights() + 1e-300)
