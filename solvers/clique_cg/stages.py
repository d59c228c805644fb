"""The order in which clique-cg works. Only a deadline makes it depend on the clock."""

from collections.abc import Generator, Iterator
from itertools import count
from math import inf

import numpy as np

from suite.instances.solution import Solution
from suite.solvers.clique_cg.closing import Closing
from suite.solvers.clique_cg.focus import Focus
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Timetable
from suite.solvers.clique_cg.wide.cycles import Cycles
from suite.solvers.clique_cg.wide.relaxation import WideRelaxation
from suite.solvers.clock import perf_counter
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND
from suite.solvers.toolkit.channels import Channels

Outcome = Solution | Proof | None
"""What a step gave. None marks a moment at which to look at the clock."""

_STAGES = ((0.15, 60), (0.03, 150), (0.005, 300), (0.02, 900))
"""The relaxation runs to each gap or count of rounds in turn, and its routing is then scheduled.

The last, looser stage is for wide bottlenecks, which are still far off after the third.
"""
_ROUNDS_PER_STAGE, _ROUNDS_PER_SOLUTION = 32, 10
_STAGES_UNDER_SINR, _ROUNDS_UNDER_SINR = ((0.15, 5),), 160
"""Cliques see only pairs, so under SINR the relaxation is a poor guide and hands over at once."""
_MANY_CHANNELS = 4
"""From so many on, rounds of the timetable are too slow to spend on the first two stages' rough routings."""
_MANY_LINKS = 3000
"""With fewer, a decision diagram can usually span the bottleneck however wide it is."""
_EFFORT_PER_ROUND = 300_000
_FIRST_EFFORT, _MOST_EFFORT = 60_000_000, 1_000_000_000
_FIRST_REVIEW = 100
"""After this round, and at each doubling of it, the master may take a turn."""
_FEW_LINKS, _FEW_FLOWS, _LITTLE_LEFT = 150, 2500, 3e-4
_STALLED = 0.85
"""The rounds have stalled if this share of the gap is left since the last review."""
_LOADED_LINKS_PER_ROUND = 0.5
"""A step of a large master costs far more than a round, so such a master gets its turn late."""


def outcomes(
    channels: Channels, rng: np.random.Generator, deadline: float, jobs: int = 1
) -> Generator[Outcome]:
    """Solutions and proofs, not all of them improvements. Raises TimeoutError at the deadline, or goes on."""
    only_pairs = channels.count == 1 and not channels.instance.conflicts.budgets.bind
    is_large = only_pairs and len(channels.network.links) >= _MANY_LINKS
    relaxation = WideRelaxation(channels, rng) if is_large else Relaxation(channels, rng)
    yield relaxation.proof
    yield Timetable(channels, relaxation, rng).solution()
    timetable = None
    sinr = channels.network.radio.interference == "sinr"
    stages, rounds = (_STAGES_UNDER_SINR, _ROUNDS_UNDER_SINR) if sinr else (_STAGES, _ROUNDS_PER_STAGE)
    skipped = 2 if channels.count >= _MANY_CHANNELS and not sinr else 0
    for gap, most_rounds in stages[skipped:]:
        if timetable and relaxation.gap <= gap:
            continue
        while relaxation.gap > gap and relaxation.rounds < most_rounds:
            relaxation.improve()
            yield relaxation.proof
        if isinstance(relaxation, WideRelaxation) and relaxation.is_wide:
            cycles = Cycles(channels, relaxation, rng, deadline, jobs)
            yield from cycles.run()
            timetable = Timetable(channels, cycles.polished, rng)
            break
        timetable = timetable or Timetable(channels, relaxation, rng)
        timetable.follow(relaxation)
        for done in range(1, rounds + 1):
            timetable.improve(all_priced=False)
            yield None if done % 4 else timetable.solution()
    assert timetable
    yield from _Convergence(channels, relaxation, timetable, rng, deadline).run()


