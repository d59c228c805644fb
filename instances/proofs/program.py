"""The heaviest set as an integer program, for radios that tie channels together and clashes with no order."""

from collections.abc import Iterator
from math import inf
from time import monotonic

import numpy as np
from pyscipopt import SCIP_PARAMSETTING, Model, quicksum

from suite.instances.arrays import Bits, Floats, Indices, Ints
from suite.instances.errors import InvalidSolution
from suite.instances.proofs.bits import from_bits
from suite.instances.proofs.clashes import Clashes
from suite.instances.set_verifier import valid_set

_HEAVIEST_LINK = 1e4
"""The weights are scaled to lie far above SCIP's tolerances."""


def solve_program(
    clashes: Clashes, links: Ints, weights: Floats, enough: float, too_much: float, deadline: float
) -> tuple[float, float]:
    """The weight of the heaviest set found, and a bound on all, under every rule and across channels.

    The search seeks no bound below `enough`, and ends at a set that weighs more than `too_much`.
    """
    model, unit = Model(), weights.max() / _HEAVIEST_LINK
    model.hideOutput()
    model.setSeparating(SCIP_PARAMSETTING.OFF)
    model.setPresolve(SCIP_PARAMSETTING.OFF)
    model.setHeuristics(SCIP_PARAMSETTING.FAST)
    on = [model.addVar(vtype="B", obj=weight / unit) for weight in weights.tolist()]
    model.setMaximize()
    for places, amounts, most in _constraints(clashes, links):
        if monotonic() > deadline:
            return 0.0, inf
        terms = zip(places.tolist(), np.broadcast_to(amounts, len(places)).tolist(), strict=True)
        model.addCons(quicksum(amount * on[place] for place, amount in terms) <= most)
    while True:
        model.setObjlimit(enough / unit)
        model.setParams({"limits/time": min(max(deadline - monotonic(), 0), 1e20)})
        model.setParams({"limits/primal": min(too_much / unit * (1 + 1e-8), 1e19)})
        model.optimize()
        if model.getStatus() == "userinterrupt":
            raise KeyboardInterrupt
        best = model.getBestSol() if model.getNSols() else None
        chosen = [] if best is None else [k for k, pick in enumerate(on) if best[pick] > 0.5]
        try:
            valid_set(clashes.instance, links[chosen])
        except InvalidSolution:  # SCIP's tolerance let a link miss its threshold.
            model.freeTransform()
            model.addCons(quicksum(on[k] for k in chosen) <= len(chosen) - 1)
            continue
        found, bound = float(weights[chosen].sum()), model.getDualbound()
        if model.getStatus() == "infeasible":  # No set weighs more than the limit.
            return found, max(found, enough)
        return found, inf if model.isInfinity(abs(bound)) else max(bound * unit, found, enough)


def _constraints(clashes: Clashes, links: Ints) -> Iterator[tuple[Indices, Floats | float, float]]:
    """Rows of places in `links`, their coefficients, and the most that they may add up to."""
    instance = clashes.instance
    ends, channels = instance.links[links], instance.channels[links]
    for node in np.unique(ends):
        (places,) = (ends == node).any(axis=1).nonzero()
        if len(np.unique(channels[places])) > instance.radios[node]:
            yield places, 1.0, int(instance.radios[node])
    for channel in np.unique(channels):
        (places,) = (channels == channel).nonzero()
        rows = clashes.rows(links[places])
        for clique in _cliques(rows):
            yield places[clique], 1.0, 1
        for link, loads in enumerate(clashes.loads(links[places]) if clashes.is_sinr else ()):
            loads[from_bits(rows[link], len(places))] = 0.0
            loudest = np.zeros(len(instance.nodes))  # A node sends on one link of a channel at most.
            np.maximum.at(loudest, ends[places, 0], loads)
            if (most := float(loudest.sum())) > 1:  # The row binds only if the link is on.
                loads[link] = most - 1
                yield places[loads > 0], loads[loads > 0], most


def _cliques(rows: Bits) -> Iterator[list[int]]:
    """Maximal cliques such that each two links that clash are together in one."""
    uncovered = rows.copy()
    for seed in range(len(rows)):
        while uncovered[seed].any():
            clique, fitting, members = [], rows[seed].copy(), np.zeros_like(rows[seed])
            while fitting.any():
                wanted = fitting & uncovered[seed]
                (options,) = from_bits(wanted if wanted.any() else fitting, len(rows)).nonzero()
                kept = np.bitwise_count(rows[options] & fitting).sum(axis=1)
                for link in options[kept == kept.max()].tolist():
                    bit = np.uint64(1 << link % 64)
                    if fitting[link // 64] & bit:
                        clique.append(link)
                        members[link // 64] |= bit
                        fitting &= rows[link] & ~members
            uncovered[clique] &= ~members
            yield clique
