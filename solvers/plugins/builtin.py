"""The built-in solvers, named without importing them."""

from dataclasses import dataclass, replace
from typing import Literal

Track = Literal["pricing", "open"]


@dataclass(frozen=True)
class Builtin:
    """Where a solver's class is, as `module:Class`, and what `suite list` says of it."""

    reference: str
    track: Track
    summary: str
    needs_torch: bool = False


def _pricer(place: str, summary: str) -> Builtin:
    return Builtin(f"suite.solvers.pricers.{place}", "pricing", summary)


def _trained(place: str, summary: str) -> Builtin:
    return replace(_pricer(place, summary), needs_torch=True)


def _rival(place: str, summary: str) -> Builtin:
    return Builtin(f"suite.solvers.rivals.{place}", "open", summary)


BUILTINS = {
    "random": _pricer("random:Random", "A random maximal set."),
    "greedy": _pricer("greedy:Greedy", "The heaviest link that fits, again and again."),
    "mwis": _pricer("mwis:Mwis", "The heaviest set, exactly, by SCIP."),
    "exact": _pricer("exact:Exact", "The heaviest set, exactly, by our fastest search."),
    "mrc": _pricer("mrc:Mrc", "The bottleneck links with the most residual capacity."),
    "smoothed": _pricer("smoothed:Smoothed", "The heaviest set under smoothed duals."),
    "rl": _trained("rl.pricer:Rl", "The paper's attention network, then a search on its clues."),
    "gnn": _trained("gnn.pricer:Gnn", "A heavy set where a graph network expects the traffic."),
    "guided": _pricer("guided:Guided", "A heavy set on the routes of the clique relaxation."),
    "q-table": _trained("q_learning.q_table.pricer:QTable", "A table of Q-values picks a cheap rule."),
    "dqn": _trained("q_learning.dqn.pricer:Dqn", "A deep Q-network picks a cheap rule."),
    "graph-q": _trained("q_learning.graph_q.pricer:GraphQ", "A graph network gives each link a Q-value."),
    "ant-q": _pricer("q_learning.ant_q.pricer:AntQ", "Ants build sets, and learn AQ values during the run."),
    "clique-cg": Builtin(
        "suite.solvers.clique_cg.solver:CliqueCg", "open", "Routes by cliques, schedules, and proves a bound."
    ),
    "textbook": _rival("textbook:Textbook", "Plain column generation."),
    "mwu": _rival("mwu:Mwu", "Multiplicative weights, with shortest paths and heavy sets."),
    "backpressure": _rival("backpressure:Backpressure", "Max-weight scheduling, averaged over time."),
    "route-colour": _rival("route_colour:RouteColour", "Shortest paths, then a weighted colouring."),
}

PAPER = ("rl", "random", "greedy", "mwis", "mrc")
"""The solvers that `--solvers paper` means."""
SEVERAL_SETS = ("greedy", "exact", "guided", "gnn")
"""The pricers that use the room of `--columns`."""
