import math
import re

import networkx as nx
import numpy as np
import pytest

from suite.instances import InputError, Radio, build_instance, limits

LINE = {"name": "line", "nodes": "abc", "positions": [(0, 0), (25, 0), (50, 0)], "demands": [("a", "c")]}


@pytest.mark.parametrize(("length", "ratio"), [(30, 10), (15, 80), (1, 270_000), (0, 270_000)])
def test_capacity_is_shannons_with_the_distance_floored_at_a_metre(length, ratio):
    instance = build_instance("pair", "ab", [(0, 0), (length, 0)], [("a", "b")])
    assert instance.capacities.tolist() == [round(20 * math.log2(1 + ratio), 6)] * 2


def test_power_stretches_both_ranges_and_interference_defaults_to_five_thirds():
    radio = Radio(power_mw=4, path_loss_exponent=2, comm_range_m=12)
    assert (radio.reach, radio.jamming_radius) == (24, 40)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"comm_range": 8}, "Did you mean 'comm_range_m'"),
        ({"power_mw": 0}, "power_mw must be between"),
        ({"comm_range_m": math.nan}, "comm_range_m must be a finite number"),
    ],
)
def test_bad_radio_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        Radio.of(**settings)


def test_a_rate_overrides_the_formula_and_zero_removes_the_link():
    instance = build_instance(**LINE, links=[("b", "c", None), ("a", "b", 7.0), ("b", "a", 0.0)])
    assert instance.links.tolist() == [[0, 1], [1, 2]]
    assert instance.capacities.tolist() == [7, round(20 * math.log2(1 + 10 * 1.2**3), 6)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"demands": []}, "no demands"),
        ({"demands": [("a", "a")]}, "a -> a goes from a node to itself"),
        ({"demands": [("a", "d")]}, "'d', which is not a node"),
        ({"nodes": "aac"}, "'a' is listed 2 times"),
        ({"positions": [(0, 0), (math.nan, 0), (50, 0)]}, "Node 'b' is at"),
        ({"positions": [(0, 0), (25, 0), (67.001, 0)]}, r"a -> c cannot be routed.*--comm-range 42\.01 "),
        ({"links": [("a", "b", -1.0)]}, "a -> b has capacity -1"),
        ({"links": [("a", "b", 1.0), ("c", "b", 1.0)]}, "no chain of the listed links"),
    ],
)
def test_a_bad_network_gets_a_message_that_names_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        build_instance(**LINE | change)


@pytest.mark.parametrize("seed", range(8))
def test_the_range_advised_is_the_least_that_connects_the_demand(seed):
    points = np.random.default_rng(seed).uniform(0, 900, (25, 2 + seed % 2))
    graph = nx.Graph((a, b, {"weight": math.dist(points[a], points[b])}) for a in range(25) for b in range(a))
    path = nx.shortest_path(nx.minimum_spanning_tree(graph), 3, 7)
    needed = max(graph.edges[hop]["weight"] for hop in nx.utils.pairwise(path)) / 2 ** (1 / 3)

    with pytest.raises(InputError) as refusal:
        build_instance("far", range(25), points, [(3, 7)], Radio.of(power_mw=2))
    advised = float(re.search(r"--comm-range (\S+)", str(refusal.value))[1])
    assert needed <= advised < needed + 0.01
    assert build_instance("far", range(25), points, [(3, 7)], Radio.of(power_mw=2, comm_range_m=advised))


def crowd(nodes, demands=1):
    points = np.random.default_rng(0).uniform(0, 10, (nodes, 2))
    return build_instance("crowd", range(nodes), points, [(0, 1)] * demands)


@pytest.mark.parametrize(
    ("nodes", "demands", "message"),
    [
        (limits.MOST_NODES + 1, 1, "50,001 nodes, and the limit is 50,000"),
        (20_000, 1, "399,980,000 links, and the limit is 500,000; lower --comm-range"),
        (3, 100_001, "100,001 demands, and the limit is 100,000"),
    ],
)
def test_a_network_past_a_limit_is_refused(nodes, demands, message):
    with pytest.raises(InputError, match=message):
        crowd(nodes, demands)
