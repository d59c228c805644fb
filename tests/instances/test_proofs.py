"""The check of an upper bound, against enumeration and with proofs that were tampered with."""

import json
import math
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from general_model import mixed_network
from typer.testing import CliRunner

import suite
from suite.cli import app
from suite.instances import (
    Cliques,
    InputError,
    InputWarning,
    InvalidSolution,
    Recipe,
    Region,
    Solution,
    build_instance,
    generate,
    read_solution,
    verify_bound,
    write_instance,
    write_solution,
)
from suite.instances.proofs import sweep
from suite.instances.proofs.clashes import Clashes
from suite.instances.proofs.cliques import most_at_once
from suite.instances.ragged import Ragged
from suite.instances.set_verifier import valid_set
from suite.solvers import Engine, Proposal, Routes, best_solution, heaviest_set
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.toolkit.channels import Channels

RULES = [("protocol", 1), ("hops", 1), ("sinr", 1), ("protocol", 2), ("hops", 3), ("sinr", 2)]


def claim(instance, bound, prices, *parts):
    flows = np.zeros((len(instance.demands), len(instance.links)))
    return Solution(0.0, [], np.zeros(0), flows, bound, duals=prices, parts=parts)


def small_network(seed, rule, channels):
    return mixed_network(seed, rule, channels, nodes=8 if channels == 1 else 5)


def enumerated_bound(network, prices):
    """What prices for each pair of nodes prove, from the plain description of the network."""
    heaviest = max(
        sum(prices.get(link[:2], 0) * rate for link, rate in zip(links, rates, strict=True))
        for links, rates in network.sets()
    )
    cables = sum(prices[edge[:2]] * edge.capacity for edge in network.edges if edge.wired)
    graph = nx.DiGraph([(*pair, {"weight": price}) for pair, price in prices.items()])
    total = 0.0
    for sources, targets, weight in network.demands:
        distances = nx.multi_source_dijkstra_path_length(graph, set(sources))
        total += weight * min(distances.get(target, math.inf) for target in targets)
    return (heaviest + cables) / total


@pytest.mark.parametrize(("rule", "channels"), RULES)
@pytest.mark.parametrize("seed", range(5))
def test_any_prices_prove_just_what_enumeration_says(seed, rule, channels):
    network, rng = small_network(seed, rule, channels), np.random.default_rng(seed)
    instance = network.instance
    prices = (rng.random(len(instance.links)) * 10.0 ** rng.integers(-9, 9))[instance.pairs]
    bound = enumerated_bound(network, {instance.ends(link): price for link, price in enumerate(prices)})
    assert verify_bound(instance, claim(instance, bound, prices)).proven
    with pytest.raises(InvalidSolution, match="does not support"):
        verify_bound(instance, claim(instance, bound * (1 - 1e-5), prices))
    hurried = verify_bound(instance, claim(instance, bound, prices), time_limit=0)
    assert bound * (1 - 1e-9) <= hurried.confirmed < math.inf


@pytest.mark.parametrize(("rule", "channels"), RULES)
def test_every_bound_of_clique_cg_is_confirmed_from_its_file(rule, channels, tmp_path):
    network, found = small_network(10, rule, channels), []
    instance = network.instance
    best = best_solution(instance, gap=1e-6, time_limit=600, on_progress=found.append)
    for solution in {solution.upper_bound: solution for solution in found}.values():
        write_solution(tmp_path / "s.json", instance, solution)
        assert verify_bound(instance, read_solution(tmp_path / "s.json", instance)).proven
    with pytest.raises(InvalidSolution):
        verify_bound(instance, replace(best, upper_bound=network.optimum * (1 - 1e-5)))


@pytest.mark.parametrize("rule", ["protocol", "hops", "sinr"])
@pytest.mark.parametrize("seed", range(4))
def test_a_clique_is_accepted_just_if_no_two_of_its_links_make_a_set(seed, rule):
    instance, rng = mixed_network(seed, rule).instance, np.random.default_rng(seed)
    clashes, radio_links = Clashes(instance), np.flatnonzero(~instance.wired).astype(np.int32)

    def refused(check, *arguments):
        try:
            check(*arguments)
        except InvalidSolution:
            return True
        return False

    for size in rng.integers(2, 5, 40):
        links = rng.choice(radio_links, size, replace=False)
        is_clique = all(refused(valid_set, instance, pair) for pair in combinations(links, 2))
        assert refused(most_at_once, clashes, links, 1) != is_clique


