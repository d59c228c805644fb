import os
import signal
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suite.instances import InputError, Recipe, build_instance, generate, verify
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.solver import CliqueCg, best_solution
from suite.solvers.routes import Routes
from suite.solvers.search.scip import heaviest_set_by_scip
from suite.solvers.toolkit.channels import Channels
from suite.solvers.toolkit.colouring import colouring


def ring(size):
    """Links of 12 Mbit/s on a circle, each in conflict with just its two neighbours, and each a demand."""
    angles, radius = 2 * np.pi * np.arange(size) / size, 20 / np.sin(np.pi / size)
    points = [(r * np.cos(angle), r * np.sin(angle)) for r in (radius, radius + 2) for angle in angles]
    pairs = [(k, k + size) for k in range(size)]
    return build_instance("ring", range(2 * size), points, pairs, links=[(*pair, 12) for pair in pairs])


def relaxed(instance, rounds=300):
    relaxation = Relaxation(Channels(instance), np.random.default_rng(0))
    for _ in range(rounds):
        relaxation.improve()
    return relaxation


def test_every_solution_and_bound_on_the_way_encloses_the_enumerated_optimum(enumerated):
    for instance, optimum in enumerated:
        seen = []
        best = best_solution(instance, gap=1e-6, on_progress=seen.append)
        for solution in seen:
            assert verify(instance, solution) <= optimum * (1 + 1e-9) <= solution.upper_bound * (1 + 1e-8)
        assert seen[-1] is best
        assert best.gap <= 1e-6


@pytest.mark.parametrize("size", [5, 7])
def test_an_odd_ring_is_proven_below_its_clique_bound(size):
    instance = ring(size)
    best = best_solution(instance, gap=1e-6)
    assert relaxed(instance, 20).proof.bound == pytest.approx(6, rel=1e-3)
    assert (best.objective, best.upper_bound) == pytest.approx([12 * (size // 2) / size] * 2, rel=1e-6)


def test_the_relaxation_reaches_the_lp_over_every_clique(enumerated, oracle):
    for instance, _ in enumerated[:5]:
        value, relaxation = oracle.over_cliques(instance), relaxed(instance)
        assert value * (1 - 1e-9) <= relaxation.proof.bound <= value * 1.005
        assert relaxation.value == pytest.approx(value, rel=0.005)


@pytest.mark.parametrize("recipe", [Recipe("random", 80), Recipe("grid", 50), Recipe("random", 40, 12)])
def test_scip_confirms_the_bound_from_the_returned_prices(recipe):
    instance = generate(recipe, 1)
    best = best_solution(instance, gap=0.003)
    weight = heaviest_set_by_scip(instance.conflicts, best.duals * instance.capacities)[1]
    assert (
        best.objective
        <= Routes(instance).bound(best.duals, weight) * (1 + 1e-9)
        <= best.upper_bound * (1 + 1e-6)
    )
    assert best.gap <= 0.003
    assert len(best.sets) <= np.count_nonzero(best.flows.any(axis=0))


def test_no_time_still_gives_a_schedule_and_a_finite_bound():
    instance = generate(Recipe("random", 300, 5), 0)
    best = best_solution(instance, time_limit=0)
    assert 0 < verify(instance, best) < best.upper_bound < np.inf


@pytest.mark.parametrize("limits", [{"gap": -1}, {"gap": np.nan}, {"time_limit": -1}])
def test_a_negative_gap_or_time_is_refused(limits):
    with pytest.raises(InputError, match="at least 0"):
        best_solution(ring(5), **limits)


def test_as_an_open_solver_it_reports_rising_objectives_and_ends_with_its_proof(enumerated):
    instance, optimum = enumerated[4]
    solver, reports = CliqueCg(), []
    solver.start(instance)
    solver.solve(reports.append)
    assert [report.objective for report in reports] == sorted(report.objective for report in reports)
    assert reports[-1].upper_bound == pytest.approx(optimum, rel=2e-6)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10**6), st.floats(0, 1))
def test_a_colouring_gives_every_link_its_airtime(seed, share):
    instance, rng = generate(Recipe("random", 100), seed % 3), np.random.default_rng(seed)
    airtimes = rng.random(len(instance.links)) * (rng.random(len(instance.links)) < share)
    sets, durations = colouring(Channels(instance), airtimes)
    given = np.zeros(len(airtimes))
    for links, duration in zip(sets.rows(), durations, strict=True):
        assert instance.conflicts.clash(links) is None
        given[links] += duration
    assert (given >= airtimes - 1e-12).all()


def test_rounds_with_tolls_give_up_little_for_fewer_links():
    relaxation = relaxed(generate(Recipe("grid", 50), 0), 60)
    links, value = np.count_nonzero(relaxation.routing.traffic()), relaxation.value
    for _ in range(20):
        relaxation.improve(with_tolls=True)
    assert np.count_nonzero(relaxation.routing.traffic()) < 0.8 * links
    assert relaxation.value > 0.95 * value


def test_ctrl_c_in_the_middle_of_a_kernel_is_a_keyboard_interrupt():
    instance = generate(Recipe("grid", 200), 1)
    best_solution(instance, gap=0.05)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    senders = []

    def send_once(_):
        if not senders:
            senders.append(subprocess.Popen(["sh", "-c", f"sleep 0.05; kill -INT {os.getpid()}"]))

    for seed in range(10):
        with pytest.raises(KeyboardInterrupt):
            best_solution(instance, gap=0, on_progress=send_once, seed=seed)
        senders.pop().wait()
    signal.signal(signal.SIGINT, before)
