"""Networks, their conflict graphs, solutions and the verifier, generators, splits and files."""

lazy from .arrays import Floats, Ints, Offsets, packed
lazy from .build import build_instance
lazy from .description import Demand, Edge
lazy from .errors import InputError, InputWarning, InvalidSolution
lazy from .files.instance_files import read_instance, read_reference, write_instance
lazy from .files.networkx_graphs import from_networkx, to_networkx
lazy from .files.solution_files import read_solution, write_solution
lazy from .flows import SparseFlows, flow_matrix
lazy from .generation.generators import generate
lazy from .generation.manifest import manifests
lazy from .generation.recipe import Recipe
lazy from .generation.splits import Case, load_split, stream
lazy from .instance import Instance
lazy from .proofs.checker import CheckedBound, verify_bound
lazy from .proofs.parts import Cliques, Region
lazy from .readers.load import load_network
lazy from .readers.network import Imported
lazy from .readers.options import NetworkOptions
lazy from .rules.conflicts import ConflictGraph
lazy from .rules.radio import Radio
lazy from .solution import TOLERANCE, Reference, Solution
lazy from .verifier import verify

__all__ = [
    "TOLERANCE",
    "Case",
    "CheckedBound",
    "Cliques",
    "ConflictGraph",
    "Demand",
    "Edge",
    "Floats",
    "Imported",
    "InputError",
    "InputWarning",
    "Instance",
    "Ints",
    "InvalidSolution",
    "NetworkOptions",
    "Offsets",
    "Radio",
    "Recipe",
    "Reference",
    "Region",
    "Solution",
    "SparseFlows",
    "build_instance",
    "flow_matrix",
    "from_networkx",
    "generate",
    "load_network",
    "load_split",
    "manifests",
    "packed",
    "read_instance",
    "read_reference",
    "read_solution",
    "stream",
    "to_networkx",
    "verify",
    "verify_bound",
    "write_instance",
    "write_solution",
]