@pytest.mark.parametrize("settings", [{}, {"interference": "sinr", "rates": ((5, 6), (14, 24))}])
def test_hundreds_of_links_are_searched_exactly_in_any_order(settings, monkeypatch):
    instance, rng = generate(Recipe("random", 30, **settings), 3), np.random.default_rng(0)
    prices = (1 + rng.random(len(instance.links)))[instance.pairs]
    weights, links = prices * instance.capacities, np.arange(len(prices), dtype=np.int32)
    heaviest = heaviest_set(instance.conflicts, weights)[1]
    bound = Routes(instance).bound(prices, heaviest)
    for parts in [(), (Region(links, weights, heaviest, rng.permutation(links)),)]:
        assert verify_bound(instance, claim(instance, bound, prices, *parts)).proven
        with pytest.raises(InvalidSolution, match="does not support"):
            verify_bound(instance, claim(instance, bound * 0.9999, prices, *parts))
    monkeypatch.setattr(sweep, "_MOST_WAITING_BYTES", 0)
    assert verify_bound(instance, claim(instance, bound, prices)).proven


def test_the_mean_of_many_rounds_of_cliques_is_confirmed_with_no_search():
    instance = generate(Recipe("random", 400, 20, channels=2, radios=2), 0)
    channels = Channels(instance)
    relaxation, means = Relaxation(channels, np.random.default_rng(0)), []
    for _ in range(60):
        relaxation.improve()
        if len(relaxation.proof.parts) > 1:
            means.append(relaxation.proof)
    for proof in means[0], means[-1]:
        solution = claim(
            instance, proof.bound, proof.duals[channels.original], *channels.for_instance(proof.parts)
        )
        assert verify_bound(instance, solution, time_limit=0).proven


def test_the_bound_of_exact_pricing_comes_with_its_prices():
    instance = small_network(0, "protocol", 1).instance
    engine = Engine(instance)
    for _ in range(10):
        links, weight = heaviest_set(instance.conflicts, engine.state.weights)
        engine.step(Proposal(links, weight))
    assert verify_bound(instance, engine.solution()).proven


@pytest.fixture(scope="module")
def chain():
    """Six links of 10 Mbit/s in a row, of which every third can be on: the optimum is 10 / 3."""
    edges = [(k, k + 1, 10.0) for k in range(6)]
    radio = suite.instances.Radio(interference_range_m=30)
    return build_instance("chain", range(7), [(25 * k, 0) for k in range(7)], [(0, 6)], radio, edges)


def test_overlapping_regions_add_up_and_what_they_leave_is_searched(chain):
    def region(links, weights, bound):
        return Region(np.array(links, np.int32), np.array(weights, float), bound)

    prices, halves = np.ones(6), [region([0, 1, 2, 3], [10, 5, 5, 5], 15), region([1, 2, 3], [5, 5, 5], 5)]
    assert verify_bound(chain, claim(chain, 5, prices, *halves)).confirmed == pytest.approx(30 / 6)
    # The parts fall short of this bound, but the prices prove it.
    assert verify_bound(chain, claim(chain, 10 / 3, prices, *halves)).proven
    with pytest.raises(InvalidSolution, match=r"its parts add up to a bound of 5\."):
        verify_bound(chain, claim(chain, 3, prices, *halves, region([4, 5], [10, 10], 10)), time_limit=0)
    with pytest.raises(InvalidSolution, match="more than 14, but one weighs 15"):
        verify_bound(chain, claim(chain, 5, prices, replace(halves[0], bound=14)))


@pytest.mark.parametrize("scale", [5e-324, 1e308])
def test_no_scale_of_the_prices_buys_a_lower_bound(chain, scale):
    assert verify_bound(chain, claim(chain, 10 / 3, np.full(6, scale))).proven
    with pytest.raises(InvalidSolution, match="does not support"):
        verify_bound(chain, claim(chain, 3.33, np.full(6, scale)))


def test_a_part_with_a_link_out_of_range_is_refused(chain):
    cliques = Cliques(Ragged.of([np.array([0, -1], np.int32)]), np.ones(1))
    with pytest.raises(InvalidSolution, match="does not have"):
        verify_bound(chain, claim(chain, 10, np.ones(6), cliques))
    with pytest.raises(InputError, match="time limit"):
        verify_bound(chain, claim(chain, 10, np.ones(6)), time_limit=math.nan)


