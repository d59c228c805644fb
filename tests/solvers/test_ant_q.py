from itertools import combinations

import numpy as np
import pytest

from suite.instances import ConflictGraph, InputError
from suite.solvers.plugins.parameters import settings
from suite.solvers.pricers.q_learning.ant_q.ants import colony_set
from suite.solvers.pricers.q_learning.ant_q.pricer import AntQ

# Link 1 conflicts with 0 and 2. Greedy takes it, for 3; the other two weigh 4.
PATH, WEIGHTS = ConflictGraph.from_pairs(3, [(0, 1), (1, 2)]), np.array([2.0, 3.0, 2.0])


def colony(graph, weights, aq, rounds, ants, epsilon, rate, discount=0.5, seed=0):
    options = rounds, ants, epsilon, rate, discount, np.random.default_rng(seed)
    return sorted(colony_set(graph.indptr, graph.indices, weights, weights, aq, *options))


def test_one_ant_updates_as_worked_by_hand():
    aq = np.array([2.0, 1.0, 1.0])
    assert colony(PATH, WEIGHTS, aq, 1, 1, epsilon=0.0, rate=0.5) == [0, 2]
    # Locally, link 0 moves halfway to half of link 2's value, and link 2, the last, halfway to 0.
    # Then both move halfway to the weight of their set.
    assert aq == pytest.approx([((2 + 0.5) / 2 + 4) / 2, 1, (0.5 + 4) / 2])


def test_ants_learn_the_set_that_greedy_misses():
    aq = np.ones(3)
    assert colony(PATH, WEIGHTS, aq, 1, 1, epsilon=0.0, rate=0.0) == [1]
    assert (aq == 1).all()
    colony(PATH, WEIGHTS, aq, 50, 5, epsilon=0.3, rate=0.2)
    assert colony(PATH, WEIGHTS, aq, 1, 1, epsilon=0.0, rate=0.0) == [0, 2]


@pytest.mark.parametrize("seed", range(10))
def test_the_colony_finds_the_heaviest_set_of_a_small_graph(seed):
    rng = np.random.default_rng(seed)
    pairs, weights = {pair for pair in combinations(range(10), 2) if rng.random() < 0.4}, rng.random(10)
    subsets = (links for size in range(1, 11) for links in combinations(range(10), size))
    sets = [list(links) for links in subsets if pairs.isdisjoint(combinations(links, 2))]
    found = colony(ConflictGraph.from_pairs(10, list(pairs)), weights, np.ones(10), 40, 10, 0.5, 0.1)
    assert found == max(sets, key=lambda links: weights[links].sum())


def test_updates_find_heavier_sets_than_the_same_ants_without_them():
    rng = np.random.default_rng(0)
    graph, weights = ConflictGraph.from_pairs(200, rng.integers(200, size=(2000, 2))), rng.random(200) / 20

    def found(rate):
        runs = (colony(graph, weights, np.full(200, 0.3), 30, 5, 0.3, rate, seed=seed) for seed in range(20))
        return np.mean([weights[links].sum() for links in runs])

    assert found(0.2) > 1.02 * found(0.0)


@pytest.mark.parametrize("setting", [{"ants": 0}, {"learning_rate": 2.0}, {"power": float("nan")}])
def test_a_setting_out_of_range_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        settings(AntQ, setting)
