"""The learning rules of q-table, dqn and graph-q, on problems small enough to solve by hand."""

import numpy as np
import pytest
import torch

from suite.instances import Radio, build_instance
from suite.solvers.learning.features import FEATURES
from suite.solvers.learning.layers import LinkGraph
from suite.solvers.pricers.q_learning.dqn.training import DqnTrainer
from suite.solvers.pricers.q_learning.episodes import Task, rule_episode
from suite.solvers.pricers.q_learning.exploration import epsilon_at, epsilon_greedy
from suite.solvers.pricers.q_learning.graph_q.pricer import log_penalties
from suite.solvers.pricers.q_learning.graph_q.training import GraphQTrainer, View
from suite.solvers.pricers.q_learning.q_table.training import QTableTrainer
from suite.solvers.pricers.q_learning.replay import Replay, Transition
from suite.solvers.pricers.q_learning.rules import RULES
from suite.solvers.pricers.q_learning.situation import SIGNS

# In LOW, action 0 takes 1 and ends, action 1 moves to HIGH, and the rest cost 1 and stay.
# In HIGH, action 2 takes 4 and ends, and the rest move back. The discount is a half.
LOW, HIGH = np.zeros(len(SIGNS)), np.ones(len(SIGNS))
STEPS = [
    Transition(LOW, 0, 1.0, HIGH, final=True),
    Transition(LOW, 1, 0.0, HIGH, final=False),
    *(Transition(LOW, action, -1.0, LOW, final=False) for action in (2, 3, 4, 5)),
    Transition(HIGH, 2, 4.0, HIGH, final=True),
    *(Transition(HIGH, action, 0.0, LOW, final=False) for action in (0, 1, 3, 4, 5)),
]
OPTIMAL = np.array([[1, 2, 0, 0, 0, 0], [1, 1, 4, 1, 1, 1]])


def trainer(kind, **settings):
    torch.manual_seed(0)
    return kind(np.random.default_rng(0), torch.device("cpu"), **settings)


def test_the_table_converges_to_the_optimal_values():
    learner = trainer(QTableTrainer, discount=0.5)
    for step in STEPS * 300:
        learner.update(step)
    assert [learner.pricer.values(LOW), learner.pricer.values(HIGH)] == pytest.approx(OPTIMAL, abs=0.02)


def test_the_deep_network_converges_to_the_optimal_values():
    learner = trainer(DqnTrainer, discount=0.5, updates=100, learning_rate=0.02, batch=32)
    learner.replay.add(STEPS)
    for done in range(5):
        learner.fit(done / 5)
    assert [learner.pricer.values(LOW), learner.pricer.values(HIGH)] == pytest.approx(OPTIMAL, abs=0.05)


def test_the_graph_network_converges_to_each_links_optimal_values():
    links = [("a", "b", 1.0), ("b", "c", 1.0)]
    chain = build_instance("chain", "abc", [[0, 0], [10, 0], [20, 0]], [("a", "c")], Radio(), links)
    first, last = (View(chain, rows) for rows in np.eye(4, len(FEATURES), dtype=np.float32).reshape(2, 2, -1))
    learner = trainer(GraphQTrainer, discount=0.5, updates=60, learning_rate=0.01, batch=8, target_period=20)
    learner.replay.add(
        [
            Transition(first, [0], [-0.2, -0.8], last, final=True),
            Transition(first, [1], [-0.9, -0.1], last, final=False),
            Transition(last, [0], [-0.1, -0.3], last, final=True),
            Transition(last, [1], [-0.8, -0.2], last, final=True),
        ]
    )
    for done in range(4):
        learner.fit(done / 4)

    # A row per link: left out, taken. Link 0 is best in `last`, so its penalties are the ones passed back.
    optimal = {first: [[-0.9 - 0.1 / 2, -0.2], [-0.8, -0.1 - 0.3 / 2]], last: [[-0.8, -0.1], [-0.3, -0.2]]}
    for view, values in optimal.items():
        outputs = learner.pricer.network(torch.from_numpy(view.features), LinkGraph.of([chain]))
        assert -log_penalties(outputs).exp().detach().numpy() == pytest.approx(np.array(values), abs=0.02)


def test_epsilon_greedy_has_the_surveys_probabilities_and_breaks_ties_by_lot():
    def shares(values, epsilon):
        rng = np.random.default_rng(0)
        actions = [epsilon_greedy(np.array(values), epsilon, rng) for _ in range(4000)]
        return np.bincount(actions, minlength=4) / 4000

    assert shares([0, 5, 1, 2], 0.4) == pytest.approx([0.1, 1 - 0.4 * 3 / 4, 0.1, 0.1], abs=0.02)
    assert shares([3, 0, 3, 0], 0.0) == pytest.approx([0.5, 0, 0.5, 0], abs=0.02)
    assert 1 == epsilon_at(0) > epsilon_at(0.3) > epsilon_at(0.99) > 0


def test_replay_forgets_the_oldest():
    replay = Replay(3)
    replay.add(STEPS)
    assert set(replay.sample(100, np.random.default_rng(0))) == set(STEPS[-3:])


@pytest.fixture(scope="module")
def task(small_cases):
    return Task.of(small_cases[0].instance)


def test_an_episodes_rewards_add_up_to_the_gap_that_it_closed(task):
    task.begin()
    missing = task.best.objective - task.env.state.objective
    steps = list(rule_episode(task, trainer(QTableTrainer).pricer, 1.0, np.random.default_rng(0)))
    assert task.reached
    left = missing * np.prod([1 - step.reward / 100 for step in steps])
    assert left == pytest.approx(task.best.objective - task.env.state.objective)


def test_dqn_is_paid_the_gain_per_cost(task):
    plain = rule_episode(task, trainer(DqnTrainer).pricer, 1.0, np.random.default_rng(0))
    gains = np.array([step.reward for step in plain])
    steps = list(DqnTrainer.episode(task, trainer(DqnTrainer).pricer, 1.0, np.random.default_rng(0)))
    spent = np.array([step.reward * list(RULES.values())[step.action].cost for step in steps])
    assert spent / spent.sum() == pytest.approx(gains / gains.sum())


def test_graph_q_pays_one_for_each_iteration_until_the_target(task):
    steps = list(GraphQTrainer.episode(task, trainer(GraphQTrainer).pricer, 0.5, np.random.default_rng(0)))
    assert [step.reward.sum() for step in steps] == pytest.approx([-1] * task.env.state.iteration)
    assert [step.final for step in steps] == [False] * (len(steps) - 1) + [True]


@pytest.mark.parametrize("kind", [QTableTrainer, DqnTrainer, GraphQTrainer])
def test_a_round_changes_the_weights_and_a_seed_repeats_it(kind, small_cases):
    def weights(rounds):
        learner = trainer(kind, networks=1, episodes=1, updates=3)
        for _ in range(rounds):
            learner.learn(iter([small_cases[0].instance]), 0.5)
        return torch.cat([tensor.flatten() for tensor in learner.pricer.network.state_dict().values()])

    assert torch.equal(once := weights(1), weights(1))
    assert not torch.equal(once, weights(0))
