"""What a proof costs: `python -m benchmarks.proof_costs [CASE ...]`. Times are CPU seconds."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from suite.instances import Cliques, Recipe, generate, read_solution, verify_bound, write_solution
from suite.solvers import best_solution

from .networks import FIRST_SEED

CASES = {
    "random-50": Recipe("random", 50),
    "random-200": Recipe("random", 200, 10),
    "grid-200": Recipe("grid", 200, 10),
    "radios-200": Recipe("random", 200, 10, channels=3, radios=2),
    "sinr-50": Recipe("random", 50, interference="sinr", rates=((4, 6), (9, 18), (16, 36))),
    "dense-500": Recipe("random", 500, 10, degree=30),
    "grid-2000": Recipe("grid", 2000, 10),
    "gateways-2000": Recipe("random", 2000, gateways=8),
    "random-20000": Recipe("random", 20_000, 60),
}


def measure(name: str, path: Path) -> str:
    """Solves the case as `suite solve` does, and checks the proof in its file."""
    instance = generate(CASES[name], FIRST_SEED)
    solution, writing = best_solution(instance), []
    for written in replace(solution, duals=None), solution:
        began = process_time()
        write_solution(path, instance, written)
        writing.append(process_time() - began)
    size = len(json.dumps(json.loads(path.read_text())["proof"], separators=(",", ":")))
    solution, began = read_solution(path, instance), process_time()
    checked = verify_bound(instance, solution)
    seconds = process_time() - began
    cliques = sum(len(part.weights) for part in solution.parts if isinstance(part, Cliques))
    regions = sum(not isinstance(part, Cliques) for part in solution.parts)
    return (
        f"{name}: {cliques} cliques and {regions} regions, "
        f"{size / 1e6:.3f} of {path.stat().st_size / 1e6:.3f} MB, "
        f"written in {writing[1] - writing[0]:.2f} s, checked in {seconds:.2f} s. {checked}"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for case in sys.argv[1:] or CASES:
            print(measure(case, Path(folder) / "solution.json"), flush=True)
