"""clique-cg's way with wide networks, here forced on networks that are small enough to enumerate."""

import threading
from itertools import count, islice

import numpy as np
import pytest
from general_model import mixed_network

import suite
from suite.instances import InputError, Recipe, Solution, generate, verify, verify_bound
from suite.solvers.clique_cg import stages
from suite.solvers.clique_cg.paths import Routing
from suite.solvers.clique_cg.proof import Proof
from suite.solvers.clique_cg.solver import _priced, best_solution
from suite.solvers.clique_cg.wide import bounds, cycles, relaxation
from suite.solvers.clique_cg.wide.core import Core
from suite.solvers.clique_cg.wide.side_by_side import side_by_side
from suite.solvers.toolkit.channels import Channels


@pytest.fixture
def all_wide(monkeypatch):
    monkeypatch.setattr(stages, "_MANY_LINKS", 0)
    monkeypatch.setattr(relaxation, "MANY_CLIQUES", 1)
    monkeypatch.setattr(relaxation, "_SEARCHES", 1)
    monkeypatch.setattr(bounds, "_FIRST_ROUNDS", 30)
    monkeypatch.setattr(bounds, "_FIRST_SIZE", 4)
    monkeypatch.setattr(cycles, "_RELAXED_ROUNDS", 30)


@pytest.mark.parametrize("seed", range(12))
def test_cycles_enclose_the_enumerated_optimum_and_come_near_it(seed, all_wide, monkeypatch):
    monkeypatch.setattr(cycles, "_LARGE_SETS", 0 if seed % 3 else 1000)
    network, rng = mixed_network(seed), np.random.default_rng(0)
    channels = Channels(network.instance)
    guide = relaxation.WideRelaxation(channels, rng)
    for _ in range(10):
        guide.improve()
    steps = list(islice(cycles.Cycles(channels, guide, rng, np.inf, jobs=1).run(), 400))
    solutions = [step for step in steps if isinstance(step, Solution)]
    proof = min([guide.proof, *(step for step in steps if isinstance(step, Proof))])
    best = max(solutions, key=lambda solution: verify(network.instance, solution))
    assert (
        0.97 * network.optimum <= best.objective <= network.optimum * (1 + 1e-7) <= proof.bound * (1 + 1e-6)
    )
    assert verify_bound(network.instance, _priced(best, proof.bound, proof.duals, proof.parts)).proven


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_usual_stages_close_the_gap_that_the_cycles_leave(jobs, all_wide):
    network, threads = mixed_network(2), threading.active_count()
    best = best_solution(network.instance, gap=1e-6, jobs=jobs)
    assert (best.objective, best.upper_bound) == pytest.approx([network.optimum] * 2, rel=2e-6)
    assert threading.active_count() == threads


def test_a_core_that_is_part_of_a_grid_proves_less_than_cliques_can():
    instance, rng = generate(Recipe("grid", 72, 4), 2), np.random.default_rng(0)
    channels, best = Channels(instance), best_solution(instance, gap=0.002)
    guide = relaxation.WideRelaxation(channels, rng)
    for _ in range(200):
        guide.improve()
    priced = Core(channels, guide, len(instance.links), rng).links.sum()
    core = Core(channels, guide, 0.9 * priced, rng)
    for _ in range(2):
        core.prove(10**8)
        for _ in range(60):
            core.improve(all_priced=True)
    proof = core.prove(10**8)[0]
    assert 0 < core.share < 1
    assert best.objective <= proof.bound < guide.value  # No cliques prove less than that value.
    assert verify_bound(instance, _priced(best, proof.bound, proof.duals, proof.parts)).proven


def test_commodities_that_take_turns_all_get_their_shortest_paths():
    instance = generate(Recipe("random", 60, 9), 0)
    prices, routing = np.random.default_rng(0).random(len(instance.links)), Routing(instance, searches=3)
    for _ in range(3):
        routing.renew(prices)
    cheapest = [routing.paths.costs(prices)[routing.bundles == bundle].min() for bundle in range(9)]
    assert cheapest == pytest.approx(routing.routes.distances(prices))


@pytest.mark.parametrize("jobs", [1, 2])
def test_side_by_side_loses_no_step_and_can_be_resumed(jobs):
    other = islice(count(100), 10_000)
    steps = [*side_by_side(iter(range(3)), other, jobs, 2), *side_by_side(iter(range(3, 5)), other, jobs, 2)]
    assert sorted(steps + list(other)) == [*range(5), *range(100, 10_100)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_side_by_side_raises_what_the_other_search_raises(jobs):
    with pytest.raises(ZeroDivisionError):
        list(side_by_side(iter(range(3)), (1 / 0 for _ in "a"), jobs, 2))


def test_ctrl_c_during_the_cycles_leaves_no_thread(all_wide):
    instance, threads = generate(Recipe("grid", 72, 4), 2), threading.active_count()

    def interrupt(solution):
        if threading.active_count() > threads:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        best_solution(instance, gap=1e-6, on_progress=interrupt, jobs=2)
    assert threading.active_count() == threads


def test_no_jobs_are_refused():
    with pytest.raises(InputError, match="at least 1"):
        suite.solve(mixed_network(0).instance, jobs=0)


@pytest.mark.parametrize(("rounds", "is_last", "expected"), [(4, False, 4), (1000, False, 10), (4, True, 10)])
def test_a_cycle_ends_by_its_rounds_or_the_clock(rounds, is_last, expected, monkeypatch):
    ticks = count()
    monkeypatch.setattr(cycles, "perf_counter", lambda: next(ticks))
    progress = list(cycles._Length(2 * rounds, 19.9, is_last).progress(0.5))
    assert (len(progress), progress[-1]) == (expected, 1)
