"""Measures the harness: what it adds to a run, how long resuming takes, and whether kills lose runs.

Run `python benchmarks/harness_costs.py [overhead] [resume] [kills]` on an idle machine.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median

import suite
from suite.harness import Results
from suite.harness.jobs import run_key

SUITE_RUN = [sys.executable, "-m", "suite", "run"]


def overhead(folder: Path) -> None:
    """With one worker, the time from one run's end to the next's, less the time in the master and pricer.

    So it counts all else: fork, conflict graph, the engine's loop, streaming, verifying and storing. Each
    solver's first run also waits for its warm-up, and is left out.
    """
    for split, limit in (("random-small", 10), ("random-medium", 10), ("random-large", 6)):
        out = folder / split
        suite.run("greedy,mwis,clique-cg", split, limit=limit, jobs=1, out=out, quiet=True, report=False)
        records = sorted(Results(out).records(), key=lambda record: record.provenance.finished)
        costs = defaultdict(list)
        for before, record in pairwise(records[2:]):
            ends = [datetime.fromisoformat(each.provenance.finished) for each in (before, record)]
            whole = (ends[1] - ends[0]).total_seconds()
            own = sum(record.trace.master_seconds + record.trace.pricing_seconds) or record.seconds
            costs[record.solver.label].append((whole - own, whole))
        for label, pairs in sorted(costs.items()):
            added, wholes = zip(*pairs, strict=True)
            print(
                f"{split}, {label}: a median of {1000 * median(added):.0f} ms (at most "
                f"{1000 * max(added):.0f}) in a run of {median(wholes):.2f} s; "
                f"{sum(added) / sum(wholes):.1%} in all"
            )


def resume(folder: Path, seeds: int = 250) -> None:
    """The whole command, on a finished folder of 2 solvers, 20 instances and 250 seeds.

    The runs of seed 0 are made, and copied to the other seeds.
    """
    suite.run("greedy,random", "random-medium", out=folder, quiet=True, report=False)
    results = Results(folder)
    for record in results.records():
        instance, solution = results.instance(record.instance.content_hash), results.solution(record)
        for seed in range(1, seeds):
            key = run_key(record.solver, record.instance, seed, record.protocol, record.engine)
            results.add(record.model_copy(update={"seed": seed, "key": key}), instance, solution)
    command = [*SUITE_RUN, "--solvers", "greedy,random", "--split", "random-medium", "--seeds", str(seeds)]
    times = []
    for _ in range(4):
        began = time.perf_counter()
        subprocess.run([*command, "--out", folder], check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    print(
        f"resuming {len(results.keys()):,} runs: a median of {median(times[1:]):.1f} s "
        f"({times[0]:.1f} s when the report has yet to be written)"
    )


def kills(folder: Path, count: int = 20) -> None:
    """`kill -9` at random moments; each stored run must still be there, untouched, at the end."""
    command = [*SUITE_RUN, "--solvers", "greedy,random", "--split", "random-small", "--seeds", "30"]
    command += ["--out", str(folder)]
    stored: dict[str, str] = {}
    moments, damaged, midway = random.Random(0), 0, 0
    for _ in range(count):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
            # Start-up takes a second or two, and most kills should fall among the runs.
            while moments.random() > 0.002 and len(Results(folder).keys()) == len(stored) < 1200:
                time.sleep(0.01)
            time.sleep(moments.uniform(0, 0.5))
            os.killpg(process.pid, signal.SIGKILL)
        results, known = Results(folder), len(stored)
        stored = {record.key: record.provenance.finished for record in results.all_records()} | stored
        damaged, midway = damaged + len(results.damaged), midway + (len(stored) > known)
    subprocess.run(command, check=True, capture_output=True)
    final = {record.key: record.provenance.finished for record in Results(folder).records()}
    print(
        f"{count} kills, {midway} of them among runs: of {len(stored)} runs finished by then, "
        f"{len(stored.items() - final.items())} lost or repeated and {damaged} damaged; "
        f"{len(final)} of 1200 in the end"
    )


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (overhead, resume, kills)}
    for name in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory() as scratch:
            measures[name](Path(scratch))
