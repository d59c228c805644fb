"""Reads what a pricer returns: a set or a list of sets, bare or in a Proposal."""

from typing import Any

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.errors import InvalidSolution
from suite.instances.instance import Instance
from suite.instances.set_verifier import valid_set
from suite.solvers.base import Links, Proposal, Sets


def proposed_sets(instance: Instance, proposal: Links | Sets | Proposal, columns: int) -> list[Ints]:
    """The proposal's sets, each sorted. Raises InvalidSolution if one breaks a rule, or they are too many."""
    given: Any = proposal.links if isinstance(proposal, Proposal) else proposal
    if not _holds_sets(given):
        return [valid_set(instance, given)]
    if len(given) > columns:
        raise InvalidSolution(
            f"{len(given)} sets were proposed in one iteration, and this run allows {columns}. Propose at "
            f"most state.columns, or allow more with --columns {len(given)} (columns= in Python)."
        )
    return [valid_set(instance, links) for links in given]


def _holds_sets(given: object) -> bool:
    if isinstance(given, np.ndarray):
        return given.ndim == 2 and len(given) > 0
    if not isinstance(given, list | tuple) or not given:
        return False
    return all(isinstance(item, np.ndarray | list | tuple | set | frozenset | range) for item in given)
