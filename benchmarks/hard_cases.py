"""The gaps that `suite.solve` proves on hard networks, for docs/performance.md.

Run `python -m benchmarks.hard_cases [NAME ...]` on an idle machine, since the limits are wall time.
"""

import sys
from time import perf_counter

import suite
from suite.instances import Recipe, generate, verify_bound

from .networks import FIRST_SEED
from .targets import peak_gb

CASES = {
    "dense": (Recipe("random", 500, 10, degree=33), 20, 3),
    "grid": (Recipe("grid", 2000, 10), 60, 3),
    "5000": (Recipe("random", 5000, 60), 60, 2),
    "20000": (Recipe("random", 20_000, 60), 60, 1),
}
"""The recipe, the time limit and the number of networks. The memory of a row includes those before it."""


def measure(recipe: Recipe, seconds: float, count: int) -> None:
    for number in range(count):
        instance = generate(recipe, FIRST_SEED + number)
        began = perf_counter()
        solution = suite.solve(instance, time_limit=seconds).solution
        solved, peak = perf_counter(), peak_gb()
        checked = verify_bound(instance, solution)
        print(
            f"{instance.name}, degree {len(instance.links) / recipe.nodes:.0f}: {solution.objective:.4g} "
            f"with a gap of {solution.gap:.1%} after {solved - began:.0f} s, in {peak:.1f} GB; "
            f"proof {'confirmed' if checked.proven else 'NOT confirmed'} in {perf_counter() - solved:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        measure(*CASES[name])
