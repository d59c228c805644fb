"""Measures the harness: what it adds to a run, how long resuming takes, and whether kills lose runs.

Run `python benchmarks/harness_costs.py [overhead] [share] [resume] [kills]` on an idle machine.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from unittest.mock import patch

from highspy import Highs

import suite
from suite.harness import Results
from suite.harness.jobs import run_key
from suite.harness.record import Record
from suite.solvers import iterate
from suite.solvers.pricers.mwis import Mwis

SUITE_RUN = [sys.executable, "-m", "suite", "run"]


def timed_runs(
    solvers: list[str], split: str, limit: int, out: Path
) -> Iterator[tuple[Record, float, float]]:
    """Each run on one worker, the seconds since the end of the one before, and those outside the solver.

    The last are all but the master and pricer: fork, conflict graph, streaming, verifying and storing. Left
    out are each solver's first run, which waits for its warm-up, and runs that were cut off in mid-iteration.
    """
    suite.run(solvers, split, limit=limit, time_limit=20, jobs=1, out=out, quiet=True, report=False)
    records = sorted(Results(out).records(), key=lambda record: record.provenance.finished)
    for before, record in pairwise(records[len(solvers) - 1 :]):
        ends = [datetime.fromisoformat(each.provenance.finished) for each in (before, record)]
        whole = (ends[1] - ends[0]).total_seconds()
        own = sum(record.trace.master_seconds + record.trace.pricing_seconds) or record.seconds
        if record.status != "time-limit":
            yield record, whole, whole - own


def overhead(folder: Path) -> None:
    """What the harness adds to a run."""
    for split, limit in (("random-small", 10), ("random-medium", 10), ("random-large", 6)):
        costs = defaultdict(list)
        for record, whole, added in timed_runs(["greedy", "mwis", "clique-cg"], split, limit, folder / split):
            costs[record.solver.label].append((added, whole))
        for label, pairs in sorted(costs.items()):
            added, wholes = zip(*pairs, strict=True)
            print(
                f"{split}, {label}: a median of {1000 * median(added):.0f} ms (at most "
                f"{1000 * max(added):.0f}) in a run of {median(wholes):.2f} s; "
                f"{sum(added) / sum(wholes):.1%} in all"
            )


class TimedHighs:
    """Stands in for HiGHS, and adds up the time in its methods."""

    seconds = 0.0

    def __init__(self) -> None:
        self._highs = Highs()

    def __getattr__(self, name: str):
        method = getattr(self._highs, name)

        def timed(*arguments):
            began = time.perf_counter()
            result = method(*arguments)
            TimedHighs.seconds += time.perf_counter() - began
            return result

        setattr(self, name, timed)
        return timed


def share(folder: Path) -> None:
    """The share of mwis's runs that is neither HiGHS nor the pricer. The engine's part is from a replay."""
    for split, limit in ("random-large", 20), ("grid-large", 8):
        rows, results = [], Results(folder / split)
        for record, whole, added in timed_runs(["mwis"], split, limit, folder / split):
            instance, steps = results.instance(record.instance.content_hash), len(record.trace.master_seconds)
            next(islice(iterate(Mwis(), instance), 3, None))  # loads the kernels
            TimedHighs.seconds = 0.0
            with patch("suite.solvers.engine.lp.Highs", TimedHighs):
                master = sum(step.master_seconds for step in islice(iterate(Mwis(), instance), steps))
            rows.append((master - TimedHighs.seconds, added, whole))
        engine, harness, total = map(sum, zip(*rows, strict=True))
        usual = median((own + added) / whole for own, added, whole in rows)
        print(
            f"{split}, {len(rows)} runs in {total:.0f} s: the engine {engine / total:.1%} and the harness "
            f"{harness / total:.1%}; together {usual:.1%} of the median run"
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
    measures = {measure.__name__: measure for measure in (overhead, share, resume, kills)}
    for name in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory() as scratch:
            measures[name](Path(scratch))
