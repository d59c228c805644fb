"""The Gymnasium environment. `python -m benchmarks.bench_environment` prints where a step's time goes."""

from collections import Counter
from time import process_time
from unittest.mock import patch

from suite.solvers.learning.environment import PricingEnv, ScoreActions
from suite.solvers.learning.features import FEATURES

from .networks import network

NODES = [50, 200]
_WEIGHT, _ON_ROUTE = map(FEATURES.index, ("weight", "on_priced_route"))


def environment(nodes, **options):
    instances = [network("random", nodes, number=number) for number in range(3)]
    return ScoreActions(PricingEnv(instances, **options), avoid_known=True), instances


def play(env, instances):
    """An episode on each network, nearly as `greedy` would play it. Gives the number of steps."""
    steps = 0
    for instance in instances:
        (graph, _), over = env.reset(seed=0, options={"instance": instance}), False
        while not over:
            scores = graph.nodes[:, _WEIGHT] ** 2 + 0.01 * graph.nodes[:, _ON_ROUTE]
            graph, _, terminated, truncated, _ = env.step(scores)
            steps, over = steps + 1, terminated or truncated
    return steps


class Environment:
    params = [NODES]
    param_names = ["nodes"]

    def setup(self, nodes):
        self.env, self.instances = environment(nodes)
        play(*environment(15))  # compiles

    def time_3_episodes(self, nodes):
        play(self.env, self.instances)


def timed(kind, seconds):
    """While it is entered, the CPU time of `kind.solve` is added to `seconds[kind]`."""
    original = kind.solve

    def measured(*arguments):
        began = process_time()
        result = original(*arguments)
        seconds[kind] += process_time() - began
        return result

    return patch.object(kind, "solve", measured)


def main():
    # asv imports this file under older releases too, which have these in other places.
    from suite.solvers.engine.lp import GrowingLP
    from suite.solvers.engine.master import Master

    play(*environment(15))
    for nodes in NODES:
        seconds, steps = {True: Counter(), False: Counter()}, Counter()
        for edges in [True, False] * 3:  # in turns, so that a busy machine slows both alike
            spent, (env, instances) = seconds[edges], environment(nodes, edges=edges)
            with timed(GrowingLP, spent), timed(Master, spent):
                began = process_time()
                steps[edges] += play(env, instances)
                spent["all"] += process_time() - began
        for edges, spent in seconds.items():
            rate, master, highs = (
                part / spent["all"] for part in (steps[edges], spent[Master], spent[GrowingLP])
            )
            print(
                f"{nodes} nodes, edges={edges}: {rate:,.0f} steps per CPU second; "
                f"{master:.0%} in the master, {highs:.0%} in HiGHS"
            )


if __name__ == "__main__":
    main()
