from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from suite.instances import Recipe, generate
from suite.solvers import Engine, iterate
from suite.solvers.engine.loop import initial_sets
from suite.solvers.learning.features import LinkFeatures
from suite.solvers.learning.layers import GraphNetwork, LinkGraph
from suite.solvers.pricers.greedy import Greedy
from suite.solvers.pricers.rl.episodes import curriculum, episode
from suite.solvers.pricers.rl.features import PRIMAL_INPUTS, link_vectors
from suite.solvers.pricers.rl.network import Policy
from suite.solvers.pricers.rl.training import expected_reward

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
    clues = policy([vectors], [sets])
    assert (policy([vectors[order]], [renamed]) - clues[order]).abs().max() < 1e-12
    assert (policy([vectors], [sets[:1]]) - clues).abs().max() > 1e-8


def test_a_set_is_encoded_alike_beside_larger_sets(situation):
    (vectors, sets), policy = situation, Policy()
    small = sets[0][:1]
    torch.testing.assert_close(policy.encode(vectors, [small, *sets])[:1], policy.encode(vectors, [small]))


def test_the_encoder_survives_inner_products_that_add_up_to_zero(situation):
    (vectors, sets), policy = situation, Policy()
    for parameter in policy.mlp1.parameters():
        torch.nn.init.zeros_(parameter)
    assert policy([vectors], [sets]).isfinite().all()


def test_a_policy_without_duals_cannot_see_them(situation):
    (vectors, sets), policy = situation, Policy()
    changed = torch.cat([vectors[:, :PRIMAL_INPUTS], 1 - vectors[:, PRIMAL_INPUTS:]], dim=1)
    assert not torch.equal(policy([changed], [sets]), policy([vectors], [sets]))
    policy.visible[PRIMAL_INPUTS:] = 0
    assert torch.equal(policy([changed], [sets]), policy([vectors], [sets]))


def test_states_in_a_batch_get_the_clues_that_they_get_alone(situation):
    policy, other = Policy().double(), Engine(OTHER).state
    vectors = [
        torch.from_numpy(link_vectors(LinkFeatures(OTHER).update(other))).double(),
        situation[0].double(),
    ]
    sets = [other.sets, situation[1]]
    alone = [policy([own], [known]) for own, known in zip(vectors, sets, strict=True)]
    assert (policy(vectors, sets) - torch.cat(alone)).abs().max() < 1e-12


def test_the_policy_gradient_favours_the_better_set_and_follows_the_rewards_alone():
    tried, logits = torch.tensor([[1.0, 1, 0, 0], [1, 0, 1, 0]]), torch.zeros(4, requires_grad=True)
    (gradient,) = torch.autograd.grad(expected_reward(logits, tried, torch.tensor([0.0, 0.099])), logits)
    # By hand: the reward 0.99, the softmax's slope 1/4, the sigmoid's slope 1/4, and the temperature 0.1.
    slope = 0.99 / 4 / 4 / 0.1
    assert gradient.tolist() == pytest.approx([0, -slope, slope, 0], abs=1e-6)
    (gradient,) = torch.autograd.grad(expected_reward(logits, tried, torch.tensor([0.1, 0.1])), logits)
    assert gradient.abs().max() < 1e-6


def test_each_tried_set_is_rewarded_with_what_it_gains_in_a_master_of_its_own():
    moments = episode(Policy(), ONE, np.random.default_rng(0), tries=2)[:6]
    played, gains = [], []
    for moment in moments:
        for row in moment.tried:
            engine = Engine(ONE)
            for links in played:
                engine.step(links)
            before = engine.state.objective
            gains.append(engine.step(np.flatnonzero(row)).objective - before)
        played.append(np.flatnonzero(moment.tried[0]))
    rewards = np.concatenate([moment.gains for moment in moments])
    assert len(gains) == 3 * len(moments)
    assert any(np.ptp(moment.gains) > 1e-3 for moment in moments)
    assert rewards / rewards.max() == pytest.approx(np.array(gains) / max(gains), abs=1e-6)


def test_the_curriculum_begins_with_the_easy_networks_and_ends_with_all():
    instances = [generate(Recipe("random", 20), seed) for seed in range(8)]
    sizes = [len(initial_sets(instance)) for instance in instances]
    early, late = ([len(initial_sets(x)) for x in curriculum(iter(instances), 4, p)] for p in (0, 0.5))
    assert early == sorted(sizes)[:4] != late == sorted(sizes[:4])