@pytest.fixture
def verified(chain, tmp_path):
    """Runs `suite verify` on a hand-written solution of the chain, with some keys replaced."""
    write_instance(tmp_path / "i.json", chain)

    def run(*options, proof=None, **keys):
        document = {
            "format": 2,
            "objective": 3,
            "upper_bound": 10 / 3,
            "schedule": [{"share": 0.3, "links": [[k, k + 1], [k + 3, k + 4]]} for k in range(3)],
            "flows": [{"source": 0, "target": 6, "links": [[k, k + 1, 3] for k in range(6)]}],
            "proof": {
                "prices": [[1, 2, 1], [2, 3, 1], [3, 4, 1]],
                "links": [[1, 2], [2, 3], [3, 4], [4, 5]],
                "parts": [{"clique": [0, 1, 1], "weight": 10}],
            },
        }
        document["proof"] = None if proof == "none" else document["proof"] | (proof or {})
        (tmp_path / "s.json").write_text(json.dumps(document | keys))
        return CliRunner().invoke(
            app, ["verify", str(tmp_path / "i.json"), str(tmp_path / "s.json"), *options]
        )

    return run


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "3.33333333 is proven"),
        ({"upper_bound": 4}, "4 is proven"),
        ({"upper_bound": None}, "claims no upper bound"),
        ({"proof": "none"}, "was not checked"),
        ({"proof": "none", "format": 1}, "was not checked"),
        ({"proof": {"parts": []}}, "is proven"),
        ({"proof": {"parts": [{"region": [0, 1, 1], "weights": [10] * 3, "bound": 10}]}}, "is proven"),
    ],
)
def test_the_command_says_what_became_of_the_bound(verified, keys, said):
    result = verified(**keys)
    assert result.exit_code == 0
    assert said in result.output


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"upper_bound": 3.3}, "does not support the upper bound of 3.3"),
        ({"upper_bound": math.nan}, "nan"),
        ({"proof": {"prices": []}}, "prove no bound"),
        ({"proof": {"prices": [[1, 2, 1], [2, 3, 1]]}}, "does not support"),
        ({"proof": {"prices": [[1, 2, 1], [2, 3, -1]]}}, "not negative"),
        ({"proof": {"prices": [[1, 2, math.nan]]}}, "finite"),
        ({"proof": {"prices": [[1, 2, math.inf]]}}, "finite"),
        ({"proof": {"prices": [[1, 2, 1], [1, 2, 2]]}}, "repeated"),
        ({"proof": {"prices": [[1, 5, 1]]}}, "not a link"),
        ({"proof": {"links": [[1, 2], [2, 3], [3, 9]]}}, "not a radio link"),
        ({"proof": {"parts": [{"clique": [0, 1, 1, 1], "weight": 10}]}}, "1 -> 2 and 4 -> 5, which do not"),
        ({"proof": {"parts": [{"clique": [0, 0, 1], "weight": 10}]}}, "repeated"),
        ({"proof": {"parts": [{"clique": [0, 4], "weight": 10}]}}, "row"),
        ({"proof": {"parts": [{"clique": [-1], "weight": 10}]}}, "row"),
        ({"proof": {"parts": [{"clique": [3], "weight": -10}]}}, "not negative"),
        ({"proof": {"parts": [{"clique": [0], "weight": math.nan}]}}, "finite"),
        ({"proof": {"parts": [{"region": [0, 1], "weights": [10], "bound": 10}]}}, "1 weights where 2"),
        ({"proof": {"parts": [{"region": [0, 3], "weights": [10, 10], "bound": 10}]}}, "one weighs 20"),
        ({"proof": {"parts": [{"region": [0], "weights": [10], "bound": math.nan}]}}, "finite"),
    ],
)
def test_a_proof_that_was_tampered_with_exits_with_1(verified, keys, said):
    result = verified(**keys)
    assert result.exit_code == 1
    assert said in result.output


def test_without_time_for_a_search_the_bound_that_was_confirmed_is_named(verified, tmp_path):
    # The ring of five links, of which two can be on, is one that cliques overrate.
    nodes, radio = range(5), suite.instances.Radio(interference="hops", interference_hops=0)
    pairs = [(k, (k + 1) % 5) for k in nodes]
    ring = build_instance("ring", nodes, [(k, 0) for k in nodes], pairs, radio, [(*p, 10.0) for p in pairs])
    solution = claim(ring, 4, np.ones(5))
    assert verify_bound(ring, solution).proven
    hurried = verify_bound(ring, solution, time_limit=0)
    assert not hurried.proven
    assert "was not confirmed" in str(hurried)
    assert "did confirm a bound of 6." in str(hurried)

    assert "is proven" in verified("--time-limit", "0").output  # Cliques need no search.
    verified(proof="none")
    with pytest.warns(InputWarning, match="not checked"):
        assert suite.verify_files(tmp_path / "i.json", tmp_path / "s.json") == 3
