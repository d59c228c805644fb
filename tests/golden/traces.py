"""Golden traces: what each versioned part does on a few small networks that are in no split.

    python tests/golden/traces.py

records them in `traces.json`. It refuses to change a trace unless a version that covers it has been raised
in `solvers/versions.py`. To add a network, add a line to NETWORKS and record again.
"""

import json
import math
import sys
import zlib
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from numpy.lib.introspect import opt_func_info

from suite import solvers
from suite.harness import protocol, referee, solving
from suite.instances import TOLERANCE, Demand, Edge, Radio, Recipe, build_instance, generate
from suite.solvers import learning, versions
from suite.solvers.plugins.builtin import BUILTINS, SEVERAL_SETS
from suite.solvers.plugins.choices import choose

FILE = Path(__file__).with_name("traces.json")


def to_gateways():
    """Unequal loads to either of two gateways, with a cable and acks. Its demands share flow variables."""
    base = generate(Recipe("random", 40), 13)
    demands = [Demand(node, base.nodes[:2], 1 + k / 7) for k, node in enumerate(base.nodes[2:])]
    cable = Edge(base.nodes[5], base.nodes[0], 20.0, wired=True)
    return build_instance("gateways", base.nodes, base.positions, demands, Radio(acks=True), [cable])


NETWORKS = {
    "random-30": lambda: generate(Recipe("random", 30), 7),
    "random-40-at-2-mw": lambda: generate(Recipe("random", 40, demands=2, power_mw=2.0), 11),
    "random-60": lambda: generate(Recipe("random", 60), 3),
    "grid-24": lambda: generate(Recipe("grid", 24), 5),
    "gateways-40": to_gateways,
}

GENERAL_NETWORKS = {
    "channels-40": lambda: generate(Recipe("random", 40, channels=3, radios=2), 17),
    "sinr-40": lambda: generate(Recipe("random", 40, interference="sinr", rates=((5, 41),)), 17),
}
"""Only clique-cg and gnn are traced on these."""

SETTINGS = {
    "smoothed": ["memory=0"],
    "textbook": ["tuned=false"],
    "rl": ["scores=duals", "search=greedy"],
    "gnn": ["scores=flat"],
    "q-table": ["rule=random"],
}
"""Parameters that reach code which a solver's defaults do not."""

CPU_BOUND = {"clique-cg", "guided", "clique_routing", "mwu", "backpressure"}
"""These magnify last bits, and their sums and sorts use the CPU's vector instructions.

So these traces are compared only on the kind of CPU that recorded them.
"""

ITERATIONS = 10
REPORTS = 12
FEWER_REPORTS = {"mwu": 3, "backpressure": 3}
"""Each of their reports takes hundreds of slots."""
PRECISION = 1e-5
"""Numbers are compared with this relative tolerance, as their last bits differ between CPUs."""


@cache
def network(name):
    return (NETWORKS | GENERAL_NETWORKS)[name]()


@cache
def cpu():
    """What numba compiles for here, and the vector instructions that numpy uses."""
    vectors = opt_func_info("^exp$", "float64")["exp"]["dd"]["current"]
    return f"{numba.config.CPU_NAME or get_host_cpu_name()} {vectors}"


def checksum(indices):
    return f"{zlib.crc32(np.asarray(indices, '<i8').tobytes()):08x}"


def summary(values):
    """One number that depends on every value of an array, and on its place."""
    values = np.ravel(values).astype(float)
    return float(values @ (1 + np.arange(len(values)) % 7))


def protocol_constants():
    return asdict(protocol.Protocol()) | {
        "checkpoint": referee.CHECKPOINT,
        "close": referee.CLOSE,
        "most_repeats": referee.MOST_REPEATS,
        "free_reports": solving.FREE_REPORTS,
        "tolerance": TOLERANCE,
    }


