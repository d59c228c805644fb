import math
import os
import signal
from collections import defaultdict
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from best_frames import best_frame
from general_model import Network, mixed_network

from suite.instances import Demand, Edge, InputError, Radio, Recipe, build_instance, generate, limits, verify
from suite.instances.flows import flow_matrix
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.frames import annealing, count_limits, integer_program, search
from suite.solvers.frames.maximal_sets import maximal_sets
from suite.solvers.frames.tdma import tdma_frame

MIXTURES = [(1, None, 1), (3, None, 2), (6, None, 1), (7, None, 2), (8, "sinr", 1), (23, "sinr", 2)]


@pytest.fixture(autouse=True)
def short_annealings(monkeypatch):
    monkeypatch.setattr(search, "_ROUNDS", (40, 100))


@pytest.fixture
def annealing_alone(monkeypatch):
    monkeypatch.setattr(search.Search, "_recombine", lambda *_: None)


def mixture(seed, rule, channels):
    return mixed_network(seed, rule, channels, nodes=8 if channels == 1 else 6)


def max_flow(instance, slots):
    """The throughput of an instance's one demand, by networkx."""
    graph = nx.DiGraph()
    for link, (source, target) in enumerate(instance.links.tolist()):
        airtime = sum(link in slot for slot in slots) / len(slots)
        graph.add_edge(source, target, capacity=airtime * instance.capacities[link])
    return nx.maximum_flow_value(graph, *instance.demands[0].tolist())


def star(leaves=8):
    angles = 2 * np.pi * np.arange(leaves) / leaves
    points = [(0, 0), *(29 * np.c_[np.cos(angles), np.sin(angles)]).tolist()]
    demands = [(leaf, 0) for leaf in range(1, leaves + 1)]
    return build_instance("star", range(leaves + 1), points, demands, Radio(interference_range_m=10))


@pytest.mark.parametrize(("seed", "rule", "channels"), MIXTURES)
def test_a_short_frame_is_the_best_over_all_sets_under_any_mixture_of_rules(seed, rule, channels):
    network, slots = mixture(seed, rule, channels), 3 + 5 * seed % 14
    instance = network.instance
    frame = tdma_frame(instance, best_solution(instance), slots)
    assert frame.optimal
    assert frame.solution.objective == pytest.approx(best_frame(network, slots), rel=1e-5)
    for slot in frame.slots:
        assert network.rates([(*instance.ends(link), instance.channels[link]) for link in slot]) is not None
        assert not instance.wired[slot].any()


