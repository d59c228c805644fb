"""Iterations to target with 10 sets per iteration, on the large validation streams. It takes some minutes."""

from itertools import islice

import numpy as np

from suite.instances import stream
from suite.solvers.learning.validation import goals, iterations_to
from suite.solvers.plugins.builtin import SEVERAL_SETS
from suite.solvers.plugins.choices import choose

COLUMNS, BUDGET = 10, 100
TUNED_ON, MEASURED = 2, 5
"""Of the instances that are hard enough for a split, the first served to choose the pricers' settings."""


def main() -> None:
    for name in ("random-large-val", "grid-large-val"):
        hard = (goal for goal in goals(stream(name)) if goal.hard)
        chosen = list(islice(hard, TUNED_ON, TUNED_ON + MEASURED))
        for choice in choose(SEVERAL_SETS):
            pricer = choice.build(*choice.source.classes().values())
            pricer.load()
            iterations = [iterations_to(goal, pricer, budget=BUDGET, columns=COLUMNS) for goal in chosen]
            mean = np.expm1(np.log1p(iterations).mean())
            print(f"{name} {choice.source.name}: {mean:.1f} of {np.round(iterations).tolist()}", flush=True)


if __name__ == "__main__":
    main()