def model(instance):
    links = range(len(instance.links))
    conflicts = [(link, other) for link in links for other in sorted(instance.conflicts.neighbours(link))]
    weights = np.random.default_rng(0).random(len(links))
    return {
        "content_hash": instance.content_hash,
        "jamming_radius": instance.radio.jamming_radius,
        "links": checksum(instance.links),
        "capacities": summary(instance.capacities),
        "conflicts": checksum(conflicts),
        "greedy": checksum(instance.conflicts.greedy(weights)),
        "fill": checksum(instance.conflicts.fill([0], weights)),
    }


def engine(instance):
    """Steps the engine with sets that depend on no solver. The last one is a repeat."""
    loop, rng = solvers.Engine(instance), np.random.default_rng(0)
    trace = [[checksum(np.concatenate(loop.state.sets)), loop.state.objective]]
    for _ in range(ITERATIONS):
        links = instance.conflicts.greedy(loop.state.weights * (1 + rng.random(len(instance.links))))
        state = loop.step(solvers.Proposal(links, loop.state.weights.sum()))
        trace.append([state.objective, summary(state.duals), summary(state.flows), loop.upper_bound])
    return [*trace, loop.step(links).repeats]


def pricer(wish, instance):
    return _priced(_loaded(wish), instance)


def fallback(instance):
    class Idle(solvers.Pricer):
        def propose(self, state):
            return self.instance.conflicts.greedy(state.weights) if state.iteration % 2 else []

    return _priced(solvers.ExactFallback(Idle()), instance)


def open_solver(wish, instance):
    solver, trace = _loaded(wish), []

    def report(solution):
        trace.append([solution.objective, solution.upper_bound])
        if len(trace) == FEWER_REPORTS.get(wish, REPORTS):
            raise solving.Stop

    solver.start(instance, seed=1)
    with suppress(solving.Stop):
        solver.solve(report)
    return trace


def toolkit(instance):
    conflicts, rng, trends = instance.conflicts, np.random.default_rng(0), solvers.Trends(instance)
    weights = rng.random(len(instance.links)) * (rng.random(len(instance.links)) < 0.5)
    for state in _states(instance):
        trends.update(state)
    known = np.isin(np.arange(len(weights)), state.sets[0]) + weights / 10
    distances, paths = solvers.Routes(instance).shortest(weights + 0.1)
    return {
        "new_set": checksum(solvers.new_set(conflicts.greedy, known, state, rng)),
        "first_improving": checksum(solvers.first_improving(conflicts.greedy, [known, weights], state, rng)),
        "heavy_set": checksum(solvers.heavy_set(conflicts, weights, rng, kicks=5)),
        "heavy_maximal_set": checksum(solvers.heavy_maximal_set(conflicts, weights, known, rng, kicks=5)),
        "heaviest_set": checksum(solvers.heaviest_set(conflicts, weights)[0]),
        "heaviest_set_by_scip": checksum(solvers.heaviest_set_by_scip(conflicts, weights)[0]),
        "shortest": [summary(distances), checksum(np.concatenate(paths))],
        "trends": [summary(trends.smoothed), summary(trends.uses)],
    }


def clique_routing(instance):
    return summary(solvers.clique_routing(instance, np.random.default_rng(0), 5).loads)


def features(instance):
    found = learning.LinkFeatures(instance)
    for state in _states(instance):
        found.update(state)
    return dict(zip(learning.FEATURES, map(summary, found.matrix().T), strict=True))


def _states(instance):
    loop, rng = solvers.Engine(instance), np.random.default_rng(0)
    yield loop.state
    for _ in range(3):
        yield loop.step(instance.conflicts.greedy(loop.state.weights + rng.random(len(instance.links))))


def _loaded(wish):
    (choice,) = choose(wish)
    (solver,) = choice.source.classes().values()
    method = choice.build(solver)
    method.load()
    return method


def _priced(method, instance):
    steps = islice(solvers.iterate(method, instance, seed=1), 1, ITERATIONS + 1)
    return [[checksum(s.state.sets[-1]), s.state.objective, s.solution.upper_bound] for s in steps]


def several_columns(name, instance):
    steps = islice(solvers.iterate(_loaded(name), instance, seed=1, columns=4), 1, 4)
    return [[checksum(np.concatenate(step.state.sets)), step.state.objective] for step in steps]


