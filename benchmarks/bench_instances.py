"""Generating a network, and building its conflict graph."""

from dataclasses import replace

from suite.instances import Recipe, generate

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
        _ = replace(self.instance).conflicts  # A copy has none yet.

    def peakmem_conflict_graph(self, nodes):
        self.time_conflict_graph(nodes)
