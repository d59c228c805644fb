"""What we rely on in HiGHS, and that our models and the user's do not fix each other's number of threads."""

from itertools import islice

import numpy as np
import pytest
from highspy import Highs, HighsModelStatus

from suite.instances import Recipe, generate
from suite.solvers import iterate
from suite.solvers.engine.lp import GrowingLP
from suite.solvers.pricers.greedy import Greedy

INSTANCE = generate(Recipe("random", 30), 1)


def our_duals():
    return [step.state.duals.tolist() for step in islice(iterate(Greedy(), INSTANCE), 20)]


def users_model_solves(threads):
    model = Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("threads", threads)
    model.maximize(model.addVariable(0, 1))
    return model.getModelStatus() == HighsModelStatus.kOptimal


def test_the_users_models_run_before_and_after_ours_and_change_none_of_our_results():
    try:
        alone = our_duals()
        assert users_model_solves(threads=3)
        assert our_duals() == alone
        assert users_model_solves(threads=3)
    finally:
        Highs.resetGlobalScheduler(True)


def test_the_interior_point_method_keeps_a_deadline_that_has_passed():
    rng, lp = np.random.default_rng(0), GrowingLP()
    lp.add_rows(1, np.inf, np.zeros(200), [], [])
    rows = np.concatenate([rng.choice(200, 8, replace=False) for _ in range(2000)])
    lp.add_columns(1, np.arange(0, len(rows), 8), rows, rng.random(len(rows)))
    with pytest.raises(TimeoutError):
        lp.solve(deadline=0)
