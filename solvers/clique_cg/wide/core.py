"""A bound for a bottleneck that is too wide to search: exact in its core, and from cliques around that.

The cliques that reach outside the core keep their multipliers, and are tolls on the paths. In place of the
others, a timetable on the core alone finds prices whose heaviest set a decision diagram can prove.
"""

import numpy as np

from suite.instances.arrays import Bools, Floats
from suite.instances.proofs.parts import Cliques
from suite.instances.ragged import Ragged
from suite.solvers.clique_cg.paths import Paths
from suite.solvers.clique_cg.proof import Proof, lowered, region_of
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.subnetwork import Subnetwork
from suite.solvers.clique_cg.timetable import Start, Timetable
from suite.solvers.search.diagram_search import search_diagram
from suite.solvers.toolkit.channels import Channels
from suite.solvers.toolkit.colouring import colouring


class Core(Timetable):
    """The cliques where the prices are highest, up to about `size` links. It has no solutions."""

    def __init__(
        self, channels: Channels, relaxation: Relaxation, size: int, rng: np.random.Generator
    ) -> None:
        network, (cliques, weights) = channels.network, _cliques_of(relaxation.proof)
        self.links = _busiest(cliques, weights, network.wired, size)
        inside = cliques.sums(np.where(self.links, 0.0, 1.0)) == 0
        self.share = float(weights[inside].sum())
        """Of the relaxation's multipliers, the share that lies within the core."""
        weights = weights / (self.share or 1.0)
        self._around = Cliques(cliques.kept(~inside), weights[~inside])
        self._tolls = cliques.spread(weights * ~inside, len(self.links))
        duals = cliques.spread(weights * inside, len(self.links)) / network.capacities
        loads = relaxation.routing.traffic() * relaxation.value / network.capacities
        schedule = colouring(channels, loads * self.links)
        super().__init__(channels, Start(relaxation.value, relaxation.routing, duals, schedule), rng)
        self._core = Subnetwork(channels, self.links)

    def prices(self) -> Floats:
        return (self._mean_weights + self._tolls) / self._network.capacities

    def promise(self) -> float:
        return self.routing.routes.bound(self.prices(), 1.0 + self._around.weights.sum())

    def prove(self, effort: int) -> tuple[Proof, int]:
        """What the prices prove, and the effort of that. Later rounds take their sets from its diagram."""
        routes, network = self.routing.routes, self._network
        duals = lowered(routes, self.prices())
        weights = np.maximum(duals * network.capacities - self._tolls, 0) * self.links
        duals = np.minimum(duals, (weights + self._tolls) / network.capacities)
        found = search_diagram(network.conflicts, weights, effort)
        self.search_in(found.diagram)
        bound = routes.bound(duals, found.weight_bound + self._around.weights.sum())
        parts = self._around, region_of(weights, found.weight_bound, found.diagram)
        return Proof(bound, duals, parts), found.effort

    def _subnetwork(self, all_priced: bool) -> Subnetwork:
        return self._core

    def _paths_in(self, part: Subnetwork) -> tuple[Paths, Floats]:
        paths = self.routing.paths
        return paths.within(part.places), paths.costs(self._tolls * self._airtime) / self._penalty

    def _renew_paths(self) -> None:
        weights = self._mean_weights if self._rounds // self.routing.turns % 2 else self._weights
        self.routing.renew((weights + self._tolls) * self._airtime)


def _cliques_of(proof: Proof) -> tuple[Ragged, Floats]:
    """The cliques that have a weight in the relaxation's proof, and those weights."""
    parts = [part for part in proof.parts if isinstance(part, Cliques)]
    rows = [row for part in parts for row in part.links.kept(part.weights > 0).rows()]
    return Ragged.of(rows), np.concatenate([part.weights[part.weights > 0] for part in parts])


def _busiest(cliques: Ragged, weights: Floats, wired: Bools, size: int) -> Bools:
    """The radio links of the cliques whose links are heaviest on average, until there are over `size`."""
    density = cliques.sums(cliques.spread(weights, len(wired))) / np.diff(cliques.starts)
    chosen, count = wired.copy(), 0
    for clique in np.argsort(-density):
        links = cliques.row(clique)
        count += int(np.count_nonzero(~chosen[links]))
        chosen[links] = True
        if count > size:
            break
    return chosen & ~wired
