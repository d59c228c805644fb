import pickle
from itertools import combinations

import numpy as np
import pytest
from general_model import mixed_network

from suite.instances import (
    Demand,
    Edge,
    InputError,
    InvalidSolution,
    Radio,
    Solution,
    build_instance,
    limits,
    verify,
)
from suite.instances.files.solution_files import solution_document, solution_from_document
from suite.instances.ragged import Ragged
from suite.instances.set_verifier import valid_set

MIXTURES = [(seed, rule, 1 + seed % 3) for rule in ("protocol", "hops", "sinr") for seed in range(12)]
mixtures = pytest.mark.parametrize(("seed", "rule", "channels"), MIXTURES)


def is_set(network, links):
    """By the model's definitions. Each link has to get at least the rate that it stands for."""
    instance = network.instance
    links = [link for link in links if not instance.wired[link]]
    named = [(*instance.links[link].tolist(), int(instance.channels[link])) for link in links]
    rates = network.rates(named) if len(set(named)) == len(named) else None
    return rates is not None and bool((np.array(rates) >= instance.capacities[links] - 1e-5).all())


def is_valid(instance, links):
    try:
        valid_set(instance, links)
    except InvalidSolution:
        return False
    return True


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "as bits"])
@mixtures
def test_greedy_clash_and_the_verifier_follow_the_definitions(seed, rule, channels, listed, monkeypatch):
    if not listed:
        monkeypatch.setattr(limits, "MOST_CONFLICTS", 3)
    network, rng = mixed_network(seed, rule, channels, nodes=10), np.random.default_rng(seed)
    instance, conflicts = network.instance, pickle.loads(pickle.dumps(network.instance.conflicts))
    assert conflicts.listed == listed
    for _ in range(3):
        weights, expected = rng.random(len(conflicts)), []
        for link in np.argsort(-weights).tolist():
            fits = is_set(network, [*expected, link])
            assert is_valid(instance, [*expected, link]) == fits
            assert (conflicts.clash([*expected, link]) is None) == fits
            if fits:
                expected.append(link)
        assert conflicts.greedy(weights) == sorted(expected)


@mixtures
def test_links_of_one_channel_are_neighbours_just_if_they_are_no_set(seed, rule, channels):
    network = mixed_network(seed, rule, channels, nodes=6)
    instance = network.instance
    for one, other in combinations(range(len(instance.links)), 2):
        clashing = instance.channels[one] == instance.channels[other] and not is_set(network, [one, other])
        assert (other in instance.conflicts.neighbours(one)) == clashing
        assert (one in instance.conflicts.neighbours(other)) == clashing


@pytest.mark.parametrize("seed", range(6))
def test_conflicts_held_as_bits_are_those_of_the_list(seed, monkeypatch):
    listed = mixed_network(seed, nodes=30).instance.conflicts
    monkeypatch.setattr(limits, "MOST_CONFLICTS", 200)
    bits = mixed_network(seed, nodes=30).instance.conflicts
    assert bits.degrees().tolist() == listed.degrees().tolist()
    assert all(bits.neighbours(link).tolist() == sorted(listed.neighbours(link)) for link in range(len(bits)))
    part = np.random.default_rng(seed).permutation(len(bits))[:20]
    assert (bits.subgraph(part).to_scipy() != listed.subgraph(part).to_scipy()).nnz == 0

    clique = bits.maximal_cliques(Ragged.of([np.array([listed.degrees().argmax()], np.int32)])).members
    rivals_inside = listed.to_scipy()[:, clique].sum(axis=1)
    assert (rivals_inside[clique] == len(clique) - 1).all()
    assert rivals_inside.max() < len(clique)
    with pytest.raises(InputError, match=r"limit of 200 pairs.*--comm-range"):
        bits.to_scipy()


def line(count, demands, links=None, spacing=25, conflicts=(), **radio):
    points = [(spacing * k, 0) for k in range(count)]
    return build_instance("line", range(count), points, demands, Radio(**radio), links, conflicts=conflicts)


FAR_APART = [(0, 1, 10.0), (4, 5, 10.0)]
BOTH = [(0, 1), (4, 5)]


@pytest.mark.parametrize(
    ("instance", "reason"),
    [
        (line(6, BOTH, FAR_APART, conflicts=[((0, 1), (4, 5))]), "conflict"),
        (line(6, [(1, 0), (3, 4)], [(1, 0, 9.0), (3, 4, 9.0)], acks=True), "conflict"),
        (line(9, [(0, 1), (5, 8)], [(0, 1, 9.0), (5, 8, 9.0)]), "conflict"),
        (line(6, BOTH, [*FAR_APART, (1, 4, 0.0)], interference="hops"), "conflict"),
        (
            line(3, [(0, 2)], [Edge(0, 1, 9, channel=0), Edge(1, 2, 9, channel=1)], channels=2),
            "Node 1 has 1 r",
        ),
        (line(6, BOTH, FAR_APART, interference="sinr", rates=[(11, 10)]), r"0 -> 1\) has an SINR of 10\.2"),
    ],
    ids=["listed", "acks", "boost", "hops", "radios", "sinr"],
)
def test_the_verifier_names_the_rule_that_a_set_breaks(instance, reason):
    with pytest.raises(InvalidSolution, match=reason):
        valid_set(instance, [0, 1])


