"""What a page is made from: the drawing, its layout and labels, and the words around it."""

import re
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from general_model import mixed_network
from plain_plans import plain_frame
from scipy.spatial.distance import pdist

from suite.instances import Demand, Edge, Radio, Solution, build_instance
from suite.instances.flows import SparseFlows
from suite.reports import plans, solution_page
from suite.reports.drawing import draw
from suite.reports.layout import laid_out
from suite.reports.short_names import short_names


def line(demands, radio=None, links=None, count=4):
    return build_instance("line", range(count), [(20 * k, 0) for k in range(count)], demands, radio, links)


def words(instance, solution, **given):
    main = solution_page(instance, solution, **given).partition("<main>")[2].partition("<script")[0]
    return " ".join(re.sub("<[^>]*>", " ", main).split())


@pytest.mark.parametrize("seed", range(18))
def test_a_drawing_is_itself_a_solution_under_any_rule(seed):
    network = mixed_network(seed, ["protocol", "hops", "sinr"][seed % 3], channels=1 + seed % 2)
    frame = plain_frame(network.instance, slots_per_link=2)
    drawn = draw(network.instance, frame.solution, frame=frame)
    for plan in (drawn, drawn.frame):
        supply, load = np.zeros((2, len(drawn.loaded)))
        for (pair, _, rate), airtime in zip(drawn.links, plan.airtime, strict=True):
            supply[pair] += rate * airtime
        for (sources, _, weight), route in zip(network.demands, plan.routes, strict=True):
            sent = sum(rate for pair, rate in route if drawn.loaded[pair][0] in sources)
            assert sent == pytest.approx(weight * plan.objective, 1e-3)
            for pair, rate in route:
                load[pair] += rate
        assert plan.traffic == pytest.approx(load, 2e-3)
        assert (load <= supply * 1.002).all()
        for _, links in plan.sets:
            named = [(*drawn.loaded[drawn.links[link][0]], drawn.links[link][1]) for link in links]
            assert network.rates(named)


def test_cables_and_idle_links_are_in_no_set_and_parallel_links_are_one_bottleneck():
    instance = line([(0, 1)], links=[Edge(0, 1, 5, wired=True), Edge(0, 1, 8), Edge(2, 3, 8)])
    solution = Solution(13, [np.array([0, 1, 2])], np.ones(1), np.array([[13.0, 0, 0]]))
    drawn = draw(instance, solution, bottlenecks=[(0, 0.4), (1, 0.6)])
    assert (drawn.loaded, drawn.links, drawn.sets) == ([[0, 1]], [(0, -1, 5), (0, 0, 8)], [(1, [1])])
    assert (drawn.cables, drawn.bottlenecks) == ([[0, 1]], [([0, 1], 1)])


def test_a_network_is_drawn_without_a_solution():
    drawn = draw(line([(0, 3)]), None)
    assert (drawn.neighbours, drawn.loaded, drawn.routes, drawn.sets) == ([[1], [1], [1], []], [], [[]], [])


def test_many_routes_become_one_total_and_are_never_made_dense(monkeypatch):
    instance = line([(node, 0) for node in range(1, 30)], count=30)
    solution = plain_frame(instance).solution
    monkeypatch.setattr(plans, "MOST_ROUTE_ENTRIES", 100)
    monkeypatch.setattr(SparseFlows, "__array__", lambda *_, **__: pytest.fail("The flows were made dense."))
    drawn = draw(instance, replace(solution, flows=SparseFlows.of(solution.flows)))
    assert drawn.routes == []
    assert drawn.traffic == pytest.approx(solution.objective * np.arange(29, 0, -1), 1e-3)


@pytest.mark.parametrize(
    ("demands", "gateways"),
    [
        ([(1, 0), (2, 0), (3, 0), (4, 5)], [0]),
        ([((0, 5), node) for node in (1, 2, 3)], [0, 5]),
        ([(1, 0), (0, 1), (1, 0), (2, 0)], []),
        ([(1, 0), (2, 0), (3, 0), (4, 5), (1, 2), (3, 4)], []),
    ],
)
def test_a_gateway_is_an_end_that_most_demands_share(demands, gateways):
    assert draw(line(demands, count=6), None).gateways == gateways


