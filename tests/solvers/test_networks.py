from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest
import torch

from suite.instances import ConflictGraph, Recipe, generate
from suite.solvers import iterate
from suite.solvers.engine.loop import initial_sets
from suite.solvers.learning.features import LinkFeatures
from suite.solvers.learning.layers import GraphNetwork, LinkGraph
from suite.solvers.pricers.greedy import Greedy
from suite.solvers.pricers.rl.blackbox import search
from suite.solvers.pricers.rl.episodes import curriculum
from suite.solvers.pricers.rl.features import PRIMAL_INPUTS, link_vectors
from suite.solvers.pricers.rl.network import Policy

ONE, OTHER = (generate(Recipe("random", nodes), 2) for nodes in (25, 14))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def situation():
    *_, step = islice(iterate(Greedy(), ONE), 5)
    return torch.from_numpy(link_vectors(LinkFeatures(ONE).update(step.state))), step.state.sets


def test_sums_over_conflicts_and_their_gradients_match_a_dense_matrix():
    matrix = torch.zeros(len(ONE.links), len(ONE.links))
    for link in range(len(matrix)):
        matrix[link, ONE.conflicts.neighbours(link).tolist()] = 1
    values = torch.rand(len(matrix), 3, requires_grad=True)
    sums = LinkGraph.of([ONE]).over_conflicts(values), matrix @ values
    torch.testing.assert_close(*sums)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), values)[0] for each in sums))


def test_messages_along_routes_come_from_the_links_before_and_after():
    feeds = torch.from_numpy(ONE.links[:, 1, None] == ONE.links[:, 0]).float()
    values = torch.rand(len(feeds), 2)
    expected = torch.stack([feeds.T @ values[:, 0], feeds @ values[:, 1]], dim=1)
    torch.testing.assert_close(LinkGraph.of([ONE]).along_routes(values), expected)


def test_networks_in_a_batch_do_not_hear_each_other():
    network, rows = GraphNetwork(3, 2), [torch.rand(len(each.links), 3) for each in (ONE, OTHER)]
    alone = [network(own, LinkGraph.of([each])) for own, each in zip(rows, (ONE, OTHER), strict=True)]
    torch.testing.assert_close(network(torch.cat(rows), LinkGraph.of([ONE, OTHER])), torch.cat(alone))


def test_graph_layers_do_not_depend_on_the_order_of_links():
    network, rows = GraphNetwork(3, 2), torch.rand(len(ONE.links), 3)
    order = np.random.default_rng(0).permutation(len(rows))
    shuffled = replace(ONE, links=ONE.links[order], capacities=ONE.capacities[order])
    vars(shuffled)["conflicts"] = ONE.conflicts.subgraph(order)
    expected = network(rows, LinkGraph.of([ONE]))[order]
    torch.testing.assert_close(network(rows[order], LinkGraph.of([shuffled])), expected)


def test_clues_depend_on_the_known_sets_but_on_no_order(situation):
    vectors, sets = situation
    policy, rng = Policy().double(), np.random.default_rng(0)
    vectors, order = vectors.double(), rng.permutation(len(vectors))
    renamed = [rng.permutation(np.argsort(order)[sets[k]]) for k in rng.permutation(len(sets))]
    clues = policy(vectors, sets)
    assert (policy(vectors[order], renamed) - clues[order]).abs().max() < 1e-12
    assert (policy(vectors, sets[:1]) - clues).abs().max() > 1e-8


def test_a_set_is_encoded_alike_beside_larger_sets(situation):
    (vectors, sets), policy = situation, Policy()
    small = sets[0][:1]
    torch.testing.assert_close(policy.encode(vectors, [small, *sets])[:1], policy.encode(vectors, [small]))


def test_the_encoder_survives_inner_products_that_add_up_to_zero(situation):
    policy = Policy()
    for parameter in policy.mlp1.parameters():
        torch.nn.init.zeros_(parameter)
    assert policy(*situation).isfinite().all()


def test_a_policy_without_duals_cannot_see_them(situation):
    (vectors, sets), policy = situation, Policy()
    changed = torch.cat([vectors[:, :PRIMAL_INPUTS], 1 - vectors[:, PRIMAL_INPUTS:]], dim=1)
    assert not torch.equal(policy(changed, sets), policy(vectors, sets))
    policy.visible[PRIMAL_INPUTS:] = 0
    assert torch.equal(policy(changed, sets), policy(vectors, sets))


def test_the_surrogate_gradient_finds_a_set_that_greedy_misses():
    conflicts = ConflictGraph.from_pairs(7, [(k, k + 1) for k in range(6)])
    worth = torch.tensor([2.0, 3, 2, 3, 2, 3, 2.5]) + torch.tensor([1.0, 0.2, 0.3, 0.2, 0.3, 0.2, 0])
    sets = [list(s) for n in range(1, 5) for s in combinations(range(7), n) if conflicts.clash(s) is None]
    best = max(sets, key=lambda links: worth[links].sum())
    assert conflicts.greedy(worth) != best
    wanted, clues = torch.eye(7)[best].sum(dim=0), worth.clone().requires_grad_()
    optimiser = torch.optim.SGD([clues], lr=1.0)
    for _ in range(50):
        optimiser.zero_grad()
        (search(clues, conflicts) - wanted).square().mean().backward()
        optimiser.step()
    assert conflicts.greedy(clues.detach()) == best


def test_the_surrogate_gradient_is_the_difference_of_two_sets_over_lambda():
    clues = torch.tensor([1.0, 0.5], requires_grad=True)
    (search(clues, ConflictGraph.from_pairs(2, [(0, 1)])) @ torch.tensor([0.1, 0.0])).backward()
    assert clues.grad.tolist() == pytest.approx([1 / 20, -1 / 20])


def test_the_curriculum_goes_from_easy_to_hard():
    instances = [generate(Recipe("random", 20), seed) for seed in range(8)]
    early, late = ([len(initial_sets(x)) for x in curriculum(iter(instances), 4, p)] for p in (0, 0.99))
    assert len(early) == len(late) == 4
    assert early + late == sorted(early + late)
    assert early[0] < late[-1]