def test_a_demand_has_to_get_its_weight_times_the_objective():
    instance = line(6, [Demand(0, 1, 4.0), Demand(4, 5, 0.5)], FAR_APART)
    solution = Solution(2.5, [[0, 1]], [1.0], [[10.0, 0], [0, 1.25]])
    assert verify(instance, solution) == 2.5
    with pytest.raises(InvalidSolution, match=r"flows deliver 2\.$"):
        verify(instance, Solution(2.5, [[0, 1]], [1.0], [[10.0, 0], [0, 1.0]]))


def test_a_heavy_demand_buys_a_light_one_no_tolerance():
    instance = line(6, [Demand(0, 1, 1e9), Demand(4, 5, 1.0)], FAR_APART)
    with pytest.raises(InvalidSolution, match="most of it on 4 -> 5"):
        verify(instance, Solution(1e-8, [[0]], [1.0], [[10.0, 0], [0, 1e-8]]))


def test_flow_between_the_sources_of_a_demand_is_no_throughput():
    instance = line(3, [Demand((0, 1), 2)], [(0, 1, 10.0), (1, 2, 10.0)])
    assert verify(instance, Solution(10, [[1]], [1.0], [[0, 10.0]])) == 10
    with pytest.raises(InvalidSolution, match="flows deliver 0"):
        verify(instance, Solution(10, [[0]], [1.0], [[10.0, 0]]))


def test_a_cable_is_always_on_and_adds_to_the_radio_link_beside_it():
    instance = line(2, [(0, 1)], [Edge(0, 1, 7.0, wired=True), (0, 1, 10.0)])
    assert verify(instance, Solution(12, [[1]], [0.5], [[12.0, 0]])) == 12
    with pytest.raises(InvalidSolution, match="more than the schedule gives"):
        verify(instance, Solution(12.1, [[0, 1], [0]], [0.5, 0.5], [[7.1, 5.0]]))
    document = solution_document(instance, Solution(12, [[0, 1]], [0.5], [[7.0, 5.0]]))
    assert document["schedule"][0]["links"] == [[0, 1]]
    assert document["flows"][0]["links"] == [[0, 1, 12.0]]
    assert solution_from_document(document, instance).flows.tolist() == [[7, 5]]


def test_a_rate_table_gives_the_highest_rate_that_is_met():
    # The SNR is 10 dB at 30 m, just 19 dB at 15 m, and 10 dB again on the boosted link of 45 m.
    points, table = [(0, 0), (30, 0), (45, 0)], [(19, 24), (10, 6), (19.1, 54), (12, 1)]
    instance = build_instance("x", range(3), points, [(0, 2)], Radio(rates=table), [(0, 1), (0, 2), (1, 2)])
    assert instance.capacities.tolist() == [6, 6, 24]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"demands": [Demand((0, 1), (1, 2))]}, "from a node to itself"),
        ({"demands": [Demand((), 1)]}, "empty list"),
        ({"demands": [Demand(0, 1, 0)]}, "has the weight 0"),
        ({"links": [Edge(0, 1, wired=True)]}, "wired, and needs a capacity"),
        ({"links": [Edge(0, 1, channel=6)]}, r"channel 6, but the radio's channels are \[0\]"),
        ({"links": [Edge(0, 1), Edge(0, 1, channel=1)], "channels": 2}, "listed twice"),
        ({"conflicts": [((0, 1), (0, 2))]}, "0 -> 2, which is not a radio link"),
        ({"interference": "sinr"}, "needs thresholds"),
        ({"interference": "hop"}, "Did you mean 'hops'"),
        ({"rates": [(30, 54)]}, "meet a threshold"),
        ({"channels": 2.5}, "whole number"),
    ],
)
def test_a_bad_general_network_gets_a_message_that_names_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        line(3, **{"demands": [(0, 1)]} | change)


def test_positions_are_needed_only_where_a_distance_counts():
    hops = Radio(interference="hops")
    assert len(build_instance("x", "ab", None, [("a", "b")], hops, [("a", "b", 5.0)]).links) == 1
    for radio, capacity in (hops, None), (Radio(), 5.0):
        with pytest.raises(InputError, match="'a' has no position"):
            build_instance("x", "ab", None, [("a", "b")], radio, [("a", "b", capacity)])


def test_each_feature_changes_the_content_hash():
    plain = {"demands": [(0, 2)], "links": [(0, 1, 5.0), (1, 2, 5.0)]}
    changes = [
        {},
        {"demands": [Demand(0, 2, 2.0)]},
        {"demands": [Demand((0, 1), 2)]},
        {"links": [(0, 1, 5.0), Edge(1, 2, 5.0, wired=True)]},
        {"conflicts": [((0, 1), (1, 2))]},
        *({"acks": True}, {"interference": "hops"}, {"channels": 2}, {"radios": 2}, {"rates": [(1, 1)]}),
    ]
    assert len({line(3, **plain | change).content_hash for change in changes}) == len(changes)
