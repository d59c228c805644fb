import json
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from general_model import Network, mixed_network

from suite.instances import Demand, Edge, Radio, Recipe, SparseFlows, build_instance, generate, limits, verify
from suite.instances.files.solution_files import solution_document, solution_from_document
from suite.solvers import (
    Engine,
    Routes,
    best_solution,
    heaviest_set,
    heaviest_set_by_scip,
    heavy_set,
    iterate,
)
from suite.solvers.plugins import registry
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.pricers.mwis import Mwis

ONE_CHANNEL = [(seed, None, 1, 8) for seed in range(24)] + [(seed, "sinr", 1, 7) for seed in range(8)]
SEVERAL = [(seed, rule, 2 + seed % 2, 5) for rule in ("protocol", "hops", "sinr") for seed in range(4)]
NETWORKS = {"-".join(map(str, mixture)): mixed_network(*mixture) for mixture in ONE_CHANNEL + SEVERAL}
networks = pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)


def exact_column_generation(instance):
    for step in islice(iterate(Mwis(), instance), 500):
        verify(instance, step.solution)
        if step.solution.gap is not None and step.solution.gap < 1e-7:
            break
    return step.solution


@networks
def test_clique_cg_encloses_and_reaches_the_enumerated_optimum(network):
    instance, seen = network.instance, []
    best = best_solution(instance, gap=1e-6, time_limit=600, on_progress=seen.append)
    for solution in seen:
        assert verify(instance, solution) <= network.optimum * (1 + 1e-7) <= solution.upper_bound * (1 + 1e-6)
        assert not any(instance.wired[links].any() for links in solution.sets)
    assert best.gap <= 1e-6

    stored = solution_from_document(json.loads(json.dumps(solution_document(instance, best))), instance)
    assert verify(instance, stored) == pytest.approx(network.optimum, rel=2e-6)
    heaviest = heaviest_set_by_scip(instance.conflicts, stored.duals * instance.capacities)[1]
    assert Routes(instance).bound(stored.duals, heaviest) <= best.upper_bound * (1 + 1e-6)


@networks
def test_the_engine_with_exact_pricing_proves_the_enumerated_optimum(network):
    solution = exact_column_generation(network.instance)
    assert (solution.objective, solution.upper_bound) == pytest.approx([network.optimum] * 2, rel=1e-6)


@networks
def test_the_searches_agree_with_enumeration(network):
    instance, rng = network.instance, np.random.default_rng(0)
    prices = rng.random(instance.pairs[-1] + 1)[instance.pairs]
    weights, by_ends = (
        prices * instance.capacities,
        dict(zip(map(tuple, instance.links.tolist()), prices, strict=True)),
    )
    heaviest = weights[instance.wired].sum() + max(
        sum(by_ends[link[:2]] * rate for link, rate in zip(*found, strict=True)) for found in network.sets()
    )
    for search in heaviest_set, heaviest_set_by_scip:
        links, bound = search(instance.conflicts, weights)
        assert instance.conflicts.clash(links) is None
        assert (weights[links].sum(), bound) == pytest.approx([heaviest] * 2, rel=1e-6)
    links = heavy_set(instance.conflicts, weights, rng)
    assert instance.conflicts.clash(links) is None
    assert weights[links].sum() >= 0.9 * heaviest


@pytest.mark.parametrize("name", [name for name, builtin in BUILTINS.items() if builtin.track == "pricing"])
def test_every_pricer_gains_under_every_rule(name):
    pricer = registry.find(name).load()()
    pricer.load()
    gains = []
    for seed, (rule, channels) in enumerate(
        [("protocol", 1), ("hops", 1), ("sinr", 1), ("hops", 3), ("sinr", 2)]
    ):
        instance = mixed_network(seed, rule, channels, nodes=14).instance
        objectives = [verify(instance, step.solution) for step in islice(iterate(pricer, instance), 12)]
        gains.append(objectives[-1] / objectives[0])
    assert min(gains) >= 1 - 1e-6
    assert np.mean(gains) > 1.02


@pytest.mark.parametrize("seed", range(16))
def test_clique_cg_converges_with_rates_over_eight_orders_of_magnitude(seed):
    rng, base = np.random.default_rng(seed), generate(Recipe("random", 15 + 2 * seed), seed)
    rates = 10 ** rng.uniform(-4, 4, len(base.links))
    if seed % 2:  # mostly usual rates, and a few that are nearly dead
        rates = np.where(rng.random(len(rates)) < 0.15, rates / 1e4, rng.uniform(54, 866, len(rates)))
    edges = [Edge(*base.ends(link), rate) for link, rate in enumerate(rates.tolist())]
    instance = build_instance("uneven", base.nodes, base.positions, base.listed_demands(), links=edges)
    best = best_solution(instance, gap=1e-5, time_limit=600)
    assert best.gap <= 1e-5
    assert best.objective == pytest.approx(exact_column_generation(instance).objective, rel=2e-5)


def like(base, demands=None, **radio):
    return build_instance(
        "like", base.nodes, base.positions, demands or base.listed_demands(), Radio(**radio)
    )


