"""All the sets of some links, in a form that gives the heaviest under any weights in one pass."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged

_DETOURS = 0.1
_NEVER_DRAWN = np.random.default_rng(0)
"""The heaviest set needs no random number, and a new generator would cost more than finding it."""


@dataclass(frozen=True, eq=False)
class Diagram:
    """The decision diagram that `bitsets.decisions` gives for `links`. Weights are for the whole network."""

    links: Ints
    starts: Offsets
    following: Ints

    def __len__(self) -> int:
        return int(self.starts[-1])

    def heaviest(self, weights: Floats) -> Ints:
        """A heaviest set of these links, sorted."""
        return np.sort(self.heavy_sets(weights, np.inf, 1, _NEVER_DRAWN).members)

    def heavy_sets(self, weights: Floats, least: float, count: int, rng: np.random.Generator) -> Ragged:
        """A heaviest set. If that weighs more than `least`, up to `count` different sets that do."""
        own = weights[self.links]
        rest = _completions(self.starts, self.following, own)
        slacks = np.append(0.0, (rest[0] - least) * rng.random(count - 1 if rest[0] > least else 0))
        starts, members = _walks(self.starts, self.following, own, rest, slacks, rng)
        return Ragged(starts, self.links[members])


@njit(cache=True, nogil=True)
def _completions(starts: Offsets, following: Ints, weights: Floats) -> Floats:
    """For each node, the most weight that can still be added."""
    rest, arcs = np.empty(starts[-1] + 1), following.reshape(-1, 2)
    rest[-1] = 0.0
    for link in range(len(weights) - 1, -1, -1):
        weight = weights[link]
        # Unsigned, so that numba need not check for negative indices.
        for node in range(np.uint64(starts[link]), np.uint64(starts[link + 1])):
            rest[node] = max(rest[np.uint32(arcs[node, 0])], rest[np.uint32(arcs[node, 1])] + weight)
    return rest


@njit(cache=True)
def _walks(
    starts: Offsets, following: Ints, weights: Floats, rest: Floats, slacks: Floats, rng: np.random.Generator
) -> tuple[Offsets, Ints]:
    """A set for each slack, at most that much lighter than the heaviest: some choices go the worse way."""
    new_starts, members, seen = [0], [0][:0], {-1.0}
    for slack in slacks:
        node, link, lost = 0, 0, 0.0
        while node < starts[-1]:
            while starts[link + 1] <= node:
                link += 1
            lead = rest[following[2 * node + 1]] + weights[link] - rest[following[2 * node]]
            taken = lead > 0
            if lost + abs(lead) < slack and rng.random() < _DETOURS:
                taken, lost = not taken, lost + abs(lead)
            if taken:
                members.append(link)
            node = following[2 * node + taken]
        if lost in seen:
            del members[new_starts[-1] :]
        else:
            seen.add(lost)
            new_starts.append(len(members))
    return np.array(new_starts), np.array(members).astype(np.int32)
