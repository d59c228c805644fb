"""The master, every built-in pricer, and clique-cg. For a `track_` figure, higher is worse."""

from itertools import islice

from suite.solvers import Engine, iterate, list_solvers
from suite.solvers.clique_cg.solver import best_solution
from suite.solvers.pricers.greedy import Greedy

from .networks import network, open_run, pricing_run, target

# asv runs these files against older releases too, and 0.1.0 has its registry in another place.
try:
    from suite.solvers.plugins.registry import find
except ImportError:
    from suite.solvers.registry import find


def replay(instance, sets):
    engine = Engine(instance)
    for links in sets:
        engine.step(links)


def sixtieth(pricer, instance):
    return next(islice(iterate(pricer, instance), 60, None)).state


class SharedMaster:
    """The sets of 60 iterations of greedy pricing."""

    params = [[50, 200, 400]]
    param_names = ["nodes"]

    def setup(self, nodes):
        self.instance = network("random", nodes)
        self.sets = sixtieth(Greedy(), self.instance).sets[-60:]

    def time_solves(self, nodes):
        replay(self.instance, self.sets)

    def peakmem_solves(self, nodes):
        replay(self.instance, self.sets)


class Pricers:
    params = [[row.name for row in list_solvers() if row.track == "pricing"], [50, 200]]
    param_names = ["pricer", "nodes"]

    def setup(self, name, nodes):
        self.pricer, self.instance = (
            find(name).load()(),
            network("random", nodes),
        )
        self.pricer.load()
        sixtieth(self.pricer, network("grid", 15))  # compiles

    def time_60_iterations(self, name, nodes):
        sixtieth(self.pricer, self.instance)

    def peakmem_60_iterations(self, name, nodes):
        sixtieth(self.pricer, self.instance)

    def track_iterations_to_target(self, name, nodes):
        return pricing_run(self.pricer, self.instance, target(self.instance))[1]

    track_iterations_to_target.unit = "iterations"


class CliqueCg:
    params = [["random 50 3", "random 200 3", "grid 200 3", "random 200 20", "random 2000 10"]]
    param_names = ["family, nodes, demands"]

    def setup(self, recipe):
        family, nodes, demands = recipe.split()
        self.instance = network(family, int(nodes), int(demands))
        best_solution(network("grid", 50), gap=1e-6)  # compiles the later stages
        self.solution = best_solution(self.instance, gap=0.05)

    def time_to_90_percent_of_the_bound(self, recipe):
        open_run(self.instance, 0.9 * self.solution.upper_bound)

    def time_proving_5_percent(self, recipe):
        best_solution(self.instance, gap=0.05)

    def peakmem_proving_5_percent(self, recipe):
        best_solution(self.instance, gap=0.05)

    def track_gap_after_2_seconds(self, recipe):
        return 100 * best_solution(self.instance, gap=1e-4, time_limit=2).gap

    track_gap_after_2_seconds.unit = "percent"