def _subjects():
    """For each thing that is traced on every network: its part in VERSIONS, if any, and its tracer."""
    subjects = {"model": (None, model), "engine": (None, engine)}
    subjects |= {"toolkit": ("toolkit", toolkit), "learning": ("learning", features)}
    subjects |= {"fallback": ("fallback", fallback), "clique_routing": ("toolkit", clique_routing)}
    for name, builtin in BUILTINS.items():
        for wish in (name, *(f"{name}:{setting}" for setting in SETTINGS.get(name, ()))):
            subjects[wish] = (name, partial(pricer if builtin.track == "pricing" else open_solver, wish))
    return subjects


SUBJECTS = _subjects()
NAMES = ["protocol", *(f"{subject} on {name}" for subject in SUBJECTS for name in NETWORKS)]
NAMES += [f"{solver} on {name}" for solver in ("clique-cg", "gnn") for name in GENERAL_NETWORKS]
SUBJECTS |= {f"{name} with 4 columns": (name, partial(several_columns, name)) for name in SEVERAL_SETS}
NAMES += [f"{name} with 4 columns on random-60" for name in SEVERAL_SETS]


def traced(name):
    """What a subject does now, with the versions that cover it."""
    if name == "protocol":
        return {"versions": {"engine": versions.engine_version([])}, "trace": protocol_constants()}
    subject, _, where = name.partition(" on ")
    (part, tracer), instance = SUBJECTS[subject], network(where)
    covering = {part: versions.VERSIONS[part]} if part else {}
    covering["engine"] = versions.engine_version([instance])
    rounded = json.loads(json.dumps(tracer(instance)), parse_float=lambda text: float(f"{float(text):.8g}"))
    return {"versions": covering, "trace": rounded} | (
        {"cpu": cpu()} if subject.split()[0] in CPU_BOUND else {}
    )


def difference(old, new, place="trace"):
    """Where two traces first differ, or None."""
    if isinstance(old, dict) and isinstance(new, dict):  # A key that is new traces more than before.
        inner = [(f"{place}[{key!r}]", old[key], new.get(key)) for key in old]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        inner = [(f"{place}[{k}]", *pair) for k, pair in enumerate(zip(old, new, strict=True))]
    else:
        numbers = isinstance(old, float) and isinstance(new, float)
        same = math.isclose(old, new, rel_tol=PRECISION, abs_tol=1e-9) if numbers else old == new
        return None if same else f"{place} was {old!r:.60} and is {new!r:.60}"
    return next(filter(None, (difference(was, now, where) for where, was, now in inner)), None)


def objection(name, old, new):
    """Why the new trace may not replace the old one, or None if it may."""
    for part, version in old["versions"].items():
        if new["versions"][part] < version:
            return f"{name}: the version of {part} went down from {version}."
    comparable = new["versions"] == old["versions"] and new.get("cpu") == old.get("cpu")
    if comparable and (found := difference(old["trace"], new["trace"])):
        part = next(iter(new["versions"]))
        return (
            f"{name}: behaviour changed: raise the version of {part} in solvers/versions.py, "
            f"and run `python tests/golden/traces.py`. The {found}."
        )
    return None


def recorded(file=FILE):
    return json.loads(file.read_text()) if file.exists() else {}


def record(file=FILE, names=NAMES):
    """Writes the traces, unless there are objections, which it returns."""
    before, now = recorded(file), {name: traced(name) for name in names}
    objections = [
        found for name in now if name in before and (found := objection(name, before[name], now[name]))
    ]
    for name in now.keys() & before.keys():
        old, new = before[name], now[name]
        if old["versions"] == new["versions"] and old.get("cpu") != new.get("cpu"):
            now[name] = old  # It could not be compared here, so it is not replaced.
    if not objections:
        lines = [f"{json.dumps(name)}: {json.dumps(trace)}" for name, trace in now.items()]
        file.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return objections


if __name__ == "__main__":
    if refused := record():
        sys.exit("\n".join([*refused, "Nothing was recorded."]))
    print(f"Recorded {len(NAMES)} traces in {FILE}.")
