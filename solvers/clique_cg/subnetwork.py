"""The links that a round of the timetable works on, numbered densely so that its kernels stay quick."""

import numpy as np

from suite.instances.arrays import Bools, Indices, Ints
from suite.instances.ragged import Ragged
from suite.solvers.search.ledger import ledger_for
from suite.solvers.toolkit.channels import Channels


class Subnetwork:
    """Some links of `channels.network`: first the `on_air` radio links, and then the wired ones."""

    def __init__(self, channels: Channels, chosen: Bools) -> None:
        wired, conflicts = channels.network.wired, channels.instance.conflicts
        (radio_links,), (cables,) = (chosen & ~wired).nonzero(), (chosen & wired).nonzero()
        self._count, self.on_air = channels.count, len(radio_links)
        self.links = np.concatenate([radio_links, cables])
        self.places = _places(self.links, len(chosen))
        """For each link of the network, its place in `links`, or -1."""
        self.copies = channels.copies(radio_links)
        """The instance's links for the radio links. `graph` and the sets are numbered by this list."""
        self.copy_places = _places(self.copies, len(conflicts))
        whole = self.on_air == len(conflicts) and conflicts.listed
        self.graph = conflicts if whole else conflicts.subgraph(self.copies)
        self.ledger = ledger_for(self.graph.budgets)

    def served(self, sets: Ragged) -> Ragged:
        """For each set, the places that it gives time to: its links, once per channel, and all cables."""
        if self._count > 1:
            sets = Ragged(sets.starts, sets.members // np.int32(self._count))
        if self.on_air == len(self.links):
            return sets
        cables = np.arange(self.on_air, len(self.links), dtype=np.int32)
        count = len(sets.starts) - 1
        members = np.insert(sets.members, np.repeat(sets.starts[1:], len(cables)), np.tile(cables, count))
        return Ragged(sets.starts + len(cables) * np.arange(count + 1), members)


def covering(channels: Channels, needed: Bools, last: Subnetwork | None) -> Subnetwork:
    """The network cut down to the needed links, or a few more. The last cut is kept while it will do."""
    count = int(np.count_nonzero(needed))
    if channels.instance.conflicts.listed and count / len(needed) > 0.7:
        needed, count = np.ones_like(needed), len(needed)
    if last and np.count_nonzero(needed[last.links]) == count and count >= 0.8 * len(last.links):
        return last
    return Subnetwork(channels, needed)


def _places(links: Indices, size: int) -> Ints:
    places = np.full(size, -1, np.int32)
    places[links] = np.arange(len(links))
    return places