class _Convergence:
    """The timetable on all links, with the relaxation beside it for as long as that has the better bound."""

    def __init__(
        self,
        channels: Channels,
        relaxation: Relaxation,
        timetable: Timetable,
        rng: np.random.Generator,
        deadline: float,
    ) -> None:
        self._channels, self._relaxation, self._timetable = channels, relaxation, timetable
        self._rng, self._deadline = rng, deadline
        self._proof, self._best = relaxation.proof, timetable.solution()
        self._proof_due, self._allowance = float(_ROUNDS_PER_SOLUTION), _FIRST_EFFORT
        self._review_due, self._gap_at_review = _FIRST_REVIEW, self._gap
        self._closing: Iterator[Solution | Proof] | None = None
        sinr = channels.network.radio.interference == "sinr"
        self._focus = Focus(channels, timetable, rng, deadline) if sinr else None

    def run(self) -> Iterator[Outcome]:
        relaxation, timetable, relax_every = self._relaxation, self._timetable, 2
        former_bound, former_objective = self._proof.bound, self._best.objective
        for done in count(1):
            timetable.improve(all_priced=True)
            yield None
            if done % relax_every == 0 and relaxation.proof <= self._proof:
                relaxation.improve()
                yield self._noted(relaxation.proof)
            if done >= self._proof_due and timetable.promise() < self._proof.bound:
                if self._focus:
                    for proof in self._focus.attempt(self._proof.bound, self._best.objective):
                        yield proof and self._noted(proof)
                    self._proof_due = done + self._focus.pause
                else:
                    yield self._attempted_proof(done)
            if done % _ROUNDS_PER_SOLUTION == 0:
                yield self._noted(timetable.solution())
                # The side that has narrowed the gap more lately gets more of the time.
                bound_gain = former_bound - self._proof.bound
                objective_gain = self._best.objective - former_objective
                relax_every = 2 if bound_gain >= objective_gain else 10
                former_bound, former_objective = (
                    former_bound - bound_gain / 4,
                    former_objective + objective_gain / 4,
                )
            if done >= self._review_due:
                yield from self._turn_of_the_master(done)
                self._review_due, self._gap_at_review = 2 * done, self._gap

    @property
    def _gap(self) -> float:
        return self._proof.bound / self._best.objective - 1

    def _noted(self, outcome: Solution | Proof) -> Solution | Proof:
        if isinstance(outcome, Proof):
            self._proof = min(self._proof, outcome)
        elif outcome.objective > self._best.objective:
            self._best = outcome
        return outcome

    def _attempted_proof(self, done: int) -> Outcome:
        """Proofs get about as much time as the rounds between them. One that gives up gets more next time."""
        timetable, seconds = self._timetable, self._deadline - perf_counter()
        effort = int(min(self._allowance, _MOST_EFFORT, EFFORT_PER_SECOND * seconds))
        prices, sets = timetable.prices(), timetable.sets_in_use()
        attempt = prove(self._channels, timetable.routing.routes, prices, sets, self._gap / 4, effort)
        timetable.search_in(attempt.diagram)
        timetable.offer(attempt.heavy_sets)
        pause = 10 + attempt.effort / _EFFORT_PER_ROUND
        if attempt.proof.bound < inf:
            self._proof_due, self._allowance = done + pause, max(self._allowance, 2 * attempt.effort)
        else:
            self._proof_due, self._allowance = done + max(pause, done / 2), 6 * effort
        return self._noted(attempt.proof)

    def _turn_of_the_master(self, done: int) -> Iterator[Outcome]:
        """Exact column generation finishes what is small or nearly done, and overcomes a stall."""
        if self._focus and self._focus.subsidy:  # Its exact searches would give up, too.
            return
        instance = self._channels.instance
        links = len(instance.links)
        small = links <= _FEW_LINKS or links * len(instance.commodities.roots) <= _FEW_FLOWS
        stalled = self._gap > _STALLED * self._gap_at_review
        affordable = np.count_nonzero(self._best.flows.sum(axis=0)) <= _LOADED_LINKS_PER_ROUND * done
        if not (small or self._gap < _LITTLE_LEFT or (stalled and affordable)):
            return
        self._closing = self._closing or Closing(self._channels, self._best, self._deadline).steps(
            self._proof, self._rng
        )
        for _ in range(5 * done if small or self._gap < _LITTLE_LEFT else done // 10):
            if (outcome := next(self._closing, None)) is None:
                self._closing = None  # It has ended, so the next turn starts afresh.
                return
            yield self._noted(outcome)
