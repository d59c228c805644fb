"""A network with its routes and schedule, as the data that `assets/map.js` draws."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.reports.charts import rounded


@dataclass(frozen=True)
class Drawing:
    """Nodes are indices into `names`. Routes and sets hold indices into `loaded`."""

    names: list[str]
    positions: list[list[float]]
    """Metres from the lower left corner; heights are kept for the tooltips."""
    jamming_radius: float
    neighbours: list[list[int]]
    """For each node, how far ahead each later node is that it has a link with."""
    loaded: list[list[int]]
    """The ends of the links that carry traffic."""
    demands: list[list[int]]
    routes: list[list[tuple[int, float]]]
    """For each demand, its links and their Mbit/s."""
    sets: list[tuple[float, list[int]]]
    """The share of time and the loaded links of each set, longest first."""
    bottlenecks: list[tuple[list[int], float]]
    """The ends of a link, and its share of the total price."""
    solver: str = ""
    objective: float = 0


def draw(
    instance: Instance,
    solution: Solution | None,
    solver: str = "",
    bottlenecks: Sequence[tuple[int, float]] = (),
) -> Drawing:
    """Links that only fill a set up, and carry nothing, are left out of the schedule."""
    flows = np.asarray(solution.flows) if solution else np.zeros((len(instance.demands), len(instance.links)))
    carried = flows > 1e-9 * flows.max(initial=0)
    loaded = np.flatnonzero(carried.any(axis=0))
    place = np.full(len(instance.links), -1)
    place[loaded] = np.arange(len(loaded))
    slots = zip(solution.shares, solution.sets, strict=True) if solution else ()
    sets = [(share, place[np.asarray(links, int)]) for share, links in slots if share > 1e-9]
    neighbours: list[list[int]] = [[] for _ in instance.nodes]
    for first, second in np.unique(np.sort(instance.links), axis=0).tolist():
        neighbours[first].append(second - first)
    positions = instance.positions - instance.positions.min(axis=0)
    usual_length = np.median(np.linalg.norm(np.diff(positions[instance.links], axis=1), axis=2))
    return Drawing(
        names=[str(node) for node in instance.nodes],
        positions=positions.round(int(3.5 - np.log10(usual_length or 1))).tolist(),
        jamming_radius=instance.radio.jamming_radius,
        neighbours=neighbours,
        loaded=instance.links[loaded].tolist(),
        demands=instance.demands.tolist(),
        routes=[
            list(zip(place[used].tolist(), rounded(rates[used]), strict=True))
            for rates, used in zip(flows, carried, strict=True)
        ],
        sets=sorted(((rounded([s])[0], links[links >= 0].tolist()) for s, links in sets), reverse=True),
        bottlenecks=[(instance.links[link].tolist(), float(share)) for link, share in bottlenecks],
        solver=solver,
        objective=float(solution.objective) if solution else 0,
    )
