"""The figures for channels and SINR in docs/performance.md.

Run `python -m benchmarks.general_targets [NAME ...]`, with names from MEASURES. All times are CPU time.
"""

import signal
import sys
import tracemalloc
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from statistics import median
from time import process_time

from suite.instances import Instance, Radio, verify
from suite.solvers.clique_cg.solver import PricedSolution, best_solution

from .general_networks import to_gateways, with_radio
from .networks import network

CHANNELS, SINR = Radio(channels=3, radios=2), Radio(interference="sinr", rates=((5, 41),))
GAP, LIMIT = 0.01, 60


@dataclass(frozen=True)
class Run:
    """clique-cg's last solution, when it first came within 10% of that, and when it had proven GAP."""

    instance: Instance
    solution: PricedSolution
    near_after: float
    proven_after: float

    def __str__(self) -> str:
        proof = f" after {self.proven_after:.2f} s" if self.proven_after < inf else ""
        return (
            f"{self.solution.objective:.4g} with a gap of {self.solution.gap:.1%}{proof}; "
            f"within 10% of that after {self.near_after:.3f} s"
        )


def run(instance: Instance) -> Run:
    """Solves to GAP, or is interrupted at LIMIT. The conflict graph is built off the clock."""
    _ = instance.conflicts
    seen: list[tuple[float, PricedSolution]] = []
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, LIMIT)
    began = process_time()
    with suppress(KeyboardInterrupt):
        best_solution(instance, GAP, inf, lambda solution: seen.append((process_time() - began, solution)))
    if signal.setitimer(signal.ITIMER_PROF, 0)[0] and not (seen and seen[-1][1].gap <= GAP):
        raise KeyboardInterrupt  # It was the user's.
    last = seen[-1][1]
    verify(instance, last)
    near = next(seconds for seconds, solution in seen if solution.objective >= 0.9 * last.objective)
    return Run(instance, last, near, next((seconds for seconds, found in seen if found.gap <= GAP), inf))


def row(title: str, instances: list[Instance]) -> list[Run]:
    print(title, flush=True)
    runs = []
    for instance in instances:
        runs.append(run(instance))
        print(f"  {runs[-1]}", flush=True)
    gap, seconds = median(each.solution.gap for each in runs), median(each.proven_after for each in runs)
    proof = f", and {GAP:.0%} after {seconds:.2f} s" if seconds < inf else ""
    print(f"  medians: a gap of {gap:.1%}{proof}", flush=True)
    return runs


def random_networks(radio: Radio, nodes: int, count: int) -> list[Instance]:
    return [with_radio(network("random", nodes, number=number), radio) for number in range(count)]


def tsch() -> None:
    instances = [with_radio(to_gateways(250, 1, number), Radio(channels=16)) for number in range(5)]
    row("250 nodes to a gateway, 16 channels, 1 radio", instances)


def memory() -> None:
    """What building and solving a network allocates at most, HiGHS apart."""
    for count in 4, 16, 64:
        tracemalloc.start()
        instance = run(with_radio(to_gateways(250, 1), Radio(channels=count))).instance
        peak, conflicts = tracemalloc.get_traced_memory()[1] / 1e6, instance.conflicts.indices.nbytes / 1e6
        tracemalloc.stop()
        print(f"{count} channels, 250 nodes: conflicts {conflicts:.0f} MB, peak {peak:.0f} MB", flush=True)


def channels() -> None:
    for nodes in 50, 200:
        row(f"3 channels, 2 radios, {nodes} nodes", random_networks(CHANNELS, nodes, 5))


def sinr() -> None:
    for nodes, count in (50, 5), (100, 3), (200, 3):
        row(f"SINR, {nodes} nodes", random_networks(SINR, nodes, count))


def compile_kernels() -> None:
    """Solves small networks in no row, so that no row waits for numba."""
    for radio in CHANNELS, SINR:
        for number in 100, 101:
            best_solution(with_radio(network("random", 40, number=number), radio), gap=1e-4)
    best_solution(with_radio(to_gateways(40, 1, 100), Radio(channels=4)), gap=1e-4)


MEASURES = channels, tsch, memory, sinr

if __name__ == "__main__":
    compile_kernels()
    measures = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or measures:
        measures[name]()
