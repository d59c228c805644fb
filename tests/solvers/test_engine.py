from itertools import islice

import networkx as nx
import numpy as np
import pytest

from suite.instances import InvalidSolution, Recipe, build_instance, generate, verify
from suite.solvers import Engine, Proposal, iterate
from suite.solvers.engine import lp
from suite.solvers.engine.loop import initial_sets
from suite.solvers.engine.master import Master
from suite.solvers.pricers.greedy import Greedy
from suite.solvers.pricers.mwis import Mwis
from suite.solvers.pricers.random import Random


def chain(rates):
    """Nodes 25 m apart on a line, so that any four links in a row conflict."""
    nodes = list(range(len(rates) + 1))
    links = [(k, k + 1, rate) for k, rate in enumerate(rates)]
    return build_instance("chain", nodes, [(25 * k, 0) for k in nodes], [(0, nodes[-1])], links=links)


def converged(instance):
    for step in islice(iterate(Mwis(), instance), 500):
        verify(instance, step.solution)
        if step.solution.gap is not None and step.solution.gap < 1e-7:
            return step.solution
    raise AssertionError("Exact pricing did not converge.")


def test_exact_pricing_ends_at_the_optimum_over_every_set(enumerated):
    for instance, optimum in enumerated:
        solution = converged(instance)
        assert solution.objective == pytest.approx(optimum, rel=1e-7)
        assert solution.upper_bound == pytest.approx(optimum, rel=1e-6)


def test_a_chain_is_limited_by_its_slowest_four_links_in_a_row():
    rates = [40, 10, 20, 20, 10, 40, 40, 40]
    assert converged(chain(rates)).objective == pytest.approx(1 / (1 / 10 + 1 / 20 + 1 / 20 + 1 / 10))


@pytest.mark.parametrize(
    "rates",
    [[1e12, 1, 2], [1e-9, 2e-9, 1e-9], [1e9, 2e9, 1e9], [1e-6, 1e6, 1, 1e6, 1e-6], [1e15, 1e15, 1e-3]],
)
def test_capacities_of_any_scale_give_the_optimum(rates):
    slowest = max(sum(1 / rate for rate in rates[k : k + 4]) for k in range(len(rates)))
    assert converged(chain(rates)).objective == pytest.approx(1 / slowest, rel=1e-6)


@pytest.mark.parametrize("pricer", [Random, Greedy])
@pytest.mark.parametrize("seed", range(3))
def test_each_state_is_the_optimum_of_the_whole_lp_with_duals_that_prove_it(oracle, pricer, seed):
    instance = generate(Recipe("random", 30, demands=2 + seed), seed)
    for step in islice(iterate(pricer(), instance, seed), 0, 40, 6):
        state = step.state
        assert verify(instance, step.solution) == pytest.approx(state.objective)
        assert state.objective == pytest.approx(oracle.over_sets(instance, state.sets), rel=1e-7)
        graph = nx.DiGraph()
        graph.add_weighted_edges_from(zip(*instance.links.T, state.duals, strict=True))
        assert sum(nx.dijkstra_path_length(graph, *ends) for ends in instance.demands) == pytest.approx(1)
        assert max(state.weights[links].sum() for links in state.sets) == pytest.approx(state.objective)
        assert state.duals.min() >= 0


def test_the_initial_sets_are_first_fit_along_the_path_and_filled_up():
    assert [links.tolist() for links in initial_sets(chain([10] * 6))] == [[0, 4], [1, 5], [2], [3]]


def test_a_set_is_taken_as_it_is_and_known_ones_are_counted():
    engine = Engine(chain([10] * 6))
    assert engine.step([0]).sets[-1].tolist() == [0]
    assert [engine.step(links).repeats for links in ([0], [4, 0], [1])] == [1, 2, 0]
    assert (engine.state.iteration, len(engine.state.sets), len(engine.state.shares)) == (4, 6, 6)


@pytest.mark.parametrize("links", [[0, 1], [0, 0], [6], [-1], [0.0], None])
def test_a_wrong_set_is_refused_and_changes_nothing(links):
    engine = Engine(chain([10] * 6))
    before = engine.state
    with pytest.raises(InvalidSolution):
        engine.step(links)
    assert engine.state is before


def test_a_bound_comes_from_the_proposals_own_prices():
    engine = Engine(chain([10] * 6))
    engine.step(Proposal([0], weight_bound=10, duals=np.array([1.0, 1, 1, 1, 0, 0])))
    assert engine.upper_bound == pytest.approx(2.5)
    with pytest.raises(InvalidSolution, match="none negative"):
        engine.step(Proposal([0], 1, -np.ones(6)))


def test_the_state_cannot_be_written_to():
    state = Engine(chain([10] * 6)).step([0])
    for array in (state.duals, state.weights, state.flows, state.shares, *state.sets):
        with pytest.raises(ValueError, match="read-only"):
            array[...] = 0


def test_a_stalled_primal_simplex_is_replaced_by_dual_simplex(enumerated, monkeypatch):
    monkeypatch.setattr(lp, "_PIVOTS_PER_ROW", 0)
    instance, optimum = enumerated[2]
    assert converged(instance).objective == pytest.approx(optimum, rel=1e-7)


def test_a_master_past_its_deadline_says_so_and_can_go_on():
    instance = generate(Recipe("random", 50), 0)
    master = Master(instance)
    for links in initial_sets(instance):
        master.add(links)
    with pytest.raises(TimeoutError):
        master.solve(deadline=0)
    assert master.solve().objective == pytest.approx(Engine(instance).state.objective)


def test_a_master_that_starts_with_very_many_sets_gives_a_vertex_at_the_optimum(oracle):
    instance, rng = generate(Recipe("grid", 50), 0), np.random.default_rng(0)
    master = Master(instance)
    while len(master.sets) < 1500:
        master.add(np.array(instance.conflicts.greedy(rng.random(len(instance.links))), np.int32))
    master.expect(np.ones((len(instance.demands), len(instance.links))))
    optimum = master.solve()
    assert optimum.objective == pytest.approx(oracle.over_sets(instance, master.sets), rel=1e-7)
    assert np.count_nonzero(optimum.shares) <= len(instance.links) + 1
