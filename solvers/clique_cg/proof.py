"""Turns link prices into a proven bound, by an exact search for the heaviest set."""

from dataclasses import dataclass, field

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.solvers.routes import Routes
from suite.solvers.search.diagram_search import DiagramSearch, search_diagram


@dataclass(frozen=True, order=True)
class Proof:
    """An upper bound on the optimum, infinite if none was found, and the link prices that prove it."""

    bound: float
    duals: Floats = field(compare=False)


def prove(instance: Instance, routes: Routes, prices: Floats, effort: int) -> tuple[Proof, DiagramSearch]:
    """What the prices prove, once lowered as far as the demands' distances allow."""
    duals = routes.lowered(prices, routes.packed_shortest(prices)[0])
    found = search_diagram(instance.conflicts, duals * instance.capacities, effort)
    return Proof(routes.bound(duals, found.weight_bound), duals), found
