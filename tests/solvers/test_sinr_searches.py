from functools import cache

import numpy as np
import pytest
from general_model import mixed_network
from numba import njit

from suite.instances import Radio, Recipe, build_instance, generate
from suite.solvers import Routes, heavy_set
from suite.solvers.clique_cg.focus import Focus
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Timetable
from suite.solvers.search import branching
from suite.solvers.search.branching import search_by_branching
from suite.solvers.search.masks import exceeding, lowest
from suite.solvers.toolkit.channels import Channels

AMPLE = 10**12


@cache
def weighted_network(seed):
    """More links than one word holds, uneven weights, and the heaviest set's weight by enumeration."""
    base, rates = generate(Recipe("random", 19 - 3 * (seed % 2)), seed), ((5, 41), (12, 80))[: 1 + seed % 2]
    radio = Radio(interference="sinr", rates=rates)
    instance = build_instance("sinr", base.nodes, base.positions, base.listed_demands(), radio)
    senders, receivers = instance.positions[instance.links.T]
    distances = np.linalg.norm(senders[:, None] - receivers, axis=2)
    heard, ends = 10 * (30 / np.maximum(distances, 1)) ** 3, instance.links
    rooms = heard.diagonal() / instance.thresholds - 1
    heard[(ends[:, None, :, None] == ends[:, None]).any(axis=(2, 3))] = np.inf
    np.fill_diagonal(heard, 0)
    weights = distances.diagonal() * np.random.default_rng(seed).uniform(0.5, 1, len(ends)) ** (1 + seed)

    def heaviest(chosen, rest, left):
        rest = rest[(left[rest] >= 0) & (heard[rest][:, chosen] <= left[chosen]).all(axis=1)]
        options = (
            weights[link] + heaviest([*chosen, link], rest[k + 1 :], left - heard[link])
            for k, link in enumerate(rest)
        )
        return max(options, default=0)

    return instance, weights, heaviest([], np.arange(len(ends)), rooms)


@pytest.mark.parametrize("tolerance", [0, 0.1])
@pytest.mark.parametrize("seed", range(4))
def test_branching_bounds_the_enumerated_heaviest_set(seed, tolerance, monkeypatch):
    monkeypatch.setattr(branching, "heavy_set", lambda *_: [])  # The search has to find the set, too,
    monkeypatch.setattr(branching, "_STEPS_PER_CALL", 500)  # and is often interrupted.
    instance, weights, heaviest = weighted_network(seed)
    found = search_by_branching(instance.conflicts, weights, tolerance, AMPLE)
    assert len(weights) > 64
    assert instance.conflicts.clash(found.links) is None
    assert found.weight_bound == pytest.approx(weights[found.links].sum() * (1 + tolerance))
    assert found.weight_bound >= heaviest * (1 - 1e-12)


@pytest.mark.parametrize("limits", [(1, np.inf), (AMPLE, 0)], ids=["effort", "deadline"])
def test_a_search_that_is_cut_short_proves_nothing(limits):
    instance, weights, _ = weighted_network(0)
    assert search_by_branching(instance.conflicts, weights, 0, *limits).weight_bound == np.inf


@pytest.mark.parametrize("seed", range(4))
def test_local_search_finds_the_enumerated_heaviest_set(seed):
    instance, weights, heaviest = weighted_network(seed)
    links = heavy_set(instance.conflicts, weights, np.random.default_rng(0), 3000)
    assert instance.conflicts.clash(links) is None
    assert weights[links].sum() == pytest.approx(heaviest)


def test_the_masks_compile_to_what_their_python_says():
    def both(values, limits, start):
        mask = exceeding(values, limits, start, 3)
        return mask, lowest(mask)

    compiled, (values, limits) = (
        njit(both),
        np.random.default_rng(0).integers(256, size=(2, 200), dtype=np.uint8),
    )
    for start in range(0, 130, 7):
        above = [k for k in range(64) if values[start + k] > limits[3 + k]]
        assert (
            compiled(values, limits, start)
            == both(values, limits, start)
            == (sum(1 << k for k in above), above[0])
        )


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 1), (2, 1), (3, 1), (0, 2), (1, 3)])
def test_subsidised_prices_prove_bounds_on_the_enumerated_optimum(seed, count):
    network, rng = mixed_network(seed, "sinr", count, 7 if count == 1 else 5), np.random.default_rng(0)
    instance, channels = network.instance, Channels(network.instance)
    relaxation = Relaxation(channels, rng)
    relaxation.improve()
    timetable = Timetable(channels, relaxation, rng)
    for _ in range(40):
        timetable.improve(all_priced=True)
    focus = Focus(channels, timetable, rng, np.inf)
    focus.subsidy = 0.05
    (proof,) = filter(None, focus.attempt(3 * network.optimum, network.optimum))
    assert network.optimum * (1 - 1e-7) <= proof.bound <= 1.6 * network.optimum

    prices = proof.duals[channels.original]
    by_ends = dict(zip(map(tuple, instance.links.tolist()), prices, strict=True))
    heaviest = (prices * instance.capacities)[instance.wired].sum() + max(
        sum(by_ends[link[:2]] * rate for link, rate in zip(*found, strict=True)) for found in network.sets()
    )
    assert Routes(instance).bound(prices, heaviest) <= proof.bound * (1 + 1e-9)
