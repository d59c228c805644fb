"""The limits on a set that are not pairwise: a node's radios, and the interference that a receiver bears."""

from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints


class Budgets(NamedTuple):
    """What each link spends, and what there is to spend. The arrays of a limit that cannot bind are empty."""

    ends: Ints
    """Each link takes a radio at both of these nodes."""
    channels: Ints
    """Each link's channel. A wired link has -1, and spends nothing."""
    radios: Ints
    """For each node."""
    gains: Floats
    """What one node hears of another that has no boost, in units of the noise."""
    powers: Floats
    """Each link's transmit power, in units of that of a link with no boost."""
    rooms: Floats
    """The most interference from its channel that each link bears, in units of the noise."""

    @classmethod
    def none(cls) -> Budgets:
        """The budgets of a network in which only pairs conflict."""
        nothing = np.empty(0, np.int32)
        return cls(np.empty((0, 2), np.int32), nothing, nothing, np.empty((0, 0)), np.empty(0), np.empty(0))

    @property
    def bind(self) -> bool:
        """Whether links of which no two conflict can still be too many."""
        return len(self.channels) > 0

    def among(self, links: Ints) -> Budgets:
        """The budgets of some of the links, which are numbered by their place in that list."""
        if not self.bind:
            return self
        part = self._replace(ends=self.ends[links], channels=self.channels[links])
        return part._replace(powers=self.powers[links], rooms=self.rooms[links]) if len(self.rooms) else part


@njit(cache=True, inline="always")
def interference(budgets: Budgets, sender: int, link: int) -> float:
    """What the link's receiver hears of the link `sender`, if the two are on one channel."""
    if budgets.channels[sender] != budgets.channels[link]:
        return 0.0
    return budgets.gains[budgets.ends[link, 1], budgets.ends[sender, 0]] * budgets.powers[sender]


@njit(cache=True)
def affords(budgets: Budgets, chosen: Ints, heard: Floats, busy: Ints, link: int) -> bool:
    """Whether the link can join `chosen`. `heard` and `busy` are as `spend` has left them."""
    if budgets.channels[link] < 0:
        return True
    for node in budgets.ends[link]:
        if busy[node] >= budgets.radios[node]:
            return False
    own = 0.0
    for place in range(len(chosen) if len(budgets.rooms) else 0):
        other = chosen[place]
        own += interference(budgets, other, link)
        if (
            own > budgets.rooms[link]
            or heard[place] + interference(budgets, link, other) > budgets.rooms[other]
        ):
            return False
    return True


@njit(cache=True)
def spend(budgets: Budgets, chosen: Ints, heard: Floats, busy: Ints, link: int) -> None:
    """Books the link as the next after `chosen`: what each link of the set hears, and the radios in use."""
    heard[len(chosen)] = 0.0
    if budgets.channels[link] < 0:
        return
    for node in budgets.ends[link]:
        busy[node] += 1
    for place in range(len(chosen) if len(budgets.rooms) else 0):
        heard[place] += interference(budgets, link, chosen[place])
        heard[len(chosen)] += interference(budgets, chosen[place], link)


@njit(cache=True)
def first_overspending(budgets: Budgets, links: Ints) -> int:
    """The place of the first link that those before it leave no room for, or -1."""
    heard, busy = np.zeros(len(links)), np.zeros(len(budgets.radios), np.int32)
    for place in range(len(links)):
        link = int(np.int64(links[place]))  # For an int32, numba would compile both kernels again.
        if not affords(budgets, links[:place], heard, busy, link):
            return place
        spend(budgets, links[:place], heard, busy, link)
    return -1
