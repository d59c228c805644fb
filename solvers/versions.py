"""The declared versions of all that decides a run's result. A stored run is reused while these stay the same.

Raise a version when its part behaves differently, and not for a refactoring. The golden traces in
`tests/golden/` tell the two apart.
"""

from collections.abc import Iterable

lazy from suite.instances.instance import Instance

VERSIONS = {
    "random": 1,
    "greedy": 1,
    "mwis": 2,
    "exact": 1,
    "mrc": 1,
    "smoothed": 2,
    "rl": 2,
    "gnn": 2,
    "guided": 1,
    "q-table": 1,
    "dqn": 1,
    "graph-q": 1,
    "ant-q": 1,
    "clique-cg": 2,
    "textbook": 1,
    "mwu": 1,
    "backpressure": 1,
    "route-colour": 1,
    "fallback": 1,  # what `+exact` adds to a pricer
    "toolkit": 1,  # the searches, routes and other helpers that `suite.solvers` offers to plugins
    "learning": 1,  # the features and layers of `suite.solvers.learning`
}
"""Each built-in solver, and the parts that plugins borrow."""


def engine_version(instances: Iterable[Instance]) -> int:
    """The version of the engine, the network model and the protocol, for a split or folder of instances.

    Runs of different versions are never pooled. A change that affects only some kinds of network raises the
    version only where one of them is among the instances, so that all other runs still stand.

    Version 2 gives demands with a shared end the same flow variables, which changes their duals.
    """
    return 2 if any(instance.commodities.shared for instance in instances) else 1
