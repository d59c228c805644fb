import numpy as np
import pytest
from general_model import mixed_network

import suite
from suite.instances import Recipe, Solution, generate, verify
from suite.solvers.clique_cg import solver
from suite.solvers.clique_cg.shortening import shortened
from suite.solvers.engine.master import Master, scheduled


def loaded_pairs(instance, solution):
    return len(np.unique(instance.pairs[solution.flows.sum(axis=0) > 0]))


def blend(instance, parts=12):
    """The mean of several solutions over random sets, which has far more sets than it needs."""
    rng, sets, shares, flows, objective = np.random.default_rng(0), [], [], 0, 0
    for _ in range(parts):
        master = Master(instance)
        for link in range(len(instance.links)):
            master.add(np.array(instance.conflicts.fill([link], rng.random(len(instance.links))), np.int32))
        optimum = master.solve()
        more_sets, more_shares = scheduled(instance, master.sets, optimum.shares)
        sets, shares = [*sets, *more_sets], [*shares, *more_shares / parts]
        flows, objective = flows + optimum.flows / parts, objective + optimum.objective / parts
    return Solution(objective, sets, np.array(shares), flows)


@pytest.mark.parametrize("seed", range(13))
def test_a_schedule_keeps_its_throughput_with_one_set_more_than_loaded_links_at_most(seed):
    instance = mixed_network(seed, [None, None, "sinr"][seed % 3], channels=1 + seed % 2).instance
    if seed == 12:
        instance = generate(Recipe("grid", 50, 5), 0)
    long = blend(instance)
    short = shortened(instance, long)
    assert verify(instance, short) == pytest.approx(long.objective, rel=1e-8)
    assert len(short.sets) <= loaded_pairs(instance, short) + 1


@pytest.mark.parametrize("ending", [TimeoutError, KeyboardInterrupt])
def test_a_search_that_is_cut_short_gives_a_short_schedule(monkeypatch, ending):
    instance = generate(Recipe("grid", 30, 3), 0)
    long = blend(instance)

    def cut_short(*_, jobs):
        yield long
        raise ending

    monkeypatch.setattr(solver, "outcomes", cut_short)
    monkeypatch.setattr(solver, "_MOST_LINKS_FOR_THE_MASTER", 0)
    found = suite.solve(instance).solution
    assert len(found.sets) <= loaded_pairs(instance, long) + 1 < len(long.sets)
    assert found.objective == pytest.approx(long.objective)
