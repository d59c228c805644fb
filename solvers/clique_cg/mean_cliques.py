"""The cliques behind a running mean of the relaxation's duals, which a proof has to name."""

import numpy as np

from suite.instances.arrays import Bools, Floats
from suite.instances.proofs.parts import Cliques
from suite.instances.ragged import Ragged


class MeanCliques:
    """Follows the relaxation's list of cliques, and keeps those that leave it with some weight in the mean.

    Weights are held in a unit that shrinks each round, so that a round need not touch the former cliques.
    """

    def __init__(self) -> None:
        self._former: list[Cliques] = []
        self._weights, self._unit = np.zeros(0), 1.0

    def renew(self, cliques: Ragged, keep: Bools, added: int) -> None:
        """Notes that the list loses the cliques where `keep` is false, and gains some at its end."""
        leaving = ~keep & (self._weights > 0)
        if leaving.any():
            self._former.append(Cliques(cliques.kept(leaving), self._weights[leaving]))
        self._weights = np.concatenate([self._weights[keep], np.zeros(added)])

    def mix_in(self, weights: Floats, share: float) -> None:
        """Gives this round's weights a share of the mean, which is less than 1."""
        self._unit *= 1 - share
        self._weights += weights * (share / self._unit)

    def parts(self, cliques: Ragged) -> tuple[Cliques, ...]:
        """The former cliques and those of the list, with their mean weights."""
        every = (*self._former, Cliques(cliques, self._weights))
        return tuple(Cliques(part.links, part.weights * self._unit) for part in every)
