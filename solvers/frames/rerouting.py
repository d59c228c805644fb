"""The best routing over a schedule that is already fixed."""

import math
from contextlib import suppress

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array

from suite.instances.arrays import Bools, Floats
from suite.instances.instance import Instance


def reroute(
    instance: Instance, airtime: Floats, allowed: Bools | None = None, seconds: float = math.inf
) -> tuple[float, Floats]:
    """The greatest throughput when each link has this share of the time, and the flows that give it.

    `allowed`, with a row per demand, confines each demand to some links. Raises TimeoutError after `seconds`.
    """
    if seconds <= 0:
        raise TimeoutError
    supply = airtime * instance.capacities
    flows = np.zeros((len(instance.demands), len(supply)))
    usable = np.broadcast_to(supply > 0, flows.shape)
    demand, link = np.nonzero(usable if allowed is None else usable & allowed)
    if not len(link):
        return 0.0, flows
    unit = max(supply[link].min(), 1e-4 * np.median(supply[link]))  # the LP's tolerance is absolute

    # A column for each demand's flow on each link, and last the throughput: a flow from each target back.
    size = len(link)
    links, link_row = np.unique(link, return_inverse=True)
    owners = np.append(demand, np.arange(len(flows)))[:, None]
    ends = np.concatenate([instance.links[link], instance.demands[:, ::-1]]) + owners * len(instance.nodes)
    balances, balance_row = np.unique(ends.ravel(), return_inverse=True)
    column = np.minimum(np.arange(len(ends)), size).repeat(2)
    result = linprog(
        np.append(np.zeros(size), -1),
        A_ub=coo_array((np.ones(size), (link_row, np.arange(size))), shape=(len(links), size + 1)),
        b_ub=supply[links] / unit,
        A_eq=coo_array((np.tile([1.0, -1], len(ends)), (balance_row, column))),
        b_eq=np.zeros(len(balances)),
        method="highs-ds",  # from a cold start, several times faster here than primal simplex
        options={"time_limit": seconds, "primal_feasibility_tolerance": 1e-9},
    )
    _release_threads()
    if result.status == 1:
        raise TimeoutError
    if not result.success:
        raise RuntimeError(f"Routing over a fixed schedule failed: {result.message}")

    values = np.maximum(result.x, 0) * unit
    if values[-1] <= 1e-9 * unit:
        return 0.0, flows
    flows[demand, link] = values[:-1]
    overload = max(float((flows.sum(axis=0)[links] / supply[links]).max()), 1.0)
    return float(values[-1]) / overload, flows / overload


def _release_threads() -> None:
    """Lets the user's next `linprog` choose its own number of threads.

    SciPy has its own copy of HiGHS, whose first run fixes that number. It offers no public way to undo this.
    """
    with suppress(ImportError, AttributeError):
        from scipy.optimize._highspy._core import _Highs

        _Highs.resetGlobalScheduler(True)
