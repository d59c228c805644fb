"""What foresight alone reaches: a plugin that solves the instance first, and then replays the schedule.

suite run --solvers benchmarks/foresight.py,mwis --split random-medium
"""

from suite.solvers import Pricer, State
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.toolkit.novelty import new_set


class Foresight(Pricer):
    """Proposes the sets of clique-cg's schedule, always the one that the master values most."""

    name = "foresight"
    solves_lp = True

    gap: float = 0.01
    """How near to the optimum the replayed schedule is."""

    def setup(self) -> None:
        self._waiting = list(best_solution(self.instance, self.gap).sets)

    def propose(self, state: State) -> list[int]:
        conflicts = self.instance.conflicts
        if not self._waiting:
            return new_set(conflicts.greedy, state.weights, state, self.rng)
        best = max(range(len(self._waiting)), key=lambda k: state.weights[self._waiting[k]].sum())
        return conflicts.fill(self._waiting.pop(best), state.weights)
