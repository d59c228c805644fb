"""The solvers' figures in docs/performance.md.

Run `python -m benchmarks.targets [NAME ...]`, with names from MEASURES. Times are CPU time.
"""

import resource
import sys
from statistics import geometric_mean, median
from time import process_time

from suite.instances import Instance
from suite.instances.rules.interference import conflict_graph
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.engine.loop import initial_sets
from suite.solvers.engine.master import Master, WholeMaster
from suite.solvers.pricers.mwis import Mwis
from suite.solvers.rivals.textbook import Textbook

from .general_networks import to_gateways
from .networks import network, open_run, pricing_run, target

FAMILIES = ("random", "grid")


def replay(kind: type[Master], instance: Instance, sets: tuple) -> float:
    """Seconds that a master takes over these sets, solving after each."""
    began, master = process_time(), kind(instance)
    for fresh in initial_sets(instance), *([links] for links in sets):
        for links in fresh:
            master.add(links)
        master.solve()
    return process_time() - began


def untuned_textbook(instance: Instance, goal: float, time_limit: float) -> tuple[float, float, tuple]:
    """Its seconds until the goal or the limit, its objective then, and the sets that it has priced."""
    began, solver = process_time(), Textbook(tuned=False)
    solver.start(instance)
    for solution in solver.iterations():
        if (seconds := process_time() - began) > time_limit or solution.objective >= goal:
            break
    return seconds, solution.objective, solver.master.sets[len(initial_sets(instance)) :]


def textbook(families: tuple[str, ...] = FAMILIES, count: int = 4, time_limit: float = 40) -> None:
    """Time to within 10% at 200 nodes, beside textbook column generation.

    On some grids that takes many minutes, so it is stopped at a limit. clique-cg still goes to the target,
    and its lead is understated. mwis goes as far as the baseline got.
    """
    for family in families:
        rows = []
        for instance in (network(family, 200, number=number) for number in range(count)):
            seconds, objective, sets = untuned_textbook(instance, target(instance), time_limit)
            masters = [replay(kind, instance, sets) for kind in (WholeMaster, Master)]
            mwis = pricing_run(Mwis(), instance, min(target(instance), objective))
            ours = open_run(instance, target(instance))
            rows.append((seconds, len(sets), ours, *mwis, *masters))
            print(f"  {instance.name}:", *(f"{value:.4g}" for value in rows[-1]), flush=True)
        base, base_count, ours, mwis, mwis_count, plain, shared = map(geometric_mean, zip(*rows, strict=True))
        print(
            f"{family}: textbook {base:.1f} s, {base_count:.0f} iterations; clique-cg {ours:.3f} s "
            f"({base / ours:.0f} times sooner); mwis {mwis:.2f} s ({base / mwis:.1f} times), "
            f"{mwis_count:.0f} iterations; the master {shared:.2f} s against {plain:.1f} s "
            f"({plain / shared:.1f} times)"
        )


def proof_times(instance: Instance, gaps: tuple[float, ...], time_limit: float) -> list[float]:
    """Seconds until clique-cg has proven each gap; infinite if it never did."""
    began, seen = process_time(), []
    best_solution(
        instance, min(gaps), time_limit, lambda found: seen.append((found.gap, process_time() - began))
    )
    return [next((seconds for gap, seconds in seen if gap <= wanted), float("inf")) for wanted in gaps]


def show_proofs(
    family: str, nodes: int, demands: int, count: int, gaps: tuple[float, ...], limit: float
) -> None:
    rows = [proof_times(network(family, nodes, demands, number), gaps, limit) for number in range(count)]
    for gap, times in zip(gaps, zip(*rows, strict=True), strict=True):
        print(
            f"{family}, {nodes} nodes, {demands} demands, {count} networks: {gap:.1%} in a median of "
            f"{median(times):.2f} s, at most {max(times):.2f} s",
            flush=True,
        )


def proofs() -> None:
    for family in FAMILIES:
        show_proofs(family, 200, 3, 9, (0.01, 0.001), 20)
        show_proofs(family, 200, 20, 5, (0.02,), 30)


def gateways() -> None:
    """Every node sends to any of the gateways. Each size is run in turn, so the peak memory is the last's."""
    for nodes, count, gap, limit, networks in (1000, 1, 0.01, 20, 5), (3000, 32, 0.03, 60, 3):
        times = [proof_times(to_gateways(nodes, count, k), (gap,), limit)[0] for k in range(networks)]
        listed = ", ".join(f"{seconds:.2f}" for seconds in times)
        print(f"{nodes:,} nodes to {count}: {gap:.0%} in {listed} s; {peak_gb():.2f} GB", flush=True)


def many_gateways() -> None:
    for nodes, count in (20_000, 1), (30_000, 320):
        instance = to_gateways(nodes, count)
        began, best = process_time(), best_solution(instance, 0.03, 60)
        seconds = process_time() - began
        print(f"{nodes:,} nodes to {count}: {best.gap:.1%} after {seconds:.0f} s; {peak_gb():.2f} GB")


def peak_gb() -> float:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


def conflicts() -> None:
    for nodes in 200, 2000, 20_000:
        instance, times = network("random", nodes), []
        for _ in range(5):
            began = process_time()
            graph = conflict_graph(instance)
            times.append(process_time() - began)
        megabytes = graph.indices.nbytes / 1e6
        print(f"conflicts, {nodes:,} nodes: {1000 * median(times):.1f} ms, {megabytes:.1f} MB")


MEASURES = textbook, proofs, conflicts, gateways, many_gateways

if __name__ == "__main__":
    warm = network("grid", 50)
    pricing_run(Mwis(), warm, target(warm))
    for each in warm, to_gateways(60, 2):
        best_solution(each, gap=1e-6)
    measures = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or measures:
        measures[name]()