@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(2), nx.path_graph(9), nx.star_graph(30), nx.complete_graph(12), nx.balanced_tree(3, 4)],
)
def test_a_layout_keeps_nodes_apart_also_those_of_separate_parts(graph):
    graph = nx.disjoint_union_all([graph, nx.cycle_graph(3), nx.empty_graph(2)])
    points = laid_out(np.full((len(graph), 2), np.nan), np.array(graph.edges))
    assert pdist(points).min() > 0.4


def test_a_layout_recovers_a_grid():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(8, 12))
    points = laid_out(np.full((96, 2), np.nan), np.array(graph.edges))
    assert np.corrcoef(pdist(points), pdist(np.column_stack(np.divmod(np.arange(96), 12))))[0, 1] > 0.97


def test_known_positions_stay_and_the_others_go_beside_their_neighbours():
    positions = np.array([(0, 0, 3), (100, 0, 3), (1000, 0, 5), (1100, 0, 5), *[(np.nan,) * 3] * 3])
    points = laid_out(positions, np.array([(0, 1), (2, 3), (3, 4), (4, 5)]))
    assert (points[:4] == positions[:4]).all()
    assert all(30 < np.linalg.norm(b - a) < 200 for a, b in pairwise(points[3:6]))
    assert pdist(points).min() > 30


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["roof", "hall"], ["roof", "hall"]),
        (["14-15-92-00-b2-ce", "14-15-92-00-b3-ce", "gw"], ["…b2-ce", "…b3-ce", "gw"]),
        (["Town hall, north roof", "Station square mast"], ["Town hall, …", "Station squ…"]),
        (["aaaaaaaaaaaaaaaa1", "aaaaaaaaaaaaaaaa2"], ["…aaaaaaaaaa1", "…aaaaaaaaaa2"]),
        ([f"{'a' * 30}{k}{'a' * 30}" for k in "12"], [f"{'a' * 30}{k}{'a' * 30}" for k in "12"]),
    ],
)
def test_labels_keep_what_tells_names_apart(names, labels):
    assert short_names(names) == labels


@pytest.mark.parametrize(
    ("load", "slack", "verdict"),
    [
        (2, 1, "fit 3 times over: they need 33.3% of the time"),
        (8, 1.1, "do not fit"),
        (8, 2, "may or may not fit"),
    ],
)
def test_the_page_says_whether_the_loads_fit(load, slack, verdict):
    instance = line([Demand(0, 1, load)], links=[(0, 1, 6)])
    assert verdict in words(instance, replace(plain_frame(instance).solution, upper_bound=slack * 6 / load))


def test_the_page_warns_of_a_missed_gap_an_interruption_and_a_starving_frame():
    instance = line([(0, 3)])
    frame = plain_frame(instance)
    solution = replace(frame.solution, upper_bound=1.05 * frame.solution.objective)
    assert "before the gap of 1% was reached: it is 5.00%" in words(instance, solution, asked_gap=0.01)
    assert "was reached" not in words(instance, solution, asked_gap=0.06)
    assert "interrupted" in words(instance, solution, asked_gap=0.01, interrupted=True)
    assert "do not deploy" not in words(instance, solution, frame=frame)
    frame.timed_out, better = True, replace(solution, objective=2 * solution.objective)
    assert ["while the frame" in words(instance, each, frame=frame) for each in (solution, better)] == [
        False,
        True,
    ]
    frame.solution = replace(frame.solution, objective=0, flows=0 * frame.solution.flows)
    assert "do not deploy" in words(instance, solution, frame=frame)


def test_the_page_states_the_radio():
    instance = line([(0, 3)], Radio(power_mw=8, channels=3, radios=2, acks=True, rates=((4, 6), (9, 12))))
    text = words(instance, plain_frame(instance).solution)
    stated = "reach 60 m and jam 100 m", "with acks", "3 channels", "2 radios", "8 mW", "12 Mbit/s at 9 dB"
    assert [setting for setting in stated if setting not in text] == []


def test_a_bound_is_called_proven_only_if_it_has_a_proof():
    instance = line([(0, 3)])
    claimed = replace(plain_frame(instance).solution, upper_bound=1000.0)
    assert "Claimed bound" in words(instance, claimed)
    assert "Proven" not in words(instance, claimed)
    assert "Proven bound" in words(instance, replace(claimed, duals=1 / instance.capacities))
