import compileall
import gc
import os
import textwrap
from pathlib import Path

import pytest

# On a busy machine, the threads of torch wait on each other for minutes over our tiny networks.
os.environ.update(MKL_NUM_THREADS="1", OMP_WAIT_POLICY="passive")

# With torch and pandas imported, full collections would take a tenth of the time, most of it within numba.
gc.set_threshold(20_000, 10, 100)

_FIRST = (
    "solvers/test_general_model.py",
    "suite/test_first_run.py",
    "suite/test_caches.py",
    "solvers/test_fingerprint.py",
    "harness/test_statistics.py",
    "instances/readers/",
    "harness/",
    "reports/",
    "solvers/test_tdma.py",
    "suite/",
    "golden/",
    "solvers/",
)
"""The order of the test files. Two processes that need a kernel at the same moment both compile it.

So while one compiles the engine and `clique-cg` for the first file, the other has files that need neither,
and then files that need only the engine. The short files come last, so that both end together.
"""

_PLUGIN = """\
import ctypes, os, pathlib, subprocess, sys, time
import numpy as np
from suite.instances import Solution
from suite.solvers import Engine, Pricer, Proposal, Solver
HERE = pathlib.Path(__file__).parent
{top}
class Plugin({base}):
    name = {name!r}
{members}
    def {method}:
{body}
"""


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would hand out the files with the most tests first.
    if not hasattr(config, "workerinput"):
        # Under PYTHONDONTWRITEBYTECODE, each of the many subprocesses would parse the package again.
        for folder in ("suite", "reports", "harness", "solvers", "instances"):
            compileall.compile_dir(config.rootpath / folder, quiet=2)


def pytest_collection_modifyitems(items):
    def place(item):
        path = os.path.relpath(item.path, Path(__file__).parent)
        return next((k for k, start in enumerate(_FIRST) if path.startswith(start)), len(_FIRST))

    items.sort(key=place)


@pytest.fixture(autouse=True, scope="session")
def no_cold_start():
    """What `solve` does in this process must not depend on which tests have compiled kernels before."""
    from suite.solvers.clique_cg.cold_start import ColdStart

    ColdStart._seconds_left = 0.0


@pytest.fixture(scope="session")
def write_plugin():
    """Writes a solver whose one method runs `body` and then, if it is a pricer, plays greedily."""

    def write(path, body="", *, top="", members="", name=None, open_track=False):
        body = textwrap.dedent(body) + "\nreturn self.instance.conflicts.greedy(state.weights)" * (
            not open_track
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        text = _PLUGIN.format(
            top=textwrap.dedent(top),
            base="Solver" if open_track else "Pricer",
            name=name or path.stem,
            members=textwrap.indent(textwrap.dedent(members), " " * 4),
            method="solve(self, report)" if open_track else "propose(self, state)",
            body=textwrap.indent(body, " " * 8),
        )
        path.write_text(text)
        return path

    return write


@pytest.fixture(scope="session")
def small_cases():
    """Four 25-node networks that start below 85% of their optimum, which exact pricing has proven."""
    from itertools import count, islice

    from suite.instances import Case, Recipe, Reference, generate
    from suite.solvers import iterate
    from suite.solvers.pricers.mwis import Mwis

    def cases():
        for seed in count():
            instance, objectives = generate(Recipe("random", 25), seed, f"small-{seed}"), []
            for step in iterate(Mwis(), instance):
                objectives.append(step.state.objective)
                if step.solution.gap is not None and step.solution.gap < 1e-7:
                    break
            if objectives[0] < 0.85 * objectives[-1]:
                yield Case(instance, "small", Reference(objectives[-1], step.solution.upper_bound))

    return list(islice(cases(), 4))


@pytest.fixture(scope="session")
def small_folder(small_cases, tmp_path_factory):
    """`small_cases` as instance files."""
    from suite.instances import write_instance

    folder = tmp_path_factory.mktemp("cases") / "small"
    for case in small_cases:
        write_instance(folder / f"{case.instance.name}.json", case.instance, case.reference)
    return folder


@pytest.fixture(scope="session")
def wait_until():
    """Waits for a condition, for long enough even on a loaded machine that has yet to compile."""
    import time

    def wait(condition, seconds=240):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "It did not happen."
            time.sleep(0.02)
        return found

    return wait
