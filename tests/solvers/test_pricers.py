from itertools import islice

import numpy as np
import pytest

from suite.instances import Recipe, generate
from suite.solvers import iterate
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.pricers.exact import Exact
from suite.solvers.pricers.greedy import Greedy
from suite.solvers.pricers.guided import Guided
from suite.solvers.pricers.mrc import Mrc
from suite.solvers.pricers.mwis import Mwis
from suite.solvers.pricers.random import Random
from suite.solvers.pricers.smoothed import Smoothed
from suite.solvers.search.scip import heaviest_set_by_scip


@pytest.fixture(scope="module")
def grids():
    instances = [generate(Recipe("grid", 50), seed) for seed in range(3)]
    return [(instance, best_solution(instance).objective) for instance in instances]


def state_at(pricer, instance, iteration):
    return next(islice(iterate(pricer, instance), iteration, None)).state


@pytest.mark.parametrize("pricer", [Random, Greedy, Mwis, Exact, Mrc, Smoothed, Guided])
def test_every_set_is_new_and_maximal(pricer, grids):
    instance, _ = grids[0]
    state = state_at(pricer(), instance, 15)
    assert len(state.sets) == len(state_at(pricer(), instance, 0).sets) + 15
    for links in state.sets:
        blocked = np.concatenate([links, *map(instance.conflicts.neighbours, links)])
        assert len(set(blocked)) == len(instance.links)


@pytest.mark.parametrize("pricer", [Smoothed, Guided])
def test_steering_does_not_keep_a_pricer_from_the_optimum(pricer, enumerated):
    for instance, optimum in enumerated[::2]:
        for step in islice(iterate(pricer(), instance), 150):
            assert (step.solution.upper_bound or np.inf) >= optimum * (1 - 1e-7)
            if step.state.objective >= optimum * (1 - 1e-6):
                break
        assert step.state.objective == pytest.approx(optimum, rel=1e-6)


def test_mrc_keeps_gaining_and_beats_random_sets(grids):
    for instance, _ in grids:
        objectives = [step.state.objective for step in islice(iterate(Mrc(), instance), 0, 91, 30)]
        assert (np.diff(objectives) > 0).all()
        assert objectives[-1] > state_at(Random(), instance, 90).objective


def test_guidance_saves_more_iterations_than_smoothing(grids):
    def needed(pricer):
        runs = ((iterate(pricer(), instance), 0.9 * reference) for instance, reference in grids)
        return sum(
            next(s.state.iteration for s in steps if s.state.objective >= target) for steps, target in runs
        )

    assert needed(Guided) < needed(Smoothed) < needed(Mwis)


@pytest.mark.parametrize("most", [10**9, 0], ids=["by the diagram", "by SCIP"])
def test_smoothed_proposes_a_heaviest_set_at_the_prices_that_it_names(monkeypatch, grids, most):
    monkeypatch.setattr("suite.solvers.search.quickest._MOST_LINKS_FOR_A_DIAGRAM", most)
    instance, pricer = grids[0][0], Smoothed()
    for step in islice(iterate(pricer, instance), 8):
        proposal = pricer.propose(step.state)
        weights = proposal.duals * instance.capacities
        heaviest = heaviest_set_by_scip(instance.conflicts, weights)[1]
        assert (weights[proposal.links].sum(), proposal.weight_bound) == pytest.approx((heaviest, heaviest))
