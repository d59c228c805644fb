"""The column generation engine, the solver registry and the built-in solvers."""

lazy from .base import Links, Pricer, Proposal, Report, Sets, Solver, State
lazy from .clique_cg.routing_guide import CliqueRouting, clique_routing
lazy from .clique_cg.solver import best_solution
lazy from .engine.loop import Engine, Step, initial_sets, iterate
lazy from .plugins.checker import check_solver
lazy from .plugins.registry import list_solvers
lazy from .routes import Routes
lazy from .search.branch_and_cut import BranchAndCut
lazy from .search.exact import heaviest_set
lazy from .search.local import heavy_maximal_set, heavy_set
lazy from .search.quickest import QuickestSearch
lazy from .search.scip import heaviest_set_by_scip
lazy from .toolkit.channels import Channels
lazy from .toolkit.fallback import ExactFallback
lazy from .toolkit.novelty import first_improving, improves, new_set
lazy from .toolkit.several import several_sets
lazy from .toolkit.trends import Trends

__all__ = [
    "BranchAndCut",
    "Channels",
    "CliqueRouting",
    "Engine",
    "ExactFallback",
    "Links",
    "Pricer",
    "Proposal",
    "QuickestSearch",
    "Report",
    "Routes",
    "Sets",
    "Solver",
    "State",
    "Step",
    "Trends",
    "best_solution",
    "check_solver",
    "clique_routing",
    "first_improving",
    "heaviest_set",
    "heaviest_set_by_scip",
    "heavy_maximal_set",
    "heavy_set",
    "improves",
    "initial_sets",
    "iterate",
    "list_solvers",
    "new_set",
    "several_sets",
]
