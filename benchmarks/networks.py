"""The networks that the benchmarks use, and how a run on one is timed."""

from functools import cache
from time import process_time

from suite.instances import Instance, Recipe, generate
from suite.solvers import Pricer, iterate
from suite.solvers.clique_cg.solver import CliqueCg, best_solution

FIRST_SEED = 5 * 10**12
"""No split or stream has seeds from here on, so nothing was tuned on these networks."""
MOST_ITERATIONS = 400


@cache
def network(family: str, nodes: int, demands: int = 3, number: int = 0) -> Instance:
    """With its conflict graph built, since that is off the clock."""
    instance = generate(Recipe(family, nodes, demands), FIRST_SEED + number)
    _ = instance.conflicts
    return instance


@cache
def target(instance: Instance) -> float:
    """90% of a solution that is proven within 0.5%."""
    return 0.9 * best_solution(instance, gap=0.005).objective


def pricing_run(pricer: Pricer, instance: Instance, goal: float) -> tuple[float, int]:
    """Seconds and iterations until the goal or the iteration limit."""
    began = process_time()
    steps = iterate(pricer, instance)
    state = next(s.state for s in steps if s.state.objective >= goal or s.state.iteration == MOST_ITERATIONS)
    return process_time() - began, state.iteration


def open_run(instance: Instance, goal: float) -> float:
    """Seconds until clique-cg reports the goal."""

    def report(solution) -> None:
        if solution.objective >= goal:
            raise TimeoutError

    began, solver = process_time(), CliqueCg()
    try:
        solver.start(instance)
        solver.solve(report)
    except TimeoutError:
        return process_time() - began
    raise RuntimeError(f"clique-cg ended short of {goal} on {instance.name}.")
