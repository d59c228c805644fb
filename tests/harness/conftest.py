import pytest

from suite.harness.jobs import Limits
from suite.harness.plan import enter, jobs_for
from suite.harness.protocol import Protocol
from suite.harness.workers import Pool
from suite.solvers.plugins.choices import choose


@pytest.fixture(scope="module")
def pool():
    with Pool() as pool:
        yield pool


@pytest.fixture
def entered(pool):
    def entered(wish, limits=None):
        entrants, problems = enter(choose(wish), limits or Limits(), pool)
        assert not problems
        return entrants

    return entered


@pytest.fixture
def runs_of(pool, entered, small_cases):
    """Makes a solver's runs on the module's one worker, which thus has to outlive every fault."""

    def runs_of(wish, seeds=1, memory_gb=4, case=None, **protocol):
        limits = Limits(Protocol(**protocol), memory_gb)
        jobs = jobs_for(entered(wish, limits), [case or small_cases[0]], seeds, limits)
        return [pool.workers(1)[0].ask(job) for job in jobs]

    return runs_of
