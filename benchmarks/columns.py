"""Iterations to target with 10 sets per iteration, on half of each large split. It takes some minutes."""

import numpy as np

from suite.instances import load_split
from suite.solvers.learning.validation import Goal, iterations_to
from suite.solvers.plugins.builtin import SEVERAL_SETS
from suite.solvers.plugins.choices import choose

COLUMNS, BUDGET, INSTANCES, TARGET = 10, 100, 10, 0.9


def main() -> None:
    for name in ("random-large", "grid-large"):
        cases = load_split(name, INSTANCES)
        goals = [Goal(c.instance, TARGET * c.reference.objective, hard=True) for c in cases if c.reference]
        for choice in choose(SEVERAL_SETS):
            pricer = choice.build(*choice.source.classes().values())
            pricer.load()
            iterations = [iterations_to(goal, pricer, budget=BUDGET, columns=COLUMNS) for goal in goals]
            mean = np.expm1(np.log1p(iterations).mean())
            print(f"{name} {choice.source.name}: {mean:.1f} of {np.round(iterations).tolist()}", flush=True)


if __name__ == "__main__":
    main()