@pytest.mark.parametrize("rule", [{}, {"interference": "sinr", "rates": [(5, 41)]}], ids=["protocol", "sinr"])
def test_as_many_radios_as_channels_multiply_the_optimum_by_the_channels(rule):
    base = generate(Recipe("random", 25), 3)
    one, three = (best_solution(like(base, channels=n, radios=n, **rule), 1e-4, 600) for n in (1, 3))
    assert three.objective == pytest.approx(3 * one.objective, rel=2e-4)
    assert three.gap <= 1e-4


@pytest.mark.parametrize("seed", range(2))
def test_one_radio_with_ample_channels_gives_the_optimum_over_matchings(seed):
    points = mixed_network(seed, nodes=7).points
    demands = [Demand((0,), (6,)), Demand((5,), (1,), 2.0), Demand((2,), (3,))]
    matchings = Network(points, {"interference": "hops", "interference_hops": 0}, [], demands, [], {})
    best = best_solution(build_instance("tsch", range(7), points, demands, Radio(channels=4)), 1e-6, 600)
    assert (best.objective, best.upper_bound) == pytest.approx([matchings.optimum] * 2, rel=2e-6)


@pytest.mark.parametrize("inward", [True, False])
def test_shared_trees_give_each_demand_its_shortest_path(inward):
    base, rng = generate(Recipe("random", 60), 0), np.random.default_rng(0)
    gateways = base.nodes[:3]
    pairs = [(node, gateways) if inward else (gateways, node) for node in base.nodes[3:]]
    instance = like(base, [(base.nodes[5], base.nodes[9]), *pairs, (gateways[:2], base.nodes[10:14])])
    assert len(instance.commodities.roots) == 3
    lengths = rng.random(len(instance.links))
    graph = nx.DiGraph(
        (*ends, {"weight": y}) for ends, y in zip(instance.links.tolist(), lengths, strict=True)
    )
    distances, paths = Routes(instance).shortest(lengths)
    for demand, path in enumerate(paths):
        sources, targets = instance.sources(demand).tolist(), instance.targets(demand).tolist()
        expected = min(nx.multi_source_dijkstra_path_length(graph, sources)[target] for target in targets)
        assert distances[demand] == pytest.approx(expected) == lengths[path].sum()
        tails, heads = instance.links[path].T.tolist()
        assert (tails[0] in sources, tails[1:] == heads[:-1], heads[-1] in targets) == (True, True, True)


def test_many_demands_have_sparse_flows_that_read_like_the_array():
    base, rng = generate(Recipe("random", 520), 0), np.random.default_rng(0)
    instance = like(base, [Demand(node, base.nodes[:4], rng.lognormal()) for node in base.nodes[4:]])
    engine = Engine(instance)
    for solution in engine.solution(), best_solution(instance, gap=0.1, time_limit=600):
        flows, dense = solution.flows, np.asarray(solution.flows)
        assert isinstance(flows, SparseFlows)
        assert verify(instance, solution) == pytest.approx(solution.objective)
        assert flows.shape == dense.shape == (516, len(instance.links))
        np.testing.assert_allclose(flows.sum(axis=0), dense.sum(axis=0), atol=1e-9)
        np.testing.assert_array_equal(flows[7], dense[7])
        assert (flows[3, dense[3].argmax()], flows.max()) == (dense[3].max(), dense.max())
        np.testing.assert_array_equal((2 * flows > 0).any(axis=0), dense.any(axis=0))
    assert Routes(instance).total_distance(engine.state.duals) == pytest.approx(1)


def test_a_network_too_dense_to_list_its_conflicts_is_solved(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CONFLICTS", 20_000)
    points = np.random.default_rng(0).uniform(0, 12, (30, 2))
    instance = build_instance("room", range(30), points, [(node, 0) for node in range(1, 30)])
    assert not instance.conflicts.listed
    # One link is on at a time, so each demand takes its path of least airtime.
    graph = nx.DiGraph(
        (*ends, {"weight": 1 / c})
        for ends, c in zip(instance.links.tolist(), instance.capacities, strict=True)
    )
    optimum = 1 / sum(nx.shortest_path_length(graph, target=0, weight="weight").values())
    for solution in best_solution(instance, 1e-6, 600), exact_column_generation(instance):
        assert (solution.objective, solution.upper_bound) == pytest.approx([optimum] * 2, rel=2e-6)


@pytest.mark.parametrize("seed", range(3))
def test_holding_the_conflicts_as_bits_changes_no_answer(seed, monkeypatch):
    listed = generate(Recipe("random", 40), seed)
    weights = np.random.default_rng(seed).random(len(listed.links))
    weights[::2] = 0
    heaviest, best = heaviest_set(listed.conflicts, weights)[1], best_solution(listed, 1e-6, 600)
    monkeypatch.setattr(limits, "MOST_CONFLICTS", len(listed.conflicts.indices) // 2 - 1)
    dense = like(listed)
    assert not dense.conflicts.listed
    assert heaviest_set(dense.conflicts, weights)[1] == pytest.approx(heaviest)
    found = best_solution(dense, 0.02, 600)
    assert best.objective / 1.02 <= found.objective <= best.upper_bound * (1 + 1e-9)
    assert best.objective <= found.upper_bound * (1 + 1e-9)
