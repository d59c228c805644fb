"""Interchangeable channels. Routing sees each link once, and only the sets say which channel it uses."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Indices, Ints
from suite.instances.flows import spreading
from suite.instances.instance import Instance
from suite.instances.limits import MOST_CHANNELS
from suite.instances.proofs.parts import Part
from suite.instances.ragged import Ragged
from suite.instances.rules.links import ANY_CHANNEL


class Channels:
    """The instance as `count` copies of `network`. The network's nodes never lack a radio.

    Fixed channels are not interchangeable, so then there is one copy, and the network has them all.
    """

    def __init__(self, instance: Instance) -> None:
        self.instance = self.network = instance
        interchangeable = (instance.edges.channels == ANY_CHANNEL).all()
        self.count = len(instance.radio.channel_labels) if interchangeable else 1
        self.original = np.arange(len(instance.links), dtype=np.int32)
        """For each link of the instance, the link of `network` that it is a copy of."""
        self._copies = self.original[:, None].copy()
        if self.count > 1:
            self._merge()
        elif (instance.radios < len(instance.radio.channel_labels)).any():
            self.network = replace(instance, radios=np.full_like(instance.radios, MOST_CHANNELS))

    def copies(self, links: Indices) -> Ints:
        """The links of the instance for these radio links of `network`, with each one's copies in a row."""
        return self._copies[links].ravel()

    def for_instance(self, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        """The parts of a proof on `network`, with the instance's numbers for their links."""
        return parts if self.count == 1 else tuple(part.renumbered(self._copies[:, 0]) for part in parts)

    def scarce_radios(self) -> tuple[Ragged, Floats]:
        """The links of `network` at each node that has fewer radios than channels, and its radios."""
        network, radios = self.network, self.instance.radios
        scarce = (radios[network.links] < len(self.instance.radio.channel_labels)) & ~network.wired[:, None]
        nodes, places = np.unique(network.links[scarce], return_inverse=True)
        return Ragged.grouped(places, np.nonzero(scarce)[0], len(nodes)), radios[nodes].astype(np.float64)

    def spread(self, airtime: Floats) -> csr_array:
        """The matrix that shares flows on `network` among the copies, in proportion to their airtime."""
        return spreading(self.original, airtime)

    def _merge(self) -> None:
        instance = self.instance
        (first,) = np.nonzero(instance.channels <= 0)  # the wired links, and the links of the first channel
        arrays = {
            name: getattr(instance, name)[first] for name in ("links", "capacities", "channels", "thresholds")
        }
        self.network = replace(instance, radio=replace(instance.radio, channels=1), **arrays)
        self._copies = np.repeat(first.astype(np.int32)[:, None], self.count, axis=1)
        for channel in range(self.count):
            self._copies[~self.network.wired, channel] = np.flatnonzero(instance.channels == channel)
        self.original[self._copies] = np.arange(len(first))[:, None]
