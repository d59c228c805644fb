"""The order in which clique-cg works."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.closing import closing
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Timetable

T = dict(rough=0.15, roughmax=60, first=30, every=4, fine=0.005, finemax=300, keep=1, full1=0, close=300, share=2)


def findings(instance: Instance, rng: np.random.Generator, deadline: float) -> Iterator[Solution | Proof | None]:
    relaxation = Relaxation(instance, rng)
    yield Proof(relaxation.bound, relaxation.duals)
    yield Timetable(instance, relaxation, rng).solution()

    yield from _relax(relaxation, T["rough"], T["roughmax"])
    timetable = Timetable(instance, relaxation, rng)
    for k in range(1, T["first"] + 1):
        timetable.improve(T["full1"])
        yield timetable.solution() if k % T["every"] == 0 else None

    yield from _relax(relaxation, T["fine"], T["finemax"])
    timetable = Timetable(instance, relaxation, rng, timetable if T["keep"] else None)
    proof, due = Proof(math.inf, relaxation.duals), 40.0
    for k in count(1):
        timetable.improve(True)
        if k % T["share"] == 0 and relaxation.bound <= proof.bound:
            yield from _relax(relaxation, 1e-5, relaxation.rounds + 1)
            proof = Proof(relaxation.bound, relaxation.duals)
        if k % 10 == 0:
            yield (solution := timetable.solution())
        if k >= due:
            due *= 1.2
            if timetable.promise() < proof.bound * (1 - 1e-5):
                found, links = prove(instance, timetable.routing.routes, timetable.prices(), 100_000 * k)
                timetable.add(links)
                proof = min(proof, found, key=lambda proof: proof.bound)
                yield proof
        if k >= T["close"] and k % 10 == 0 and (len(instance.links) * len(instance.demands) < 2500 or proof.bound < solution.objective * 1.0003):
            break
        yield None
    yield from closing(instance, solution, proof, deadline)


def _relax(relaxation: Relaxation, gap: float, most_rounds: int) -> Iterator[Proof]:
    while relaxation.rounds < most_rounds and (not relaxation.rounds or abs(relaxation.value / relaxation.bound - 1) > gap):
        relaxation.improve()
        yield Proof(relaxation.bound, relaxation.duals)
