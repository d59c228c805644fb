"""The four Q-learning pricers as they ship, and their controls."""

from dataclasses import replace
from itertools import islice
from typing import get_args

import numpy as np
import pytest

from suite.instances import stream
from suite.solvers import Engine, iterate
from suite.solvers.learning.validation import goals, mean_iterations
from suite.solvers.plugins.checker import check_solver
from suite.solvers.plugins.parameters import parameter_types
from suite.solvers.pricers.greedy import Greedy
from suite.solvers.pricers.q_learning.ant_q.pricer import AntQ
from suite.solvers.pricers.q_learning.dqn.pricer import Dqn
from suite.solvers.pricers.q_learning.graph_q.pricer import GraphQ
from suite.solvers.pricers.q_learning.q_table.pricer import QTable
from suite.solvers.pricers.q_learning.rules import RULES, Rule, improving_set


def loaded(kind, **settings):
    pricer = kind(**settings)
    pricer.load()
    return pricer


@pytest.fixture(scope="module")
def grids():
    return list(goals(islice(stream("grid-medium-val"), 4)))


@pytest.fixture(scope="module")
def iterations_of_greedy(grids):
    return mean_iterations(grids, Greedy())


@pytest.mark.parametrize("kind", [QTable, Dqn, GraphQ, AntQ])
def test_it_needs_far_fewer_iterations_than_greedy(kind, grids, iterations_of_greedy):
    assert mean_iterations(grids, loaded(kind)) < 0.75 * iterations_of_greedy


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(QTable, {"rule": "random"}), (GraphQ, {"model": "untrained"}), (AntQ, {"learning_rate": 0})],
)
def test_a_control_keeps_the_contract_and_reads_no_weights(kind, settings):
    assert check_solver(lambda: loaded(kind, **settings)) is None
    assert not kind(**settings).weight_files()


def test_the_rule_setting_decides_which_rules_are_played(grids, monkeypatch):
    def played(rule):
        seen, links = [], Rule.links
        with monkeypatch.context() as patch:
            patch.setattr(Rule, "links", lambda self, *given: seen.append(self) or links(self, *given))
            list(islice(iterate(loaded(Dqn, rule=rule), grids[0].instance), 40 if rule == "random" else 5))
        return {name for name in RULES if RULES[name] in seen}

    assert get_args(parameter_types(Dqn)["rule"]) == ("learned", "random", *RULES)
    assert played("random") == set(RULES)
    for name in RULES:
        assert played(name) == {name}


def test_a_scheduled_set_is_not_proposed_again_for_a_rounding_error(grids):
    instance = grids[0].instance
    state = Engine(instance).state
    scheduled = state.sets[state.shares.argmax()]
    state = replace(state, objective=state.weights[scheduled].sum() * (1 - 1e-15))
    scores = np.isin(range(len(instance.links)), scheduled).astype(float)
    links = improving_set(instance.conflicts, scores, state, np.random.default_rng(0))
    assert state.weights[links].sum() > 1.01 * state.objective
