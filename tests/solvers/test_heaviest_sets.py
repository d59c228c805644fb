from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suite.instances import ConflictGraph
from suite.instances.arrays import packed
from suite.solvers.search.bitsets import clique_cover, maximal_cliques, word_rows
from suite.solvers.search.branch_and_cut import BranchAndCut
from suite.solvers.search.diagram_search import search_diagram
from suite.solvers.search.local import heavy_set
from suite.solvers.search.scip import heaviest_set_by_scip

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
by_cuts = BranchAndCut().heaviest_set  # one for all graphs, as in a run


def diagram_set(conflicts, weights, effort=10**9):
    found = search_diagram(conflicts, weights, effort)
    return found.links, found.weight_bound


def drawn(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed)
    return graph, ConflictGraph.from_pairs(size, list(graph.edges)), np.random.default_rng(seed)


def by_networkx(graph, weights):
    complement = nx.complement(graph)
    nx.set_node_attributes(complement, dict(enumerate(weights.tolist())), "weight")
    return nx.max_weight_clique(complement)[1]


graphs = st.builds(drawn, st.integers(1, 22), st.floats(0, 1), st.integers(0, 10**6))
wide_graphs = st.builds(drawn, st.integers(60, 140), st.floats(0.6, 0.9), st.integers(0, 10**6))


@pytest.mark.parametrize(
    "exact", [heaviest_set_by_scip, by_cuts, diagram_set], ids=["scip", "cuts", "diagram"]
)
@quick
@given(graphs, st.sampled_from([2, 5, 1000]), st.sampled_from([1, 1e-9, 1e9]))
def test_the_exact_searches_agree_with_networkx_at_any_scale(exact, problem, levels, scale):
    graph, conflicts, rng = problem
    weights = rng.integers(levels, size=len(graph))
    links, bound = exact(conflicts, weights * float(scale))
    assert not graph.subgraph(links).edges
    assert weights[links].sum() == by_networkx(graph, weights)
    assert bound / scale == pytest.approx(weights[links].sum())


@settings(quick, max_examples=8)
@given(wide_graphs)
def test_the_diagram_is_exact_on_graphs_of_several_words(problem):
    graph, conflicts, rng = problem
    weights = rng.integers(1, 50, size=len(graph))
    links, bound = diagram_set(conflicts, weights.astype(float))
    assert weights[links].sum() == bound == by_networkx(graph, weights)


@pytest.mark.parametrize("seed", range(4))
def test_branch_and_cut_needs_no_start_and_agrees_with_the_diagram_where_it_has_to_branch(seed, monkeypatch):
    monkeypatch.setattr("suite.solvers.search.branch_and_cut.add_start", lambda *given: None)
    graph, conflicts, rng = drawn(45, 0.1 + 0.1 * seed, seed)
    weights = rng.uniform(1, 1.5, len(graph))
    links, bound = by_cuts(conflicts, weights)
    assert not graph.subgraph(links).edges
    assert [weights[links].sum(), bound] == pytest.approx([diagram_set(conflicts, weights)[1]] * 2)


def test_a_search_that_is_cut_short_claims_no_bound_below_the_optimum():
    graph, conflicts, rng = drawn(60, 0.3, 1)
    weights = rng.integers(1, 50, size=len(graph))
    for links, bound in (
        heaviest_set_by_scip(conflicts, weights * 1.0, 0),
        diagram_set(conflicts, weights * 1.0, 7000),
    ):
        assert not graph.subgraph(links).edges
        assert bound > by_networkx(graph, weights)


@quick
@given(graphs)
def test_local_search_gives_a_set_between_greedy_and_the_optimum(problem):
    graph, conflicts, rng = problem
    weights = rng.integers(100, size=len(graph))
    links = heavy_set(conflicts, weights.astype(float), rng)
    assert not graph.subgraph(links).edges
    assert weights[conflicts.greedy(weights)].sum() <= weights[links].sum() <= by_networkx(graph, weights)


def test_local_search_trades_one_link_for_two():
    path = ConflictGraph.from_pairs(3, [(0, 1), (1, 2)])
    assert heavy_set(path, np.array([2.0, 3, 2]), np.random.default_rng(0)).tolist() == [0, 2]


def assert_maximal_clique(graph, links):
    assert all(graph.has_edge(*pair) for pair in combinations(links, 2))
    assert not set.intersection(*(set(graph[link]) for link in links))


@settings(quick, max_examples=20)
@given(graphs | wide_graphs)
def test_the_cover_has_every_conflict_within_a_maximal_clique(problem):
    graph, conflicts, _ = problem
    starts, members = clique_cover(conflicts.indptr, conflicts.indices)
    cliques = [links.tolist() for links in np.split(members, starts[1:])[:-1]]
    for links in cliques:
        assert_maximal_clique(graph, links)
    assert {frozenset(pair) for links in cliques for pair in combinations(links, 2)} == set(
        map(frozenset, graph.edges)
    )


@settings(quick, max_examples=20)
@given(graphs | wide_graphs)
def test_cliques_grow_to_maximal_ones(problem):
    graph, conflicts, _ = problem
    seeds = [np.array(links, np.int32) for links in [(0,), *list(graph.edges)[::50]]]
    starts, members = maximal_cliques(*word_rows(conflicts.indptr, conflicts.indices), *packed(seeds))
    for seed, links in zip(seeds, np.split(members, starts[1:-1]), strict=True):
        assert set(seed) <= set(links)
        assert_maximal_clique(graph, links.tolist())
