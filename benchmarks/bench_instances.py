"""Generating a network, and building its conflict graph."""

from suite.instances import Recipe, generate
from suite.instances.rules.interference import conflict_graph

from .networks import FIRST_SEED, network


class Generation:
    params = [[200, 2000, 20_000]]
    param_names = ["nodes"]

    def setup(self, nodes):
        network("random", 15)
        self.instance = generate(Recipe("random", nodes), FIRST_SEED)

    def time_generate(self, nodes):
        generate(Recipe("random", nodes), FIRST_SEED)

    def time_conflict_graph(self, nodes):
        conflict_graph(self.instance)

    def peakmem_conflict_graph(self, nodes):
        self.time_conflict_graph(nodes)
