"""The bounds of a wide network: the relaxation and a core take turns, each for longer than before."""

from collections.abc import Generator, Iterator
from math import ceil, inf

import numpy as np

from suite.solvers.clique_cg.proof import Proof
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.wide.core import Core
from suite.solvers.clock import perf_counter
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND
from suite.solvers.toolkit.channels import Channels

_FIRST_ROUNDS = 300
_FIRST_SIZE, _SIZE_GROWTH = 1200, 1.25
_FIRST_EFFORT, _MOST_EFFORT = 80_000_000, 160_000_000
"""For the first diagram of a core. Its later ones may take three times as much."""
_FIRST_PROOF, _ROUNDS_PER_PROOF, _EFFORT_PER_ROUND = 100, 40, 1_000_000
_LEAST_PROMISE = 0.998


class Bounds:
    """It goes on with the relaxation that it is given. `proof` is the best so far."""

    def __init__(
        self, channels: Channels, relaxation: Relaxation, rng: np.random.Generator, deadline: float
    ) -> None:
        self._channels, self._relaxation, self._rng, self._deadline = channels, relaxation, rng, deadline
        self.proof, self._size = relaxation.proof, _FIRST_SIZE

    def steps(self) -> Iterator[Proof | None]:
        """Proofs, and None as a moment at which to look at the clock. There is no end."""
        relaxation, effort = self._relaxation, _FIRST_EFFORT
        rounds = _FIRST_ROUNDS * (1 + relaxation.routing.turns // 8)
        while True:
            for _ in range(rounds):
                relaxation.improve()
                yield self._noted(relaxation.proof)
            if relaxation.proof.parts and (core := (yield from self._largest_core(effort))):
                yield from self._proofs(core, rounds, 3 * effort)
            rounds, effort = rounds * 3 // 2, min(effort * 3 // 2, _MOST_EFFORT)

    def _largest_core(self, effort: int) -> Generator[None, None, Core | None]:
        """Grows the core for as long as its diagram takes no more than `effort`, and cliques are left."""
        largest = None
        while True:
            core = Core(self._channels, self._relaxation, self._size, self._rng)
            if not core.share:
                return largest
            proof, spent = core.prove(self._allowed(effort))
            yield None
            if proof.bound == inf:
                self._size = ceil(self._size / _SIZE_GROWTH)
                return largest
            if core.links.sum() <= self._size or spent > effort / 2:
                return core
            largest, self._size = core, ceil(self._size * _SIZE_GROWTH)

    def _proofs(self, core: Core, rounds: int, effort: int) -> Iterator[Proof | None]:
        """Proofs get about as much time as the rounds between them. A core that promises no gain is left."""
        due = _FIRST_PROOF
        for done in range(1, rounds + 1):
            core.improve(all_priced=True)
            yield None
            if done in (due, rounds):
                if done > _FIRST_PROOF and core.promise() > self.proof.bound * _LEAST_PROMISE:
                    return
                proof, spent = core.prove(self._allowed(effort))
                yield self._noted(proof)
                due = done + _ROUNDS_PER_PROOF + spent // _EFFORT_PER_ROUND

    def _allowed(self, effort: int) -> int:
        return int(min(effort, EFFORT_PER_SECOND * (self._deadline - perf_counter())))

    def _noted(self, proof: Proof) -> Proof:
        self.proof = min(self.proof, proof)
        return proof
