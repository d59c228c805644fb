"""What mwu and backpressure share: prices pick a set for each slot, and the slots are averaged over time."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated

import numpy as np
from pydantic import Field

from suite.instances import Floats, Ints, Solution
from suite.instances.ragged import Ragged
from suite.solvers import Report, Routes, Solver
from suite.solvers.clique_cg.proof import prove
from suite.solvers.frames.pairs import Pairs
from suite.solvers.rivals.completion import Completion
from suite.solvers.rivals.progress import Progress
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND
from suite.solvers.search.ledger import ledger_for
from suite.solvers.search.local import improved
from suite.solvers.toolkit.channels import Channels

# Chosen on the validation streams.
_FIRST_SLOTS, _GROWTH, _FEWEST_EPOCHS = 100, 1.45, 8
_KEPT = 0.92
"""The slots get this share of their time. A colouring serves the flows that are left, with less waste."""
_SETS_FOR_A_PROOF, _PROOF_TOLERANCE, _PROOF_EFFORT = 200, 0.02, EFFORT_PER_SECOND // 2
_MANY_PAIRS, _LIGHT = 300, 0.03
"""Among so many pairs, a proof leaves out those that weigh less than this share of the heaviest."""


@dataclass(frozen=True, eq=False)
class Epoch:
    """Some slots in a row. Flows and prices are on the pairs of nodes."""

    sets: list[Ints]
    durations: Floats
    moved: Floats
    """The traffic that crossed each pair in all, with a row per commodity."""
    admitted: float
    """Each demand has sent its weight times this."""
    prices: Floats
    """Their mean over the slots."""


class Averaging(Solver):
    """Runs ever longer epochs with ever smaller steps, and reports the average of each epoch by itself."""

    kicks: Annotated[int, Field(ge=0)] = 3
    """How long local search works on each slot's set."""
    least_gain: Annotated[float, Field(gt=0)] = 0.05
    """It stops when the latter half of its slots has raised the objective by less than this share."""

    def setup(self) -> None:
        self.pairs = Pairs(self.instance)
        self._radio_rates = np.where(self.instance.wired, 0.0, self.instance.capacities)
        self._ledger, self._last_set = ledger_for(self.instance.conflicts.budgets), np.empty(0, np.int32)

    @abstractmethod
    def epoch(self, slots: int, number: int, best: float) -> Epoch:
        """Runs the next epoch. The first has the number 0. `best` is the best objective so far."""

    def heavy_set(self, prices: Floats) -> Ints:
        """A heavy set of radio links at these prices of the pairs, by local search from the last one."""
        conflicts, weights = self.instance.conflicts, prices[self.instance.pairs] * self._radio_rates
        if conflicts.listed:
            search = conflicts.indptr, conflicts.indices, self._ledger
            links = improved(*search, weights, self._last_set, self.rng.random(self.kicks))
        else:
            links = np.array(conflicts.greedy(weights), np.int32)
        self._last_set = links[weights[links] > 0]
        return self._last_set

    def solve(self, report: Report) -> None:
        completion, progress = Completion(self.pairs), Progress()
        for number in count():
            slots = round(_FIRST_SLOTS * _GROWTH**number)
            epoch = self.epoch(slots, number, progress.best)
            flows = completion.by_demand(epoch.moved, epoch.admitted)
            durations = _KEPT * epoch.durations / epoch.admitted
            solution = completion.solution(flows, Ragged.of(epoch.sets), durations)
            if solution.objective > progress.best:
                report(best := solution)
            progress.note(slots, solution.objective)
            if number + 1 >= _FEWEST_EPOCHS and progress.stalled(self.least_gain):
                break
        report(self._with_bound(best, epoch.prices))

    def _with_bound(self, solution: Solution, prices: Floats) -> Solution:
        """The solution with the bound that the prices prove, unless the exact search gives up."""
        channels = Channels(self.instance)
        if len(prices) > _MANY_PAIRS:
            weights = prices * self.pairs.unit
            prices = np.where(weights > _LIGHT * weights.max(), prices, 0.0)
        of_links = np.empty(len(channels.network.links))
        of_links[channels.original] = prices[self.instance.pairs]
        sets = Ragged.of(solution.sets[-_SETS_FOR_A_PROOF:])
        proof = prove(
            channels, Routes(channels.network), of_links, sets, _PROOF_TOLERANCE, _PROOF_EFFORT
        ).proof
        if proof.bound == math.inf:
            return solution
        bound, duals = max(proof.bound, solution.objective), proof.duals[channels.original]
        return replace(solution, upper_bound=bound, duals=duals, parts=channels.for_instance(proof.parts))
