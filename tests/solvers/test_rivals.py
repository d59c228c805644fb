from contextlib import suppress

import numpy as np
import pytest
from general_model import mixed_network

from suite.instances import Edge, Recipe, build_instance, generate, limits, verify
from suite.solvers import best_solution
from suite.solvers.rivals.backpressure import Backpressure
from suite.solvers.rivals.mwu import Mwu
from suite.solvers.rivals.progress import Progress
from suite.solvers.rivals.route_colour import RouteColour
from suite.solvers.rivals.textbook import Textbook

MIXTURES = [(seed, None, 1, 8) for seed in range(8)] + [(seed, "sinr", 1, 7) for seed in range(3)]
MIXTURES += [(seed, rule, 2 + seed % 2, 5) for rule in ("protocol", "hops", "sinr") for seed in range(2)]
NETWORKS = {"-".join(map(str, mixture)): mixed_network(*mixture) for mixture in MIXTURES}
networks = pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)


def reports(solver, instance, most=None):
    """Its solutions, each of them verified."""
    found = []

    def report(solution):
        assert verify(instance, solution) == pytest.approx(solution.objective)
        assert not any(instance.wired[links].any() for links in solution.sets)
        found.append(solution)
        if len(found) == most:
            raise StopIteration

    solver.start(instance)
    with suppress(StopIteration):
        solver.solve(report)
    return found


@pytest.fixture
def briefly(monkeypatch):
    """Has mwu and backpressure stop after 450 slots."""
    monkeypatch.setattr("suite.solvers.rivals.averaging._FEWEST_EPOCHS", 3)
    monkeypatch.setattr(Progress, "stalled", lambda self, least_gain: True)


@networks
@pytest.mark.parametrize("tuned", [True, False])
def test_textbook_proves_the_enumerated_optimum(network, tuned):
    last = reports(Textbook(tuned=tuned), network.instance)[-1]
    assert (last.objective, last.upper_bound) == pytest.approx([network.optimum] * 2, rel=1e-6)


@pytest.mark.parametrize(("solver", "share"), [(RouteColour, 0.7), (Mwu, 0.85), (Backpressure, 0.7)])
def test_a_heuristic_comes_near_the_enumerated_optima_and_its_bounds_hold(solver, share, briefly):
    ends = [(reports(solver(), network.instance)[-1], network.optimum) for network in NETWORKS.values()]
    assert np.mean([last.objective / optimum for last, optimum in ends]) > share
    bounds = [last.upper_bound / optimum for last, optimum in ends if last.upper_bound]
    assert len(bounds) >= (0 if solver is RouteColour else len(NETWORKS))
    assert min(bounds, default=1) >= 1 - 1e-7


def test_route_colour_reuses_every_fourth_link_of_a_chain():
    # A sender is heard two nodes away, so any four links in a row conflict, and no others.
    points, links = [(20.0 * k, 0.0) for k in range(10)], [Edge(k, k + 1, 12.0) for k in range(9)]
    (solution,) = reports(RouteColour(), build_instance("chain", range(10), points, [(0, 9)], links=links))
    assert solution.objective == pytest.approx(12 / 4)


@pytest.mark.parametrize("solver", [Mwu, Backpressure])
def test_averaging_stops_by_itself_well_above_routing_and_colouring(solver):
    instance = generate(Recipe("grid", 50), 1)
    last, optimum = reports(solver(), instance)[-1], best_solution(instance).objective
    assert reports(RouteColour(), instance)[-1].objective < 0.88 * optimum < last.objective
    assert optimum <= last.upper_bound < 1.4 * optimum


@pytest.mark.parametrize("solver", [RouteColour, Textbook, Mwu, Backpressure])
def test_a_network_too_dense_to_list_its_conflicts(solver, briefly, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CONFLICTS", 16_000)
    points = np.random.default_rng(0).uniform(0, 12, (14, 2))
    instance = build_instance("room", range(14), points, [(node, 0) for node in range(1, 14)])
    assert not instance.conflicts.listed
    # One link is on at a time, and a direct link is quicker than any two.
    optimum = 1 / (1 / instance.capacities[instance.links[:, 1] == 0]).sum()
    assert 0.5 * optimum < reports(solver(), instance)[-1].objective <= optimum * (1 + 1e-9)


def test_progress_compares_with_the_objective_at_half_of_the_work():
    progress = Progress()
    for work, objective in (1, 5.0), (2, 10.0), (1, 9.0), (2, 10.4):
        progress.note(work, objective)
    assert (progress.best, progress.stalled(0.05), progress.stalled(0.03)) == (10.4, True, False)
