"""Checks the proof of an upper bound from the network alone.

An objective of `z` costs `z` times the demands' total distance at the proof's prices, and no schedule offers
more than its heaviest set and the cables are worth. All the work lies in bounding that set.
"""

from dataclasses import dataclass
from math import inf
from time import monotonic

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.errors import InputError, InvalidSolution
from suite.instances.instance import Instance
from suite.instances.proofs.clashes import Clashes
from suite.instances.proofs.cliques import most_at_once
from suite.instances.proofs.distances import total_distance
from suite.instances.proofs.heaviest import Search, Weight
from suite.instances.proofs.parts import Cliques, Part, Region, first_copies
from suite.instances.solution import TOLERANCE, Solution

_NO_HINT = np.empty(0, np.int32)
_FEW_LINKS = 3000
"""Up to so many priced links, a bound that its parts do not add up to gets a second chance."""


@dataclass(frozen=True)
class CheckedBound:
    """What became of a solution's upper bound."""

    claimed: float | None
    """The solution's upper bound, if it has one."""
    confirmed: float | None
    """The least bound that the check proved. It is None if there was no proof to check."""

    @property
    def proven(self) -> bool:
        """Whether the claimed bound was confirmed."""
        if self.claimed is None or self.confirmed is None:
            return False
        return self.confirmed <= self.claimed * (1 + TOLERANCE)

    def __str__(self) -> str:
        if self.claimed is None:
            return "The solution claims no upper bound."
        bound = f"The upper bound of {self.claimed:.9g}"
        if self.confirmed is None:
            return f"{bound} was not checked, since the solution has no proof of it."
        if self.proven:
            return f"{bound} is proven: no schedule does better."
        return (
            f"{bound} was not confirmed, since the search ran out of time or memory. "
            f"It did confirm a bound of {self.confirmed:.9g}."
        )


def verify_bound(instance: Instance, solution: Solution, time_limit: float = 60.0) -> CheckedBound:
    """Checks the solution's proof; raises InvalidSolution if it is faulty or does not support the bound.

    Cliques are checked whatever the time limit. Searches end after `time_limit` seconds, and the result then
    has a weaker bound than the claimed one. The schedule and the flows are for `verify` to check.
    """
    if not time_limit >= 0:
        raise InputError(f"The time limit must be at least 0 seconds, not {time_limit}.")
    claimed = solution.upper_bound
    if claimed is None or claimed == inf:
        return CheckedBound(None, None)
    if not claimed >= 0:
        raise InvalidSolution(f"The upper bound must be a number and not negative, but is {claimed}.")
    if solution.duals is None:
        return CheckedBound(claimed, None)
    with np.errstate(over="ignore"):  # A weight that overflows gives an infinite bound, which is refused.
        check = _Check(instance, solution.duals, claimed, monotonic() + time_limit)
        return CheckedBound(claimed, check.confirmed_bound(solution.parts))


