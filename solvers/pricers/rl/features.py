"""The state as the paper describes it (sections III-A and III-C), in units that suit any network."""

import numpy as np

from suite.solvers.learning import FEATURES, LinkFeatures, Matrix, supply

_PRIMAL = ("pace", "from_source", "to_target", "on_route", "near_route", "crowding", "uses", "load")
_DUAL = ("weight", "smoothed", "on_priced_route")
_COLUMNS = [FEATURES.index(name) for name in (*_PRIMAL, *_DUAL)]

POSITIONS = 4
"""The first columns are the coordinates of the link's ends."""
PRIMAL_INPUTS, DUAL_INPUTS = POSITIONS + 2 + len(_PRIMAL), len(_DUAL)


def link_vectors(features: LinkFeatures) -> Matrix:
    """A row per link: its ends' positions, its flow, the airtime left, and shared features, duals last."""
    instance, state = features.instance, features.state
    places = np.nan_to_num(instance.positions[:, :2] - np.fmin.reduce(instance.positions[:, :2]))
    flow = state.flows.sum(axis=0)
    columns = [
        (places / max(places.max(), 1e-9))[instance.links].reshape(-1, POSITIONS),
        np.sqrt(np.minimum(features.traffic() / 2, 1)),
        np.sqrt(np.maximum(supply(state) - flow / instance.capacities, 0)),
        features.matrix()[:, _COLUMNS],
    ]
    return np.ascontiguousarray(np.column_stack(columns), np.float32)
