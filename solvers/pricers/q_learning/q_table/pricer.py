"""Tabular Q-learning (Watkins, 1989), as in section 2.2 of the survey by Dollinger et al."""

from bisect import bisect

lazy import torch
lazy from torch import nn

from suite.instances import Floats
from suite.solvers.pricers.q_learning.controller import Controller
from suite.solvers.pricers.q_learning.rules import RULES
from suite.solvers.pricers.q_learning.situation import SIGNS

_EDGES = {"gain": (0.35, 0.65), "spread": (0.52,), "stagnation": (0.1,)}
"""The parts of a situation that the table tells apart, each with the boundaries between its levels."""


def cell(situation: Floats) -> tuple[int, ...]:
    """The situation, quantised: its place in the table."""
    return tuple(bisect(edges, situation[SIGNS.index(sign)]) for sign, edges in _EDGES.items())


class QTable(Controller):
    """A table says which cheap rule is best for the recent gain, the duals' spread and the stagnation."""

    name = "q-table"

    def build(self) -> nn.Module:
        network, bins = torch.nn.Module(), [len(edges) + 1 for edges in _EDGES.values()]
        network.register_buffer("table", torch.zeros(*bins, len(RULES), dtype=torch.float64))
        return network

    def values(self, situation: Floats) -> Floats:
        return self.network.table.cpu().numpy()[cell(situation)]
