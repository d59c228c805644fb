from itertools import combinations_with_replacement

import networkx as nx
import numpy as np
import pytest

from suite.instances import InputError, Recipe, Solution, build_instance, generate, verify
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.frames.rerouting import reroute
from suite.solvers.frames.tdma import tdma_frame


def max_flow(instance, airtime):
    """The throughput of an instance's one demand, by networkx."""
    graph = nx.DiGraph()
    for (source, target), supply in zip(instance.links.tolist(), airtime * instance.capacities, strict=True):
        graph.add_edge(source, target, capacity=supply)
    return nx.maximum_flow_value(graph, *instance.demands[0].tolist())


def airtime_of(instance, slots):
    return np.array([sum(link in slot for slot in slots) for link in range(len(instance.links))]) / len(slots)


@pytest.mark.parametrize("seed", range(4))
def test_rerouting_one_demand_gives_the_maximum_flow(seed):
    instance = generate(Recipe("random", 20, 1), seed)
    airtime = np.random.default_rng(seed).integers(0, 6, len(instance.links)) / 100
    assert reroute(instance, airtime)[0] == pytest.approx(max_flow(instance, airtime))


def test_rerouting_shares_a_link_between_demands_and_keeps_to_the_allowed_links():
    links = [("a", "b", 8.0), ("a", "c", 2.0), ("b", "c", 20.0)]
    instance = build_instance("fork", "abc", [(0, 0), (9, 0), (0, 9)], [("a", "b"), ("a", "c")], links=links)
    assert reroute(instance, np.ones(3))[0] == pytest.approx(5)
    assert reroute(instance, np.ones(3), np.array([[1, 0, 0], [1, 0, 1]], bool))[0] == pytest.approx(4)


@pytest.mark.parametrize("slots", range(1, 9))
def test_the_frame_of_a_short_chain_is_the_best_of_all_frames(slots):
    links = [("a", "b", 12.0), ("b", "c", 24.0)]
    instance = build_instance("chain", "abc", [(0, 0), (25, 0), (50, 0)], [("a", "c")], links=links)
    optimum = Solution(8.0, [np.array([0]), np.array([1])], np.array([2, 1]) / 3, np.full((1, 2), 8.0))
    frames = combinations_with_replacement([[0], [1]], slots)
    best = max(max_flow(instance, airtime_of(instance, frame)) for frame in frames)
    assert tdma_frame(instance, optimum, slots).solution.objective == pytest.approx(best)


@pytest.mark.parametrize(("slots", "least_share"), [(8, 0.4), (50, 0.8), (1000, 0.98)])
def test_a_frame_achieves_what_it_states_and_nears_the_solution_as_it_grows(slots, least_share):
    instance = generate(Recipe("grid", 30, 1), 0)
    solution = best_solution(instance)
    frame = tdma_frame(instance, solution, slots)
    assert len(frame.slots) == slots
    assert all(instance.conflicts.clash(slot) is None for slot in frame.slots)
    assert frame.solution.objective == pytest.approx(max_flow(instance, airtime_of(instance, frame.slots)))
    assert verify(instance, frame.solution) >= least_share * solution.objective


def test_a_frame_length_outside_the_limits_is_refused():
    for slots in (0, 10_001):
        with pytest.raises(InputError, match="1 to 10,000 slots"):
            tdma_frame(None, None, slots)


def test_with_no_time_there_is_still_a_frame_that_serves_every_demand():
    instance = generate(Recipe("grid", 30), 0)
    assert verify(instance, tdma_frame(instance, best_solution(instance, 0.1), 60, 0).solution) > 0
