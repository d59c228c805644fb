"""The exact fallback, which any pricer can be run with."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from suite.instances.instance import Instance
from suite.solvers.base import Links, Pricer, Proposal, Sets, State
from suite.solvers.toolkit.novelty import improves
lazy from suite.instances.rules.conflicts import ConflictGraph
lazy from suite.solvers.proposals import proposed_sets
lazy from suite.solvers.search.scip import heaviest_set_by_scip


class ExactFallback(Pricer):
    """Proposes the pricer's sets if one can improve the master. If not, the heaviest set goes before them."""

    solves_lp = True

    def __init__(self, pricer: Pricer) -> None:
        self.pricer = pricer
        self.exact_calls = 0

    def weight_files(self) -> Iterable[str | Path]:
        return self.pricer.weight_files()

    def trained_on(self) -> Iterable[str]:
        return self.pricer.trained_on()

    def load(self) -> None:
        # A warm-up may never fall back, and the first exact call pays for loading SCIP.
        heaviest_set_by_scip(ConflictGraph.from_pairs(5, [(k, (k + 1) % 5) for k in range(5)]), np.ones(5))
        self.pricer.load()

    def start(self, instance: Instance, seed: int = 0) -> None:
        self.instance, self.exact_calls = instance, 0
        self.pricer.start(instance, seed)

    def propose(self, state: State) -> Links | Sets | Proposal:
        proposal = self.pricer.propose(state)
        # A wrong set must fail the run, not be replaced.
        sets = proposed_sets(self.instance, proposal, state.columns)
        if any(improves(state, links) for links in sets):
            return proposal
        self.exact_calls += 1
        heaviest, weight_bound = heaviest_set_by_scip(self.instance.conflicts, state.weights)
        filled = self.instance.conflicts.fill(heaviest, state.weights)
        if state.columns == 1:
            return Proposal(filled, weight_bound)
        kept: list[Links] = list(sets[: state.columns - 1])
        return Proposal([filled, *kept], weight_bound)
