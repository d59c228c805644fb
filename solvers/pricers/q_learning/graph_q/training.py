"""Trains graph-q."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from suite.instances import Instance
from suite.solvers import Links, heavy_set
from suite.solvers.learning import LinkGraph, Matrix
from suite.solvers.pricers.q_learning.deep import DeepQTrainer
from suite.solvers.pricers.q_learning.episodes import Task
from suite.solvers.pricers.q_learning.graph_q.pricer import GraphQ, log_penalties, urgencies
from suite.solvers.pricers.q_learning.replay import Transition
from suite.solvers.pricers.q_learning.rules import improving_set
from suite.solvers.pricers.q_learning.update import q_target


@dataclass(frozen=True, eq=False)
class View:
    """What the network is given."""

    instance: Instance
    features: Matrix


class GraphQTrainer(DeepQTrainer):
    """Each iteration short of the target costs 1, and each link learns the value of its share of that.

    One number for a whole set would say too little about each of hundreds of links. So the links share
    the penalty by their weights in the next state, which say how much each still holds `z` back.
    """

    solver = GraphQ
    pricer: GraphQ
    rounds = 6
    capacity, batch = 5000, 6

    discount: float = 0.7
    networks: int = 24
    episodes: int = 1

    @staticmethod
    def episode(task: Task, pricer: GraphQ, epsilon: float, rng: np.random.Generator) -> Iterator[Transition]:
        env, instance = task.env, task.instance
        pricer.start(instance)
        going = task.begin()
        after = View(instance, env.features.matrix())
        while going:
            before, scores = after, pricer.scores(after.features)
            if rng.random() < epsilon:
                scores *= rng.lognormal(size=len(scores))
            links = improving_set(instance.conflicts, scores, env.state, rng)
            going = task.play(links)
            after = View(instance, env.features.matrix())
            rewards = -env.state.weights / env.state.weights.sum()
            yield Transition(before, links, rewards, after, task.reached)

    def loss(self, steps: list[Transition], discounts: Tensor) -> Tensor:
        graph = LinkGraph.of([step.before.instance for step in steps], self.device)
        with torch.no_grad():
            outputs = self.target(self.tensor(np.concatenate([step.after.features for step in steps])), graph)
            best = [
                heavy_set(step.after.instance.conflicts, urgencies(part), self.rng, kicks=0)
                for step, part in zip(steps, outputs.split(graph.sizes), strict=True)
            ]
            best_next = -_played(outputs, best, graph).exp()
        discounts = discounts.repeat_interleave(torch.tensor(graph.sizes, device=self.device))
        penalties = -q_target(
            self.tensor(np.concatenate([step.reward for step in steps])), discounts, best_next
        )
        outputs = self.pricer.network(
            self.tensor(np.concatenate([step.before.features for step in steps])), graph
        )
        logs = _played(outputs, [step.action for step in steps], graph)
        # The Poisson deviance is least at the mean, like the squared error, but fits small values as well.
        return (logs.exp() - penalties * (1 + logs) + penalties.xlogy(penalties)).sum() / len(steps)


def _played(outputs: Tensor, sets: Sequence[Links], graph: LinkGraph) -> Tensor:
    """log(-Q) of each link, if these sets are played, one in each network."""
    taken = np.zeros((len(outputs), 1), np.int64)
    for first, links in zip(np.cumsum([0, *graph.sizes]), sets, strict=False):
        taken[first + np.asarray(links, np.int64)] = 1
    return log_penalties(outputs).gather(1, torch.from_numpy(taken).to(outputs.device))[:, 0]