@pytest.mark.parametrize(("seed", "slots"), [(0, 7), (1, 16)])
def test_the_frame_of_fifteen_scattered_nodes_is_the_best_over_all_sets(seed, slots):
    instance = generate(Recipe("random", 15, 2), seed)
    demands = [Demand((source,), (target,)) for source, target in instance.demands.tolist()]
    settings = {"interference": "protocol", "interference_range_m": 50}
    network = Network(instance.positions.tolist(), settings, [], demands, [], {})
    frame = tdma_frame(instance, best_solution(instance), slots)
    assert frame.solution.objective == pytest.approx(best_frame(network, slots), rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_the_exact_search_alone_finds_the_best_frame_at_a_gateway(monkeypatch, seed):
    """Uploads and downloads, one or two gateways, and rooms in which all or most links conflict."""
    monkeypatch.setattr(search.Search, "_anneal", lambda *_: None)
    monkeypatch.setattr(search, "_TINY_FLOWS", 0)
    points, gateways = np.random.default_rng(seed).uniform(0, 34, (6, 2)), (0, 1)[: 1 + (seed % 5 == 4)]
    ends = [((node,), gateways)[:: -1 if seed % 3 == 2 else 1] for node in range(len(gateways), 6)]
    settings = {"interference": "protocol", "interference_range_m": (50, 22)[seed % 2]}
    network = Network(points.tolist(), settings, [], [Demand(*pair) for pair in ends], [], {})
    frame = tdma_frame(network.instance, best_solution(network.instance), 5 + seed % 3)
    assert frame.optimal
    assert frame.solution.objective == pytest.approx(best_frame(network, 5 + seed % 3), rel=1e-5)


@pytest.mark.parametrize(("slots", "each"), [(2, 0), (3, 1), (4, 1), (5, 2), (9, 3)])
def test_counts_that_only_cliques_allow_are_not_taken_for_a_frame(monkeypatch, slots, each):
    """Five links conflict in a ring. Cliques allow each half the slots, but a slot holds two of them."""
    monkeypatch.setattr(count_limits, "_MOST_SETS_AT_FIRST", 0)
    monkeypatch.setattr(search.Search, "_anneal", lambda *_: None)
    ends = [(2 * k, 2 * k + 1) for k in range(5)]
    points, edges = (
        [(100 * (node // 2), node % 2) for node in range(10)],
        [Edge(*pair, 10.0) for pair in ends],
    )
    ring = [(ends[k - 1], ends[k]) for k in range(5)]
    instance = build_instance("ring", range(10), points, ends, links=edges, conflicts=ring)
    frame = tdma_frame(instance, best_solution(instance), slots)
    assert frame.solution.objective == pytest.approx(10 * each / slots)
    assert frame.optimal or frame.starved


@pytest.mark.parametrize(("seed", "rule", "channels"), [(3, None, 2), (8, "sinr", 1)])
def test_every_set_is_within_a_listed_maximal_one(seed, rule, channels):
    conflicts = mixture(seed, rule, channels).instance.conflicts
    graph = conflicts.subgraph(np.arange(0, len(conflicts), 2))
    listed = [set(links.tolist()) for links in maximal_sets(graph, 10_000)]
    for size in range(1, 5):
        for links in combinations(range(len(graph)), size):
            assert (graph.clash(links) is None) == any(set(links) <= each for each in listed)
    assert maximal_sets(graph, 1) is None


def test_leaves_relay_for_each_other_when_the_hub_has_too_few_slots():
    instance = star()
    solution = best_solution(instance)
    assert tdma_frame(instance, solution, 4).solution.objective == pytest.approx(8.983553)


@pytest.mark.parametrize("single_path", [False, True])
def test_a_starving_frame_names_the_demands_and_a_length_that_works_with_no_time(single_path):
    instance = star()
    solution = best_solution(instance)
    frame = tdma_frame(instance, solution, 1, single_path=single_path)
    served = {instance.ends(link)[0] for link in frame.slots[0] if instance.ends(link)[1] == 0}
    assert frame.solution.objective == 0
    assert {demand + 1 for demand in frame.starved} == set(range(1, 9)) - served
    assert tdma_frame(instance, solution, frame.enough_slots, 0, single_path).solution.objective > 0


@pytest.mark.usefixtures("annealing_alone")
@pytest.mark.parametrize(("slots", "least_share"), [(8, 0.5), (50, 0.88), (1000, 0.98)])
def test_a_frame_achieves_what_it_states_and_nears_the_solution_as_it_grows(slots, least_share):
    instance = generate(Recipe("grid", 30, 1), 0)
    solution = best_solution(instance)
    frame = tdma_frame(instance, solution, slots)
    assert len(frame.slots) == slots
    assert frame.solution.objective == pytest.approx(max_flow(instance, frame.slots))
    assert verify(instance, frame.solution) >= least_share * solution.objective


@pytest.mark.usefixtures("annealing_alone")
@pytest.mark.parametrize("seed", range(12))
def test_annealing_nears_the_solution_under_any_mixture_of_rules(seed):
    instance = mixed_network(seed, [None, None, "sinr"][seed % 3], channels=1 + seed % 4).instance
    solution = best_solution(instance)
    assert verify(instance, tdma_frame(instance, solution, 150).solution) >= 0.9 * solution.objective


@pytest.mark.parametrize("seed", range(12))
def test_single_paths_give_a_demand_one_route_and_a_node_one_next_hop_for_a_destination(seed):
    instance = mixed_network(seed, [None, None, "sinr"][seed % 3], channels=1 + seed % 2, nodes=7).instance
    frame = tdma_frame(instance, best_solution(instance), 40 if seed % 4 else 12, single_path=True)
    assert frame.solution.objective > 0
    flows, next_hops = flow_matrix(frame.solution.flows), defaultdict(set)
    for demand in range(len(instance.demands)):
        route = nx.DiGraph(instance.links[flows[[demand]].nonzero()[1]].tolist())
        assert nx.is_arborescence(route)
        assert nx.is_arborescence(route.reverse())
        for node, next_hop in route.edges:
            next_hops[node, instance.demand_ends[demand, 1]].add(next_hop)
    assert all(len(choices) == 1 for choices in next_hops.values())


def test_a_single_path_takes_the_better_of_two_routes_and_auto_measures_against_that():
    links = [Edge(*ends, rate, wired=True) for ends, rate in (("ab", 4), ("bd", 4), ("ac", 3), ("cd", 3))]
    points = [(0, 0), (99, 0), (0, 99), (99, 99)]
    instance = build_instance("diamond", "abcd", points, [("a", "d")], links=links)
    solution = best_solution(instance)
    for single_path, throughput in ((False, 7), (True, 4)):
        frame = tdma_frame(instance, solution, "auto", single_path=single_path)
        assert frame.solution.objective == pytest.approx(throughput)
        assert [len(slot) for slot in frame.slots] == [0]


def test_auto_finds_the_shortest_frame_of_a_small_network():
    network = mixture(6, None, 1)
    solution = best_solution(network.instance)
    frame = tdma_frame(network.instance, solution, "auto")
    assert frame.solution.objective >= 0.95 * solution.objective
    assert best_frame(network, len(frame.slots) - 1) < 0.95 * solution.objective


@pytest.mark.usefixtures("annealing_alone")
def test_a_network_too_dense_to_list_its_conflicts_gets_a_frame(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CONFLICTS", 5000)
    points = np.random.default_rng(0).uniform(0, 20, (20, 2))
    instance = build_instance("room", range(20), points, [(node, 0) for node in range(1, 20)])
    solution = best_solution(instance)
    assert not instance.conflicts.listed
    assert tdma_frame(instance, solution, 200).solution.objective >= 0.9 * solution.objective


def test_a_frame_length_outside_the_limits_is_refused():
    for slots in (0, 10_001, "short"):
        with pytest.raises(InputError, match="1 to 10,000 slots"):
            tdma_frame(None, None, slots)


@pytest.mark.parametrize("slots", [60, "auto"])
@pytest.mark.parametrize("interrupted", [False, True])
def test_with_no_time_or_at_ctrl_c_there_is_still_a_frame(monkeypatch, slots, interrupted):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(annealing, "shift_flows", interrupt)
    instance = generate(Recipe("grid", 30), 0)
    frame = tdma_frame(instance, best_solution(instance, 0.1), slots, math.inf if interrupted else 0)
    assert verify(instance, frame.solution) > 0
    assert (frame.interrupted, frame.timed_out) == (interrupted, not interrupted)


def test_ctrl_c_within_the_integer_program_is_not_lost(monkeypatch):
    run, sent = integer_program.IntegerProgram._run, []

    def signalled(program):
        def send(_):
            if not sent:
                sent.append(True)
                os.kill(os.getpid(), signal.SIGINT)

        program._highs.cbMipInterrupt += send
        return run(program)

    monkeypatch.setattr(integer_program.IntegerProgram, "_run", signalled)
    instance = generate(Recipe("random", 15, 2), 0)
    frame = tdma_frame(instance, best_solution(instance), 7)
    assert frame.interrupted
    assert verify(instance, frame.solution) > 0
