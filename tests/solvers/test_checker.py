import itertools
from dataclasses import replace

import numpy as np
import pytest

from suite.solvers import Engine, Pricer, Proposal, Solver, check_solver
from suite.solvers.plugins.checker import HARMLESS, REPEATABLE, RUNS, VALID

CALLS = itertools.count()


def pricer(propose):
    return type("Candidate", (Pricer,), {"propose": propose})


def solver(solve):
    return type("Candidate", (Solver,), {"solve": solve})


def at_random(self, rng):
    return self.instance.conflicts.greedy(rng.random(len(self.instance.links)))


def overwrite(array):
    array.flags.writeable = True
    array[0] *= 0.5
    array[0] += 0.25
    return []


def test_sound_solvers_pass():
    assert check_solver(pricer(lambda self, state: at_random(self, self.rng))) is None
    assert check_solver(solver(lambda self, report: report(Engine(self.instance).solution()))) is None


@pytest.mark.parametrize(
    ("make", "check", "words"),
    [
        (pricer(lambda self, state: 1 / 0), RUNS, "ZeroDivisionError"),
        (pricer(lambda self, state: list(range(len(state.weights)))), VALID, "conflict"),
        (pricer(lambda self, state: state.weights > 0), VALID, "not an integer"),
        (pricer(lambda self, state: Proposal([0], weight_bound=0.1)), VALID, "upper bound"),
        (pricer(lambda self, state: at_random(self, np.random.default_rng())), REPEATABLE, "self.rng"),
        (
            pricer(lambda self, state: at_random(self, np.random.default_rng(next(CALLS)))),
            REPEATABLE,
            "module",
        ),
        (pricer(lambda self, state: state.weights.sort()), HARMLESS, "copy"),
        (pricer(lambda self, state: overwrite(state.weights)), HARMLESS, "state was changed"),
        (
            solver(
                lambda self, report: (
                    report(Engine(self.instance).solution()) or overwrite(self.instance.capacities)
                )
            ),
            HARMLESS,
            "instance was changed",
        ),
        (solver(lambda self, report: None), VALID, "without calling report"),
        (
            solver(lambda self, report: report(replace(Engine(self.instance).solution(), objective=1e3))),
            VALID,
            "deliver",
        ),
    ],
)
def test_each_kind_of_fault_is_found_and_explained(make, check, words):
    fault = check_solver(make)
    assert fault.check == check
    assert words in str(fault)
    assert "To fix it" in str(fault)
