import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suite.instances import ConflictGraph
from suite.solvers.search import ordering
from suite.solvers.search.bitsets import decisions
from suite.solvers.search.diagram import Diagram
from suite.solvers.search.diagram_search import search_diagram

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 10**6)


def diagram_of(conflicts, effort=10**9):
    starts, following, _ = decisions(conflicts.indptr, conflicts.indices, effort)
    return Diagram(np.arange(len(conflicts), dtype=np.int32), starts, following)


def all_sets(diagram, node=0):
    if node == len(diagram):
        return [()]
    link = int(np.searchsorted(diagram.starts, node, "right")) - 1
    without, taken = (all_sets(diagram, after) for after in diagram.following[2 * node : 2 * node + 2])
    return without + [(link, *rest) for rest in taken]


def conflicts_of(graph):
    return ConflictGraph.from_pairs(len(graph), list(graph.edges))


@quick
@given(st.integers(1, 12), st.floats(0, 1), seeds)
def test_its_paths_are_the_sets_each_once(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed)
    expected = [(), *(tuple(sorted(links)) for links in nx.enumerate_all_cliques(nx.complement(graph)))]
    assert sorted(all_sets(diagram_of(conflicts_of(graph)))) == sorted(expected)


@quick
@given(st.integers(100, 600), st.integers(1, 200), seeds)
def test_it_is_exact_along_a_line_of_many_words(size, longest, seed):
    """Link `e` blocks all up to `ends[e]`, so the textbook recursion for intervals gives the answer."""
    rng = np.random.default_rng(seed)
    ends = np.minimum(np.arange(size) + rng.integers(longest, size=size), size - 1)
    weights, best = rng.integers(1, 100, size).astype(float), np.zeros(size + 1)
    for link in reversed(range(size)):
        best[link] = max(best[link + 1], weights[link] + best[ends[link] + 1])
    pairs = np.array([(a, b) for a in range(size) for b in range(a + 1, ends[a] + 1)], int).reshape(-1, 2)
    links = diagram_of(ConflictGraph.from_pairs(size, pairs)).heaviest(weights)
    assert weights[links].sum() == best[0]
    assert (links[1:] > ends[links[:-1]]).all()

    names = rng.permutation(size)
    found = search_diagram(ConflictGraph.from_pairs(size, names[pairs]), weights[np.argsort(names)], 10**9)
    assert found.weight_bound == best[0]


@quick
@given(seeds)
def test_heavy_sets_differ_and_are_heavy_enough(seed):
    graph, rng = nx.gnp_random_graph(30, 0.3, seed), np.random.default_rng(seed)
    diagram, weights = diagram_of(conflicts_of(graph)), rng.random(30)
    most = weights[diagram.heaviest(weights)].sum()
    found = diagram.heavy_sets(weights, 0.7 * most, 50, rng)
    assert len({links.tobytes() for links in found.rows()}) == len(found.rows()) > 1
    assert not any(graph.subgraph(links).edges for links in found.rows())
    assert found.sums(weights)[0] == pytest.approx(most)
    assert found.sums(weights).min() > 0.7 * most
    assert len(diagram.heavy_sets(weights, 2 * most, 50, rng).rows()) == 1


def test_with_too_little_effort_there_is_no_diagram_and_never_a_partial_one():
    conflicts = conflicts_of(nx.gnp_random_graph(40, 0.2, 0))
    starts, following, needed = decisions(conflicts.indptr, conflicts.indices, 10**9)
    for effort in 0, 1, needed // 2, needed - 1:
        assert not len(diagram_of(conflicts, effort).starts)
    enough = diagram_of(conflicts, 2 * needed)
    assert enough.starts.tolist() == starts.tolist()
    assert enough.following.tolist() == following.tolist()


@pytest.mark.parametrize("small_sample", [0, 10**9], ids=["many directions", "one"])
def test_the_order_runs_along_a_shuffled_strip(monkeypatch, small_sample):
    monkeypatch.setattr(ordering, "_SMALL_SAMPLE", small_sample)
    places = np.random.default_rng(0).random((400, 2)) * [20, 2]
    graph = nx.random_geometric_graph(400, 1, pos=dict(enumerate(places)))
    order = ordering.decision_order(conflicts_of(graph))
    assert sorted(order) == list(range(400))
    assert abs(np.corrcoef(places[order, 0], range(400))[0, 1]) > 0.98
