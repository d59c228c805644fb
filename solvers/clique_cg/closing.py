"""The last digits: column generation on the shared master, with duals smoothed towards the best proof."""

from collections.abc import Iterator

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.master import Master
from suite.solvers.routes import Routes

_SMOOTHING = (0.95, 0.8, 0.5, 0.0)
_EFFORT = 50_000_000


def closing(instance: Instance, start: Solution, proof: Proof, deadline: float) -> Iterator[Solution | Proof]:
    """Solutions and proofs, until no set improves the master. Raises TimeoutError at the deadline."""
    master, routes = Master(instance), Routes(instance)
    known: dict[bytes, Ints] = {}
    fresh = list(start.sets)
    while fresh:
        for links in fresh:
            if links.tobytes() not in known:
                known[links.tobytes()] = links
                master.add(links)
        optimum = master.solve(deadline)
        sets, used = list(known.values()), np.flatnonzero(optimum.shares)
        yield Solution(optimum.objective, [sets[k] for k in used], optimum.shares[used], optimum.flows)

        weights, fresh = optimum.duals * instance.capacities, []
        for smoothing in _SMOOTHING:
            centre = proof.duals / routes.packed_shortest(proof.duals)[0].sum()
            found, links = prove(instance, routes, smoothing * centre + (1 - smoothing) * optimum.duals, _EFFORT)
            if found.bound < proof.bound:
                proof = found
                yield proof
            links = np.array(instance.conflicts.fill(links, weights), np.int32)
            if weights[links].sum() > optimum.objective and links.tobytes() not in known:
                fresh.append(links)
