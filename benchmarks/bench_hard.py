"""clique-cg on wide networks and under the other models. For a `track_` figure, higher is worse."""

from suite.instances import Recipe, generate
from suite.solvers.clique_cg.solver import best_solution

from .networks import FIRST_SEED

CASES = {
    "grid 2000": {"demands": 10},
    "random 500 dense": {"demands": 10, "degree": 33},
    "random 5000": {"demands": 60},
    "random 2000 gateways": {"gateways": 8, "degree": 10},
    "random 200 channels": {"channels": 3, "radios": 2},
    "random 100 sinr": {"interference": "sinr", "rates": ((5, 41),)},
}


class HardCases:
    params = [list(CASES)]
    param_names = ["network"]

    def setup(self, name):
        family, nodes = name.split()[:2]
        try:
            recipe = Recipe(family, int(nodes), **CASES[name])
        except TypeError:
            raise NotImplementedError from None  # asv skips a case that an older release cannot generate.
        self.instance = generate(recipe, FIRST_SEED)

    def track_gap_after_5_seconds(self, name):
        return 100 * best_solution(self.instance, gap=1e-4, time_limit=5).gap

    track_gap_after_5_seconds.unit = "percent"
