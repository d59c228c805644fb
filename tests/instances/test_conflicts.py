import math
import pickle
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suite.instances import ConflictGraph, InvalidSolution, Radio, build_instance
from suite.instances.set_verifier import valid_set

quickly = settings(max_examples=40, deadline=None, derandomize=True)


@st.composite
def networks(draw):
    """On a coarse lattice, so that nodes coincide and distances fall exactly on the ranges."""
    point = st.tuples(*[st.integers(0, 8).map(lambda k: 10.0 * k)] * draw(st.sampled_from([2, 3])))
    points = draw(st.lists(point, min_size=1, max_size=8))
    points = [points[0], *points]
    radio = Radio(
        interference_range_m=draw(st.sampled_from([5, 30, 50])), power_mw=draw(st.sampled_from([1, 4]))
    )
    return build_instance("lattice", range(len(points)), points, [(0, 1)], radio)


def conflict_by_definition(instance, first, second):
    (a, b), (c, d) = instance.links[first], instance.links[second]
    at, radius = instance.positions, instance.radio.jamming_radius
    return bool({a, b} & {c, d}) or math.dist(at[a], at[d]) <= radius or math.dist(at[c], at[b]) <= radius


@quickly
@given(networks())
def test_links_are_the_pairs_within_reach_in_order(instance):
    at, reach = instance.positions, 30 * instance.radio.power_mw ** (1 / 3)
    expected = [[a, b] for a, b in permutations(range(len(at)), 2) if math.dist(at[a], at[b]) <= reach]
    assert instance.links.tolist() == expected


@quickly
@given(networks())
def test_the_conflict_graph_is_that_of_the_definition(instance):
    links = range(len(instance.links))
    for link in links:
        expected = [
            other for other in links if other != link and conflict_by_definition(instance, link, other)
        ]
        assert sorted(instance.conflicts.neighbours(link)) == expected


@quickly
@given(networks())
def test_the_verifier_and_clash_agree_with_the_definition(instance):
    for pair in combinations(range(min(len(instance.links), 20)), 2):
        if conflict_by_definition(instance, *pair):
            assert set(instance.conflicts.clash(pair)) == set(pair)
            with pytest.raises(InvalidSolution, match="conflict"):
                valid_set(instance, pair)
        else:
            assert instance.conflicts.clash(pair) is None
            assert valid_set(instance, pair).tolist() == list(pair)


@quickly
@given(networks(), st.integers(0, 99))
def test_greedy_takes_the_heaviest_link_that_fits_and_ties_by_index(instance, seed):
    weights = np.random.default_rng(seed).integers(0, 3, len(instance.links))
    expected = []
    for link in sorted(range(len(weights)), key=lambda link: -weights[link]):
        if not any(conflict_by_definition(instance, link, other) for other in expected):
            expected.append(link)
    assert instance.conflicts.greedy(weights) == sorted(expected)


PATH = ConflictGraph.from_pairs(5, [(0, 1), (1, 2), (2, 3), (3, 4), (1, 0)])


def test_fill_keeps_the_given_links_even_if_they_conflict():
    assert PATH.fill([1], [9, 0, 9, 1, 2]) == [1, 4]
    assert PATH.fill([0, 1], np.zeros(5)) == [0, 1, 3]


def test_a_subgraph_is_numbered_by_place():
    assert sorted(PATH.subgraph([3, 0, 4, 2]).to_networkx().edges) == [(0, 2), (0, 3)]


def test_wrong_links_and_weights_are_errors_and_never_reach_a_kernel():
    for links in ([5], [-1], [0.5]):
        with pytest.raises(IndexError):
            PATH.fill(links, np.zeros(5))
    with pytest.raises(ValueError, match="each of 5 links"):
        PATH.greedy([1, 2])


def test_instances_and_their_copies_are_read_only():
    instance = build_instance("pair", "ab", [(0, 0), (10, 0)], [("a", "b")])
    for copy in (instance, pickle.loads(pickle.dumps(instance))):
        arrays = (copy.positions, copy.links, copy.capacities, copy.demands, copy.conflicts.indices)
        assert not any(array.flags.writeable for array in arrays)
