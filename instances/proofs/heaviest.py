"""Encloses the weight of the heaviest set, by a search that suits the rules, as closely as time allows."""

from math import inf
from time import monotonic
from typing import NamedTuple

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.proofs.bits import from_bits
from suite.instances.proofs.branching import branch, cover_bound
from suite.instances.proofs.clashes import Clashes
from suite.instances.proofs.orders import sweep_order
from suite.instances.proofs.sweep import sweep
lazy from suite.instances.proofs.program import solve_program

_NEGLIGIBLE = 1e-8
"""The lightest links are counted as always on, up to this share of the heaviest link's weight."""
_MOST_TO_SWEEP, _MOST_TO_BRANCH, _MOST_IN_PROGRAM = 20_000, 4_000, 6_000
_COVERED_AT_ONCE = 4_000


class Weight(NamedTuple):
    """The heaviest set weighs at least `low` and at most `high`."""

    low: float
    high: float


class Search(NamedTuple):
    """A search seeks no bound below `enough`, and may end at a set that weighs more than `too_much`."""

    clashes: Clashes
    enough: float
    too_much: float
    deadline: float

    def by_channel(self, links: Ints, weights: Floats, hint: Ints) -> Weight:
        """With radios taken to be ample, so that the channels are independent. `hint` orders the sweep."""
        channels, low, high = self.clashes.instance.channels[links], 0.0, 0.0
        for channel in np.unique(channels):
            enough = self.enough - high if channel == channels.max() else 0.0
            rest, own = self._replace(enough=enough, too_much=self.too_much - low), channels == channel
            found = rest._one_channel(links[own], weights[own], hint)
            low, high = low + found.low, high + found.high
        return Weight(low, high)

    def with_radios(self, links: Ints, weights: Floats) -> Weight:
        """Under every rule."""
        if len(links) > _MOST_IN_PROGRAM or monotonic() > self.deadline:
            return Weight(0.0, inf)
        return Weight(*solve_program(self.clashes, links, weights, self.enough, self.too_much, self.deadline))

    def _one_channel(self, links: Ints, weights: Floats, hint: Ints) -> Weight:
        by_weight = np.argsort(weights, kind="stable")
        light = np.cumsum(weights[by_weight]) <= _NEGLIGIBLE * weights.max()
        left_out, kept = float(weights[by_weight[light]].sum()), by_weight[~light]
        links, weights = links[kept], weights[kept]
        search = self._replace(enough=max(self.enough - left_out, 0.0))
        low, high = (
            search._sinr(links, weights) if self.clashes.is_sinr else search._pairs(links, weights, hint)
        )
        return Weight(low, left_out + (high if high < inf else self._covered(links, weights)))

    def _sinr(self, links: Ints, weights: Floats) -> Weight:
        if len(links) > _MOST_TO_BRANCH:
            return Weight(0.0, inf)
        loads = np.where(from_bits(self.clashes.rows(links), len(links)), 2.0, self.clashes.loads(links))
        np.fill_diagonal(loads, 0.0)
        return Weight(*branch(loads, weights, self.enough, self.too_much, self.deadline))

    def _pairs(self, links: Ints, weights: Floats, hint: Ints) -> Weight:
        if len(links) > _MOST_TO_SWEEP or monotonic() > self.deadline:
            return Weight(0.0, inf)
        if (greedy := self._greedy(links, weights)) > self.too_much:
            return Weight(greedy, inf)
        order = sweep_order(self.clashes, links, weights, hint, self.deadline)
        links, weights = links[order], weights[order]
        # Without a hint, nothing says that a sweep can do it, so the integer program gets half of the time.
        deadline = self.deadline if len(hint) else (monotonic() + self.deadline) / 2
        if (weight := sweep(self.clashes.rows(links), weights, deadline)[0]) < inf:
            return Weight(weight, weight)
        low, high = self.with_radios(links, weights)
        return Weight(max(low, greedy), high)

    def _greedy(self, links: Ints, weights: Floats) -> float:
        """The weight of a set that takes the heaviest links first."""
        rows, blocked, weight = self.clashes.rows(links), np.zeros(len(links), bool), 0.0
        for link in reversed(range(len(links))):
            if not blocked[link]:
                blocked |= from_bits(rows[link], len(links))
                weight += float(weights[link])
        return weight

    def _covered(self, links: Ints, weights: Floats) -> float:
        """A bound from cliques, found strip by strip. It is what remains when a search has ended early."""
        instance = self.clashes.instance
        from_left = np.argsort(instance.positions[instance.links[links, 0], 0], kind="stable")
        strips = map(np.sort, np.array_split(from_left, len(links) // _COVERED_AT_ONCE + 1))
        return sum(cover_bound(self.clashes.rows(links[strip]), weights[strip]) for strip in strips)