class _Check:
    """Weights are in units of the highest price, so that no scale of the prices can hide in rounding."""

    def __init__(self, instance: Instance, duals: Floats, claimed: float, deadline: float) -> None:
        self._instance, self._claimed, self._deadline = instance, claimed, deadline
        duals = _amounts("prices", duals, len(instance.links))
        # Traffic takes the cheapest of parallel links, so that price alone proves as much.
        prices = np.minimum.reduceat(duals, np.flatnonzero(np.diff(instance.pairs, prepend=-1)))
        self._unit = float(prices.max()) or 1.0
        prices = prices[instance.pairs] / self._unit
        self._distance = total_distance(instance, prices)
        if not self._distance > 0:
            raise InvalidSolution("The proof's prices prove no bound: every demand has a route that is free.")
        worth = prices * instance.capacities
        self._weights, self._cables = np.where(instance.wired, 0.0, worth), float(worth[instance.wired].sum())
        # The margin is a little within the tolerance, so that rounding cannot undo a confirmation.
        self._allowed = claimed * (1 + 0.99 * TOLERANCE) * self._distance - self._cables
        self._first, self._copies = first_copies(instance)
        self._clashes = Clashes(instance)

    def confirmed_bound(self, parts: tuple[Part, ...]) -> float:
        """The bound that the parts give or, if that falls short of the claim, a search at the prices."""
        by_parts = self._by_parts(parts) if parts else Weight(0.0, inf)
        low, high = by_parts
        worth_a_search = low <= self._allowed or np.count_nonzero(self._one_copy()) <= _FEW_LINKS
        if high > self._allowed and worth_a_search:
            whole = self._whole()
            low, high = max(low, whole.low), min(high, whole.high)
            if whole.low > self._allowed:
                raise self._unsupported("at its prices, a set is too heavy for any bound below", whole.low)
        if low > self._allowed and high > self._allowed:
            raise self._unsupported("its parts add up to a bound of", low)
        return self._bound(high)

    def _by_parts(self, parts: tuple[Part, ...]) -> Weight:
        """`low` is the least that the parts can be said to add up to, and `high` what they were found to."""
        left, low = self._one_copy(), 0.0
        for cliques in (part for part in parts if isinstance(part, Cliques)):
            rows = cliques.links.rows()
            for row, weight in zip(rows, self._weights_of(cliques, len(rows)).tolist(), strict=True):
                if weight > 0:
                    links = self._links(row)
                    links = links[~self._instance.wired[links]]
                    low += weight * most_at_once(self._clashes, links, self._copies)
                    left[links] -= weight
        high = low
        for region in (part for part in parts if isinstance(part, Region)):
            links = self._links(region.links)
            weights = np.where(self._instance.wired[links], 0.0, self._weights_of(region, len(links)))
            found = self._region(links[weights > 0], weights[weights > 0], region)
            low, high = low + self._copies * found.low, high + self._copies * found.high
            left[links] -= weights
        found = self._searched(left, self._allowed - high, self._allowed - low)
        return Weight(low + found.low, high + found.high)

    def _region(self, links: Ints, weights: Floats, region: Region) -> Weight:
        stated = float(_amounts("bounds of regions", [region.bound], 1)[0]) / self._unit
        limit = stated * (1 + TOLERANCE / 10)
        search = Search(self._clashes, limit, limit, self._deadline)
        low, high = search.by_channel(links, weights, self._links(region.order))
        if low > limit:
            raise InvalidSolution(
                f"The proof says that no set of a region weighs more than {region.bound:.9g}, "
                f"but one weighs {low * self._unit:.9g}."
            )
        return Weight(min(stated, high), high)

    def _whole(self) -> Weight:
        """The heaviest set at the prices alone."""
        instance, allowed = self._instance, self._allowed
        if (instance.radios >= len(instance.radio.channel_labels)).all():
            return self._searched(self._one_copy(), allowed, allowed)
        halfway = (monotonic() + self._deadline) / 2
        high = self._searched(self._one_copy(), allowed, allowed, halfway).high  # as if radios were ample
        if high <= allowed:
            return Weight(0.0, high)
        links = np.flatnonzero(self._weights > 0).astype(np.int32)
        if not len(links):
            return Weight(0.0, 0.0)
        search = Search(self._clashes, max(allowed, 0.0), allowed, self._deadline)
        found = search.with_radios(links, self._weights[links])
        return Weight(found.low, min(found.high, high))

    def _searched(self, weights: Floats, enough: float, too_much: float, deadline: float = inf) -> Weight:
        """The heaviest set over all channels with ample radios, from weights for the first copies."""
        links, copies = np.flatnonzero(weights > 0).astype(np.int32), self._copies
        everything = copies * float(weights[links].sum())
        if everything <= max(enough, TOLERANCE / 100 * self._allowed):
            return Weight(0.0, everything)
        search = Search(self._clashes, enough / copies, too_much / copies, min(deadline, self._deadline))
        low, high = search.by_channel(links, weights[links], _NO_HINT)
        return Weight(copies * low, copies * high)

    def _one_copy(self) -> Floats:
        return np.where(self._first == np.arange(len(self._first)), self._weights, 0.0)

    def _links(self, given: Ints) -> Ints:
        links = np.asarray(given)
        if not len(links):
            return _NO_HINT
        if links.dtype.kind not in "iu" or not 0 <= links.min() <= links.max() < len(self._first):
            raise InvalidSolution("A part of the proof names a link that this instance does not have.")
        links = self._first[links]
        if len(np.unique(links)) < len(links):
            raise InvalidSolution("A link is repeated within a part of the proof.")
        return links

    def _weights_of(self, part: Part, count: int) -> Floats:
        weights = _amounts("weights", part.weights, count) / self._unit
        if not weights.sum() < inf:
            raise InvalidSolution(
                "The weights of a part of the proof are out of all proportion to its prices."
            )
        return weights

    def _bound(self, weight: float) -> float:
        return (weight + self._cables) / self._distance

    def _unsupported(self, reason: str, weight: float) -> InvalidSolution:
        return InvalidSolution(
            f"The proof does not support the upper bound of {self._claimed:.9g}: "
            f"{reason} {self._bound(weight):.9g}."
        )


def _amounts(name: str, given: Floats | list[float], count: int) -> Floats:
    values = np.asarray(given, np.float64)
    if values.shape != (count,):
        raise InvalidSolution(f"The proof has {values.size} {name} where {count} are expected.")
    for value in values[~((values >= 0) & (values < inf))][:1]:
        raise InvalidSolution(f"The proof's {name} must be finite and not negative, but include {value}.")
    return values
