"""Measures what a report costs: `python benchmarks/report_costs.py [RUNS ...]`, by default 2000 and 20000.

The runs are synthetic: ten solvers with traces of 60 to 400 iterations, on real 200-node networks in five
splits. The time until the page is usable needs playwright and a Chromium on PATH.
"""

import shutil
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from suite.harness.protocol import Protocol
from suite.harness.record import InstanceInfo, Provenance, Record, SolverInfo, Trace
from suite.harness.store import Results
from suite.instances import Instance, Reference, Solution, stream
from suite.reports import write_report
from suite.solvers.engine.loop import Engine

SOLVERS = ("mwis", "guided", "smoothed", "rl", "gnn", "dqn", "graph-q", "greedy", "mrc", "random")
SPLITS, NETWORKS = 5, 400
MACHINE = Provenance(
    machine="synthetic", cpu="none", workers=1, versions={}, finished="", wall_seconds=0, cpu_seconds=0
)


def fill(folder: Path, runs: int) -> None:
    """Writes the runs. Beyond 4,000 of them, the same networks get more seeds."""
    results, rng = Results(folder), np.random.default_rng(0)
    count = min(runs // len(SOLVERS), NETWORKS)
    for number, instance in enumerate(islice(stream("random-large-val"), count)):
        solution = _solution(instance, rng)
        info = InstanceInfo(
            name=instance.name,
            split=f"synthetic-{number % SPLITS}",
            content_hash=instance.content_hash,
            reference=Reference(10, 10.01),
        )
        for seed in range(runs // len(SOLVERS) // count):
            for place, name in enumerate(SOLVERS):
                trace = _trace(rng.lognormal(2.8 + 0.25 * place, 0.4), rng)
                record = Record(
                    key=f"{name}-{number}-{seed}",
                    solver=SolverInfo(label=name, name=name, track="pricing", code="0"),
                    instance=info,
                    seed=seed,
                    protocol=Protocol(),
                    engine="synthetic",
                    status="reached" if trace.objective[-1] >= 9 else "iteration-limit",
                    seconds=trace.seconds[-1],
                    trace=trace,
                    provenance=MACHINE,
                )
                results.add(record, instance, solution)


def _solution(instance: Instance, rng: np.random.Generator) -> Solution:
    # Real routes and a schedule of a real one's length. It is only drawn, so it need not deliver the flows.
    start = Engine(instance).solution()
    loaded = np.flatnonzero(start.flows.any(axis=0))
    sets = [np.unique(rng.choice(loaded, 20)) for _ in range(100)]
    return Solution(start.objective, sets, rng.dirichlet(np.ones(100)), start.flows)


def _trace(pace: float, rng: np.random.Generator) -> Trace:
    objective = 10 - 6 * np.exp(-np.cumsum(rng.exponential(1 / pace, 401)))
    points = min(max(int(np.searchsorted(objective, 9)), 60), 400) + 1
    master, pricing = rng.exponential(0.004, (2, points))
    return Trace(
        seconds=np.cumsum(master + pricing).tolist(),
        objective=objective[:points].tolist(),
        bound=[None] * points,
        master_seconds=master.tolist(),
        pricing_seconds=pricing.tolist(),
    )


def seconds_until_usable(page_file: Path) -> float:
    """From opening the page until a split's table and charts are shown."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        page.goto(f"{page_file.as_uri()}#synthetic-0")
        page.wait_for_selector(".current [data-name=time-split] svg")
        return time.perf_counter() - began


def main() -> None:
    for runs in map(int, sys.argv[1:] or (2000, 20000)):
        with tempfile.TemporaryDirectory() as folder:
            fill(Path(folder), runs)
            wall, cpu = time.perf_counter(), time.process_time()
            page = write_report([folder], folder).page
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            size, usable = page.stat().st_size / 1e6, seconds_until_usable(page)
        print(
            f"{runs:,} runs: built in {wall:.1f} s ({cpu:.1f} s CPU), {size:.1f} MB, usable in {usable:.2f} s"
        )


if __name__ == "__main__":
    main()
