"""Checks the cliques of a proof, and counts how many links of each a set can have."""

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.errors import InvalidSolution
from suite.instances.proofs.bits import from_bits, to_bits
from suite.instances.proofs.clashes import Clashes


def most_at_once(clashes: Clashes, links: Ints, copies: int) -> int:
    """How many of a clique's radio links can be on together; raises InvalidSolution if it is no clique.

    Each link stands for itself on `copies` channels.
    """
    instance = clashes.instance
    if not len(links):
        return 0
    ends, channels = instance.links[links], instance.channels[links]
    used = np.unique(channels)
    shared = [node for node in ends[0] if ((ends[:, 0] == node) | (ends[:, 1] == node)).all()]
    if not shared:
        for channel in used:
            _require_clique(clashes, links[channels == channel])
    return min([copies * len(used), *instance.radios[shared].tolist()])


def _require_clique(clashes: Clashes, links: Ints) -> None:
    if clashes.surely_clique(links):
        return
    everyone, done = to_bits(np.ones(len(links), bool)), 0
    for rows in clashes.blocks_of_rows(links):
        for place in np.flatnonzero((rows != everyone).any(axis=1))[:1]:
            one, other = links[done + place], links[from_bits(rows[place], len(links)).argmin()]
            names = map(clashes.instance.describe, (one, other))
            raise InvalidSolution(
                "A clique of the proof has {} and {}, which do not conflict.".format(*names)
            )
        done += len(rows)
