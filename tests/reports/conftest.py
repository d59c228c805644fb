import os
import shutil
import zlib
from importlib import import_module

import pytest

from suite.harness.protocol import Protocol
from suite.harness.record import InstanceInfo, Provenance, Record, SolverInfo, Trace
from suite.harness.store import Results
from suite.instances import Reference, build_instance
from suite.reports import published
from suite.solvers.engine.loop import Engine
from suite.solvers.versions import VERSIONS

_FULL_SUITE = os.environ.get("LINKSCHED_FULL_TESTS") == "1"


def _chain(number, nodes=("a", "b", "c", "d")):
    positions = [[(20 + number / 100) * k, 0] for k in range(len(nodes))]
    return build_instance(
        name=f"net-{number}", nodes=nodes, positions=positions, demands=[(nodes[0], nodes[-1])]
    )


def _record(solver="greedy", number=0, hit=3, *, objectives=None, step=0.1, seed=0, **changes):
    """A run on instance `number`, whose reference is 10, that reaches 9 at iteration `hit`, or never."""
    if objectives is None:
        objectives = [5.0] * 10 if hit is None else [5.0] * hit + [9.0]
    points, machine = len(objectives), changes.pop("machine", "cpu (here)")
    info = InstanceInfo(
        name=f"net-{number}",
        split=changes.pop("split", "random-small@1"),
        content_hash=changes.pop("content_hash", None) or _chain(number).content_hash,
        reference=Reference(reference := changes.pop("reference", 10), reference * 1.005),
        level=changes.pop("level", None),
    )
    who = SolverInfo(
        label=solver,
        name=solver,
        track=changes.pop("track", "pricing"),
        code=changes.pop("code", str(VERSIONS.get(solver, "c0"))),
    )
    fields = {
        "solver": who,
        "instance": info,
        "seed": seed,
        "protocol": Protocol(),
        "engine": "e1",
        "status": "reached" if max(objectives, default=0) >= 9 else "stalled",
        "seconds": step * points,
        "trace": Trace(
            seconds=[step * (k + 1) for k in range(points)],
            objective=objectives,
            bound=[None] * points,
            master_seconds=[0.75 * step] * points,
            pricing_seconds=[0.25 * step] * points,
        ),
        "provenance": Provenance(
            machine=machine, cpu="cpu", workers=1, versions={}, finished="2025", wall_seconds=1, cpu_seconds=1
        ),
    } | changes
    identity = repr([fields[name] for name in ("solver", "instance", "seed", "protocol", "engine")])
    return Record(key=f"{zlib.crc32(identity.encode()):08x}", **fields)


@pytest.fixture(scope="session")
def chain():
    return _chain


@pytest.fixture(scope="session")
def record():
    return _record


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """Writes records into a new results folder, each with a real solution of its instance."""

    def stored(records, instance=None):
        results = Results(tmp_path_factory.mktemp("results"))
        for run in records:
            network = instance or _chain(int(run.instance.name.removeprefix("net-")))
            results.add(run, network, Engine(network).solution())
        return results.folder

    return stored


@pytest.fixture(autouse=True)
def published_folder(tmp_path, monkeypatch):
    """No test sees, or writes, the results that ship with the package."""
    monkeypatch.setattr(published, "FOLDER", tmp_path / "published")
    return published.FOLDER


@pytest.fixture(scope="session")
def program():
    """The path of a program. Without it the test is skipped, unless the full suite was asked for."""

    def found(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        give_up = pytest.fail if _FULL_SUITE else pytest.skip
        return give_up(f"{names[0]} is not on PATH")

    return found


@pytest.fixture(scope="session")
def library():
    """Imports a module, on the same terms."""
    return import_module if _FULL_SUITE else pytest.importorskip


@pytest.fixture(scope="module")
def browser(program, library):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with library("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
