"""The parts of a proof: what a solver adds to its prices so that their heaviest set is quick to bound.

A radio link weighs its price times its rate. That weight is split among parts, and no set weighs more than
the heaviest sets of all the parts together. A solver lists its parts in `Solution.parts`, in any order:

- `Cliques` are bounded at once. They also state prices for radios, as the cliques of the nodes' links.
- A `Region` is bounded by an exact search, channel by channel and with radios taken to be ample.

Parts may overlap, and may give a link more than its weight. What they leave of the weights is one more
region, so a proof with no parts is searched whole. Cables need no part, and are ignored in one.

Parts name the instance's links. If every edge works on every channel, they name those of the first channel,
and hold for each channel alike. Nothing in a part is trusted: a false clique or bound is a fault.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.rules.links import ANY_CHANNEL


@dataclass(frozen=True, eq=False)
class Cliques:
    """Groups of links that conflict pairwise, or that all meet at one node.

    A set has one link of a group for each channel at most, and no more than that node has radios.
    """

    links: Ragged
    weights: Floats
    """What each clique takes over of the weight of each of its links."""

    def renumbered(self, numbers: Ints) -> Cliques:
        """With `numbers[link]` for each link."""
        return Cliques(Ragged(self.links.starts, numbers[self.links.members]), self.weights)


@dataclass(frozen=True, eq=False)
class Region:
    """Some links with weights of their own."""

    links: Ints
    weights: Floats
    """One for each of `links`."""
    bound: float
    """No set of these links weighs more. A search under SINR proves this much, and seeks no better bound."""
    order: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    """Some or all of `links`, in an order that keeps a decision diagram small. It may be empty."""

    def renumbered(self, numbers: Ints) -> Region:
        """With `numbers[link]` for each link."""
        return replace(self, links=numbers[self.links], order=numbers[self.order])


Part = Cliques | Region


def first_copies(instance: Instance) -> tuple[Ints, int]:
    """For each link, the one that stands for it in a part, and for how many channels that one stands."""
    first, count = np.arange(len(instance.links), dtype=np.int32), len(instance.radio.channel_labels)
    if count == 1 or (instance.edges.channels != ANY_CHANNEL).any():
        return first, 1
    for channel in range(1, count):  # Each channel has the same links, in the same order.
        first[instance.channels == channel] = np.flatnonzero(instance.channels == 0)
    return first, count
